"""A battle's map, waypoints, unit table and rules."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import number, whole_number
from agmen._files import StrPath, naming, require_writable, unused_name, write_atomically

UNIT_TYPES: tuple[str, ...] = tuple(_core.UNIT_TYPES)
STRATEGIES: tuple[str, ...] = tuple(_core.STRATEGIES)


class Scenario:
    """A game to play: ``Scenario()`` is the default, a river with three bridges.

    ``Scenario(map, bases)`` works out the waypoints for a map of your own, which is a file, a
    ``Terrain`` or an array of ground codes. Keywords are the keys of a scenario file, as in
    ``units={"scout": {"hp": 14}}``; see docs/battle.md. Points are (x, y) in map cells.
    A scenario is immutable, and pickles with its map inside.
    """

    _battlefield: _core.Battlefield

    def __init__(self, map: Any = None, bases: ArrayLike | None = None, **settings: Any) -> None:
        if bases is not None:
            if np.shape(bases) != (2, 2) or "teams" in settings:
                raise ValueError("bases must be two (x, y) points, given in place of teams")
            settings["teams"] = [{"base": base} for base in np.asarray(bases).tolist()]
        if map is None and not settings:
            self._battlefield = _default_battlefield()
        else:
            self._battlefield = _prepare(_core.default_scenario(), {"map": map, **settings})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a TOML file. The maps that it names are looked for beside it."""
        from agmen._scenario_file import Settings
        from agmen._schema import read_toml

        settings = read_toml(path, Settings).model_dump(exclude_none=True)
        for key in ("map", "halves"):
            if isinstance(settings.get(key), str):
                settings[key] = Path(path).parent / settings[key]
        with naming(path):
            return cls(**settings)

    def replace(self, **settings: Any) -> Self:
        """A copy with these keys changed. Tables are merged, so name only what differs."""
        return self._wrap(_prepare(self._battlefield.describe(), settings))

    def save(self, path: StrPath) -> None:
        """Write a TOML file with every key, and the map and the halves as CSV files beside it.

        Those are ``NAME_map.csv`` and ``NAME_halves.csv``, numbered if another file has the name.
        """
        from agmen._scenario_file import toml_lines

        require_writable(path)
        settings = self.to_dict()
        grids = {}
        for key in ("map", "halves"):
            text = io.BytesIO()
            np.savetxt(text, settings.pop(key), fmt="%d", delimiter=",")
            wanted = Path(path).with_name(f"{Path(path).stem}_{key}.csv")
            grid_path = unused_name(wanted, text.getvalue())
            write_atomically(grid_path, text.getvalue())
            grids[key] = grid_path.name
        write_atomically(path, ("\n".join(toml_lines(grids | settings)) + "\n").encode())

    def to_dict(self) -> dict[str, Any]:
        """Every key, with the map and the halves as arrays. ``Scenario(**that)`` is this again."""
        settings = self._battlefield.describe()
        for team in settings["teams"]:
            team["berserk"] = [n for n, on in zip(UNIT_TYPES, team["berserk"], strict=True) if on]
        return settings

    @property
    def map(self) -> NDArray[np.uint8]:
        """Ground codes, [y, x]: 0 road, 1 grass, 2 forest, 3 water, 4 mountain."""
        return np.asarray(self.to_dict()["map"])

    @property
    def units(self) -> dict[str, dict[str, Any]]:
        """The unit table: each type's stats by name."""
        return dict(self.to_dict()["units"])

    @property
    def rules(self) -> dict[str, float]:
        """The numbers that both teams share, for an army of 20, in cells and seconds."""
        return dict(self.to_dict()["rules"])

    def render(self, size: int = 900) -> NDArray[np.uint8]:
        """The map with its halves and waypoints, as an RGB array ``size`` pixels long."""
        from agmen._battle_picture import draw_scenario

        return draw_scenario(self, size)

    @classmethod
    def _wrap(cls, battlefield: _core.Battlefield) -> Self:
        scenario = cls.__new__(cls)
        scenario._battlefield = battlefield
        return scenario

    def _repr_png_(self) -> bytes:
        from agmen._pictures import png_bytes

        return png_bytes(self.render())

    def __getstate__(self) -> dict[str, Any]:
        return self._battlefield.describe()

    def __setstate__(self, description: dict[str, Any]) -> None:
        self._battlefield = _core.Battlefield(description)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[Any, ...]:
        settings = self.to_dict()
        ground, halves = settings.pop("map"), settings.pop("halves")
        return ground.shape, ground.tobytes(), halves.tobytes(), repr(settings)

    def __repr__(self) -> str:
        settings = self.to_dict()
        height, width = settings["map"].shape
        return f"<Scenario: {width} x {height} cells, {len(settings['crossings'])} crossings>"


ScenarioLike = Scenario | StrPath | None
ArmyLike = int | Sequence[int] | None


def as_scenario(scenario: ScenarioLike) -> Scenario:
    """The scenario itself, the one in a file, or the default for None."""
    if isinstance(scenario, str | Path):
        return Scenario.load(scenario)
    if scenario is not None and not isinstance(scenario, Scenario):
        raise ValueError(f"scenario must be a Scenario or the path of one, got {scenario!r:.60}")
    return scenario or Scenario()


def native_model(
    scenario: ScenarioLike, army: ArmyLike, dt: float
) -> tuple[_core.Battlefield, list[int], float]:
    """The arguments of a native Model. A cap of 0 stands for the scenario's own."""
    caps = [0, 0]
    if army is not None:
        sizes = list(army) if isinstance(army, tuple | list | np.ndarray) else [army, army]
        caps = [whole_number(size, "army") for size in sizes]
        if len(caps) != 2 or not all(1 <= cap <= _core.MAX_ARMY for cap in caps):
            raise ValueError(
                f"army must be one or two sizes from 1 to {_core.MAX_ARMY}, got {army}"
            )
    return as_scenario(scenario)._battlefield, caps, number(dt, "dt")


@cache
def _default_battlefield() -> _core.Battlefield:
    return _core.Battlefield(_core.default_scenario())


def _prepare(base: dict[str, Any], settings: dict[str, Any]) -> _core.Battlefield:
    """Lay the user's settings over a whole description. A new map brings its own waypoints."""
    from agmen._scenario_file import Settings, read_grid, read_ground
    from agmen._schema import checked

    given = checked(settings, Settings).model_dump(exclude_none=True, exclude={"map", "halves"})
    legend = given.pop("legend", None)
    if settings.get("map") is not None:
        if not all("base" in team for team in given.get("teams", [{}])):
            raise ValueError("a map needs its two bases")
        ground = read_ground(settings["map"], legend)
        derived = _core.derive_scenario(ground, *(team["base"] for team in given["teams"]))
        rules = base["rules"] | {"time_limit": derived["rules"]["time_limit"]}
        base = derived | {"units": base["units"], "rules": rules}
    elif legend:
        raise ValueError("a legend needs a map")
    if settings.get("halves") is not None:
        given["halves"] = read_grid(settings["halves"], "halves")
        if given["halves"].shape != base["map"].shape:
            raise ValueError(
                f"halves has shape {given['halves'].shape}, but the map has {base['map'].shape}"
            )
    for team, changes in zip(base["teams"], given.pop("teams", ()), strict=False):
        team |= changes
        if "berserk" in changes:
            team["berserk"] = [name in changes["berserk"] for name in UNIT_TYPES]
    for name, changes in given.pop("units", {}).items():
        base["units"][name] |= changes
    base["rules"] |= given.pop("rules", {})
    return _core.Battlefield(base | given)
