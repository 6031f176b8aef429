import copy
import pickle

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy.spatial import KDTree

from agmen import Crowd, Terrain

INF = np.inf
COST = np.array([[1, 1, INF], [1, INF, 1]])
MAP = "type octile\nheight 2\nwidth 3\nmap\n.S@\nGT.\n"
YARD = "POLYGON ((0 0, 10 0, 10 6, 0 6, 0 0), (4 1, 6 2, 5 5, 4 1))"
masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12), fill=st.nothing())


def load(folder, name, text, **options):
    (folder / name).write_bytes(text.encode())
    return Terrain.load(folder / name, **options)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.map", MAP),
        ("a.MAP", "\ufeff" + MAP.replace("\n", " \r\n") + "\r\n\r\n"),
        ("a.csv", "1,1,inf\n1,inf,1"),
        ("a.csv", "\ufeffGround floor;;\r\n\r\n1;1.0;Inf\r\n1;inf;1\r\n;;\r\n"),
        ("a.csv", 'a,b,c\n"1", "1", "inf",\n1,inf,1,\n'),
        ("a.csv", "1\t1\tinf\n1\tinf\t1\n\n"),
    ],
)
def test_text_maps_as_people_save_them(tmp_path, name, text):
    np.testing.assert_array_equal(load(tmp_path, name, text).cost, COST)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "LA", "I;16", "transparent"])
def test_png_modes(tmp_path, mode):
    grey = np.where(np.isinf(COST), 20, 240).astype(np.uint8)
    if mode == "I;16":
        image = Image.fromarray(grey.astype(np.uint16) * 257)
    elif mode == "transparent":
        image = Image.fromarray(np.dstack([0 * grey, 255 - grey]))
    else:
        image = Image.fromarray(grey).convert(mode, dither=Image.Dither.NONE)
    image.save(tmp_path / "a.png")
    np.testing.assert_array_equal(Terrain.load(tmp_path / "a.png").cost, COST)


def test_codes_are_given_costs(tmp_path):
    assert load(tmp_path, "a.map", MAP, costs={"S": 3}).cost[0].tolist() == [1, 3, INF]
    assert load(tmp_path, "a.csv", "0,1\n", costs={0: 2, 1: INF}).cost.tolist() == [[2, INF]]
    Image.fromarray(np.uint8([[[255, 0, 0], [0, 0, 9]]])).save(tmp_path / "a.png")
    assert Terrain.load(tmp_path / "a.png", costs={"red": 4, (0, 0, 9): 1}).cost.tolist() == [
        [4, 1]
    ]
    with pytest.raises(ValueError, match="unknown code #000009 at x=1, y=0"):
        Terrain.load(tmp_path / "a.png", costs={"red": 4})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.map", "", "the file is empty"),
        ("a.map", MAP.replace("GT.", "GT"), "line 6: 2 cells"),
        ("a.map", MAP.replace("GT.\n", ""), "1 rows"),
        ("a.map", MAP.replace("G", "x"), "unknown code 'x' at x=0, y=1"),
        ("a.map", MAP.replace("2", "999999999"), "over the limit"),
        ("a.csv", "1,1\n1\n", "line 2: 1 cells"),
        ("a.csv", "1,1\n1,wall\n", "line 2: 'wall' in column 2"),
        ("a.csv", "1,5;2\n", "decimals with a point"),
        ("a.csv", "0,1\n", "if the cells are codes"),
        ("a.csv", "title\n", "no rows of numbers"),
        ("a.png", "text", "not a readable PNG"),
        ("a.txt", "1", "must end in"),
        ("a.wkt", "POLYGON ((0 0, 1 0", "not valid WKT"),
        ("a.wkt", "POLYGON ((0 0, 1 1, 1 0, 0 1, 0 0))", "Self-intersection"),
        ("a.wkt", "LINESTRING (0 0, 1 1)", "got a LineString"),
        ("a.wkt", "POLYGON EMPTY", "empty"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        load(tmp_path, name, text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[np.nan]],), "cost must be"),
        (([[0]],), "cost must be"),
        (([1, 1],), "2D"),
        (([[]],), "at least one cell"),
        (([[1]], 0), "cell_size"),
        (([[1]], 1, (0, np.nan)), "origin"),
    ],
)
def test_bad_arrays_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Terrain(*arguments)


@given(masks)
def test_walls_and_wkt_enclose_exactly_the_open_cells(walkable):
    terrain = Terrain(np.where(walkable, 1, INF), 0.5, (3, -2))
    y, x = np.indices(walkable.shape)
    inside = shapely.contains_xy(shapely.from_wkt(terrain.wkt), 3.25 + x / 2, -1.75 + y / 2)
    np.testing.assert_array_equal(inside, walkable)
    middles, along = terrain.walls.mean(axis=1), np.diff(terrain.walls, axis=1)[:, 0]
    left = along[:, ::-1] * (-0.01, 0.01)
    assert terrain.contains(middles + left).all()
    assert not terrain.contains(middles - left).any()


def test_polygons_are_exact(tmp_path):
    terrain = load(tmp_path, "a.wkt", f"\ufeff{YARD}\r\n")
    area = shapely.from_wkt(YARD)
    points = np.random.default_rng(0).uniform(-1, 11, (20_000, 2))
    np.testing.assert_array_equal(terrain.contains(points), shapely.contains_xy(area, points))
    assert shapely.from_wkt(terrain.wkt).equals(area)
    assert len(terrain.walls) == 7


def test_polygons_are_edited_exactly():
    terrain, crate = Terrain.from_wkt(YARD), shapely.Polygon([(1, 1), (2.03, 1.2), (1.5, 2.71)])
    terrain.set_cost(np.s_[:, 180:], 3)
    terrain.set_cost(crate, INF)
    assert shapely.from_wkt(terrain.wkt).equals(shapely.from_wkt(YARD) - crate)
    terrain.set_cost(crate.wkt, 2)
    assert shapely.from_wkt(terrain.wkt).equals(shapely.from_wkt(YARD))
    assert terrain.cost[[30, 30, 10], [30, 190, 10]].tolist() == [2, 3, 1]
    terrain.set_cost(np.s_[:, 160], INF)
    assert terrain.route((1, 1), (9, 1)) is None


def test_a_refused_edit_changes_nothing():
    terrain = Terrain(COST)
    for where, cost in [(np.s_[0, :2], [2, -1]), (np.s_[5, 5], 1), (np.s_[0], [1, 2]), ("door", 1)]:
        with pytest.raises(ValueError):
            terrain.set_cost(where, cost)
    np.testing.assert_array_equal(terrain.cost, COST)
    assert terrain.version == 0


@pytest.mark.parametrize("original", [Terrain(COST, 2, (5, 5)), Terrain.from_wkt(YARD)])
def test_copies_are_whole_and_separate(original):
    original.regions()
    for other in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
        assert (type(other), other.wkt, other.bounds) == (Terrain, original.wkt, original.bounds)
        other.set_cost(np.s_[:], 7)
        assert other.cost[0, 0] == 7 != original.cost[0, 0]


def test_a_loaded_crowd_shares_its_terrain():
    crowd = copy.deepcopy(Crowd(Terrain(COST)))
    crowd.terrain.set_cost((0, 0), 5)
    assert crowd.terrain.cost[0, 0] == 5


@pytest.mark.parametrize("count", [0, 1, 100, 300])
@pytest.mark.parametrize("shift", [(0, 0), (500_000, 5_000_000)])
def test_free_points_touch_nothing(count, shift):
    area = shapely.transform(shapely.from_wkt(YARD), lambda points: points + shift)
    points = Terrain.from_wkt(area).free_points(count, seed=1, radius=0.2)
    assert points.shape == (count, 2)
    assert shapely.contains_xy(area.buffer(-0.199), points).all()
    assert not KDTree(points).query_pairs(0.3999)


def test_free_points_follow_the_seed_and_the_area():
    terrain = Terrain(np.ones((20, 20)))
    points = terrain.free_points(50, 3, within=np.s_[:, 15:])
    assert points[:, 0].min() >= 15
    np.testing.assert_array_equal(points, terrain.free_points(50, 3, within=np.s_[:, 15:]))
    assert (points != terrain.free_points(50, 4, within=np.s_[:, 15:])).all()
    with pytest.raises(ValueError, match="room for only"):
        terrain.free_points(10**7)
    with pytest.raises(ValueError, match="no walkable ground"):
        Terrain([[INF]]).free_points(1)
