"""Flying a mission."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import islice
from types import MappingProxyType
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import choice, look_up, number, numbers, whole_number, wrapped_seed
from agmen._cluster import Clusters, find_clusters
from agmen._files import StrPath, write_csv
from agmen._progress import progress_bar
from agmen._simulation import Simulation
from agmen.il2._mission import Mission, Side, to_side
from agmen.il2._threat import Exposure, ThreatMap, fixed_stops, route_points

RULES: Mapping[str, float] = MappingProxyType(_core.default_sortie_rules())
"""The numbers that a mission leaves open, with their defaults. ``Sortie`` takes each by name."""

# In the order of the native Event::Kind.
EVENTS = (
    *("appeared", "rolled", "took_off", "reached", "radio", "patrol_vertex", "patrol_ended"),
    *("pursuit_began", "escort_began", "broke_off", "approach", "went_around", "landed", "strike"),
    *("departed", "halted", "alerted", "woke", "fired", "destroyed"),
)
"""What the ``event`` column of ``Sortie.events`` can hold."""

TIME_LIMIT = 4 * 3600.0
_MAP_CELLS = 1000
_MOST_LOSS_CELLS = 500_000_000


class Status(IntEnum):
    """Where a unit is. An ``absent`` one has not appeared yet, or has no route."""

    absent = 0
    ground = 1
    rolling = 2
    airborne = 3
    landed = 4
    destroyed = 5


@dataclass(frozen=True)
class _Groups:
    """The flights, chiefs and stationary objects, in the order of their units."""

    ids: list[str]
    sides: NDArray[np.uint8]
    types: NDArray[np.uint8]
    counts: NDArray[np.int64]

    @cached_property
    def firsts(self) -> NDArray[np.int64]:
        return np.asarray(self.counts.cumsum() - self.counts)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {id: index for index, id in reversed(list(enumerate(self.ids)))}

    def index(self, id: str) -> int:
        return look_up(self._indices, id, "flight, chief or stationary object")


@dataclass(frozen=True, eq=False)
class Losses:
    """Destroyed units, with one entry per seed in each array."""

    seeds: list[int]
    counts: NDArray[np.int32]
    """(seeds, objects), for the flights, chiefs and stationary objects in turn."""
    _groups: _Groups = field(repr=False)
    _flights: int = field(repr=False)

    def of(self, id: str) -> NDArray[np.int32]:
        """The losses of a flight, a chief or a stationary object."""
        return self.counts[:, self._groups.index(id)]

    def aircraft(self, side: Side) -> NDArray[np.int64]:
        """A side's losses from its flights."""
        return self._sum(side, slice(self._flights))

    def ground(self, side: Side) -> NDArray[np.int64]:
        """A side's other losses: ships and parked aircraft too."""
        return self._sum(side, slice(self._flights, None))

    def _sum(self, side: Side, groups: slice) -> NDArray[np.int64]:
        chosen = self.counts[:, groups][:, self._groups.sides[groups] == to_side(side)]
        return np.asarray(chosen.sum(axis=1, dtype=np.int64))


class Sortie(Simulation, _core.Sortie):
    """A mission in flight, under a simple model of flight and damage that is not the game's.

    ``dt`` is in seconds. ``runways`` holds pairs of (x, y) ends in metres, for normal takeoffs to
    line up on. Other keywords change the numbers of ``RULES``. Arrays have a row per unit: the
    aircraft of each flight, the vehicles of each chief, then the stationary objects.
    """

    def __init__(
        self,
        mission: Mission,
        *,
        dt: float = 0.5,
        seed: int = 0,
        damage: bool = True,
        log_shots: bool = True,
        runways: ArrayLike = (),
        **rules: float,
    ) -> None:
        if not isinstance(mission, Mission):
            raise ValueError(f"mission must come from agmen.il2.read, got {type(mission).__name__}")
        for name in rules:
            look_up(RULES, name, "rule")
        ends = numbers(runways, "runways")
        if ends.size and ends.shape[-2:] != (2, 2):
            raise ValueError(f"runways must have shape (n, 2, 2), got {ends.shape}")
        values = [number(rules.get(name, default), name) for name, default in RULES.items()]
        settings = number(dt, "dt"), wrapped_seed(seed), bool(damage), bool(log_shots)
        super().__init__(mission._native, *settings, ends.reshape(-1, 2), values)

    @cached_property
    def mission(self) -> Mission:
        """What is being flown."""
        return Mission(self._read_mission())

    @cached_property
    def _groups(self) -> _Groups:
        return _Groups(*self._group_columns())

    @property
    def ids(self) -> NDArray[np.object_]:
        """The id of each unit's flight, chief or stationary object."""
        return np.array(self._groups.ids, object).repeat(self._groups.counts)

    @property
    def sides(self) -> NDArray[np.uint8]:
        """Each unit's ``Belligerent``."""
        return self._groups.sides.repeat(self._groups.counts)

    @property
    def types(self) -> NDArray[np.uint8]:
        """Each unit's ``UnitType``."""
        return self._groups.types.repeat(self._groups.counts)

    def units(self, id: str) -> NDArray[np.int64]:
        """The rows of a flight's, a chief's or a stationary object's units."""
        index = self._groups.index(id)
        return np.arange(self._groups.counts[index]) + int(self._groups.firsts[index])

    def run(self, time_limit: float = TIME_LIMIT, progress: bool = False) -> None:
        """Step until ``done``, or until the clock reads ``time_limit`` seconds."""
        time_limit = number(time_limit, "time_limit", 0)
        if not progress:
            self._run(time_limit)
            return
        with progress_bar("Flying", 100) as advance:
            for until in np.linspace(self.time, time_limit, 101)[1:]:
                self._run(until)
                advance()

    @property
    def events(self) -> NDArray[np.void]:
        """The log as a structured array, which ``pandas.DataFrame`` takes as it is.

        Its columns are ``time`` (s), ``event``, ``id``, ``number`` (the unit's, within that id),
        ``other`` (an id or ""), ``point`` (or -1), and the unit's ``x``, ``y`` and ``z`` (m).
        """
        time, kind, unit, other, point, position, z = self._event_columns()
        ids = np.append(self.ids, "")
        columns = {
            "time": time,
            "event": np.array(EVENTS, object)[kind],
            "id": ids[unit],
            "number": unit - self._groups.firsts.repeat(self._groups.counts)[unit],
            "other": ids[other],
            "point": point,
            "x": position[:, 0],
            "y": position[:, 1],
            "z": z,
        }
        table = np.empty(len(time), [(name, column.dtype) for name, column in columns.items()])
        for name, column in columns.items():
            table[name] = column
        return table

    def write_events(self, path: StrPath) -> None:
        """Write ``events`` as CSV."""
        events = self.events
        for name in ("time", "x", "y", "z"):
            events[name] = events[name].round(3)
        write_csv(path, [events.dtype.names or (), *events.tolist()])

    @cached_property
    def _extent(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The corners of a box round the objects, roads, routes and patrols."""
        mission = self.mission
        spots = [(*point.pos[:2], 0) for chief in mission.chiefs for point in chief.road]
        spots += [
            (*p.pos[:2], 1000 * abs(p.pattern_side_size)) for f in mission.flights for p in f.route
        ]
        points, reach = np.hsplit(np.array(spots, np.float64).reshape(-1, 3), [2])
        points = np.vstack([points - reach, points + reach, mission.stationary_positions])
        return (
            (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(2), np.zeros(2))
        )

    def threat(
        self,
        side: Side,
        against: Literal["air", "surface"] = "air",
        *,
        cell_size: float | None = None,
        aircraft: bool = True,
    ) -> ThreatMap:
        """What ``side`` faces now from live guns, awake or not, and from airborne ``aircraft``.

        ``cell_size`` is in metres: by default 125, doubled until the map is about 1,000 cells wide.
        """
        in_air = choice({"air": True, "surface": False}, against, "against")
        margin = self._longest_range()
        low, high = self._extent[0] - margin, self._extent[1] + margin
        if cell_size is None:
            cell_size = 125 * 2.0 ** max(
                math.ceil(math.log2((high - low).max() / _MAP_CELLS / 125)), 0
            )
        cell_size = number(cell_size, "cell_size", 1)
        # Cell centres fall on multiples of the size, with a free border for routes to go round by.
        origin = (np.floor(low / cell_size) - 2.5) * cell_size
        width, height = (np.ceil((high - origin) / cell_size) + 2).clip(max=2**31 - 1).astype(int)
        values = self._threat(
            to_side(side), in_air, bool(aircraft), height, width, cell_size, origin
        )
        return ThreatMap(values, (float(origin[0]), float(origin[1])), float(cell_size))

    def clusters(
        self, side: Side, eps: float = 1500, min_samples: int = 3, *, aircraft: bool = False
    ) -> Clusters:
        """Clusters of a side's live ground forces, and of its airborne ``aircraft`` if asked.

        ``eps`` is in metres. ``labels`` has a row per unit, with -1 for those in no cluster.
        """
        status = self.status
        live = (status == Status.ground) | (status == Status.rolling)
        chosen = (self.sides == to_side(side)) & (
            live | ((status == Status.airborne) & bool(aircraft))
        )
        found = find_clusters(self.positions[chosen], number(eps, "eps"), min_samples)
        labels, core = np.full(len(status), -1, np.int32), np.zeros(len(status), bool)
        labels[chosen], core[chosen] = found.labels, found.core
        return Clusters(labels, core, found.sizes, found.centers)

    def exposure(self, *, cell_size: float | None = None) -> dict[str, Exposure]:
        """By flight, the threat from enemy guns along the straight legs of its route."""
        flights = self.mission.flights
        sides = {flight.belligerent for flight in flights}
        maps = {side: self.threat(side, cell_size=cell_size, aircraft=False) for side in sides}
        return {
            flight.id: maps[flight.belligerent].along(route_points(flight)) for flight in flights
        }

    def safer_route(
        self, flight: str, caution: float = 10, *, cell_size: float | None = None
    ) -> Exposure:
        """A route with less exposure through the same takeoff, targets, patrols and landing.

        A kilometre costs 1 + ``caution`` times the threat. If that finds nothing less exposed,
        the planned route comes back.
        """
        chosen = self.mission.flight(flight)
        threat = self.threat(chosen.belligerent, cell_size=cell_size, aircraft=False)
        planned = threat.along(route_points(chosen))
        found = threat.safe_route(fixed_stops(chosen), number(caution, "caution"))
        return found if found.total < planned.total else planned

    def losses(
        self,
        seeds: int | Iterable[int] = 100,
        time_limit: float = TIME_LIMIT,
        progress: bool = True,
    ) -> Losses:
        """Run a copy on from now for each seed, in parallel. A number n means seeds 0 to n - 1."""
        time_limit = number(time_limit, "time_limit", 0)
        most = _MOST_LOSS_CELLS // max(len(self._groups.ids), 50)
        given = seeds if isinstance(seeds, Iterable) else range(whole_number(seeds, "seeds"))
        chosen = list(islice(given, most + 1))
        if not 1 <= len(chosen) <= most:
            raise ValueError(f"seeds must number from 1 to {most} for this mission")
        keys = [wrapped_seed(seed) for seed in chosen]
        counts = np.empty((len(keys), len(self._groups.ids)), np.int32)
        batch = 8 * _core.thread_count()
        with progress_bar("Flying", len(keys), progress) as advance:
            for first in range(0, len(keys), batch):
                counts[first : first + batch] = self._losses(
                    keys[first : first + batch], time_limit
                )
                advance(batch)
        return Losses(chosen, counts, self._groups, len(self.mission.flights))

    def render(
        self, size: int = 900, *, side: Side | None = None, routes: Iterable[Exposure] = ()
    ) -> NDArray[np.uint8]:
        """A north-up RGB map, ``size`` pixels long, of units, routes, air threat and clusters.

        ``side`` shows only the threat to that side. ``routes`` are drawn on top, in green.
        """
        from agmen.il2._draw import draw

        return draw(self, size, None if side is None else to_side(side), routes)

    def __repr__(self) -> str:
        return f"<Sortie at {self.time:g} s: {len(self.status)} units>"
