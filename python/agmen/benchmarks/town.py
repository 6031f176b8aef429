"""The generated town with everything on."""

import copy
from collections.abc import Callable, Iterator
from functools import partial

from agmen.autopilot import World
from agmen.benchmarks import Result, Settings, tick_budget, workload
from agmen.benchmarks._memory import memory_growth


def _living(population: int, ticks: int) -> Callable[[], object]:
    World.town(10)  # Its imports are not counted.
    return lambda: World.town(population).step(ticks)


@workload("town")
def town(settings: Settings) -> Iterator[Result]:
    """World.town with the standard actions, routes, seats, friends and avoidance."""
    population, warm_up, ticks = (3000, 300, 100) if settings.quick else (100_000, 2400, 600)
    peak = memory_growth(partial(_living, population, ticks), peak=True)
    yield Result(f"{population:,}, peak memory", peak / population, "bytes per character")

    world = World.town(population)
    yield tick_budget(
        f"{population:,}, from the first tick", lambda: copy.deepcopy(world).step, ticks
    )
    world.step(warm_up)
    case = f"{population:,}, after {world.time:.0f} s"
    yield tick_budget(case, lambda: copy.deepcopy(world).step, ticks)
    earlier = world.route_waits
    world.step(ticks)
    note = f"{(world.route_waits - earlier).sum() / (ticks * world.dt):,.0f} routes a second"
    yield Result(f"{case}, wait for a route", world.route_wait(99, earlier), "s (p99)", note=note)
