"""What the two implementations accept and refuse as input, and how they behave as values."""

import copy
import pickle

import numpy as np
import pytest

import sternhalma as sh
from support.holes import NAMES, holes

ROWS = "R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B"


@pytest.mark.parametrize(
    "move",
    [
        *(f"c2{separator}e8" for separator in ("-", "\N{EN DASH}", ":", "x", ">", "->", "→")),
        " C2 X E8 ",
        "4-17",
        "c02-017",
        sh.Move(4, 17),
        (4, 17),
        ["c2", 17],
        np.array([4, 17], dtype=np.uint8),
    ],
    ids=repr,
)
def test_move_spellings(implementation, move):
    assert implementation.start().path(move) == (4, 17)


@pytest.mark.parametrize(
    "move",
    [
        *("", "c2", "c2-", "c2--e8", "c2-e14", "c0-e8", "r1-e8", "4-121"),
        *([4], [4, 121], [-1, 4], None, 4, b"ab", {4, 17}, [True, 17], [4.0, 17], [4, 17] * 61),
        np.array(4),
        np.array([[4, 17]]),
    ],
    ids=lambda move: repr(move)[:20],
)
def test_a_malformed_move_is_a_notation_error(implementation, move):
    position = implementation.start()
    for method in (position.play, position.path, position.is_legal):
        with pytest.raises(sh.NotationError):
            method(move)


def test_every_hole_name(implementation):
    for hole, name in enumerate(NAMES):
        assert implementation.from_pieces({"red": [name]}).pieces("red") == (hole,)


@pytest.mark.parametrize(
    "hole", [-1, 121, pytest.param(10**5000, id="huge"), None, "i10", "", "a1-b1"]
)
def test_a_malformed_hole_is_a_notation_error(implementation, hole):
    position = implementation.start()
    for method in (position.color_at, position.destinations, position.jump_chains):
        with pytest.raises(sh.NotationError):
            method(hole)


@pytest.mark.parametrize(
    "fen",
    [
        "",
        ROWS,
        f"{ROWS} X",
        f"{ROWS} RB",
        f"{ROWS} R flying",
        f"{ROWS}/1 R",
        f"{ROWS[2:]} R",
        *(f"{ROWS.replace('/9/', f'/{row}/')} R" for row in ("8", "10", "", "4X4", "9" * 30)),
    ],
)
def test_a_malformed_fen_is_a_notation_error(implementation, fen):
    with pytest.raises(sh.NotationError):
        implementation.from_fen(fen)


@pytest.mark.parametrize(
    "fen",
    [
        f"{ROWS} G",
        f"{ROWS.replace('/9/', '/4R4/')} R",
        "1/2/3/4/13/12/11/10/9/10/11/12/13/4/3/2/1 R",
    ],
)
def test_an_impossible_fen_is_a_setup_error(implementation, fen):
    with pytest.raises(sh.SetupError):
        implementation.from_fen(fen)


@pytest.mark.parametrize(
    "arguments",
    [
        {"pieces": {}},
        {"pieces": {"red": []}},
        {"pieces": {"red": range(11)}},
        {"pieces": {"red": [60, "i5"]}},
        {"pieces": {"red": [60], "blue": [60]}},
        {"pieces": {"pink": [60]}},
        {"pieces": {"red": [60]}, "turn": "blue"},
        {"pieces": {"red": [60]}, "rules": "flying"},
    ],
    ids=repr,
)
def test_impossible_pieces_are_a_setup_error(implementation, arguments):
    with pytest.raises(sh.SetupError):
        implementation.from_pieces(**arguments)


@pytest.mark.parametrize("players", [-2, 0, 1, 5, 7])
def test_other_player_counts_are_a_setup_error(implementation, players):
    with pytest.raises(sh.SetupError):
        implementation.start(players)


@pytest.mark.parametrize(("method", "depth"), [("perft", -1), ("perft", 10**6), ("divide", 0)])
def test_an_impossible_depth_is_a_setup_error(implementation, method, depth):
    with pytest.raises(sh.SetupError):
        getattr(implementation.start(), method)(depth)


def test_a_fen_is_read_in_any_letter_case(implementation):
    assert implementation.from_fen(f" {ROWS.lower()}  r\n") == implementation.start()


def test_the_first_color_present_moves_by_default(place):
    position = place(orange="i5", green="i7 i6")
    assert position.colors == (sh.Color.GREEN, sh.Color.ORANGE)
    assert position.turn is sh.Color.GREEN
    assert position.pieces("green") == holes("i6 i7")
    assert position.pieces("red") == ()


def test_positions_are_immutable_hashable_and_picklable(implementation):
    start = implementation.start(4, rules="long_jumps")
    position = start.play("d1-e5")
    copies = [copy.copy(position), copy.deepcopy(position), pickle.loads(pickle.dumps(position))]
    assert {type(other) for other in copies} == {implementation}
    assert len({start, position, *copies}) == 2
    with pytest.raises(AttributeError):
        position.turn = sh.Color.RED
