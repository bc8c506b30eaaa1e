import math

import pytest

import sternhalma as sh
from sternhalma import board
from sternhalma.reference import _board as plain
from support.positions import LAYOUTS


def test_landmarks():
    assert [board.number(name) for name in ("a1", "i5", "q1")] == [0, 60, 120]
    assert (board.name(17), board.axial("i5"), board.xy("i5")) == ("e8", (0, 0), (0, 0))
    assert (board.hole_at(4, -8), board.hole_at(0, -8)) == (0, None)
    assert board.distance("a1", "q1") == 16


def test_neighbors_are_the_holes_drawn_one_apart():
    for hole in board.HOLES:
        here = board.xy(hole)
        near = [to for to in board.HOLES if math.isclose(math.dist(here, board.xy(to)), 1)]
        assert list(board.neighbors(hole)) == near
        assert [to for to in board.HOLES if board.distance(hole, to) == 1] == near


def test_rotation_goes_clockwise_through_the_corners():
    start = sh.Position.start(6)
    for sixths, color in enumerate(sh.Color):
        assert board.home(color) == start.pieces(color)
        assert {board.corner(board.rotate(hole, sixths)) for hole in board.home("red")} == {color}
    assert board.rotate("e13", -1) == 0
    assert board.target("yellow") == board.home("purple")
    assert board.corner("i5") is None


@pytest.mark.parametrize("rules", LAYOUTS, ids=str)
def test_boards_and_camps_are_those_of_the_reference(rules):
    assert board.holes(rules) == board.holes(str(rules)) == tuple(sorted(plain.holes(rules)))
    assert rules.board.endswith(str(len(board.holes(rules))))
    for color in ["red", "blue"] if plain.is_diamond(rules) else sh.Color:
        assert board.home(color, rules) == tuple(sorted(plain.home(color, rules)))
        assert board.target(color, rules) == tuple(sorted(plain.target(color, rules)))
        assert len(board.home(color, rules)) == rules.camp


def test_a_diamond_has_no_camp_for_a_third_color():
    assert board.home("green", "diamond49") == board.target("green", "diamond49") == ()


@pytest.mark.parametrize("hole", [-1, 121, "a2", 1.0, None, True])
def test_a_bad_hole_is_refused(hole):
    with pytest.raises(sh.NotationError, match="is not a hole"):
        board.neighbors(hole)
