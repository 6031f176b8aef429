import csv

import numpy as np
import pytest
from typer.testing import CliRunner

import agmen
from agmen._balance import compositions, equilibrium_of
from agmen.cli import build_app
from agmen.tuning import Estimate


def test_the_equilibrium_of_a_known_game():
    """Rock, paper and scissors with stakes of 1, 2 and 3, and a move that loses to them all."""
    stakes = np.array([[0, -1, 2, 1], [1, 0, -3, 1], [-2, 3, 0, 1], [-1, -1, -1, 0]])
    assert equilibrium_of(0.5 + stakes / 10) == pytest.approx([3 / 6, 2 / 6, 1 / 6, 0])


def test_slopes_match_scipy():
    from scipy import stats

    x, noise = np.random.default_rng(0).random((2, 30))
    (ours,) = Estimate.of_slopes(x[:, None], 2 * x + noise)
    theirs = stats.linregress(x, 2 * x + noise)
    assert ours.mean == pytest.approx(theirs.slope)
    assert ours.high - ours.mean == pytest.approx(stats.t.ppf(0.975, 28) * theirs.stderr)


def test_a_rigged_unit_table_is_found_out():
    units = {"ranged": {"hp": 80, "attack": 20}, "artillery": {"hp": 1, "attack": 1, "range": 1}}
    scenario = agmen.Scenario(units=units)
    report = agmen.balance(parts=1, matches=4, sensitivity_matches=0, scenario=scenario, army=8)
    assert report.names == tuple(compositions(1)) == ("M", "R", "S", "A", "default")
    assert (report.armies[:4] == np.eye(4)).all()
    assert (report.payoff + report.payoff.T == 1).all()
    assert report.payoff[1, 3] == 1
    assert report.unit_shares["ranged"] > 0.9
    assert "artillery" in report.dominated
    assert "ranged" not in report.dominated


def test_sensitivity_finds_the_parameter_that_decides(monkeypatch):
    real = agmen.play(agmen.Params(), matches=2, army=1)

    def decided_by_sight(players, opponents, matches, **options):
        outcomes = [np.full(2, 1 if player.sight > 8 else -1) for player in players]
        return [type(real)(**vars(real) | {"outcome": outcome}) for outcome in outcomes]

    monkeypatch.setattr("agmen._balance.play", decided_by_sight)
    report = agmen.balance(["rush", "turtle"], sensitivity_matches=600)
    (name, effect), (_, runner_up), *_ = report.sensitivity.items()
    assert (name, effect.mean, runner_up.mean) == ("sight", pytest.approx(1), pytest.approx(0))


def test_the_command_writes_tables_in_which_names_stay_text(tmp_path):
    strange = tmp_path / "=1+$_$.toml"
    agmen.Params(sight=12).save(strange)
    arguments = ["--strategy=rush", f"--strategy={strange}", "--matches=2", "--army=2"]
    arguments += ["--sensitivity-matches=200", f"--out={tmp_path / 'report'}"]
    run = CliRunner().invoke(build_app(), ["balance", *arguments], catch_exceptions=False)
    assert "Parameters that matter most" in run.output
    with (tmp_path / "report" / "payoff.csv").open() as file:
        heading, first, _ = csv.reader(file)
    assert (heading, first[:2]) == (["", "rush", "'=1+$_$"], ["rush", "50.0"])
    assert (tmp_path / "report" / "balance.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": ["rush"]}, "2 to 100 strategies"),
        ({"parts": 9}, "parts"),
        ({"matches": 1}, "matches"),
        ({"sensitivity_matches": 5}, "sensitivity_matches"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        agmen.balance(**options)
