"""Games and record texts for the tests of records."""

import io
import random
from pathlib import Path

import pytest

import sternhalma as sh
from support.holes import forward_move

FILES = Path(__file__).parents[1] / "data" / "records"
MOVES = "1. c2-e8 o3-m9 2. c1-e7 {builds a ladder} q1-o3-m7 *"
CLEAN = f'[Format "1"]\n[Players "2"]\n[Red "Ada"]\n[Result "*"]\n\n{MOVES}\n'
NEARLY_WON = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]})
WINNING_MOVE = "m5-n1"


def game_of(*moves, tags=None, comment="", **settings):
    """A game after `moves`, each of them text or a pair of text and a comment."""
    game = sh.Game(**settings)
    for move in moves:
        game.play(*move) if isinstance(move, tuple) else game.play(move)
    game.tags, game.comment = tags or {}, comment
    return game


def clean_game(**changes):
    """The game that `CLEAN` holds."""
    moves = "c2-e8", "o3-m9", ("c1-e7", "builds a ladder"), "q1-o3-m7"
    return game_of(*moves, **{"tags": {"Red": "Ada"}, **changes})


def played(seed, plies, **settings):
    """A game that goes forward, with jumps along any of their chains and not only the shortest."""
    rng = random.Random(seed)
    game = sh.Game(**settings)
    while not game.is_over and len(game.history) < plies:
        move = forward_move(game.position, rng)
        chains = game.position.jump_chains(move.origin) if move != sh.Move.PASS else ()
        some = [chain for _, chain in zip(range(50), chains, strict=False)]
        game.play(rng.choice([chain for chain in some if chain[-1] == move.destination] or [move]))
    return game


def outcomes(data, encoding=None):
    """The games and errors of text or bytes, in the order of the file."""
    found = []
    file = io.StringIO(data) if isinstance(data, str) else io.BytesIO(data)
    for game in sh.records.read(file, encoding=encoding, on_error=found.append):
        found.append(game)
    return found


def games_among(found):
    return [outcome for outcome in found if isinstance(outcome, sh.Game)]


def refusal(data):
    """The error that reading raises."""
    with pytest.raises(sh.RecordError) as caught:
        sh.records.loads(data) if isinstance(data, str) else list(sh.records.read(io.BytesIO(data)))
    return caught.value
