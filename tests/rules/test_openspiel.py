"""Whole games beside OpenSpiel, a third implementation of the standard rules."""

import random

import pytest

import sternhalma as sh
from support.holes import forward_move
from support.openspiel import OpenSpielGame


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_a_whole_game_has_the_same_moves_boards_and_winner(players):
    rng = random.Random(players)
    position, peer = sh.Position.start(players), OpenSpielGame(players)
    colors = position.colors
    for _ in range(300 * players):
        assert {(m.origin, m.destination) for m in position.legal_moves()} == peer.moves()
        board = [None if seat is None else colors[seat] for seat in peer.seats()]
        assert [position.color_at(hole) for hole in range(121)] == board
        if position.winner is not None:
            break
        assert position.turn == colors[peer.state.current_player()]
        move = forward_move(position, rng)
        peer.play(position.path(move))
        position = position.play(move)
    assert position.winner is not None, f"the game stalled at {position.fen()}"
    assert position.winner == colors[peer.winner()]
