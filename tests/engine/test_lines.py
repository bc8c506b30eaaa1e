"""Whatever the position and the rules, the engine's line is legal under the reference."""

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import sternhalma as sh
from sternhalma import reference
from support.positions import KINDS, fens, house_rules, standard_rules

LIMITS = [{"nodes": 1}, {"nodes": 700}, {"nodes": 15_000}, {"depth": 2}, {"level": 1, "seed": 0}]


def check(fen, result):
    start = position = reference.Position.from_fen(fen)
    assert result.pv[0] == result.move
    for move in result.pv:
        position = position.play(move)
    if result.win_in is not None and result.win_in > 0:
        assert (len(result.pv), position.winner) == (result.win_in, start.turn)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rules", [standard_rules, house_rules], ids=["standard", "house"])
@settings(
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(data=st.data())
def test_every_line_is_legal(kind, rules, data):
    fen = data.draw(fens(kind, rules))
    position = sh.Position.from_fen(fen)
    assume(position.winner is None)
    engine = sh.Engine(hash_mb=1)
    for limits in LIMITS:
        check(fen, engine.search(position, **limits))


@pytest.mark.parametrize("players", [2, 3, 6])
def test_every_iteration_of_a_whole_game_is_legal(players):
    game, engine = sh.Game(players, max_plies=60 * players), sh.Engine(hash_mb=1)
    while not game.is_over:
        results = []
        results.append(engine.search(game, nodes=1500, on_depth=results.append))
        if len(game.history) % 5 == 0:
            for result in results:
                check(game.position.fen(), result)
        game.play(results[-1].move)
    assert game.termination == "finished"


def test_threads_share_a_search():
    start = sh.Position.start()
    result = sh.Engine(hash_mb=1, threads=3).search(start, depth=7)
    assert result.depth == len(result.pv) == 7
    check(start.fen(), result)


def test_a_forced_pass_is_the_move():
    walled_in = sh.Position.from_pieces({"red": ["a1"], "blue": ["b1", "b2", "c1", "c3", "i5"]})
    assert sh.Engine().search(walled_in, depth=3).move == sh.Move.PASS
