"""A native batch of matches with its spaces, which every kind of environment drives."""

import copy
import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from gymnasium import Space, spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._battle import Battle
from agmen._checks import numbers, suggestion, whole_number, wrapped_seed
from agmen._params import Params, ParamsLike, native_params
from agmen._styles import one_player
from agmen.envs._names import COMMANDS, FEATURES, UNIT_ACTIONS, UNIT_FEATURES
from agmen.envs._options import Options

Picks = NDArray[np.int64]
Flags = NDArray[np.bool_]

_SCHEDULERS, _ORDERS_AND_TRIGGERS, _ORDERS = range(3)
_RESET_OPTIONS = ("params", "reset_mask")


def action_of(params: ParamsLike) -> NDArray[np.float64]:
    """The commander's action that sets the strategy weights and the ideal mix of ``params``."""
    return np.array(_core.command_of(_vector(params)))


def params_of(action: ArrayLike, params: ParamsLike = "default") -> Params:
    """``params`` with the strategy weights and the ideal mix that a commander's action sets."""
    if np.shape(action) != (len(COMMANDS),):
        raise ValueError(f"action must have shape ({len(COMMANDS)},), got {np.shape(action)}")
    command = numbers(action, "action").tolist()
    return Params.from_vector(_core.with_command(_vector(params), command))


def row_of(observations: Any, index: int | tuple[int, ...]) -> Any:
    """One entry of a batch of arrays, or of a dict of them."""
    if isinstance(observations, dict):
        return {key: part[index] for key, part in observations.items()}
    return observations[index]


def _vector(params: object) -> list[float]:
    return native_params(one_player(params, "params"), "params")


class Matches(ABC):
    """Spaces are those of one match. Observations have a row for each match picked."""

    action_space: Space[Any]

    def __init__(self, count: int, options: Options, control: int, interval: float) -> None:
        self._arena = options.arena(count, control, interval)
        self._opening = _vector(options.params)
        self._seats = (2,) if options.teams == 2 else ()
        self._unstarted = set(range(count))
        self.everyone: Picks = np.arange(count)
        self.state_space = spaces.Box(0, 1, (options.teams * len(FEATURES),))
        self._parts = self._part_spaces()
        self._planes = options.planes
        if options.planes is not None:
            shape = self._arena.plane_shape(whole_number(options.planes, "planes", 1, 256))
            self._parts["planes"] = spaces.Box(0, 1, (*self._seats, *shape))
        self._batch_shapes = {key: (-1, *(part.shape or ())) for key, part in self._parts.items()}
        self.observation_space: Space[Any] = (
            spaces.Dict(self._parts) if len(self._parts) > 1 else self._parts["observation"]
        )

    def reset(
        self, picks: Picks, seeds: Sequence[int | None], options: Mapping[str, Any] | None
    ) -> None:
        """Begin matches. A ``params`` option lasts until the next one, or the next seed."""
        options = options or {}
        for name in options.keys() - _RESET_OPTIONS:
            raise ValueError(f"there is no reset option {name!r}{suggestion(name, _RESET_OPTIONS)}")
        opening = _vector(options["params"]) if "params" in options else None
        fresh = {
            match: secrets.randbits(64) if seed is None else wrapped_seed(seed)
            for match, seed in zip(picks.tolist(), seeds, strict=True)
            if seed is not None or match in self._unstarted
        }
        for match, seed in fresh.items():
            self._arena.seed(match, seed)
        self._arena.set_opening(np.array(list(fresh), np.int64), self._opening)
        if opening is not None:
            self._arena.set_opening(picks, opening)
        self.restart(picks)
        self._unstarted.difference_update(fresh)

    def restart(self, picks: Picks) -> None:
        """Begin the next match of each one's sequence."""
        self._arena.reset(picks)

    def step(self, actions: ArrayLike, restart: Flags) -> NDArray[np.float64]:
        """Play one interval and give the rewards. The matches marked ``restart`` instead."""
        self._require_started()
        count, shape = len(self.everyone), self.action_space.shape or ()
        if (given := np.shape(actions)) != (count, *shape):
            raise ValueError(f"actions must have shape {shape} for each of {count}, got {given}")
        return self._step(actions, restart)

    def observe(self, picks: Picks | None = None) -> Any:
        """New arrays, which nothing else will write to."""
        picks = self.everyone if picks is None else picks
        flat = self._observe(picks)
        if self._planes is not None:
            flat["planes"] = self._arena.observe_planes(picks, self._planes)
        parts = {key: flat[key].reshape(shape) for key, shape in self._batch_shapes.items()}
        return parts if len(parts) > 1 else parts["observation"]

    def state(self) -> NDArray[np.float32]:
        """The commanders' features, end to end."""
        return self._arena.observe_armies(self.everyone)

    def status(self) -> tuple[Flags, dict[str, NDArray[np.int64]]]:
        """Which matches are over, and the columns of their info."""
        return self._arena.statuses()

    def battle(self, match: int) -> Battle:
        """A copy of one match."""
        self._require_started()
        return Battle._copy_of(self._arena.battle(whole_number(match, "index")))

    def branch(self, count: int, seed: int | None) -> Self:
        """Copies of the first match."""
        self._require_started()
        copies = copy.copy(self)
        copies._arena = self._arena.branch(0, count, None if seed is None else wrapped_seed(seed))
        copies.everyone = np.arange(count)
        return copies

    def _require_started(self) -> None:
        if self._unstarted:
            raise ResetNeeded("call reset first")

    @abstractmethod
    def _part_spaces(self) -> dict[str, Space[Any]]: ...

    @abstractmethod
    def _observe(self, picks: Picks) -> dict[str, NDArray[Any]]: ...

    @abstractmethod
    def _step(self, actions: ArrayLike, restart: Flags) -> NDArray[np.float64]: ...


class Commanders(Matches):
    """Matches in which a policy sets an army's strategy weights and ideal mix."""

    def __init__(self, count: int, options: Options) -> None:
        if options.triggers:
            raise ValueError("triggers is for environments of units; a commander's always act")
        super().__init__(count, options, _SCHEDULERS, 1.5)
        self.action_space = spaces.Box(-1, 1, (*self._seats, len(COMMANDS)))

    def _part_spaces(self) -> dict[str, Space[Any]]:
        return {"observation": spaces.Box(0, 1, (*self._seats, len(FEATURES)))}

    def _observe(self, picks: Picks) -> dict[str, NDArray[Any]]:
        return {"observation": self._arena.observe_armies(picks)}

    def _step(self, actions: ArrayLike, restart: Flags) -> NDArray[np.float64]:
        return self._arena.step_commanders(actions, restart)


class Units(Matches):
    """Matches in which a policy gives each unit its orders."""

    def __init__(self, count: int, options: Options) -> None:
        if options.choose_opening:
            raise ValueError("choose_opening is for commanders; here params sets the opening army")
        super().__init__(count, options, _ORDERS_AND_TRIGGERS if options.triggers else _ORDERS, 0.5)
        choices = np.full((*self._seats, self._arena.slots), len(UNIT_ACTIONS))
        self.action_space = spaces.MultiDiscrete(choices)

    def _part_spaces(self) -> dict[str, Space[Any]]:
        slots = (*self._seats, self._arena.slots)
        return {
            "observation": spaces.Box(-1, 1, (*slots, len(UNIT_FEATURES))),
            "action_mask": spaces.Box(0, 1, (*slots, len(UNIT_ACTIONS)), np.int8),
        }

    def _observe(self, picks: Picks) -> dict[str, NDArray[Any]]:
        observations, masks = self._arena.observe_units(picks)
        return {"observation": observations, "action_mask": masks}

    def _step(self, actions: ArrayLike, restart: Flags) -> NDArray[np.float64]:
        return self._arena.step_units(actions, restart)
