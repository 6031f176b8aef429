"""Means with their uncertainty."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from agmen._checks import number


def wilson_interval(share: float, samples: int, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for the chance behind a ``share`` of successes."""
    if not 0 < number(confidence, "confidence") < 1:
        raise ValueError(f"confidence must be between 0 and 1, got {confidence}")
    spread = NormalDist().inv_cdf((1 + confidence) / 2) ** 2 / samples
    middle = share + spread / 2
    half = (spread * (share * (1 - share) + spread / 4)) ** 0.5
    return max((middle - half) / (1 + spread), 0.0), min((middle + half) / (1 + spread), 1.0)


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

    @classmethod
    def of_share(cls, share: float, samples: int) -> Self:
        """Wilson's interval for a mean of results from 0 to 1, which holds near 0 and 1 too."""
        return cls(share, *wilson_interval(share, samples), samples)

    @classmethod
    def of_slopes(cls, inputs: ArrayLike, outputs: ArrayLike) -> list[Self]:
        """The effect of each column of ``inputs`` on ``outputs``, by least squares."""
        from scipy.special import stdtrit

        values = np.asarray(outputs, dtype=np.float64)
        design = np.c_[np.asarray(inputs, dtype=np.float64), np.ones(len(values))]
        inverse = np.linalg.pinv(design)
        slopes = inverse @ values
        freedom = design.shape[0] - design.shape[1]
        variance = np.square(values - design @ slopes).sum() / freedom
        margins = stdtrit(freedom, 0.975) * np.sqrt(variance * np.square(inverse).sum(axis=1))
        pairs = zip(slopes[:-1].tolist(), margins[:-1].tolist(), strict=True)
        return [cls(mean, mean - margin, mean + margin, len(values)) for mean, margin in pairs]

    def __str__(self) -> str:
        return f"{self.mean:.4g} (95% interval {self.low:.4g} to {self.high:.4g})"
