"""The statistics of a match, whose samples are whole openings: score, Elo and the SPRT."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma._playouts.intervals import Z_95, wilson_interval

_PRIOR_OPENINGS = 2
_ELO_PER_LOG_ODDS = 400 / math.log(10)
_MAX_NEWTON_STEPS = 200
_DEFAULT_ERROR_RATE = 0.05
_MAX_ELO = 1000
_EXTREMES_WEIGHT = 1e-3
_BISECTIONS = 40


class Estimate(NamedTuple):
    """A figure, and the ends of its 95% interval."""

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


class TableResult(NamedTuple):
    """The entrants at a table, the points of each, and how many independent games it is worth."""

    entrants: Sequence[int]
    points: Sequence[float]
    effective_games: float


def ratings(results: Sequence[TableResult], entrants: int) -> list[Estimate]:
    """The likeliest Elo of each entrant, about a mean of 0, under the Bradley-Terry-Luce model."""
    import numpy as np  # Other matches start without it.

    seats = np.array([result.entrants for result in results])
    points = np.array([result.points for result in results], dtype=float)
    effective = np.array([result.effective_games for result in results])
    # One evenly shared game for each entrant keeps a perfect score finite.
    prior = entrants / seats.size
    points += prior / seats.shape[1]
    games = points.sum(axis=1)

    def information(weights: Any) -> Any:
        blocks = chances[:, :, None] * (np.eye(seats.shape[1]) - chances[:, None, :])
        total = np.zeros((entrants, entrants))
        np.add.at(total, (seats[:, :, None], seats[:, None, :]), weights[:, None, None] * blocks)
        return total

    strengths = np.zeros(entrants)
    for _ in range(_MAX_NEWTON_STEPS):
        chances = np.exp(strengths[seats])
        chances /= chances.sum(axis=1, keepdims=True)
        excess = np.bincount(seats.ravel(), (points - games[:, None] * chances).ravel())
        # Results fix only the differences, and the constant pins the mean.
        inverse = np.linalg.inv(information(games) + 1 / entrants)
        step = inverse @ excess
        if (length := np.abs(step).max()) < 1e-9:
            break
        strengths += step / max(1.0, length)
    # The sandwich estimate, in which a table's points vary as its effective games would.
    covariance = inverse @ information(games**2 / (effective + prior)) @ inverse
    margins = Z_95 * _ELO_PER_LOG_ODDS * np.sqrt(covariance.diagonal())
    pairs = zip((_ELO_PER_LOG_ODDS * strengths).tolist(), margins.tolist(), strict=True)
    return [Estimate(elo, elo - margin, elo + margin) for elo, margin in pairs]


@dataclass(frozen=True, kw_only=True)
class Sprt:
    """A test of H0, that the first entrant's Elo is `elo0`, against H1, that it is `elo1`.

    `llr` is the log-likelihood ratio of H1 to H0. While it is between `lower` and `upper`, the
    `verdict` is `None`. Truncated games could have gone either way, so of the ratios that their
    results could give, `llr` is the one nearest to 0.
    """

    elo0: float
    elo1: float
    alpha: float
    beta: float
    llr: float
    lower: float
    upper: float
    verdict: Literal["H0", "H1"] | None


class SequentialTest:
    """The evidence so far about the first of two entrants, who has one of the `seats`."""

    def __init__(
        self, elos: tuple[float, float], alpha: float | None, beta: float | None, seats: int
    ) -> None:
        is_pair = isinstance(elos, list | tuple) and len(elos) == 2
        if not is_pair or not all(isinstance(e, Real) and abs(e) <= _MAX_ELO for e in elos):
            wanted = f"two Elo figures from -{_MAX_ELO} to {_MAX_ELO}"
            raise SetupError(f"sprt must be {wanted}, not {brief(elos)}")
        if elos[0] >= elos[1]:
            raise SetupError(f"sprt must have the lower Elo first, and differ, not {brief(elos)}")
        self.elos = float(elos[0]), float(elos[1])
        self.alpha, self.beta = _error_rate("alpha", alpha), _error_rate("beta", beta)
        self._seats = seats
        self._scores = [1 / (1 + (seats - 1) * 10 ** (-elo / 400)) for elo in self.elos]
        # The openings by their points, if the entrant had lost or won each truncated game.
        self._if_lost: Counter[float] = Counter()
        self._if_won: Counter[float] = Counter()

    def add(self, points: float, decided: int) -> None:
        """Count an opening by the first entrant's points, and the games that were decided."""
        self._if_lost[points] += 1
        self._if_won[points + (self._seats - decided)] += 1

    def _llr(self, openings: Mapping[float, int]) -> float:
        if not openings:
            return 0.0
        # A tiny weight on both extremes lets any score be fitted, whatever has been seen.
        weights = {0.0: _EXTREMES_WEIGHT, float(self._seats): _EXTREMES_WEIGHT, **openings}
        h0, h1 = (_log_likelihood(weights, score * self._seats) for score in self._scores)
        return h1 - h0

    def result(self) -> Sprt:
        """The test as it stands, between Wald's bounds."""
        # The ratio grows with every point, so these two cases bound all others.
        llr = self._llr(self._if_lost)
        if llr < 0 and self._if_won != self._if_lost:
            llr = min(0.0, self._llr(self._if_won))
        lower = math.log(self.beta / (1 - self.alpha))
        upper = math.log((1 - self.beta) / self.alpha)
        return Sprt(
            elo0=self.elos[0],
            elo1=self.elos[1],
            alpha=self.alpha,
            beta=self.beta,
            llr=llr,
            lower=lower,
            upper=upper,
            verdict="H1" if llr >= upper else "H0" if llr <= lower else None,
        )


def _error_rate(name: str, rate: float | None) -> float:
    if rate is None:
        return _DEFAULT_ERROR_RATE
    if not isinstance(rate, Real) or not 0 < rate < 0.5:
        raise SetupError(f"{name} must be above 0 and below 0.5, not {brief(rate)}")
    return float(rate)


def _log_likelihood(openings: Mapping[float, float], mean: float) -> float:
    """Of the likeliest distribution of an opening's points with this mean, less a constant.

    It divides each observed frequency by `1 + multiplier * excess`, where the Lagrange multiplier
    makes the mean excess of points zero.
    """
    excesses = [(points - mean, count) for points, count in openings.items()]
    low, high = -1 / max(excesses)[0], -1 / min(excesses)[0]
    for _ in range(_BISECTIONS):
        multiplier = (low + high) / 2
        if sum(count * excess / (1 + multiplier * excess) for excess, count in excesses) > 0:
            low = multiplier
        else:
            high = multiplier
    return -sum(count * math.log1p(multiplier * excess) for excess, count in excesses)
