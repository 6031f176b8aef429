"""Clusters, influence grids and neighbour queries beside their peers."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

import agmen
from agmen._cluster import cluster, find_clusters
from agmen._influence import influence
from agmen._neighbors import Neighbors
from agmen.benchmarks import Result, Settings, best_seconds, race, workload
from agmen.benchmarks._compiled import compiled

Points = NDArray[np.float64]
Array = NDArray[Any]


def uniform_points(count: int) -> Points:
    """Points that have four others within 1, on average."""
    return np.random.default_rng(0).uniform(0, np.sqrt(count * np.pi / 4), (count, 2))


def blob_points(count: int) -> Points:
    """Gaussian blobs of 1,000 points with sigma 4, shuffled, over the same square."""
    rng = np.random.default_rng(0)
    centers = rng.uniform(0, np.sqrt(count * np.pi / 4), (count // 1000, 2))
    return rng.permutation(centers.repeat(1000, axis=0) + rng.normal(0, 4, (count, 2)))


def _tree(points: Points) -> Any:
    from scipy.spatial import cKDTree

    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def _clusters_by_scipy(points: Points, min_samples: int) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = len(points)
    pairs = _tree(points).query_pairs(1, output_type="ndarray")
    a, b = pairs.T
    if min_samples > 1:
        core = np.bincount(pairs.ravel(), minlength=count) + 1 >= min_samples
        a, b = pairs[core[a] & core[b]].T
    graph = coo_array((np.ones(len(a), bool), (a, b)), shape=(count, count))
    labels: Array = connected_components(graph, directed=False)[1]
    if min_samples > 1:
        labels[~core] = -1
        for border, other in pairs.T, pairs.T[::-1]:
            joins = ~core[border] & core[other]
            labels[border[joins]] = labels[other[joins]]
    return labels


def _clusters_by_dbscan(points: Points, min_samples: int) -> Any:
    from dbscan import DBSCAN

    return DBSCAN(points, eps=1, min_samples=min_samples)[0]


def _clusters_by_scikit_learn(points: Points, min_samples: int) -> Any:
    from sklearn.cluster import DBSCAN

    return DBSCAN(eps=1, min_samples=min_samples, n_jobs=agmen.thread_count()).fit_predict(points)


def _same_clusters(core: Array, ours: Array, theirs: Array) -> bool:
    """The same noise and the same partition of the core points; borders may go either way."""
    pairs = np.unique(ours[core].astype(np.int64) << 32 | theirs[core])
    one_to_one = len(pairs) == len(np.unique(ours[core])) == len(np.unique(theirs[core]))
    return one_to_one and np.array_equal(ours < 0, theirs < 0)


@workload("clusters")
def clusters(settings: Settings) -> Iterator[Result]:
    """DBSCAN with eps 1, on uniform points and on blobs."""
    peers = {
        "SciPy": _clusters_by_scipy,
        "dbscan": _clusters_by_dbscan,
        "scikit-learn": _clusters_by_scikit_learn,
    }
    counts = [10_000] if settings.quick else [100_000, 1_000_000]
    scenes = {"uniform": uniform_points, "blobs": blob_points}
    for count, scene, min_samples in product(counts, scenes, (1, 5)):
        points = scenes[scene](count)
        if count > 100_000:  # It is by far the slowest, and would take most of a minute.
            peers.pop("scikit-learn", None)
        yield race(
            f"{count:,} {scene}, min_samples {min_samples}",
            partial(cluster, points, 1, min_samples),
            {name: partial(peer, points, min_samples) for name, peer in peers.items()},
            partial(_same_clusters, find_clusters(points, 1, min_samples).core),
            quick=settings.quick,
        )


_STAMP_LOOP = """
void stamp(float* restrict grid, int side, const double* points, const float* strengths, int count,
           const float* restrict table, int radius) {
  for (int i = 0; i < count; ++i) {
    int cx = points[2 * i], cy = points[2 * i + 1];
    int left = cx < radius ? 0 : cx - radius, right = cx + radius < side ? cx + radius + 1 : side;
    int top = cy < radius ? 0 : cy - radius, bottom = cy + radius < side ? cy + radius + 1 : side;
    float strength = strengths[i];
    for (int y = top; y < bottom; ++y) {
      const float* weights = table + (y - cy + radius) * (2 * radius + 1) + left - cx + radius;
      float* cells = grid + y * side + left;
      for (int x = 0; x < right - left; ++x) cells[x] += strength * weights[x];
    }
  }
}
"""


@cache
def _cone(radius: int) -> Array:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    cone: Array = (1 - np.hypot(x, y) / radius).clip(0).astype(np.float32)
    return cone


def _binned(points: Points, strengths: Array, side: int) -> Array:
    cells = points.astype(np.int32)
    bins = np.zeros(side * side, np.float32)
    np.add.at(bins, cells[:, 1] * side + cells[:, 0], strengths)
    return bins.reshape(side, side)


def _influence_by_scipy(points: Points, strengths: Array, side: int, radius: int) -> Any:
    from scipy import fft, signal

    with fft.set_workers(agmen.thread_count()):
        return signal.fftconvolve(_binned(points, strengths, side), _cone(radius), "same")


def _influence_by_opencv(points: Points, strengths: Array, side: int, radius: int) -> Any:
    import cv2

    cv2.setNumThreads(agmen.thread_count())
    bins = _binned(points, strengths, side)
    return cv2.filter2D(bins, -1, _cone(radius), borderType=cv2.BORDER_CONSTANT)


def _influence_by_stamp_loop(points: Points, strengths: Array, side: int, radius: int) -> Array:
    grid = np.zeros((side, side), np.float32)
    sources = points.ctypes, strengths.ctypes, len(points)
    compiled(_STAMP_LOOP).stamp(grid.ctypes, side, *sources, _cone(radius).ctypes, radius)
    return grid


def _sources(count: int, side: int) -> tuple[Points, Array]:
    rng = np.random.default_rng(0)
    return rng.uniform(0, side, (count, 2)), rng.uniform(0.5, 1.5, count).astype(np.float32)


@workload("influence")
def influence_grids(settings: Settings) -> Iterator[Result]:
    """Summed linear influence, on square grids."""
    peers = {
        "SciPy FFT": _influence_by_scipy,
        "OpenCV": _influence_by_opencv,
        "C stamp loop": _influence_by_stamp_loop,
    }
    sides, counts = ([256], [10_000]) if settings.quick else ([256, 1024], [10_000, 100_000])
    for side, count, radius in product(sides, counts, (8, 16)):
        sources = _sources(count, side)
        yield race(
            f"{side}x{side}, {count:,} sources, radius {radius}",
            partial(influence, *sources, (side, side), radius),
            {name: partial(peer, *sources, side, radius) for name, peer in peers.items()},
            lambda ours, theirs: bool(np.abs(ours - theirs).max() < 1e-5 * ours.max()),
            quick=settings.quick,
        )


def _clustering(count: int) -> Callable[[], object]:
    return partial(cluster, uniform_points(count))


def _influencing(count: int) -> Callable[[], object]:
    side = round(np.sqrt(count * 10))
    return partial(influence, *_sources(count, side), (side, side), 16)


def _on_one_thread(call: Callable[[], object]) -> None:
    with agmen.threads(1):
        call()


@workload("scaling")
def scaling(settings: Settings) -> Iterator[Result]:
    """How the kernels gain from threads, and slow per item at ten times the size."""
    count = 10_000 if settings.quick else 100_000
    budget, turns = (0.02, 1) if settings.quick else (0.15, 4)
    for name, prepare in {"clusters": _clustering, "influence": _influencing}.items():
        small, large = prepare(count), prepare(10 * count)
        calls = small, large, partial(_on_one_thread, large)
        # In turns, so that a change in the machine's speed falls on all three.
        times = [[best_seconds(call, budget)[0] for call in calls] for _ in range(turns)]
        small_seconds, large_seconds, alone_seconds = np.median(times, axis=0).tolist()
        gain = alone_seconds / large_seconds
        yield Result(f"{name}, {10 * count:,}", gain, "x one thread", higher_is_better=True)
        growth = large_seconds / small_seconds / 10
        yield Result(f"{name}, {10 * count:,} against {count:,}", growth, "x time per item")


def _nearest_by_scipy(points: Points, queries: Points, k: int) -> Any:
    return _tree(points).query(queries, [*range(1, k + 1)], workers=agmen.thread_count())[0]


def _counts_by_scipy(points: Points, queries: Points, radius: float) -> Any:
    workers = agmen.thread_count()
    return _tree(points).query_ball_point(queries, radius, return_length=True, workers=workers)


def _neighbor_races(scene: str, points: Points, quick: bool) -> Iterator[Result]:
    queries = points + 0.1
    afar = points + np.array([2 * np.ptp(points[:, 0]), 0])
    cases: dict[str, tuple[Callable[[], Array], Callable[[], Array]]] = {
        "8 nearest": (
            lambda: Neighbors(points).nearest(queries, k=8)[0],
            partial(_nearest_by_scipy, points, queries, 8),
        ),
        "nearest from afar": (
            lambda: Neighbors(points).nearest(afar)[0],
            partial(_nearest_by_scipy, points, afar, 1),
        ),
        "count within 1": (
            lambda: Neighbors(points).count(queries, radius=1),
            partial(_counts_by_scipy, points, queries, 1),
        ),
    }
    for case, (ours, peer) in cases.items():
        yield race(f"{scene}, {case}", ours, {"SciPy": peer}, np.allclose, quick=quick)
    yield race(
        f"{scene}, pairs within 1",
        lambda: Neighbors(points).pairs(1),
        {"SciPy": lambda: _tree(points).query_pairs(1, output_type="ndarray")},
        lambda ours, theirs: np.array_equal(ours, theirs[np.lexsort(theirs.T[::-1])]),
        quick=quick,
    )


@workload("neighbors")
def neighbors(settings: Settings) -> Iterator[Result]:
    """Radius and k-nearest queries, one for each point, with the index's set-up."""
    count = 5000 if settings.quick else 100_000
    for scene, make in {"uniform": uniform_points, "blobs": blob_points}.items():
        yield from _neighbor_races(f"{count:,} {scene}", make(count), settings.quick)
