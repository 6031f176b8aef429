"""ORCA against RVO2, the authors' own library."""

import numpy as np
import pytest

import agmen

pyrvo = pytest.importorskip("pyrvo")


@pytest.mark.parametrize(("density", "mixed"), [(0.5, False), (0.5, True), (1.5, False)])
@pytest.mark.parametrize("warm_up", [0, 90])
def test_one_step_matches_rvo2(density, mixed, warm_up):
    count = 10_001
    rng = np.random.default_rng(0)
    side = int(np.sqrt(count / density))
    floor = agmen.Terrain(np.ones((side, side)), origin=(-side / 2, -side / 2))
    radii = rng.uniform(0.15, 0.25, count) if mixed else 0.25
    speeds = rng.uniform(1, 2, count) if mixed else 1.4
    crowd = agmen.Crowd(avoidance="orca")
    ids = crowd.add(floor.free_points(count), radius=radii, max_speed=speeds)
    angles = rng.uniform(0, 2 * np.pi, count)
    preferred = 1.4 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    crowd.set_preferred_velocities(ids, preferred)
    crowd.step(warm_up)
    # Both get the same input: RVO2 holds positions in float32.
    crowd.set_positions(ids, crowd.positions.astype(np.float32))

    rvo = pyrvo.RVOSimulator()
    rvo.set_time_step(1 / 60)
    columns = (crowd.positions, crowd.radii, crowd.max_speeds, crowd.velocities, preferred)
    for position, radius, speed, velocity, wish in zip(*(c.tolist() for c in columns), strict=True):
        agent = rvo.add_agent(tuple(position), 3, 10, 2, 2, radius, speed, tuple(velocity))
        rvo.set_agent_pref_velocity(agent, tuple(wish))
    rvo.do_step()
    crowd.step()

    theirs = np.array([rvo.get_agent_velocity(agent).to_tuple() for agent in range(count)])
    share = np.mean(np.linalg.norm(crowd.velocities - theirs, axis=1) < 1e-3)
    assert share >= 0.999
