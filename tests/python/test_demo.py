from PIL import Image
from typer.testing import CliRunner

import agmen
from agmen.cli import build_app


def test_the_demo_reports_and_writes_its_pictures(tmp_path):
    folder = tmp_path / "new" / "demo"
    run = CliRunner().invoke(
        build_app(), ["demo", "--quick", f"--out={folder}"], catch_exceptions=False
    )
    assert run.output.count("of the 16.7 ms budget") == 2
    assert "unseen matches (95% interval" in run.output
    assert agmen.Params.load(folder / "tuned.toml").changes
    for name in ("battle", "tuning", "town"):
        with Image.open(folder / f"{name}.png") as picture:
            assert picture.convert("L").entropy() > 0.5
