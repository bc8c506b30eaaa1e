import math
from collections import Counter

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import reference
from support import vectors

STANDARD = {
    row["about"]: sh.Position.from_fen(row["fen"]) for row in vectors.load("standard.jsonl")
}
ALL_RULES = "anti_block,finish_chains,long_jumps,no_foreign_stops,target_lock"


def arrays(result):
    return result.winners.tolist(), result.plies.tolist(), result.moves.tolist()


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_greedy_finishes_its_games(players):
    result = sh.simulate(2000, players, "greedy", seed=1)
    assert (result.winners.dtype, result.plies.dtype) == (np.int8, np.int32)
    assert (result.winners >= 0).mean() >= 0.99
    assert set(result.winners) >= set(range(players))


@pytest.mark.parametrize("rules", [None, *ALL_RULES.split(","), ALL_RULES])
@pytest.mark.parametrize(
    ("players", "agent"), [(2, "random"), (3, "greedy"), (6, "greedy:noise=.3")]
)
def test_games_are_legal_under_the_reference(rules, players, agent):
    result = sh.simulate(1, players, agent, seed=2, rules=rules, max_plies=160, keep_moves=True)
    game, position = result.game(0), reference.Position.start(players, rules)
    for ply in game.history:
        position = position.play(ply.path)
    assert len(game.history) == result.plies[0]
    assert result.winners[0] == (result.colors.index(position.winner) if position.winner else -1)
    assert game.is_over


@pytest.mark.parametrize("agent", ["random", "greedy"])
def test_a_game_depends_only_on_the_seed_and_its_number(agent):
    def run(games, seed=7, **settings):
        return arrays(sh.simulate(games, 2, agent, seed, max_plies=30, keep_moves=True, **settings))

    whole = run(5000, threads=1)
    assert run(5000, threads=3) == whole
    head, tail = run(1234), run(3766, first_game=1234)
    assert tuple(first + second for first, second in zip(head, tail, strict=True)) == whole
    assert run(5000, seed=8) != whole


@pytest.mark.parametrize("rules", [None, "anti_block", "target_lock"])
@pytest.mark.parametrize("agents", ["random", ["greedy:noise=0.9", "random"]])
def test_games_that_end_at_different_plies_play_as_they_do_alone(rules, agents):
    start = sh.Position.from_pieces({"red": ["m7"], "blue": ["e7"]}, rules=rules)

    def run(games, **settings):
        limits = {"max_plies": 7, "threads": 1, "keep_moves": True}
        return arrays(sh.simulate(games, None, agents, 1, start=start, **limits, **settings))

    winners, plies, moves = run(201)
    alone = [run(1, first_game=number) for number in range(201)]
    for column, together in enumerate([winners, plies, moves]):
        assert together == [item for game in alone for item in game[column]]
    assert {(0, 1), (1, 2), (0, 7), (-1, 7)} <= set(zip(winners, plies, strict=True))


def test_streams_do_not_overlap_between_seeds():
    results = [
        sh.simulate(20, 2, "random", seed, max_plies=20, keep_moves=True) for seed in range(20)
    ]
    assert (
        len({game.tobytes() for result in results for game in result.moves.reshape(20, -1)}) == 400
    )


def test_a_start_plays_the_same_however_it_was_reached():
    reached = sh.simulate(1, seed=1, max_plies=40, keep_moves=True).game(0).position
    first, second = (
        sh.simulate(5, agents="random", seed=1, start=start, max_plies=9, keep_moves=True)
        for start in (reached, sh.Position.from_fen(reached.fen()))
    )
    assert arrays(first) == arrays(second)


def test_a_fresh_seed_is_reported():
    result = sh.simulate(20, keep_moves=True)
    assert arrays(sh.simulate(20, seed=result.seed, keep_moves=True)) == arrays(result)


def first_moves_of_simulate(position, count):
    result = sh.simulate(
        count, agents="random", seed=3, start=position, max_plies=1, keep_moves=True
    )
    return Counter(map(tuple, result.moves.tolist()))


def first_moves_of_a_batch(position, count):
    actions = Counter(sh.Batch(count, start=position, seed=3).sample("random").tolist())
    moves = {sh.encoding.decode(position, action): seen for action, seen in actions.items()}
    return {(move.origin, move.destination): seen for move, seen in moves.items()}


@pytest.mark.parametrize("first_moves", [first_moves_of_simulate, first_moves_of_a_batch])
@pytest.mark.parametrize(
    "about", ["2 players, scattered", "6 players, scattered", "more than 255 moves"]
)
def test_random_is_uniform(first_moves, about):
    legal = [(move.origin, move.destination) for move in STANDARD[about].legal_moves()]
    seen = first_moves(STANDARD[about], 300 * len(legal))
    assert sorted(seen) == legal
    chi_squared = sum((count - 300) ** 2 / 300 for count in seen.values())
    assert chi_squared < len(legal) + 4 * math.sqrt(2 * len(legal))


def test_each_seat_has_its_own_agent():
    assert set(sh.simulate(50, 2, ["greedy:noise=0.5", "greedy"], seed=1).winners) - {-1} == {1}


@pytest.mark.parametrize("agent", ["random", "greedy"])
def test_a_forced_pass_is_played(agent):
    start = STANDARD["forced pass"]
    result = sh.simulate(1, agents=agent, start=start, max_plies=1, keep_moves=True)
    assert result.game(0).history[0].move == sh.Move.PASS


def test_a_won_start_is_a_game_of_no_plies():
    result = sh.simulate(2, start=sh.Position.from_pieces({"red": ["i5"], "blue": ["a1"]}))
    assert (result.winners.tolist(), result.plies.tolist()) == ([1, 1], [0, 0])


def test_a_game_needs_kept_moves_and_a_real_index():
    with pytest.raises(sh.SetupError, match="keep_moves"):
        sh.simulate(1).game(0)
    with pytest.raises(IndexError, match="no game 1"):
        sh.simulate(1, keep_moves=True).game(1)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"games": -1}, "games must be"),
        ({"games": 10**15}, "not enough memory"),
        ({"agents": "clever"}, "'clever' is not an agent"),
        ({"agents": "greedy:noise=2"}, "probability"),
        ({"agents": "greedy:noise=nan"}, "probability"),
        ({"agents": ["random"] * 3}, "one for each of the 2"),
        ({"agents": 3}, "an agent is text"),
        ({"seed": -1}, "seed must be"),
        ({"threads": 0}, "threads must be"),
        ({"max_plies": 0}, "max_plies must be"),
        ({"first_game": 2**63}, "first_game must be"),
    ],
)
def test_bad_settings(settings, named):
    with pytest.raises(sh.SetupError, match=named):
        sh.simulate(**{"games": 1} | settings)


@pytest.mark.parametrize("agents", [{"greedy", "random"}, {"red": "greedy", "blue": "random"}])
def test_agents_without_a_turn_order_are_refused(agents):
    with pytest.raises(sh.SetupError, match="list in turn order"):
        sh.simulate(1, agents=agents)
