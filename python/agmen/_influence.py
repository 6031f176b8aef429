"""Influence grids."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import choice, number, positive, unshared, whole_number

Falloff = Literal["linear", "inverse", "gaussian", "constant"]
Combine = Literal["sum", "max"]

_FALLOFFS = dict(_core.Falloff.__members__)
_COMBINES = dict(_core.Combine.__members__)


def grid_shape(shape: tuple[int, int]) -> tuple[int, int]:
    """``shape`` as (height, width), if a grid can have it."""
    try:
        rows, columns = shape
    except TypeError, ValueError:
        raise ValueError(f"shape must be (height, width), got {shape!r}") from None
    height, width = whole_number(rows, "shape[0]"), whole_number(columns, "shape[1]")
    if min(height, width) < 1 or height * width > _core.MAX_INFLUENCE_CELLS:
        limit = _core.MAX_INFLUENCE_CELLS
        raise ValueError(f"shape must have from 1 to {limit:,} cells, got {shape!r}")
    return height, width


def influence(
    positions: ArrayLike,
    strength: ArrayLike = 1.0,
    shape: tuple[int, int] | None = None,
    radius: ArrayLike = 16,
    falloff: Falloff = "linear",
    combine: Combine = "sum",
    cell_size: float = 1.0,
    origin: ArrayLike = (0, 0),
    snap: bool = True,
    out: NDArray[np.float32] | None = None,
    keep: float = 0.0,
) -> NDArray[np.float32]:
    """A float32 grid, indexed ``[y, x]``, of the sources' strengths faded by distance.

    Args:
        positions: (n, 2) sources, in world units like every length here. They may be off the grid.
        strength: One value or one each, of either sign.
        shape: (height, width) in cells. It may be left out when ``out`` is given.
        radius: One value or one each. Cells whose centres are farther away get nothing.
        falloff: The weight at distance d: "linear" is 1 - d / radius, "inverse" is 1 / (1 + d),
            "gaussian" has a sigma of radius / 3, and "constant" is 1.
        combine: "sum", or "max" for the strongest source, or zero if that is more.
        cell_size: The side of a cell.
        origin: The outer corner of cell ``[0, 0]``.
        snap: Move each source to the centre of its cell, which is several times faster.
        out: A float32 array to write into and return.
        keep: The share of the values already in ``out``, from 0 to 1, to combine with the new ones.
    """
    cell_size, keep = positive(cell_size, "cell_size"), number(keep, "keep", 0, 1)
    if out is None:
        if shape is None:
            raise ValueError("shape must be given, as (height, width), unless out is")
        if keep != 0:
            raise ValueError("keep needs the earlier grid in out")
        out = _core.empty_grid(*grid_shape(shape))
    elif not isinstance(out, np.ndarray) or out.dtype != np.float32 or not out.flags.writeable:
        raise ValueError("out must be a writable float32 array")
    elif shape is not None and out.shape != grid_shape(shape):
        raise ValueError(f"out must have shape {tuple(shape)}, got {out.shape}")
    grid = out if out.flags.carray else out.copy()
    rule = choice(_FALLOFFS, falloff, "falloff"), choice(_COMBINES, combine, "combine")
    _core.influence(
        grid, positions, strength, unshared(radius), *rule, cell_size, origin, bool(snap), keep
    )
    if grid is not out:
        out[...] = grid
    return out
