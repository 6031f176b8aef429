import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import agmen
from agmen import steering, studies


def two_rooms():
    cost = np.ones((10, 21))
    cost[:, 10] = np.inf
    cost[8, 10] = 1
    return agmen.Terrain(cost)


def test_a_lone_agent_walks_at_full_speed_and_stops_on_its_goal():
    crowd = agmen.Crowd()
    crowd.add((0, 0), goal=(13.4, 0), arrival_radius=0)
    crowd.step(598)
    assert not crowd.arrived[0]
    crowd.step(4)
    assert crowd.arrived[0]
    np.testing.assert_allclose(crowd.positions, [[13.4, 0]], atol=1e-3)


def test_speed_falls_within_the_slow_radius():
    crowd = agmen.Crowd(slow_radius=4)
    crowd.add([(0, 0), (0, 50)], goal=[(2, 0), (9, 50)], max_speed=1)
    crowd.step()
    np.testing.assert_allclose(crowd.velocities, [[0.5, 0], [1, 0]], atol=1e-6)


def test_columns_stay_in_id_order_through_adding_and_removing():
    rng = np.random.default_rng(0)
    crowd = agmen.Crowd()
    expected = {}
    for round_number in range(20):
        points = np.column_stack([rng.permutation(30), np.full(30, round_number)]) * 5.0
        expected |= dict(zip(crowd.add(points).tolist(), points, strict=True))
        crowd.step()
        gone = rng.choice(list(expected), rng.integers(25), replace=False)
        crowd.remove(gone)
        for agent in gone:
            del expected[agent]
        assert crowd.ids.tolist() == list(expected)
        np.testing.assert_array_equal(crowd.positions, list(expected.values()))


def test_agents_in_different_locations_never_meet():
    crowd = agmen.Crowd([None, None])
    crowd.add([(0, 0), (4, 0)], goal=[(4, 0), (0, 0)], location=[0, 1])
    crowd.step(200)
    assert crowd.arrived.all()
    assert not crowd.positions[:, 1].any()


@pytest.mark.parametrize("count", [1, 20])
def test_routes_and_fields_follow_edits(count):
    terrain = two_rooms()
    crowd = agmen.Crowd(terrain)
    crowd.add(terrain.free_points(count, within=np.s_[:4, :5]), goal=(18, 2))
    crowd.step(30)
    terrain.set_cost(np.s_[8, 10], np.inf)
    crowd.step(60)
    assert crowd.stranded.all()
    terrain.set_cost(np.s_[0, 10], 1)
    crowd.step(60 * 60)
    assert crowd.arrived.all()
    assert (crowd.positions[:, 0] > 11).all()


def test_a_wall_built_on_an_agent_moves_it_out():
    terrain = two_rooms()
    crowd = agmen.Crowd(terrain)
    crowd.add((3.4, 3.5))
    terrain.set_cost(np.s_[2:5, 3:6], np.inf)
    crowd.step()
    np.testing.assert_allclose(crowd.positions, [[2.5, 3.5]])


def test_moved_agents_keep_their_goals():
    crowd = agmen.Crowd(two_rooms())
    ids = crowd.add((15, 1), goal=(18, 1))
    crowd.set_positions(ids, (2, 1))
    crowd.set_max_speeds(ids, 3)
    crowd.step(600)
    assert crowd.arrived.all()


def test_a_blend_steers_its_group_until_they_get_other_orders():
    crowd = agmen.Crowd(two_rooms())
    ids = crowd.add([(2, 2), (2, 5)])
    crowd.steer(ids, steering.Seek((20, 2)) + steering.Separation())
    crowd.step(600)
    assert ((crowd.positions[:, 0] > 9) & (crowd.positions[:, 0] < 10)).all()
    crowd.set_goals(ids[0], (1, 1))
    crowd.step(600)
    assert crowd.arrived.tolist() == [True, False]
    assert crowd.positions[1, 0] > 9


def test_a_source_feeds_an_exit_at_its_rate():
    crowd = agmen.Crowd(two_rooms())
    crowd.add_source((1, 1, 3, 9), goal=(20, 5), rate=1, count=40)
    door = crowd.add_exit("POLYGON ((19 0, 21 0, 21 10, 19 10, 19 0))")
    seen = studies.observe(crowd, 70)
    assert len(crowd) == 0
    assert sorted(crowd.departures["id"]) == list(range(40))
    assert (crowd.departures["exit"] == door).all()
    assert seen.flow == pytest.approx(1, abs=0.1)
    assert seen.density[np.isinf(np.kron(two_rooms().cost, np.ones((2, 2))))].sum() == 0


BAD_CALLS = {
    r"positions\[1\]": lambda c: c.add([(1, 1), (np.nan, 1)]),
    r"shape \(n, 2\)": lambda c: c.add([(1, 1, 1)]),
    "inside a wall": lambda c: c.add([(1, 1), (10.5, 1)]),
    "outside the terrain": lambda c: c.add((1, 1), goal=(-1, 1)),
    "radius": lambda c: c.add((1, 1), radius=-1),
    "max_speed": lambda c: c.set_max_speeds([0, 1], [1, 2, 3]),
    "no agent has id 7": lambda c: c.remove([0, 7]),
    "twice": lambda c: c.set_goals([0, 0], (1, 1)),
    "integers": lambda c: c.halt([0.5]),
    "velocities": lambda c: c.set_preferred_velocities([0, 1], [(1, 0), (np.inf, 0)]),
    "location 1": lambda c: c.set_positions(0, (1, 1), location=1),
    "rate": lambda c: c.add_source((1, 1, 2, 2), (3, 3), rate=0),
    "area": lambda c: c.add_exit((1, 1, 1, 2)),
    "ticks": lambda c: c.step(-1),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_bad_input_is_named_and_changes_nothing(cause):
    crowd = agmen.Crowd(two_rooms())
    crowd.add([(2, 2), (3, 3)], goal=(15, 5))
    before = crowd.state_hash()
    with pytest.raises(ValueError, match=cause):
        BAD_CALLS[cause](crowd)
    assert crowd.state_hash() == before


def test_a_mistyped_setting_gets_a_suggestion():
    with pytest.raises(ValueError, match="did you mean 'time_gap'"):
        agmen.Crowd(timegap=1)


def test_copies_go_on_as_the_original_does(tmp_path):
    crowd = agmen.Crowd(two_rooms())
    crowd.add(two_rooms().free_points(40), goal=two_rooms().free_points(40, 1))
    crowd.step(30)
    crowd.save(tmp_path / "crowd")
    copies = [
        copy.deepcopy(crowd),
        pickle.loads(pickle.dumps(crowd)),
        agmen.load(tmp_path / "crowd"),
    ]
    for each in [crowd, *copies]:
        each.terrain.set_cost(np.s_[1, 10], 1)
        each.step(60)
    assert {each.state_hash() for each in copies} == {crowd.state_hash()}


@pytest.mark.parametrize("avoidance", ["pedestrian", "orca"])
def test_degenerate_crowds_stay_finite(avoidance):
    crowd = agmen.Crowd(avoidance=avoidance)
    crowd.step(2)
    assert crowd.positions.shape == (0, 2)
    assert crowd.render(64).shape == (64, 64, 3)
    crowd.add((1e9, -1e9), goal=(0, 0))
    crowd.add(np.zeros((20_000, 2)))
    crowd.step(2)
    assert np.isfinite(crowd.positions).all()
    assert np.linalg.norm(crowd.velocities[0]) == pytest.approx(crowd.max_speeds[0])
    assert crowd.velocities[1:].any(axis=1).mean() > 0.99


def test_pedpy_reads_the_trajectories(tmp_path):
    pedpy = pytest.importorskip("pedpy")
    crowd = agmen.Crowd()
    crowd.add([(0, 0), (0, 5)], goal=[(50, 0), (50, 5)], max_speed=[1, 1.5])
    studies.observe(crowd, 4, fps=20, trajectories=tmp_path / "walk.txt")
    walk = pedpy.load_trajectory(trajectory_file=tmp_path / "walk.txt")
    speeds = pedpy.compute_individual_speed(traj_data=walk, frame_step=2)
    assert walk.frame_rate == 20
    np.testing.assert_allclose(speeds.groupby("id").speed.mean(), [1, 1.5], atol=1e-3)


def test_the_quick_validation_passes():
    result = studies.validate(quick=True)
    assert len(result.checks) > 15
    assert result.passed, result


def test_the_gate_run_is_within_a_fifth_of_the_measured_flow(data_file):
    from agmen.studies import _experiments as experiments

    starts, measured = experiments.read_gate_run(data_file("pedestrians/040_c_56_h-.txt"))
    assert experiments.flow_of(measured) == pytest.approx(1.15, abs=0.005)
    simulated = experiments.gate_passings(agmen.Crowd, starts, seed=0)
    assert experiments.flow_of(simulated) == pytest.approx(1.15, rel=0.2)


def test_the_command_marches_and_writes_its_files(tmp_path):
    np.savetxt(tmp_path / "rooms.csv", two_rooms().cost, delimiter=",")
    files = {"trajectories": "t.txt", "video": "v.gif", "picture": "p.png", "plot": "d.png"}
    options = [f"--{option}={name}" for option, name in files.items()]
    command = [
        "-m",
        "agmen",
        "crowd",
        "rooms.csv",
        "--agents",
        "30",
        "--warm-up",
        "1",
        "--seconds",
        "0.5",
    ]
    run = subprocess.run(
        [sys.executable, *command, *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert "99th percentile" in run.stdout, run.stderr
    assert all((tmp_path / name).stat().st_size > 1000 for name in files.values())


@pytest.mark.parametrize("x", [8.5, 10.95, 11])
def test_a_line_counts_those_who_leave_right_behind_it(x):
    hall = agmen.Terrain.from_wkt("POLYGON ((0 0, 8 0, 8 2, 12 2, 12 3, 8 3, 8 5, 0 5, 0 0))")
    crowd = agmen.Crowd(hall)
    crowd.add_source((0, 0, 2, 5), goal=(11.7, 2.5), rate=3, count=20)
    crowd.add_exit((11, 2, 12, 3))
    passings = studies.observe(crowd, 30, line=[(x, 2), (x, 3)]).passings
    assert len(passings) == len(crowd.departures) == 20
    assert (passings <= crowd.departures["time"] + 1e-9).all()


def test_one_who_arrives_and_then_leaves_passes_once():
    floor = agmen.Terrain(np.ones((20, 20)))
    crowd = agmen.Crowd(floor)
    crowd.add(floor.free_points(20), goal=(10, 10))
    crowd.add_exit((9.9, 9.9, 10.1, 10.1))
    assert len(studies.observe(crowd, 60).passings) == 20


def test_nearest_goals_beside_a_slanting_wall_and_out_of_reach():
    wedge = agmen.Terrain.from_wkt("POLYGON ((0 0, 20 0, 20 5, 0 3, 0 0))")
    assert studies.nearest_goals(wedge, [(17.7, 4.76)], [(1, 1), (19, 1)]).tolist() == [[19, 1]]
    with pytest.raises(ValueError, match=r"positions\[1\] has no route"):
        studies.nearest_goals(agmen.Terrain([[1, np.inf, 1]]), [(0.2, 0.5), (2.5, 0.5)], (0.5, 0.5))


def test_observe_films_at_the_highest_rate(tmp_path):
    crowd = agmen.Crowd(two_rooms())
    studies.observe(crowd, 0.1, fps=50, video=tmp_path / "fast.gif")
    assert (tmp_path / "fast.gif").exists()
