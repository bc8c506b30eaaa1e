"""Forced wins and short races, against searches that try everything."""

import random

import pytest

import sternhalma as sh
from support.holes import distances, holes, target_tip


def near_target(rng, color, size, outside, reach=5):
    steps = distances(target_tip(color))
    inside = rng.sample([hole for hole in steps if steps[hole] <= 3], size - outside)
    return inside + rng.sample([hole for hole in steps if 3 < steps[hole] <= reach], outside)


def fewest_moves(position, most):
    """Breadth first, for a colour that is alone. `None` if `most` moves are not enough."""
    target = {hole for hole, steps in distances(target_tip(position.turn)).items() if steps <= 3}
    layer = {position}
    for length in range(1, most + 1):
        layer = {parent.play(move) for parent in layer for move in parent.legal_moves()}
        if any(child.winner for child in layer):
            return length
        layer = {p for p in layer if len(set(p.pieces(p.turn)) - target) <= most - length}
    return None


def forces_win(position, hero, plies):
    if position.winner or plies == 0:
        return position.winner == hero
    outcomes = (forces_win(position.play(m), hero, plies - 1) for m in position.legal_moves())
    return any(outcomes) if position.turn == hero else all(outcomes)


def forced_result(position, most):
    for plies in range(1, most + 1):
        for color in position.colors:
            if forces_win(position, color, plies):
                return plies if color == position.turn else -plies
    return None


@pytest.mark.parametrize("rules", ["", "long_jumps", "finish_chains,target_lock"])
@pytest.mark.parametrize(("size", "outside"), [(10, 2), (10, 3), (4, 3), (2, 2)])
def test_short_races_are_as_short_as_possible(rules, size, outside):
    rng, solved = random.Random(1), 0
    while solved < 3:
        pieces = {"red": near_target(rng, "red", size, outside)}
        position = sh.Position.from_pieces(pieces, rules=rules)
        win_in, expected = sh.Engine(1).search(position, depth=6).win_in, fewest_moves(position, 4)
        assert win_in == expected if expected else win_in > 4
        solved += expected is not None


def test_the_score_of_a_race_is_the_difference_in_moves():
    rng = random.Random(2)
    for _ in range(6):
        armies = {color: near_target(rng, color, 3, 2, reach=4) for color in ("red", "blue")}
        red, blue = (fewest_moves(sh.Position.from_pieces({c: armies[c]}), 3) for c in armies)
        result = sh.Engine(1).search(sh.Position.from_pieces(armies), depth=8)
        assert result.score == 100 * (blue - red) + 50
        assert result.win_in == (2 * red - 1 if red <= blue else -2 * blue)


@pytest.mark.parametrize("rules", ["", "anti_block"])
@pytest.mark.parametrize("colors", ["red blue", "red yellow", "red green purple"])
def test_forced_results_are_found_and_no_others_claimed(colors, rules):
    rng, found = random.Random(3), set()
    for _ in range(25):
        free, armies = set(range(121)), {}
        for color in colors.split():
            army = near_target(rng, color, 2, rng.choice([1, 1, 2]), reach=rng.choice([4, 5]))
            armies[color] = [hole for hole in army if hole in free]
            free -= set(army)
        position = sh.Position.from_pieces(armies, rules=rules)
        if position.winner is None:
            expected = forced_result(position, 4)
            assert sh.Engine(1).search(position, depth=4).win_in == expected, position.fen()
            found.add(expected)
    assert len(found) >= 3


def test_a_win_that_a_rival_can_spoil_is_not_proven():
    # Red needs two steps, and blue can take the last hole in between.
    red = holes("q1 p1 p2 o1 o2 o3 n2 n3 n4 l4")
    within_reach = sh.Position.from_pieces({"red": red, "blue": holes("m6 i1")})
    far_away = sh.Position.from_pieces({"red": red, "blue": holes("i9 i1")})
    assert sh.Engine().search(within_reach, depth=5).win_in is None
    assert sh.Engine().search(far_away, depth=5).win_in == forced_result(far_away, 3) == 3


def test_anti_block_wins_are_taken():
    pieces = {"red": holes("p1 p2 o1 o2 o3 n2 n3 n4 m5 i5"), "blue": holes("q1 e5")}
    position = sh.Position.from_pieces(pieces, rules="anti_block")
    for limits in ({"level": 1}, {"nodes": 1}, {"depth": 4}):
        result = sh.Engine().search(position, **limits)
        assert (result.win_in, position.play(result.move).winner) == (1, "red")


def test_solitaire_takes_at_most_30_moves():
    start = sh.Position.from_fen("R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/4/3/2/1 R")
    game, engine = sh.Game(start=start, max_plies=30), sh.Engine()
    promised = engine.search(game, nodes=300_000).win_in
    while not game.is_over:
        game.play(engine.search(game, depth=2).move)
    assert game.winner == "red"
    assert 27 <= len(game.history) <= promised <= 30


def test_beams_past_the_widest_find_the_shortest_solitaire():
    position = sh.Position.from_fen("R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/4/3/2/1 R")
    result = sh.Engine().search(position, depth=17)
    for move in result.pv:
        position = position.play(move)
    assert (result.depth, result.win_in, len(result.pv), position.winner) == (17, 27, 27, "red")
