"""The PettingZoo environments, as views of the Gymnasium ones."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from agmen._battle import Battle
from agmen._checks import numbers
from agmen.envs._gymnasium import BattleEnv, UnitEnv

ByAgent = dict[str, Any]

_SEATS = ("player", "opponent")


def _without_axes(space: Space[Any], count: int) -> Space[Any]:
    """The space of one entry along the first ``count`` axes."""
    if isinstance(space, spaces.Dict):
        return spaces.Dict({key: _without_axes(part, count) for key, part in space.items()})
    if isinstance(space, spaces.MultiDiscrete):
        return spaces.Discrete(space.nvec.flat[0])
    assert isinstance(space, spaces.Box)
    first = (0,) * count
    return spaces.Box(space.low[first], space.high[first], dtype=space.low.dtype.type)


class _AgentsEnv(ParallelEnv):  # type: ignore[misc]
    """Splits an environment's arrays by agent. ``shape`` is that of the axes that hold agents."""

    def __init__(
        self, env: BattleEnv | UnitEnv, names: list[str], shape: tuple[int, ...], teams: int
    ) -> None:
        self._env = env
        self._names, self._agent_axes = tuple(names), len(shape)
        self._signs = np.repeat([1, -1][:teams], len(names) // teams).tolist()
        self.metadata = {**env.metadata, "name": type(self).__name__}
        self.render_mode = env.render_mode
        self.possible_agents = names
        self.agents: list[str] = []
        observation = _without_axes(env.observation_space, len(shape))
        action = _without_axes(env.action_space, len(shape))
        self.observation_spaces = dict.fromkeys(names, observation)
        self.action_spaces = {name: copy.deepcopy(action) for name in names}
        self.state_space = env._matches.state_space

    def observation_space(self, agent: str) -> Space[Any]:
        """One agent's observations."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        """One agent's actions."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Begin a match. Of ``options``, only ``params`` is read."""
        known = {key: value for key, value in (options or {}).items() if key == "params"}
        observation, info = self._env.reset(seed=seed, options=known)
        self.agents = list(self.possible_agents)
        return self._observations(observation), self._infos(info)

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ...]:
        """Play one interval. An agent that is left out plays zero: the defaults, or a hold."""
        if unknown := actions.keys() - self.action_spaces.keys():
            raise ValueError(f"there is no agent {next(iter(unknown))!r}")
        space = self.action_spaces[self.possible_agents[0]]
        idle = np.zeros(space.shape or (), space.dtype)
        chosen = [actions.get(name, idle) for name in self._names]
        if numbers(chosen, "actions").shape[1:] != idle.shape:
            raise ValueError(f"each agent's action must have shape {idle.shape}")
        joint = np.reshape(chosen, self._env.action_space.shape or ())
        observation, reward, done, _, info = self._env.step(joint)
        if done:
            self.agents = []
        return (
            self._observations(observation),
            {name: sign * reward for name, sign in zip(self._names, self._signs, strict=True)},
            dict.fromkeys(self._names, done),
            dict.fromkeys(self._names, False),
            self._infos(info),
        )

    def state(self) -> NDArray[np.float32]:
        """The whole match in brief, for a central critic: each acting commander's features."""
        return self._env._matches.state()

    @property
    def battle(self) -> Battle:
        """A copy of the battle as it stands."""
        return self._env.battle

    def render(self) -> Any:
        """A picture of the match, with ``render_mode="rgb_array"``."""
        return self._env.render()

    def _observations(self, observation: Any) -> ByAgent:
        if not isinstance(observation, dict):
            return dict(zip(self._names, self._rows(observation), strict=True))
        rows = zip(*map(self._rows, observation.values()), strict=True)
        by_agent = (dict(zip(observation, parts, strict=True)) for parts in rows)
        return dict(zip(self._names, by_agent, strict=True))

    def _rows(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.reshape(len(self._names), *array.shape[self._agent_axes :])

    def _infos(self, info: dict[str, int]) -> ByAgent:
        return {
            name: {"outcome": sign * info["outcome"], "team": info["team"] ^ (sign < 0)}
            for name, sign in zip(self._names, self._signs, strict=True)
        }


class BattleParallelEnv(_AgentsEnv):
    """Two commanders, ``player`` and ``opponent``, for self-play. Keywords: see ``Options``."""

    def __init__(self, **options: Any) -> None:
        super().__init__(BattleEnv(teams=2, **options), list(_SEATS), (2,), 2)


class UnitParallelEnv(_AgentsEnv):
    """One agent per unit slot, from ``player_0`` and ``opponent_0`` on. Keywords: see ``Options``.

    A slot's agent stays in the match when its unit dies, since a recruit will take its place.
    """

    def __init__(self, teams: int = 2, **options: Any) -> None:
        env = UnitEnv(teams=teams, **options)
        shape = env.action_space.shape or ()
        names = [f"{seat}_{slot}" for seat in _SEATS[:teams] for slot in range(shape[-1])]
        super().__init__(env, names, shape, teams)
