"""Two teams marching between shared goals: every kernel at once, every tick."""

from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from agmen._checks import instance, whole_number, wrapped_seed
from agmen._cluster import cluster
from agmen._crowd import Crowd
from agmen._influence import influence
from agmen._render import INK, PALETTE, Canvas
from agmen._simulation import Profile
from agmen._terrain import Terrain

_ARRIVAL_RADIUS = 2.0
_INFLUENCE_CELL_SIZE = 2.0
_INFLUENCE_RADIUS = 16.0
_CLUSTER_LINK = 1.5


class March:
    """Each agent heads for one of a few random goals, and for another when within 2 m of it.

    Every tick also computes each team's influence grid (2 m cells, radius 16 m) and its clusters
    (links of 1.5 m). Agents and goals are all in the terrain's largest connected region.
    """

    def __init__(
        self,
        terrain: Terrain,
        agents: int,
        goals: int = 32,
        avoidance: str = "pedestrian",
        seed: int = 0,
    ) -> None:
        agents, goals = whole_number(agents, "agents", 0), whole_number(goals, "goals", 2)
        self.crowd = Crowd(instance(terrain, Terrain, "terrain"), avoidance, seed=seed)
        radius = self.crowd.settings["radius"]
        region = terrain.regions(radius) == 0
        self._random = np.random.default_rng(wrapped_seed(seed))
        self.goals = terrain.free_points(goals, seed + 1, radius=radius, within=region)
        starts = terrain.free_points(agents, seed, radius=radius, within=region)
        self._bound_for = self._random.integers(goals, size=agents)
        self.crowd.add(starts, self.goals[self._bound_for], arrival_radius=_ARRIVAL_RADIUS)

        left, bottom, right, top = terrain.bounds
        self._origin = left, bottom
        shape = np.ceil(np.array([top - bottom, right - left]) / _INFLUENCE_CELL_SIZE).astype(int)
        self.influence = np.zeros((2, *shape), np.float32)
        """Each team's grid."""
        self.clusters = [np.empty(0, np.int32)] * 2
        """Each team's labels. The first half of the agents is team 0."""
        self.arrivals = 0
        self._seconds = dict.fromkeys(("new goals", "influence", "clusters"), 0.0)

    def step(self, ticks: int = 1) -> None:
        """Advance by this many ticks."""
        for _ in range(ticks):
            self.crowd.step()
            began = perf_counter()
            self.send_on()
            teams = np.array_split(self.crowd.positions, 2)
            sent = perf_counter()
            for members, grid in zip(teams, self.influence, strict=True):
                influence(
                    members,
                    1,
                    grid.shape,
                    _INFLUENCE_RADIUS,
                    cell_size=_INFLUENCE_CELL_SIZE,
                    origin=self._origin,
                    out=grid,
                )
            spread = perf_counter()
            self.clusters = [cluster(members, _CLUSTER_LINK) for members in teams]
            laps = sent - began, spread - sent, perf_counter() - spread
            for phase, seconds in zip(self._seconds, laps, strict=True):
                self._seconds[phase] += seconds

    def fast_forward(self, seconds: float) -> None:
        """Reach the same state as by ``step``, without the grids and clusters on the way."""
        for _ in range(round(seconds / self.crowd.dt)):
            self.crowd.step()
            self.send_on()
        self.profile(reset=True)

    def send_on(self) -> None:
        """Give those who have just arrived another goal."""
        arrived = self.crowd.arrivals
        if len(arrived):
            others = self._random.integers(1, len(self.goals), len(arrived))
            self._bound_for[arrived] = (self._bound_for[arrived] + others) % len(self.goals)
            goals = self.goals[self._bound_for[arrived]]
            self.crowd.set_goals(arrived, goals, arrival_radius=_ARRIVAL_RADIUS)
            self.arrivals += len(arrived)

    def profile(self, reset: bool = False) -> Profile:
        """Time per phase, the crowd's own included."""
        ticks, totals = self.crowd._profile_totals(reset)
        totals += [(phase, seconds, 0.0) for phase, seconds in self._seconds.items()]
        if reset:
            self._seconds = dict.fromkeys(self._seconds, 0.0)
        return Profile(ticks, totals)

    def render(self, size: int = 900) -> NDArray[np.uint8]:
        """An RGB picture of the teams and the goals."""
        canvas = Canvas(self.crowd.bounds, size)
        if terrain := self.crowd.terrain:
            canvas.terrain(terrain)
        teams = np.arange(len(self.crowd)) >= (len(self.crowd) + 1) // 2
        order = np.argsort(self._bound_for, kind="stable")  # Or one team would hide the other.
        canvas.discs(self.crowd.positions[order], self.crowd.radii, PALETTE[teams[order] * 1], 0.45)
        canvas.rings(self.goals, _ARRIVAL_RADIUS, INK, min_radius=4)
        canvas.caption(f"{len(self.crowd):,} agents, {self.crowd.time:.1f} s")
        canvas.scale_bar()
        return canvas.pixels
