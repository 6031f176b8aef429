"""The Gymnasium environments, single and vector."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from agmen._battle import Battle
from agmen._checks import whole_number, wrapped_seed
from agmen.envs._matches import Commanders, Flags, Matches, Units, row_of
from agmen.envs._options import Options

Info = dict[str, Any]

_METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}
_NO_RESTART = np.zeros(1, bool)


def _checked_render_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be None or 'rgb_array', got {render_mode!r}")
    return render_mode


def _with_masks(info: Info, mask: Flags) -> Info:
    return info | {f"_{key}": mask.copy() for key in info}


def _masked(info: Info, mask: Flags) -> Info:
    """A vector environment's info, holding only the entries of some matches."""
    return _with_masks({key: column * mask for key, column in info.items()}, mask)


class _MatchVectorEnv(VectorEnv[Any, Any, NDArray[Any]]):
    _kind: ClassVar[type[Commanders | Units]]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**_METADATA, "autoreset_mode": self.autoreset_mode}
        self._step_limit = None
        if max_episode_steps is not None:
            self._step_limit = whole_number(max_episode_steps, "max_episode_steps", 1)
        self._hold(self._kind(whole_number(num_envs, "num_envs"), Options.of(options)))

    def _hold(self, matches: Matches) -> None:
        self._matches = matches
        self.num_envs = len(matches.everyone)
        self.single_observation_space = matches.observation_space
        self.single_action_space = matches.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended = matches.status()[0]
        self._all = np.ones(self.num_envs, bool)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Info]:
        """Begin new matches: all, or those that ``options["reset_mask"]`` marks."""
        mask = self._reset_mask(options or {})
        seeds = self._seeds(seed)
        picks = np.flatnonzero(mask)
        self._matches.reset(picks, [seeds[match] for match in picks.tolist()], options)
        super().reset(seed=None if seeds[0] is None else wrapped_seed(seeds[0]))
        self._steps[mask] = 0
        self._ended[mask] = False
        return self._matches.observe(), _masked(self._matches.status()[1], mask)

    def step(self, actions: ArrayLike) -> tuple[Any, NDArray[np.float64], Flags, Flags, Info]:
        """Play one interval of every match, in parallel. The arrays returned are the caller's."""
        matches, resting = self._matches, self._ended
        if self.autoreset_mode is AutoresetMode.DISABLED and resting.any():
            raise ResetNeeded(f"environments {np.flatnonzero(resting)} have ended: reset them")
        rewards = matches.step(actions, resting)
        terminated, info = matches.status()
        if self._step_limit is None:
            truncated, self._ended = np.zeros(self.num_envs, bool), terminated.copy()
        else:
            self._steps = np.where(resting, 0, self._steps + 1)
            truncated = self._steps >= self._step_limit
            self._ended = terminated | truncated
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            final = self._final_info(info)
            matches.restart(matches.everyone[self._ended])
            self._steps[self._ended] = 0
            self._ended = np.zeros_like(resting)
            info = matches.status()[1]
        info = _with_masks(info, self._all) | final
        return matches.observe(), rewards, terminated, truncated, info

    def battle(self, index: int) -> Battle:
        """A copy of one environment's battle as it stands."""
        return self._matches.battle(index)

    def render(self) -> tuple[Any, ...] | None:
        """A picture of each match, with ``render_mode="rgb_array"``."""
        if self.render_mode is None:
            return None
        return tuple(self.battle(index).render() for index in range(self.num_envs))

    def _final_info(self, info: Info) -> Info:
        picks = np.flatnonzero(self._ended)
        observations = self._matches.observe(picks)
        final_obs = np.full(self.num_envs, None, object)
        for row, match in enumerate(picks):
            final_obs[match] = row_of(observations, row)
        return {
            "final_obs": final_obs,
            "_final_obs": self._ended.copy(),
            "final_info": _masked(info, self._ended),
            "_final_info": self._ended.copy(),
        }

    def _reset_mask(self, options: dict[str, Any]) -> Flags:
        mask = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,) or not mask.any():
            raise ValueError(f"reset_mask must be {self.num_envs} bools, at least one of them true")
        return mask

    def _seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence | np.ndarray):
            return [wrapped_seed(seed) + index for index in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"seed must be one number or {self.num_envs}, got {len(seed)}")
        return seed


class _MatchEnv(gymnasium.Env[Any, Any]):
    metadata = _METADATA
    _vector: ClassVar[type[_MatchVectorEnv]]

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        self._matches = self._vector._kind(1, Options.of(options))
        self.observation_space = self._matches.observation_space
        self.action_space = self._matches.action_space
        self._done = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        """Begin a match. ``options={"params": p}`` sets the opening army."""
        self._matches.reset(self._matches.everyone, [seed], options)
        super().reset(seed=None if seed is None else wrapped_seed(seed))
        self._done, info = self._status()
        return row_of(self._matches.observe(), 0), info

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, Info]:
        """Play one interval. The time limit is a rule of the game, so nothing is truncated."""
        if self._done:
            raise ResetNeeded("the match is over: call reset")
        reward = self._matches.step(np.asarray(action)[None], _NO_RESTART).item()
        self._done, info = self._status()
        return row_of(self._matches.observe(), 0), reward, self._done, False, info

    @property
    def battle(self) -> Battle:
        """A copy of the battle as it stands."""
        return self._matches.battle(0)

    def clone(self, seed: int | None = None) -> Self:
        """A copy in mid-match. It meets the same luck as this one, unless given a ``seed``."""
        twin = copy.copy(self)
        twin._matches = self._matches.branch(1, seed)
        twin._np_random = copy.deepcopy(self._np_random)
        return twin

    def branch(self, num_envs: int, seed: int | None = None, **settings: Any) -> _MatchVectorEnv:
        """A vector environment of clones, for rollouts. Given a ``seed``, each has its own luck.

        ``settings`` are the vector environment's ``autoreset_mode`` and ``max_episode_steps``.
        """
        if unknown := settings.keys() - {"autoreset_mode", "max_episode_steps"}:
            raise ValueError(f"a branch keeps its match's options, so it cannot set {unknown}")
        envs = self._vector(render_mode=self.render_mode, **settings)
        envs._hold(self._matches.branch(whole_number(num_envs, "num_envs"), seed))
        return envs

    def render(self) -> Any:
        """A picture of the match, with ``render_mode="rgb_array"``."""
        return None if self.render_mode is None else self.battle.render()

    def _status(self) -> tuple[bool, Info]:
        done, info = self._matches.status()
        return done.item(), {key: column.item() for key, column in info.items()}


class BattleVectorEnv(_MatchVectorEnv):
    """Many ``BattleEnv`` in one native batch. Keywords are those of ``Options``."""

    _kind = Commanders


class BattleEnv(_MatchEnv):
    """``agmen/Battle-v0``: set the strategy weights and the ideal mix every 1.5 s of a match.

    Keywords are those of ``Options``.
    """

    _vector = BattleVectorEnv


class UnitVectorEnv(_MatchVectorEnv):
    """Many ``UnitEnv`` in one native batch. Keywords are those of ``Options``."""

    _kind = Units


class UnitEnv(_MatchEnv):
    """``agmen/Units-v0``: give every unit an order every 0.5 s, in place of the schedulers.

    Keywords are those of ``Options``.
    """

    _vector = UnitVectorEnv
