"""Agents that walk to their goals, avoiding each other and the walls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._bounds import Bounds, bounds_of
from agmen._checks import (
    apply_settings,
    choice,
    instance,
    number,
    numbers,
    setting_names,
    whole_number,
    wrapped_seed,
)
from agmen._simulation import Simulation
from agmen._terrain import Terrain

_PRESETS = {
    "pedestrian": _core.AvoidanceModel.pedestrian,
    "conservative": _core.AvoidanceModel.conservative,
    "orca": _core.AvoidanceModel.orca,
}
_SETTINGS = setting_names(_core.AvoidanceModel)
_DEPARTURE = [("id", np.int64), ("exit", np.int64), ("time", np.float64)]

_MOST_CORNERS = 1_000_000


class Crowd(Simulation, _core.Crowd):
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
        model = avoidance_model(avoidance, settings)
        dt, slow_radius = number(dt, "dt"), number(slow_radius, "slow_radius")
        super().__init__(terrains, model, dt, wrapped_seed(seed), slow_radius)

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

    def steer(self, ids: ArrayLike, blend: _core.Blend) -> None:
        """Make these agents a group that follows a blend from ``agmen.steering``.

        Avoidance and walls still apply. An agent leaves the group when given anything else to do.
        """
        self._steer(ids, instance(blend, _core.Blend, "blend"))

    def add_exit(self, area: Any, location: int = 0) -> int:
        """Remove every agent that ends a tick in ``area``, and return the exit's number.

        An area is ``(min x, min y, max x, max y)``, an (n, 2) outline, or a polygon as WKT or from
        Shapely. Agents go there only if their goals lead there.
        """
        return self._add_exit(_outline(area), self._location(location))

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
            self._location(location),
            goal,
            number(rate, "rate"),
            2**63 - 1 if count is None else whole_number(count, "count"),
            self._model.radius if radius is None else number(radius, "radius"),
            self._model.max_speed if max_speed is None else number(max_speed, "max_speed"),
        )

    @property
    def departures(self) -> NDArray[np.void]:
        """Who left, in order: a record array with ``id``, ``exit`` and ``time`` in seconds."""
        return self._departures_from(0)[[name for name, _ in _DEPARTURE]].astype(_DEPARTURE)

    def _departures_from(self, first: int) -> NDArray[np.void]:
        """With the ``position`` of each, which is known only for those since it was loaded."""
        return np.frombuffer(self._departures(first), [*_DEPARTURE, ("position", "f8", 2)])

    @property
    def bounds(self) -> Bounds:
        """(min x, min y, max x, max y) of the first terrain, or round the agents and goals."""
        return self._bounds(0)

    def _location(self, location: object) -> int:
        return whole_number(location, "location", 0, len(self._terrains) - 1)

    def _bounds(self, location: int) -> Bounds:
        if terrain := self.terrains[location]:
            return terrain.bounds
        here = self.locations == location
        return bounds_of(
            np.vstack([self.positions.compress(here, 0), self.goals.compress(here, 0)])
        )

    def render(
        self,
        size: int = 900,
        *,
        groups: ArrayLike | None = None,
        view: Bounds | None = None,
        location: int = 0,
    ) -> NDArray[np.uint8]:
        """An RGB picture of one location, ``size`` pixels along its longer side.

        ``groups`` holds an integer per agent to colour it by. By default the colour tells the
        quarter of the compass that an agent walks towards, and those who stand are grey.
        ``view`` is the (min x, min y, max x, max y) to show, in metres.
        """
        from agmen._crowd_picture import draw_crowd

        return draw_crowd(self, size, groups, view, self._location(location))

    def __repr__(self) -> str:
        return f"<Crowd of {len(self):,} at {self.time:.2f} s>"


def avoidance_model(avoidance: str, settings: dict[str, float]) -> _core.AvoidanceModel:
    """The preset of that name, with some of its values changed."""
    return apply_settings(choice(_PRESETS, avoidance, "avoidance")(), settings, _SETTINGS)


def _outline(area: Any) -> ArrayLike:
    if isinstance(area, str) or hasattr(area, "geom_type"):
        import shapely

        from agmen import _polygons

        polygons = shapely.get_parts(_polygons.to_area(area))
        if len(polygons) != 1 or polygons[0].interiors:
            raise ValueError("area must be one polygon without holes")
        return np.array(polygons[0].exterior.coords)[:, :2]
    if getattr(area, "size", 0) > 2 * _MOST_CORNERS:
        raise ValueError(f"area is over the limit of {_MOST_CORNERS:,} corners")
    corners = numbers(area, "area")
    if corners.shape == (4,):
        left, bottom, right, top = corners
        return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    return corners
