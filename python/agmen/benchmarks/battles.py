"""Whole matches, and the ticks of a large battle."""

import copy
from collections.abc import Iterator
from functools import partial

import numpy as np

import agmen
from agmen._battle import Battle
from agmen._params import Params
from agmen._play import play
from agmen.benchmarks import Result, Settings, best_seconds, tick_budget, workload


@workload("matches")
def matches(settings: Settings) -> Iterator[Result]:
    """Default matches of 20 v 20 with the full AI, on one thread and on all."""
    for threads in sorted({1, agmen.thread_count()}):
        count = (20 if settings.quick else 200) * threads
        with agmen.threads(threads):
            series = partial(play, Params(), Params(), count, swap_sides=False)
            seconds, score = best_seconds(series)
            rate = score.unit_ticks / seconds / threads / 1e6
            note = f"{count / seconds:.0f} matches per second"
            yield Result("20 v 20", rate, "M unit-ticks per second per core", {}, True, note)


def at_60_hz(rehearsal: Battle, copies: int = 1) -> Battle:
    """A battle at 60 Hz with the units where they stand in another, once they have their orders.

    With ``copies``, the map grows to hold that many of each unit at the same density.
    """
    battle = Battle((rehearsal.caps[0] * copies, rehearsal.caps[1] * copies), dt=1 / 60)
    growth = battle.cell_size / rehearsal.cell_size
    random = np.random.default_rng(0)
    for team in (0, 1):
        own = np.flatnonzero(rehearsal.teams == team).repeat(copies)
        cells = rehearsal.positions[own] / rehearsal.cell_size
        scatter = random.uniform(-0.5, 0.5, cells.shape) * (growth - 1) / battle.cell_size
        within = np.clip(cells % 1 + scatter, 0.01, 0.99)  # The next map cell may be blocked.
        positions = (np.floor(cells) + within) * battle.cell_size
        battle.set_units(team, positions, rehearsal.types[own], rehearsal.hp[own])
    battle.step(100)
    return battle


@workload("war")
def war(settings: Settings) -> Iterator[Result]:
    """The default battle scaled up, at 60 Hz: on the approach, at the clash and in the melee."""
    army = 250 if settings.quick else 10_000
    # The minutes between the timed stretches pass at 10 Hz.
    rehearsal = Battle(army)
    for moment, fallen in (("approach", 0), ("clash", 0.01), ("melee", 0.1)):
        rehearsal.step(100)
        while rehearsal.units_lost.sum() < fallen * 2 * army and not rehearsal.done:
            rehearsal.step(10)
        for copies in (1, 5, 10) if moment == "melee" and not settings.quick else (1,):
            warm = at_60_hz(rehearsal, copies)
            case = f"{moment}, {len(warm.teams):,} units"
            yield tick_budget(case, lambda warm=warm: copy.deepcopy(warm).step)  # type: ignore[misc]
