"""Worlds from files, from a terrain and from the generator; their pictures and the command."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import agmen
from agmen.autopilot import World
from agmen.cli import build_app

VILLAGE = Path(agmen.__file__).parent / "data" / "village" / "village.toml"


@pytest.fixture
def village_with(tmp_path):
    def edit(old, new):
        path = Path(shutil.copytree(VILLAGE.parent, tmp_path / "village")) / VILLAGE.name
        assert old in VILLAGE.read_text()
        path.write_bytes(VILLAGE.read_text().replace(old, new).encode())
        return path

    return edit


def test_the_village_is_read_as_written():
    world = World.load(VILLAGE)
    assert world.location_names == ("square", "inn", "park")
    assert world.exits["square", "inn_door"] == ("inn", "door")
    assert world.places["park", "gate"] == (0, 8, 1, 5)
    assert world.seats.headings[0] == pytest.approx(-np.pi / 2)
    assert world.locations.tolist() == ["square"] * 30 + ["park"] * 15 + ["inn"]
    regular = world.characters[30].get_actions()
    assert (regular.chances["interesting_place"], regular.home) == (
        (40, 80),
        ("square", "blue_door"),
    )
    assert len({friend.id for friend in regular.friends} & set(range(31, 45))) == 2
    world.step(7200)
    assert world.characters[45].location == "inn"
    assert all(world.tallies()[name].completed for name in ("sit", "home", "to_friend"))


def test_a_windows_file_reads_the_same(village_with):
    path = village_with("\n", "\r\n")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert World.load(path).state_hash() == World.load(VILLAGE).state_hash()
    assert World.load(path, seed=1).state_hash() != World.load(VILLAGE).state_hash()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("cell_size = 0.5", "cellsize = 0.5", "locations.inn.cellsize; did you mean 'cell_size'"),
        ('"park.png"', '"parc.png"', "parc.png does not exist"),
        ('["inn", "door"]', '["inn", "dor"]', "did you mean 'door'"),
        ("[3, 11, 1, 1]", "[0, 11, 1, 1]", "'red_door' at (0.5, 11.5) is not on walkable ground"),
        ("sit = 120", "sat = 120", "action_sets.regular: unknown action 'sat'"),
        ("count = 15", "count = 15000", "characters in 'park'"),
        ("count = 15", "count = -1", "characters[2].count"),
        ('actions = "regular"', 'actions = "regulars"', "did you mean 'regular'"),
        ("seed = 0", "[settings]\nwalkspeed = 2", "did you mean 'walk_speed'"),
        ("seed = 0", "[settings]\navoidance = 2", "avoidance"),
        ("seed = 0", "seed = ", "line 3"),
    ],
)
def test_a_mistake_in_a_file_is_named(village_with, old, new, cause):
    with pytest.raises(ValueError, match=f"village.toml: .*{re.escape(cause)}"):
        World.load(village_with(old, new))


@pytest.mark.parametrize("population", [1000, 7000])
def test_a_town_is_sized_and_connected(population):
    world = World.town(population, seed=population)
    area = sum(np.isfinite(t.cost).sum() * t.cell_size**2 for t in world.terrains.values())
    assert population / area == pytest.approx(0.3, abs=0.05)
    assert world.characters.get_auto().sum() == population
    walker = world.characters[0]
    assert all(walker.move_to_place(place) for place in world.places)


@pytest.mark.parametrize("population", [0, 1, 2])
def test_tiny_populations_run(population):
    for world in (World.town(population), World.from_terrain(agmen.Terrain([[1, 1]]), population)):
        world.step(120)
        assert world.positions.shape == (population, 2)
        assert world.render(100).ndim == 3


def test_crossing_a_town_exit_is_seamless():
    world = World.town(600)
    steps = []
    for _ in range(900):
        positions, locations = world.positions, world.location_codes
        world.step()
        crossed = (
            (locations != world.location_codes) & (locations >= 0) & (world.location_codes >= 0)
        )
        steps.extend(np.hypot(*(world.positions - positions)[crossed].T))
    assert len(steps) > 10
    assert np.percentile(steps, 90) < 0.03  # One tick's walk; a few are moved clear of a doorpost.


def test_survey_coordinates_change_nothing():
    runs = []
    for origin in ((0, 0), (500_000, 5_000_000)):
        world = World.from_terrain(agmen.Terrain(np.ones((30, 30)), origin=origin), 20)
        world.step(300)
        runs.append((world.positions - origin, world.actions))
    assert runs[1][0] == pytest.approx(runs[0][0], abs=1e-3)
    assert runs[1][1].tolist() == runs[0][1].tolist()


def test_blocking_a_whole_town_harms_nothing():
    world = World.town(300)
    world.step(1800)
    for terrain in world.terrains.values():
        terrain.set_cost(np.s_[:, :], np.inf)
    world.step(3200)
    assert (set(world.locations), set(world.poses)) == ({""}, {"stay"})


def test_a_picture_shows_the_character_where_it_is():
    world = World(agmen.Terrain(np.ones((10, 20))))
    empty = world.render(200)
    world.add_character((15, 2))
    rows, columns = np.nonzero((world.render(200) != empty).any(axis=2))
    assert empty.shape == (100, 200, 3)
    assert (columns.mean(), rows.mean()) == pytest.approx((150, 20), abs=1)


def test_the_command_reports_and_writes_its_files(tmp_path):
    names = {"trajectories": "t.txt", "heat-map": "h.png", "video": "v.gif", "save": "s.agmen"}
    options = [f"--{option}={tmp_path / name}" for option, name in names.items()]
    result = CliRunner().invoke(
        build_app(), ["town", str(VILLAGE), "--seconds=2", "--size=200", *options]
    )
    assert result.exit_code == 0, result.exception
    assert re.search(r"decide .*other_place +\d+\.\d%", result.output, re.DOTALL)
    assert np.loadtxt(tmp_path / "t.txt")[:, 1].max() == 8
    with Image.open(tmp_path / "v.gif") as film, Image.open(tmp_path / "h.png") as heat:
        assert (film.n_frames, film.size) == (11, heat.size)
    assert World.load(tmp_path / "s.agmen").time == 2
