"""The generated town with everything on."""

import copy
import subprocess
import sys
from collections.abc import Iterator

from agmen.autopilot import World
from agmen.benchmarks import Result, Settings, tick_budget, workload

# In a process of its own, so that memory which this one has freed cannot hide any.
_PEAK_MEMORY = """
import resource, sys
from agmen.autopilot import World, _town
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
World.town(int(sys.argv[1])).step(int(sys.argv[2]))
print((peak() - before) * (1 if sys.platform == "darwin" else 1024))
"""


@workload("town")
def town(settings: Settings) -> Iterator[Result]:
    """World.town with the standard actions, routes, seats, friends and avoidance."""
    population, warm_up, ticks = (3000, 300, 100) if settings.quick else (100_000, 2400, 600)
    command = [sys.executable, "-c", _PEAK_MEMORY, str(population), str(ticks)]
    peak = int(subprocess.run(command, capture_output=True, check=True).stdout)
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
