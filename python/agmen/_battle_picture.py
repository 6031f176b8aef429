"""Pictures of scenarios and battles."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from agmen._bounds import Bounds
from agmen._render import BLUE, GREEN, INK, RED, WATER, WHITE, Canvas
from agmen._scenario import UNIT_TYPES, Scenario

if TYPE_CHECKING:
    from agmen._battle import Battle

_GROUND = np.array(
    [(243, 237, 221), (221, 230, 200), (178, 204, 166), WATER, (134, 132, 134)], "u1"
)
_TEAMS = np.array([BLUE, RED], np.uint8)
_MOST_RINGS = 40


def draw_scenario(scenario: Scenario, size: int) -> NDArray[np.uint8]:
    """The map with its halves and every waypoint."""
    settings = scenario.to_dict()
    canvas, bounds = _ground(settings, 1, size)
    for team, camp in enumerate(settings["teams"]):
        canvas.heat(settings["halves"] == team, _TEAMS[team], bounds, 1, 0.12, smooth=False)
        banks = [crossing["banks"][team] for crossing in settings["crossings"]]
        canvas.discs([*banks, camp["front"]], 0, _TEAMS[team], min_radius=4)
        canvas.labels([camp["base"], camp["front"]], ["base", "front"], _TEAMS[team])
    _landmarks(canvas, settings, 1)
    centers = [crossing["center"] for crossing in settings["crossings"]]
    canvas.rings(centers, 0, INK, min_radius=5)
    canvas.labels(centers[:1], ["main crossing"])
    return canvas.pixels


def draw_battle(
    battle: Battle, size: int, influence: bool, clusters: bool, view: Bounds | None
) -> NDArray[np.uint8]:
    """Units over the map, with who holds which ground and a ring round the larger clusters."""
    settings = battle.scenario.to_dict()
    canvas, _ = _ground(settings, battle.cell_size, size, view)
    if influence:
        cell = min(max(int(1 / canvas.scale), 1), 16)
        for team in (0, 1):
            grid = battle.influence(team, cell_size=cell)
            covered = (0, 0, grid.shape[1] * cell, grid.shape[0] * cell)
            canvas.heat(grid, _TEAMS[team], covered, 1, 0.26)
    _landmarks(canvas, settings, battle.cell_size)
    positions, teams = battle.positions, battle.teams
    if clusters:
        for team in (0, 1):
            _ring_clusters(canvas, positions[teams == team], battle.clusters(team), _TEAMS[team])
    _units(canvas, positions, _TEAMS[teams], battle.types)
    counts, health = np.bincount(teams, minlength=2), battle.base_hp / battle.full_base_hp
    if min(canvas.width, canvas.height) >= 300:
        canvas.caption(f"{battle.time:.0f} s")
        canvas.legend(
            {
                f"{team}: {counts[team]:,} units, base {health[team]:.0%}": _TEAMS[team]
                for team in (0, 1)
            }
        )
    return canvas.pixels


def _ground(
    settings: dict[str, Any], cell_size: float, size: int, view: Bounds | None = None
) -> tuple[Canvas, Bounds]:
    height, width = settings["map"].shape
    bounds = (0, 0, width * cell_size, height * cell_size)
    canvas = Canvas(bounds if view is None else view, size)
    canvas.image(_GROUND[settings["map"]], bounds)
    return canvas, bounds


def _landmarks(canvas: Canvas, settings: dict[str, Any], cell_size: float) -> None:
    scale = settings["scale"] * cell_size
    bases = np.array([team["base"] for team in settings["teams"]]) * cell_size
    canvas.rings(bases, settings["rules"]["base_zone"] * scale, _TEAMS, width=1, opacity=0.6)
    canvas.boxes(np.hstack([bases - 1.2 * scale, bases + 1.2 * scale]), _TEAMS)
    points = np.reshape(settings["healing_points"], (-1, 2)) * cell_size
    canvas.rings(points, settings["rules"]["heal_radius"] * scale, GREEN)
    for arm in np.eye(2) * scale:
        canvas.lines(points - arm, points + arm, GREEN, 2.5)


def _ring_clusters(
    canvas: Canvas, points: NDArray[np.float64], labels: NDArray[np.int32], color: NDArray[np.uint8]
) -> None:
    """Outline the larger ones by their outermost units in 32 directions."""
    sizes = np.bincount(labels)
    angles = np.linspace(0, 2 * math.pi, 33)
    directions = np.c_[np.cos(angles), np.sin(angles)]
    margin = max(1.3, 4 / canvas.scale)
    for label in np.argsort(-sizes, kind="stable")[:_MOST_RINGS]:
        if sizes[label] >= max(2, len(points) / 200):
            members = points[labels == label]
            outermost = members[(members @ directions.T).argmax(axis=0)]
            canvas.path(outermost + directions * margin, color, 1.2, 0.8)


def _units(
    canvas: Canvas, points: NDArray[np.float64], colors: NDArray[np.uint8], types: NDArray[np.int32]
) -> None:
    """Where there is room: melee plain, ranged with a dot, scouts small, artillery with a cross."""
    if canvas.scale < 4:
        canvas.discs(points, 0.5, colors)
        return
    is_type = {name: types == index for index, name in enumerate(UNIT_TYPES)}
    # From afar units are drawn larger than life; close up that would merge a crowd into one blot.
    radius = max(0.42, min(0.65, 5 / canvas.scale))
    radii = np.where(is_type["scout"], 0.7, 1) * radius
    canvas.discs(points, radii, colors)
    if canvas.scale >= 10:
        canvas.rings(points, radii, WHITE, 0.8, opacity=0.8)
    canvas.discs(points[is_type["ranged"]], 0.4 * radius, WHITE)
    guns = points[is_type["artillery"]]
    for arm in 0.45 * radius * np.array([[1, 1], [1, -1]]):
        canvas.lines(guns - arm, guns + arm, WHITE, 1.2)
