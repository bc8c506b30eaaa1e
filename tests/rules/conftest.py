import pytest

import sternhalma as sh
from sternhalma import reference
from support.holes import holes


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
    """The (reason, segment) for which a position refuses a move, leaving itself unchanged."""

    def refuse(position, move):
        before = position.fen()
        assert not position.is_legal(move)
        with pytest.raises(sh.IllegalMoveError):
            position.path(move)
        with pytest.raises(sh.IllegalMoveError) as caught:
            position.play(move)
        assert position.fen() == before
        reason = caught.value.reason
        if hasattr(sh.Rules, reason):
            assert reason in str(caught.value)
        return reason, caught.value.segment

    return refuse
