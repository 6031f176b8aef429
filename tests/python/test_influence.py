import numpy as np
import pytest

import agmen

WEIGHTS = {
    "linear": lambda d, r: 1 - d / r,
    "inverse": lambda d, r: 1 / (1 + d),
    "gaussian": lambda d, r: np.exp(-0.5 * (3 * d / r) ** 2),
    "constant": lambda d, r: np.ones_like(d),
}


def reference(points, strength, shape, radius, falloff, combine, cell_size, snap):
    if snap:
        points = (np.floor(points / cell_size) + 0.5) * cell_size
    y, x = (np.indices(shape) + 0.5) * cell_size
    d = np.hypot(x[..., None] - points[:, 0], y[..., None] - points[:, 1])
    values = np.where(d <= radius, WEIGHTS[falloff](d, radius) * strength, 0)
    return values.sum(-1) if combine == "sum" else values.max(-1, initial=0)


@pytest.mark.parametrize("falloff", WEIGHTS)
@pytest.mark.parametrize("combine", ["sum", "max"])
@pytest.mark.parametrize("count", [3, 400])
@pytest.mark.parametrize("mode", ["snapped", "exact", "own radii"])
def test_matches_the_definition_at_survey_coordinates(falloff, combine, count, mode):
    rng = np.random.default_rng(count)
    points, strength = rng.uniform(-15, 80, (count, 2)), rng.normal(size=count)
    radius = rng.uniform(1, 40, count) if mode == "own radii" else 10
    rule = strength, (21, 35), radius, falloff, combine, 2.0
    origin, snap = (500_000, 5_000_000), mode != "exact"
    grid = agmen.influence(points + origin, *rule, origin=origin, snap=snap)
    assert grid.dtype == np.float32
    np.testing.assert_allclose(grid, reference(points, *rule, snap), atol=3e-5)


def test_out_is_filled_whatever_its_strides():
    expected = agmen.influence([(3, 4)], shape=(9, 7), radius=3)
    for out in np.full((9, 7), np.nan, np.float32), np.ones((7, 18), np.float32).T[::2]:
        assert agmen.influence([(3, 4)], radius=3, out=out) is out
        np.testing.assert_array_equal(out, expected)


def test_degenerate_sources():
    assert not agmen.influence([], shape=(4, 5)).any()
    assert not agmen.influence([(1e300, 2), (2, -1e9)], shape=(4, 5)).any()
    assert agmen.influence([(2, 1)], 3, (4, 5), radius=0).sum() == 3
    assert agmen.influence(np.ones((100_000, 2)), shape=(64, 64)).max() == 100_000
    far = agmen.influence([(-5e8, 0)], shape=(3, 3), radius=1e9)
    np.testing.assert_allclose(far, 0.5, rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"positions": [(0, 0), (np.inf, 0)]}, r"positions\[1\]"),
        ({"strength": [1, np.nan]}, r"strength\[1\]"),
        ({"strength": [1, 2, 3]}, "strength"),
        ({"strength": []}, "strength"),
        ({"radius": [1, -1]}, r"radius\[1\]"),
        ({"radius": 1e12}, "radius"),
        ({"shape": (4, 5)}, "out must have shape"),
        ({"shape": (10**6, 10**6), "out": None}, "268,435,456"),
        ({"shape": 5}, "shape"),
        ({"falloff": "cubic"}, "falloff"),
        ({"cell_size": 0}, "cell_size"),
        ({"keep": 2}, "keep"),
        ({"out": np.zeros((4, 4))}, "float32"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(arguments, cause):
    out = np.full((4, 4), 7, np.float32)
    with pytest.raises(ValueError, match=cause):
        agmen.influence(**{"positions": [(0, 0), (1, 1)], "out": out, **arguments})
    assert (out == 7).all()


@pytest.mark.parametrize("radius", [16, 40])
@pytest.mark.parametrize("outlier", [1, 1e9])
def test_wide_dense_grids_keep_exact_zeros_and_weak_sources(radius, outlier):
    rng = np.random.default_rng(2)
    points = np.r_[rng.uniform(0, 90, (30_000, 2)), [(40, 190), (250, 20)]]
    strength = np.r_[rng.uniform(0.5, 2, 30_000), 1, outlier]
    grid = agmen.influence(points, strength, (211, 301), radius)
    stamped = agmen.influence(points, strength, (211, 301), np.full(len(points), radius))
    assert (stamped == 0).any() and not grid[stamped == 0].any()
    assert grid[190, 40] == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(grid, stamped, rtol=2e-5, atol=1e-6 * stamped[45, 45])


def test_a_very_wide_grid_matches_its_parts():
    points = np.random.default_rng(0).uniform(0, (40_000, 100), (400_000, 2))
    whole = agmen.influence(points, shape=(100, 40_000))
    part = agmen.influence(points, shape=(100, 500), origin=(39_500, 0))
    np.testing.assert_allclose(whole[:, -500:], part, rtol=1e-4)


def test_a_large_grid_takes_over_only_memory_that_was_let_go():
    def paint(strength):
        return agmen.influence([(0.5, 0.5)], strength, (3000, 3000))

    corner = paint(1)[:2, :2]
    paint(2)
    later = paint(3), paint(4)
    assert [grid[0, 0] for grid in (corner, *later)] == [1, 3, 4]
