"""Named ways to play, and pools of opponents."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from agmen._checks import suggestion
from agmen._params import Params, ParamsLike
from agmen._scenario import STRATEGIES, UNIT_TYPES

PoolLike = ParamsLike | Sequence[ParamsLike] | Mapping[str, ParamsLike]


def composition(mix: Sequence[float], base: Params | None = None) -> Params:
    """An AI that recruits this mix of the unit types, whatever the enemy fields."""
    ideal = {f"ideal_{name}": 20 * n / sum(mix) for name, n in zip(UNIT_TYPES, mix, strict=True)}
    return (base or Params()).replace(mix_field=0, mix_slope=0, mix_swap=0, **ideal)


def _weighted(*weights: float, **others: float) -> Params:
    named = {f"weight_{name}": weight for name, weight in zip(STRATEGIES, weights, strict=True)}
    return Params(**named, **others)


STYLES: Mapping[str, Params] = MappingProxyType(
    {
        "default": Params(),
        "rush": _weighted(0.5, 3, 0, 1, offensive_factor=0.6, assault_ratio=0.5, assault_abort=0),
        "turtle": _weighted(
            3, 1, 0, 0.2, offensive_factor=-0.3, garrison=10, db_margin=5, sally_ratio=2
        ),
        "brawler": composition((16, 2, 0, 2)),
        "ranged": composition((5, 11, 0, 4), Params(stance_ranged=0)),
        "raider": composition((8, 4, 8, 0), _weighted(1, 2, 0.5, 1)),
        "siege": composition((9, 2, 0, 9), _weighted(1, 1.5, 0.5, 1.5)),
    }
)
"""Opponents that play in distinct ways, by name."""


def one_player(player: object, argument: str) -> Params:
    """The ``Params`` itself, that of a style's name, or that in a file."""
    if isinstance(player, Params):
        return player
    if not isinstance(player, str | Path):
        raise ValueError(f"{argument} must be a Params, a style or a file, got {player!r:.60}")
    if isinstance(player, str) and player in STYLES:
        return STYLES[player]
    if not Path(player).exists():
        advice = suggestion(player, STYLES)
        raise ValueError(f"{argument} {str(player)!r} is neither a style nor a file{advice}")
    return Params.load(player)


def named_pool(pool: PoolLike, argument: str) -> dict[str, Params]:
    """One player, a list of them or a mapping from names, with a distinct name for each."""
    if isinstance(pool, Mapping) and not isinstance(pool, Params):
        named = {str(name): one_player(player, argument) for name, player in pool.items()}
    else:
        named = {}
        for number, entry in enumerate(pool if isinstance(pool, list | tuple) else [pool]):
            player = one_player(entry, argument)
            styles = (name for name, style in STYLES.items() if style == player)
            name = Path(entry).stem if isinstance(entry, str | Path) else next(styles, "params")
            while name in named:
                name = f"{name} {number}"
            named[name] = player
    if not named:
        raise ValueError(f"{argument} must not be empty")
    return named
