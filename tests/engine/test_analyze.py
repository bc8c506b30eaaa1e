"""`Engine.analyze`: the best few lines."""

import threading

import pytest

import sternhalma as sh
from sternhalma import reference

SOLITAIRE = sh.Position.from_fen("R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/4/3/2/1 R")
RACE = sh.Position.from_pieces({"red": ["j4", "k5", "k6", "l6"], "blue": ["h5", "g5", "g6", "f6"]})
POSITIONS = {
    "duel": sh.Position.start().play("c2-e8").play("o3-m9"),
    "crowd": sh.Position.start(3),
    "race": RACE,
    "solitaire": SOLITAIRE,
}
every_search = pytest.mark.parametrize("position", POSITIONS.values(), ids=POSITIONS)


def check(position, results, lines):
    assert len({result.move for result in results}) == len(results) == lines
    assert len({result.depth for result in results}) == 1
    scores = [result.score for result in results]
    assert scores == sorted(scores, reverse=True)
    for result in results:
        assert result.pv[0] == result.move
        played = reference.Position.from_fen(position.fen())
        for move in result.pv:
            played = played.play(move)


@every_search
@pytest.mark.parametrize("limits", [{"depth": 4}, {"nodes": 1}, {"nodes": 30_000}, {"time": 0.02}])
def test_lines_differ_and_are_ranked_at_one_depth(position, limits):
    depths = []
    results = sh.Engine(1).analyze(position, **limits, on_depth=depths.append)
    assert [each[0].depth for each in depths] == list(range(1, results[0].depth + 1))
    assert [each.pv for each in depths[-1]] == [each.pv for each in results]
    for each in depths:
        check(position, each, 3)
    assert results[0].nodes <= limits.get("nodes", float("inf")) + 1000


@every_search
def test_each_line_is_the_search_of_the_moves_that_are_left(position):
    left, expected = position.legal_moves(), {}
    for _ in range(4):
        result = sh.Engine(1).search(position, depth=2, moves=left)
        expected[result.move] = result.score
        left.remove(result.move)
    results = sh.Engine(1).analyze(position, depth=2, lines=4)
    assert {result.move: result.score for result in results} == expected


@every_search
def test_one_line_is_the_search(position):
    assert sh.Engine(1).analyze(position, 5, lines=1) == [sh.Engine(1).search(position, 5)]


def test_there_are_no_more_lines_than_moves():
    start = sh.Position.start()
    check(start, sh.Engine(1).analyze(start, 3, lines=99), 14)
    results = sh.Engine(1).analyze(start, 3, moves=["d1-e5", "c2-e8", "d1-e5"])
    assert sorted(str(result.move) for result in results) == ["c2-e8", "d1-e5"]


def test_the_quickest_wins_come_first_and_a_solved_position_ends_the_search():
    position = sh.Position.from_pieces({"red": ["m5"], "blue": ["m13"]})
    results = sh.Engine(1).analyze(position, time=60, lines=6)
    assert [result.win_in for result in results] == [1, 3, 5, 5, 5]
    assert [result.score - results[0].score for result in results[1:]] == [-100, -200, -200, -200]
    assert results[0].depth < 20


def test_a_stopped_analysis_has_every_line():
    stop = threading.Event()
    stop.set()
    check(RACE, sh.Engine(1).analyze(RACE, time=60, stop=stop), 3)


@pytest.mark.parametrize("lines", [0, -1, 1.5, "3", None, True])
def test_a_wrong_number_of_lines_is_refused(lines):
    with pytest.raises(sh.SetupError, match="lines"):
        sh.Engine(1).analyze(RACE, 1, lines=lines)
