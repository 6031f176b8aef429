"""Means with their uncertainty."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Estimate:
    """A mean over ``samples`` trials, and its 95% confidence interval."""

    mean: float
    low: float
    high: float
    samples: int

    @classmethod
    def of(cls, samples: ArrayLike) -> Self:
        """Student's interval for independent samples. One sample is taken to be exact."""
        from scipy.special import stdtrit

        values = np.asarray(samples, dtype=np.float64)
        mean, count = float(values.mean()), len(values)
        if count == 1:
            return cls(mean, mean, mean, 1)
        margin = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / np.sqrt(count))
        return cls(mean, mean - margin, mean + margin, count)

    def __str__(self) -> str:
        return f"{self.mean:.4g} (95% interval {self.low:.4g} to {self.high:.4g})"
