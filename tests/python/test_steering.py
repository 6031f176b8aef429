import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agmen
from agmen import steering
from agmen.steering import Pattern, Target, steer

UNLIMITED = {"max_accel": 1e6, "max_angular": 1e6}


@given(st.integers(0, 2**32), st.integers(1, 300))
def test_group_behaviours_match_all_pairs(seed, count):
    random = np.random.default_rng(seed)
    positions = random.uniform(0, 20, (count, 2)) + np.array([500_000, 5_000_000])
    members = random.permutation(count)[: random.integers(1, count + 1)]
    offsets = positions[None] - positions[members, None]
    distances = np.linalg.norm(offsets, axis=2, keepdims=True)
    near = (distances > 0) & (distances < 3)
    pushes = (-offsets * near / np.maximum(distances, 1e-9) ** 3).sum(axis=1)
    means = (offsets * near).sum(axis=1)
    pulls = 30 * means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-30)

    blend = (2 * steering.Separation() + steering.Cohesion()).with_limits(**UNLIMITED)
    linear = steer(blend, positions, members=members).linear
    np.testing.assert_allclose(linear, 2 * pushes + pulls, rtol=1e-3, atol=2e-3)


def test_each_member_keeps_its_own_target_when_others_leave():
    blend = steering.Seek([(9, 0), (0, 9), (-9, 0)])
    positions = np.zeros((3, 2))
    state = steer(blend, positions).state
    motion = steer(blend, positions, members=[1, 2], state=state[1:])
    np.testing.assert_allclose(motion.linear, [(0, 15), (-15, 0)], atol=1e-5)


def test_a_sampled_throng_pulls_as_all_of_it_would():
    random = np.random.default_rng(0)
    # Two clumps of unequal size, far too dense for each of their agents to be looked at.
    clumps = [random.normal(at, 0.02, (count, 2)) for at, count in (((2, 1), 9000), ((1, 2), 3000))]
    positions = np.vstack([(1, 1), *clumps])
    pull = steer(steering.Cohesion(), positions, members=[0]).linear[0]
    mean = positions[1:].mean(axis=0) - 1
    np.testing.assert_allclose(pull / np.hypot(*pull), mean / np.hypot(*mean), atol=0.01)


def test_targets_and_patterns_can_be_pickled():
    def pushes(target, pattern):
        return steer(steering.Formation(target, pattern), np.eye(2)).linear

    given = Target((3, 4), heading=1), Pattern([(1, 2), (-2, 0)])
    np.testing.assert_array_equal(pushes(*pickle.loads(pickle.dumps(given))), pushes(*given))


def test_a_pile_spreads_over_the_plane():
    motion = steer(steering.Separation(), np.zeros((200, 2)))
    assert len(np.unique(motion.positions, axis=0)) == 200
    assert motion.positions.std(axis=0).min() > 1e-3


def test_no_blend_goes_through_a_wall():
    cost = np.ones((10, 10))
    cost[:, 5] = np.inf
    terrain = agmen.Terrain(cost)
    motion = steer(steering.Blend(), [(1, 1), (2, 8)])
    for _ in range(100):
        motion = steer(steering.Seek((9, 5)), *motion[:3], terrain=terrain, dt=0.5)
    np.testing.assert_allclose(motion.positions[:, 0], 4.75, atol=0.01)


def test_blends_pickle():
    blend = steering.Flocking() + 3 * steering.Formation(Target(agent=0), Pattern.square())
    positions = np.random.default_rng(0).uniform(0, 5, (20, 2))
    restored = pickle.loads(pickle.dumps(blend))
    assert repr(restored).endswith("0.5 * Wander + 3 * Formation>")
    np.testing.assert_array_equal(steer(restored, positions).linear, steer(blend, positions).linear)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: steering.Seek((np.nan, 0)), "target position"),
        (lambda: steering.Seek(Target(heading=1)), "Seek needs .* position"),
        (lambda: steering.Align(0, slow_angle=50), "slow_angle is in radians"),
        (lambda: steering.Arrive((0, 0), slow_radius=-1), "slow_radius"),
        (lambda: steering.PathFollowing([]), "waypoint"),
        (lambda: steering.PathFollowing([(0, 0)], mode="back"), "mode"),
        (lambda: np.inf * steering.Wander(), "weight"),
        (lambda: steer(steering.Wander(), [(np.inf, 0)]), "positions"),
        (lambda: steer(steering.Wander(), [(0, 0)], members=[1]), "members"),
        (lambda: steer(steering.Wander(), [(0, 0)], state=np.zeros(1)), "state"),
        (lambda: steer(steering.Seek(np.ones((3, 2))), np.ones((2, 2))), "3 targets"),
        (lambda: steer(steering.Formation((0, 0), Pattern.cross()), np.ones((5, 2))), "4 slots"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
