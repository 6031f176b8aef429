"""The map of a sortie."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from agmen import _render
from agmen._bounds import Bounds, bounds_of
from agmen._render import BLUE, GREEN, GREY, INK, PURPLE, RED, Canvas
from agmen.il2._sortie import Sortie, Status
from agmen.il2._threat import Exposure
from agmen.il2.records import Belligerent, PointType, RoadPoint, RoutePoint

_OTHER_SIDES = (_render.AMBER, PURPLE, _render.CYAN, _render.BROWN, _render.PINK)
_COLORS = np.array([GREY, RED, BLUE, GREEN, *_OTHER_SIDES * 3], np.uint8)
_MARGIN = 5000
_MOST_LABELS = 60
_FULL_TINT = 2.5  # The square root of a threat.


def draw(
    sortie: Sortie, size: int, side: Belligerent | None, routes: Iterable[Exposure]
) -> NDArray[np.uint8]:
    routes = list(routes)
    corners = np.vstack([*sortie._extent, *(route.points for route in routes)])
    canvas = Canvas(_not_too_narrow(bounds_of(corners, _MARGIN)), size, y_up=True)
    sides = [Belligerent(number) for number in np.unique(sortie.sides).tolist() if number]
    for threatened in sides if side is None else [side]:
        enemies = [other for other in sides if other != threatened]
        threat = sortie.threat(threatened)
        color = _COLORS[enemies[0]] if len(enemies) == 1 else PURPLE
        canvas.heat(np.sqrt(threat.values), color, threat.bounds, _FULL_TINT, 0.4)
    _draw_routes(canvas, sortie)
    for route in routes:
        canvas.path(route.points, GREEN, 2.5)
    for owner in sides:
        _draw_clusters(canvas, sortie, owner)
    _draw_units(canvas, sortie)
    canvas.legend({owner.name: _COLORS[owner] for owner in sides})
    canvas.caption(
        f"{timedelta(seconds=round(sortie.time))}   tint: threat to aircraft   rings: clusters"
    )
    canvas.scale_bar()
    return canvas.pixels


def _not_too_narrow(bounds: Bounds) -> Bounds:
    left, low, right, high = bounds
    wider, higher = (
        max(0.7 * a - b, 0) / 2 for a, b in [(high - low, right - left), (right - left, high - low)]
    )
    return left - wider, low - higher, right + wider, high + higher


def _draw_routes(canvas: Canvas, sortie: Sortie) -> None:
    points, legs = _joined([chief.road for chief in sortie.mission.chiefs])
    canvas.lines(points[legs], points[legs + 1], _render.ROUGH, 1)
    routes = [flight.route for flight in sortie.mission.flights]
    points, legs = _joined(routes)
    colors = _COLORS[sortie.mission.flight_sides].repeat([*map(len, routes)], axis=0)
    canvas.lines(points[legs], points[legs + 1], colors[legs], 1.2, 0.7)
    canvas.discs(points, 0, colors, 1.8)
    attacks = np.flatnonzero([p.type is PointType.ground_attack for route in routes for p in route])
    _crosses(canvas, points[attacks], colors[attacks], [(7, 0), (0, 7)])


def _joined(
    paths: Sequence[Sequence[RoadPoint | RoutePoint]],
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The points of all the paths, and the indices of those that a leg starts from."""
    points = np.array([point.pos[:2] for path in paths for point in path]).reshape(-1, 2)
    owners = np.arange(len(paths)).repeat([*map(len, paths)])
    return points, np.flatnonzero(owners[:-1] == owners[1:])


def _draw_clusters(canvas: Canvas, sortie: Sortie, side: Belligerent) -> None:
    clusters = sortie.clusters(side)
    members = clusters.labels >= 0
    labels = clusters.labels[members]
    radii = np.zeros(len(clusters))
    np.maximum.at(
        radii, labels, np.hypot(*(sortie.positions[members] - clusters.centers[labels]).T)
    )
    canvas.rings(clusters.centers, radii + 5 / canvas.scale, _COLORS[side] * 0.6, 1)


def _draw_units(canvas: Canvas, sortie: Sortie) -> None:
    positions, status, colors = sortie.positions, sortie.status, _COLORS[sortie.sides]
    ground = np.isin(status, [Status.ground, Status.rolling, Status.landed])
    flying = status == Status.airborne
    canvas.discs(positions[ground], 0, colors[ground], 1.6)
    _crosses(canvas, positions[status == Status.destroyed], np.array(INK), [(3, 3), (3, -3)])
    canvas.arrows(positions[flying], sortie.facings[flying], colors[flying] * 0.75)
    flights = sortie.mission.flights[:_MOST_LABELS]
    shown = [unit for flight in flights for unit in _first_live(sortie.units(flight.id), status)]
    names = [name.encode("ascii", "replace").decode() for name in sortie.ids[shown]]
    canvas.labels(positions[shown], names, colors[shown], 12)


def _first_live(units: NDArray[np.int64], status: NDArray[np.uint8]) -> NDArray[np.int64]:
    return units[(status[units] > Status.absent) & (status[units] < Status.landed)][:1]


def _crosses(
    canvas: Canvas,
    points: NDArray[np.float64],
    color: NDArray[np.generic],
    arms: list[tuple[int, int]],
) -> None:
    for arm in np.array(arms) / canvas.scale:
        canvas.lines(points - arm, points + arm, color, 1.5)
