"""Reading a mission."""

import json
from collections.abc import Mapping
from enum import Enum
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agmen import _core
from agmen._checks import choice, instance, look_up
from agmen._files import StrPath, as_path, naming, read_bytes
from agmen.il2 import records
from agmen.il2.records import Belligerent

_UTF_8 = "utf-8-sig"

Side = Belligerent | int | str
"""A ``Belligerent``, its number or its name."""


class Mission:
    """A mission file's content, as named tuples. Each part becomes Python objects on first use."""

    main: records.Main
    season: records.Season
    weather: records.Weather
    respawn_time: records.RespawnTime
    mds: dict[str, str]
    scouts_red: tuple[str, ...]
    scouts_blue: tuple[str, ...]
    flights: tuple[records.Flight, ...]
    stationary: tuple[records.Stationary, ...]
    chiefs: tuple[records.Chief, ...]
    buildings: tuple[records.Building, ...]
    targets: tuple[records.Objective, ...]
    born_places: tuple[records.BornPlace, ...]
    cameras: tuple[records.Camera, ...]
    front_markers: tuple[records.FrontMarker, ...]
    rockets: tuple[records.Rocket, ...]
    warnings: tuple[records.Note, ...]
    skipped: tuple[records.Note, ...]

    def __init__(self, native: _core.ReadMission) -> None:
        self._native = native

    def __getattr__(self, part: str) -> Any:
        if part not in PARTS:
            raise AttributeError(f"a mission has no {part!r}", name=part, obj=self)
        return self.__dict__.setdefault(part, self._native.part(part))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *PARTS})

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_source, self._native.source()

    def __repr__(self) -> str:
        parts = ("flights", "chiefs", "stationary", "buildings")
        counts = ", ".join(f"{len(getattr(self, part))} {part}" for part in parts)
        return f"<Mission on {self.main.map!r}: {counts}>"

    @property
    def stationary_positions(self) -> NDArray[np.float64]:
        """(n, 2) in metres, in the order of ``stationary``."""
        return self._native.stationary_positions()

    @property
    def stationary_sides(self) -> NDArray[np.uint8]:
        """The ``Belligerent`` of each of ``stationary``."""
        return self._native.stationary_sides()

    @property
    def building_positions(self) -> NDArray[np.float64]:
        """(n, 2) in metres, in the order of ``buildings``."""
        return self._native.building_positions()

    @property
    def flight_sides(self) -> NDArray[np.uint8]:
        """The ``Belligerent`` of each of ``flights``."""
        return np.array([flight.belligerent for flight in self.flights], np.uint8)

    def flight(self, id: str) -> records.Flight:
        """The flight with this id."""
        return look_up({flight.id: flight for flight in self.flights}, id, "flight")

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain dicts and lists. Codes become their names."""
        return {part: _plain(getattr(self, part)) for part in PARTS}

    def to_json(self, indent: int | None = None) -> str:
        """``to_dict`` as JSON text."""
        return json.dumps(self.to_dict(), indent=indent)


PARTS = tuple(Mission.__annotations__)


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name
    if not isinstance(value, tuple):
        return value
    if hasattr(value, "_fields"):
        return dict(zip(value._fields, map(_plain, value), strict=True))
    return list(map(_plain, value))


def to_side(side: Side) -> Belligerent:
    if isinstance(side, Integral) and 0 <= int(side) < len(Belligerent):
        return Belligerent(int(side))
    return choice(Belligerent.__members__, side, "a side")


def _to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _native_sides(sides: Mapping[str, Side] | None) -> list[tuple[bytes, int]]:
    if not isinstance(sides, Mapping | None):
        raise ValueError(f"sides must map flights or regiments to sides, got {sides!r:.60}")
    return [(_to_bytes(str(name)), int(to_side(side))) for name, side in (sides or {}).items()]


def _read_source(text: bytes, skip_bad_lines: bool, sides: list[Any]) -> Mission:
    return Mission(_core.read_mission(text, skip_bad_lines, sides))


def parse(
    text: str, *, sides: Mapping[str, Side] | None = None, skip_bad_lines: bool = False
) -> Mission:
    """Like ``read``, from the file's text."""
    return _read_source(
        _to_bytes(instance(text, str, "text")), bool(skip_bad_lines), _native_sides(sides)
    )


def read(
    path: StrPath,
    *,
    sides: Mapping[str, Side] | None = None,
    skip_bad_lines: bool = False,
    encoding: str = _UTF_8,
) -> Mission:
    """Read a ``.mis`` file. Bytes that do not fit ``encoding`` are kept as lone surrogates.

    ``sides`` gives the side of a flight or a regiment, ahead of the naming rules. A bad line is a
    ValueError, unless ``skip_bad_lines`` is set: then it is listed in ``skipped``.
    """
    with naming(as_path(path)):
        data = read_bytes(path, _core.MAX_MISSION_BYTES)
        if encoding != _UTF_8:  # Which the native reader takes as it is.
            try:
                data = _to_bytes(data.decode(str(encoding), "surrogateescape"))
            except LookupError as error:
                raise ValueError(error) from None
        return _read_source(data, bool(skip_bad_lines), _native_sides(sides))


def side_of(regiment: str) -> Belligerent:
    """The side that the naming rules give a regiment such as ``"III_JG27"``, or ``none``."""
    return Belligerent(_core.side_of_regiment(_to_bytes(instance(regiment, str, "regiment"))))
