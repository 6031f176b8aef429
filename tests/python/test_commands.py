"""What all the commands share."""

import json
import os
import subprocess
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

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
        ("town --video nowhere/film.gif", "folder does not exist"),
    ],
)
def test_outputs_are_checked_before_any_work(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (10, 10), "white").save("map.png")
    with pytest.raises((ValueError, OSError), match=message):
        CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert [path.name for path in tmp_path.iterdir()] == ["map.png"]


def test_a_terminal_may_take_only_ascii(tmp_path):
    run = {"machine": {}, "results": {"flow": [{"case": "512²", "ours": 1, "unit": "ms"}]}}
    (tmp_path / "run.json").write_text(json.dumps(run))
    command = [sys.executable, "-m", "agmen", "bench", "--load", tmp_path / "run.json"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"512\xb2" in shown
