"""Everyone with a reachable goal gets there. AGMEN_SEEDS sets how many scenes of each kind run."""

import os

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

import agmen

SEEDS = range(int(os.environ.get("AGMEN_SEEDS", "2")))
pytestmark = pytest.mark.parametrize("avoidance", ["pedestrian", "orca"])


def deepest_overlap(crowd):
    distances, _ = KDTree(crowd.positions).query(crowd.positions, k=2)
    return 2 * crowd.radii[0] - distances[:, 1].min()


def walk(crowd, walkers, limit):
    """Steps until all the walkers have arrived, checking the walls and bodies on the way."""
    terrain = crowd.terrain
    never_overlaps = crowd.settings["radius"] < 0.25
    while not crowd.arrived[walkers].all():
        left = np.count_nonzero(~crowd.arrived[walkers])
        assert crowd.time < limit, f"{left} of {len(walkers)} have not arrived"
        crowd.step(60)
        assert terrain is None or terrain.contains(crowd.positions).all()
        assert not never_overlaps or deepest_overlap(crowd) < 1e-3


def head_on(rng, avoidance):
    angle = rng.integers(8) * np.pi / 4
    end = rng.integers(1, 10) * np.array([np.cos(angle), np.sin(angle)]).round()
    crowd = agmen.Crowd(avoidance=avoidance)
    return crowd, crowd.add([end, -end], goal=[-end, end]), 40


def circle(count, avoidance, spacing):
    angles = np.arange(count) * 2 * np.pi / count
    radius = max(count * spacing / (2 * np.pi), 2)
    starts = radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    crowd = agmen.Crowd(avoidance=avoidance)
    return crowd, crowd.add(starts, goal=-starts), 60 + 8 * radius


def small_circle(rng, avoidance):
    return circle(rng.integers(3, 60), avoidance, rng.uniform(0.6, 1.2))


def swap_ends(cost, count, depth, rng, avoidance, limit):
    """Two groups start within `depth` cells of the two ends, and each walks to the other's."""
    terrain = agmen.Terrain(cost, cell_size=0.25)
    crowd = agmen.Crowd(terrain, avoidance)
    ends = np.s_[:, :depth], np.s_[:, -depth:]
    for start, goal in (ends, ends[::-1]):
        crowd.add(
            terrain.free_points(count, int(rng.integers(2**32)), within=start),
            goal=terrain.free_points(count, int(rng.integers(2**32)), within=goal),
        )
    return crowd, crowd.ids, limit


def counterflow(rng, avoidance):
    width = rng.integers(8, 21)
    return swap_ends(np.ones((width, 164)), width * 5, 80, rng, avoidance, 600)


def door(rng, avoidance):
    cost = np.ones((32, 66))
    cost[:, 32:34] = np.inf
    at = rng.integers(0, 26)
    cost[at : at + rng.integers(3, 7), 32:34] = 1
    return swap_ends(cost, rng.integers(1, 25), 28, rng, avoidance, 600)


def single_lane(rng, avoidance):
    cost = np.ones((24, 64))
    cost[:, 24:40] = np.inf
    cost[10:13, 24:40] = 1
    return swap_ends(cost, rng.integers(1, 5), 20, rng, avoidance, 600)


def corner(rng, avoidance):
    cost = np.ones((48, 48))
    width = rng.integers(5, 10)
    cost[width:, : 48 - width] = np.inf
    terrain = agmen.Terrain(cost, cell_size=0.25)
    crowd = agmen.Crowd(terrain, avoidance)
    ends = np.s_[:, :32], np.s_[16:, :]
    for start, goal in (ends, ends[::-1]):
        crowd.add(
            terrain.free_points(10, int(rng.integers(2**32)), within=start),
            goal=terrain.free_points(10, int(rng.integers(2**32)), within=goal),
        )
    return crowd, crowd.ids, 600


def among_bystanders(cost, cell_size, walkers, bystanders, rng, avoidance):
    regions, _ = ndimage.label(np.isfinite(cost))
    largest = regions == np.bincount(regions.ravel())[1:].argmax() + 1
    terrain = agmen.Terrain(np.where(largest, 1, np.inf), cell_size)
    points = terrain.free_points(2 * walkers + bystanders, int(rng.integers(2**32)))
    crowd = agmen.Crowd(terrain, avoidance)
    ids = crowd.add(points[:walkers], goal=points[walkers : 2 * walkers])
    crowd.add(points[2 * walkers :])
    assert not crowd.stranded.any()
    return crowd, ids, 600


def pillars(rng, avoidance):
    cost = np.ones((21, 21))
    cost[1::3, 1::3] = np.inf
    return among_bystanders(cost, 0.6, 30, rng.integers(60), rng, avoidance)


def rubble(rng, avoidance):
    cost = np.where(rng.random((16, 16)) < 0.2, np.inf, 1)
    return among_bystanders(cost, 1.2, 30, 20, rng, avoidance)


SCENES = [head_on, small_circle, counterflow, door, single_lane, corner, pillars, rubble]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scene", SCENES)
def test_everyone_arrives(scene, seed, avoidance):
    walk(*scene(np.random.default_rng(seed), avoidance))


def test_a_thousand_swap_across_a_circle(avoidance):
    walk(*circle(1000, avoidance, 0.7))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_group_settles_round_its_goal_and_stands_still(seed, avoidance):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 150)
    starts = agmen.Terrain(np.ones((20, 20))).free_points(count, seed)
    crowd = agmen.Crowd(avoidance=avoidance)
    walk(crowd, crowd.add(starts, goal=(40, 10)), 300)
    crowd.step(600)
    settled = crowd.positions
    crowd.step(60)
    assert np.abs(crowd.positions - settled).max() < 0.01
    packed_radius = crowd.radii[0] * np.sqrt(count)
    assert np.linalg.norm(settled - (40, 10), axis=1).max() < 3 * packed_radius + 1


@pytest.mark.parametrize("count", [2, 7, 200])
def test_a_pile_comes_apart(count, avoidance):
    crowd = agmen.Crowd(avoidance=avoidance)
    crowd.add(np.zeros((count, 2)))
    crowd.step(60 * 30)
    assert deepest_overlap(crowd) < 0.01


def test_no_pressure_pushes_anyone_through_a_thin_wall(avoidance):
    cost = np.ones((60, 121))
    cost[:, 60] = np.inf
    crowd = agmen.Crowd(agmen.Terrain(cost, cell_size=0.05), avoidance, dt=0.1)
    ids = crowd.add(np.random.default_rng(0).uniform(0, 3, (500, 2)), max_speed=10)
    crowd.set_preferred_velocities(ids, (10, 3))
    for _ in range(100):
        crowd.step()
        assert ((crowd.positions > 0) & (crowd.positions < 3)).all()
