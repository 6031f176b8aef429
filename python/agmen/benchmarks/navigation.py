"""Flow fields and routes."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agmen._runtime import threads
from agmen._terrain import Terrain
from agmen.benchmarks import Result, Settings, best_seconds, measure_peer, race, workload

Grid = NDArray[Any]

MOVING_AI_MAPS = (
    "arena", "den520d", "Berlin_0_256", "gnollwood", "Aftershock", "16room_000", "maze512-32-7"
)  # fmt: skip
_STEPS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
_FIXED_POINT = 10_000
_PEER_PROBLEMS = 40


def cluttered(side: int, varied: bool) -> Grid:
    """Blocks over a fifth of the ground, which costs 1 or, if ``varied``, 1 to 4 in each cell."""
    random = np.random.default_rng(side)
    cost = random.integers(1, 5 if varied else 2, (side, side)).astype(np.float32)
    corners = random.integers(0, side, (side * side // 330, 2))
    for (y, x), (height, width) in zip(corners, random.integers(1, 17, corners.shape), strict=True):
        cost[y : y + height, x : x + width] = np.inf
    cost[side // 2 - 16 : side // 2 + 16, side // 2 - 16 : side // 2 + 16] = 1
    return cost


def _allowed(cost: Grid, dy: int, dx: int) -> Grid:
    """Whether the step (dy, dx) may be taken from each cell."""
    padded, (height, width) = np.pad(np.isfinite(cost), 1), cost.shape
    corners = [padded[1 + y :, 1 + x :][:height, :width] for y in (0, dy) for x in (0, dx)]
    return np.asarray(np.all(corners, axis=0))


def scipy_graph(cost: Grid) -> Any:
    """The grid's steps, reversed, so that a search from a goal gives the costs to it."""
    from scipy.sparse import csr_array

    sources, targets, weights = [], [], []
    for dy, dx in _STEPS:
        cells = np.flatnonzero(_allowed(cost, dy, dx)).astype(np.int32)
        sources.append(cells)
        targets.append(cells + dy * cost.shape[1] + dx)
        weights.append(cost.ravel()[cells].astype(np.float64) * math.hypot(dy, dx))
    edges = np.concatenate(sources), np.concatenate(targets)
    return csr_array((np.concatenate(weights), edges), shape=(cost.size, cost.size))


def _tcod_field(cost: Grid, goal: tuple[int, int]) -> Grid:
    import tcod.path

    distance = tcod.path.maxarray(cost.shape, np.int32)
    distance[goal] = 0
    whole = np.where(np.isinf(cost), 0, cost).astype(np.int32)
    tcod.path.dijkstra2d(distance, whole, _FIXED_POINT, round(_FIXED_POINT * 2**0.5), out=distance)
    return np.asarray(np.where(distance == np.iinfo(np.int32).max, np.inf, distance / _FIXED_POINT))


def _dijkstra3d_field(cost: Grid, goal: tuple[int, int]) -> Grid:
    import dijkstra3d

    return np.asarray(dijkstra3d.distance_field(cost, goal)).reshape(cost.shape)


def _fields_agree(ours: Grid, theirs: Grid) -> bool:
    """For peers that cut corners, and may charge a diagonal step as a straight one."""
    far = np.isfinite(ours) & (ours > 100)
    return bool(np.all((theirs[far] <= ours[far] * 1.05) & (theirs[far] >= ours[far] * 0.5)))


def _race_fields(case: str, cost: Grid, quick: bool) -> Result:
    from scipy.sparse.csgraph import dijkstra

    middle = len(cost) // 2
    goal, graph = (middle, middle), scipy_graph(cost)
    by_scipy = partial(dijkstra, graph, indices=middle * len(cost) + middle)

    def agree(ours: Grid, theirs: Grid) -> bool:
        return (
            np.allclose(ours.ravel(), theirs) if theirs.ndim == 1 else _fields_agree(ours, theirs)
        )

    peers = {
        "SciPy": by_scipy,
        "dijkstra3d": partial(_dijkstra3d_field, np.asfortranarray(cost), goal),
    }
    # tcod gives the costs from the goal, which equal those to it only where all cells cost alike.
    if np.ptp(cost[np.isfinite(cost)]) == 0:
        peers["tcod"] = partial(_tcod_field, cost, goal)
    return race(case, lambda: Terrain(cost).flow_field(goal).distance, peers, agree, quick=quick)


@workload("flow")
def flow(settings: Settings) -> Iterator[Result]:
    "The cost from every cell to a goal, from an array of costs, on one thread."
    with threads(1):
        for side in (256,) if settings.quick else (512, 1024):
            for varied in (False, True):
                case = f"{side}², {'costs 1 to 4' if varied else 'one cost'}"
                yield _race_fields(case, cluttered(side, varied), settings.quick)


def read_problems(path: Path, cost: Grid) -> tuple[Grid, Grid, Grid]:
    """The (x, y) starts and goals of a Moving AI ``.scen`` on open ground, and their lengths."""
    table = np.loadtxt(path, skiprows=1, usecols=(4, 5, 6, 7, 8), ndmin=2)
    x, y = table[:, :4].astype(int).reshape(-1, 2, 2).T
    table = table[np.isfinite(cost[y, x]).all(axis=0)]
    return table[:, :2].astype(int), table[:, 2:4].astype(int), table[:, 4]


def _pyastar2d(cost: Grid) -> Callable[[Grid, Grid], Grid]:
    import pyastar2d

    return partial(pyastar2d.astar_path, cost, allow_diagonal=True)


def _tcod(cost: Grid) -> Callable[[Grid, Grid], Grid]:
    import tcod.path

    search = tcod.path.AStar(np.isfinite(cost).astype(np.int8), diagonal=2**0.5)
    return lambda start, goal: np.array([start, *search.get_path(*start, *goal)])


def _race_routes(
    case: str, cost: Grid, starts: Grid, goals: Grid, lengths: Grid
) -> Iterator[Result]:
    ends = starts.tolist(), goals.tolist()  # Single calls take lists, here and for the peers.

    def one_by_one() -> list[float]:
        routes = map(Terrain(cost).route, *ends, strict=True)
        return [route.cost if route else math.inf for route in routes]

    sample = np.linspace(0, len(starts) - 1, _PEER_PROBLEMS).astype(int)

    def peer(prepare: Callable[[Grid], Callable[[Grid, Grid], Grid]]) -> tuple[float, bool]:
        find = prepare(cost)
        pairs = starts[sample, ::-1].tolist(), goals[sample, ::-1].tolist()
        seconds, paths = best_seconds(lambda: list(map(find, *pairs, strict=True)), 0, 1)
        walked = sum(np.hypot(*np.diff(path, axis=0).T).sum() for path in paths)
        # Both peers cut corners, and pyastar2d charges a diagonal step as a straight one.
        return 1e6 * seconds / len(sample), 0.9 < walked / lengths[sample].sum() < 1.42

    peers = {
        "pyastar2d": measure_peer(partial(peer, _pyastar2d)),
        "tcod": measure_peer(partial(peer, _tcod)),
    }
    ways: dict[str, Callable[[], Any]] = {
        "batch": lambda: Terrain(cost).routes(starts, goals).costs,
        "one by one": one_by_one,
    }
    for way, call in ways.items():
        seconds, costs = best_seconds(call, 0.05, 2)
        if not np.allclose(costs, lengths, rtol=0, atol=0.01):
            raise RuntimeError(f"{case}: the routes' costs are not the expected ones")
        note = f"{len(starts)} problems, {len(sample)} evenly spaced ones for the peers"
        yield Result(
            f"{case}, {way}", 1e6 * seconds / len(starts), "us per route", peers, note=note
        )


@workload("routes")
def routes(settings: Settings) -> Iterator[Result]:
    "Exact routes on one thread, set-up included: a generated map and the Moving AI problems."
    with threads(1):
        cost = cluttered(128 if settings.quick else 512, varied=False)
        terrain = Terrain(cost)
        ends = terrain.free_points(1020, radius=0, within=terrain.regions() == 0).astype(int)
        starts, goals = ends[20:], ends[:20].repeat(50, axis=0)
        fields = [terrain.flow_field(goal).distance for goal in ends[:20]]
        lengths = np.array([fields[i // 50][y, x] for i, (x, y) in enumerate(starts)])
        yield from _race_routes(f"{len(cost)}² of blocks", cost, starts, goals, lengths)
        for name in MOVING_AI_MAPS[: 1 if settings.quick else None]:
            map_file, problems = settings.file(f"{name}.map"), settings.file(f"{name}.map.scen")
            if map_file and problems:
                cost = Terrain.load(map_file).cost
                yield from _race_routes(name, cost, *read_problems(problems, cost))
