"""What each entry of an observation or an action is."""

from agmen._scenario import STRATEGIES, UNIT_TYPES

COMMANDS = (*(f"weight_{name}" for name in STRATEGIES), *(f"ideal_{name}" for name in UNIT_TYPES))

_ARMY = (
    "base",
    *UNIT_TYPES,
    "health",
    *(f"band_{band}" for band in range(6)),
    *("x", "y", "at_home", "besieging", "engaged", "wounded"),
)
FEATURES = (
    *("time", "odds", "gold", "assaulting"),
    *(f"{what}_{name}" for what in ("score", "quota") for name in STRATEGIES),
    *(f"{side}_{name}" for side in ("own", "enemy") for name in _ARMY),
)
PLANES = ("own_presence", "enemy_presence", "own_threat", "enemy_threat")

_UNIT = ("x", "y", "health", "engaged", *UNIT_TYPES)
UNIT_FEATURES = (
    *_UNIT,
    *("on_grass", "on_forest", "cooldown", "own_presence", "enemy_presence"),
    *("own_base", "enemy_base", "time"),
    *(f"{side}_{rank}_{name}" for side in ("ally", "enemy") for rank in range(4) for name in _UNIT),
)
UNIT_ACTIONS = (
    *("hold", "heal", "advance", "retreat"),
    *(f"move_{degrees}" for degrees in range(0, 360, 45)),
    *(f"attack_{rank}" for rank in range(4)),
)
