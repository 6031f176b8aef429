"""CMA-ES over named, bounded parameters, in ask/tell form."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen._checks import number, numbers, suggestion, whole_number, wrapped_seed
from agmen._files import StrPath, naming
from agmen.tuning._checkpoint import read_checkpoint, write_checkpoint

Bounds = Mapping[str, Sequence[float]]
Values = dict[str, float]

MAX_PARAMETERS = 1000
MAX_POPULATION = 10_000


@dataclass(frozen=True)
class Generation:
    """One round of a search: its candidates' scores, and the best values known after it."""

    scores: NDArray[np.float64]
    values: Values


def usual_population(parameters: int) -> int:
    """Candidates per generation, for scores with little noise."""
    return 8 + int(4 * math.log(parameters))


def read_bounds(bounds: Bounds) -> dict[str, tuple[float, float]]:
    """Each name's (low, high) as floats, or a ValueError that names the wrong entry."""
    if not isinstance(bounds, Mapping) or not 1 <= len(bounds) <= MAX_PARAMETERS:
        raise ValueError(f"parameters must map 1 to {MAX_PARAMETERS} names to (low, high)")
    checked = {}
    for name, pair in bounds.items():
        try:
            low, high = map(float, pair)
        except TypeError, ValueError:
            low = high = math.nan
        if not (isinstance(name, str) and low < high and math.isfinite(high - low)):
            raise ValueError(
                f"parameter {name!r} needs a text name and finite bounds (low, high) with "
                f"low < high, got {pair!r}"
            )
        checked[name] = (low, high)
    return checked


def _standard_normal(random: np.random.Generator, *shape: int) -> NDArray[np.float64]:
    return random.standard_normal(shape)


class Search:
    """A CMA-ES search that the caller drives: ``ask`` for candidates, ``tell`` their scores.

    ``parameters`` maps names to inclusive (low, high) bounds. The search begins at ``start``
    (mid-range for a name that it leaves out), with steps of ``spread`` times each range. Higher
    scores are better unless ``minimize``. ``task`` describes what is being scored, so that a
    checkpoint of some other task is refused.
    """

    _asked: list[NDArray[np.float64]] | None

    def __init__(
        self,
        parameters: Bounds,
        *,
        start: Mapping[str, float] | None = None,
        population: int | None = None,
        spread: float = 0.25,
        minimize: bool = False,
        seed: int = 0,
        task: str = "",
    ) -> None:
        self.bounds = read_bounds(parameters)
        self._low, self._high = np.array(list(self.bounds.values())).T
        if population is None:
            population = usual_population(len(self.bounds))
        self.population = whole_number(population, "population", 4, MAX_POPULATION)
        if not 0 < number(spread, "spread") <= 1:
            raise ValueError(f"spread must be above 0 and at most 1, got {spread}")
        self.minimize = bool(minimize)
        self.seed = wrapped_seed(seed)
        self._spread = float(spread)
        self._start = self._starting_point(start or {})
        self._task = task
        self._begin()

    @property
    def generation(self) -> int:
        """How many times ``tell`` has been called."""
        return len(self.history)

    @property
    def values(self) -> Values:
        """The best estimate so far: the centre of the search, which luck hardly moves."""
        return self.history[-1].values if self.history else self._named(self._start)

    @property
    def trial_seed(self) -> int:
        """A seed for all of this generation's candidates, so that they meet the same luck."""
        return 2 * self._derived_seed(0, self.generation)

    def unseen_seeds(self, count: int) -> list[int]:
        """Seeds for a final score. They are odd and every ``trial_seed`` is even."""
        return [2 * self._derived_seed(1, index) + 1 for index in range(count)]

    def ask(self) -> list[Values]:
        """This generation's candidates. They stay the same until ``tell``."""
        if self._asked is None:
            self._asked = self._strategy.ask()
        return [self._named(point) for point in self._asked]

    def tell(self, scores: ArrayLike) -> None:
        """Give one finite score per candidate, in the order of ``ask``."""
        if self._asked is None:
            raise ValueError("tell needs candidates: call ask first")
        told = numbers(scores, "scores").copy()
        if told.shape != (self.population,):
            raise ValueError(f"scores must have shape ({self.population},), got {told.shape}")
        if not np.isfinite(told).all():
            index = int(np.argmin(np.isfinite(told)))
            raise ValueError(f"scores must be finite, got {told[index]} for {self.ask()[index]}")
        self._points.append(json.dumps(np.array(self._asked).tolist()))
        self._scores.append(json.dumps(told.tolist()))
        self._strategy.tell(self._asked, (told if self.minimize else -told).tolist())
        self._asked = None
        self.history.append(Generation(told, self._named(self._strategy.result.xfavorite)))

    def save(self, path: StrPath) -> None:
        """Write a checkpoint. A failed write leaves the previous one whole."""
        write_checkpoint(path, self._settings(), points=self._points, scores=self._scores)

    def restore(self, path: StrPath) -> None:
        """Continue from a checkpoint of a search with the same settings."""
        with naming(path):
            points, scores = self._recorded(read_checkpoint(path))
        # Replaying the record rebuilds the optimiser, so no object is ever read from the file.
        self._begin()
        for asked, told in zip(points, scores, strict=True):
            self.ask()
            self._asked = list(asked)
            self.tell(told)

    def _begin(self) -> None:
        import cma

        options = {
            "bounds": [0, 1],
            "popsize": self.population,
            "randn": partial(_standard_normal, np.random.default_rng(self.seed)),
            "seed": math.nan,  # Leaves NumPy's global generator alone.
            "CMA_mirrors": 0,
            "maxstd_boundrange": math.inf if len(self.bounds) == 1 else 1 / 3,
            "verbose": -9,
        }
        self._strategy = cma.CMAEvolutionStrategy(self._start, self._spread, options)
        self._asked = None
        self._points: list[str] = []  # JSON, by generation, as are the scores.
        self._scores: list[str] = []
        self.history: list[Generation] = []

    def _starting_point(self, start: Mapping[str, float]) -> NDArray[np.float64]:
        for name, value in start.items():
            if name not in self.bounds:
                advice = suggestion(name, self.bounds)
                raise ValueError(f"start names {name!r}, which is not a parameter{advice}")
            number(value, f"start of {name}", *self.bounds[name])
        values = [start.get(name, sum(pair) / 2) for name, pair in self.bounds.items()]
        return np.asarray((np.array(values) - self._low) / (self._high - self._low))

    def _named(self, point: NDArray[np.float64]) -> Values:
        values = np.clip(self._low + point * (self._high - self._low), self._low, self._high)
        return dict(zip(self.bounds, values.tolist(), strict=True))

    def _derived_seed(self, *keys: int) -> int:
        """30 bits, so that the seeds made from it suit any library."""
        return int(np.random.SeedSequence(self.seed, spawn_key=keys).generate_state(1)[0]) >> 2

    def _settings(self) -> dict[str, Any]:
        return {
            "parameters": [[name, *pair] for name, pair in self.bounds.items()],
            "start": self._start.tolist(),
            "population": self.population,
            "spread": self._spread,
            "minimize": self.minimize,
            "seed": self.seed,
            "task": self._task,
        }

    def _recorded(self, content: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        try:
            changed = [key for key, value in self._settings().items() if content[key] != value]
            if changed:
                raise ValueError(
                    f"the checkpoint is of another search (it differs in {', '.join(changed)}); "
                    "use the same settings, or another file"
                )
            scores = np.array(content["scores"], dtype=np.float64).reshape(-1, self.population)
            points = np.array(content["points"], dtype=np.float64)
        except (KeyError, TypeError) as error:
            raise ValueError(f"the checkpoint is malformed: {error}") from None
        if not (np.isfinite(scores).all() and ((points >= 0) & (points <= 1)).all()):
            raise ValueError("the checkpoint holds numbers that no search produces")
        return points.reshape(*scores.shape, len(self.bounds)), scores
