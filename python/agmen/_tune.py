"""Tuning named, bounded parameters."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from agmen._files import StrPath
from agmen._progress import progress_bar
from agmen.tuning._arguments import whole_number
from agmen.tuning._objective import FunctionObjective
from agmen.tuning._result import Tuned
from agmen.tuning._search import Bounds, Search


def tune(
    objective: Callable[..., float],
    parameters: Bounds,
    *,
    start: Mapping[str, float] | None = None,
    minimize: bool = False,
    generations: int = 20,
    population: int | None = None,
    spread: float = 0.25,
    final_trials: int = 10,
    seed: int = 0,
    checkpoint: StrPath | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Tuned:
    """Search with CMA-ES for the values that score highest, or lowest if ``minimize``."""
    whole_number(generations, "generations", 1)
    whole_number(final_trials, "final_trials", 2)
    scorer = FunctionObjective(objective, executor)
    search = Search(
        parameters, start=start, population=population, spread=spread, minimize=minimize, seed=seed
    )
    _run(search, scorer.score_generation, generations, checkpoint, progress)
    return Tuned(search.values, scorer.final_score(search, final_trials), search.history)


def _run(
    search: Search,
    score_generation: Callable[[Search], ArrayLike],
    generations: int,
    checkpoint: StrPath | None,
    progress: bool,
) -> None:
    if checkpoint is not None:
        if Path(checkpoint).exists():
            search.restore(checkpoint)
        else:
            search.save(checkpoint)  # A path that cannot be written fails before any work.
    with progress_bar("Tuning", generations, progress) as advance:
        advance(search.generation)
        while search.generation < generations:
            search.tell(score_generation(search))
            if checkpoint is not None:
                search.save(checkpoint)
            advance(note=f"median score {np.median(search.history[-1].scores):.3g}")
