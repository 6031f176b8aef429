"""Gymnasium ids."""

import gymnasium


def register_environments() -> None:
    """Make the environments known to ``gymnasium.make`` and ``make_vec``."""
    gymnasium.register(
        "agmen/Battle-v0",
        entry_point="agmen.envs:BattleEnv",
        vector_entry_point="agmen.envs:BattleVectorEnv",
    )
    gymnasium.register(
        "agmen/Units-v0",
        entry_point="agmen.envs:UnitEnv",
        vector_entry_point="agmen.envs:UnitVectorEnv",
    )
