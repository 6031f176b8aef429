"""Walkable areas as Shapely polygons."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from agmen import _core


def to_area(source: Any) -> Any:
    """Turn WKT text or a Shapely geometry into one valid polygon or multipolygon."""
    if isinstance(source, str):
        try:
            with np.errstate(invalid="ignore", over="ignore"):
                source = shapely.from_wkt(source.strip())
        except (shapely.errors.ShapelyError, NotImplementedError) as error:
            raise ValueError(f"not valid WKT: {error}") from None
    if not isinstance(source, shapely.Geometry):
        raise ValueError(f"an area must be WKT text or a polygon, got {type(source).__name__}")
    if not (np.abs(shapely.get_coordinates(source)) <= 1e15).all():
        raise ValueError("the polygon is not valid: coordinates must be finite and at most 1e15")
    parts = shapely.get_parts(shapely.get_parts(shapely.force_2d(source)))
    for part in parts:
        if part.geom_type != "Polygon":
            raise ValueError(f"an area must be made of polygons, got a {part.geom_type}")
        if not part.is_valid:
            raise ValueError(f"the polygon is not valid: {shapely.is_valid_reason(part)}")
    if source.is_empty:
        raise ValueError("the area is empty")
    return shapely.union_all(parts)


def rings(area: Any) -> Iterator[NDArray[np.float64]]:
    """The corners of each outline, the first one repeated at the end, with the area on the left."""
    for part in shapely.get_parts(shapely.simplify(area, 0)):
        if not part.is_empty:
            outlines = shapely.get_rings(shapely.geometry.polygon.orient(part))
            yield from map(shapely.get_coordinates, outlines)


def wall_ends(area: Any) -> NDArray[np.float64]:
    """The two ends of each wall in turn."""
    return np.vstack([np.empty((0, 2)), *(ring.repeat(2, axis=0)[1:-1] for ring in rings(area))])


def walkable_area(terrain: _core.Terrain) -> Any:
    """Of the faces that a terrain's walls enclose, those that can be walked on."""
    pieces = shapely.node(shapely.multilinestrings(shapely.linestrings(terrain.walls)))
    faces = shapely.get_parts(shapely.polygonize([pieces]))
    faces = faces[terrain.contains(shapely.get_coordinates(shapely.point_on_surface(faces)))]
    return faces[0] if len(faces) == 1 else shapely.MultiPolygon(list(faces))


def covered_cells(
    area: Any, shape: tuple[int, int], cell_size: float, origin: tuple[float, float]
) -> NDArray[np.bool_]:
    """Whether the centre of each cell is in the area."""
    x = origin[0] + (np.arange(shape[1]) + 0.5) * cell_size
    y = origin[1] + (np.arange(shape[0]) + 0.5) * cell_size
    columns = slice(*np.searchsorted(x, area.bounds[0::2]))
    rows = slice(*np.searchsorted(y, area.bounds[1::2]))
    mask = np.zeros(shape, bool)
    shapely.prepare(area)
    mask[rows, columns] = shapely.intersects_xy(area, x[None, columns], y[rows, None])
    return mask


def area_of_cells(mask: NDArray[np.bool_], cell_size: float, origin: tuple[float, float]) -> Any:
    """The union of the marked cells."""
    rows, edges = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    runs = shapely.box(edges[0::2], rows[0::2], edges[1::2], rows[0::2] + 1)
    return shapely.transform(shapely.union_all(runs), lambda cells: origin + cells * cell_size)
