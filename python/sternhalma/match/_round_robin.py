"""Ratings that fit the results at all the tables of a round robin."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sternhalma._playouts.summary import Z_95
from sternhalma.match._rating import Estimate

_ELO = 400 / math.log(10)
_MAX_STEPS = 200


class TableResult(NamedTuple):
    """The entrants at a table, the points of each, and how many independent games it is worth."""

    entrants: Sequence[int]
    points: Sequence[float]
    effective_games: float


def ratings(results: Sequence[TableResult], entrants: int) -> list[Estimate]:
    """The likeliest Elo of each entrant, about a mean of 0, under the Bradley-Terry-Luce model."""
    seats = np.array([result.entrants for result in results])
    points = np.array([result.points for result in results], dtype=float)
    effective = np.array([result.effective_games for result in results])
    # One evenly shared game for each entrant keeps a perfect score finite.
    prior = entrants / seats.size
    points += prior / seats.shape[1]
    games = points.sum(axis=1)

    def information(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        blocks = chances[:, :, None] * (np.eye(seats.shape[1]) - chances[:, None, :])
        total = np.zeros((entrants, entrants))
        np.add.at(total, (seats[:, :, None], seats[:, None, :]), weights[:, None, None] * blocks)
        return total

    strengths = np.zeros(entrants)
    for _ in range(_MAX_STEPS):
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
    margins = Z_95 * _ELO * np.sqrt(covariance.diagonal())
    return [
        Estimate(elo, elo - margin, elo + margin)
        for elo, margin in zip((_ELO * strengths).tolist(), margins.tolist(), strict=True)
    ]
