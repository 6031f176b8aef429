"""One match, to step and to look at."""

import copy
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import choice, whole_number, wrapped_seed
from agmen._params import Params, ParamsLike, native_params
from agmen._scenario import ArmyLike, Scenario, ScenarioLike, native_model
from agmen._simulation import Simulation

_LAYERS = {"presence": 0, "threat": 1, "ranged_threat": 2}


class Battle(Simulation, _core.Battle):
    """A match between two armies, each run by the AI that its ``Params`` describe.

    ``army`` is the cap on each team's units, or a pair of caps; by default the scenario's, 20. The
    map grows with it. ``dt`` is seconds per tick, from 0.001 to 0.1. Lengths are in cells.
    """

    def __init__(
        self,
        army: ArmyLike = None,
        params: ParamsLike | Sequence[ParamsLike] | None = None,
        dt: float = 0.1,
        seed: int = 0,
        scenario: ScenarioLike = None,
    ) -> None:
        if not isinstance(params, tuple | list):
            params = [Params() if params is None else params] * 2  # type: ignore[list-item]
        if len(params) != 2:
            raise ValueError(f"params must be one Params or one for each team, got {len(params)}")
        vectors = [native_params(each, "params") for each in params]
        super().__init__(*native_model(scenario, army, dt), vectors, wrapped_seed(seed))

    @classmethod
    def from_match(
        cls,
        player: ParamsLike,
        opponent: ParamsLike | None = None,
        match: int = 0,
        seed: int = 0,
        army: ArmyLike = None,
        swap_sides: bool = True,
        *,
        scenario: ScenarioLike = None,
        dt: float = 0.1,
    ) -> Self:
        """The start of one match of ``play`` with the same arguments, to step through and watch."""
        match = whole_number(match, "match", 0)
        params = [player, Params() if opponent is None else opponent]
        luck = _core.match_seed(wrapped_seed(seed), match, bool(swap_sides))
        return cls(army, params[::-1] if swap_sides and match % 2 else params, dt, luck, scenario)

    @property
    def scenario(self) -> Scenario:
        """The game being played."""
        return Scenario._wrap(self._battlefield())

    @property
    def params(self) -> tuple[Params, Params]:
        """Each team's AI."""
        first, second = self._params()
        return Params._of(first), Params._of(second)

    def set_params(self, team: int, params: ParamsLike) -> None:
        """Change a team's AI from the next tick on."""
        self._set_params(_team(team), native_params(params, "params"))

    def set_units(
        self, team: int, positions: ArrayLike, types: ArrayLike, hp: ArrayLike = 0
    ) -> None:
        """Replace a team's units, to set up a position. They get orders at the next allocation.

        ``types`` and ``hp`` are one value or one each; an ``hp`` of 0 means full health.
        """
        self._set_units(_team(team), positions, types, hp)

    def reseed(self, seed: int) -> None:
        """Change the luck from here on, so that copies explore different futures."""
        self._reseed(wrapped_seed(seed))

    def run(self) -> int | None:
        """Play to the end, and return the winning team, or None for a draw."""
        self.step(2**62)
        return self.winner

    def influence(
        self,
        team: int,
        layer: Literal["presence", "threat", "ranged_threat"] = "presence",
        cell_size: int = 1,
    ) -> NDArray[np.float32]:
        """A team's influence from 0 to 1 as its units stand now, on a [y, x] grid over the map."""
        layer_number = choice(_LAYERS, layer, "layer")
        return self._influence(_team(team), layer_number, whole_number(cell_size, "cell_size"))

    def clusters(self, team: int) -> NDArray[np.int32]:
        """A cluster number for each of a team's units, linked as the enemy's AI links them."""
        from agmen._cluster import cluster

        link = self.params[1 - _team(team)].cluster_link
        return cluster(self.positions[self.teams == team], eps=link)

    def render(
        self,
        size: int = 900,
        *,
        influence: bool = True,
        clusters: bool = True,
        view: tuple[float, float, float, float] | None = None,
    ) -> NDArray[np.uint8]:
        """An RGB array ``size`` pixels long, with team 0 in blue and team 1 in red.

        ``view`` is the (min x, min y, max x, max y) to show, in cells; by default the whole map.
        """
        from agmen._battle_picture import draw_battle

        return draw_battle(self, size, influence, clusters, view)

    @classmethod
    def _copy_of(cls, native: _core.Battle) -> Self:
        battle = cls.__new__(cls)
        _core.Battle.__init__(battle, native)
        return battle

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Copies share the prepared map, which a snapshot would have to prepare again.
        twin = memo[id(self)] = self._copy_of(self)
        vars(twin).update(copy.deepcopy(self._attributes(), memo))
        return twin

    def __copy__(self) -> Self:
        twin = self._copy_of(self)
        vars(twin).update(self._attributes())
        return twin

    def __repr__(self) -> str:
        first, second = np.bincount(self.teams, minlength=2)
        result = "drawn" if self.winner is None else f"won by team {self.winner}"
        return f"<Battle: {first} v {second} at {self.time:.1f} s{f', {result}' * self.done}>"


def _team(team: object) -> int:
    return whole_number(team, "team", 0, 1)
