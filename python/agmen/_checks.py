"""Checks of plain Python arguments, with errors that name them."""

from collections.abc import Mapping
from numbers import Integral
from typing import TypeVar

T = TypeVar("T")


def whole_number(value: object, name: str) -> int:
    """``value`` as an int that native code can take."""
    if not isinstance(value, Integral) or abs(int(value)) >= 2**63:
        raise ValueError(f"{name} must be a whole number below 2**63, got {value!r}")
    return int(value)


def choice(options: Mapping[str, T], value: object, name: str) -> T:
    """The option that ``value`` names."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return options[value]
