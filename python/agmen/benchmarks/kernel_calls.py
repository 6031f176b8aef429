"""Every array kernel at every size, and on awkward input. A figure far above its neighbours'
marks a slow path."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agmen import grids, steering
from agmen._cluster import cluster, find_clusters
from agmen._influence import influence
from agmen._neighbors import Neighbors
from agmen._render import BLUE, Canvas
from agmen._terrain import Terrain
from agmen.benchmarks import Calls, Result, Settings, survey, workload
from agmen.benchmarks.kernels import uniform_points
from agmen.benchmarks.navigation import cluttered
from agmen.navigation import Lrta, spread_influence

Array = NDArray[Any]
CallsByName = dict[str, Callable[[], object]]


def point_scenes(count: int) -> dict[str, Array]:
    """The same number of points, laid out or stored in ways that kernels may not expect."""
    even, rng = uniform_points(count), np.random.default_rng(1)
    return {
        "clumps": even[rng.integers(0, 30, count)] + rng.normal(0, 3, (count, 2)),
        "one pile": np.full((count, 2), 5.0),
        "a line": even * (np.sqrt(count), 0),
        "an outlier": np.vstack([even[1:], (1e9, 1e9)]),
        "survey coordinates": even + np.array([500_000, 5_000_000]),
        "integers": even.astype(np.int32),
        "strided float32": np.asfortranarray(even, np.float32),
    }


def point_calls(points: Array) -> CallsByName:
    """What takes points, over a grid of about three cells to a point."""
    side = round(np.sqrt(len(points))) + 1
    corner = np.floor(points.min(axis=0))
    place: Any = {"cell_size": 0.5, "origin": corner}
    paint = partial(influence, points, shape=(2 * side, 3 * side // 2), **place)
    grid = paint(radius=4)
    radii = np.random.default_rng(2).uniform(1, 6, len(points))
    canvas = Canvas((*corner, *(corner + side)))
    guard = steering.Formation((0, 0), steering.Pattern.circle())
    return {
        "cluster": partial(cluster, points),
        "find_clusters": partial(find_clusters, points, 1, 5),
        "influence": partial(paint, radius=4),
        "influence, max": partial(paint, radius=4, combine="max"),
        "influence, mixed radii": partial(paint, radius=radii),
        "influence, not snapped": partial(paint, radius=4, snap=False),
        "safest": partial(grids.safest, grid, points, 4, **place),
        "most_contested": partial(grids.most_contested, grid, grid[::-1], points, 4, **place),
        "nearest": lambda: Neighbors(points).nearest(),
        "8 nearest": lambda: Neighbors(points).nearest(k=8),
        "count": lambda: Neighbors(points).count(radius=1),
        "Seek": partial(steering.steer, steering.Seek((0, 0)), points),
        "Formation": partial(steering.steer, guard, points),
        "Flocking": partial(steering.steer, steering.Flocking(), points),
        "discs": partial(canvas.discs, points, 0.25, BLUE),
    }


def map_scenes(cells: int) -> dict[str, Array]:
    """Grids of costs, of about that many cells."""
    side = math.isqrt(cells)
    maze = np.ones((side, side), np.float32)
    maze[3::8, :-3] = maze[7::8, 3:] = np.inf
    rng = np.random.default_rng(3)
    return {
        "blocks": cluttered(side, varied=False),
        "a maze": maze,
        "a strip": np.ones((side // 8, side * 8)),
        "speckles": np.where(rng.random((side, side)) < 0.1, np.inf, 1),
        "rough ground": cluttered(side, varied=True),
    }


def map_calls(cost: Array) -> CallsByName:
    """What works on a whole map. Each call pays for its own set-up."""
    terrain = Terrain(cost)
    ends = terrain.free_points(40, radius=0.5, within=terrain.regions() == 0)
    starts, goals = ends[:20], ends[20:]
    toll = np.zeros_like(cost)
    toll[::2] = 0.5
    return {
        "Terrain": partial(Terrain, cost),
        "set_cost": partial(Terrain(cost).set_cost, np.s_[1:3, 1:3], 2),
        "walls": lambda: terrain.walls,
        "regions": lambda: Terrain(cost).regions(),
        "free_points": partial(terrain.free_points, cost.size // 8),
        "a route": lambda: Terrain(cost).route(starts[0], goals[0]),
        "20 routes": lambda: Terrain(cost).routes(starts, goals),
        "20 smooth routes": lambda: Terrain(cost).smooth_routes(starts, goals, 0.4),
        "a route with extra_cost": partial(terrain.route, starts[0], goals[0], extra_cost=toll),
        "flow directions": lambda: terrain.flow_field(goals).direction,
        "spread_influence": partial(spread_influence, terrain, ends, 1, len(cost) / 16),
        "Lrta": lambda: Lrta(terrain, goals[0]).plan(starts[0], cost.size // 100),
        "render": terrain.render,
    }


def _in_each(scenes: dict[str, Array], calls_on: Callable[[Array], CallsByName]) -> Calls:
    for scene, array in scenes.items():
        yield from ((f"{name}: {scene}", call) for name, call in calls_on(array).items())


@workload("point-calls")
def on_points(settings: Settings) -> Iterator[Result]:
    """Every kernel that takes points: by size, and on clumps, piles, outliers and other dtypes."""
    sizes: tuple[int, ...] = (10, 1000) if settings.quick else (10, 1000, 1_000_000)
    yield from survey(lambda count: point_calls(uniform_points(count)).items(), sizes)
    sizes = (300,) if settings.quick else (1000, 100_000)
    yield from survey(lambda count: _in_each(point_scenes(count), point_calls), sizes)


@workload("map-calls")
def on_maps(settings: Settings) -> Iterator[Result]:
    """Everything that a Terrain does, by its cells, on blocks, a maze, a strip and rough ground."""
    sizes = (1600,) if settings.quick else (1600, 1_000_000)
    return survey(lambda cells: _in_each(map_scenes(cells), map_calls), sizes)
