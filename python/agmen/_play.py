"""Whole matches, played natively on all cores."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from agmen._checks import whole_number, wrapped_seed
from agmen._params import Params, ParamsLike, native_params
from agmen._play_pieces import play_in_pieces
from agmen._scenario import ArmyLike, ScenarioLike, native_model
from agmen._statistics import wilson_interval


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """How one player did. Each array has a row per match; pairs are (player, opponent)."""

    outcome: NDArray[np.int8]
    """1 won, 0 drawn, -1 lost."""
    team: NDArray[np.int8]
    """The team that the player had."""
    seconds: NDArray[np.float64]
    """Game time."""
    match_unit_ticks: NDArray[np.int64]
    base_health: NDArray[np.float64]
    """At the end, from 0 to 1."""
    units_lost: NDArray[np.int32]
    recruited: NDArray[np.int32]
    """The player's units by type, the opening army included."""
    assigned: NDArray[np.int64]
    """The player's quotas by strategy, summed over its allocations."""

    @property
    def matches(self) -> int:
        """How many were played."""
        return len(self.outcome)

    @property
    def wins(self) -> int:
        """Matches won."""
        return int(np.count_nonzero(self.outcome > 0))

    @property
    def draws(self) -> int:
        """Matches drawn."""
        return int(np.count_nonzero(self.outcome == 0))

    @property
    def losses(self) -> int:
        """Matches lost."""
        return int(np.count_nonzero(self.outcome < 0))

    @property
    def unit_ticks(self) -> int:
        """Living units, summed over the ticks of all matches."""
        return int(self.match_unit_ticks.sum())

    @property
    def win_rate(self) -> float:
        """The share of matches won."""
        return self.wins / self.matches

    @property
    def points(self) -> float:
        """The mean of 1 for a win, 0.5 for a draw and 0 for a loss."""
        return (self.wins + self.draws / 2) / self.matches

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Wilson's confidence interval for the win rate."""
        return wilson_interval(self.win_rate, self.matches, confidence)

    def __repr__(self) -> str:
        low, high = self.interval()
        return (
            f"<Score: {self.wins} won, {self.draws} drawn, {self.losses} lost; "
            f"win rate {self.win_rate:.1%} (95% interval {low:.1%} to {high:.1%})>"
        )


Several = list[Any] | tuple[Any, ...]


@overload
def play(
    player: ParamsLike, opponent: ParamsLike | None = None, *args: Any, **options: Any
) -> Score: ...
@overload
def play(player: Several, opponent: Any = None, *args: Any, **options: Any) -> list[Score]: ...
@overload
def play(player: ParamsLike, opponent: Several, *args: Any, **options: Any) -> list[Score]: ...
def play(
    player: ParamsLike | Several,
    opponent: ParamsLike | Several | None = None,
    matches: int = 100,
    seed: int = 0,
    army: ArmyLike = None,
    swap_sides: bool = True,
    *,
    scenario: ScenarioLike = None,
    dt: float = 0.1,
    first_match: int = 0,
    executor: Executor | None = None,
    progress: bool = False,
) -> Score | list[Score]:
    """Play whole matches in one parallel batch, with the GIL released, and score the player.

    The opponent is the default AI unless given. Either may be a list, or both, pair by pair, and
    a list of scores then comes back. The seed and a match's number fix its luck, so every pairing
    meets the same luck, and pieces played with ``first_match`` add up to the whole series. With
    ``swap_sides``, odd matches replay the luck of the one before with the player as team 1; a pair
    of sizes in ``army`` is by team. An ``executor``, such as Dask's, plays them in jobs that carry
    the scenario, with the same result.
    """
    model = native_model(scenario, army, dt)
    pairings = _pairings(player, Params() if opponent is None else opponent)
    matches, first_match = (
        whole_number(matches, "matches"),
        whole_number(first_match, "first_match"),
    )
    seed = wrapped_seed(seed)

    columns = play_in_pieces(
        model, pairings, matches, first_match, seed, bool(swap_sides), executor, progress
    )
    scores = [Score(**{k: v[i] for k, v in columns.items()}) for i in range(len(pairings))]
    several = isinstance(player, list | tuple) or isinstance(opponent, list | tuple)
    return scores if several else scores[0]


def _pairings(player: object, opponent: object) -> list[tuple[list[float], list[float]]]:
    def vectors(side: object, name: str, other: object) -> list[list[float]]:
        if isinstance(side, list | tuple):
            return [native_params(each, name) for each in side]
        return [native_params(side, name)] * (len(other) if isinstance(other, list | tuple) else 1)

    players, opponents = vectors(player, "player", opponent), vectors(opponent, "opponent", player)
    if len(players) != len(opponents):
        raise ValueError(
            f"lists are paired, but there are {len(players)} players and {len(opponents)} opponents"
        )
    return list(zip(players, opponents, strict=True))
