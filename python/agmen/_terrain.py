"""The ground that agents walk on."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core, _maps
from agmen._checks import number, positive, whole_number, wrapped_seed
from agmen._files import StrPath, as_path, naming, read_text
from agmen.navigation import Drawable, FlowField, Route, Routes

if TYPE_CHECKING:
    from agmen._render import Canvas

_OUTLINE_CELL_SIZE = 0.05
_OUTLINE_CELLS = 1 << 24
_FEW_ROUTES = 32  # They cost less than indexing the terrain for one call.


class Terrain(_core.Terrain, Drawable):
    """A grid of costs per metre, indexed ``[y, x]``, in which ``inf`` is blocked.

    Cell ``[j, i]`` has its centre at ``origin + (i + 0.5, j + 0.5) * cell_size``, in metres.
    """

    def __init__(self, cost: ArrayLike, cell_size: float = 1.0, origin: ArrayLike = (0, 0)) -> None:
        super().__init__(cost, positive(cell_size, "cell_size"), origin)

    @classmethod
    def _sharing(cls, native: _core.Terrain) -> Self:
        """The terrain that a simulation holds, with the methods of this class."""
        if isinstance(native, cls):
            return native
        terrain = cls.__new__(cls)
        _core.Terrain.__init__(terrain, native)
        return terrain

    @classmethod
    def load(
        cls,
        path: StrPath,
        cell_size: float | None = None,
        *,
        origin: ArrayLike | None = None,
        costs: Mapping[Any, float] | None = None,
    ) -> Self:
        """Read a Moving AI ``.map``, a CSV of costs, a PNG with dark walls or ``.wkt`` polygons.

        ``cell_size`` is in metres: 1 by default, or as for :meth:`from_wkt`. ``costs`` gives the
        cost of each character, CSV code or colour.
        """
        if as_path(path).suffix.lower() == ".wkt":
            with naming(path):
                if origin is not None or costs is not None:
                    raise ValueError("origin and costs do not apply to polygons")
                return cls.from_wkt(read_text(path), cell_size)
        cost = _maps.read_costs(path, costs)
        with naming(path):
            return cls(
                cost, 1.0 if cell_size is None else cell_size, (0, 0) if origin is None else origin
            )

    @classmethod
    def from_wkt(cls, area: Any, cell_size: float | None = None) -> Self:
        """Make a terrain whose walls are exactly those of polygons, as WKT text or from Shapely.

        The cells only serve navigation. They are 0.05 m wide by default, doubled until there are
        at most 2**24.
        """
        from agmen import _polygons

        area = _polygons.to_area(area)
        left, bottom, right, top = area.bounds
        if cell_size is None:
            cell_size = _OUTLINE_CELL_SIZE
            while (
                max((right - left) / cell_size, 1) * max((top - bottom) / cell_size, 1)
                > _OUTLINE_CELLS
            ):
                cell_size *= 2
        cell_size = positive(cell_size, "cell_size")
        height, width = (
            math.ceil(min(side / cell_size - 1e-6, 2**31)) for side in (top - bottom, right - left)
        )
        terrain = cls.__new__(cls)
        ends = _polygons.wall_ends(area)
        _core.Terrain.__init__(terrain, ends, height, width, cell_size, (left, bottom))
        return terrain

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """(min x, min y, max x, max y) of the grid in metres."""
        (x, y), (height, width) = self.origin, self.shape
        return x, y, x + width * self.cell_size, y + height * self.cell_size

    @property
    def wkt(self) -> str:
        """The walkable area as WKT polygons, in metres."""
        from agmen import _polygons

        return str(_polygons.walkable_area(self).wkt)

    def free_points(
        self, count: int, seed: int = 0, *, radius: float = 0.25, within: Any = None
    ) -> NDArray[np.float64]:
        """Draw (count, 2) random centres of discs that touch neither a wall nor each other.

        ``radius`` is in metres. ``within`` keeps the centres to some cells, named as for
        :meth:`set_cost`.
        """
        allowed = np.empty(0, bool) if within is None else self._mask(within)
        count, seed = whole_number(count, "count"), wrapped_seed(seed)
        return self._free_points(count, _radius(radius), seed, allowed.view(np.uint8))

    def route(
        self, start: ArrayLike, goal: ArrayLike, *, extra_cost: ArrayLike | None = None
    ) -> Route | None:
        """The cheapest route between the cells under two points, or None if there is none.

        It steps to the 8 neighbours without cutting corners, and a step costs its length times the
        cost of the cell entered. ``extra_cost`` is a grid added to ``cost`` for this call, such as
        an enemy's influence.
        """
        if extra_cost is None:
            points, cost = self._latest_search.exact_route(start, goal)
        else:
            points, cost = self._search(extra_cost).exact_route(start, goal, False)
        return Route(self, points, cost) if cost < math.inf else None

    def routes(
        self, starts: ArrayLike, goals: ArrayLike, *, extra_cost: ArrayLike | None = None
    ) -> Routes:
        """:meth:`route` for (n, 2) starts and goals, in parallel. Either may be one point."""
        indexed = extra_cost is None or max(np.size(starts), np.size(goals)) > 2 * _FEW_ROUTES
        return Routes(self, *self._search(extra_cost).exact_routes(starts, goals, indexed))

    def smooth_route(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        radius: float = 0.25,
        *,
        extra_cost: ArrayLike | None = None,
    ) -> Route | None:
        """A near-cheapest route of straight legs for a disc of ``radius`` metres, or None."""
        routes = self.smooth_routes(start, goal, radius, extra_cost=extra_cost)
        if len(routes) != 1:
            raise ValueError("start and goal must each be one (x, y) pair")
        return routes[0]

    def smooth_routes(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        radius: float = 0.25,
        *,
        extra_cost: ArrayLike | None = None,
    ) -> Routes:
        """:meth:`smooth_route` for (n, 2) starts and goals, in parallel. Either may be one."""
        return Routes(self, *self._search(extra_cost).smooth_routes(starts, goals, _radius(radius)))

    def flow_field(self, goals: ArrayLike, *, extra_cost: ArrayLike | None = None) -> FlowField:
        """The cost of the cheapest route from every cell to any goal, and its first step."""
        return FlowField(self, self._search(extra_cost), goals)

    def reachable(
        self, starts: ArrayLike, goals: ArrayLike, radius: float = 0.0
    ) -> NDArray[np.bool_]:
        """Whether each start has a route to its goal, in constant time a pair.

        It answers for :meth:`route`, or with a ``radius`` in metres for :meth:`smooth_route`.
        """
        search, radius = self._search(), _radius(radius)
        first, second = search.regions(starts, radius), search.regions(goals, radius)
        if len(first) != len(second) and 1 not in (len(first), len(second)):
            raise ValueError(f"there are {len(first)} starts but {len(second)} goals")
        connected: NDArray[np.bool_] = (first == second) & (first >= 0)
        return connected

    def regions(self, radius: float = 0.0) -> NDArray[np.int32]:
        """A grid in which connected cells share a number, from 0 for the largest region.

        It is -1 where a disc of ``radius`` metres can go nowhere.
        """
        return self._search().region_grid(_radius(radius)).reshape(self.shape)

    def _search(self, extra_cost: ArrayLike | None = None) -> _core.TerrainSearch:
        if extra_cost is not None:
            if np.shape(extra_cost) != self.shape:
                raise ValueError(
                    f"extra_cost must have shape {self.shape}, got {np.shape(extra_cost)}"
                )
            return _core.TerrainSearch(self, extra_cost)
        return self._latest_search.get()

    @cached_property
    def _latest_search(self) -> _core.LatestSearch:
        return _core.LatestSearch(self)

    def set_cost(self, where: Any, cost: ArrayLike) -> None:
        """Edit the terrain; ``inf`` blocks. Simulations on it follow from their next tick.

        ``where`` is a polygon in metres (WKT or Shapely), or a NumPy index into ``cost`` such as a
        mask or ``np.s_[2:5, 8]``. ``cost`` is one value, or one for each cell of the index.
        """
        mask = self._mask(where)
        costs = np.empty(self.shape, np.float32)
        try:
            costs[mask if _is_area(where) else where] = cost
        except (TypeError, ValueError) as error:
            raise ValueError(f"cost must be one number or one for each cell: {error}") from None
        outline = None
        if self.has_outline:
            blocked = mask & (costs == np.inf)
            outline = self._edited_outline(where, cost, mask & ~blocked, blocked)
            mask &= ~blocked
        self._edit(np.flatnonzero(mask).astype(np.int32), costs[mask], outline)

    def _edited_outline(
        self, where: Any, cost: ArrayLike, opened: NDArray[np.bool_], blocked: NDArray[np.bool_]
    ) -> NDArray[np.float64]:
        import shapely

        from agmen import _polygons

        area = _polygons.walkable_area(self)
        if _is_area(where) and np.ndim(cost) == 0:
            patch = _polygons.to_area(where)
            area = area - patch if np.asarray(cost) == np.inf else area | patch
        else:
            area |= _polygons.area_of_cells(
                opened & np.isinf(self.cost), self.cell_size, self.origin
            )
            area -= _polygons.area_of_cells(blocked, self.cell_size, self.origin)
        parts = shapely.get_parts(area & shapely.box(*self.bounds))
        return _polygons.wall_ends(shapely.multipolygons(parts[shapely.area(parts) > 0]))

    def _mask(self, where: Any) -> NDArray[np.bool_]:
        if _is_area(where):
            from agmen import _polygons

            area = _polygons.to_area(where)
            return _polygons.covered_cells(area, self.shape, self.cell_size, self.origin)
        mask = np.zeros(self.shape, bool)
        try:
            mask[where] = True
        except IndexError as error:
            raise ValueError(f"not a polygon or an index into the cells: {error}") from None
        return mask

    def _canvas(self, size: int) -> Canvas:
        from agmen._render import Canvas

        canvas = Canvas(self.bounds, size, y_up=self.has_outline)
        canvas.terrain(self)
        return canvas

    def __repr__(self) -> str:
        return f"Terrain(shape={self.shape}, cell_size={self.cell_size:g}, origin={self.origin})"


def _radius(radius: object) -> float:
    return number(radius, "radius", 0)


def _is_area(where: Any) -> bool:
    return isinstance(where, str) or hasattr(where, "geom_type")
