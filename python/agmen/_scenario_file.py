"""The scenario file: its keys, its maps, and how it is written."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, create_model

from agmen import _core
from agmen._files import naming
from agmen._maps import read_codes, read_costs
from agmen._schema import Table

GROUNDS = ("road", "grass", "forest", "water", "mountain")
_MOVING_AI_LEGEND = {".": "road", "G": "road", "S": "forest", "W": "water"} | dict.fromkeys(
    "T@O", "mountain"
)

Whole = Annotated[int, Field(gt=-(2**31), lt=2**31)]
Point = tuple[float, float]


class Team(Table):
    base: Point | None = None
    recruit: Point | None = None
    front: Point | None = None
    cap: Whole | None = None
    berserk: list[Literal["melee", "ranged", "scout", "artillery"]] | None = None


class Crossing(Table):
    center: Point
    banks: tuple[Point, Point]


class Unit(Table):
    hp: Whole | None = None
    attack: float | None = None
    defence: Whole | None = None
    range: float | None = None
    rate: float | None = None
    speed: float | None = None
    price: float | None = None
    cost: tuple[float, float, float] | None = None
    footing: tuple[float, float, float] | None = None
    matchup: tuple[float, float, float, float] | None = None


class Units(Table):
    melee: Unit = Unit()
    ranged: Unit = Unit()
    scout: Unit = Unit()
    artillery: Unit = Unit()


_RULES: dict[str, Any] = dict.fromkeys(_core.default_scenario()["rules"], (float | None, None))
Rules: Any = create_model("Rules", __base__=Table, **_RULES)


class Settings(Table):
    """The keys of a scenario, whether they come from a file or from Python."""

    map: Any = None
    legend: dict[str, Literal["road", "grass", "forest", "water", "mountain"]] | None = None
    halves: Any = None
    scale: float | None = None
    drawn_for: Whole | None = None
    terrain_influence: bool | None = None
    healing_points: list[Point] | None = None
    teams: Annotated[list[Team], Field(min_length=2, max_length=2)] | None = None
    crossings: list[Crossing] | None = None
    units: Units = Units()
    rules: Rules = Rules()


def read_ground(source: Any, legend: Mapping[str, str] | None) -> NDArray[np.uint8]:
    """Ground codes from a map file, a Terrain or an array of codes."""
    if not isinstance(source, str | Path):
        if legend:
            raise ValueError("a legend applies only to a map file")
        return (
            _open_or_blocked(source.cost) if hasattr(source, "cost") else read_grid(source, "map")
        )
    suffix = Path(source).suffix.lower()
    if suffix == ".map":
        legend = _MOVING_AI_LEGEND | dict(legend or {})
    if not legend:
        return (
            _open_or_blocked(read_costs(source)) if suffix == ".png" else read_grid(source, "map")
        )
    # Costs must be positive, so the codes pass through as costs one higher.
    costs = {
        float(code) if suffix == ".csv" else code: GROUNDS.index(ground) + 1.0
        for code, ground in legend.items()
    }
    return (read_costs(source, costs) - 1).astype(np.uint8)


def read_grid(source: Any, name: Literal["map", "halves"]) -> NDArray[np.uint8]:
    """A CSV file or an array of the small whole numbers that this grid may hold."""
    if isinstance(source, str | Path):
        codes = read_codes(source)
        with naming(source):
            return read_grid(codes, name)
    meanings = GROUNDS if name == "map" else ("team 0", "team 1", "neither")
    try:
        codes = np.asarray(source)
    except ValueError:
        raise ValueError(f"the rows of {name} differ in length") from None
    if codes.ndim != 2 or codes.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a file or a 2D array of codes, got {source!r:.60}")
    if codes.size > _core.MAX_MAP_CELLS:
        raise ValueError(f"{name} has {codes.size} cells, over the limit of {_core.MAX_MAP_CELLS}")
    unknown = ~np.isin(codes, range(len(meanings)))
    if unknown.any():
        y, x = np.unravel_index(unknown.argmax(), codes.shape)
        known = ", ".join(f"{code} {meaning}" for code, meaning in enumerate(meanings))
        raise ValueError(f"unknown code {codes[y, x]:g} at x={x}, y={y}; {name} takes {known}")
    return codes.astype(np.uint8)


def _open_or_blocked(cost: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.where(np.isinf(cost), GROUNDS.index("mountain"), GROUNDS.index("road")).astype("u1")


def toml_lines(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Nested dictionaries of numbers, text and lists as TOML, whose values JSON spells alike."""

    def is_table(value: Any) -> bool:
        return isinstance(value[0] if isinstance(value, list) and value else value, dict)

    for key, value in table.items():
        if not is_table(value):
            yield f"{key} = {json.dumps(value, ensure_ascii=False)}"
    for key, value in table.items():
        for inner in (value if isinstance(value, list) else [value]) if is_table(value) else ():
            if not all(map(is_table, inner.values())):
                yield f"\n[[{prefix}{key}]]" if isinstance(value, list) else f"\n[{prefix}{key}]"
            yield from toml_lines(inner, f"{prefix}{key}.")
