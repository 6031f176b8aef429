"""Upright rectangles."""

import numpy as np
from numpy.typing import ArrayLike

from agmen._checks import numbers

Bounds = tuple[float, float, float, float]
"""(min x, min y, max x, max y)"""


def as_bounds(value: object, name: str) -> Bounds:
    """Four finite numbers that enclose some area."""
    edges = numbers(value, name)
    if edges.shape == (4,) and (abs(edges) < 1e300).all() and (edges[:2] < edges[2:]).all():
        left, low, right, high = edges.tolist()
        return left, low, right, high
    raise ValueError(f"{name} must be (min x, min y, max x, max y), got {value!r:.80}")


def bounds_of(points: ArrayLike, margin: float = 1.0) -> Bounds:
    """A box round the points that are not NaN, with ``margin`` and a little more to spare."""
    x, y = np.asarray(points, np.float64).reshape(-1, 2).T
    left, low = (float(np.fmin.reduce(axis, initial=np.inf)) for axis in (x, y))
    right, high = (float(np.fmax.reduce(axis, initial=-np.inf)) for axis in (x, y))
    if left > right:
        return -margin, -margin, margin, margin
    pad = margin + 0.03 * max(right - left, high - low)
    return left - pad, low - pad, right + pad, high + pad
