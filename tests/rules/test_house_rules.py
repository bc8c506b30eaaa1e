"""Each house rule and its refusal, on both implementations."""

import sternhalma as sh
from support.holes import holes

EIGHT_IN_RED_TARGET = "n2 n3 n4 o1 o2 o3 p1 p2"


def test_anti_block_wins_with_a_full_target(place):
    pieces = {"red": f"{EIGHT_IN_RED_TARGET} m5 i5", "blue": "q1"}
    assert place(**pieces).play("m5-n1").winner is None
    position = place(**pieces, rules="anti_block")
    assert position.winner is None
    assert position.play("m5-n1").winner is sh.Color.RED


def test_anti_block_wins_when_the_rival_fills_the_target(place, refusal):
    pieces = {"red": f"{EIGHT_IN_RED_TARGET} q1 i5", "blue": "m5"}
    position = place(**pieces, turn="blue", rules="anti_block").play("m5-n1")
    assert position.winner is sh.Color.RED
    assert refusal(position, "i5-i6") == ("game_over", None)


def test_anti_block_needs_one_own_piece_in_the_target(implementation):
    assert implementation.start(2, rules="anti_block").winner is None


def test_finish_chains_refuses_to_stop_while_a_jump_is_left(place, refusal):
    position = place(red="i2", blue="i3 i5", rules="finish_chains")
    assert list(position.jump_chains("i2")) == [holes("i2-i4-i6")]
    assert refusal(position, "i2-i4") == ("finish_chains", None)


def test_finish_chains_keeps_steps(place):
    position = place(red="i2", blue="i3 i5", rules="finish_chains")
    assert position.destinations("i2") == holes("h2 h3 i1 i6 j2 j3")


def test_finish_chains_depends_on_the_path(place, refusal):
    position = place(red="i3", blue="i4 i6 j6 j7", rules="finish_chains")
    assert position.path("i3-i7") == holes("i3-i5-k7-i7")
    assert refusal(position, "i3-i5-i7") == ("finish_chains", None)


def test_finish_chains_counts_a_jump_to_a_hole_where_it_could_not_stop(place, refusal):
    position = place(red="h5", blue="h4 h2", rules="finish_chains,no_foreign_stops")
    assert list(position.jump_chains("h5")) == []
    assert refusal(position, "h5-h3") == ("finish_chains", None)
    assert refusal(position, "h5-h3-h1") == ("no_foreign_stops", None)


def test_finish_chains_does_not_count_a_jump_that_target_lock_forbids(place):
    pieces = {"red": "l4", "blue": "m5 m6"}
    assert not place(**pieces, rules="finish_chains").is_legal("l4-n1")
    assert place(**pieces, rules="finish_chains,target_lock").is_legal("l4-n1")


def test_long_jumps_land_as_far_behind_the_support(place, refusal):
    position = place(red="i1", blue="i4", rules="long_jumps")
    assert list(position.jump_chains("i1")) == [holes("i1-i7")]
    assert refusal(position, "i1-i5") == ("no_support", 0)
    assert refusal(position, "i1-i6") == ("unreachable", 0)
    assert refusal(position, "i1-i7-i4") == ("occupied", 1)
    assert refusal(position, "i1-i7-i2") == ("not_a_jump", 1)


def test_long_jumps_refuse_a_second_piece_on_either_side(place, refusal):
    for blue in ("i3 i4", "i4 i6"):
        assert refusal(place(red="i1", blue=blue, rules="long_jumps"), "i1-i7") == ("obstructed", 0)


def test_long_jumps_never_use_the_origin_as_a_support(place, refusal):
    position = place(red="i5", blue="i6", rules="long_jumps")
    assert refusal(position, "i5-i7-i3") == ("no_support", 1)


def test_long_jumps_may_cross_the_origin(place):
    position = place(red="i5", blue="i4 j6 j7", rules="long_jumps")
    assert position.is_legal("i5-k7-i7-i1")


def test_no_foreign_stops_refuses_to_end_in_another_corner(place, refusal):
    position = place(red="h3 i1", blue="h2", rules="no_foreign_stops")
    assert refusal(position, "i1-h1") == ("no_foreign_stops", None)
    assert refusal(position, "h3-h1") == ("no_foreign_stops", None)


def test_no_foreign_stops_lets_a_chain_pass_through(place):
    position = place(red="h3", blue="h2 i1", rules="no_foreign_stops")
    assert list(position.jump_chains("h3")) == [holes("h3-h1-j2")]


def test_no_foreign_stops_leaves_home_and_target_open(place):
    position = place(red="e5 m5", rules="no_foreign_stops")
    assert position.is_legal("e5-d1")
    assert position.is_legal("m5-n1")


def test_no_foreign_stops_can_force_a_pass(place):
    assert place(red="e1", rules="no_foreign_stops").legal_moves() == [sh.Move.PASS]


def test_target_lock_refuses_to_leave_the_target(place, refusal):
    position = place(red="n1 i5", blue="m6", rules="target_lock")
    assert position.destinations("n1") == holes("n2 o1")
    assert refusal(position, "n1-m5") == ("target_lock", 0)
    assert refusal(position, "n1-l6") == ("target_lock", 0)


def test_target_lock_holds_inside_a_chain(place, refusal):
    pieces = {"red": "l4", "blue": "m5 m6"}
    assert place(**pieces).is_legal("l4-n1-l6")
    position = place(**pieces, rules="target_lock")
    assert refusal(position, "l4-n1-l6") == ("target_lock", 1)
    assert refusal(position, "l4-l6") == ("no_support", 0)


def test_rules_travel_with_the_position(implementation):
    position = implementation.start(3, rules="target_lock,anti_block").play("d1-e5")
    assert position.rules == sh.Rules(anti_block=True, target_lock=True)
    assert position.fen().endswith(" G anti_block,target_lock")
    assert implementation.from_fen(position.fen()) == position
    assert implementation.start(3).play("d1-e5") != position
