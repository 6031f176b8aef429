"""Measuring how well a game is balanced."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import cast

import numpy as np
from numpy.typing import NDArray

from agmen._balance_report import Balance, Niche
from agmen._checks import whole_number, wrapped_seed
from agmen._params import Params
from agmen._play import Score, play
from agmen._scenario import UNIT_TYPES, ArmyLike, ScenarioLike, as_scenario
from agmen._statistics import Estimate
from agmen._styles import PoolLike, composition, named_pool

Play = Callable[..., list[Score]]
Matrix = NDArray[np.float64]

MAX_STRATEGIES = 100
MIN_SENSITIVITY_MATCHES = 200

_NUDGE = 0.1
_FIELDED = 0.02
_CONFIRMING_FACTOR = 8
_TRIALS_PER_SEED = 200


def balance(
    strategies: PoolLike | None = None,
    *,
    parts: int = 3,
    matches: int = 32,
    sensitivity_matches: int = 3000,
    seed: int = 0,
    scenario: ScenarioLike = None,
    army: ArmyLike = None,
    dt: float = 0.1,
    executor: Executor | None = None,
    progress: bool = True,
) -> Balance:
    """Play every strategy against every other, and report what that says about the game.

    ``strategies`` are ``Params``, styles or files, in a list or by name. By default they are the
    armies that can be made of ``parts`` equal parts, each of one unit type, and the standard mix.
    Each pair plays ``matches`` matches. ``sensitivity_matches`` more, or none for 0, measure what
    each parameter does to the default AI's results.
    """
    pool = compositions(parts) if strategies is None else named_pool(strategies, "strategies")
    if not 2 <= len(pool) <= MAX_STRATEGIES:
        raise ValueError(f"balance needs 2 to {MAX_STRATEGIES} strategies, got {len(pool)}")
    whole_number(matches, "matches", 2, 100_000)
    if sensitivity_matches != 0:
        whole_number(sensitivity_matches, "sensitivity_matches", MIN_SENSITIVITY_MATCHES, 10**7)
    game = {"scenario": as_scenario(scenario), "army": army, "dt": dt}
    run = cast(Play, partial(play, seed=seed, executor=executor, progress=progress, **game))

    players = list(pool.values())
    payoff, armies = _round_robin(run, players, matches)
    shares = equilibrium_of(payoff)
    niches = {
        name: _niche(run, pool, payoff, armies[:, index] >= _FIELDED, matches)
        for index, name in enumerate(UNIT_TYPES)
    }
    return Balance(
        names=tuple(pool),
        payoff=payoff,
        matches=matches,
        armies=armies,
        equilibrium=dict(zip(pool, shares.tolist(), strict=True)),
        niches=niches,
        sensitivity=_sensitivity(run, sensitivity_matches, seed) if sensitivity_matches else {},
    )


def compositions(parts: int) -> dict[str, Params]:
    """Every army of equal parts, named by their initials, as in "MMR"; and the standard mix."""
    whole_number(parts, "parts", 1, 6)
    armies = {}
    for mix in product(range(parts, -1, -1), repeat=len(UNIT_TYPES)):
        if sum(mix) == parts:
            initials = (name[0].upper() * n for name, n in zip(UNIT_TYPES, mix, strict=True))
            armies["".join(initials)] = composition(mix)
    return armies | {"default": Params()}


def equilibrium_of(payoff: Matrix) -> NDArray[np.float64]:
    """The mix of rows whose worst result against any column is best."""
    from scipy.optimize import linprog

    count = len(payoff)
    # The unknowns are the rows' shares, and last the result that they guarantee.
    solution = linprog(
        c=[0] * count + [-1],
        A_ub=np.c_[-payoff.T, np.ones(count)],
        b_ub=np.zeros(count),
        A_eq=[[1] * count + [0]],
        b_eq=[1],
    )
    shares = np.where(solution.x[:count] > 1e-9, solution.x[:count], 0)
    return np.asarray(shares / shares.sum())


def _round_robin(run: Play, players: Sequence[Params], matches: int) -> tuple[Matrix, Matrix]:
    """Points per match of each row against each column, and each one's recruits by type."""
    rows, columns = (indices.tolist() for indices in np.triu_indices(len(players)))
    scores = run([players[i] for i in rows], [players[j] for j in columns], matches)
    payoff = np.empty((len(players), len(players)))
    payoff[rows, columns] = [score.points for score in scores]
    payoff[columns, rows] = 1 - payoff[rows, columns]
    np.fill_diagonal(payoff, 0.5)
    recruits = np.zeros((len(players), len(UNIT_TYPES)))
    np.add.at(recruits, rows, [score.recruited.sum(axis=0) for score in scores])
    return payoff, recruits / recruits.sum(axis=1, keepdims=True)


def _niche(
    run: Play, pool: dict[str, Params], payoff: Matrix, fields: NDArray[np.bool_], matches: int
) -> Niche | None:
    """Where the strategies that field a type do best beside those that do not.

    The largest of many noisy gaps flatters the type, so it is measured again on new matches.
    """
    if fields.all() or not fields.any():
        return None
    with_type = np.where(fields[:, None], payoff, -1)
    without = np.where(fields[:, None], -1, payoff)
    gaps = with_type.max(axis=0) - without.max(axis=0)
    # Of equal gaps, the hardest enemy's says most: against a weak one everything wins.
    enemy = np.lexsort((without.max(axis=0), -gaps))[0]
    best, rival = with_type[:, enemy].argmax(), without[:, enemy].argmax()
    names, players = list(pool), list(pool.values())
    count = _CONFIRMING_FACTOR * matches
    ours, theirs = run(
        [players[best], players[rival]], players[enemy], count, first_match=2 * matches
    )
    gains = ((ours.outcome - theirs.outcome) / 2).reshape(-1, 2).mean(axis=1)
    return Niche(names[enemy], names[best], names[rival], Estimate.of(gains))


def _sensitivity(run: Play, matches: int, seed: int) -> dict[str, Estimate]:
    """The points gained by each parameter being a little high rather than a little low.

    Each pair of matches moves all of them, up or down at random, so it informs on all at once.
    """
    base = Params()
    least, most = np.array(list(Params.bounds.values())).T
    nudge = np.where([name.startswith("stance_") for name in base], 1, _NUDGE) * (most - least)
    low, high = (np.clip(base.to_vector() + step, least, most) for step in (-nudge, nudge))
    raised = np.random.default_rng(wrapped_seed(seed)).random((matches // 2, len(base))) < 0.5
    points = []
    for first in range(0, len(raised), _TRIALS_PER_SEED):
        vectors = np.where(raised[first : first + _TRIALS_PER_SEED], high, low)
        players = [Params.from_vector(vector) for vector in vectors]
        points += [score.points for score in run(players, base, 2, first_match=2 * first)]
    effects = Estimate.of_slopes(raised, points)
    return dict(sorted(zip(base, effects, strict=True), key=lambda entry: -abs(entry[1].mean)))
