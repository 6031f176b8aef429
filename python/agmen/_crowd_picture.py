"""The picture of a crowd."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen._bounds import Bounds
from agmen._checks import numbers
from agmen._render import Canvas, category_colors

if TYPE_CHECKING:
    from agmen._crowd import Crowd


def draw_crowd(
    crowd: Crowd, size: int, groups: ArrayLike | None, view: Bounds | None, location: int
) -> NDArray[np.uint8]:
    """The picture behind ``Crowd.render``."""
    groups = _compass_groups(crowd) if groups is None else numbers(groups, "groups")
    if groups.shape != (len(crowd),):
        raise ValueError(f"groups must have shape ({len(crowd)},), got {groups.shape}")
    canvas = Canvas(crowd._bounds(location) if view is None else view, size)
    if terrain := crowd.terrains[location]:
        canvas.terrain(terrain)
    here = crowd.locations == location
    canvas.discs(
        crowd.positions.compress(here, 0), crowd.radii[here], category_colors(groups[here])
    )
    canvas.caption(f"{np.count_nonzero(here):,} agents, {crowd.time:.1f} s")
    canvas.scale_bar()
    return canvas.pixels


def _compass_groups(crowd: Crowd) -> NDArray[np.int64]:
    quarter = np.rint(crowd.headings * np.float32(2 / np.pi)).astype(np.int64) & 3
    x, y = crowd.velocities.T
    return np.where((x != 0) | (y != 0), np.array([0, 2, 1, 3]).take(quarter), -1)
