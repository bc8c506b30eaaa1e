"""`go perft`, `searchmoves` and `MultiPV` in `sternhalma ugi`."""

import pytest

import sternhalma as sh
from sternhalma import reference
from support.ugi import talk


def test_perft_is_answered_as_by_chess_engines():
    counts = reference.Position.start().play("c2-e8").divide(2)
    assert talk("position startpos moves c2-e8", "go perft 2") == [
        *(f"{move}: {count}" for move, count in counts.items()),
        "",
        f"Nodes searched: {sum(counts.values())}",
    ]


def test_perft_of_depth_0_of_a_won_position_and_of_a_pass():
    won = sh.Position.from_pieces({"red": ["q1"], "blue": ["i5"]})
    walled_in = sh.Position.from_pieces({"red": ["a1"], "blue": ["b1", "b2", "c1", "c3", "i5"]})
    assert talk("go perft 0") == ["", "Nodes searched: 1"]
    assert talk("go perft 3", start=won) == ["", "Nodes searched: 0"]
    assert talk("GO PERFT 1", start=walled_in) == ["pass: 1", "", "Nodes searched: 1"]


def test_a_stopped_perft_gives_no_count_and_the_engine_goes_on():
    said = talk("go perft 15", "isready", "stop", "go perft 1")
    assert said[:2] == ["readyok", "info string perft was stopped"]
    assert said[-1] == "Nodes searched: 14"
    assert talk("go perft 15", "quit") == ["info string perft was stopped"]


@pytest.mark.parametrize("words", ["perft", "perft x", "perft -1", "perft 21", "depth 1 perft 1"])
def test_a_wrong_perft_is_refused(words):
    (line,) = talk(f"go {words}")
    assert line.startswith("info string")


@pytest.mark.parametrize(
    "go", ["go searchmoves d1-e5 D4-E9 depth 3", "go depth 3 searchmoves d1-e5 d4-e9"]
)
def test_searchmoves_limits_the_choice(go):
    expected = sh.Engine().search(sh.Position.start(), 3, moves=["d1-e5", "d4-e9"])
    assert expected.move != sh.Engine().search(sh.Position.start(), 3).move
    assert talk(go)[-1] == f"bestmove {expected.move}"


def test_an_illegal_move_is_left_out_of_searchmoves():
    said = talk("go depth 1 searchmoves a1-q1 d1-e5")
    assert said[0].startswith("info string searchmoves: a1-q1 is illegal")
    assert said[-1] == "bestmove d1-e5"
    assert talk("go depth 1 searchmoves what")[-1] == talk("go depth 1")[-1]


def test_multipv_numbers_the_lines_of_each_depth():
    *reports, best = map(str.split, talk("setoption name MultiPV value 3", "go depth 2"))
    assert [words[1:5] for words in reports] == [
        ["depth", depth, "multipv", rank] for depth in "12" for rank in "123"
    ]
    expected = [str(result.move) for result in sh.Engine().analyze(sh.Position.start(), 2)]
    assert [words[words.index("pv") + 1] for words in reports[3:]] == expected
    assert best == ["bestmove", expected[0]]
    assert "multipv" not in "".join(talk("go depth 2"))
