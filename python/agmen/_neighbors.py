"""Radius and k-nearest queries."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import number, unshared, whole_number


@dataclass(frozen=True, eq=False)
class NeighborLists:
    """Neighbours by query: ``lists[i]`` is ``indices[offsets[i]:offsets[i + 1]]``."""

    offsets: NDArray[np.int64]
    indices: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, query: int) -> NDArray[np.int32]:
        query = range(len(self))[query]
        return self.indices[self.offsets[query] : self.offsets[query + 1]]

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        return map(self.__getitem__, range(len(self)))


class Neighbors:
    """Exact searches among a copy of the (n, 2) ``positions``, with distances in their units.

    ``queries`` are the (m, 2) places to search from. Without them, each point is a query and is
    not its own neighbour.
    """

    def __init__(self, positions: ArrayLike) -> None:
        self._search = _core.NeighborSearch(positions)
        self._lock = RLock()  # A query may rebuild the index.

    def __len__(self) -> int:
        with self._lock:
            return len(self._search)

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            return type(self), (self._search.points(),)

    def count(self, queries: ArrayLike | None = None, *, radius: float) -> NDArray[np.int32]:
        """How many points are at most ``radius`` from each query."""
        with self._lock:
            return self._search.count(unshared(queries), number(radius, "radius", 0))

    def within(self, queries: ArrayLike | None = None, *, radius: float) -> NeighborLists:
        """The indices of the points at most ``radius`` from each query, in rising order."""
        with self._lock:
            return NeighborLists(
                *self._search.within(unshared(queries), number(radius, "radius", 0))
            )

    def pairs(self, radius: float) -> NDArray[np.int32]:
        """Every two points at most ``radius`` apart, as sorted rows of (lower, higher) index."""
        with self._lock:
            return self._search.pairs(number(radius, "radius", 0))

    def nearest(
        self, queries: ArrayLike | None = None, *, k: int = 1, max_distance: float = math.inf
    ) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        """The (m, k) distances and indices of the nearest points; ties go to the lower index.

        Where fewer than ``k`` are within ``max_distance``, the rest are index -1 at ``inf``.
        """
        if not isinstance(max_distance, Real):
            raise ValueError(f"max_distance must be a number, got {max_distance!r:.60}")
        with self._lock:
            return self._search.nearest(unshared(queries), whole_number(k, "k"), max_distance)
