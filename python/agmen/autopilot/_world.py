"""A world of characters."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core, _simulation
from agmen._bounds import Bounds
from agmen._checks import apply_settings, number, numbers, setting_names, whole_number, wrapped_seed
from agmen._crowd import avoidance_model
from agmen._files import StrPath, as_path
from agmen._terrain import Terrain
from agmen.autopilot import _plain_data
from agmen.autopilot._actions import Actions
from agmen.autopilot._characters import Character, Columns, Group
from agmen.autopilot._furnish import furnish, require_population
from agmen.autopilot._host import Host

_SETTINGS = [name for name in setting_names(_core.WorldSettings) if name != "avoidance"]
_SAVED = ("_payloads", "_last_payload", "_user_data", "_colors", "_offsets")
_TICKS_BETWEEN_TIDYING = 64


class Tally(NamedTuple):
    """How an action has fared over all characters, and the seconds that they spent in it."""

    completed: int
    failed: int
    interrupted: int
    seconds: float


class World(_simulation.Simulation, Host, Columns):
    """Locations in which characters choose actions, find routes and avoid each other.

    ``locations`` is a terrain for each name, or one terrain, which is named ``main``. ``settings``
    are ``dt``, ``home_stroll``, ``home_stay``, ``failure_pause`` and ``jam_patience`` in seconds;
    ``walk_speed`` and ``run_speed`` in m/s; ``exit_length``, ``seat_approach`` and
    ``talk_distance`` in metres; and ``decisions_per_tick``.
    """

    def __init__(
        self,
        locations: Terrain | Mapping[str, Terrain],
        *,
        seed: int = 0,
        avoidance: str = "pedestrian",
        **settings: float,
    ) -> None:
        terrains = dict(locations) if isinstance(locations, Mapping) else {"main": locations}
        for name, terrain in terrains.items():
            if not (isinstance(name, str) and name and isinstance(terrain, Terrain)):
                raise ValueError(
                    f"a location needs a name and a Terrain, got {name!r}: {terrain!r}"
                )
        native = apply_settings(_core.WorldSettings(), settings, _SETTINGS)
        native.avoidance, native.seed = avoidance_model(avoidance, {}), wrapped_seed(seed)
        super().__init__(list(terrains), list(terrains.values()), native)
        self._index_map(terrains.values())
        self._start_hosting()

    @classmethod
    def town(cls, population: int = 10_000, seed: int = 0, **settings: Any) -> Self:
        """Generate a town of about 0.3 characters per walkable m², with the autopilot on."""
        from agmen.autopilot._town import build_town

        return build_town(cls, population, seed, settings)

    @classmethod
    def from_terrain(
        cls, terrain: Terrain, population: int = 1000, seed: int = 0, **settings: Any
    ) -> Self:
        """Furnish one terrain with seats, homes and characters who have friends and autopilot."""
        world = cls(terrain, seed=seed, **settings)
        furnish(world, population, seed)
        return world

    @classmethod
    def load(cls, path: StrPath, seed: int | None = None) -> Self:
        """Read a ``.toml`` world, with another seed if one is given; or a file from ``save``."""
        from agmen.autopilot._toml import read_world

        if as_path(path).suffix.lower() == ".toml":
            return read_world(cls, as_path(path), seed)
        world = _simulation.load(path)
        if not isinstance(world, cls) or seed is not None:
            raise ValueError(f"{path}: expected a .toml file, or a saved world and no seed")
        return world

    def step(self, ticks: int = 1) -> None:
        """Advance by this many ticks. An exception from a callback is raised after its tick."""
        ticks = whole_number(ticks, "ticks", 0)
        while ticks > _TICKS_BETWEEN_TIDYING:
            self.step(_TICKS_BETWEEN_TIDYING)
            ticks -= _TICKS_BETWEEN_TIDYING
        self._tidy()
        self._step(ticks)

    @property
    def time(self) -> float:
        """Seconds of game time, as ``get_game_time`` gives them."""
        return self.get_game_time()

    @property
    def characters(self) -> Group:
        """Everybody: ``characters[7]`` is one character, and ``characters[ids]`` is a group."""
        return Group(self)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The ids of all characters, rising. An id is never used again."""
        return self._ids()

    @property
    def positions(self) -> NDArray[np.float64]:
        """(n, 2) metres, each in the coordinates of its location, in the order of ``ids``."""
        return self._all_positions()

    def add_characters(
        self,
        positions: int | ArrayLike,
        location: str | ArrayLike | None = None,
        *,
        actions: Actions | None = None,
    ) -> Group:
        """Add characters at (n, 2) metres in one location or one each, with auto off.

        A count in place of positions adds unspawned ones. A world of one location needs no name.
        """
        count: int
        if isinstance(positions, int | np.integer):
            if location is not None:
                raise ValueError("characters in a location need positions, not a count")
            count, codes, positions = int(positions), [-1], (0, 0)
        else:
            if location is None and len(self.location_names) > 1:
                raise ValueError("this world has several locations: say which with location")
            count = np.size(positions) // 2
            codes = [0] if location is None else self._location_codes(location)
        require_population(count)
        if actions is not None:
            Group(self, np.empty(0, np.int64)).set_actions(actions)  # Refuses before any are added.
        group = Group(self, self._add(count, codes, positions))
        if actions is not None:
            group.set_actions(actions)
        return group

    def add_character(
        self,
        position: ArrayLike | None = None,
        location: str | None = None,
        *,
        actions: Actions | None = None,
    ) -> Character:
        """Add one character at (x, y) metres, or an unspawned one."""
        if position is not None and np.shape(position) != (2,):
            raise ValueError(f"position must be one (x, y) pair, got {position!r}")
        group = self.add_characters(1 if position is None else position, location, actions=actions)
        return group[0]

    def tallies(self) -> dict[str, Tally]:
        """Each action's endings and time since the world began."""
        totals: dict[str, NDArray[np.int64]] = {}
        for name, row in zip(self.action_names, self._tallies(), strict=True):
            totals[name] = totals.get(name, 0) + np.array(row)
        rows = {name: row.tolist() for name, row in totals.items() if name}
        return {name: Tally(*row[:3], row[3] * self.dt) for name, row in rows.items()}  # type: ignore[call-arg]

    def activity(self, since: Mapping[str, Tally] | None = None) -> dict[str, float]:
        """Each action's share of the time spent in actions, since the start or earlier tallies."""
        before = {name: tally.seconds for name, tally in (since or {}).items()}
        spent = {name: now.seconds - before.get(name, 0) for name, now in self.tallies().items()}
        total = sum(spent.values()) or 1.0
        return {name: seconds / total for name, seconds in spent.items()}

    def route_wait(self, percentile: float = 99, since: ArrayLike = 0) -> float:
        """Game seconds within which that many per cent of routes came.

        ``since`` is an earlier value of ``route_waits``, to leave out the routes before it.
        """
        share = number(percentile, "percentile", 0, 100) / 100
        served = np.cumsum(self.route_waits - numbers(since, "since"))
        return float(np.searchsorted(served, served[-1] * share) * self.dt)

    def render(
        self, size: int = 900, *, location: str | None = None, view: Bounds | None = None
    ) -> NDArray[np.uint8]:
        """An RGB picture of the whole map or of one location, ``size`` pixels on its longer side.

        ``view`` narrows it to (min x, min y, max x, max y) in metres. Colours show the actions.
        """
        from agmen.autopilot._picture import draw_world

        return draw_world(self, size, location, view)

    def __repr__(self) -> str:
        places = len(self.location_names)
        return f"<World of {len(self.characters):,} in {places} locations at {self.time:.2f} s>"

    def _snapshot(self) -> bytes:
        payloads = set(self._references(False)[1])
        saved = {name: getattr(self, name) for name in _SAVED}
        saved["_payloads"] = {
            key: value for key, value in self._payloads.items() if key in payloads
        }
        self._attachment = _plain_data.dumps(saved, self)
        return super()._snapshot()

    def _restore(self, snapshot: bytes) -> None:
        super()._restore(snapshot)
        self._index_map(map(Terrain._sharing, self._terrains()))
        self._start_hosting()
        try:
            saved = _plain_data.loads(self._attachment, self) if self._attachment else {}
            for name in _SAVED if saved else ():
                setattr(self, name, saved[name])
        except LookupError, TypeError, OverflowError, RecursionError:
            raise ValueError("the snapshot is damaged: its user data is not valid") from None
        self.prepare()

    def __getstate__(self) -> Any:
        # Unlike a saved file, a pickle or a copy carries the functions along.
        names, known = self.action_names, self._functions.by_code
        functions = {
            names[code]: known[code] for code in self._references(False)[0] if code in known
        }
        return super().__getstate__(), functions, self._policy

    def __setstate__(self, state: Any) -> None:
        simulation, functions, policy = state
        super().__setstate__(simulation)
        self.provide(functions)
        if policy is not None:
            self.set_policy(policy)
