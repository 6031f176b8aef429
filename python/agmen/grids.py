"""Decisions from influence grids, and influence that fades with time.

Grids are indexed ``[y, x]``. ``cell_size`` and ``origin`` place them in the world as they do for
``agmen.influence``, and all lengths are in world units.
"""

from dataclasses import KW_ONLY, dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import number, positive
from agmen._influence import Combine, Falloff, influence

__all__ = ["FadingInfluence", "most_contested", "safest"]


def safest(
    threat: ArrayLike,
    positions: ArrayLike,
    radius: ArrayLike,
    *,
    blocked: ArrayLike | None = None,
    cell_size: float = 1.0,
    origin: ArrayLike = (0, 0),
) -> NDArray[np.float64]:
    """For each of the (n, 2) ``positions``, the centre of the cell of least ``threat`` nearby.

    The candidates are its own cell and those centred within ``radius`` (one value or one each),
    less those where ``blocked`` is true or the threat is NaN or ``inf``. Ties go to the nearest.
    A position with no candidate gets NaN.
    """
    values = _grid(threat, "threat")
    if blocked is not None:
        mask = _grid(blocked, "blocked", values.shape, kinds="b")
        values = np.where(mask, np.float32(np.inf), values)
    return _core.lowest_cells(values, positions, radius, positive(cell_size, "cell_size"), origin)


def most_contested(
    ours: ArrayLike,
    theirs: ArrayLike,
    positions: ArrayLike,
    radius: ArrayLike,
    *,
    blocked: ArrayLike | None = None,
    cell_size: float = 1.0,
    origin: ArrayLike = (0, 0),
) -> NDArray[np.float64]:
    """Like ``safest``, for the cell where the weaker of two sides' influences is greatest.

    A position with no cell nearby that both sides reach gets NaN.
    """
    first = _grid(ours, "ours")
    weaker = np.minimum(first, _grid(theirs, "theirs", first.shape), dtype=np.float32)
    calm = np.where(weaker > 0, -weaker, np.float32(np.inf))
    return safest(calm, positions, radius, blocked=blocked, cell_size=cell_size, origin=origin)


@dataclass(eq=False)
class FadingInfluence:
    """An influence ``grid`` with a memory, which halves every ``half_life`` seconds.

    With ``combine="max"`` a cell holds the strongest source that it has lately seen. With "sum" it
    holds a running mean of the sum, which sources that stand still approach at any update rate.
    The other fields are those of ``agmen.influence``.
    """

    shape: tuple[int, int]
    half_life: float
    _: KW_ONLY
    radius: float = 16
    falloff: Falloff = "linear"
    combine: Combine = "max"
    cell_size: float = 1.0
    origin: tuple[float, float] = (0, 0)
    snap: bool = True
    grid: NDArray[np.float32] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.grid = influence([], shape=self.shape)
        self.update([], dt=0)  # Refuses bad settings now.

    def update(
        self, positions: ArrayLike, strength: ArrayLike = 1.0, *, dt: float
    ) -> NDArray[np.float32]:
        """Let ``dt`` seconds pass, add the sources, and return ``grid``, which changes in place."""
        if not (isinstance(self.half_life, Real) and self.half_life > 0):
            raise ValueError(f"half_life must be positive, got {self.half_life}")
        dt = number(dt, "dt", least=0)
        keep = np.float32(0.5 ** (dt / self.half_life))
        if self.combine == "sum":
            strength = _numbers(strength, "strength") * (1 - keep)
        rule = self.radius, self.falloff, self.combine, self.cell_size, self.origin, self.snap
        return influence(positions, strength, self.shape, *rule, self.grid, float(keep))


def _numbers(value: ArrayLike, name: str, kinds: str = "biuf") -> NDArray[np.float32]:
    array = np.asarray(value)
    if array.dtype.kind not in kinds:
        wanted = "booleans" if kinds == "b" else "real numbers"
        raise ValueError(f"{name} must hold {wanted}, got {array.dtype}")
    return array


def _grid(
    value: ArrayLike, name: str, shape: tuple[int, ...] | None = None, kinds: str = "biuf"
) -> NDArray[np.float32]:
    grid = _numbers(value, name, kinds)
    if grid.ndim != 2 or shape not in (None, grid.shape):
        raise ValueError(f"{name} must have shape {shape or '(height, width)'}, got {grid.shape}")
    return grid
