import copy
import pickle

import numpy as np
import pytest
from typer.testing import CliRunner

import agmen
from agmen import Battle, Params, play
from agmen.cli import build_app

IDEALS = ("ideal_melee", "ideal_ranged", "ideal_scout", "ideal_artillery")


def army_of(*mix):
    return Params(**dict(zip(IDEALS, mix, strict=True)), mix_field=0, mix_slope=0, mix_swap=0)


def test_params_round_trip_through_files_vectors_and_pickle(tmp_path):
    params = Params(weight_atk_base=2, ideal_scout=6, sight=9.123456789012345)
    params.save(tmp_path / "ai.toml")
    assert Params.load(tmp_path / "ai.toml") == params != Params()
    assert Params.from_vector(params.to_vector()) == params
    assert pickle.loads(pickle.dumps(params)) == params
    assert Params.from_vector([1.5], ["db_margin"]).changes == {"db_margin": 1.5}
    assert len(Params.names) == 67


def test_defaults_line_up_with_their_names():
    expected = {
        "weight_atk_half": 1, "hysteresis": 0.15, "ideal_ranged": 5, "mix_swap": 2,
        "ab_losing": 0.25, "db_territory": 0.04, "dh_side": 0.7, "ah_side": 0.9, "all_in": 8,
        "cluster_margin": 1.1, "hold_ratio": 0.7, "regroup": 0.8, "scout_support": 6, "sight": 8,
        "safe_high": 4, "heal_search": 30, "flee_artillery": 0.4, "stance_artillery": 1,
    }  # fmt: skip
    assert {name: Params()[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Params(weight_atack_base=1), "did you mean 'weight_atk_base'"),
        (lambda: Params(sight=float("nan")), "sight must be a finite number"),
        (lambda: Params(sight="8"), "sight must be a finite number"),
        (lambda: Params.from_vector([1, 2]), r"shape \(67,\)"),
        (lambda: Battle(army=0), "army"),
        (lambda: Battle(army=10**6), "250000"),
        (lambda: Battle(army=(1, 2, 3)), "army"),
        (lambda: Battle(dt=float("nan")), "dt"),
        (lambda: Battle(seed=0.5), "seed"),
        (lambda: Battle(params=[Params()]), "one for each team"),
        (lambda: Battle().influence(2), "team"),
        (lambda: Battle().influence(0, "danger"), "layer"),
        (lambda: play(Params(), matches=0), "matches"),
        (lambda: play(Params(), matches=10**9), "limit"),
        (lambda: play([Params()] * 2, [Params()] * 3), "2 players and 3 opponents"),
        (lambda: play({"sight": 9}), "player must be a Params"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_opening_army_and_its_grids():
    battle = Battle(army=(20, 40), params=(Params(), army_of(1, 0, 0, 3)))
    assert np.bincount(battle.types[battle.teams == 0]).tolist() == [8, 5, 4, 3]
    assert np.bincount(battle.types[battle.teams == 1]).tolist() == [10, 0, 0, 30]
    grid = battle.influence(team=1)
    own = battle.positions[battle.teams == 1]
    expected = agmen.influence(own, 2, shape=grid.shape, radius=13, falloff="inverse")
    np.testing.assert_allclose(grid, expected.clip(max=1), atol=1e-6)


def test_set_units_replaces_an_army_or_changes_nothing():
    battle = Battle()
    battle.step(400)
    before = battle.state_hash()
    for positions, types, cause in [
        ([(40, 60), (5, 50)], 0, "impassable"),
        ([(np.nan, 1)], 0, "impassable"),
        ([(40, 60)], 4, "type"),
        ([(40, 60)] * 21, 0, "cap"),
    ]:
        with pytest.raises(ValueError, match=cause):
            battle.set_units(1, positions, types)
    assert battle.state_hash() == before
    battle.set_units(1, [(40, 60), (41, 61)], [2, 3], hp=5)
    assert battle.positions[battle.teams == 1].tolist() == [[40, 60], [41, 61]]
    assert battle.hp[battle.teams == 1].tolist() == [5, 5]
    assert battle.run() == 0


def test_copies_and_saved_battles_carry_on_alike(tmp_path):
    battle = Battle(seed=3, scenario=agmen.Scenario(units={"scout": {"hp": 20}}))
    battle.step(350)
    battle.set_params(0, Params(heal_danger=0.6, sight=12))
    battle.save(tmp_path / "battle.agmen")
    others = [agmen.load(tmp_path / "battle.agmen"), pickle.loads(pickle.dumps(battle))]
    others.append(copy.deepcopy(battle))
    lucky = copy.copy(battle)
    lucky.reseed(4)
    for each in [battle, lucky, *others]:
        each.run()
    assert {each.state_hash() for each in others} == {battle.state_hash()}
    assert lucky.unit_ticks != battle.unit_ticks
    assert others[0].scenario == battle.scenario


def test_picture_shows_each_team_on_its_side():
    picture = Battle().render(400).astype(int)
    assert picture.shape == (400, 320, 3)
    blueness = picture[..., 2] - picture[..., 0]
    assert blueness[20:40, 140:150].mean() > 0 > blueness[360:380, 150:170].mean()
    assert Battle().render(200, view=(30, 0, 50, 10)).shape == (100, 200, 3)


def test_batches_pieces_and_replays_agree():
    players = [Params(), Params(weight_atk_base=3)]
    with agmen.threads(3):
        batch = play(players, Params(sight=10), matches=6, seed=2)
    alone = play(players[1], Params(sight=10), matches=3, seed=2, first_match=3, progress=True)
    assert alone.match_unit_ticks.tolist() == batch[1].match_unit_ticks[3:].tolist()
    battle = agmen.Battle.from_match(players[1], Params(sight=10), match=3, seed=2)
    assert (battle.run() == 1) == (alone.outcome[0] == 1)
    assert battle.unit_ticks == alone.match_unit_ticks[0]


@pytest.fixture(scope="module")
def mirror():
    return play(Params(), Params(), matches=2000, swap_sides=False)


def test_default_game_is_fair_and_decisive(mirror):
    assert abs(mirror.wins / (mirror.wins + mirror.losses) - 0.5) <= 0.04
    assert mirror.draws < 0.2 * mirror.matches
    assert (mirror.assigned.sum(axis=0) / mirror.assigned.sum() > 0.1).all()
    assert (mirror.recruited.mean(axis=0) > [8, 5, 4, 3]).all()
    low, high = mirror.interval()
    assert high - low == pytest.approx(2 * 1.96 * (0.25 / 2000) ** 0.5, rel=0.01)


def test_tick_length_does_not_change_the_game(mirror):
    fine = play(Params(), Params(), matches=100, dt=1 / 60, swap_sides=False)
    for measure in (lambda s: s.seconds, lambda s: s.units_lost.sum(axis=1)):
        error = measure(mirror).std() * (1 / 100 + 1 / 2000) ** 0.5
        assert abs(measure(fine).mean() - measure(mirror).mean()) < 3 * error


def test_every_pure_army_loses_to_another_and_scouts_answer_artillery():
    melee, ranged, scouts, artillery = (army_of(*row) for row in np.eye(4).tolist())
    answers = [Params(), Params(), Params(), scouts]
    for score in play(answers, [melee, ranged, scouts, artillery], matches=20):
        assert score.win_rate >= 0.8


def test_larger_army_wins():
    assert play(Params(), matches=20, army=(30, 20), swap_sides=False).win_rate >= 0.9


def test_command_line(tmp_path):
    def run(*arguments):
        return (
            CliRunner()
            .invoke(build_app(), ["battle", *map(str, arguments)], catch_exceptions=False)
            .output
        )

    army_of(0, 0, 1, 0).save(tmp_path / "scouts.toml")
    run("--save-scenario", tmp_path / "game.toml")
    report = run(
        tmp_path / "game.toml",
        "--opponent",
        tmp_path / "scouts.toml",
        "--picture",
        tmp_path / "end.png",
    )
    assert "Team 0 won" in report
    assert (tmp_path / "end.png").read_bytes().startswith(b"\x89PNG")
    assert "0 won, 0 drawn, 4 lost" in run("--params", tmp_path / "scouts.toml", "--matches", 4)
