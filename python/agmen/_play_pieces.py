"""Cutting a batch of matches into pieces, to show progress or to hand them to an executor."""

import pickle
from concurrent.futures import Executor
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agmen import _core
from agmen._executors import run_jobs
from agmen._progress import progress_bar
from agmen._scenario import Scenario

Columns = dict[str, NDArray[Any]]
Pairings = list[tuple[list[float], list[float]]]

_MATCHES_PER_JOB = 32
_MATCHES_PER_THREAD = 100
_MOST_PIECES = 2000


def play_in_pieces(
    model: tuple[_core.Battlefield, list[int], float],
    pairings: Pairings,
    matches: int,
    first_match: int,
    seed: int,
    swap_sides: bool,
    executor: Executor | None,
    progress: bool,
) -> Columns:
    """What ``_core.play`` returns, wherever the pieces are played."""
    total = matches * len(pairings)
    if not (executor or progress) or not 0 < total <= _core.MAX_MATCHES:
        return _core.play(*model, pairings, matches, first_match, seed, swap_sides)
    battlefield, caps, dt = model
    if executor is None:
        play, size = partial(_core.play, *model), _MATCHES_PER_THREAD * _core.thread_count()
    else:
        packed = pickle.dumps(Scenario._wrap(battlefield))
        play, size = partial(_play_packed, packed, caps, dt), _MATCHES_PER_JOB
    size = max(size * 20 // max(*caps, 20), total // _MOST_PIECES, 1)
    rows, columns = _cut(len(pairings), max(size // matches, 1)), _cut(matches, size)
    blocks = list(product(rows, columns))
    jobs = (
        partial(play, pairings[r], c.stop - c.start, first_match + c.start, seed, swap_sides)
        for r, c in blocks
    )
    whole: Columns = {}
    with progress_bar("Playing", len(blocks), progress) as advance:
        for block, piece in zip(blocks, run_jobs(jobs, executor), strict=True):
            for name, values in piece.items():
                if name not in whole:
                    whole[name] = np.empty(
                        (len(pairings), matches, *values.shape[2:]), values.dtype
                    )
                whole[name][block] = values
            advance()
    return whole


def _cut(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def _play_packed(scenario: bytes, *arguments: Any) -> Columns:
    return _core.play(_unpacked(scenario), *arguments)


@lru_cache(maxsize=2)
def _unpacked(scenario: bytes) -> _core.Battlefield:
    """A worker prepares a map's flow fields once, however many jobs carry it."""
    unpacked: Scenario = pickle.loads(scenario)
    return unpacked._battlefield
