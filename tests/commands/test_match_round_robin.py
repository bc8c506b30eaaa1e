"""More entrants than players: the tables, the cross-table and the ratings."""

import itertools
import random
from collections import Counter

import pytest

import sternhalma as sh
from sternhalma.match._rating import TableResult, effective_games, ratings
from support.cli import run

FIELD = ["greedy", "greedy:noise=0.1", "greedy:noise=0.3"]


def covered(elos, openings, fixed, generator):
    """Whether each rating holds the truth, when the seats decide a share `fixed` of the pairs."""
    results = []
    for first, second in itertools.combinations(range(len(elos)), 2):
        score = 1 / (1 + 10 ** ((elos[second] - elos[first]) / 400))
        chance = (score - fixed / 2) / (1 - fixed)
        wins = [
            1 if generator.random() < fixed else sum(generator.random() < chance for _ in range(2))
            for _ in range(openings)
        ]
        effective = effective_games([(each, 2) for each in wins], 1)
        results.append(
            TableResult((first, second), (sum(wins), 2 * openings - sum(wins)), effective)
        )
    return [r.low < elo < r.high for r, elo in zip(ratings(results, len(elos)), elos, strict=True)]


def test_the_cross_table_agrees_with_the_records(tmp_path):
    out = tmp_path / "games.ccn"
    report = run("match", *FIELD, "--games", 55, "--seed", 1, "--out", out, "--json").json()
    games = list(sh.records.read(out))
    assert (report["games"], len(games), report["openings"]) == (60, 60, 10)
    assert [game.tags["Round"] for game in games[5:8]] == ["1.6", "2.1", "2.2"]
    assert len({game.history[:4] for game in games[:6]}) == 1
    seatings = Counter((game.tags["Red"], game.tags["Blue"]) for game in games)
    assert seatings == dict.fromkeys(itertools.permutations(FIELD, 2), 10)
    for name, row in zip(FIELD, report["cross_table"], strict=True):
        for rival, score in zip(FIELD, row, strict=True):
            met = [
                g for g in games if {g.tags["Red"], g.tags["Blue"]} == {name, rival} and g.winner
            ]
            won = [g.tags[g.winner.title()] == name for g in met]
            assert (score and score["value"]) == (sum(won) / len(won) if won else None)
    elos = [entrant["elo"]["value"] for entrant in report["entrants"]]
    assert elos == sorted(elos, reverse=True)
    assert sum(elos) == pytest.approx(0, abs=1e-6)


def test_every_group_gets_a_table_of_three(tmp_path):
    out = tmp_path / "games.ccn"
    report = sh.match.run([*FIELD, "random"], 1, players=3, seed=1, out=out, max_plies=200)
    tables = [frozenset(map(g.tags.get, ["Red", "Green", "Purple"])) for g in sh.records.read(out)]
    assert report.games == 12
    assert list(Counter(tables).values()) == [3] * 4
    assert "4 random" in str(report)


@pytest.mark.parametrize("players", [2, 3])
def test_expected_points_give_back_the_ratings(players):
    elos, results = [300, 50, -100, -250], []
    for table in itertools.combinations(range(4), players):
        powers = [10 ** (elos[entrant] / 400) for entrant in table]
        results.append(TableResult(table, [1e6 * each / sum(powers) for each in powers], 1e6))
    assert [each.value for each in ratings(results, 4)] == pytest.approx(elos, abs=0.01)


@pytest.mark.parametrize("fixed", [0, 0.5])
def test_the_intervals_hold_the_truth_95_times_in_100(fixed):
    generator = random.Random(1)
    hits = [hit for _ in range(250) for hit in covered([60, 20, -30, -50], 50, fixed, generator)]
    assert 0.935 < sum(hits) / len(hits) < 0.98


def test_perfect_scores_are_finite_and_no_result_is_no_rating():
    report = sh.match.run(
        ["search:depth=1", "greedy:noise=0.5", "random"], 6, seed=1, max_plies=300
    )
    assert 0 < report.standings[0].elo.value < report.standings[0].elo.high < 2000
    report = sh.match.run(FIELD, 6, max_plies=6, at_limit="truncate")
    assert [each.elo for each in report.standings] == [None] * 3


def test_too_many_tables_are_refused():
    assert "at most 5,000 tables" in run("match", *["greedy"] * 30, "--players", 6).refusal()
