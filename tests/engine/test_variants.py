"""The agents and the engine on other boards and camps, and playing on for places."""

import pytest

import sternhalma as sh

VARIANTS = ["star73", "star37", "diamond81", "diamond49", "diamond25", "camp15", "camp10,star73"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_greedy_finishes_and_the_engine_beats_it(variant):
    rules = f"anti_block,{variant}"
    assert (sh.simulate(200, seed=1, rules=rules).winners >= 0).mean() >= 0.95
    result = sh.simulate(10, agents=["search:level=4", "greedy"], seed=1, rules=rules)
    assert (result.winners == 0).sum() >= 9


@pytest.mark.parametrize("agent", ["greedy", "search:level=1", "search:level=3", "search:depth=3"])
@pytest.mark.parametrize(("players", "variant"), [(3, "camp15"), (4, "star73"), (6, "star37")])
def test_everyone_gets_a_place(players, variant, agent):
    rules = f"anti_block,play_on,{variant}"
    result = sh.simulate(4, players, agent, 1, rules=rules, max_plies=3000)
    assert [sorted(places) for places in result.places.tolist()] == [[*range(players)]] * 4


def test_the_engine_takes_a_lesser_place_at_once_and_then_passes():
    pieces = {"red": ["l6"], "yellow": ["i5"], "blue": ["e7"], "purple": ["i7"]}
    rules = "camp1,play_on,star37"
    game = sh.Game(start=sh.Position.from_pieces(pieces, "red", rules))
    assert game.places == ("blue",)
    result = sh.Engine().search(game, depth=4)
    game.play(result.move)
    assert (game.places, result.win_in) == (("blue", "red"), None)
    placed = sh.Position.from_fen(game.position.fen().replace(" Y ", " R "))
    assert sh.Engine().search(placed).move == sh.Move.PASS


def test_a_proof_under_play_on_is_for_first_place():
    pieces = {"red": ["l6"], "green": ["i5"], "purple": ["i7"]}
    position = sh.Position.from_pieces(pieces, "red", "camp1,play_on,star37")
    assert sh.Engine().search(position).win_in == 1


def test_one_engine_serves_one_board_after_another():
    engine = sh.Engine()
    for rules in "star37", "", "camp15", "star37":
        start = sh.Position.start(2, rules)
        assert engine.search(start, depth=4) == sh.Engine().search(start, depth=4)
