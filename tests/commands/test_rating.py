"""The intervals of a match."""

import math
import random

import pytest

from sternhalma._playouts.intervals import wilson_interval
from sternhalma.match._rating import Estimate, elo, share


def width(estimate):
    return estimate.high - estimate.low


def test_pairs_that_always_agree_count_as_one_game_each():
    estimate = share([(2, 2)] * 70 + [(0, 2)] * 30)
    assert estimate == pytest.approx((0.7, *wilson_interval(70, 100)))


def test_independent_games_count_nearly_in_full():
    low, high = wilson_interval(400, 800)
    estimate = share([(2, 2), (1, 2), (1, 2), (0, 2)] * 100)
    assert width(estimate) == pytest.approx(high - low, rel=0.01)


def test_split_pairs_narrow_the_interval_but_never_to_nothing():
    estimate = share([(1, 2)] * 100)
    assert estimate.value == 0.5
    assert 0.03 < width(estimate) < 0.05
    assert width(share([(1, 2)])) > 0.7


def test_one_more_win_never_lowers_the_interval():
    results = [[(2, 2)] * (50 - split) + [(1, 2)] * split for split in range(50, -1, -1)]
    lows = [share(openings).low for openings in results[10:]]
    assert lows == sorted(lows)
    assert share(results[-1]) == pytest.approx((1, *wilson_interval(50, 50)))


def test_replayed_openings_add_no_evidence():
    assert share([(2, 2)] * 50, distinct=1 / 50) == pytest.approx(share([(2, 2)]))


def test_no_decided_game_is_no_score():
    assert share([]) is None
    assert share([(0, 0), (0, 0)]) is None


@pytest.mark.parametrize("openings", [10, 100])
@pytest.mark.parametrize(
    "chances",
    [
        [(0.5, 0.5)],
        [(0.95, 0.95), (0.3, 0.3)],  # The opening suits one entrant, whatever its seat.
        [(0.95, 0.1)],  # The opening suits one seat.
        [(0.99, 0.97)],
        [(0.6,) * 6, (0.05,) * 6],
    ],
)
def test_the_interval_covers_the_true_score(chances, openings):
    generator = random.Random(1)
    truth = sum(map(sum, chances)) / sum(map(len, chances))
    covered = 0
    for _ in range(400):
        drawn = generator.choices(chances, k=openings)
        estimate = share([(sum(generator.random() < p for p in each), len(each)) for each in drawn])
        covered += estimate.low <= truth <= estimate.high
    assert covered / 400 >= 0.92


def test_elo_is_zero_at_the_fair_share_and_400_at_ten_times_the_odds():
    assert elo(Estimate(0.5, 1 / 11, 10 / 11), 1 / 2) == pytest.approx((0, -400, 400))
    assert elo(Estimate(10 / 15, 1 / 6, 1), 1 / 6) == pytest.approx((400, 0, math.inf))
    assert elo(Estimate(0, 0, 0.5), 1 / 2).low == -math.inf
