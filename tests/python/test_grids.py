import numpy as np
import pytest

import agmen
from agmen import grids


@pytest.mark.parametrize("target", agmen.simd_targets())
@pytest.mark.parametrize("levels", [3, 1000])
def test_safest_matches_a_plain_search(target, levels):
    rng = np.random.default_rng(levels)
    threat = rng.integers(levels, size=(23, 37)).astype(float)
    threat[rng.random(threat.shape) < 0.1] = np.nan
    blocked = rng.random(threat.shape) < 0.3
    origin = np.array([500_000, 5_000_000])
    points, radii = rng.uniform(-10, 80, (300, 2)) + origin, rng.uniform(0, 5, 300) ** 2
    with agmen.simd(target):
        found = grids.safest(threat, points, radii, blocked=blocked, cell_size=2, origin=origin)

    centers = (np.argwhere(~blocked & ~np.isnan(threat))[:, ::-1] + 0.5) * 2 + origin
    values = threat[~blocked & ~np.isnan(threat)]
    for point, radius, cell in zip(points, radii, found, strict=True):
        distances = np.hypot(*(centers - point).T)
        near = (distances <= radius) | (np.abs(centers - point).max(1) < 1)
        ranked = centers[near][np.lexsort((distances[near], values[near]))]
        np.testing.assert_array_equal(cell, ranked[0] if near.any() else [np.nan, np.nan])


def test_the_most_contested_cell_lies_between_the_sides():
    ours, theirs = (agmen.influence([(x, 10)], shape=(20, 60), radius=9) for x in (10, 20))
    found = grids.most_contested(ours, theirs, [(12, 14), (50, 10)], radius=8)
    np.testing.assert_array_equal(found, [(15.5, 10.5), (np.nan, np.nan)])


@pytest.mark.parametrize("steps", [1, 120])
def test_fading_does_not_depend_on_the_update_rate(steps):
    memory = grids.FadingInfluence((9, 9), half_life=2, radius=3)
    mean = grids.FadingInfluence((9, 9), half_life=2, radius=3, combine="sum")
    still = memory.update([(4, 4)], 8, dt=0).copy()
    for _ in range(steps):
        memory.update([], dt=4 / steps)
        mean.update([(4, 4)], 8, dt=4 / steps)
    np.testing.assert_allclose(memory.grid, still / 4, rtol=1e-4)
    np.testing.assert_allclose(mean.grid, still * 3 / 4, rtol=1e-4)


def test_bad_input_is_named():
    grid = np.zeros((3, 3))
    for call, cause in [
        (lambda: grids.safest(grid[0], [(0, 0)], 1), "threat"),
        (lambda: grids.safest(grid, [(0, np.nan)], 1), "positions"),
        (lambda: grids.safest(grid, [(0, 0)], -1), "radius"),
        (lambda: grids.safest(grid, [(0, 0)], 1, blocked=grid), "booleans"),
        (lambda: grids.most_contested(grid, grid[1:], [(0, 0)], 1), "theirs"),
        (lambda: grids.FadingInfluence((3, 3), 0), "half_life"),
        (lambda: grids.FadingInfluence((3, 3), 1, falloff="cubic"), "falloff"),
        (lambda: grids.FadingInfluence((3, 3), 1).update([], dt=-1), "dt"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
