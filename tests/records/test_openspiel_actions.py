"""Action lists, checked against OpenSpiel itself."""

import random

import pyspiel
import pytest

import sternhalma as sh
from sternhalma.records import from_openspiel, to_openspiel
from support.openspiel import OpenSpielGame
from support.records import NEARLY_WON, game_of, played


def seats(position):
    colors = map(position.color_at, sh.board.HOLES)
    return [color and position.colors.index(color) for color in colors]


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_openspiel_plays_our_games_to_the_same_end(players):
    game = played(players, 1500, players=players)
    actions, peer = to_openspiel(game), OpenSpielGame(players)
    for action in actions:
        assert action in peer.state.legal_actions()
        peer.state.apply_action(action)
    assert peer.seats() == seats(game.position)
    assert peer.winner() == game.start.colors.index(game.winner)
    assert from_openspiel(actions, players) == game


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_we_play_the_games_of_openspiel(players):
    rng, peer = random.Random(players), OpenSpielGame(players, max_moves=400)
    while not peer.state.is_terminal():
        peer.state.apply_action(rng.choice(peer.state.legal_actions()))
    game = from_openspiel(peer.state.history(), players, max_plies=400)
    assert (game.termination, seats(game.position)) == ("truncated", peer.seats())
    assert to_openspiel(game) == peer.state.history()


def test_the_last_action_is_the_pass():
    assert pyspiel.load_game("chinese_checkers").num_distinct_actions() == 727
    assert to_openspiel(game_of("d1-e5", "n1-m5", "b1-d1"))[-1] == 726


@pytest.mark.parametrize(
    ("actions", "error", "cause"),
    [
        ([726], sh.IllegalMoveError, "action 0: pass"),
        ([360], sh.IllegalMoveError, "action 0: i5"),
        ([5], sh.IllegalMoveError, "action 0: a1-c3"),
        ([0], sh.NotationError, "off the board"),
        ([727], sh.SetupError, "action 0 must be a whole number"),
        ([40, 666, 10], sh.NotationError, "stop inside a chain"),
        ([40, 666, 10, 46], sh.NotationError, "action 3: the chain is on d1"),
    ],
)
def test_bad_actions(actions, error, cause):
    with pytest.raises(error, match=cause):
        from_openspiel(actions)


def test_games_that_openspiel_cannot_play():
    with pytest.raises(sh.SetupError, match="long_jumps"):
        to_openspiel(sh.Game(rules="long_jumps"))
    with pytest.raises(sh.SetupError, match="standard starts"):
        to_openspiel(sh.Game(start=NEARLY_WON))
