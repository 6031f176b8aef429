import copy
import csv
import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from typer.testing import CliRunner

import agmen
from agmen import il2
from agmen.benchmarks.missions import air_war
from agmen.cli import build_app
from agmen.il2 import Status

GUN = "vehicles.artillery.Artillery$"
TRUCK = "vehicles.stationary.Stationary$Truck"


def flight(id, route, planes=1):
    return f"[{id}] / Planes {planes} / [{id}_Way] / {route}"


def fly(route, planes=1, rest="", **options):
    """Red's r0100 on ``route``; ``rest`` may add r0101, g0100 and other sections."""
    text = f"[Wing] / r0100 / r0101 / g0100 / {flight('r0100', route, planes)} / {rest}"
    return il2.Sortie(il2.parse(text.replace(" / ", "\n")), **{"damage": False, **options})


def until(sortie, seconds):
    sortie.step(round((seconds - sortie.time) / sortie.dt))
    return sortie


def log(sortie, event, id=None):
    events = sortie.events
    return events[(events["event"] == event) & (id is None or events["id"] == id)]


def places(events):
    return np.c_[events["x"], events["y"]]


def test_a_pair_takeoff_waits_then_rolls_by_rows():
    sortie = fly(
        "TAKEOFF_002 1000 2000 0 0 &1 / TRIGGERS 0 3 35 0 / NORMFLY 9000 2000 500 300 &1", 4
    )
    start = [(1000, 2000), (1000, 1985), (965, 2000), (965, 1985)]
    assert_allclose(until(sortie, 180).positions, start)
    assert_allclose(until(sortie, 185).positions[2:], start[2:])
    sortie.run()
    assert_allclose(log(sortie, "rolled")["time"], [180, 180, 185, 185])
    assert_allclose(log(sortie, "took_off")["time"], [194, 194, 199, 199])
    assert len(log(sortie, "reached")) == 2
    assert len(log(sortie, "radio")) == 0


def test_taxiing_runways_and_carriers():
    taxi = until(fly("TAKEOFF_004 0 0 0 0 / TAKEOFF 0 100 0 0 / NORMFLY 9000 100 500 300", 2), 18)
    assert_allclose(taxi.positions, [(0, 100), (0, 80)])
    assert_allclose(log(taxi, "rolled")["time"], [18])

    runways = [[(1000, 2000), (1000, 0)]]
    lined_up = until(fly("TAKEOFF 0 0 0 0 / NORMFLY 9000 0 500 300", runways=runways), 10)
    assert_allclose(lined_up.positions, [(1000, 150)])

    route = (
        "TAKEOFF_002 0 0 0 0 0_Chief 0 / TRIGGERS 0 1 90 0 / NORMFLY 9000 0 300 300 / "
        "LANDING_104 0 0 0 0 0_Chief 0"
    )
    ship = "[Chiefs] / 0_Chief Ships.CV 1 / [0_Chief_Road] / 0 0 120 0 2 5 / 9000 0 120"
    carrier = until(fly(route, 2, ship), 60)
    assert_allclose(carrier.positions, [(300, 0), (280, 0), (300, 0)])
    carrier.run()
    landed = log(carrier, "landed")[0]
    assert_allclose((landed["x"], landed["y"]), (5 * landed["time"], 0), atol=100)
    assert log(carrier, "approach")["point"].tolist() == [0, 1, 2]


@pytest.mark.parametrize("shift", [0, 500_000])
def test_a_leg_in_formation(shift):
    route = f"NORMFLY {shift} {shift} 1000 360 &0 F2 / NORMFLY {shift + 10000} {shift} 1000 360 &0"
    sortie = until(fly(route, 2), 50)
    assert_allclose(sortie.positions - shift, [(5000, 0), (4950, -50)], atol=0.01)
    assert_allclose(sortie.heights, 1000)
    sortie.run()
    assert_allclose(log(sortie, "radio")["time"], [0, 99])
    assert np.linalg.norm(until(sortie, 3000).positions[0] - shift - (10000, 0)) < 1500


def test_a_500_km_leg_is_flown_to_the_metre():
    sortie = until(fly("NORMFLY 0 0 1000 360 / NORMFLY 300000 400000 1000 360"), 4990)
    assert_allclose(sortie.positions, [(299400, 399200)], atol=1)


@pytest.mark.parametrize(
    ("code", "slots"),
    [
        ("F2", [(1, 1), (2, 2), (3, 3)]),
        ("F3", [(-1, 1), (-2, 2), (-3, 3)]),
        ("F4", [(1, 0), (2, 0), (3, 0)]),
        ("F5", [(0, 1), (0, 2), (0, 3)]),
        ("F6", [(1, 1), (-1, 1), (2, 2)]),
        ("F7", [(-1, 1), (1, 1), (2, 2)]),
        ("F8", [(1, 1), (-1, 1), (0, 2)]),
    ],
)
def test_formations_apply_from_their_point(code, slots):
    sortie = until(
        fly(f"TAKEOFF 0 0 0 0 / NORMFLY 0 3000 300 360 &0 {code} / NORMFLY 0 90000 300 0", 4), 200
    )
    assert_allclose((sortie.positions[1:] - sortie.positions[0]) * (1, -1) / 50, slots, atol=1e-3)


def test_patrols_end_by_cycles_or_timeout():
    def patrol(triggers, code=402):
        sortie = fly(f"NORMFLY_{code} 20000 20000 1000 360 &0 / TRIGGERS {triggers} 45 4 300")
        sortie.run(7200)
        return log(sortie, "patrol_vertex"), log(sortie, "patrol_ended")["time"].tolist()

    vertices, ended = patrol("2 0")
    lap = [(22000, 22000), (18000, 22000), (18000, 18000), (22000, 18000)]
    assert_allclose(places(vertices), lap + lap + lap[:1], atol=100)
    assert_allclose(vertices["z"][:5], [1000, 1100, 1200, 1300, 1000])
    assert ended == [vertices["time"][-1]]
    assert patrol("9 2")[1] == [120]
    assert patrol("0 0")[1] == []
    assert [len(patrol("1 0", code)[0]) for code in (401, 403, 404, 405)] == [4, 6, 7, 5]
    assert np.linalg.norm(places(patrol("9 0", 405)[0]) - 20000, axis=1).max() < 4000 + 960


@pytest.mark.parametrize(
    ("code", "corners"),
    [
        ("", [(0, 1500), (-3000, 1500), (-3000, 0)]),
        ("_101", [(0, -1500), (-3000, -1500), (-3000, 0)]),
        ("_102", [(0, 750), (-1500, 750), (-1500, 0)]),
        ("_103", [(0, -750), (-1500, -750), (-1500, 0)]),
        ("_104", [(-3000, 0)]),
    ],
)
def test_landing_patterns(code, corners):
    sortie = fly(f"NORMFLY -9000 0 300 250 &0 / LANDING{code} 0 0 0 0 &0", 2)
    sortie.run()
    assert_allclose(places(log(sortie, "approach")), corners, atol=100)
    assert (sortie.status == Status.landed).all()
    assert np.linalg.norm(sortie.positions[0]) <= 100


def test_a_high_approach_goes_around():
    sortie = fly("NORMFLY -9000 0 2000 250 / LANDING_104 0 0 0 0")
    sortie.run()
    assert len(log(sortie, "went_around")) == 1
    assert sortie.status[0] == Status.landed


def test_a_gun_wakes_after_an_enemy_first_comes_in_range():
    gun = f"[NStationary] / 7_Static {GUN}Flak30_20mm 2 0 0 725.50 1.5 2000 2 1"
    sortie = until(fly("NORMFLY -2200 0 0 72 / NORMFLY 9000 0 0 72", rest=gun), 300)
    assert_allclose(log(sortie, "alerted")["time"], [10])
    assert_allclose(log(sortie, "fired")["time"], np.arange(100, 211, 5))


def test_a_ship_fires_by_its_recharge_time():
    ship = (
        "[NStationary] / 5_Static ships.Ship$Tral 1 0 0 450.00 0.0 2 0 0.5 / "
        f"6_Static {TRUCK} 2 4000 0 0"
    )
    assert_allclose(log(until(fly("", rest=ship), 200), "fired")["time"], [120, 150, 180])


def test_a_spotter_doubles_surface_range():
    guns = f"[NStationary] / 0_Static {GUN}ML20 1 0 0 0 0 0 1 1 / 1_Static {TRUCK} 2 3900 0 0"
    route = "NORMFLY 0 0 900 360 / NORMFLY 2100 0 900 360 / NORMFLY_407 4100 0 900 360"
    assert_allclose(log(until(fly(route, rest=guns), 99), "fired")["time"], [20, 25, 30, 35])


def test_guns_fire_when_and_where_a_plain_search_would():
    mission = air_war(30, 2, 64, 40_000)
    sortie = il2.Sortie(mission, damage=False, dt=1)
    guns = np.arange(60, 124)
    ranges = np.tile(np.repeat([8000, 2500, 1000, 2000], 2), 8)
    airborne = sortie.status == Status.airborne
    allowed = np.where(airborne, (ranges != 2000)[:, None], (ranges <= 2000)[:, None])
    allowed &= sortie.sides != sortie.sides[guns, None]
    ready, expected, ids = np.zeros(64), [], sortie.ids
    for now in range(400):
        points = np.c_[sortie.positions, sortie.heights]
        distances = np.where(allowed, np.linalg.norm(points - points[guns, None], axis=2), np.inf)
        for gun in np.flatnonzero((distances.min(axis=1) <= ranges) & (ready <= now)):
            ready[gun] = now + 5
            expected.append((now, ids[guns[gun]], ids[distances[gun].argmin()]))
        sortie.step()
    assert len(expected) > 500
    assert log(sortie, "fired")[["time", "id", "other"]].tolist() == expected


def test_threat_of_a_gun():
    sortie = fly("", rest=f"[NStationary] / 8_Static {GUN}Flak18_88mm 2 0 0 360.00 0.0")
    threat = sortie.threat("red")
    assert_allclose(
        threat.at([(0, 0), (4000, 0), (0, -8000), (1e9, 0)]), [1.25, 0.625, 0, 0], atol=1e-6
    )
    assert threat.along([(-9000, 0), (9000, 0)]).total == pytest.approx(10, rel=1e-3)
    assert not sortie.threat("red", "surface").values.any()
    assert not sortie.threat("blue").values.any()
    assert fly("NORMFLY 0 0 900 300").threat("blue", "surface").at((1500, 0)) == pytest.approx(
        0.625
    )


def test_a_column_follows_its_road():
    column = (
        "[Chiefs] / 3_Chief Armor.3-T34 1 / [3_Chief_Road] / 0 0 120.00 1 3 5.0 / "
        "500 0 20.00 / 500 500 120.00"
    )
    sortie = fly("", rest=column)
    units = sortie.units("3_Chief")
    assert_allclose(until(sortie, 60).positions[units], [(0, 0), (-30, 0), (-60, 0)])
    assert_allclose(until(sortie, 160).positions[units[0]], (500, 0))
    assert_allclose(until(sortie, 168).positions[units], [(500, 40), (500, 10), (480, 0)])
    sortie.run()
    assert sortie.time == 260
    assert_allclose(until(sortie, 300).positions[units[0]], (500, 500))


@pytest.mark.parametrize(("target", "victim"), [("0_Chief 0", "0_Chief"), ("gone 0", "1_Static")])
def test_a_ground_attack_strikes_once(target, victim):
    rest = (
        "[Chiefs] / 0_Chief Vehicles.Car 2 / [0_Chief_Road] / 9000 0 120 0 2 20 / 9000 9000 120 / "
        f"[NStationary] / 0_Static {TRUCK} 1 9000 0 0 / 1_Static {TRUCK} 2 9000 900 0"
    )
    sortie = fly(f"NORMFLY 0 0 500 360 / GATTACK 9000 0 500 360 {target}", 1, rest, damage=True)
    assert sortie.losses(400, 120).of(victim).mean() == pytest.approx(0.4, abs=0.08)
    sortie.run()
    (strike,) = log(sortie, "strike")
    assert strike["other"] == victim
    assert strike["y"] == pytest.approx(20 * strike["time"] if victim == "0_Chief" else 0, abs=100)


def test_escorts_fly_above_until_the_point_is_passed():
    bombers = flight(
        "r0101", "NORMFLY 0 0 1000 300 / NORMFLY 20000 0 1000 0 / NORMFLY 90000 0 1000 0"
    )
    sortie = until(fly("NORMFLY -2000 1500 1000 450 r0101 1", rest=bombers), 200)
    assert_allclose(sortie.positions[0], sortie.positions[1], atol=30)
    assert_allclose(sortie.heights, [1300, 1000])
    sortie.run()
    assert log(sortie, "broke_off")["time"] == pytest.approx(
        log(sortie, "reached", "r0101")["time"][1], abs=1
    )
    assert len(log(sortie, "fired")) == 0


def test_a_pursuit_lasts_five_minutes_and_the_first_survivor_leads():
    enemy = flight("g0100", "NORMFLY 0 0 1000 300 / NORMFLY 90000 0 1000 300", 4)
    route = "NORMFLY -2000 1500 1500 450 g0100 1"
    harmless = until(fly(route, rest=enemy), 400)
    assert log(harmless, "broke_off")["time"].tolist() == [300]
    assert len(log(harmless, "fired")) > 5

    deadly = fly(
        route, rest=enemy, damage=True, shot_chance=1, engagement_time=1e4, reload_time=1e4
    )
    until(deadly, 400)
    assert log(deadly, "destroyed")[["id", "number", "other"]].tolist() == [("g0100", 0, "r0100")]
    assert_allclose(deadly.positions[3] - deadly.positions[2], (-50, -50), atol=0.5)


def test_published_missions_fly_to_their_end(data_file):
    for path in sorted(data_file("il2").glob("*.mis")):
        sortie = il2.Sortie(il2.read(path), dt=2, log_shots=False)
        sortie.run(3600)
        assert sortie.done or sortie.time == 3600
        assert np.isfinite(np.c_[sortie.positions, sortie.heights, sortie.facings]).all()


def test_a_sortie_resumes_bit_identically(tmp_path):
    whole = il2.Sortie(il2.read(il2.EXAMPLE), seed=3)
    resumed = copy.deepcopy(whole)
    while not whole.done:
        resumed.save(tmp_path / "sortie")
        resumed = agmen.load(tmp_path / "sortie")
        whole.step(211)
        resumed.step(211)
        assert resumed.state_hash() == whole.state_hash()
    assert_array_equal(pickle.loads(pickle.dumps(resumed)).events, whole.events)


def test_one_seed_gives_one_run_on_any_threads_and_target():
    mission = air_war(301, 3, 1501, 60_000)

    def final_hash(seed):
        return until(il2.Sortie(mission, seed=seed), 30).state_hash()

    hashes = set()
    for target in agmen.simd_targets():
        for count in (1, 3):
            with agmen.simd(target), agmen.threads(count):
                hashes.add(final_hash(1))
    assert len(hashes) == 1
    assert final_hash(2) not in hashes


def test_the_designers_tools():
    mission = il2.read(il2.EXAMPLE)
    sortie = il2.Sortie(mission)
    planned, safer = sortie.exposure()["12BAP00"], sortie.safer_route("12BAP00")
    assert safer.total < planned.total / 4
    for kept in (0, 5, 8):
        assert planned.points[kept].tolist() in safer.points.tolist()

    clusters = sortie.clusters("blue")
    depot = clusters.labels == clusters.labels[sortie.units("20_Static")]
    assert set(sortie.ids[depot]) == {f"{number}_Static" for number in range(20, 24)}

    losses = sortie.losses([5, 6])
    alone = il2.Sortie(mission, seed=6)
    alone.run()
    destroyed = (alone.status == Status.destroyed) & (alone.sides == 1)
    assert losses.aircraft("red")[1] + losses.ground("red")[1] == destroyed.sum() > 0
    assert sortie.time == 0


def test_a_safer_route_without_a_task_still_goes_out():
    gun = f"[NStationary] / 0_Static {GUN}Flak18_88mm 2 15000 0 0"
    sortie = fly("TAKEOFF 0 0 0 0 / NORMFLY 30000 0 900 300 / LANDING 0 0 0 0", rest=gun)
    safer = sortie.safer_route("r0100")
    assert [30000, 0] in safer.points.tolist()
    assert safer.total < 1


def test_ids_stay_text_in_a_spreadsheet(tmp_path):
    text = "[Wing]\n=1IAP00\n[=1IAP00]\n[=1IAP00_Way]\nNORMFLY 0 0 9 9\n"
    il2.Sortie(il2.parse(text)).write_events(tmp_path / "a.csv")
    assert next(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))["id"] == "'=1IAP00"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"turn_rte": 1}, "did you mean 'turn_rate'"),
        ({"turn_rate": 0}, "turn_rate must be"),
        ({"dt": 60}, "dt must be"),
        ({"runways": [(0, 0), (0, 0)]}, "runways"),
    ],
)
def test_bad_settings_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        fly("", **options)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = (
        "--json a.json --events a.csv --animation a.gif --safer 12BAP00 --seeds 2 "
        "--size 200 --minutes 0.1"
    )
    result = CliRunner().invoke(build_app(), ["mission", *options.split()], catch_exceptions=False)
    assert "Safer route for 12BAP00" in result.output
    assert len(json.loads((tmp_path / "a.json").read_text())["flights"]) == 6
    assert "appeared" in (tmp_path / "a.csv").read_text()
    with Image.open("river_raid.png") as picture, Image.open("a.gif") as film:
        assert picture.width == 200
        assert film.n_frames > 5
