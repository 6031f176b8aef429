"""The battle as environments for Gymnasium, PettingZoo and Stable-Baselines3."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from agmen._styles import STYLES
from agmen.envs._gymnasium import BattleEnv, BattleVectorEnv, UnitEnv, UnitVectorEnv
from agmen.envs._matches import action_of, params_of
from agmen.envs._names import COMMANDS, FEATURES, PLANES, UNIT_ACTIONS, UNIT_FEATURES
from agmen.envs._options import Options

__all__ = [
    "COMMANDS",
    "FEATURES",
    "PLANES",
    "STYLES",
    "UNIT_ACTIONS",
    "UNIT_FEATURES",
    "BattleEnv",
    "BattleVectorEnv",
    "Options",
    "UnitEnv",
    "UnitVectorEnv",
    "action_of",
    "params_of",
]

# Each of these needs the optional extra that its module is named after.
_EXTRAS = {"BattleParallelEnv": "pettingzoo", "UnitParallelEnv": "pettingzoo", "SB3VecEnv": "sb3"}

if TYPE_CHECKING:
    from agmen.envs._pettingzoo import BattleParallelEnv as BattleParallelEnv
    from agmen.envs._pettingzoo import UnitParallelEnv as UnitParallelEnv
    from agmen.envs._sb3 import SB3VecEnv as SB3VecEnv
else:

    def __getattr__(name: str) -> Any:
        if name not in _EXTRAS:
            raise AttributeError(f"module 'agmen.envs' has no attribute {name!r}")
        try:
            return getattr(import_module(f"agmen.envs._{_EXTRAS[name]}"), name)
        except ModuleNotFoundError as error:
            error.add_note(f"{name} needs: pip install 'agmen[{_EXTRAS[name]}]'")
            raise
