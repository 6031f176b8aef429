"""Checks of plain Python arguments, with errors that name them."""

from collections.abc import Mapping
from numbers import Integral
from typing import TypeVar

T = TypeVar("T")


def whole_number(
    value: object, name: str, least: int | None = None, most: int | None = None
) -> int:
    """``value`` as an int within the bounds given, or else within what native code can take."""
    low, high = -(2**63) if least is None else least, 2**63 - 1 if most is None else most
    if isinstance(value, Integral) and low <= int(value) <= high:
        return int(value)
    bounds = "" if least is None else f" of at least {least:,}"
    if most is not None or (isinstance(value, Integral) and (least is None or int(value) > high)):
        bounds = f" from {low:,} to {high:,}"
    raise ValueError(f"{name} must be a whole number{bounds}, got {value!r}")


def choice(options: Mapping[str, T], value: object, name: str) -> T:
    """The option that ``value`` names."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return options[value]
