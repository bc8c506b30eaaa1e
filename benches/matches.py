"""The engine's strength in timed matches, which need two idle cores and take minutes each.

`make bench` leaves them out. Run them with `pytest benches/matches.py`.
"""

import pytest

import sternhalma as sh

MATCH = {"rules": "anti_block", "seed": 1}


@pytest.fixture
def score(figure):
    def record(label, report):
        print(report)
        standing = report.standings[0]
        figure(label, 100 * standing.wins / report.games, f"% of {report.games} games")

    return record


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_among_greedy_rivals(score, players):
    entrants = ["search:time=0.01", "greedy"]
    report = sh.match.run(entrants, players=players, games=200, jobs=2, **MATCH)
    score(f"engine at 10 ms, wins among {players} players", report)


def test_two_threads_against_one(score):
    options = ["1:threads=2"]
    report = sh.match.run(["search", "search"], options=options, time=0.01, games=400, **MATCH)
    score("engine at 10 ms, wins of two threads against one", report)


def test_twice_the_time(score):
    """This is the most that a second thread could be expected to gain."""
    report = sh.match.run(["search:time=0.02", "search:time=0.01"], games=400, jobs=2, **MATCH)
    score("engine at 20 ms, wins against 10 ms", report)
