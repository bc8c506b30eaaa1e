"""Scores and Elo differences, with intervals that allow for games sharing an opening."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sternhalma._pickling import pickled_in
from sternhalma._statistics import wilson_interval

_PRIOR_OPENINGS = 2


@pickled_in("sternhalma.match")
class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def share(openings: Sequence[tuple[float, int]], distinct: float = 1.0) -> Estimate | None:
    """Points per game, from each opening's `(points, games)`; `None` if there is no game.

    The interval is Wilson's, for the `effective_games`.
    """
    if not (trials := effective_games(openings, distinct)):
        return None
    points, games = map(sum, zip(*openings, strict=True))
    value = points / games
    return Estimate(value, *wilson_interval(value * trials, trials))


def effective_games(openings: Sequence[tuple[float, int]], distinct: float) -> float:
    """The number of independent games that would vary as much as these openings do.

    `distinct` is the fraction of the openings that are not replays of another.
    """
    points, games = (sum(column) for column in zip(*openings, (0, 0), strict=True))
    if not games:
        return 0.0
    # A few openings cannot show their own variance, so add some that were won and lost outright.
    size = max(count for _, count in openings)
    padded = [*openings, *[(size, size), (0, size)] * _PRIOR_OPENINGS]
    padded_games = games + 2 * _PRIOR_OPENINGS * size
    mean = (points + _PRIOR_OPENINGS * size) / padded_games
    spread = sum((won - mean * count) ** 2 for won, count in padded)
    spread_if_independent = padded_games * mean * (1 - mean)
    return float(games * distinct * spread_if_independent / spread)


def elo(score: Estimate, fair_share: float) -> Estimate:
    """The lead over the other seats, when each seat wins in proportion to 10 ** (Elo / 400)."""

    def lead(value: float) -> float:
        if not 0 < value < 1:
            return math.inf if value > 0 else -math.inf
        return 400 * math.log10(value * (1 - fair_share) / ((1 - value) * fair_share))

    return Estimate(*map(lead, score))
