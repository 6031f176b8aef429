"""Threat maps, and routes through them."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import number, numbers
from agmen._terrain import Terrain
from agmen.il2.records import Flight, PointType

Points = NDArray[np.float64]

_SAMPLES_PER_CELL = 2
_MOST_SAMPLES = 100_000
_TASKS = ("air_attack", "ground_attack", "artillery_spotter", "patrol")


@dataclass(frozen=True, eq=False)
class Exposure:
    """A route over the ground and the threat along it."""

    points: Points = field(repr=False)
    """(n, 2) corners in metres."""
    length: float
    """Kilometres."""
    total: float
    """Threat times kilometres, summed along the route."""
    peak: float
    """The highest threat on it."""
    threatened: float
    """Kilometres under any threat."""


@dataclass(frozen=True, eq=False)
class ThreatMap:
    """The summed influence of one side's enemies. An average gun adds 1.25 where it stands."""

    values: NDArray[np.float32] = field(repr=False)
    """Indexed ``[y, x]``."""
    origin: tuple[float, float]
    """The grid's south-west corner in metres."""
    cell_size: float
    """Metres."""

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """(min x, min y, max x, max y) in metres."""
        (x, y), (height, width) = self.origin, self.values.shape
        return x, y, x + width * self.cell_size, y + height * self.cell_size

    def at(self, points: ArrayLike) -> NDArray[np.float64]:
        """The threat at (x, y) points in metres, blended between cell centres; 0 off the map."""
        spots = numbers(points, "points")
        if spots.shape[-1:] != (2,):
            raise ValueError(f"points must be (x, y) pairs, got shape {spots.shape}")
        threat = _core.sample_grid(self.values, spots.reshape(-1, 2), self.cell_size, self.origin)
        return threat.reshape(spots.shape[:-1])

    def along(self, points: ArrayLike) -> Exposure:
        """The exposure of straight legs between (n, 2) points in metres."""
        corners = numbers(points, "points").reshape(-1, 2)
        if not np.isfinite(corners).all():
            raise ValueError("points must be finite")
        legs = np.diff(corners, axis=0)
        lengths = np.hypot(*legs.T)
        counts = (
            np.ceil(lengths * _SAMPLES_PER_CELL / self.cell_size).clip(1, _MOST_SAMPLES).astype(int)
        )
        taken = np.arange(counts.sum()) + np.repeat(0.5 + counts - counts.cumsum(), counts)
        spots = np.repeat(legs / counts[:, None], counts, axis=0)
        for axis in spots.T:
            axis *= taken
        spots += np.repeat(corners[:-1], counts, axis=0)
        threat, km = self.at(spots), np.repeat(lengths / counts / 1000, counts)
        figures = km.sum(), (threat * km).sum(), threat.max(initial=0), (km * (threat > 0)).sum()
        return Exposure(corners, *map(float, figures))

    def safe_route(self, stops: ArrayLike, caution: float = 10) -> Exposure:
        """The cheapest way through (n, 2) ``stops``; a km costs 1 + ``caution`` times threat."""
        caution = number(caution, "caution", 0, 1e6)
        corners = numbers(stops, "stops").reshape(-1, 2)
        sky = Terrain(np.ones_like(self.values), self.cell_size, self.origin)
        routes = sky.routes(corners[:-1], corners[1:], extra_cost=caution * self.values)
        points = list(corners[:1])
        for (start, end), route in zip(pairwise(corners), routes, strict=True):
            if route is None:
                raise ValueError("stops must lie on the threat map")
            points += self._straightened(np.vstack([start, route.points[1:-1], end]), caution)
        return self.along(points)

    def _straightened(self, path: Points, caution: float) -> list[Points]:
        """The corners after the first that are worth turning at."""
        direct, winding = self.along(path[[0, -1]]), self.along(path)
        extra = direct.length - winding.length + caution * (direct.total - winding.total)
        if len(path) == 2 or extra <= 0:
            return [path[-1]]
        across = (path[-1] - path[0])[::-1] * (1, -1)
        farthest = 1 + abs((path[1:-1] - path[0]) @ across).argmax()
        halves = path[: farthest + 1], path[farthest:]
        return [corner for half in halves for corner in self._straightened(half, caution)]


def route_points(flight: Flight) -> Points:
    return np.array([point.pos[:2] for point in flight.route], np.float64).reshape(-1, 2)


def fixed_stops(flight: Flight) -> Points:
    """What a safer route keeps: both ends, takeoffs, and points with a task."""
    points = route_points(flight)
    if len(points) == 0:
        return points
    kept = np.array([point.type is not PointType.normal for point in flight.route])
    kept[[0, -1]] = True
    if not any(point.type.name.startswith(_TASKS) for point in flight.route):
        # Its farthest point stands for its target; the safest route would be to stay at home.
        kept[np.hypot(*(points - points[0]).T).argmax()] = True
    return np.compress(kept, points, axis=0)
