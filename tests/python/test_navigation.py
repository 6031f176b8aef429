import io
import pickle
import signal

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from scipy.sparse.csgraph import dijkstra

import agmen
from agmen import Terrain
from agmen.benchmarks import smoothing
from agmen.benchmarks.navigation import MOVING_AI_MAPS, read_problems, scipy_graph
from agmen.navigation import Lrta, spread_influence

INF = np.inf
seeds = st.integers(0, 2**32)


def generated(seed):
    random = np.random.default_rng(seed)
    cost = random.choice([1, 1, 1, 2.5, INF], random.integers(2, 12, 2)).repeat(2, 0).repeat(3, 1)
    cost[0, 0] = 1
    return Terrain(cost, 0.5, (500_000, 5_000_000))


def cells_of(terrain, points):
    x, y = ((points - terrain.origin) // terrain.cell_size).astype(int).T
    return y * terrain.shape[1] + x


def walled():
    cost = np.ones((9, 9))
    cost[:8, 4] = INF
    return Terrain(cost)


@pytest.mark.parametrize("name", MOVING_AI_MAPS)
def test_every_usable_moving_ai_problem(data_file, name):
    terrain = Terrain.load(data_file(f"movingai/{name}.map"))
    problems = data_file(f"movingai/{name}.map.scen")
    starts, goals, lengths = read_problems(problems, terrain.cost)
    rows = len(problems.read_text().strip().splitlines()) - 1
    assert len(lengths) == rows - (22 if name == "gnollwood" else 0)
    routes = terrain.routes(starts + 0.5, goals + 0.5)
    np.testing.assert_allclose(routes.costs, lengths, rtol=0, atol=0.01)
    assert routes[-1].length == pytest.approx(lengths[-1], abs=0.01)
    x, y = starts[-1]
    assert terrain.flow_field(goals[-1]).distance[y, x] == pytest.approx(lengths[-1], abs=0.01)


@given(seeds)
def test_fields_routes_and_regions_agree_with_scipy(seed):
    terrain = generated(seed)
    points = terrain.free_points(12, seed, radius=0)
    cells = cells_of(terrain, points)
    expected = dijkstra(scipy_graph(terrain.cost), indices=cells[:3]) * terrain.cell_size
    np.testing.assert_allclose(terrain.flow_field(points[:3]).distance.ravel(), expected.min(0))
    np.testing.assert_allclose(terrain.routes(points, points[0]).costs, expected[0, cells], 1e-6)
    assert (terrain.reachable(points, points[0]) == np.isfinite(expected[0, cells])).all()
    labels, _ = ndimage.label(np.isfinite(terrain.cost))
    regions = terrain.regions()
    assert len(set(zip(labels.flat, regions.flat, strict=True))) == len(np.unique(labels))
    assert regions.max() + 1 == labels.max()
    assert (np.diff(np.bincount(regions[regions >= 0])) <= 0).all()


@given(seeds)
def test_spread_influence_is_by_path_cost(seed):
    terrain = generated(seed)
    points, strength = terrain.free_points(3, seed, radius=0), np.array([2, -1, 3])
    costs = dijkstra(scipy_graph(terrain.cost).T, indices=cells_of(terrain, points)) / 2
    shares = np.where(costs <= 4.1, strength[:, None] / (1 + costs), 0)
    for combine, expected in [("sum", shares.sum(0)), ("max", shares.max(0, initial=0))]:
        grid = spread_influence(terrain, points, strength, 4.1, "inverse", combine)
        np.testing.assert_allclose(grid.ravel(), expected, atol=1e-5)


@pytest.mark.parametrize("falloff", ["linear", "inverse", "gaussian", "constant"])
def test_spread_influence_fades_as_straight_influence_does(falloff):
    spread = spread_influence(Terrain(np.ones((1, 20))), [(3.5, 0.5)], 2, 7.5, falloff)
    straight = agmen.influence([(3.5, 0.5)], 2, (1, 20), 7.5, falloff)
    np.testing.assert_allclose(spread, straight, atol=1e-5)


def test_directions_lead_to_the_goal():
    field = pickle.loads(pickle.dumps(walled().flow_field((8.5, 0.5))))
    x, y, walked = 0, 0, 0.0
    while field.direction[y, x].any():
        dx, dy = np.sign(field.direction[y, x]).astype(int)
        x, y, walked = x + dx, y + dy, walked + np.hypot(dx, dy)
    assert (x, y, walked) == (8, 0, pytest.approx(field.distance[0, 0]))


def test_routes_follow_edits():
    terrain, ends = walled(), ((0.5, 0.5), (8.5, 0.5))
    assert terrain.route(*ends).cost > 20
    terrain.set_cost((8, 4), INF)
    assert terrain.route(*ends) is None is terrain.smooth_route(*ends)
    assert list(terrain.routes(*ends)) == [None]
    terrain.set_cost((0, 4), 1)
    assert terrain.route(*ends).cost == 8 == terrain.smooth_route(*ends).cost
    assert terrain.smooth_route(*ends, radius=0.6) is None


def test_safe_routes_go_round_influence():
    terrain, ends = Terrain(np.ones((41, 41))), ((0.5, 20.5), (40.5, 20.5))
    threat = agmen.influence([(20.5, 20.5)], 50, terrain.shape, radius=8)
    exact = terrain.route(*ends, extra_cost=threat)
    smooth = terrain.smooth_route(*ends, extra_cost=threat)
    for route in (exact, smooth):
        assert 7 < shapely.LineString(route.points).distance(shapely.Point(20.5, 20.5)) < 10
    assert smooth.cost < exact.cost
    field = terrain.flow_field(ends[1], extra_cost=threat)
    assert exact.cost == pytest.approx(field.distance[20, 0])
    assert terrain.route(*ends).cost == 40


@pytest.mark.parametrize(
    "terrain",
    [
        smoothing.scattered_blocks(0.25, 0),
        smoothing.scattered_blocks(2, 1),
        smoothing.scattered_polygons(2),
    ],
)
def test_smooth_routes_are_near_the_shortest(terrain):
    ratios = smoothing.detours(terrain, 0.2, 25)
    assert ratios.min() > 0.999
    assert ratios.mean() < 1.03
    assert ratios.max() < 1.10


@pytest.mark.parametrize("degrees", range(0, 91, 9))
def test_a_half_metre_gate_at_any_angle(degrees):
    barrier = shapely.box(-3, -0.5, 3, 0.5) - shapely.box(-0.25, -1, 0.25, 1)
    floor = shapely.affinity.rotate(shapely.box(-2, -2, 2, 2) - barrier, degrees, (0, 0))
    line = shapely.affinity.rotate(shapely.LineString([(-1, -1.5), (-1, 1.5)]), degrees, (0, 0))
    terrain = Terrain.from_wkt(floor)
    route = terrain.smooth_route(*line.coords, radius=0.2)
    assert shapely.LineString(route.points).distance(floor.boundary) > 0.199
    assert terrain.smooth_route(*line.coords, radius=0.26) is None


def test_no_route_crosses_a_wall_thinner_than_a_cell():
    wall = shapely.LineString([(1, -1), (2, 4)]).buffer(0.001)
    terrain = Terrain.from_wkt(shapely.box(0, 0, 3, 3) - wall)
    points = terrain.free_points(500, radius=0.002)
    same_side = points[:, 0] < 1.2 + points[:, 1] / 5
    for radius in (0, 0.2):
        assert (terrain.reachable(points, (0.5, 1), radius) == same_side).all()


def test_lrta_learns_the_cheapest_route():
    terrain, goal = walled(), (8.5, 0.5)
    lrta, truth = Lrta(terrain, goal), terrain.flow_field(goal).distance
    trips = []
    for _ in range(30):
        before, walk = lrta.estimates, [(0.5, 0.5)]
        while len(steps := lrta.plan(walk[-1])):
            assert len(steps) <= 7
            walk.extend(steps)
        assert tuple(walk[-1]) == goal
        assert (before <= lrta.estimates).all()
        assert (lrta.estimates <= truth + 1e-9).all()
        trips.append(np.hypot(*np.diff(walk, axis=0).T).sum())
    assert trips[0] > trips[-1] == pytest.approx(truth[0, 0])
    terrain.set_cost((8, 4), INF)
    assert len(lrta.plan((0.5, 0.5))) == 0


def test_a_pickled_lrta_remembers_what_it_learned():
    lrta = Lrta(walled(), (8.5, 0.5))
    untaught = lrta.estimates
    lrta.plan((0.5, 0.5), 50)
    twin = pickle.loads(pickle.dumps(lrta))
    assert (twin.estimates > untaught).any()
    np.testing.assert_array_equal(twin.plan((0.5, 0.5), 50), lrta.plan((0.5, 0.5), 50))
    np.testing.assert_array_equal(twin.estimates, lrta.estimates)


def test_a_signal_handler_cannot_search_in_the_middle_of_a_search():
    terrain = Terrain(np.random.default_rng(0).uniform(1, 4, (600, 600)))
    previous = signal.signal(signal.SIGALRM, lambda *_: terrain.route((0, 0), (9, 9)))
    try:
        with pytest.raises(RuntimeError, match="middle of another"):
            terrain.route((0, 0), (1, 1))
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            terrain.routes([(0, 0)] * 5000, (599, 599))
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_a_point_may_be_any_pair_of_numbers():
    terrain = walled()
    pairs = np.array([[1, 0, 2, 0]] * 2)
    points = [(1, 2), [1.0, 2], (np.float32(1), np.int8(2)), pairs[0, ::2], pairs[:1, ::2]]
    points += [pairs[0, ::2].astype(kind) for kind in (np.float64, np.uint8, ">f8", ">i8")]
    for point in points:
        assert terrain.route(point, (0, 0)).points[0].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda t: t.route((4.5, 0.5), (0, 0)), r"start at \(4.5, 0.5\) is inside a wall"),
        (lambda t: t.routes((0, 0), [(1, 1), (99, 1)]), r"goal\[1\] .* outside the terrain"),
        (lambda t: t.smooth_route((0, np.nan), (1, 1)), "start"),
        (lambda t: t.routes([(0, 0)] * 2, [(0, 0)] * 3), "2 starts but 3 goals"),
        (lambda t: t.smooth_route((1, 1), (2, 2), -1), "radius"),
        (lambda t: t.smooth_route((1, 1), (2, 2), 1e9), "over the limit"),
        (lambda t: t.flow_field([]), "at least one"),
        (lambda t: t.flow_field((1, 1), extra_cost=np.ones(3)), "extra_cost must have shape"),
        (lambda t: t.flow_field((1, 1), extra_cost=-np.ones((9, 9))), "0 or more"),
    ],
)
def test_bad_questions_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(walled())


def test_results_draw_themselves():
    terrain, ends = walled(), ((0.5, 0.5), (8.5, 0.5))
    things = (
        terrain,
        terrain.route(*ends),
        terrain.smooth_routes(*ends),
        terrain.flow_field(ends[1]),
    )
    pictures = {thing._repr_png_() for thing in things}
    assert [Image.open(io.BytesIO(png)).size for png in pictures] == [(640, 640)] * 4
