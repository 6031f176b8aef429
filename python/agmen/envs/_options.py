"""The keywords that every environment takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from agmen import _core
from agmen._checks import look_up, number, whole_number
from agmen._params import ParamsLike, native_params
from agmen._scenario import ArmyLike, ScenarioLike, native_model
from agmen._styles import PoolLike, named_pool


@dataclass(frozen=True, kw_only=True)
class Options:
    """How an environment's matches are drawn, observed and rewarded."""

    opponent: PoolLike = "default"
    """A ``Params``, a style's name or a file; or several, of which each match draws one."""
    params: ParamsLike = "default"
    """The player's opening army, and all its parameters that actions do not set."""
    choose_opening: bool = False
    """For commanders: the first action of a match also picks the opening army."""
    scenario: ScenarioLike = None
    army: ArmyLike = None
    """Units a side, or (the player's, the opponent's); the scenario's by default."""
    army_range: tuple[int, int] | None = None
    """Each match draws one size for both armies from this inclusive range."""
    imbalance: float = 0
    """Each match makes the opponent's army larger or smaller by up to this share, at most 0.9."""
    team: int | Literal["random"] = 0
    """The team that the player has, 0 or 1."""
    scatter: float = 0
    """Each opening unit is moved at random by up to this many cells."""
    teams: int = 1
    """With 2 the opponent acts too, and observations and actions gain a first axis of 2."""
    dt: float = 0.1
    """Seconds per tick."""
    interval: float | None = None
    """Seconds per step, rounded to whole ticks: by default 1.5 for commanders and 0.5 for units."""
    shaping: float = 0
    """The weight in rewards of the change in the lead in units and base health."""
    discount: float = 1
    """The learner's discount per step. If it is right, shaping leaves the best policy as it is."""
    planes: int | None = None
    """Add influence planes with this many cells along the map's longer side, at most 256."""
    triggers: bool = False
    """For units under orders: they still fight on sight, flee and answer the alarm."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """From an environment's keywords, with a suggestion for a mistyped one."""
        for name in keywords:
            look_up(cls.__dataclass_fields__, name, "option")
        return cls(**keywords)

    def arena(self, count: int, control: int, usual_interval: float) -> _core.Arena:
        """The native matches, which check the ranges."""
        if np.ndim(self.team) != 0 or self.team not in (0, 1, "random"):
            raise ValueError(f"team must be 0, 1 or 'random', got {self.team!r:.60}")
        battlefield, caps, dt = native_model(self.scenario, self.army, self.dt)
        if self.army is None:
            caps = [team["cap"] for team in battlefield.describe()["teams"]]
            caps = caps[::-1] if self.team == 1 else caps
        pool = named_pool(self.opponent, "opponent")
        return _core.Arena(
            battlefield,
            caps,
            dt,
            count,
            interval=usual_interval if self.interval is None else number(self.interval, "interval"),
            seats=whole_number(self.teams, "teams", 1, 2),
            control=control,
            team=-1 if self.team == "random" else int(self.team),
            cap_range=self._cap_range(),
            imbalance=number(self.imbalance, "imbalance"),
            scatter=number(self.scatter, "scatter"),
            shaping=number(self.shaping, "shaping"),
            discount=number(self.discount, "discount"),
            opponents=[native_params(player, "opponent") for player in pool.values()],
            choose_opening=bool(self.choose_opening),
        )

    def _cap_range(self) -> list[int]:
        if self.army_range is None:
            return [0, 0]
        if self.army is not None:
            raise ValueError("give army or army_range, not both")
        if not isinstance(self.army_range, tuple | list) or len(self.army_range) != 2:
            raise ValueError(f"army_range must be (least, most), got {self.army_range!r:.60}")
        return [whole_number(size, "army_range", 1, _core.MAX_ARMY) for size in self.army_range]
