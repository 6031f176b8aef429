"""Checks on the counts and seeds that callers pass."""

from numbers import Integral


def whole_number(value: object, name: str, least: int, most: int = 2**63 - 1) -> int:
    """``value`` as an int, if it is an integer in the inclusive range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"of at least {least}" if most >= 2**63 - 1 else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {span}, got {value!r}")
    return int(value)
