"""Seats, homes and inhabitants for a bare terrain."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from agmen import _core
from agmen._checks import whole_number, wrapped_seed
from agmen.autopilot._actions import standard_actions

if TYPE_CHECKING:
    from agmen.autopilot._world import World

_CHARACTERS_PER_SEAT = 8
_CHARACTERS_PER_DOOR = 20
_FIXTURE_CLEARANCE = 1.2  # Metres round a seat or a door, so that others can pass.


def require_population(count: int) -> None:
    """Refuse a number of characters that no world can hold."""
    whole_number(count, "population", 0, _core.MAX_CHARACTERS)


def draw_friends(
    ids: NDArray[np.int64], each: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """A row of up to ``each`` different friends for each of ``ids``, from among the others."""
    count = len(ids)
    order = random.permutation(count)
    steps = 1 + random.choice(max(count - 1, 0), min(each, max(count - 1, 0)), replace=False)
    friends: NDArray[np.int64] = ids[order[(np.argsort(order)[:, None] + steps) % max(count, 1)]]
    return friends


def furnish(world: World, population: int, seed: int) -> None:
    """Scatter seats and home doors where there is room, then characters with the standard set."""
    require_population(population)
    random = np.random.default_rng(wrapped_seed(seed))
    ((location, terrain),) = world.terrains.items()
    streets = terrain.regions(world.radius) == 0  # Nobody lives in a closed courtyard.
    everybody = world.add_characters(terrain.free_points(population, seed, within=streets))

    seats, doors = (math.ceil(population / n) for n in (_CHARACTERS_PER_SEAT, _CHARACTERS_PER_DOOR))
    fixtures, wanted = np.empty((0, 2)), seats + doors
    while wanted > len(fixtures):
        try:
            fixtures = terrain.free_points(
                wanted, seed + 1, radius=_FIXTURE_CLEARANCE, within=streets
            )
        except ValueError:  # A cramped map gets fewer.
            wanted //= 2
    doors = math.ceil(wanted * doors / max(seats + doors, 1))
    world.add_seats(location, fixtures[doors:], random.uniform(-np.pi, np.pi, wanted - doors))
    homes: list[tuple[str, str] | str] = [
        world.add_place(location, f"door {number}", (x - 0.5, y - 0.5, 1, 1), color="#c9a27e")
        for number, (x, y) in enumerate(fixtures[:doors], start=1)
    ]
    homes = homes or [location]

    world.prepare()
    everybody.set_actions(standard_actions())
    everybody.set_homes(homes[i] for i in random.integers(len(homes), size=population))
    everybody.set_friends(draw_friends(everybody.ids, 3, random))
    everybody.set_auto(True)
