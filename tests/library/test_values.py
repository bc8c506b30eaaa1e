import copy
import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

import sternhalma as sh
from support.positions import HOUSE_RULES, LAYOUTS

VALUES = [
    sh.Move("c2", "e8"),
    sh.Move.PASS,
    sh.Color.PURPLE,
    sh.Rules(long_jumps=True, anti_block=True),
    sh.Position.start(3, "target_lock"),
    sh.Ply("red", "q1-o3-m7", "a ladder"),
]


VARIANT_VALUES = [
    sh.Rules(board="star37", camp=6, play_on=True),
    sh.Position.start(3, "camp15"),
    sh.Position.from_pieces(
        {"red": [59], "green": [60], "blue": [61]}, rules="play_on", places=["blue"]
    ),
]


@pytest.mark.parametrize("value", VALUES + VARIANT_VALUES, ids=repr)
def test_values_survive_copy_and_pickle(value):
    for twin in copy.copy(value), copy.deepcopy(value), pickle.loads(pickle.dumps(value)):
        assert (twin, hash(twin)) == (value, hash(value))


def test_moves_sort_by_number_with_the_pass_last():
    moves = [sh.Move(0, 1), sh.Move(0, 120), sh.Move(1, 0), sh.Move(120, 119), sh.Move.PASS]
    backwards = moves[::-1]
    assert sorted(backwards) == moves
    assert (sh.Move.PASS.origin, sh.Move.PASS.destination) == (None, None)


def test_moves_are_immutable():
    with pytest.raises(AttributeError):
        sh.Move(4, 17).origin = 5


def test_the_pass_is_one_object():
    assert sh.Move.parse("pass") is sh.Move.PASS
    assert sh.Ply("red", "pass").move is sh.Move.PASS


def test_rules_are_immutable():
    rules = sh.Rules(long_jumps=True)
    for name in "long_jumps", "long_jump":
        with pytest.raises(AttributeError):
            setattr(rules, name, False)
    with pytest.raises(AttributeError):
        del rules.long_jumps
    assert rules.long_jumps is True


def test_rules_compare_by_their_flags():
    flags = list(itertools.product([False, True], repeat=len(HOUSE_RULES)))
    every = [sh.Rules(**dict(zip(HOUSE_RULES, each, strict=True))) for each in flags]
    assert [tuple(getattr(rules, name) for name in HOUSE_RULES) for rules in every] == flags
    assert all(first < second for first, second in itertools.pairwise(every))
    assert len({*every, *(sh.Rules.parse(str(rules)) for rules in every)}) == 32
    assert every[0] <= sh.Rules() <= every[1]
    assert sh.Rules() != ""


def test_numpy_integers_are_holes():
    start = sh.Position.start()
    assert start.play(np.array([4, 17], np.uint8)) == start.play("c2-e8")
    assert sh.Move(np.int64(4), "E8") == sh.Move.parse("c2 → e8")


def test_equal_positions_need_not_share_a_history():
    first = sh.Position.start().play("d1-e6").play("n1-m5").play("d2-e7")
    second = sh.Position.start().play("d2-e6").play("n1-m5").play("d1-d2")
    second = second.play("m5-m6").play("d2-e7")
    first = first.play("m5-m6").play("e6-e5").play("m6-m7").play("e5-e6").play("m7-l6")
    first = first.play("e6-e5").play("l6-m6").play("e5-e6")
    assert (first, hash(first)) == (second, hash(second))


def test_rules_read_and_write_their_text():
    rules = sh.Rules.parse(" Target-Lock, anti_block ")
    assert rules == sh.Rules(anti_block=True, target_lock=True)
    assert str(rules) == "anti_block,target_lock"
    with pytest.raises(sh.SetupError, match="anti_block must be True or False"):
        sh.Rules(anti_block="no")


def test_every_board_and_camp_is_a_value_of_its_own():
    every = [replace(rules, play_on=play_on) for rules in LAYOUTS for play_on in (False, True)]
    for rules in every:
        assert sh.Rules.parse(str(rules)) == eval(repr(rules), {"Rules": sh.Rules}) == rules
        assert pickle.loads(pickle.dumps(rules)) == sh.Position.start(2, rules).rules == rules
    assert len(set(every)) == len(set(map(str, every))) == 48
    assert all(first < second for first, second in itertools.pairwise(sorted(every)))


@pytest.mark.parametrize(
    ("text", "board", "camp", "written"),
    [
        ("camp10,star121", "star121", 10, ""),
        ("star73,camp6", "star73", 6, "star73"),
        ("Star37", "star37", 3, "star37"),
        ("diamond81", "diamond81", 10, "diamond81"),
        ("diamond49", "diamond49", 6, "diamond49"),
        ("diamond25", "diamond25", 3, "diamond25"),
        ("target_lock,star73,play_on,camp10", "star73", 10, "camp10,play_on,star73,target_lock"),
    ],
)
def test_defaults_are_read_and_left_out(text, board, camp, written):
    rules = sh.Rules.parse(text)
    assert (rules.board, rules.camp, str(rules)) == (board, camp, written)


@pytest.mark.parametrize(
    "text", ["star121,star73", "camp10,camp6", "camp15,star73", "camp10,diamond25"]
)
def test_words_that_clash_are_named(text):
    with pytest.raises(sh.SetupError) as caught:
        sh.Rules.parse(text)
    assert all(word.removeprefix("camp") in str(caught.value) for word in text.split(","))


@pytest.mark.parametrize(
    ("name", "value"),
    [("board", "star"), ("board", 37), ("camp", 4), ("camp", True), ("camp", "3"), ("play_on", 2)],
)
def test_a_bad_field_of_the_rules_is_named(name, value):
    with pytest.raises(sh.SetupError, match=name):
        sh.Rules(**{name: value})


@pytest.mark.parametrize("value", [None, b"anti_block", ["anti_block"]])
def test_rules_are_parsed_only_from_text(value):
    with pytest.raises(sh.SetupError, match="rules are text"):
        sh.Rules.parse(value)


def test_the_position_constructor_points_to_the_class_methods():
    with pytest.raises(TypeError, match="from_fen"):
        sh.Position(sh.Position.start().fen())


@pytest.mark.parametrize("holes", ["a1", b"a1", {1: 2}, 5])
def test_pieces_come_as_a_collection_of_holes(holes):
    with pytest.raises(sh.SetupError, match="list of holes"):
        sh.Position.from_pieces({"red": holes})
