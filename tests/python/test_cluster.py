import numpy as np
import pytest
from sklearn.cluster import DBSCAN

import agmen

SURVEY = np.array([500_000.0, 5_000_000.0])


def scene(kind, count):
    rng = np.random.default_rng(count)
    if kind == "uniform":
        return rng.uniform(0, np.sqrt(count * np.pi / 4), (count, 2))
    if kind == "lattice":
        return rng.integers(0, np.sqrt(count) + 2, (count, 2)).astype(float)
    sigma = {"blobs": 4, "crowds": 0.5}[kind]
    centers = rng.uniform(0, 12 * sigma, (3, 2))
    return centers[rng.integers(3, size=count)] + rng.normal(0, sigma, (count, 2))


@pytest.mark.parametrize("kind", ["uniform", "lattice", "blobs", "crowds"])
@pytest.mark.parametrize("count", [7, 64, 3001])
@pytest.mark.parametrize("min_samples", [1, 5, 40])
def test_agrees_with_scikit_learn(kind, count, min_samples):
    for points in scene(kind, count), scene(kind, count) + SURVEY:
        peer = DBSCAN(eps=1, min_samples=min_samples, algorithm="kd_tree").fit(points)
        found = agmen.find_clusters(points, 1, min_samples)
        np.testing.assert_array_equal(found.labels, peer.labels_)
        np.testing.assert_array_equal(np.flatnonzero(found.core), peer.core_sample_indices_)
        np.testing.assert_array_equal(agmen.cluster(points, 1, min_samples), peer.labels_)


def test_sizes_and_centers():
    found = agmen.find_clusters([(0, 0), (4, 0), (8, 0), (12.5, 0), (13, 0), (40, 0)], 4, 2)
    assert len(found) == 2
    assert found.sizes.tolist() == [3, 2]
    assert found.centers.tolist() == [[4, 0], [12.75, 0]]


def test_degenerate_scenes():
    assert agmen.cluster([]).shape == (0,)
    assert agmen.find_clusters([]).centers.shape == (0, 2)
    piles = np.repeat([(0, 0), (1.001, 0), (1e9, -1e9)], [100_000, 100_000, 1], axis=0)
    assert agmen.find_clusters(piles).sizes.tolist() == [100_000, 100_000, 1]
    assert agmen.find_clusters(piles, min_samples=5).sizes.tolist() == [100_000, 100_000]


def test_crowded_rings_that_just_miss_each_other():
    angles = np.linspace(0, 2 * np.pi, 50_000)
    ring = np.c_[np.cos(angles), np.sin(angles)]
    assert len(agmen.find_clusters(np.r_[ring, ring * 2.0001])) == 2
    assert len(agmen.find_clusters(np.r_[ring, ring * 2.0001, [ring[777] * 1.9999]])) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"positions": np.r_[np.zeros((40_000, 2)), [(np.nan, 0)]]}, r"positions\[40000\]"),
        ({"positions": np.zeros((4, 3))}, "shape"),
        ({"eps": 0}, "eps"),
        ({"eps": np.nan}, "eps"),
        ({"min_samples": 0}, "min_samples"),
        ({"min_samples": 2.5}, "min_samples"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        agmen.cluster(**{"positions": [(0, 0)], **arguments})


def test_sizes_and_centers_of_many_points():
    points = np.random.default_rng(0).uniform(0, 280, (150_000, 2))
    found = agmen.find_clusters(points, min_samples=5)
    labels, members = found.labels[found.labels >= 0], points[found.labels >= 0]
    np.testing.assert_array_equal(found.sizes, np.bincount(labels))
    sums = np.transpose([np.bincount(labels, axis) for axis in members.T])
    np.testing.assert_allclose(found.centers, sums / found.sizes[:, None])
