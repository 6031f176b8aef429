"""How the simulations' ticks gain from threads, and slow per agent at ten times the size."""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter

import numpy as np

import agmen
from agmen._battle import Battle
from agmen._simulation import Simulation
from agmen.autopilot import World
from agmen.benchmarks import Result, Settings, workload
from agmen.benchmarks.crowds import open_floor_crowd


def _town(population: int) -> World:
    world = World.town(population)
    world.step(300)
    return world


def _war(units: int) -> Battle:
    battle = Battle(units // 2, dt=1 / 60)
    battle.step(100)
    return battle


def _time(warm: Simulation, threads: int, ticks: int) -> tuple[float, float]:
    """Seconds for the ticks, each its best of three identical runs, and the least serial share."""
    times, shares = np.empty((3, ticks)), []
    with agmen.threads(threads):
        for run in times:
            simulation = copy.deepcopy(warm)
            simulation.step(3)  # A copy makes its scratch anew.
            simulation.profile(reset=True)
            for tick in range(ticks):
                began = perf_counter()
                simulation.step()
                run[tick] = perf_counter() - began
            shares.append(simulation.profile().serial_share)
    return float(times.min(axis=0).sum()), min(shares)


@workload("tick-scaling")
def tick_scaling(settings: Settings) -> Iterator[Result]:
    """Threads, size and the share of a tick that is outside parallel loops."""
    scenes: dict[str, tuple[Callable[[int], Simulation], int]] = {
        "open": (open_floor_crowd, 1_000_000),
        "pedestrians": (partial(open_floor_crowd, avoidance="pedestrian"), 1_000_000),
        "town": (_town, 100_000),
        "war": (_war, 200_000),
    }
    threads = agmen.thread_count()
    for name, (make, full_size) in scenes.items():
        size = 2_000 if settings.quick else full_size
        ticks = 5 if settings.quick else 6_000_000 // size
        large = make(size)
        seconds, serial_share = _time(large, threads, ticks)
        case = f"{name}, {size:,}"
        gain = _time(large, 1, ticks)[0] / seconds
        note = f"{1e3 * seconds / ticks:.3g} ms a tick, {serial_share:.1%} serial"
        yield Result(case, gain, "x one thread", higher_is_better=True, note=note)
        growth = seconds / _time(make(size // 10), threads, ticks)[0] / 10
        yield Result(f"{case} against {size // 10:,}", growth, "x time per item")
