"""Checks of plain Python arguments, with errors that name them."""

from collections.abc import Mapping
from numbers import Integral
from threading import active_count
from typing import Any, TypeVar

import numpy as np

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


def wrapped_seed(seed: object) -> int:
    """Any whole number as the 64 bits of a seed."""
    if not isinstance(seed, Integral):
        raise ValueError(f"seed must be a whole number, got {seed!r}")
    return int(seed) % 2**64


def unshared(array: Any) -> Any:
    """A copy if another thread could write to ``array``, for kernels that read it twice."""
    return np.array(array) if active_count() > 1 and hasattr(array, "__array__") else array


def choice(options: Mapping[str, T], value: object, name: str) -> T:
    """The option that ``value`` names."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return options[value]
