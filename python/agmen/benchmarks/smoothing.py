"""How near smooth routes come to the shortest that a disc can take."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agmen._terrain import Terrain
from agmen.benchmarks import Result, Settings, workload

Points = NDArray[np.float64]


def shortest_lengths(terrain: Terrain, points: Points, radius: float) -> NDArray[np.float64]:
    """The shortest walks of a disc between all pairs of points, from a visibility graph.

    Only Shapely and SciPy are used. Arcs are cut into chords, so the lengths err on the low side.
    """
    import shapely
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    free = shapely.from_wkt(terrain.wkt).buffer(-radius, quad_segs=3)
    before, corners, after = _reflex_corners(free)
    before, nodes, after = (np.vstack([points, rest]) for rest in (before, corners, after))
    free = free.buffer(radius * 1e-4, join_style="mitre")
    shapely.prepare(free)

    def grazes(at: Any, along: Points) -> NDArray[np.bool_]:
        sides = _cross(along, before[at] - nodes[at]) * _cross(along, after[at] - nodes[at])
        return sides >= -1e-9

    links = []
    for node in range(len(nodes)):
        others = np.arange(node + 1, len(nodes))
        along = nodes[others] - nodes[node]
        others = others[grazes(node, along) & grazes(others, along)]
        pairs = np.c_[np.full_like(others, node), others]
        links.append(pairs[shapely.covers(free, shapely.linestrings(nodes[pairs]))])
    first, second = np.concatenate(links).astype(np.int32).T
    lengths = np.hypot(*(nodes[first] - nodes[second]).T)
    graph = csr_array((lengths, (first, second)), shape=(len(nodes), len(nodes)))
    return np.asarray(dijkstra(graph, directed=False, indices=range(len(points))))[:, : len(points)]


def _cross(a: Points, b: Points) -> NDArray[np.float64]:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _reflex_corners(area: Any) -> tuple[Points, Points, Points]:
    """The corners that jut into an area, between their two neighbours."""
    from agmen._polygons import rings

    outlines = [ring[:-1] for ring in rings(area)]
    before, at, after = (np.vstack([np.roll(ring, k, 0) for ring in outlines]) for k in (1, 0, -1))
    reflex = _cross(at - before, after - at) < 0
    return before[reflex], at[reflex], after[reflex]


def detours(terrain: Terrain, radius: float, count: int, seed: int = 0) -> NDArray[np.float64]:
    """Our length over the shortest, for every pair of ``count`` points in the largest region."""
    points = terrain.free_points(count, seed, radius=radius, within=terrain.regions(radius) == 0)
    starts, goals = np.nonzero(~np.eye(count, dtype=bool))
    ours = terrain.smooth_routes(points[starts], points[goals], radius).costs
    return ours / shortest_lengths(terrain, points, radius)[starts, goals]


def scattered_blocks(cell_size: float, seed: int) -> Terrain:
    """Forty rectangles on 96 x 96 cells, their edges on every second grid line."""
    random = np.random.default_rng(seed)
    cost = np.ones((48, 48))
    for y, x, height, width in random.integers((0, 0, 1, 1), (48, 48, 7, 7), (40, 4)):
        cost[y : y + height, x : x + width] = np.inf
    return Terrain(cost.repeat(2, 0).repeat(2, 1), cell_size)


def scattered_polygons(seed: int) -> Terrain:
    """A 30 m square with a slanted quadrilateral in each of 25 plots."""
    import shapely

    random = np.random.default_rng(seed)
    corners = np.mgrid[0:30:6, 0:30:6].reshape(2, 25, 1).T + random.uniform(0.4, 5.6, (4, 25, 2))
    obstacles = shapely.convex_hull(shapely.multipoints(corners.swapaxes(0, 1)))
    return Terrain.from_wkt(shapely.box(0, 0, 30, 30) - shapely.union_all(obstacles))


@workload("smoothing")
def smoothing(settings: Settings) -> Iterator[Result]:
    "How much longer smooth routes are than the shortest, for a radius of 0.2 m."
    seeds = range(1 if settings.quick else 5)
    cases = {
        "blocks, 0.25 m cells": [scattered_blocks(0.25, seed) for seed in seeds],
        "blocks, 2 m cells": [scattered_blocks(2, seed) for seed in seeds],
        "polygons": [scattered_polygons(seed) for seed in seeds],
    }
    for name in () if settings.quick else ("arena", "den520d"):
        if file := settings.file(f"{name}.map"):
            cases[f"{name}, 1 m cells"] = [Terrain.load(file)]
    for case, terrains in cases.items():
        excess = 100 * np.concatenate([detours(terrain, 0.2, 40) for terrain in terrains]) - 100
        note = f"99th percentile {np.percentile(excess, 99):.1f}, worst {excess.max():.1f}"
        yield Result(case, excess.mean(), "% longer", note=f"{note}, {len(excess)} routes")
