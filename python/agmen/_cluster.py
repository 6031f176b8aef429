"""Clusters of points: DBSCAN and connected components."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agmen import _core
from agmen._checks import positive, unshared, whole_number


@dataclass(frozen=True, eq=False)
class Clusters:
    """What ``find_clusters`` found. Its length is the number of clusters."""

    labels: NDArray[np.int32]
    """For each point, its cluster, or -1 for noise."""
    core: NDArray[np.bool_]
    """For each point, whether it has ``min_samples`` points within ``eps``."""
    sizes: NDArray[np.int32]
    """For each cluster, its number of points."""
    centers: NDArray[np.float64]
    """For each cluster, the mean position of its points."""

    def __len__(self) -> int:
        return len(self.sizes)


def _cluster(
    positions: ArrayLike, eps: float, min_samples: int, summarize: bool
) -> tuple[Any, ...]:
    rule = positive(eps, "eps"), whole_number(min_samples, "min_samples")
    return _core.cluster(unshared(positions), *rule, summarize)


def cluster(positions: ArrayLike, eps: float = 1.0, min_samples: int = 1) -> NDArray[np.int32]:
    """Label each of the (n, 2) ``positions`` with its DBSCAN cluster, or -1 for noise.

    Points at most ``eps`` world units apart are neighbours, and a core point has ``min_samples``
    of them, itself included; 1 gives connected components. The labels equal scikit-learn's.
    """
    labels: NDArray[np.int32] = _cluster(positions, eps, min_samples, summarize=False)[0]
    return labels


def find_clusters(positions: ArrayLike, eps: float = 1.0, min_samples: int = 1) -> Clusters:
    """Like ``cluster``, with the core points and each cluster's size and centre as well."""
    labels, core, sizes, centers = _cluster(positions, eps, min_samples, summarize=True)
    return Clusters(labels, core.view(np.bool_), sizes, centers)
