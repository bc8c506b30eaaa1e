"""Pairs and trios, on both implementations and in a `Game`."""

import pickle
from xml.etree import ElementTree

import pytest

import sternhalma as sh
from support.variants import RED_WAITS

ROWS = "R/RR/RRR/RRRR/9YYYY/9YYY/9YY/9Y/9/P9/PP9/PPP9/PPPP9/BBBB/BBB/BB/B"


@pytest.mark.parametrize(
    ("rules", "teams"),
    [
        ("", "red,yellow,green,blue,purple,orange"),
        ("pairs", "red blue,yellow purple,green orange"),
        ("trios", "red green purple,yellow blue orange"),
    ],
)
def test_a_team_is_in_turn_order_from_red(implementation, rules, teams):
    position = implementation.start(6, rules).play("d1-e5")
    for team in map(str.split, teams.split(",")):
        assert {position.team(color) for color in team} == {tuple(map(sh.Color, team))}


def test_an_absent_colour_has_no_team_and_no_distance(implementation):
    position = implementation.start(4, "pairs")
    for method in position.team, position.distance:
        with pytest.raises(sh.SetupError, match="green is not in this game"):
            method("green")


def test_teams_are_a_word_of_the_rules_and_of_the_fen(implementation):
    rules = sh.Rules(teams="pairs", anti_block=True, target_lock=True)
    assert str(rules) == "anti_block,pairs,target_lock"
    assert sh.Rules.parse(str(rules)) == pickle.loads(pickle.dumps(rules)) == rules
    assert repr(sh.Rules(teams="trios")) == "Rules(teams='trios')"
    assert sh.Rules() < sh.Rules(teams="pairs") < sh.Rules(teams="trios")
    position = implementation.from_fen(f"{ROWS} r TARGET_LOCK,Pairs,anti_block")
    assert (position, position.fen()) == (implementation.start(4, rules), f"{ROWS} R {rules}")


@pytest.mark.parametrize("teams", ["", "quartets", True, 2, ["pairs"]])
def test_there_are_no_other_teams(teams):
    with pytest.raises(sh.SetupError, match="teams is 'pairs', 'trios' or None"):
        sh.Rules(teams=teams)


@pytest.mark.parametrize(
    ("players", "rules", "cause"),
    [
        (2, "pairs", "one team"),
        (3, "pairs", "partner blue"),
        (3, "trios", "one team"),
        (4, "trios", "partner green"),
        (4, "pairs,play_on", "play_on"),
        (6, "pairs,trios", "pairs cannot go with trios"),
        (4, "pairs,camp15", "overlap"),
        (4, "pairs,diamond81", "red and blue"),
    ],
)
def test_a_team_that_cannot_be_seated_says_why(implementation, players, rules, cause):
    with pytest.raises(sh.SetupError, match=cause):
        implementation.start(players, rules)


@pytest.mark.parametrize("rules", ["trios", "pairs,play_on", "pairs,trios"])
def test_nor_can_a_fen_seat_it(implementation, rules):
    with pytest.raises(sh.SetupError):
        implementation.from_fen(f"{ROWS} R {rules}")


def test_a_finished_colour_passes_until_its_partner_arrives(implementation, refusal):
    position = implementation.from_fen(RED_WAITS.fen())
    assert (position.winner, position.places, position.is_auto_pass) == (None, (), True)
    assert position.legal_moves() == [sh.Move.PASS]
    assert refusal(position, "n1-m5") == ("not_your_piece", None)
    for move in "pass", "i5-i6", "e5-d1":
        position = position.play(move)
    assert (position.winner, position.places, position.is_auto_pass) == ("blue", ("blue",), False)


@pytest.mark.parametrize(
    ("turn", "winner"), [("red", "red"), ("yellow", "red"), ("blue", "blue"), ("purple", "blue")]
)
def test_the_winner_is_the_first_of_its_team_from_the_last_mover(place, turn, winner):
    position = place(turn, "pairs", red="q1", yellow="i5", blue="a1", purple="i1")
    assert position.winner == winner


def test_under_anti_block_only_a_rival_helps_to_fill_a_target(place):
    rules, others = "anti_block,camp3,pairs", {"purple": "i1", "red": "p1 p2 i9"}
    assert place("yellow", rules, blue="a1", yellow="q1", **others).winner == "red"
    others["red"] = "p1 p2 a1"
    assert place("yellow", rules, blue="q1 b1", yellow="b2", **others).winner is None


def test_a_colour_that_qualifies_by_anti_block_alone_goes_on_moving(place):
    position = place(
        "red", "anti_block,camp3,pairs", red="p1 p2 i9", yellow="q1", blue="i5", purple="i1"
    )
    assert (position.winner, position.is_auto_pass) == (None, False)
    assert position.is_legal("i9-i8")


@pytest.mark.parametrize(
    ("players", "rules", "color", "winner", "status"),
    [
        (4, "pairs", "red", "yellow", "yellow and purple have won by forfeit"),
        (4, "pairs", "purple", "blue", "red and blue have won by forfeit"),
        (6, "trios", "orange", "green", "red, green and purple have won by forfeit"),
        (6, "pairs", "red", None, "ended by forfeit"),
    ],
)
def test_a_colour_concedes_for_its_team(players, rules, color, winner, status):
    game = sh.Game(players, rules)
    game.play("d1-e5")
    game.concede(color, "forfeit")
    for twin in game, game.copy(), pickle.loads(pickle.dumps(game)):
        assert (twin, twin.winner, twin.conceded_by) == (game, winner, color)
    assert repr(game) == f"<Game at ply 1: {status}>"
    assert status in str(game)
    assert status in " ".join(ElementTree.fromstring(game.animate()).itertext())


def test_pictures_name_the_whole_team():
    game = sh.Game(start=RED_WAITS)
    game.tags = {"Red": "Ada", "Blue": "Ada", "Yellow": "Bo"}
    for move in "pass", "i5-i6", "e5-d1":
        game.play(move)
    for picture in str(game), str(game.position), game.svg(), game.animate():
        assert "red and blue have won" in picture
    assert "Ada against Bo and purple" in game.animate()
