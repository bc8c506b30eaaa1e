"""What refereeing costs: matches of built-in agents, beside `simulate`."""

import pytest

import sternhalma as sh

AGENT = "search:depth=1"
GAMES = 200


def match(players=2, threads=1):
    return lambda: sh.match.run([AGENT] * 2, GAMES, players=players, seed=1, threads=threads).plies


@pytest.mark.parametrize("players", [2, 3])
def test_shallow_searches(compare, players):
    def simulate():
        return int(sh.simulate(GAMES, players, AGENT, 1, threads=1).plies.sum())

    label = f"a match of {AGENT}, {players} players"
    compare(label, match(players), {"simulate": simulate}, "plies")


def test_two_threads(compare):
    compare(f"a match of {AGENT}, two threads", match(threads=2), {"one thread": match()}, "plies")
