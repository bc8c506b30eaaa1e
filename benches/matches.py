"""The engine's strength in matches. The timed ones need two idle cores, and take minutes each.

`make bench` leaves them out. Run them with `pytest benches/matches.py`.
"""

import pytest

import sternhalma as sh
from support.selfish import selfish
from support.stallers import parker, sealer

MATCH = {"rules": "anti_block", "seed": 1}
TEAMS = [("pairs", 4), ("pairs", 6), ("trios", 6)]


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


@pytest.mark.parametrize(("rules", "players"), TEAMS)
def test_a_team_against_greedy(score, rules, players):
    entrants = ["search:level=3", "greedy"]
    report = sh.match.run(entrants, players=players, rules=rules, games=200, seed=1)
    score(f"level 3 in {rules} of {players}, wins against greedy", report)


@pytest.mark.parametrize("agent", ["search:level=3", "search:time=0.01"])
def test_a_team_against_engines_that_play_for_themselves(score, agent):
    report = sh.match.run([agent, selfish(agent)], players=4, rules="pairs", games=400, seed=1)
    score(f"{agent} in pairs of 4, wins against selfish engines", report)


@pytest.mark.parametrize(("staller", "rules"), [(parker, "standard"), (sealer, "anti_block")])
@pytest.mark.parametrize("agent", ["search:level=3", "greedy"])
def test_against_a_staller(score, agent, staller, rules):
    report = sh.match.run([agent, staller], rules=rules, games=200, opening_plies=0, seed=1)
    score(f"{agent}, wins against the {staller.__name__}", report)
