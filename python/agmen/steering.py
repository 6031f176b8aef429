"""Steering behaviours and formations: ``2 * Separation() + Cohesion() + Seek((5, 0))``.

Units are metres, seconds and radians. Give a blend to a crowd, or to ``steer`` with arrays.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import instance, number, positive, unshared, whole_number, wrapped_seed
from agmen._core import (
    Align,
    Alignment,
    AntiAlign,
    Arrive,
    Blend,
    Cohesion,
    CollisionAvoidance,
    Evade,
    Face,
    Flee,
    Flocking,
    Formation,
    Hide,
    LeaderFollowing,
    Leave,
    LookWhereGoing,
    PathFollowing,
    Pursue,
    Seek,
    Separation,
    TolerantPathFollowing,
    UnitAvoidance,
    VelocityMatch,
    WallAvoidance,
    Wander,
)

Target = _core.SteeringTarget
Pattern = _core.FormationPattern

__all__ = [
    "Align",
    "Alignment",
    "AntiAlign",
    "Arrive",
    "Blend",
    "Cohesion",
    "CollisionAvoidance",
    "Evade",
    "Face",
    "Flee",
    "Flocking",
    "Formation",
    "Hide",
    "LeaderFollowing",
    "Leave",
    "LookWhereGoing",
    "Motion",
    "PathFollowing",
    "Pattern",
    "Pursue",
    "Seek",
    "Separation",
    "Target",
    "TolerantPathFollowing",
    "UnitAvoidance",
    "VelocityMatch",
    "WallAvoidance",
    "Wander",
    "steer",
]


class Motion(NamedTuple):
    """One tick's result, with a row for each member."""

    positions: NDArray[np.float64]
    """Metres, after the tick."""
    velocities: NDArray[np.float32]
    """Wanted, in m/s."""
    headings: NDArray[np.float32]
    """Radians, anticlockwise from +x."""
    linear: NDArray[np.float32]
    """The blend's acceleration in m/s², within its limits."""
    angular: NDArray[np.float32]
    """The same for turning, in rad/s²."""
    state: NDArray[np.void]
    """Records with ``turn_rate``, ``wander_angle`` and ``waypoint``, to pass to the next tick."""


def steer(
    blend: Blend,
    positions: ArrayLike,
    velocities: ArrayLike | None = None,
    headings: ArrayLike | None = None,
    *,
    max_speeds: ArrayLike | None = None,
    members: ArrayLike | None = None,
    state: NDArray[np.void] | None = None,
    terrain: Any = None,
    radius: float = 0.25,
    dt: float = 1 / 60,
    seed: int = 0,
    tick: int = 0,
) -> Motion:
    """Steer the agents at the indices ``members`` (default: all) for one tick of ``dt`` seconds.

    Velocities (m/s), headings (radians) and ``max_speeds`` are one value or one per agent. An
    agent's id is its index. Pass the last result's ``state`` and a rising ``tick`` to continue. On
    a ``terrain``, members are discs of ``radius`` metres that slide along its walls.
    """
    agents: Any = (unshared(positions), velocities, headings, max_speeds, members, state)
    step: Any = (
        None if terrain is None else instance(terrain, _core.Terrain, "terrain"),
        number(radius, "radius", 0),
        positive(dt, "dt"),
        wrapped_seed(seed),
        whole_number(tick, "tick"),
    )
    return Motion(*_core.steer(instance(blend, Blend, "blend"), *agents, *step))
