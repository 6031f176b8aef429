import json
from importlib import import_module

import pytest
from PIL import Image
from typer.testing import CliRunner

from agmen.benchmarks import Result, _harness, race, tick_budget
from agmen.cli import build_app


def bench(*arguments):
    return CliRunner().invoke(build_app(), ["bench", *map(str, arguments)], catch_exceptions=False)


def test_a_peer_counts_only_if_it_ran_and_agrees():
    peers = {"good": lambda: 1, "wrong": lambda: 2, "absent": lambda: import_module("agmen.absent")}
    result = race("case", lambda: 1, peers, quick=True)
    assert result.peers["wrong"] == "results differ"
    assert result.peers["absent"] == "not installed"
    assert result.fastest_peer[0] == "good"


def test_the_lead_is_over_the_fastest_peer():
    assert Result("time", 2, "ms", {"a": 10, "b": 6}).fastest_peer == ("b", 3)
    assert Result("rate", 20, "/s", {"a": 10, "b": 5}, True).fastest_peer == ("a", 2)


def test_a_tick_counts_its_best_run(monkeypatch):
    clock = [0.0]
    runs = iter([[9, 2, 1], [1, 9, 1], [3, 3, 9]])

    def start():
        milliseconds = iter(next(runs))
        return lambda: clock.append(clock[-1] + next(milliseconds) / 1000)

    monkeypatch.setattr(_harness, "perf_counter", lambda: clock[-1])
    result = tick_budget("case", start, ticks=3)
    assert result.ours == pytest.approx(1.98)
    assert "worst 2," in result.note


def test_a_run_is_saved_charted_and_compared(tmp_path):
    before, after, chart = (tmp_path / name for name in ("a.json", "b.json", "chart.png"))
    shown = bench("clusters", "influence", "--quick", "--json", before, "--chart", chart)
    assert shown.exit_code == 0
    assert "SIMD" in shown.output and "SciPy" in shown.output
    with Image.open(chart) as picture:
        assert picture.width > 500

    run = json.loads(before.read_text())
    run["results"]["clusters"][0]["ours"] *= 2
    run["results"]["influence"][0]["case"] = "[bold]renamed"
    after.write_text(json.dumps(run), encoding="utf-8-sig")
    compared = bench("--load", after, "--compare", before).output
    assert compared.count("2.00x worse") == 1
    assert compared.count("only in one run") == 2
    assert "[bold]renamed" in compared


def test_every_call_of_the_survey_runs():
    kinds = ("crowd", "battle", "world", "sortie", "training", "env")
    shown = bench("crowd-scenes", *(f"{kind}-calls" for kind in kinds), "--quick").output
    assert "set_goals of one, 100 " in shown and " each; 10: " in shown


def test_mistakes_are_refused_before_measuring(tmp_path):
    (tmp_path / "other.json").write_text('{"machine": {}}')
    for arguments, cause in [
        (["clustres"], "'clusters'"),
        (["--chart", "chart.doc"], "chart.doc must end in"),
        (["--compare", tmp_path / "other.json"], "other.json.*results"),
    ]:
        with pytest.raises(ValueError, match=cause):
            bench(*arguments)
