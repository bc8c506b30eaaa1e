"""The boards, the camps and play for places, on both implementations."""

import pickle

import pytest

import sternhalma as sh
from support.holes import holes
from support.positions import LAYOUTS, player_counts

THREE = "1/2/3/4/13/12/11/10/R1G1P4/10/11/12/13/4/3/2/1"
TWO = "1/2/3/4/13/12/11/10/3R1B3/10/11/12/13/4/3/2/1"


@pytest.mark.parametrize("rules", LAYOUTS, ids=str)
def test_every_seating_starts_at_home_or_is_refused(implementation, rules):
    for players in (2, 3, 4, 6):
        if players in player_counts(rules):
            start = implementation.start(players, rules)
            assert start.fen() == sh.Position.start(players, rules).fen()
            assert {len(start.pieces(color)) for color in start.colors} == {rules.camp}
        else:
            with pytest.raises(sh.SetupError, match=r"overlap|red and blue"):
                implementation.start(players, rules)


@pytest.mark.parametrize(
    ("rules", "counts"),
    [("star37", [2, 3, 4, 6]), ("camp15", [2, 3]), ("camp10,star73", [2, 3]), ("diamond81", [2])],
)
def test_how_many_can_play(rules, counts):
    assert player_counts(sh.Rules.parse(rules)) == counts


def test_a_small_board_is_drawn_as_itself(implementation):
    assert str(implementation.start(2, "diamond25")).splitlines()[:9] == [
        "e      R",
        "f     R R",
        "g    . . .",
        "h   . . . .",
        "i  . . . . .",
        "j   . . . .",
        "k    . . .",
        "l     B B",
        "m      B",
    ]


def test_a_hole_off_the_board_takes_no_landing(place, refusal):
    position = place(red="i4", blue="i3 i5", rules="star37")
    assert position.is_legal("i4-i6")
    assert refusal(position, "i4-i2") == ("off_board", 0)
    assert refusal(position, "i4-i6-i8") == ("off_board", 1)
    assert refusal(position, "i4-a1") == ("off_board", 0)
    assert refusal(position, "i2-i1") == ("no_piece", None)


def test_a_landing_off_the_board_does_not_prolong_a_chain(place, refusal):
    pieces = {"red": "i4", "blue": "i5 i7"}
    assert refusal(place(**pieces, rules="finish_chains"), "i4-i6")[0] == "finish_chains"
    assert place(**pieces, rules="finish_chains,star37").is_legal("i4-i6")


@pytest.mark.parametrize("camp", [1, 3, 6, 10])
def test_foreign_corners_are_the_boards_whatever_the_camp(place, refusal, camp):
    position = place(red="f5", rules=f"camp{camp},no_foreign_stops,star73")
    assert refusal(position, "f5-f4") == ("no_foreign_stops", None)
    assert position.is_legal("f5-g5")


def test_a_placed_color_passes_and_the_last_color_takes_the_last_place(place, refusal):
    position = place(red="m5", green="h2", purple="h8", rules="play_on").play("m5-n1")
    assert (position.places, position.winner) == (("red",), None)
    assert position.fen().endswith(" G play_on R")
    position = position.play("h2-h3").play("h8-h9")
    assert (position.legal_moves(), position.is_auto_pass) == ([sh.Move.PASS], True)
    assert (position.destinations("n1"), list(position.jump_chains("n1"))) == ((), [])
    assert refusal(position, "n1-o1") == ("not_your_piece", None)
    assert refusal(position, "i5-i6") == ("no_piece", None)
    position = position.play("pass").play("h3-h2").play("h9-h10")
    assert (position.places, position.winner) == (("red", "purple", "green"), "red")
    assert position.pieces("red") == holes("n1")
    assert refusal(position, "pass") == ("game_over", None)


def test_colors_that_qualify_together_are_placed_from_the_last_mover_on(place):
    pieces = {"red": "q1", "yellow": "i5", "green": "e1", "blue": "a1", "orange": "i6"}
    assert place(**pieces, turn="blue", rules="play_on").places == ("green", "blue", "red")
    assert place(**pieces, turn="blue").places == ("green",)


def test_a_place_is_kept_when_the_target_opens_again(place):
    pieces = {"red": "p1 q1 i5", "green": "p2", "purple": "i7"}
    position = place(**pieces, turn="green", rules="anti_block,camp3,play_on")
    assert position.places == position.play("p2-o3").places == ("red",)


def test_a_lone_color_has_to_earn_its_place(place):
    position = place(red="m5", rules="play_on")
    assert (position.places, position.winner) == ((), None)
    assert position.play("m5-n1").winner == "red"


def test_places_are_part_of_a_position(implementation):
    pieces = {"red": ["i1"], "green": ["i3"], "purple": ["i5"]}
    position = implementation.from_pieces(pieces, rules="play_on", places=["green"])
    assert position.fen() == f"{THREE} R play_on G"
    assert position == implementation.from_fen(f"{THREE} r PLAY_ON  g ")
    assert position == pickle.loads(pickle.dumps(position))
    assert position != implementation.from_fen(f"{THREE} R play_on")
    assert implementation.from_fen(f"{THREE} R play_on PG").places == ("purple", "green", "red")


def test_defaults_are_read_and_not_written(implementation):
    assert implementation.from_fen(f"{TWO} R star121, camp10").fen() == f"{TWO} R"
    assert implementation.from_fen(f"{TWO} R star37,camp3").fen() == f"{TWO} R star37"


@pytest.mark.parametrize(
    "ending",
    ["star38", "camp7", "camp", "G", "anti_block G", "play_on X", "play_on G P", "play_on,G"],
)
def test_a_malformed_ending_is_a_notation_error(implementation, ending):
    with pytest.raises(sh.NotationError):
        implementation.from_fen(f"{THREE} R {ending}")


@pytest.mark.parametrize(
    "fen",
    [
        f"{TWO} R star37,star73",
        f"{TWO} R camp3 camp6",
        f"{TWO} R camp10,star37",
        f"{TWO} R play_on RR",
        f"{TWO} R play_on G",
        f"{TWO} R play_on {'RB' * 9}",
        f"{TWO.replace('B', 'Y')} R camp15",
        f"{TWO.replace('B', 'G')} R diamond81",
        f"{TWO.replace('3R', '2RR')} R camp1",
        f"{THREE} R star73",
    ],
    ids=lambda fen: fen.split("/10/")[1] + fen.split("/")[-1][1:],
)
def test_an_impossible_fen_is_a_setup_error(implementation, fen):
    with pytest.raises(sh.SetupError):
        implementation.from_fen(fen)


@pytest.mark.parametrize(
    ("rules", "places"),
    [
        (None, ["red"]),
        *(
            ("play_on", bad)
            for bad in (["red", "red"], ["green"], ["pink"], [1], "red", {"red"}, 1)
        ),
    ],
    ids=repr,
)
def test_impossible_places_are_a_setup_error(implementation, rules, places):
    with pytest.raises(sh.SetupError):
        implementation.from_pieces({"red": ["i4"], "blue": ["i6"]}, rules=rules, places=places)


def test_fifteen_pieces_are_the_most(implementation):
    assert len(implementation.from_pieces({"red": range(15)}, rules="camp15").pieces("red")) == 15
    with pytest.raises(sh.SetupError, match="15"):
        implementation.from_pieces({"red": range(16)}, rules="camp15")
