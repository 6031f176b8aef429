"""Tuning the battle's AI, or any objective over named, bounded parameters."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from agmen._checks import whole_number
from agmen._files import StrPath, as_path
from agmen._params import ParamsLike
from agmen._progress import progress_bar
from agmen._scenario import ArmyLike, ScenarioLike
from agmen._statistics import Estimate
from agmen._styles import STYLES, PoolLike
from agmen.tuning._match_result import TunedParams
from agmen.tuning._matches import MatchObjective, Parameters
from agmen.tuning._objective import FunctionObjective
from agmen.tuning._result import Tuned
from agmen.tuning._search import Bounds, Search, usual_population


@overload
def tune(objective: None = None, parameters: Parameters = None, **options: Any) -> TunedParams: ...
@overload
def tune(objective: Callable[..., float], parameters: Bounds, **options: Any) -> Tuned: ...
def tune(  # type: ignore[misc]
    objective: Callable[..., float] | None = None,
    parameters: Any = None,
    *,
    start: Mapping[str, float] | ParamsLike | None = None,
    generations: int = 30,
    population: int | None = None,
    spread: float = 0.25,
    final_trials: int | None = None,
    seed: int = 0,
    checkpoint: StrPath | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    minimize: bool = False,
    opponent: PoolLike | None = None,
    hall_of_fame: bool = False,
    matches: int | None = None,
    scenario: ScenarioLike = None,
    army: ArmyLike = None,
    dt: float = 0.1,
) -> Tuned:
    """Search with CMA-ES for the battle AI that wins most, or for the best values of a function.

    Without an ``objective`` it tunes ``parameters`` of the AI ``start``: by default the strategy
    weights and the ideal mix; or ``"all"``, a list of names, or names with (low, high) bounds. Each
    candidate plays ``matches`` matches, shared out over the ``opponent``: a ``Params``, a style's
    name, a file or a list of them. ``hall_of_fame`` adds the search's own earlier results to them,
    and makes every named style the default opponent.

    With one, ``parameters`` maps names to bounds, and it maximises ``objective(values)``, or
    minimises it if ``minimize``. An objective with an argument named ``seed`` is given one.

    A generation's ``population`` candidates share their luck. The first steps are ``spread`` times
    each range. The result is scored on unseen seeds, in ``final_trials`` matches per opponent
    (1,000) or calls (10). A ``checkpoint`` is written after each generation, and resumed if it
    exists. Neither that nor an ``executor`` changes the result.
    """
    whole_number(generations, "generations", 1)
    if final_trials is not None:
        whole_number(final_trials, "final_trials", 2, 1_000_000)
    new_search = partial(Search, spread=spread, seed=seed)
    run = partial(_run, generations=generations, checkpoint=checkpoint, progress=progress)

    if objective is not None:
        if (opponent, hall_of_fame, matches, scenario, army) != (None, False, None, None, None):
            raise ValueError("opponents, matches, scenario and army do not apply to an objective")
        if not isinstance(start, Mapping | None):
            raise ValueError(f"start must map names to values, got {start!r:.60}")
        function = FunctionObjective(objective, executor)
        search = new_search(parameters, start=start, population=population, minimize=minimize)
        run(search, function.score_generation)
        return Tuned(
            search.values, function.final_score(search, final_trials or 10), search.history
        )

    if minimize:
        raise ValueError("minimize needs an objective")
    game = MatchObjective(
        parameters,
        start="default" if start is None else start,
        opponent=(STYLES if hall_of_fame else "default") if opponent is None else opponent,
        matches=matches,
        scenario=scenario,
        army=army,
        dt=dt,
        executor=executor,
    )
    task = game.fingerprint() + " with a hall of fame" * bool(hall_of_fame)
    if population is None:
        # Against luck, more candidates help more than more matches for each.
        population = 2 * usual_population(len(game.bounds))
    search = new_search(game.bounds, start=game.start, population=population, task=task)
    run(search, partial(game.score_generation, hall_of_fame=hall_of_fame))
    return _judged(game, search, final_trials or 1000, progress)


def _run(
    search: Search,
    score_generation: Callable[[Search], ArrayLike],
    generations: int,
    checkpoint: StrPath | None,
    progress: bool,
) -> None:
    if checkpoint is not None:
        if as_path(checkpoint).exists():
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


def _judged(game: MatchObjective, search: Search, matches: int, progress: bool) -> TunedParams:
    # Luck makes the centre wander round the best values, so the recent ones are averaged.
    recent = [past.values for past in search.history[-(search.generation // 5 or 1) :]]
    values = {
        name: float(np.clip(np.mean([centre[name] for centre in recent]), low, high))
        for name, (low, high) in search.bounds.items()
    }
    scores = game.evaluate(values, matches, search.unseen_seeds(1)[0], progress)
    points = np.mean([score.points for score in scores.values()])
    score = Estimate.of_share(float(points), matches * len(scores))
    return TunedParams(values, score, search.history, game.params(values), game.base, scores)
