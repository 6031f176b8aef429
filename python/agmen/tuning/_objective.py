"""A caller's function as something to tune."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial

from agmen._executors import run_jobs
from agmen._statistics import Estimate
from agmen.tuning._search import Search, Values


class FunctionObjective:
    """Calls ``function(values)``, with ``seed=`` if it has an argument of that name."""

    def __init__(self, function: Callable[..., float], executor: Executor | None) -> None:
        if not callable(function):
            raise ValueError(f"objective must be a function, got {function!r}")
        self._function = function
        # Its annotations may name types that are imported only for a type checker.
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
        self._seeded = "seed" in signature.parameters
        self._executor = executor

    def score_generation(self, search: Search) -> list[float]:
        return self._run([(values, search.trial_seed) for values in search.ask()])

    def final_score(self, search: Search, trials: int) -> Estimate:
        seeds = search.unseen_seeds(trials if self._seeded else 1)
        return Estimate.of(self._run([(dict(search.values), seed) for seed in seeds]))

    def _run(self, trials: Sequence[tuple[Values, int]]) -> list[float]:
        jobs = [
            partial(self._function, values, **({"seed": seed} if self._seeded else {}))
            for values, seed in trials
        ]
        return list(run_jobs(jobs, self._executor))
