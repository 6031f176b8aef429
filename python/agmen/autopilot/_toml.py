"""Worlds from TOML files."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from agmen import _core
from agmen._checks import look_up, wrapped_seed
from agmen._files import naming
from agmen._schema import Table, read_toml
from agmen._terrain import Terrain
from agmen.autopilot._actions import Actions, standard_actions
from agmen.autopilot._furnish import draw_friends

if TYPE_CHECKING:
    from agmen.autopilot._characters import Group
    from agmen.autopilot._world import World

Point = tuple[float, float]
Range = float | tuple[float, float]


class Place(Table):
    rect: tuple[float, float, float, float]
    color: str | None = None
    exit_to: tuple[str, str] | None = None
    banned: bool = False


class Seat(Table):
    position: Point
    heading: float = 0  # Degrees.
    usable: bool = True


class Location(Table):
    map: str
    cell_size: Annotated[float, Field(gt=0)] = 0.25
    origin: Point | None = None
    drawn_at: Point | None = None
    places: dict[str, Place] = Field(default={})
    seats: list[Seat] = Field(default=[])


class ActionSet(Table):
    chances: dict[str, Range] = Field(default={})
    cooldowns: dict[str, float] = Field(default={})
    random_params: dict[str, Range] = Field(default={})
    allow: list[str] = Field(default=[])
    block: list[str] = Field(default=[])


class Characters(Table):
    count: Annotated[int, Field(ge=0, le=_core.MAX_CHARACTERS)] = 1
    location: str | None = None
    position: Point | None = None
    actions: str | None = None
    interesting_places: list[str] = Field(default=[])
    home: str | tuple[str, str] | None = None
    friends: Annotated[int, Field(ge=0, le=100)] = 0
    auto: bool = True


class WorldFile(Table):
    seed: int = 0
    settings: dict[str, int | float | str] = Field(default={})
    locations: dict[str, Location]
    action_sets: dict[str, ActionSet] = Field(default={})
    characters: list[Characters] = Field(default=[])


def read_world[W: World](cls: type[W], path: Path, seed: int | None) -> W:
    """Build the world that a TOML file describes. Maps are found relative to the file."""
    file = read_toml(path, WorldFile)
    seed = file.seed if seed is None else seed
    with naming(path):
        if "seed" in file.settings:
            raise ValueError("seed belongs at the top of the file, not in [settings]")
        terrains = {name: _terrain(path.parent, each) for name, each in file.locations.items()}
        settings: dict[str, Any] = file.settings
        world = cls(terrains, seed=seed, **settings)
        _add_fixtures(world, file.locations)
        world.prepare()
        sets = {}
        for name, table in file.action_sets.items():
            with naming(f"action_sets.{name}"):
                sets[name] = _action_set(table)
        _populate(world, file.characters, sets, np.random.default_rng(wrapped_seed(seed)))
    return world


def _terrain(folder: Path, location: Location) -> Terrain:
    path = folder / location.map.replace("\\", "/")
    if not path.is_file():
        raise ValueError(f"the map {path} does not exist")
    return Terrain.load(path, location.cell_size, origin=location.origin)


def _add_fixtures(world: World, locations: dict[str, Location]) -> None:
    for name, location in locations.items():
        if location.drawn_at is not None:
            world._offsets[name] = location.drawn_at
        with naming(f"locations.{name}"):
            for place_name, place in location.places.items():
                world.add_place(name, place_name, place.rect, color=place.color)
            for seat in location.seats:
                world.add_seats(name, seat.position, math.radians(seat.heading), usable=seat.usable)
    for name, location in locations.items():
        for place_name, place in location.places.items():
            with naming(f"locations.{name}.places.{place_name}"):
                if place.exit_to is not None:
                    world.add_exit((name, place_name), place.exit_to)
                if place.banned:
                    world.ban_exit(name, place_name)


def _bounds(value: Range) -> tuple[float, float]:
    return value if isinstance(value, tuple) else (value, value)


def _action_set(table: ActionSet) -> Actions:
    actions = standard_actions()
    for name, chance in table.chances.items():
        actions.set_chance(name, *_bounds(chance))
    for name, seconds in table.cooldowns.items():
        actions.set_cooldown(name, seconds)
    for name, bounds in table.random_params.items():
        actions.set_random_param(name, *_bounds(bounds))
    actions.allow, actions.block = table.allow, table.block
    return actions


def _place_characters(world: World, tables: list[Characters], seed: int) -> list[Group]:
    """Those without a position get free points, drawn together so that none overlap."""
    scattered: dict[str, int] = {}
    for table in tables:
        if table.location is not None and table.position is None:
            scattered[table.location] = scattered.get(table.location, 0) + table.count
    terrains, points = world.terrains, {}
    for name, count in scattered.items():
        with naming(f"characters in {name!r}"):
            points[name] = look_up(terrains, name, "location").free_points(count, seed)
    groups = []
    for number, table in enumerate(tables, start=1):
        positions: Any = table.count
        if table.position is not None:
            positions = np.tile(table.position, (table.count, 1))
        elif table.location is not None:
            positions, points[table.location] = np.split(points[table.location], [table.count])
        with naming(f"characters, table {number}"):
            groups.append(world.add_characters(positions, table.location))
    return groups


def _populate(
    world: World, tables: list[Characters], sets: dict[str, Actions], random: np.random.Generator
) -> None:
    groups = _place_characters(world, tables, int(random.integers(2**63)))
    for number, (table, group) in enumerate(zip(tables, groups, strict=True), start=1):
        with naming(f"characters, table {number}"):
            name = table.actions
            actions = (
                standard_actions() if name is None else look_up(sets, name, "action set").copy()
            )
            actions.interesting_places, actions.home = table.interesting_places, table.home
            group.set_actions(actions)
            group.set_friends(draw_friends(group.ids, table.friends, random))
            if table.location is None and table.position is None:
                group.get_actions().start("spawn", state="start")
            group.set_auto(table.auto)
