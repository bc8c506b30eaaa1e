"""The engine races: it does not spoil or shuffle, and it copes with rivals that do."""

from itertools import pairwise

import pytest

import sternhalma as sh
from support.holes import distances, holes, target_tip

LIMITS = [{"depth": 1}, {"depth": 4}, {"nodes": 30_000}, {"level": 2, "seed": 1}]
every_limit = pytest.mark.parametrize("limits", LIMITS, ids=str)


def play_out(position, max_plies, **limits):
    game, engine = sh.Game(start=position, max_plies=max_plies), sh.Engine(hash_mb=1)
    while not game.is_over:
        game.play(engine.search(game, **limits).move)
    return game


@every_limit
@pytest.mark.parametrize("straggler", ["d1", "e5"])
def test_the_loser_neither_stays_in_nor_enters_the_rivals_target(limits, straggler):
    pieces = {
        "red": holes(f"{straggler} q1 p1 p2 o1 o2 o3 n1 n2 n3"),
        "blue": holes("a1 b1 b2 c1 c2 c3 d2 d3 d4 e6"),
    }
    game = play_out(sh.Position.from_pieces(pieces), 10, **limits)
    assert (game.winner, len(game.history)) == ("blue", 2)


@every_limit
@pytest.mark.parametrize("others", [{}, {"yellow": holes("e10 e11 e12 e13 f10 f11 f12 g10")}])
@pytest.mark.parametrize("turn", ["red", "blue"])
def test_a_walled_in_rival_is_let_out_and_leaves(limits, others, turn):
    pieces = {
        "red": holes("a1 q1 p1 p2 o1 o2 o3 n1 n2 n3"),
        "blue": holes("b1 b2 c1 c2 c3 d1 d2 d3 d4 f6"),
        **others,
    }
    game = play_out(sh.Position.from_pieces(pieces, turn), 20 * len(pieces), **limits)
    assert game.termination == "finished"


@every_limit
def test_the_rest_come_home_while_a_rival_blocks_the_target(limits):
    red, engine = holes("e5 e6 e7 f5 f6 f7 g5 g6 h5 h6"), sh.Engine(hash_mb=1)
    for _ in range(45):
        position = sh.Position.from_pieces({"red": red, "blue": holes("q1")})
        red = position.play(engine.search(position, **limits).move).pieces("red")
    steps = distances(target_tip("red"))
    assert sum(steps[hole] <= 3 for hole in red) >= 7
    assert max(steps[hole] for hole in red) <= 6


@pytest.mark.parametrize("limits", [{"depth": 4}, {"nodes": 100_000}], ids=str)
def test_a_rival_that_moves_to_and_fro_is_not_mirrored(limits):
    fen = "B/BB/1B1/BBBB/4R8/5B6/4B6/3R6/9/10/6R4/12/7R5/3R/1RR/RR/R R no_foreign_stops"
    game, engine = sh.Game(start=sh.Position.from_fen(fen)), sh.Engine(1)
    # Red jumps through c1. An engine that advances takes that hole, so red then steps elsewhere.
    for shuffle in ["e5-e7", "e7-e5", "m8-m9", "m9-m8"]:
        game.play(shuffle)
        game.play(engine.search(game, **limits).move)
    armies = [position.pieces("blue") for position in game.positions[::2]]
    assert len(set(armies)) == 5


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_self_play_ends_and_no_army_stands_the_same_twice(players):
    result = sh.simulate(3, players=players, agents="search:depth=2", seed=1, keep_moves=True)
    assert (result.winners >= 0).all()
    assert result.plies.max() <= 70 * players
    for index in range(3):
        positions = result.game(index).positions
        armies = [(position.turn, position.pieces(position.turn)) for position in positions[:-1]]
        assert len(set(armies)) == len(armies)


@pytest.mark.parametrize(
    "rules", ["anti_block", "finish_chains", "long_jumps", "no_foreign_stops", "target_lock"]
)
def test_greedy_is_beaten_under_each_house_rule(rules):
    result = sh.simulate(4, rules=rules, agents=["greedy", "search:depth=3"], seed=1, threads=1)
    assert result.winners.tolist() == [1] * 4


@pytest.mark.parametrize("players", [3, 4, 6])
def test_greedy_rivals_are_beaten_at_twice_the_fair_share(players):
    agents = ["greedy"] * (players - 1) + ["search:depth=2"]
    result = sh.simulate(30, players=players, agents=agents, seed=1, threads=1)
    assert (result.winners == players - 1).mean() >= 2 / players


@pytest.mark.parametrize(("weaker", "stronger"), list(pairwise([1, 2, 3, 4])))
def test_each_level_beats_the_last_even_from_the_second_seat(weaker, stronger):
    agents = [f"search:level={weaker}", f"search:level={stronger}"]
    result = sh.simulate(12, agents=agents, seed=1, threads=1)
    assert (result.winners == 1).sum() >= 9


def test_level_1_finishes_its_games_but_mostly_loses_to_greedy():
    result = sh.simulate(40, agents=["search:level=1", "greedy"], seed=1, threads=1)
    assert (result.winners == 1).sum() >= 24
    assert (sh.simulate(20, agents="search:level=1", seed=1, threads=1).winners >= 0).all()
