import csv
import json
import pickle
import re
from collections import Counter

import numpy as np
import pytest

import agmen
from agmen import il2
from agmen.il2 import AirForce, Belligerent, Formation, PointType, Skill

EXAMPLE = il2.EXAMPLE.read_text()


def parse(text, **options):
    return il2.parse(text.replace(" / ", "\n") + "\n", **options)


def route(lines):
    return parse(f"[Wing] / r0100 / [r0100] / [r0100_Way] / {lines}").flights[0].route


def stationary(line):
    return parse(f"[NStationary] / {line}").stationary[0]


def test_published_missions_match_their_figures(data_file):
    for name, expected in json.loads(data_file("il2/expected.json").read_text()).items():
        mission = il2.read(data_file(f"il2/{name}"))
        points = [point for flight in mission.flights for point in flight.route]
        figures = {
            "flights": len(mission.flights),
            "aircraft": sum(flight.planes for flight in mission.flights),
            "route_points": Counter(point.type.name for point in points),
            "stationary": Counter(item.type.name for item in mission.stationary),
            "chiefs": len(mission.chiefs),
            "road_points": sum(len(chief.road) for chief in mission.chiefs),
            "buildings": len(mission.buildings),
            "route_x_sum": pytest.approx(sum(point.pos.x for point in points), abs=0.01),
            "stationary_x_sum": pytest.approx(mission.stationary_positions[:, 0].sum(), abs=0.01),
        }
        assert figures == {key: expected[key] for key in figures}, name
        assert mission.flight_sides.all(), name
        assert len(json.loads(mission.to_json())["stationary"]) == len(mission.stationary)


def test_naming_rules_resolve_most_regiments_and_none_wrongly(data_file):
    with data_file("il2/regiments.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    sides = [(il2.side_of(row["regiment"]), int(row["belligerent"])) for row in rows]
    assert all(ours in (0, true) for ours, true in sides)
    assert sum(ours == true for ours, true in sides) >= 0.9 * len(rows)


def test_flight_ids_and_given_sides():
    ids = ["611IAP1", "II_JG5_231", "r010", "Odd12", "g0100"]
    text = " / ".join(["[Wing]", *ids, *(f"[{id}]" for id in ids)])
    assert [flight[1:5] for flight in parse(text).flights] == [
        ("611IAP", 0, 1, 1),
        ("II_JG5_2", 3, 1, 2),
        ("r01", 0, 0, 1),
        ("Odd", 1, 2, 0),
        ("g01", 0, 0, 2),
    ]
    given_sides = parse(text, sides={"Odd": "green", "g0100": 1}).flight_sides
    assert given_sides.tolist() == [1, 2, 1, 3, 1]
    with pytest.raises(ValueError, match=r"'Odd12'.*sides="):
        il2.Sortie(parse(text))


def test_takeoff_and_patrol_triggers():
    takeoff, patrol = route(
        "TAKEOFF_002 1000 2000 0 0 &1 / TRIGGERS 0 3 35 0 / "
        "NORMFLY_401 98616.72 78629.31 500.00 300.00 &0 F2 / TRIGGERS 1 2 25 5 500"
    )
    assert (takeoff.type.name, takeoff.radio_silence) == ("takeoff_pair", True)
    assert (takeoff.delay, takeoff.spacing) == (3, 35)
    assert (patrol.type.name, patrol.pos) == ("patrol_triangle", (98616.72, 78629.31, 500))
    assert (patrol.patrol_cycles, patrol.patrol_timeout, patrol.pattern_angle) == (1, 2, 25)
    assert (patrol.pattern_side_size, patrol.pattern_altitude_difference) == (5, 500)


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        ("320 g0112 4 &0 F7", ("air_attack", 320, "g0112", 4, False, Formation.finger_four)),
        ("320", ("normal", 320, None, None, False, None)),
        ("310.0042IAP00 2 &1", ("air_attack", 310, "42IAP00", 2, True, None)),
        ("310.00Esk5400 2", ("air_attack", 310, "Esk5400", 2, False, None)),
        ("300 0 F2", ("normal", 300, None, None, False, Formation.echelon_right)),
        ("300 1_Chief 3 0", ("air_attack", 300, "1_Chief", 3, False, None)),
    ],
)
def test_route_point_tails(tail, expected):
    (p,) = route(f"NORMFLY 500 600 2000 {tail}")
    assert (
        p.type.name,
        p.speed,
        p.target_id,
        p.target_route_point,
        p.radio_silence,
        p.formation,
    ) == expected


def test_the_example_has_every_point_type():
    mission = il2.read(il2.EXAMPLE)
    assert {point.type for flight in mission.flights for point in flight.route} == set(PointType)
    assert mission.warnings == ()


def test_records_are_found_in_sets_by_equal_tuples():
    objects = il2.read(il2.EXAMPLE).stationary
    assert {item.pos for item in objects} == {tuple(item.pos) for item in objects}
    assert tuple(objects[0]) in set(objects)


def test_artillery_and_ships():
    gun = stationary("7_Static vehicles.artillery.Artillery$Flak30_20mm 2 0 0 725.50 1.5 2000 2 1")
    assert (gun.code, gun.rotation_angle, gun.awakening_time) == ("Flak30_20mm", 5.5, 1.5)
    assert (gun.range, gun.skill, gun.use_spotter) == (2000, Skill.veteran, True)
    old = stationary("8_Static vehicles.artillery.Artillery$Flak18_88mm 2 0 0 360.00 0.0")
    assert (old.rotation_angle, old.range, old.skill, old.use_spotter) == (0, 0, None, False)
    ship = stationary("5_Static ships.Ship$Tral 1 -3 4 -270.00 0.0 2 0 0.5")
    assert (ship.type.name, ship.pos.x, ship.rotation_angle) == ("ship", -3, 90)
    assert (ship.awakening_time, ship.skill, ship.recharge_time) == (2, Skill.rookie, 0.5)


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        ("null 2 1.0 winter coat.bmp 0", (AirForce.vvs_rkka, True, True, "winter coat.bmp", False)),
        ("", (None, False, False, None, False)),
        ("de", (AirForce.luftwaffe, False, False, None, False)),
        ("old 2.bmp 1", (None, False, False, "old 2.bmp", True)),
        ("in 1 1.0 null 1 7", (AirForce.ijn, True, False, None, True)),
        ("null1 0 1.0 a b 1", (None, False, False, "a b", True)),
    ],
)
def test_parked_aircraft(tail, expected):
    a = stationary(f"9_Static vehicles.planes.Plane$YAK_9 1 5 6 90.00 0.0 {tail}")
    assert (a.air_force, a.allows_spawning, a.is_restorable, a.skin, a.show_markings) == expected


def test_the_other_sections():
    mission = parse(
        "[main] / map a/load.ini / time 6.5 / CloudType 6 / playerNum 2.0 / Modded a b / player / "
        "[WEATHER] / Gust 10 / Turbulence 6.0 / [RespawnTime] / Ship 90 / [MDS] / A 1 / B / "
        "[Wing] / g0100 / [g0100] / Planes 2 / Skill 0 / Skill1 3 / Class air.BF_109 / Fuel 40 / "
        "skin1 a  b.bmp ; c / numberOn1 0 / Parachute 0 / StartTime 8 / "
        "[Chiefs] / 3_Chief Armor.3-T34 1 / 4_Chief Ships.G5 2 60 3 1.5 / "
        "[3_Chief_Road] / 0 0 120.00 1 3 5.0 / 500 0 -3 / "
        "[Buildings] / 0_bld House$Hut 0 1 2 370 / [StaticCamera] / 1 2 3 / "
        "[Target] / 3 2 1 30 501 7 8 900 1 4_Chief 5 6 / [FrontMarker] / F0 1 2 16 / "
        "[Rocket] / 0_Rocket V1 2 1 2 90 5 10 20 3 4 / [BornPlace] / 1 900 5 6 / "
        "2 3000 1 2 1 1000 200 90 8 0 5000 50 0 1 0 0 1 3.8 0 0 0 0 1 / "
        "[BornPlace1] / A -1 x / + y / B 4 / [BornPlaceCountries1] / fi"
    )
    main, (flight,), (armor, ship) = mission.main, mission.flights, mission.chiefs
    assert (main.map, main.time, main.cloud_type.name) == ("a/load.ini", 6.5, "thunderstorm")
    assert (main.player, main.player_num, main.army, main.extra) == (None, 2, 0, {"Modded": "a b"})
    assert (mission.weather.gust.name, mission.weather.turbulence.name) == (
        "moderate",
        "very_strong",
    )
    assert (mission.respawn_time.ship, mission.mds) == (90, {"A": "1", "B": ""})
    assert (flight.code, flight.fuel, flight.parachute, flight.start_time) == (
        "BF_109",
        40,
        False,
        8,
    )
    assert [(a.skill, a.skin, a.has_markings) for a in flight.aircraft] == [
        (0, None, True),
        (3, "a  b.bmp", False),
    ]
    assert (armor.count, armor.road[0].speed, armor.road[0].delay, armor.road[1].surface) == (
        3,
        18,
        1,
        -3,
    )
    assert (ship.hibernation, ship.skill, ship.recharge_time, ship.road) == (60, 3, 1.5, ())
    assert mission.buildings == (("0_bld", "Hut", (1, 2, 0), 10, True),)
    (target,), (rocket,), (short, full) = mission.targets, mission.rockets, mission.born_places
    assert (target.type.name, target.priority.name, target.requires_landing) == (
        "recon",
        "hidden",
        True,
    )
    assert (target.delay, target.radius, target.object_id, target.object_pos.y) == (
        30,
        900,
        "4_Chief",
        6,
    )
    assert (rocket.delay, rocket.count, rocket.period, rocket.destination.x) == (5, 10, 20, 3)
    assert (mission.cameras[0].pos.z, mission.front_markers[0].belligerent.name) == (3, "salad")
    assert (short.range, short.options) == (900, None)
    assert (full.options.max_pilots, full.options.friction, full.options.return_to_start) == (
        8,
        3.8,
        True,
    )
    assert (full.aircraft, full.air_forces) == (
        (("A", None, ("x", "y")), ("B", 4, ())),
        (AirForce.faf,),
    )


def test_a_bad_line_is_named_or_skipped():
    text = (
        "junk / [WING] / g0100 ; lead / [g0100] / planes 2 / [Odd] / 1 2 / [g0100_Way] / "
        "NORMFLY 1 two 3 4"
    )
    with pytest.raises(ValueError, match="line 9: bad number 'two'"):
        parse(text)
    mission = parse(text, skip_bad_lines=True)
    (flight,) = mission.flights
    assert (flight.belligerent, flight.planes, flight.route) == (Belligerent.blue, 2, ())
    assert [note.line for note in mission.skipped] == [9]
    assert (il2.Sortie(mission).status == il2.Status.absent).all()


def test_warnings():
    mission = parse(
        "[Wing] / r0100 / r0101 / [r0100] / [r0100_Way] / NORMFLY 0 0 0 0 nobody 1 / "
        "[MAIN] / TIME 1 / [Main] /   TIME  1 / [MAIN] / TIME 2"
    )
    assert [note.line for note in mission.warnings] == [3, 6, 11]
    assert mission.main.time == 1


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        EXAMPLE.replace("\n", "\r").encode(),
        EXAMPLE.replace(" ", " \t" * 40).rstrip().encode(),
        EXAMPLE.replace("\n", " // x\n\n# [y]\n-- Привет\n").encode("cp1251"),
    ],
    ids=["windows", "mac", "wide", "comments"],
)
def test_files_as_people_save_them(saved, tmp_path):
    (tmp_path / "a.mis").write_bytes(saved)
    for target in agmen.simd_targets():
        with agmen.simd(target):
            assert il2.read(tmp_path / "a.mis").to_dict() == il2.parse(EXAMPLE).to_dict()


def test_other_encodings_are_kept(tmp_path):
    path = tmp_path / "a.mis"
    path.write_bytes("[Wing]\nr0100\n[r0100]\nskin0 Зима.bmp".encode("cp1251"))
    assert il2.read(path, encoding="cp1251").flights[0].aircraft[0].skin == "Зима.bmp"
    kept = pickle.loads(pickle.dumps(il2.read(path))).flights[0].aircraft[0].skin
    assert kept.encode("utf-8", "surrogateescape").decode("cp1251") == "Зима.bmp"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[MAIN]\n[Buildings]\n0_bld House$Hut 1 10", "line 3: too few columns.*truncated"),
        (b"[MAIN]\n[NStat", "line 2: .*closing bracket.*truncated"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "line 3: .*binary"),
        ("[MAIN]\n".encode("utf-16"), "line 1: .*utf-16"),
        (b"[MAIN]\nMAP x\n[AirGroups]\n", "line 3: .*another game"),
        (b"new SimGroup(MissionGroup) {\n};\n", "line 1: not an IL-2"),
        (b"", "line 1: not an IL-2"),
        (b"[MAIN]\nTIME 1\xff\n", "line 2: bad number"),
        (b"[StaticCamera]\n1 nan 3\n", "line 2: bad number 'nan'"),
        (b"[Wing]\nr0100\n[r0100]\n[r0100_Way]\nFLY 1 2 3 4\n", "line 5: unknown point type 'FLY'"),
    ],
)
def test_errors_name_the_file_line_and_cause(content, cause, tmp_path):
    (tmp_path / "bad.mis").write_bytes(content)
    with pytest.raises(ValueError, match=f"bad.mis: {cause}"):
        il2.read(tmp_path / "bad.mis")


def test_numbers_are_rounded_as_python_rounds_them():
    random = np.random.default_rng(0)
    numbers = ["+5", "-.5", "7.", "1e3", "-0", "007.50", "1000000000"]
    for size, decimals in random.integers((0, 0), (10, 20), (3000, 2)):
        numbers.append(f"{random.uniform(-1, 1) * 10.0**size:.{decimals}f}")
    cameras = il2.parse("[StaticCamera]" + "".join(f"\n0 0 {n}" for n in numbers)).cameras
    assert [camera.pos.z for camera in cameras] == list(map(float, numbers))
    for bad in (".", "-", "1.2.3", "1,5", "1-2", "+-1", "1:5", "1/2", "2000000000", "0x10"):
        with pytest.raises(ValueError, match="bad number"):
            parse(f"[StaticCamera] / 0 0 {bad}")


def test_damaged_missions_are_refused_or_fly():
    random = np.random.default_rng(0)
    words = re.split(r"(\s+)", EXAMPLE)
    odd = ["", "0", "-1", "1e9", "-1e9", "1e-300", "\n", "[", "x", "12BAP00", "2_Chief"]
    flown = 0
    for _ in range(60):
        damaged = words.copy()
        for place in 2 * random.integers(len(words) // 2, size=40):
            damaged[place] = odd[random.integers(len(odd))]
        try:
            sortie = il2.Sortie(il2.parse("".join(damaged), skip_bad_lines=True), dt=5)
        except ValueError:
            continue
        sortie.run(1200)
        flown += 1
        assert np.isfinite(sortie.positions).all()
        assert np.isfinite(sortie.heights).all()
    assert flown > 30
