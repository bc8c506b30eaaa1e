"""Each standard rule and each way to break it, on both implementations."""

import pytest

import sternhalma as sh
from support.holes import holes

NINE_IN_RED_TARGET = "n1 n2 n3 n4 o1 o2 o3 p1 p2"


def test_a_step_goes_to_any_empty_neighbor(place):
    assert place(red="i5").destinations("i5") == holes("h5 h6 i4 i6 j5 j6")


def test_a_jump_crosses_any_color_and_captures_nothing(place):
    position = place(red="i2 i3", blue="i5").play("i2-i4-i6")
    assert position.pieces("red") == holes("i3 i6")
    assert position.pieces("blue") == holes("i5")
    assert position.turn is sh.Color.BLUE


def test_a_chain_may_turn_and_stop_at_any_landing(place):
    position = place(red="i2", blue="i3 j5")
    assert list(position.jump_chains("i2")) == [holes("i2-i4"), holes("i2-i4-k6")]
    assert position.is_legal("i2-i4")
    assert position.is_legal("i2-i1")


def test_chains_to_one_hole_are_one_move_with_the_shortest_path(place):
    position = place(red="i5", blue="i6 j6 j7")
    assert position.legal_moves().count(sh.Move(*holes("i5 k7"))) == 1
    assert position.play("i5-i7-k7") == position.play("i5-k7")
    assert position.path("i5-i7-k7") == holes("i5-k7")


def test_the_lowest_holes_decide_between_equally_short_paths(place):
    position = place(red="i3", blue="i4 j4 j6 k6")
    assert position.is_legal("i3-k5-k7")
    assert position.path("i3-k7") == holes("i3-i5-k7")


def test_a_piece_may_stop_in_any_corner_and_leave_its_target(place):
    position = place(red="i1 n1")
    assert position.is_legal("i1-h1")
    assert position.is_legal("n1-m5")


def test_a_two_hole_step_is_refused(place, refusal):
    assert refusal(place(red="i2"), "i2-i3-i4") == ("step_in_chain", 0)
    assert refusal(place(red="i2"), "i2-j4") == ("unreachable", 0)


def test_a_jump_over_an_empty_hole_is_refused(place, refusal):
    assert refusal(place(red="i2"), "i2-i4") == ("no_support", 0)
    assert refusal(place(red="i2", blue="i3"), "i2-i4-i6") == ("no_support", 1)


def test_a_jump_over_two_pieces_is_refused(place, refusal):
    position = place(red="i1", blue="i2 i4 i5")
    assert refusal(position, "i1-i3-i6") == ("not_a_jump", 1)
    assert refusal(place(red="i3", blue="i4 i5"), "i3-i6") == ("unreachable", 0)


def test_a_bent_jump_is_refused(place, refusal):
    assert refusal(place(red="i2", blue="i3"), "i2-j4") == ("unreachable", 0)
    assert refusal(place(red="i2", blue="i3 i5"), "i2-i4-j6") == ("not_a_jump", 1)


def test_a_long_jump_is_refused(place, refusal):
    assert refusal(place(red="i1", blue="i3"), "i1-i5") == ("unreachable", 0)


def test_a_taken_landing_is_refused(place, refusal):
    position = place(red="i2", blue="i3 i5 i6")
    assert refusal(position, "i2-i3") == ("occupied", 0)
    assert refusal(position, "i2-i4-i6") == ("occupied", 1)


def test_an_off_board_landing_is_refused(place, refusal):
    position = place(red="i8", blue="i9")
    assert list(position.jump_chains("i8")) == []
    with pytest.raises(sh.NotationError, match="i10"):
        position.play("i8-i10")
    # The hole after i9 in reading order is j1: a jump must not wrap around to it.
    assert refusal(position, "i8-j1") == ("unreachable", 0)


def test_a_step_and_a_jump_in_one_turn_are_refused(place, refusal):
    assert refusal(place(red="i1", blue="i3"), "i1-i2-i4") == ("step_in_chain", 0)
    assert refusal(place(red="i2", blue="i3"), "i2-i4-i5") == ("step_in_chain", 1)
    assert refusal(place(red="i2", blue="i3"), "i2-i5") == ("unreachable", 0)


def test_a_revisit_is_refused(place, refusal):
    position = place(red="i3", blue="i4 i6 j6 j7")
    assert refusal(position, "i3-i5-i7-i5") == ("revisit", 2)
    assert refusal(position, "i3-i5-i7-k7-i5") == ("revisit", 3)


def test_a_return_to_the_origin_is_refused(place, refusal):
    position = place(red="i5", blue="i6 j6 j7")
    assert refusal(position, "i5-i7-k7-i5") == ("revisit", 2)
    assert refusal(position, "i5-i5") == ("revisit", 0)


def test_moving_a_rivals_piece_is_refused(place, refusal):
    position = place(red="i2", blue="i3")
    assert refusal(position, "i3-i4") == ("not_your_piece", None)
    assert position.destinations("i3") == ()
    assert list(position.jump_chains("i3")) == []


def test_moving_from_an_empty_hole_is_refused(place, refusal):
    assert refusal(place(red="i2"), "i5-i6") == ("no_piece", None)


def test_a_move_after_the_end_is_refused(place, refusal):
    position = place(red="m5", blue="i5 i6").play("m5-n1")
    assert position.winner is sh.Color.RED
    for move in ("i5-i4", "n1-m5", "a1-b1", "pass"):
        assert refusal(position, move) == ("game_over", None)
    assert position.legal_moves() == []
    assert position.destinations("i5") == ()
    assert list(position.jump_chains("i5")) == []
    assert [position.perft(depth) for depth in range(3)] == [1, 0, 0]


def test_a_pass_with_a_move_left_is_refused(place, refusal):
    assert refusal(place(red="i5"), "pass") == ("pass_not_forced", None)


@pytest.mark.parametrize("spelling", [sh.Move.PASS, "pass", ()])
def test_a_color_with_no_move_passes(place, spelling):
    pieces = {"red": "a1", "blue": "b1 b2 c1 c3 i5"}
    position = place(**pieces)
    assert (position.winner, position.is_auto_pass) == (None, False)
    assert position.legal_moves() == [sh.Move.PASS]
    assert position.count_moves() == position.perft(1) == 1
    assert position.path(spelling) == ()
    assert position.play(spelling) == place(**pieces, turn="blue")


def test_the_tenth_piece_in_the_target_wins(place):
    position = place(red="m5 n2 n3 n4 o1 o2 o3 p1 p2 q1", blue="i5")
    assert position.play("m5-n1").winner is sh.Color.RED


def test_nine_pieces_in_the_target_are_no_win(place):
    assert place(red=f"{NINE_IN_RED_TARGET} m5", blue="i5", turn="blue").winner is None


def test_a_full_target_with_a_rival_in_it_is_no_win(place):
    assert place(red=f"{NINE_IN_RED_TARGET} m5", blue="q1", turn="blue").winner is None


@pytest.mark.parametrize(
    ("turn", "winner"),
    [("red", "purple"), ("yellow", "red"), ("green", "blue"), ("blue", "blue"), ("purple", "blue")],
)
def test_the_color_before_the_mover_wins_a_tie_then_turn_order(place, turn, winner):
    position = place(red="q1", yellow="i4", green="i5", blue="a1", purple="e13", turn=turn)
    assert position.winner == winner
