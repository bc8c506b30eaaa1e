"""Distances, and games that are scored at their ply limit."""

import copy
import pickle
from pathlib import Path

import pytest

import sternhalma as sh
from support.variants import RACE, RED_WAITS

SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "games-v3.pkl"


def played(moves, **settings):
    """A game that is scored after these moves, unless the settings say otherwise."""
    game = sh.Game(**{"max_plies": len(moves.split()), "at_limit": "score"} | settings)
    for move in moves.split():
        game.play(move)
    return game


def test_each_piece_needs_a_hole_of_its_own(place):
    # Both pieces are a step from n1, and only m6 is as near to another hole.
    assert place(red="m5 m6").distance("red") == 2
    assert place(red="m4 m5").distance("red") == 4
    assert place(red="m5 n1").distance("red") == 2


def test_other_pieces_do_not_change_a_distance(place):
    assert place(red="m5", blue="n1 n2 o1").distance("red") == 1


@pytest.mark.parametrize(
    ("moves", "winner"),
    [
        ("d1-e5 o3-m9", "blue"),
        ("c2-e8 n1-m5", "red"),
        ("c2-e8 o3-m9", "red"),
        ("d1-e5 o3-m9 e5-f5", "blue"),
    ],
    ids=["blue leads", "red leads", "a tie with red to move", "a tie with blue to move"],
)
def test_the_nearest_colour_wins_and_a_tie_goes_to_the_mover(moves, winner):
    game = played(moves)
    assert (game.winner, game.places, game.termination) == (winner, (winner,), "adjudication")
    assert (game.is_over, game.truncated, game.legal_moves()) == (True, False, [])
    assert game.position.winner is None
    assert f"{winner} has won by adjudication" in str(game)


def test_a_scored_game_takes_no_move_and_no_concession():
    game = played("c2-e8")
    for attempt in lambda: game.play("o3-m9"), lambda: game.concede("red"):
        with pytest.raises(sh.IllegalMoveError, match=r"over \(adjudication\)"):
            attempt()
    assert game == played("c2-e8")


def test_a_win_on_the_last_ply_is_a_win_on_the_board():
    assert played("pass i5-i6 e5-d1", start=RED_WAITS).termination == "finished"


def test_a_team_is_named_by_the_colour_that_would_move_soonest():
    game = played("pass", start=RED_WAITS)
    assert (game.winner, game.is_auto_pass) == ("blue", False)
    assert repr(game) == "<Game at ply 1: red and blue have won by adjudication>"


def test_the_places_that_are_left_are_scored():
    game = played("m5-n1", start=RACE)
    assert (game.places, game.position.places) == (("red", "green", "purple"), ("red",))
    for picture in str(game), game.svg(), game.animate():
        assert "3. purple" in picture


def test_undo_and_redo_cross_the_limit():
    game = played("d1-e5 o3-m9")
    game.undo()
    assert (game.winner, game.places, game.termination, game.at_limit) == (None, (), None, "score")
    game.redo()
    assert game.winner == "blue"
    game.undo()
    game.play("n1-m5")
    assert game.winner == "red"


def test_copies_and_equality_keep_the_setting():
    game = played("d1-e5", max_plies=2)
    assert game != played("d1-e5", max_plies=2, at_limit="truncate")
    for twin in game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game)):
        assert twin == game
        twin.play("o3-m9")
        assert (twin.winner, game.winner) == ("blue", None)


def test_the_stored_pickles_open():
    scored, undone, teams = pickle.loads(SAMPLE.read_bytes())
    assert (scored, scored.winner) == (played("d1-e5 o3-m9"), "blue")
    assert (undone.winner, str(undone.redo()), undone) == (None, "o3-m9", scored)
    assert (teams, teams.winner) == (played("pass", start=RED_WAITS), "blue")


def test_only_a_scored_game_needs_the_new_pickle_version():
    games = [played("c2-e8"), played("c2-e8", at_limit="truncate"), sh.Game(4, "pairs")]
    assert [game.__getstate__()["version"] for game in games] == [3, 2, 2]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"at_limit": "score"}, "needs a ply limit"),
        ({"at_limit": "draw", "max_plies": 9}, "'truncate' or 'score', not 'draw'"),
        ({"at_limit": True, "max_plies": 9}, "'truncate' or 'score', not True"),
    ],
)
def test_a_bad_setting_is_refused(settings, cause):
    with pytest.raises(sh.SetupError, match=cause):
        sh.Game(**settings)
