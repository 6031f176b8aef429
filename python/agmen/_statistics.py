"""Confidence intervals."""

from statistics import NormalDist


def wilson_interval(share: float, samples: int, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for the chance behind a ``share`` of successes."""
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, got {confidence}")
    spread = NormalDist().inv_cdf((1 + confidence) / 2) ** 2 / samples
    middle = share + spread / 2
    half = (spread * (share * (1 - share) + spread / 4)) ** 0.5
    return max((middle - half) / (1 + spread), 0.0), min((middle + half) / (1 + spread), 1.0)
