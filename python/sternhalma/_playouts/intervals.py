"""Intervals of win rates. They are apart from the totals, so that a match loads no NumPy."""

import math
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% score interval for a proportion, which stays honest near 0 and 1."""
    if trials == 0:
        return 0.0, 1.0
    z = Z_95
    centre = (successes + z * z / 2) / (trials + z * z)
    radius = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    # Rounding must not move the ends off exactly 0 and 1.
    return centre - radius if successes else 0.0, centre + radius if successes < trials else 1.0
