"""Where a crowd stands, on average."""

import numpy as np
from numpy.typing import NDArray

from agmen._bounds import Bounds


class DensityMap:
    """Counts points on a grid over ``bounds``, at most ``most_cells`` along its longer side."""

    def __init__(self, bounds: Bounds, cell_size: float, most_cells: int) -> None:
        self._corner = np.array(bounds[:2])
        size = bounds[2:] - self._corner
        self._cell_size = max(cell_size, size.max() / most_cells)
        width, height = np.ceil(size / self._cell_size - 1e-9).clip(1).astype(int)
        right, top = self._corner + self._cell_size * np.array([width, height])
        self.bounds = (bounds[0], bounds[1], float(right), float(top))
        self._counts = np.zeros((height, width))
        self._frames = 0

    def add(self, positions: NDArray[np.float64]) -> None:
        """Count one frame's points."""
        x, y = (np.floor((positions[:, i] - self._corner[i]) / self._cell_size) for i in (0, 1))
        height, width = self._counts.shape
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        np.add.at(self._counts.ravel(), (y * width + x)[inside].astype(int), 1.0)
        self._frames += 1

    def mean(self) -> NDArray[np.float64]:
        """Points per square metre, indexed ``[y, x]``."""
        return self._counts / float(max(self._frames, 1) * self._cell_size * self._cell_size)
