"""The numbers that make up one team's AI."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from types import MappingProxyType
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import look_up, number
from agmen._files import StrPath, naming, read_tables, write_atomically

_TABLE = _core.battle_param_table()
_DEFAULTS = {name: default for name, default, _, _ in _TABLE}


class Params(Mapping[str, float]):
    """One team's AI: ``Params(weight_atk_base=2, ideal_scout=6)``. Other values are the defaults.

    It is immutable. Read a value as ``params.sight`` or ``params["sight"]``. Values describe an
    army of 20, in cells and seconds, and fit any size; docs/battle-rules.md explains each.
    """

    names: ClassVar[tuple[str, ...]] = tuple(_DEFAULTS)
    """In the order of the vector."""
    bounds: ClassVar[Mapping[str, tuple[float, float]]] = MappingProxyType(
        {name: (low, high) for name, _, low, high in _TABLE}
    )
    """Inclusive (low, high) by name."""

    __slots__ = ("_values",)

    def __init__(self, /, **values: float) -> None:
        self.check_names(values)
        self._values = _DEFAULTS | {name: number(value, name) for name, value in values.items()}
        _core.check_battle_params(list(self._values.values()))

    @classmethod
    def check_names(cls, names: Iterable[str]) -> None:
        """Raise ValueError, with a suggestion, for a name that is not a parameter's."""
        for name in names:
            look_up(_DEFAULTS, name, "parameter")

    @classmethod
    def _of(cls, vector: list[float]) -> Self:
        """From native code, which has checked it."""
        params = cls.__new__(cls)
        params._values = dict(zip(cls.names, vector, strict=True))
        return params

    def replace(self, /, **values: float) -> Self:
        """A copy with these values changed."""
        return type(self)(**self._values | values)

    def to_vector(self, names: Iterable[str] | None = None) -> NDArray[np.float64]:
        """The values of ``names``, or of all the parameters in order."""
        chosen = self.names if names is None else tuple(names)
        self.check_names(chosen)
        return np.array([self._values[name] for name in chosen])

    @classmethod
    def from_vector(cls, vector: ArrayLike, names: Iterable[str] | None = None) -> Self:
        """The inverse of ``to_vector``. Parameters outside ``names`` take their defaults."""
        chosen = cls.names if names is None else tuple(names)
        values = np.asarray(vector)
        if values.shape != (len(chosen),):
            raise ValueError(f"vector must have shape ({len(chosen)},), got {values.shape}")
        return cls(**dict(zip(chosen, values.tolist(), strict=True)))

    @property
    def changes(self) -> dict[str, float]:
        """The values that differ from the defaults."""
        return {name: value for name, value in self.items() if value != _DEFAULTS[name]}

    def to_toml(self) -> str:
        """A ``name = value`` line for every parameter, with the default beside a changed one."""
        lines = (
            f"{name} = {value!r}"
            + ("" if value == _DEFAULTS[name] else f"  # default {_DEFAULTS[name]:g}")
            for name, value in self.items()
        )
        return "\n".join(lines) + "\n"

    def save(self, path: StrPath) -> None:
        """Write a TOML file that ``load`` and ``agmen battle`` read."""
        write_atomically(path, self.to_toml().encode())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a TOML file of ``name = value`` lines. Names that it leaves out take defaults."""
        with naming(path):
            return cls(**read_tables(path))

    def __getattr__(self, name: str) -> float:
        if name not in _DEFAULTS:
            raise AttributeError(f"Params has no attribute {name!r}")
        return self._values[name]

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.names]

    def __repr__(self) -> str:
        return f"Params({', '.join(f'{name}={value!r}' for name, value in self.changes.items())})"


ParamsLike = Params | StrPath


def native_params(params: object, name: str) -> list[float]:
    """The vector of a ``Params``, or of the file that one was saved to."""
    if isinstance(params, str | PathLike):
        params = Params.load(params)
    if not isinstance(params, Params):
        raise ValueError(f"{name} must be a Params or the path of one, got {params!r:.60}")
    return list(params._values.values())
