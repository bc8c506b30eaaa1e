"""Statistics of game results."""

import math
from statistics import NormalDist


def wilson_interval(
    successes: float, trials: float, confidence: float = 0.95
) -> tuple[float, float]:
    """Wilson's score interval for a proportion, which stays honest near 0 and 1."""
    if trials == 0:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    radius = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    # Rounding must not move the ends off exactly 0 and 1.
    return centre - radius if successes else 0.0, centre + radius if successes < trials else 1.0
