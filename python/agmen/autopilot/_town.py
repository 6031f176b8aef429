"""The generated town: a grid of districts, each with streets round nine blocks.

All its locations share one system of coordinates. Neighbours overlap in a strip across each street
and door, where an exit hands a walker from one to the other without moving it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from agmen._checks import wrapped_seed
from agmen._terrain import Terrain
from agmen.autopilot._actions import standard_actions
from agmen.autopilot._furnish import draw_friends, require_population
from agmen.autopilot._stores import Home

if TYPE_CHECKING:
    from agmen.autopilot._world import World


CELL = 0.25
DENSITY = 0.3  # Characters per walkable m².
_COLORS = {"park": "#c5dfae", "square": "#e9dcc0", "hall": "#f3d9c4"}
_SIDES = {"east": (1, 0), "west": (-1, 0), "south": (0, 1), "north": (0, -1)}
_MAX_DISTRICTS = 100  # Beyond that they grow, which keeps the table of exits small.
_MIN_SCALE = 0.4

# Metres, at scale 1.
_DISTRICT_AREA = 10_700  # Walkable m².
# Routes gather in the middle of a district, so that is where the avenues and the square are.
_LANE, _AVENUE, _BLOCK = (5.0, 6.0), (12.0, 14.0), (20.0, 27.0)
_WIDTHS = (_LANE, _BLOCK, _AVENUE, _BLOCK, _AVENUE, _BLOCK, _LANE)
_BORDER_WIDTH = 7.0
_HALL_DOOR_WIDTH = 7.0
# Metres, at any scale.
_OVERLAP = 1.0
_EXIT_DEPTH = 1.5  # Less than both overlaps, so that a body fits anywhere in it.
_HALL_WALL = 1.0
_HOUSE_WIDTH = 6.0
_FURNITURE_PITCH = 3.75
_SEAT_PITCH = 0.6


class Box(NamedTuple):
    """A rectangle in metres."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Box:
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def center(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def rect(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right - self.left, self.bottom - self.top

    def grown(self, margin: float) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def middle_of(self, side: tuple[int, int]) -> tuple[float, float]:
        (x, y), (_, _, width, height) = self.center, self.rect
        return x + side[0] * width / 2, y + side[1] * height / 2


@dataclass
class Lot:
    """A location while it is being laid out."""

    name: str
    bounds: Box
    places: dict[str, tuple[Box, str | None]] = field(default_factory=dict)
    exits: dict[str, tuple[str, str]] = field(default_factory=dict)
    seats: list[tuple[float, float, float]] = field(default_factory=list)
    doors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        _, _, width, height = self.bounds.rect
        self.walkable = np.zeros((round(height / CELL), round(width / CELL)), bool)

    def paint(self, box: Box, walkable: bool) -> None:
        cells = (np.array(box) - self.bounds[:2] * 2) / CELL
        left, top, right, bottom = np.maximum(np.floor(cells + 0.5), 0).astype(int)
        self.walkable[top:bottom, left:right] = walkable

    def terrain(self) -> Terrain:
        return Terrain(np.where(self.walkable, np.float32(1), np.inf), CELL, self.bounds[:2])


class Axis(NamedTuple):
    """How one row or column of districts is cut, as (from, to) in metres."""

    extent: tuple[float, float]
    streets: list[tuple[float, float]]
    blocks: list[tuple[float, float]]


def _axes(count: int, scale: float, random: np.random.Generator) -> Iterator[Axis]:
    start = 0.0
    for _ in range(count):
        widths = [random.uniform(*limits) for limits in _WIDTHS]
        snapped = np.round(np.array([_BORDER_WIDTH, *widths, _BORDER_WIDTH]) * scale * 2) / 2
        cuts = (start + np.cumsum(snapped)).tolist()
        spans = list(pairwise(cuts[:-1]))
        yield Axis((start, cuts[-1]), spans[0::2], spans[1::2])
        start = cuts[-1]


def _connect(
    a: Lot, b: Lot, name: str, at: tuple[float, float], way: tuple[int, int], width: float
) -> None:
    """Open a passage from ``a`` to ``b`` along ``way``, with a lane for each direction."""
    across = (way[1], -way[0])  # The side that walkers keep to.

    def strip(shift: float, breadth: float, depth: float) -> Box:
        size = (depth, breadth) if way[0] else (breadth, depth)
        return Box.around(at[0] + across[0] * shift, at[1] + across[1] * shift, *size)

    for source, target, side in ((a, b, 1), (b, a, -1)):
        source.paint(strip(0, width, 2 * _OVERLAP), True)
        lane = strip(side * width / 4, width / 2, _EXIT_DEPTH)
        leaving, arriving = f"{name} to {target.name}", f"{name} from {source.name}"
        source.places[leaving] = target.places[arriving] = lane, None
        source.exits[leaving] = target.name, arriving


def _furnish(
    lot: Lot, area: Box, obstacles: float, benches: float, random: np.random.Generator
) -> None:
    """Put trees or stalls, and benches, at these shares of the points of a lattice."""

    def lattice(low: float, high: float) -> list[float]:
        count = int((high - low) / _FURNITURE_PITCH)
        return [(low + high) / 2 + (i - (count - 1) / 2) * _FURNITURE_PITCH for i in range(count)]

    for x, y in product(lattice(area.left, area.right), lattice(area.top, area.bottom)):
        draw = random.random()
        if draw < obstacles:
            lot.paint(Box.around(x, y, 1, 1), False)
        elif draw < obstacles + benches:
            _add_bench(lot, x, y, area)


def _add_bench(lot: Lot, x: float, y: float, area: Box) -> None:
    """Three seats that face the middle of the area."""
    dx, dy = area.center[0] - x, area.center[1] - y
    heading = math.atan2(0, dx) if abs(dx) > abs(dy) else math.atan2(dy or 1, 0)
    for shift in (-_SEAT_PITCH, 0, _SEAT_PITCH):
        lot.seats.append((x - shift * math.sin(heading), y + shift * math.cos(heading), heading))


def _lay_out_square(district: Lot, block: Box) -> None:
    _, _, width, height = block.rect
    (x, y), fountain = block.center, min(width, height) / 12
    for sign in (-1, 1):
        district.paint(Box.around(x + sign * width / 7, y, fountain, fountain), False)
    ring = block.grown(-min(width, height) / 6)
    for (x, y), side in ((ring.middle_of(side), side) for side in _SIDES.values()):
        reach = int(min(width, height) / 4 / _FURNITURE_PITCH)
        for step in range(-reach, reach + 1):
            shift = step * _FURNITURE_PITCH
            _add_bench(district, x + side[1] * shift, y + side[0] * shift, block)


def _lay_out_hall(
    district: Lot, name: str, block: Box, scale: float, random: np.random.Generator
) -> Lot:
    hall = Lot(name, block)
    floor = block.grown(-_HALL_WALL)
    hall.paint(floor, True)
    hall.places["floor"] = Box.around(*block.center, *floor.rect[2:]), _COLORS["hall"]
    _furnish(hall, floor.grown(-1.5), 0, 0.6, random)
    for side_name, side in _SIDES.items():
        door = floor.middle_of(side)
        _connect(hall, district, f"{side_name} door", door, side, round(_HALL_DOOR_WIDTH * scale))
    return hall


def _add_doors(district: Lot, block: Box, sides: Any) -> None:
    for side in sides:
        x, y = block.grown(0.5).middle_of(side)
        count = max(1, int(block.rect[3 if side[0] else 2] / _HOUSE_WIDTH))
        for shift in (np.arange(count) - (count - 1) / 2) * _HOUSE_WIDTH:
            name = f"door {len(district.doors) + 1}"
            door = Box.around(x + side[1] * shift, y + side[0] * shift, 1, 1)
            district.places[name] = door, "#c9a27e"
            district.doors.append(name)


def _lay_out_district(
    name: str, across: Axis, down: Axis, scale: float, random: np.random.Generator
) -> list[Lot]:
    """The district, then its halls."""
    extent = Box(across.extent[0], down.extent[0], across.extent[1], down.extent[1])
    district = Lot(name, extent.grown(_OVERLAP))
    core = Box(across.streets[0][0], down.streets[0][0], across.streets[-1][1], down.streets[-1][1])
    district.paint(core, True)
    lots = [district]
    spans = product(across.blocks, down.blocks)
    west, north, south, east = random.permutation(["park", "park", "hall", "hall"])
    kinds = ("houses", west, "houses", north, "square", south, "houses", east, "houses")
    for kind, ((left, right), (top, bottom)) in zip(kinds, spans, strict=True):
        block = Box(left, top, right, bottom)
        if kind == "park":
            _furnish(district, block, 0.25, 0.75, random)
            _name_open_ground(district, kind, block)
        elif kind == "square":
            _lay_out_square(district, block)
            _name_open_ground(district, kind, block)
        else:
            district.paint(block, False)
            if kind == "hall":
                lots.append(
                    _lay_out_hall(district, f"{name} hall {len(lots)}", block, scale, random)
                )
            else:
                _add_doors(district, block, _SIDES.values())
    for left, right in across.blocks:
        _add_doors(district, Box(left, extent.top, right, core.top), [_SIDES["south"]])
        _add_doors(district, Box(left, core.bottom, right, extent.bottom), [_SIDES["north"]])
    for top, bottom in down.blocks:
        _add_doors(district, Box(extent.left, top, core.left, bottom), [_SIDES["east"]])
        _add_doors(district, Box(core.right, top, extent.right, bottom), [_SIDES["west"]])
    return lots


def _name_open_ground(district: Lot, kind: str, block: Box) -> None:
    number = sum(name.startswith(kind) for name in district.places) + 1
    district.paint(Box.around(*block.center, 1.5, 1.5), True)  # A place's centre is walkable.
    district.places[f"{kind} {number}"] = block, _COLORS[kind]


def _join_districts(
    a: Lot, b: Lot, border: float, streets: Any, way: tuple[int, int], reach: float
) -> None:
    for number, (low, high) in enumerate(streets, start=1):
        middle, width = (low + high) / 2, high - low
        at = (border, middle) if way[0] else (middle, border)
        for lot in (a, b):
            lot.paint(
                Box.around(*at, *((2 * reach, width) if way[0] else (width, 2 * reach))), True
            )
        _connect(a, b, f"street {number}", at, way, width)


def _lay_out(population: int, random: np.random.Generator) -> list[list[Lot]]:
    """The lots of each district."""
    area = population / DENSITY
    wanted = min(max(area / _DISTRICT_AREA, 1), _MAX_DISTRICTS)
    rows = int(math.sqrt(wanted))
    columns = round(wanted / rows)
    scale = max(math.sqrt(area / (rows * columns) / _DISTRICT_AREA), _MIN_SCALE)
    across, down = list(_axes(columns, scale, random)), list(_axes(rows, scale, random))
    grid = {
        (i, j): _lay_out_district(f"{chr(ord('A') + i)}{j + 1}", across[i], down[j], scale, random)
        for j, i in product(range(rows), range(columns))
    }
    reach = _BORDER_WIDTH * scale + 1
    for (i, j), (district, *_) in grid.items():
        if (i + 1, j) in grid:
            east = grid[i + 1, j][0]
            _join_districts(district, east, across[i].extent[1], down[j].streets, (1, 0), reach)
        if (i, j + 1) in grid:
            south = grid[i, j + 1][0]
            _join_districts(district, south, down[j].extent[1], across[i].streets, (0, 1), reach)
    return list(grid.values())


def _add_fixtures(world: World, lots: list[Lot]) -> None:
    for lot in lots:
        world._offsets[lot.name] = (0, 0)
        for name, (box, color) in lot.places.items():
            world.add_place(lot.name, name, box.rect, color=color)
        seats = np.reshape(lot.seats, (-1, 3))
        world.add_seats(lot.name, seats[:, :2], seats[:, 2])
    for lot in lots:
        for name, target in lot.exits.items():
            world.add_exit((lot.name, name), target)


def _shares(total: int, lots: list[Lot]) -> list[int]:
    """How many characters begin in each lot, in proportion to its area."""
    areas = [0, *accumulate(int(lot.walkable.sum()) for lot in lots)]
    return [high - low for low, high in pairwise(total * area // areas[-1] for area in areas)]


def _populate(
    world: World, districts: list[list[Lot]], population: int, random: np.random.Generator
) -> None:
    counts = iter(_shares(population, [lot for lots in districts for lot in lots]))
    terrains, actions = world.terrains, standard_actions()
    centers = np.array([lots[0].bounds.center for lots in districts])
    names = np.array([[lot.name for lot in lots] for lots in districts])
    for (district, *halls), center, own_names in zip(districts, centers, names, strict=True):
        first = len(world.characters)
        for lot in (district, *halls):
            seed = int(random.integers(2**63))
            world.add_characters(terrains[lot.name].free_points(next(counts), seed), lot.name)
        residents = world.characters[np.arange(first, len(world.characters))]
        count = len(residents)
        residents.set_actions(actions)
        homes: list[Home] = [
            *((district.name, door) for door in district.doors),
            *(hall.name for hall in halls),
        ]
        residents.set_homes(homes[i] for i in random.integers(len(homes), size=count))
        residents.set_friends(draw_friends(residents.ids, 3, random))
        nearby = np.argsort(np.square(centers - center).sum(axis=1), kind="stable")[:9]
        favourites = [random.choice(own_names, count), *random.choice(names[nearby, 0], (2, count))]
        residents.set_interesting_places(np.transpose(favourites))


def build_town[W: World](cls: type[W], population: int, seed: int, settings: dict[str, Any]) -> W:
    """Lay out a town for the population, move it in and turn its autopilot on."""
    require_population(population)
    random = np.random.default_rng(wrapped_seed(seed))
    districts = _lay_out(population, random)
    lots = [lot for district in districts for lot in district]
    world = cls({lot.name: lot.terrain() for lot in lots}, seed=seed, **settings)
    _add_fixtures(world, lots)
    world.prepare()
    _populate(world, districts, population, random)
    world.characters.set_auto(True)
    return world
