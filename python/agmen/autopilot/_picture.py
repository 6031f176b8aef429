"""Pictures of a world, with its locations laid out on one sheet."""

import copy
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from agmen import _render
from agmen._bounds import Bounds, as_bounds
from agmen._checks import look_up
from agmen._density import DensityMap
from agmen._render import Canvas

if TYPE_CHECKING:
    from agmen.autopilot._world import World

_GAP = 2.0  # Metres between locations that are placed automatically.
_SEAT = (190, 160, 120)
_ACTIVITIES = {
    "strolling": (_render.BLUE, ("other_place",)),
    "travelling": (_render.CYAN, ("near_location", "random_location", "interesting_place")),
    "sitting": (_render.GREEN, ("sit",)),
    "going home": (_render.AMBER, ("home",)),
    "meeting": (_render.RED, ("to_friend", "follow")),
    "looking": (_render.PURPLE, ("look_around",)),
}
_COLORS = {action: color for color, actions in _ACTIVITIES.values() for action in actions}


class Sheet:
    """All of a world's locations, or one, in a single plane."""

    def __init__(self, world: World, location: str | None = None) -> None:
        self.bounds_by_code = np.array([terrain.bounds for terrain in world.terrains.values()])
        self.shown = np.ones(len(world.location_names) + 1, bool)
        self.shown[-1] = False  # Code -1: hidden or unspawned.
        if location is None:
            self.offsets = _offsets(world, self.bounds_by_code)
        else:
            self.offsets = np.zeros((len(world.location_names), 2))
            self.shown = np.arange(len(self.shown)) == look_up(world._codes, location, "location")
        self.bounds_by_code += np.tile(self.offsets, 2)
        boxes = self.bounds_by_code[self.shown[:-1]]
        self.bounds: Bounds = (*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0))

    def place(self, codes: NDArray[Any], points: NDArray[np.float64]) -> tuple[Any, Any]:
        """Which of the points are on the sheet, and where those lie."""
        shown = self.shown[codes]
        return shown, points.compress(shown, 0) + self.offsets.take(codes[shown], 0)


def _offsets(world: World, bounds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Locations with no place of their own go in rows below the others."""
    offsets = np.array(
        [world._offsets.get(name, (np.nan,) * 2) for name in world.location_names], float
    )
    loose = np.isnan(offsets[:, 0])
    if loose.all():
        offsets[0], loose[0] = 0, False
    placed = bounds[~loose] + np.tile(offsets[~loose], 2)
    sizes = bounds[:, 2:] - bounds[:, :2]
    left, top = placed[:, 0].min(), placed[:, 1].min()
    x, bottom = placed[:, 2].max() + _GAP, placed[:, 3].max()
    right = left + 1.6 * math.sqrt((sizes + _GAP).prod(axis=1).sum())
    for code in np.flatnonzero(loose):
        if x + sizes[code, 0] > right:
            x, top = left, bottom + _GAP
        offsets[code] = (x, top) - bounds[code, :2]
        x, bottom = x + sizes[code, 0] + _GAP, max(bottom, top + sizes[code, 1])
    return offsets


class Backdrop:
    """The map without its characters, drawn once for any number of frames."""

    def __init__(self, world: World, size: int, location: str | None, view: Bounds | None) -> None:
        self.sheet = sheet = Sheet(world, location)
        self._canvas = canvas = Canvas(view or sheet.bounds, size)
        seats = world._seats()
        codes = [world._codes[name] for name, _ in world._colors]
        rects = np.reshape([*map(world.places.get, world._colors)], (-1, 4))
        shown, corners = sheet.place(np.array(codes, int), rects[:, :2])
        colors = np.reshape([*world._colors.values()], (-1, 3))
        canvas.boxes(np.hstack([corners, corners + rects[shown, 2:]]), colors[shown])

        # Locations may overlap, so a wall shows only where none of them can be walked on.
        ground = Canvas(view or sheet.bounds, size, background=(0, 0, 0))
        for code, terrain in enumerate(world.terrains.values()):
            if sheet.shown[code]:
                bounds = tuple(sheet.bounds_by_code[code])
                ground.heat(np.isfinite(terrain.cost), _render.WHITE, bounds, 1, 1, smooth=False)
        share = ground.pixels / np.float32(255)
        canvas.pixels[:] = canvas.pixels * share + np.array(_render.WALL) * (1 - share) + 0.5
        canvas.discs(sheet.place(seats[:, 0].astype(int), seats[:, 1:3])[1], 0.3, _SEAT, 0.3)

    def canvas(self) -> Canvas:
        """A copy to draw on."""
        return copy.deepcopy(self._canvas)


def draw_world(
    world: World, size: int, location: str | None, view: Bounds | None
) -> NDArray[np.uint8]:
    """The picture behind ``World.render``."""
    view = None if view is None else as_bounds(view, "view")
    versions = [terrain.version for terrain in world.terrains.values()]
    key = size, location, view, versions, len(world._colors), world._seat_count()
    if world._backdrop is None or world._backdrop[0] != key:
        world._backdrop = key, Backdrop(world, size, location, view)
    backdrop = world._backdrop[1]
    canvas: Canvas = backdrop.canvas()

    shown, points = backdrop.sheet.place(world.location_codes, world.positions)
    palette = np.array(
        [*(_COLORS.get(name, _render.PINK) for name in world.action_names), _render.GREY]
    )
    colors = palette.astype(np.uint8).take(world.action_codes[shown], 0)
    canvas.discs(points, world.radius, colors, min_radius=0.5)
    if canvas.scale * world.radius > 2.5:
        headings = world.headings[shown]
        noses = points + 1.3 * world.radius * np.column_stack([np.cos(headings), np.sin(headings)])
        canvas.lines(points, noses, _render.INK, 1)
    if size >= 400:
        canvas.legend({name: color for name, (color, _) in _ACTIVITIES.items()})
        canvas.caption(f"{len(world.characters):,} characters, {world.time:.0f} s")
        canvas.scale_bar()
    return canvas.pixels


class HeatMap:
    """Mean characters per m², over the moments at which ``add`` is called."""

    def __init__(
        self, world: World, size: int = 900, location: str | None = None, view: Bounds | None = None
    ) -> None:
        self._world = world
        self._backdrop = Backdrop(world, size, location, view)
        bounds = self._backdrop.sheet.bounds if view is None else view
        self._density = DensityMap(bounds, 1.0, size // 2)

    def add(self) -> None:
        """Count the characters where they are now."""
        _, points = self._backdrop.sheet.place(self._world.location_codes, self._world.positions)
        self._density.add(points)

    def render(self) -> NDArray[np.uint8]:
        """The map tinted by the density, as an RGB array."""
        canvas, density = self._backdrop.canvas(), self._density.mean()
        limit = float(np.percentile(density[density > 0], 99.5)) if density.any() else 1.0
        canvas.heat(density, _render.RED, self._density.bounds, limit, 0.95)
        canvas.legend({f"{limit:.2g} characters per square metre": _render.RED})
        canvas.scale_bar()
        return canvas.pixels
