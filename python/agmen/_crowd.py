"""Agents that walk to their goals, avoiding each other and the walls."""

import difflib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import choice, wrapped_seed
from agmen._render import Bounds, Canvas, bounds_of, category_colors
from agmen._simulation import Simulation
from agmen._terrain import Terrain

_PRESETS = {
    "pedestrian": _core.AvoidanceModel.pedestrian,
    "conservative": _core.AvoidanceModel.conservative,
    "orca": _core.AvoidanceModel.orca,
}
_SETTINGS = tuple(
    name for name, member in vars(_core.AvoidanceModel).items() if isinstance(member, property)
)
_DEPARTURE = np.dtype([("id", np.int64), ("exit", np.int64), ("time", np.float64)])


class Crowd(_core.Crowd, Simulation):
    """Discs that walk to their goals on a terrain or an open plane, in metres and seconds.

    ``avoidance`` is ``"pedestrian"`` (fitted to measurements), ``"conservative"`` (the same, slower
    through doors) or ``"orca"``. ``settings`` change that model's values, which ``Crowd.settings``
    lists. A list of terrains makes one separate location of each. Agents slow down within
    ``slow_radius`` of their goals.
    """

    def __init__(
        self,
        terrain: Terrain | Sequence[Terrain | None] | None = None,
        avoidance: str = "pedestrian",
        dt: float = 1 / 60,
        seed: int = 0,
        *,
        slow_radius: float = 0.0,
        **settings: float,
    ) -> None:
        terrains = list(terrain) if isinstance(terrain, Sequence) else [terrain]
        if not terrains or not all(each is None or isinstance(each, Terrain) for each in terrains):
            raise ValueError("terrain must be an agmen.Terrain, a list of them or None")
        super().__init__(terrains, _model(avoidance, settings), dt, wrapped_seed(seed), slow_radius)

    @property
    def settings(self) -> dict[str, float]:
        """The avoidance model's values, by the names that the constructor takes."""
        model = self._model
        return {name: getattr(model, name) for name in _SETTINGS}

    @property
    def terrains(self) -> list[Terrain | None]:
        """The terrain of each location. The crowd follows edits to them."""
        return [Terrain._sharing(each) if each else None for each in self._terrains]

    @property
    def terrain(self) -> Terrain | None:
        """The terrain of the first location."""
        return self.terrains[0]

    def add_exit(self, area: Any, location: int = 0) -> int:
        """Remove every agent that ends a tick in ``area``, and return the exit's number.

        An area is ``(min x, min y, max x, max y)``, an (n, 2) outline, or a polygon as WKT or from
        Shapely. Agents go there only if their goals lead there.
        """
        return self._add_exit(_outline(area), location)

    def add_source(
        self,
        area: Any,
        goal: ArrayLike,
        rate: float,
        count: int | None = None,
        *,
        radius: float | None = None,
        max_speed: float | None = None,
        location: int = 0,
    ) -> None:
        """From now on, add ``rate`` agents a second at free spots in ``area``, ``count`` at most.

        Those for whom there is no room come as soon as there is.
        """
        self._add_source(
            _outline(area),
            location,
            goal,
            rate,
            2**63 - 1 if count is None else count,
            self._model.radius if radius is None else radius,
            self._model.max_speed if max_speed is None else max_speed,
        )

    @property
    def departures(self) -> NDArray[np.void]:
        """Who left, in order: a record array with ``id``, ``exit`` and ``time`` in seconds."""
        return np.frombuffer(self._departures, _DEPARTURE).copy()

    @property
    def bounds(self) -> Bounds:
        """(min x, min y, max x, max y) of the first terrain, or round the agents and goals."""
        return self._bounds(0)

    def _bounds(self, location: int) -> Bounds:
        if terrain := self.terrains[location]:
            return terrain.bounds
        here = self.locations == location
        points = np.vstack([self.positions[here], self.goals[here]])
        return bounds_of(points[~np.isnan(points[:, 0])])

    def render(
        self,
        size: int = 900,
        *,
        groups: ArrayLike | None = None,
        bounds: Bounds | None = None,
        location: int = 0,
    ) -> NDArray[np.uint8]:
        """An RGB picture of one location, ``size`` pixels along its longer side.

        ``groups`` holds an integer per agent to colour it by. By default the colour tells the
        quarter of the compass that an agent walks towards, and those who stand are grey.
        """
        if not 0 <= location < len(self._terrains):
            raise ValueError(f"location must be below {len(self._terrains)}, got {location}")
        if groups is None:
            quarter = np.round(self.headings / (np.pi / 2)).astype(int) % 4
            groups = np.where(self.velocities.any(axis=1), np.array([0, 2, 1, 3])[quarter], -1)
        elif np.shape(groups) != (len(self),):
            raise ValueError(f"groups must have shape ({len(self)},), got {np.shape(groups)}")
        canvas = Canvas(bounds or self._bounds(location), size)
        if terrain := self.terrains[location]:
            canvas.terrain(terrain)
        here = self.locations == location
        canvas.discs(self.positions[here], self.radii[here], category_colors(groups)[here])
        canvas.caption(f"{here.sum():,} agents, {self.time:.1f} s")
        canvas.scale_bar()
        return canvas.pixels

    def __repr__(self) -> str:
        return f"<Crowd of {len(self):,} at {self.time:.2f} s>"


def _model(avoidance: str, settings: dict[str, float]) -> _core.AvoidanceModel:
    model = choice(_PRESETS, avoidance, "avoidance")()
    for name, value in settings.items():
        if name not in _SETTINGS:
            close = difflib.get_close_matches(name, _SETTINGS, n=1, cutoff=0)
            raise ValueError(f"unknown setting {name!r}; did you mean {close[0]!r}?")
        try:
            setattr(model, name, value)
        except TypeError:
            kind = "a whole number" if name == "max_neighbors" else "a number"
            raise ValueError(f"{name} must be {kind}, got {value!r}") from None
    return model


def _outline(area: Any) -> ArrayLike:
    if isinstance(area, str) or hasattr(area, "geom_type"):
        import shapely

        from agmen import _polygons

        polygons = shapely.get_parts(_polygons.to_area(area))
        if len(polygons) != 1 or polygons[0].interiors:
            raise ValueError("area must be one polygon without holes")
        return np.array(polygons[0].exterior.coords)[:, :2]
    if np.shape(area) == (4,):
        left, bottom, right, top = area
        return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    return np.asarray(area)
