import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest
from typer.testing import CliRunner

import agmen
from agmen.cli import build_app
from agmen.envs import STYLES
from agmen.tuning import MatchObjective, Search

SMALL = {"army": 4, "generations": 2, "population": 4, "matches": 2, "final_trials": 8}


def test_tuning_repairs_an_army_that_loses():
    start = agmen.Params(ideal_melee=0, ideal_ranged=0, ideal_scout=6, ideal_artillery=0)
    result = agmen.tune(
        parameters=["ideal_melee", "ideal_scout"],
        start=start,
        **{
            **SMALL,
            "army": 10,
            "generations": 5,
            "population": 6,
            "matches": 4,
            "final_trials": 60,
        },
    )
    assert result.score.low > agmen.play(start, matches=60, army=10).points
    assert result.scores["default"].points == result.score.mean
    assert result.params == start.replace(**result.values)


def test_the_final_score_is_what_play_gives_on_the_unseen_seed():
    result = agmen.tune(opponent=["rush", agmen.Params(sight=6)], seed=3, **SMALL)
    (seed,) = Search({"any": (0, 1)}, seed=3).unseen_seeds(1)
    again = agmen.play(result.params, STYLES["rush"], 8, seed, army=4)
    assert list(result.scores) == ["rush", "params"]
    assert (result.scores["rush"].seconds == again.seconds).all()


def test_the_hall_of_fame_holds_earlier_results_and_resumes(tmp_path, monkeypatch):
    options = {**SMALL, "hall_of_fame": True, "opponent": "default", "generations": 9}
    agmen.tune(**{**options, "generations": 6}, checkpoint=tmp_path / "run")
    resumed = agmen.tune(**options, checkpoint=tmp_path / "run")
    met = []

    def watched(players, opponents, *args, **kwargs):
        met.append(set(opponents))
        return agmen.play(players, opponents, *args, **kwargs)

    monkeypatch.setattr("agmen.tuning._matches.play", watched)
    whole = agmen.tune(**options)
    assert resumed.params == whole.params
    assert met[8] == {agmen.Params(), *(agmen.Params(**whole.history[g].values) for g in (3, 7))}
    with pytest.raises(ValueError, match="another search"):
        agmen.tune(**{**options, "opponent": "rush"}, checkpoint=tmp_path / "run")


def test_a_killed_command_resumes_to_the_same_file(tmp_path):
    arguments = ["tune", "sight=7:9", "garrison", "--army=4", "--population=4", "--matches=2"]
    arguments += ["--final-matches=4", f"--checkpoint={tmp_path / 'run'}"]
    endless = [*arguments, "--generations=100000", f"--out={tmp_path / 'never.toml'}"]
    with subprocess.Popen([sys.executable, "-m", "agmen", *endless]) as process:
        while process.poll() is None and b"[[[" not in checkpoint_bytes(tmp_path):
            time.sleep(0.005)
        process.kill()
    generations = checkpoint_bytes(tmp_path).count(b"]], [[") + 3
    out = tmp_path / "tuned.toml"
    ending = [f"--generations={generations}", f"--out={out}", f"--plot={tmp_path / 'curve.png'}"]
    run = CliRunner().invoke(build_app(), [*arguments, *ending])
    assert "unseen matches" in run.output
    options = {**SMALL, "generations": generations}
    expected = agmen.tune(parameters={"sight": (7, 9), "garrison": None}, **options)
    assert agmen.Params.load(out) == expected.params
    assert (tmp_path / "curve.png").stat().st_size > 10_000
    assert isinstance(
        CliRunner().invoke(build_app(), [*arguments, *ending]).exception, FileExistsError
    )


def checkpoint_bytes(folder):
    return (folder / "run").read_bytes() if (folder / "run").exists() else b""


def test_another_optimiser_can_drive_the_objective():
    objective = MatchObjective(["ideal_melee", "ideal_ranged", "ideal_artillery"], army=10)
    assert objective.bounds["ideal_melee"] == (0, 20)
    assert objective(objective.start, seed=1) == pytest.approx(0.5)
    assert objective(dict.fromkeys(objective.bounds, 0), seed=1) < 0.4


def test_pieces_on_an_executor_add_up_to_the_whole():
    scenario = agmen.Scenario(units={"melee": {"hp": 30}}, rules={"time_limit": 60})
    players = list(STYLES.values())
    for pairings, matches in [(players[:2], 35), (players, 9)]:
        options = {"matches": matches, "seed": 2, "first_match": 3, "scenario": scenario}
        with ThreadPoolExecutor(2) as executor:
            pieces = agmen.play(pairings, executor=executor, **options)
        for ours, whole in zip(pieces, agmen.play(pairings, **options), strict=True):
            np.testing.assert_equal(asdict(ours), asdict(whole))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": ["sigth"]}, "did you mean 'sight'"),
        ({"parameters": {"sight": (0, 9)}}, "sight must stay within"),
        ({"opponent": "nobody"}, "neither a style nor a file"),
        ({"matches": 0}, "matches"),
        ({"army": 0}, "army"),
        ({"minimize": True}, "needs an objective"),
        ({"objective": len, "parameters": {"a": (0, 1)}, "army": 5}, "do not apply"),
    ],
)
def test_bad_arguments_are_named_before_any_file_is_written(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        agmen.tune(**options, checkpoint=tmp_path / "run")
    assert not list(tmp_path.iterdir())
