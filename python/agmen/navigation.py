"""Routes and fields over a :class:`agmen.Terrain`, whose methods make most of them."""

from __future__ import annotations  # Notebooks evaluate annotations to show a signature.

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import choice, instance, positive, whole_number
from agmen._influence import Combine, Falloff

if TYPE_CHECKING:
    from agmen._render import Canvas
    from agmen._terrain import Terrain

__all__ = ["FlowField", "Lrta", "Route", "Routes", "spread_influence"]

_MAX_DRAWN_ROUTES = 500
_ARROW_SPACING = 22  # pixels
_CONTOUR_BANDS = 16


class Drawable:
    """Something that shows itself as a picture in a notebook."""

    __slots__ = ()

    def _canvas(self, size: int) -> Canvas:
        raise NotImplementedError

    def render(self, size: int = 900) -> NDArray[np.uint8]:
        """An RGB picture whose longer side is ``size`` pixels."""
        canvas = self._canvas(size)
        canvas.scale_bar()
        return canvas.pixels

    def _repr_png_(self) -> bytes:
        from agmen._pictures import png_bytes

        return png_bytes(self.render(640))


@dataclass(eq=False, slots=True)
class Route(Drawable):
    """One route."""

    terrain: Terrain = field(repr=False)
    points: NDArray[np.float64] = field(repr=False)
    """(n, 2) in metres, from start to goal: each cell's centre, or a smooth route's corners."""
    cost: float
    """The sum of length in metres times the cost of the ground."""

    @property
    def length(self) -> float:
        """Metres along ``points``."""
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())

    def _canvas(self, size: int) -> Canvas:
        from agmen._render import BLUE, GREEN, RED

        canvas = self.terrain._canvas(size)
        canvas.path(self.points, BLUE, 2.5)
        canvas.discs(self.points[[0, -1]], 0, [GREEN, RED], min_radius=5)
        canvas.caption(f"cost {self.cost:.6g}, length {self.length:.6g} m")
        return canvas


@dataclass(eq=False, repr=False)
class Routes(Drawable):
    """Many routes in flat arrays. Indexing gives a :class:`Route`, or None where there is none."""

    terrain: Terrain
    points: NDArray[np.float64]
    """The points of all the routes, one after another."""
    offsets: NDArray[np.int64]
    """Route ``i`` is ``points[offsets[i]:offsets[i + 1]]``."""
    costs: NDArray[np.float64]
    """One for each route; inf where there is none."""

    def __len__(self) -> int:
        return len(self.costs)

    def __getitem__(self, index: int) -> Route | None:
        index = range(len(self.costs))[operator.index(index)]
        cost = self.costs.item(index)
        if cost == math.inf:
            return None
        return Route(self.terrain, self.points[self.offsets[index] : self.offsets[index + 1]], cost)

    def __iter__(self) -> Iterator[Route | None]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"Routes({np.isfinite(self.costs).sum()} found of {len(self)})"

    def _canvas(self, size: int) -> Canvas:
        from agmen._render import category_colors

        canvas = self.terrain._canvas(size)
        shown = min(len(self), _MAX_DRAWN_ROUTES)
        owners = np.repeat(np.arange(shown), np.diff(self.offsets[: shown + 1]))
        legs = np.flatnonzero(owners[1:] == owners[:-1])
        canvas.lines(self.points[legs], self.points[legs + 1], category_colors(owners[legs]))
        canvas.caption(f"{shown:,} of {len(self):,} routes")
        return canvas


class FlowField(Drawable):
    """Cheapest routes from every cell to the nearest goal, as the terrain was when it was made."""

    def __init__(self, terrain: Terrain, search: _core.TerrainSearch, goals: ArrayLike) -> None:
        self.terrain = terrain
        self.distance: NDArray[np.float64] = search.distances(goals)
        """The cost from each cell, indexed ``[y, x]``; inf where there is no route."""
        self._search = search

    @cached_property
    def direction(self) -> NDArray[np.float32]:
        """(height, width, 2) unit (x, y) of each cell's first step; zero where there is none."""
        return self._search.directions(self.distance)

    def __getstate__(self) -> dict[str, object]:
        return {"terrain": self.terrain, "distance": self.distance, "direction": self.direction}

    def __repr__(self) -> str:
        return f"FlowField(shape={self.distance.shape})"

    def _canvas(self, size: int) -> Canvas:
        from agmen._render import BLUE, INK, RED

        terrain, reached = self.terrain, np.isfinite(self.distance)
        canvas = terrain._canvas(size)
        farthest = self.distance[reached].max()
        shares = np.where(reached, self.distance, farthest) / (farthest or 1)
        canvas.heat(np.ceil((1 - shares) * _CONTOUR_BANDS), BLUE, terrain.bounds, smooth=False)

        def centers(cells: NDArray[np.intp]) -> NDArray[np.float64]:
            return np.add(terrain.origin, (cells[:, ::-1] + 0.5) * terrain.cell_size)

        stride = math.ceil(_ARROW_SPACING / (canvas.scale * terrain.cell_size))
        sampled = np.s_[stride // 2 :: stride, stride // 2 :: stride]
        cells = np.argwhere(self.direction[sampled].any(axis=2)) * stride + stride // 2
        canvas.arrows(centers(cells), self.direction[tuple(cells.T)], INK, 6)
        canvas.discs(centers(np.argwhere(self.distance == 0)), 0, RED, min_radius=5)
        canvas.caption(f"cost to a goal: 0 to {farthest:.4g}")
        return canvas


def spread_influence(
    terrain: Terrain,
    positions: ArrayLike,
    strength: ArrayLike = 1.0,
    radius: float = 16,
    falloff: Falloff = "linear",
    combine: Combine = "sum",
) -> NDArray[np.float32]:
    """As :func:`agmen.influence`, but distance is the cost of the cheapest route from a source.

    So influence goes round walls and fades faster over dear ground. ``radius`` is in units of
    cost, which are metres where the ground costs 1. The grid has the terrain's shape.
    """
    instance(terrain, _core.Terrain, "terrain")
    return terrain._search().spread(
        positions,
        strength,
        positive(radius, "radius"),
        choice(_core.Falloff.__members__, falloff, "falloff"),
        choice(_core.Combine.__members__, combine, "combine"),
    )


class Lrta:
    """Learning real-time A* towards one goal: it looks one cell round, and learns as it walks.

    Any number of walkers can share one. An edit to the terrain starts the learning afresh.
    """

    def __init__(self, terrain: Terrain, goal: ArrayLike) -> None:
        instance(terrain, _core.Terrain, "terrain")
        self.terrain = terrain
        self._search = terrain._search()
        self._learner = _core.Lrta(self._search, goal)
        self._goal = np.array(goal, np.float64)

    def plan(self, start: ArrayLike, steps: int = 7) -> NDArray[np.float64]:
        """The centres in metres of the next cells from ``start``, at most ``steps`` of them.

        It is empty at the goal, and where there is no route to it.
        """
        steps = whole_number(steps, "steps", least=1)
        return self._current().plan(self._search, start, steps)

    @property
    def estimates(self) -> NDArray[np.float64]:
        """The learned cost to the goal, indexed ``[y, x]``. It never exceeds the true cost."""
        return self._current().estimates().reshape(self.terrain.shape)

    def __getstate__(self) -> tuple[Terrain, NDArray[np.float64], NDArray[np.float64]]:
        return self.terrain, self._goal, self.estimates

    def __setstate__(self, state: tuple[Terrain, NDArray[np.float64], NDArray[np.float64]]) -> None:
        terrain, goal, estimates = state
        Lrta.__init__(self, terrain, goal)
        self._learner.recall(estimates)

    def _current(self) -> _core.Lrta:
        if (search := self.terrain._search()) is not self._search:
            self._learner = _core.Lrta(search, self._goal)
            self._search = search
        return self._learner
