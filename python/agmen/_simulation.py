"""What every simulation offers in Python, on top of its native class."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from agmen import _core
from agmen._checks import whole_number
from agmen._files import StrPath, as_path, naming, write_atomically

if TYPE_CHECKING:
    _Native = _core.Simulation  # Each simulation also derives from its own native class.
else:
    _Native = object

_SIGNATURE = b"\x89agmen\r\n"
_CLASSES = {
    "battle": ("agmen._battle", "Battle"),
    "crowd": ("agmen._crowd", "Crowd"),
    "sortie": ("agmen.il2", "Sortie"),
    "world": ("agmen.autopilot", "World"),
}


class Profile(Mapping[str, float]):
    """Wall seconds per phase, summed over ``ticks`` ticks. It prints as milliseconds per tick."""

    def __init__(self, ticks: int, totals: list[tuple[str, float, float]]) -> None:
        self.ticks = ticks
        self._seconds = {phase: seconds for phase, seconds, _ in totals}
        self._parallel_seconds = sum(parallel for _, _, parallel in totals)

    def __getitem__(self, phase: str) -> float:
        return self._seconds[phase]

    def __iter__(self) -> Iterator[str]:
        return iter(self._seconds)

    def __len__(self) -> int:
        return len(self._seconds)

    @property
    def ms_per_tick(self) -> dict[str, float]:
        """Mean milliseconds per tick of each phase."""
        return {phase: 1e3 * seconds / max(self.ticks, 1) for phase, seconds in self.items()}

    @property
    def serial_share(self) -> float:
        """The share of the time outside parallel loops. On one thread it bounds the speed-up."""
        return 1 - self._parallel_seconds / sum(self.values()) if self else 0.0

    def __repr__(self) -> str:
        rows = self.ms_per_tick
        rows["total"] = sum(rows.values())
        width = max(map(len, rows))
        lines = [f"{phase:<{width}} {ms:9.3f}" for phase, ms in rows.items()]
        return "\n".join([f"ms per tick over {self.ticks} ticks", *lines])


class Simulation(_Native):
    """What ``Crowd``, ``Battle``, ``World`` and ``Sortie`` share.

    A pickle or a copy has the whole state and your own attributes; ``save`` keeps the state alone.
    """

    def step(self, ticks: int = 1) -> None:
        """Advance by this many ticks. Ctrl-C stops it between two ticks."""
        self._step(whole_number(ticks, "ticks", 0))

    def render(self) -> NDArray[np.uint8]:
        """A picture of the present state, as an (height, width, 3) RGB array."""
        raise NotImplementedError

    def profile(self, reset: bool = False) -> Profile:
        """Time per phase since the start, or since the last call with ``reset=True``."""
        return Profile(*self._profile_totals(bool(reset)))

    def save(self, path: StrPath) -> None:
        """Write the whole state for ``agmen.load``. A failed write leaves the old file whole."""
        write_atomically(path, self._snapshot())

    def _snapshot(self) -> bytes:
        return cast(bytes, super().__getstate__())

    def _restore(self, snapshot: bytes) -> None:
        super().__setstate__(snapshot)  # type: ignore[misc]

    def _attributes(self) -> dict[str, Any]:
        """What users have set on this object. Caches are worked out again."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def __getstate__(self) -> Any:
        return self._snapshot(), self._attributes()

    def __setstate__(self, state: Any) -> None:
        snapshot, attributes = state
        self._restore(snapshot)
        vars(self).update(attributes)

    def _repr_png_(self) -> bytes:
        from agmen._pictures import png_bytes

        return png_bytes(self.render())


def load(path: StrPath) -> Any:
    """Read back a simulation that ``save`` wrote. No code from the file is ever run."""
    with as_path(path).open("rb") as file, naming(path):
        # Any other file is refused unread, however large it is.
        data = file.read() if file.peek().startswith(_SIGNATURE) else b""
        kind = _core.snapshot_kind(data)
        if kind not in _CLASSES:
            raise ValueError(f"the snapshot holds a {kind}, which is not a simulation")
        module, name = _CLASSES[kind]
        simulation_type = getattr(import_module(module), name)
        simulation = simulation_type.__new__(simulation_type)
        simulation._restore(data)
    return simulation
