"""What all the commands share."""

import json
import os
import subprocess
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

import agmen
from agmen._progress import progress_bar
from agmen.cli import build_app


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("crowd map.png --picture map.png", "overwrite an input"),
        ("town map.png --heat-map map.png", "overwrite an input"),
        ("town map.png --save map.png", "overwrite an input"),
        ("battle map.png --bases 1 1 8 8 --picture map.png", "overwrite an input"),
        ("mission --json same --events same", "another output"),
        ("crowd map.png --video film.avi", "must end in .gif or .mp4"),
        ("validate --plot plot.doc", "must end in .png, .svg or .pdf"),
        (f"tune --out {300 * 'n'}.toml", "too long"),
        ("town --video nowhere/film.gif", "folder does not exist"),
    ],
)
def test_outputs_are_checked_before_any_work(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (10, 10), "white").save("map.png")
    with pytest.raises((ValueError, OSError), match=message):
        run(arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["map.png"]


def run(arguments):
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ('[locations.park]\nmap = "map.png"', "town in.toml --heat-map map.png"),
        ('map = "map.png"', "battle in.toml --picture map.png"),
    ],
)
def test_a_map_that_an_input_names_is_an_input(text, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (10, 10), "white").save("map.png")
    (tmp_path / "in.toml").write_text(text)
    with pytest.raises(ValueError, match="overwrite an input"):
        run(arguments)


def test_saving_a_scenario_replaces_no_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drawn = 40 * (";".join(40 * "1") + "\n")
    (tmp_path / "valley_map.csv").write_text(drawn)
    for _ in range(2):
        run("battle valley_map.csv --bases 5 20 35 20 --army 50 --save-scenario valley.toml")
    assert (tmp_path / "valley_map.csv").read_text() == drawn
    assert len(list(tmp_path.iterdir())) == 4
    saved = agmen.Scenario.load("valley.toml")
    assert (saved.map == 1).all()
    assert [team["cap"] for team in saved.to_dict()["teams"]] == [50, 50]


@pytest.mark.parametrize("drawing", ["--heat-map heat.png", "--video film.gif"])
def test_a_refused_town_leaves_earlier_trajectories(drawing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.txt").write_text("earlier")
    with pytest.raises(ValueError, match="size"):
        run(f"town --population 20 --trajectories old.txt {drawing} --size 0")
    assert (tmp_path / "old.txt").read_text() == "earlier"


@pytest.mark.parametrize("option", ["--params", ""])
def test_deeply_nested_toml_is_refused(option, tmp_path):
    (tmp_path / "deep.toml").write_text("a=" + 2000 * "[")
    with pytest.raises(ValueError, match=r"deep\.toml: .*nested"):
        run(f"battle {option} {tmp_path / 'deep.toml'}")


def test_a_progress_bar_leaves_redirected_output_where_it_goes(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar("Working", 1):
        print("kept")
    captured = capsys.readouterr()
    assert "Working" in captured.err
    assert captured.out == "kept\n"


def test_a_terminal_may_take_only_ascii(tmp_path):
    run = {"machine": {}, "results": {"flow": [{"case": "512²", "ours": 1, "unit": "ms"}]}}
    (tmp_path / "run.json").write_text(json.dumps(run))
    command = [sys.executable, "-m", "agmen", "bench", "--load", tmp_path / "run.json"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"512\xb2" in shown
