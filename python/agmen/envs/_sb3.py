"""The native batch as a Stable-Baselines3 ``VecEnv``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from agmen.envs._gymnasium import BattleVectorEnv


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """``num_envs`` matches of ``agmen/Battle-v0``. Keywords are those of ``BattleVectorEnv``.

    There is no environment object per match, so attributes and methods are those of ``envs``.
    """

    def __init__(self, num_envs: int, **options: Any) -> None:
        self.envs = BattleVectorEnv(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        spaces = self.envs.single_observation_space, self.envs.single_action_space
        super().__init__(num_envs, *spaces)

    def reset(self) -> Any:
        """Begin every match, with what ``seed`` and ``set_options`` were last given."""
        seeds = [np.asarray(seed).item() for seed in self._seeds]
        if all(options == self._options[0] for options in self._options):
            observations, _ = self.envs.reset(seed=seeds, options=self._options[0])
        else:
            for match, options in enumerate(self._options):
                only = {**options, "reset_mask": np.arange(self.num_envs) == match}
                observations, _ = self.envs.reset(seed=seeds, options=only)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        """Note the actions for ``step_wait``."""
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        """Play one interval. A match that ends reports ``outcome`` and ``is_success``."""
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for match in np.flatnonzero(ended):
            final = info["final_info"]
            infos[match] = {
                **{key: int(final[key][match]) for key in final if not key.startswith("_")},
                "is_success": bool(final["outcome"][match] > 0),
                "terminal_observation": info["final_obs"][match],
                "TimeLimit.truncated": not terminated[match],
            }
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        """Close the batch."""
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        """A picture of each match."""
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of the batch, once per index."""
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute of the batch."""
        self._require_all(indices)
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method of the batch once, and give its result once per match."""
        self._require_all(indices)
        return [getattr(self.envs, method_name)(*args, **kwargs)] * int(self.num_envs)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """False for each index: a native match has no wrappers."""
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError("the matches share one batch, so indices must cover all of them")
