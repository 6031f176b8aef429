import pickle
from importlib.resources import files

import numpy as np
import pytest

from agmen import Battle, Params, Scenario, Terrain, play

MAP = "0,0,0,0,0,0,0,0,0,0,0,0,0,0\n1,1,1,2,2,4,3,4,2,2,1,1,1,1\n"
TEAMS = "[[teams]]\nbase = [0.5, 0.5]\n[[teams]]\nbase = [13.5, 0.5]\n"


def test_shipped_file_is_the_default():
    assert Scenario.load(str(files("agmen") / "data" / "river" / "river.toml")) == Scenario()


def test_changed_copy_survives_files_and_pickle(tmp_path):
    game = Scenario().replace(
        units={"scout": {"hp": 14}},
        rules={"income": 3},
        teams=[{"berserk": ["melee"]}, {"cap": 25}],
    )
    assert (game.units["scout"]["hp"], game.units["scout"]["attack"]) == (14, 3)
    game.save(tmp_path / "game.toml")
    assert Scenario.load(tmp_path / "game.toml") == game != Scenario()
    assert pickle.loads(pickle.dumps(game)) == Scenario(**game.to_dict()) == game
    assert Battle(scenario=game).caps == (20, 25)


def test_rules_line_up_with_their_names():
    expected = {
        "territory": 45, "crossing_core": 8, "heal_skip": 7, "time_limit": 600, "base_period": 1,
        "influence_radius": 13, "acceleration": 500, "chase_range": 1.1, "cover_forest": 0.8,
    }  # fmt: skip
    assert {name: Scenario().rules[name] for name in expected} == expected


def test_files_saved_on_windows_read_the_same(tmp_path):
    (tmp_path / "a.csv").write_text(MAP)
    (tmp_path / "a.toml").write_text('map = "a.csv"\n' + TEAMS)
    windows = {"encoding": "utf-8-sig", "newline": "\r\n"}
    (tmp_path / "b.csv").write_text("My map\n" + MAP.replace(",", ";") + "\n\n", **windows)
    (tmp_path / "b.toml").write_text('map = "b.csv"\n' + TEAMS, **windows)
    assert Scenario.load(tmp_path / "a.toml") == Scenario.load(tmp_path / "b.toml")


@pytest.mark.parametrize(
    ("grid", "text", "cause"),
    [
        (MAP + "0,0\n", TEAMS, "line 3: 2 cells"),
        (MAP.replace("3", "7"), TEAMS, "unknown code 7 at x=6, y=1"),
        (MAP.replace("0,0,0,0,0,0,0,", "0,0,0,0,0,0,4,", 1), TEAMS, "no way between"),
        (MAP, "", "needs its two bases"),
        (MAP, TEAMS.replace("13.5, 0.5", "6.5, 1.5"), "impassable"),
        (MAP, TEAMS.replace("13.5", "14.5"), "outside the map"),
        (MAP, TEAMS.replace("13.5", "nan"), "teams"),
        (MAP + "4," * 13 + "4\n" + MAP, "healing_points = [[1, 3]]\n" + TEAMS, "cannot be reached"),
        (MAP, "crossings = []\n" + TEAMS, "at least one crossing"),
        (MAP, "halves = [[0, 1]]\n" + TEAMS, "halves has shape"),
        (MAP, TEAMS + "[units.scout]\nspeeed = 3\n", "did you mean 'speed'"),
        (MAP, TEAMS + "[units.scout]\nrate = 0\n", "units.scout.rate must be from"),
        (MAP, TEAMS + "[rules]\nteritory = 3\n", "did you mean 'territory'"),
        (MAP, TEAMS + "cap =\n", "line 6"),
    ],
)
def test_malformed_scenario_names_file_and_cause(tmp_path, grid, text, cause):
    (tmp_path / "map.csv").write_text(grid)
    (tmp_path / "game.toml").write_text('map = "map.csv"\n' + text)
    with pytest.raises(ValueError, match=f"game.toml: .*{cause}"):
        Scenario.load(tmp_path / "game.toml")


def test_legend_and_terrain_give_ground(tmp_path):
    (tmp_path / "map.csv").write_text(MAP)
    bases = [(0.5, 0.5), (13.5, 0.5)]
    legend = {"0": "grass", "1": "road", "2": "water", "3": "water", "4": "water"}
    assert Scenario(tmp_path / "map.csv", bases, legend=legend).map[:, 2:4].tolist() == [
        [1, 1],
        [0, 3],
    ]
    cost = np.ones((2, 14))
    cost[1, 3] = np.inf
    assert Scenario(Terrain(cost), bases).map[1, 2:4].tolist() == [0, 4]


def test_derived_waypoints_find_the_three_bridges():
    derived = Scenario(Scenario().map, [(40, 5), (40, 95)]).to_dict()
    centers = np.array([crossing["center"] for crossing in derived["crossings"]])
    np.testing.assert_allclose(centers[0], (40, 50), atol=1.6)
    np.testing.assert_allclose(np.sort(centers[:, 0]), [20, 40, 60], atol=1.6)
    assert (derived["halves"][:48][derived["map"][:48] < 3] == 0).all()
    np.testing.assert_allclose(derived["teams"][1]["front"], (40, 73), atol=2)


@pytest.mark.parametrize("seed", range(6))
def test_generated_maps_play_to_a_result(seed):
    rng = np.random.default_rng(seed)
    ground = rng.choice(5, (12, 15), p=[0.3, 0.35, 0.2, 0.05, 0.1]).repeat(5, 0).repeat(5, 1)
    ground[:, :3] = ground[-3:] = 1
    game = Scenario(ground, [(1.5, 1.5), (72.5, 58.5)])
    score = play(Params(), matches=10, scenario=game, swap_sides=False)
    assert (score.base_health.min(axis=1) == 0).sum() >= 5


def test_a_base_falls_on_a_published_map(data_file):
    game = Scenario(data_file("movingai/Aftershock.map"), [(450, 50), (60, 450)])
    battle = Battle(scenario=game)
    battle.run()
    assert battle.base_hp.min() == 0
    assert game.render(200).shape == (200, 200, 3)
