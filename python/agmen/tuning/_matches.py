"""Matches as something to tune."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from agmen._battle import Battle
from agmen._checks import whole_number
from agmen._params import Params, ParamsLike
from agmen._play import Score, play
from agmen._scenario import STRATEGIES, UNIT_TYPES, ArmyLike, ScenarioLike, as_scenario
from agmen._styles import PoolLike, named_pool, one_player
from agmen.tuning._search import Search, read_bounds

Parameters = str | Iterable[str] | Mapping[str, Sequence[float] | None] | None

USUAL_PARAMETERS = (
    *(f"weight_{name}" for name in STRATEGIES),
    *(f"ideal_{name}" for name in UNIT_TYPES),
)

_MARGIN_WEIGHT = 0.3
_GENERATIONS_PER_CHAMPION = 4
_CHAMPIONS_MET = 3


def fitness(score: Score) -> float:
    """From 0 to 1: mostly the points per match, and a little the margin in bases and losses.

    The margin tells candidates apart when they all win, or all lose.
    """
    own, enemy = score.units_lost.T
    bases = score.base_health[:, 0] - score.base_health[:, 1]
    margin = (bases + (enemy - own) / np.maximum(own + enemy, 1)).mean() / 2
    return float((1 - _MARGIN_WEIGHT) * score.points + _MARGIN_WEIGHT * (1 + margin) / 2)


class MatchObjective:
    """How well some values of the battle's parameters play: ``objective(values, seed)``.

    Any optimiser can maximise it within ``bounds``. The arguments are those of ``agmen.tune``.
    """

    def __init__(
        self,
        parameters: Parameters = None,
        *,
        start: ParamsLike | Mapping[str, float] = "default",
        opponent: PoolLike = "default",
        matches: int | None = None,
        scenario: ScenarioLike = None,
        army: ArmyLike = None,
        dt: float = 0.1,
        executor: Executor | None = None,
    ) -> None:
        self.bounds = _bounds(parameters)
        self.opponents = named_pool(opponent, "opponent")
        self.base = Params(**start) if isinstance(start, Mapping) else one_player(start, "start")
        self.start = {
            name: min(max(self.base[name], low), high) for name, (low, high) in self.bounds.items()
        }
        self._matches = None if matches is None else whole_number(matches, "matches", 1)
        self._scenario, self._army, self._dt = as_scenario(scenario), army, dt
        self._caps = Battle(army, dt=dt, scenario=self._scenario).caps
        self._executor = executor

    def params(self, values: Mapping[str, float]) -> Params:
        """The whole AI: ``start`` with these values."""
        return self.base.replace(**values)

    def __call__(self, values: Mapping[str, float], seed: int = 0) -> float:
        """The mean fitness against the opponents, from 0 to 1."""
        return float(self._fitnesses([values], list(self.opponents.values()), seed).mean())

    def evaluate(
        self, values: Mapping[str, float], matches: int, seed: int, progress: bool = False
    ) -> dict[str, Score]:
        """The score over ``matches`` matches against each opponent."""
        opponents = list(self.opponents.values())
        scores = self._play([self.params(values)], opponents, matches, seed, progress)
        return dict(zip(self.opponents, scores, strict=True))

    def score_generation(self, search: Search, hall_of_fame: bool = False) -> NDArray[np.float64]:
        """The fitness of each of a search's candidates, all on the same seed.

        An opponent counts for more, the worse the candidates do against it.
        """
        opponents = [*self.opponents.values(), *(self._champions(search) if hall_of_fame else [])]
        table = self._fitnesses(search.ask(), opponents, search.trial_seed)
        weights = 1.05 - table.mean(axis=0)
        return np.asarray((table * weights).sum(axis=1) / weights.sum())

    def fingerprint(self) -> str:
        """A digest of everything that decides the scores."""
        players = [list(each.values()) for each in (self.base, *self.opponents.values())]
        facts = players, self._matches, self._caps, float(self._dt), self._scenario._key()
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def _champions(self, search: Search) -> list[Params]:
        """The newest past centre of the search, and a few of the older ones in turn."""
        hall = search.history[_GENERATIONS_PER_CHAMPION - 1 :: _GENERATIONS_PER_CHAMPION]
        older = np.random.default_rng(search.trial_seed).permutation(max(len(hall) - 1, 0))
        met = hall[-1:] + [hall[index] for index in older[: _CHAMPIONS_MET - 1]]
        return [self.params(generation.values) for generation in met]

    def _fitnesses(
        self, candidates: Sequence[Mapping[str, float]], opponents: list[Params], seed: int
    ) -> NDArray[np.float64]:
        total = self._matches or max(8, 2 * len(opponents))
        each = 2 * math.ceil(total / len(opponents) / 2)  # Even, so that both sides are played.
        scores = self._play([self.params(values) for values in candidates], opponents, each, seed)
        return np.reshape([fitness(score) for score in scores], (len(candidates), len(opponents)))

    def _play(
        self,
        players: list[Params],
        opponents: list[Params],
        matches: int,
        seed: int,
        progress: bool = False,
    ) -> list[Score]:
        return play(
            [player for player in players for _ in opponents],
            opponents * len(players),
            matches,
            seed,
            self._army,
            scenario=self._scenario,
            dt=self._dt,
            executor=self._executor,
            progress=progress,
        )


def _bounds(parameters: Parameters) -> dict[str, tuple[float, float]]:
    if parameters is None:
        parameters = USUAL_PARAMETERS
    elif isinstance(parameters, str):
        parameters = Params.names if parameters == "all" else [parameters]
    asked = parameters if isinstance(parameters, Mapping) else dict.fromkeys(parameters)
    Params.check_names(asked)
    bounds = read_bounds({n: Params.bounds[n] if b is None else b for n, b in asked.items()})
    for name, (low, high) in bounds.items():
        if low < Params.bounds[name][0] or high > Params.bounds[name][1]:
            raise ValueError(f"{name} must stay within {Params.bounds[name]}, got {(low, high)}")
    return bounds
