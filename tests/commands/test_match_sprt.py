"""The sequential test: its ratio, its error rates, and how it ends a match."""

import itertools
import math
import pickle
import random
from collections import Counter

import pytest

import sternhalma as sh
from sternhalma.match._rating import SequentialTest
from support.cli import run

PAIR = ["greedy", "greedy:noise=0.2"]


def llr(openings, elos=(0, 20), players=2):
    test = SequentialTest(elos, None, None, players)
    for (points, games), count in openings.items():
        for _ in range(count):
            test.add(points, games)
    return test.result().llr


def simulated(elo, elos, fixed, generator, alpha=None, beta=None):
    """The verdict and openings of a match where the seats decide a share `fixed` of pairs."""
    score = 1 / (1 + 10 ** (-elo / 400))
    chance = (score - fixed / 2) / (1 - fixed)
    test, openings = SequentialTest(elos, alpha, beta, 2), 0
    while not (verdict := test.result().verdict):
        wins = sum(generator.random() < chance for _ in range(2))
        test.add(1 if generator.random() < fixed else wins, 2)
        openings += 1
    return verdict, openings


@pytest.mark.parametrize(("players", "h0", "h1"), [(2, 1 / 2, 10 / 11), (3, 1 / 3, 10 / 12)])
def test_openings_that_are_won_or_lost_outright_give_walds_ratio(players, h0, h1):
    found = llr({(players, players): 60, (0, players): 40}, (0, 400), players)
    expected = 60 * math.log(h1 / h0) + 40 * math.log((1 - h1) / (1 - h0))
    assert found == pytest.approx(expected, rel=1e-3)


def test_a_long_match_has_the_ratio_of_the_normal_approximation():
    mean, h1 = 0.51, 1 / (1 + 10 ** (-5 / 400))
    variance = (0.21 + 0.6 / 4) - mean**2
    expected = 10_000 * (h1 - 0.5) * (2 * mean - 0.5 - h1) / (2 * variance)
    found = llr({(2, 2): 2100, (1, 2): 6000, (0, 2): 1900}, (0, 5))
    assert found == pytest.approx(expected, rel=0.01)


def test_truncated_games_are_no_evidence():
    assert llr({(0, 0): 50}) == 0
    assert llr({(1, 1): 60, (0, 1): 40}) == 0


@pytest.mark.parametrize("players", [2, 3])
def test_the_ratio_is_the_least_that_the_truncated_games_could_leave(players):
    generator, signs = random.Random(1), set()
    for _ in range(30):
        wins = range(players + 1)
        decided = Counter({(points, players): generator.randrange(30) for points in wins})
        cut = [(generator.randrange(players), players - 1) for _ in range(3)] + [(0, 0)]
        possible = []
        for gains in itertools.product(*(range(players - games + 1) for _, games in cut)):
            ended = [(points + gain, players) for (points, _), gain in zip(cut, gains, strict=True)]
            possible.append(llr(decided + Counter(ended), players=players))
        expected = sorted([min(possible), 0, max(possible)])[1]
        assert llr(decided + Counter(cut), players=players) == pytest.approx(expected)
        signs.add((expected > 0) - (expected < 0))
    assert signs >= {0, 1}


@pytest.mark.parametrize("fixed", [0, 0.5])
@pytest.mark.parametrize(("elo", "wrong", "rate"), [(0, "H1", 0.05), (80, "H0", 0.2)])
def test_the_error_rates_hold(elo, wrong, rate, fixed):
    generator, runs = random.Random(1), 200
    verdicts = [simulated(elo, (0, 80), fixed, generator, 0.05, 0.2)[0] for _ in range(runs)]
    assert rate / 4 < verdicts.count(wrong) / runs < rate + 2 * math.sqrt(rate / runs)


@pytest.mark.parametrize(("entrants", "verdict"), [(PAIR, "H1"), (PAIR[::-1], "H0")])
def test_the_match_ends_at_the_first_verdict(tmp_path, entrants, verdict):
    out = tmp_path / "games.ccn"
    report = sh.match.run(entrants, sprt=(0, 50), seed=1, jobs=2, out=out)
    assert (report.sprt.verdict, report.interrupted) == (verdict, False)
    assert report.games == len(list(sh.records.read(out))) < 200
    assert pickle.loads(pickle.dumps(report)) == report
    capped = sh.match.run(entrants, report.games - 2, sprt=(0, 50), seed=1)
    assert (capped.games, capped.sprt.verdict, capped.interrupted) == (
        report.games - 2,
        None,
        False,
    )
    assert capped.sprt.lower < capped.sprt.llr < capped.sprt.upper
    assert "[-2.94, 2.94], no verdict" in str(capped)


def test_replayed_openings_are_no_evidence():
    def lowest(batch):
        return batch.action_mask().argmax(axis=1)

    def engine(batch):
        return batch.search(depth=1)[0]

    settings = {"sprt": (0, 50), "rules": "anti_block,diamond25", "opening_plies": 0, "seed": 1}
    report = sh.match.run([engine, lowest], 100, **settings)
    assert (report.standings[0].wins, report.sprt.verdict) == (100, None)


def test_the_command_prints_the_test():
    match = "match", *PAIR, "--seed", 1, "--json"
    test = run(*match, "--sprt", -10, 50, "--alpha", 0.1, "--beta", 0.2).json()["sprt"]
    assert (test["elo0"], test["elo1"], test["verdict"]) == (-10, 50, "H1")
    assert (test["lower"], test["upper"]) == pytest.approx((math.log(0.2 / 0.9), math.log(8)))
    assert not {"sprt", "cross_table"} & run(*match, "--games", 2).json().keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--sprt 5 0", "--sprt must have the lower Elo first"),
        ("--sprt 0 nan", "--sprt must be two Elo figures"),
        ("--sprt 0 5 --alpha 0", "--alpha must"),
        ("--sprt 0 5 --beta 0.5", "--beta must"),
        ("--alpha 0.1", "go with --sprt"),
        ("random --sprt 0 5", "two entrants, not 3"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    assert cause in run("match", *PAIR, *arguments.split()).refusal()
