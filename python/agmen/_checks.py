"""Checks of plain Python arguments, with errors that name them."""

import math
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from threading import active_count
from typing import Any

import numpy as np

_MOST_LISTED = 12


def whole_number(
    value: object, name: str, least: int | None = None, most: int | None = None
) -> int:
    """``value`` as an int within the bounds given, or else within what native code can take."""
    low, high = -(2**63) if least is None else least, 2**63 - 1 if most is None else most
    if isinstance(value, (int, Integral)) and low <= int(value) <= high:
        return int(value)
    bounds = "" if least is None else f" of at least {least:,}"
    if most is not None or (isinstance(value, Integral) and (least is None or int(value) > high)):
        bounds = f" from {low:,} to {high:,}"
    raise ValueError(f"{name} must be a whole number{bounds}, got {value!r:.60}")


def number(value: object, name: str, least: float = -math.inf, most: float = math.inf) -> float:
    """``value`` as a finite float within the bounds given."""
    if least <= (real := _real(value)) <= most and math.isfinite(real):
        return real
    bounds = f" of at least {least:g}" if least > -math.inf else ""
    wanted = f"from {least:g} to {most:g}" if most < math.inf else f"a finite number{bounds}"
    raise ValueError(f"{name} must be {wanted}, got {value!r:.60}")


def positive(value: object, name: str) -> float:
    """``value`` as a finite float above zero."""
    if 0 < (real := _real(value)) < math.inf:
        return real
    raise ValueError(f"{name} must be positive and finite, got {value!r:.60}")


def _real(value: object) -> float:
    """NaN for anything that is no float's value."""
    try:
        return float(value) if isinstance(value, (float, int, Real)) else math.nan
    except OverflowError:
        return math.nan


def wrapped_seed(seed: object) -> int:
    """Any whole number as the 64 bits of a seed."""
    if not isinstance(seed, (int, Integral)):
        raise ValueError(f"seed must be a whole number, got {seed!r:.60}")
    return int(seed) % 2**64


def instance[T](value: object, kind: type[T], name: str) -> T:
    """``value``, if it is of that class."""
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be of type {kind.__name__}, got {value!r:.60}")
    return value


def numbers(value: object, name: str) -> np.ndarray[Any, np.dtype[np.float64]]:
    """``value`` as an array of floats, of any shape."""
    try:
        if np.asarray(value).dtype.kind in "biuf":
            return np.asarray(value, np.float64)
    except ValueError:
        pass
    raise ValueError(f"{name} must be numbers, in rows of equal length, got {value!r:.60}")


def unshared(array: Any) -> Any:
    """A copy if another thread could write to ``array``, for kernels that read it twice."""
    return np.array(array) if active_count() > 1 and hasattr(array, "__array__") else array


def choice[T](options: Mapping[str, T], value: object, name: str) -> T:
    """The option that the argument ``name`` picks, out of a few fixed ones."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return options[value]


def look_up[T](table: Mapping[str, T], name: object, what: str) -> T:
    """The table's entry, or a ValueError that suggests the nearest name."""
    if not isinstance(name, str) or name not in table:
        raise ValueError(f"there is no {what} {name!r:.60}{suggestion(name, table)}")
    return table[name]


def suggestion(mistyped: object, known: Collection[str]) -> str:
    """The end of a message: the nearest known name, or all of them if they are few."""
    by_lower_case = {name.lower(): name for name in known}
    if close := get_close_matches(str(mistyped)[:200].lower(), by_lower_case, n=1):
        return f"; did you mean {by_lower_case[close[0]]!r}?"
    return f"; choose from {', '.join(known)}" if 0 < len(known) <= _MOST_LISTED else ""


def setting_names(native: type) -> list[str]:
    """The fields of a native struct of settings."""
    return [name for name, member in vars(native).items() if isinstance(member, property)]


def apply_settings[T](native: T, settings: Mapping[str, object], known: Collection[str]) -> T:
    """Set the numbers of a native struct, by name."""
    for name, value in settings.items():
        if isinstance(look_up({key: getattr(native, key) for key in known}, name, "setting"), int):
            setattr(native, name, whole_number(value, name, 0, 2**31 - 1))
        else:
            setattr(native, name, number(value, name))
    return native
