import pickle

import numpy as np
import pytest
from scipy.spatial import KDTree

import agmen


@pytest.mark.parametrize("origin", [(0, 0), (500_000, 5_000_000)])
@pytest.mark.parametrize("spread", [0.001, 3])
def test_agrees_with_scipy(origin, spread):
    rng = np.random.default_rng(1)
    points = np.r_[rng.uniform(0, 60, (2500, 2)), rng.normal(9, spread, (700, 2))] + origin
    queries = rng.uniform(-100, 160, (999, 2)) + origin
    ours, tree = pickle.loads(pickle.dumps(agmen.Neighbors(points))), KDTree(points)

    pairs = tree.query_pairs(1, output_type="ndarray")
    np.testing.assert_array_equal(ours.pairs(1), pairs[np.lexsort(pairs.T[::-1])])
    lists = ours.within(queries, radius=7)
    assert [found.tolist() for found in lists] == tree.query_ball_point(queries, 7).tolist()
    counts = tree.query_ball_point(points, 2, return_length=True)
    np.testing.assert_array_equal(ours.count(radius=2), counts - 1)
    for found, expected in zip(ours.nearest(queries, k=6), tree.query(queries, 6), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_missing_neighbours_are_marked():
    distances, indices = agmen.Neighbors([(0, 0), (3, 4), (50, 0)]).nearest(k=2, max_distance=5)
    assert indices.tolist() == [[1, -1], [0, -1], [-1, -1]]
    assert distances[0].tolist() == [5, np.inf]
    nothing = agmen.Neighbors([])
    assert nothing.nearest((1, 1))[1].tolist() == [[-1]]
    assert nothing.pairs(1).shape == (0, 2)
    assert len(nothing.within(radius=1)) == 0


def test_a_pile_and_an_outlier():
    search = agmen.Neighbors(np.r_[np.ones((100_000, 2)), [(1e9, 1e9)]])
    assert search.nearest(k=2)[1][[0, 1, 500, -1]].tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]
    assert search.count(radius=0)[[0, -1]].tolist() == [99_999, 0]
    with pytest.raises(ValueError, match="the limit is 1000000000"):
        search.pairs(1)


def test_bad_input_is_named():
    search = agmen.Neighbors([(0, 0)])
    for call, cause in [
        (lambda: agmen.Neighbors([(0, np.nan)]), "positions"),
        (lambda: search.count([(np.inf, 0)], radius=1), "queries"),
        (lambda: search.within(radius=-1), "radius"),
        (lambda: search.nearest(k=0), "k must"),
        (lambda: search.nearest(k=10**12), "at most"),
        (lambda: search.nearest(max_distance=np.nan), "max_distance"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
