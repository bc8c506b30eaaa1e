import pytest

import sternhalma as sh
from sternhalma import reference
from support.holes import holes
from support.positions import HOUSE_RULES


@pytest.fixture(params=[sh.Position, reference.Position], ids=["native", "reference"])
def implementation(request):
    """Each of the two `Position` classes."""
    return request.param


@pytest.fixture
def place(implementation):
    """Build a position from hole names: `place(red="i2", blue="i3 i5")`."""

    def build(turn=None, rules=None, **pieces):
        numbered = {color: holes(names) for color, names in pieces.items()}
        return implementation.from_pieces(numbered, turn=turn, rules=rules)

    return build


@pytest.fixture
def refusal():
    """The (reason, segment) for which `path`, `play` and a game all refuse a move."""

    def cause(method, move):
        with pytest.raises(sh.IllegalMoveError) as caught:
            method(move)
        error = caught.value
        assert error.reason not in HOUSE_RULES or error.reason in str(error)
        return error.reason, error.segment

    def refuse(position, move):
        assert not position.is_legal(move)
        # A position cannot change, so it takes a game to show that a refusal changes nothing.
        start = sh.Position.from_fen(position.fen())
        game = sh.Game(start=start)
        found = cause(position.play, move)
        assert cause(position.path, move) == cause(game.play, move) == found
        assert (game.positions, game.history) == ((start,), ())
        return found

    return refuse
