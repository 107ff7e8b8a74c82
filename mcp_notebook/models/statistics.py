"""How far an accuracy can be trusted, and whether two differ by more than chance."""

from math import comb, sqrt
from statistics import NormalDist

CONFIDENCE = 0.95


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Unlike the usual normal approximation, it holds for few cases and for shares near 0 or 1."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    weight = z * z / count
    centre = (share + weight / 2) / (1 + weight)
    margin = z * sqrt(share * (1 - share) / count + weight / (4 * count)) / (1 + weight)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def sign_test(better: int, worse: int) -> float:
    """The chance that coin tosses split at least so unevenly. For single tries it is McNemar's exact test."""
    changed = better + worse
    tail = sum(comb(changed, count) for count in range(min(better, worse) + 1))
    return min(2 * tail / (1 << changed), 1.0)
