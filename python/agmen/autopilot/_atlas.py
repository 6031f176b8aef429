"""The map of a world by name: locations, places, exits and seats."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import instance, look_up, numbers
from agmen._terrain import Terrain
from agmen.autopilot._characters import Character, Group, PlaceName, named
from agmen.autopilot._lists import as_list
from agmen.autopilot._stores import Home

if TYPE_CHECKING:
    from agmen.autopilot._world import World

Rect = tuple[float, float, float, float]


class Seats(NamedTuple):
    """Arrays over all seats, by seat id."""

    locations: NDArray[np.str_]
    positions: NDArray[np.float64]
    headings: NDArray[np.float64]
    usable: NDArray[np.bool_]
    holders: NDArray[np.int64]


class Atlas(_core.World):
    """The part of ``World`` that is its map."""

    __slots__ = (
        *("_names", "_terrain_list", "_codes", "_place_codes", "_place_list", "_exit_codes"),
        *("_colors", "_offsets", "_backdrop"),
    )

    def _index_map(self, terrains: Iterable[Terrain]) -> None:
        self._names = tuple(self._location_names())
        self._terrain_list = list(terrains)
        self._codes = {name: code for code, name in enumerate(self._names)}
        self._place_codes: list[dict[str, int]] = [{} for _ in self._names]
        self._place_list: list[tuple[PlaceName, Rect]] = []
        for name, location, left, top, right, bottom in self._places():
            self._note_place(location, name, (left, top, right - left, bottom - top))
        self._exit_codes = {place: code for code, (place, _, _) in enumerate(self._exits())}
        # How the map is drawn: the colours of places, and where each location lies on the sheet.
        self._colors: dict[PlaceName, tuple[int, int, int]] = {}
        self._offsets: dict[str, tuple[float, float]] = {}
        self._backdrop: Any = None

    def _note_place(self, location: int, name: str, rect: Rect) -> None:
        self._place_codes[location][name] = len(self._place_list)
        self._place_list.append(((self._names[location], name), rect))

    @property
    def location_names(self) -> tuple[str, ...]:
        """The locations, in the order of their codes."""
        return self._names

    @property
    def terrains(self) -> dict[str, Terrain]:
        """Each location's terrain. The world follows edits of them from its next tick."""
        return dict(zip(self._names, self._terrain_list, strict=True))

    @property
    def places(self) -> dict[PlaceName, Rect]:
        """(x, y, width, height) in metres of each (location, place)."""
        return dict(self._place_list)

    @property
    def exits(self) -> dict[PlaceName, PlaceName]:
        """Where each exit leads, both as (location, place)."""
        return {self._place_list[a][0]: self._place_list[b][0] for a, b, _ in self._exits()}

    @property
    def seats(self) -> Seats:
        """Every seat's location, position, heading, usable flag and holder (-1 if free)."""
        rows = self._seats()
        locations = named(rows[:, 0].astype(int), self._names)
        return Seats(
            locations, rows[:, 1:3], rows[:, 3], rows[:, 4] > 0, rows[:, 5].astype(np.int64)
        )

    def add_place(
        self, location: str, name: str, rect: ArrayLike, *, color: str | None = None
    ) -> PlaceName:
        """Name the rectangle (x, y, width, height), in metres. Its centre must be walkable."""
        code = look_up(self._codes, location, "location")
        if instance(name, str, "name") in self._place_codes[code]:
            raise ValueError(f"{location!r} has a place {name!r} already")
        if numbers(rect, "rect").shape != (4,):
            raise ValueError(f"rect must be (x, y, width, height), got {rect!r}")
        x, y, width, height = np.asarray(rect, float).tolist()
        rgb = None
        if color is not None:
            from agmen._pictures import rgb_of

            rgb = rgb_of(color)
        self._add_place(name, code, (x, y), (x + width, y + height))
        self._note_place(code, name, (x, y, width, height))
        if rgb is not None:
            self._colors[location, name] = rgb
        return location, name

    def add_exit(self, place: PlaceName, to: PlaceName) -> None:
        """Make a (location, place) lead, one way, to a place in another location."""
        source = self._place_code(place)
        self._exit_codes[source] = self._add_exit(source, self._place_code(to))

    def add_seats(
        self, location: str, positions: ArrayLike, headings: ArrayLike, *, usable: bool = True
    ) -> NDArray[np.int64]:
        """Add seats at (n, 2) metres, facing one heading or one each in radians. Returns ids."""
        code = look_up(self._codes, location, "location")
        first = self._add_seats(code, positions, headings, bool(usable))
        return first + np.arange(np.size(positions) // 2)

    def set_seats_usable(self, seats: ArrayLike, usable: bool) -> None:
        """Open or close seats. Whoever is sitting on one stays until done."""
        self._set_seats_usable(seats, bool(usable))

    def ban_exit(self, location: str, place: str) -> None:
        """Close an exit to everyone without an ``allow_exit``. Walkers find another way or stop."""
        self._set_exit_banned(self._exit_code(location, place), True)

    def unban_exit(self, location: str, place: str) -> None:
        """Open a banned exit again."""
        self._set_exit_banned(self._exit_code(location, place), False)

    def random_free_point(
        self, location_names: str | Iterable[str], character: Character | None = None
    ) -> tuple[str, float, float] | None:
        """(location, x, y) clear of walls in one of the locations, or None after ten misses.

        It draws from the character's random stream if one is given, else from the world's.
        """
        codes = self._location_codes(location_names)
        found = self._random_free_point(codes, -1 if character is None else self._id_of(character))
        return None if found is None else (self._names[found[0]], found[1], found[2])

    def _id_of(self, character: Any) -> int:
        if isinstance(character, Character):
            if character.world is not self:
                raise ValueError(f"{character} belongs to another world")
            return character.id
        if not isinstance(character, int | np.integer):
            raise ValueError(f"expected a character, got {character!r}")
        return Group(cast("World", self))[int(character)].id

    def _location_codes(self, names: Any) -> list[int]:
        return [look_up(self._codes, name, "location") for name in as_list(names)]

    def _location_name(self, code: int) -> str | None:
        return None if code < 0 else self._names[code]

    def _place_code(self, place: Any) -> int:
        if not isinstance(place, tuple | list) or len(place) != 2:
            raise ValueError(f"a place is given as (location, place), got {place!r}")
        places = self._place_codes[look_up(self._codes, place[0], "location")]
        return look_up(places, place[1], f"place in {place[0]!r} named")

    def _place_center(self, location: str | None, name: str) -> tuple[float, float]:
        x, y, width, height = self._place_list[self._place_code((location, name))][1]
        return x + width / 2, y + height / 2

    def _exit_code(self, location: str, place: str) -> int:
        code = self._exit_codes.get(self._place_code((location, place)))
        if code is None:
            raise ValueError(f"place {place!r} in {location!r} is not an exit")
        return code

    def _home_code(self, home: Home) -> tuple[int, int]:
        if home is None:
            return -1, -1
        if isinstance(home, str):
            return look_up(self._codes, home, "location"), -1
        door = self._place_code(home)
        return self._codes[home[0]], door

    def _home_name(self, location: int, door: int) -> Home:
        return self._location_name(location) if door < 0 else self._place_list[door][0]
