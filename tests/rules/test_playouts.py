"""Games that the bit-sliced kernel plays together, against the plain-Python reference."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sternhalma as sh
from sternhalma import reference
from support.positions import KINDS, any_rules, fens, in_teams, seeded

GAMES, PLIES = 200, 8


@pytest.mark.parametrize("agent", ["random", "greedy", "greedy:noise=0.5"])
@pytest.mark.parametrize("kind", KINDS)
@seeded(8)
@given(data=st.data())
def test_every_ply_is_legal_and_every_game_ends_where_it_should(kind, agent, data):
    sliced_rules = (any_rules | in_teams).map(
        lambda rules: replace(rules, long_jumps=False, finish_chains=False)
    )
    fen = data.draw(fens(kind, sliced_rules))
    start = sh.Position.from_fen(fen)
    settings = {"start": start, "max_plies": PLIES, "keep_moves": True, "threads": 1}
    result = sh.simulate(GAMES, None, agent, 1, **settings)
    for number in range(0, GAMES, 21):
        position = reference.Position.from_fen(fen)
        for ply in result.game(number).history:
            position = position.play(ply.path)
        winner = result.colors.index(position.winner) if position.winner else -1
        assert result.winners[number] == winner
        assert position.winner or result.plies[number] == PLIES
