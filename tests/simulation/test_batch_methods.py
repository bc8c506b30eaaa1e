"""What a batch tells of its games, and the batches that it makes."""

import pickle
from functools import cache

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import board, encoding
from support.positions import WIN_IN_ONE

GAMES = [(2, ""), (6, ""), (3, "camp15"), (4, "anti_block,play_on,star37"), (2, "diamond25")]
every_game = pytest.mark.parametrize(("players", "rules"), GAMES)


@cache
def positions(players, rules):
    """Positions from all along two games, down to their last."""
    result = sh.simulate(2, players, "greedy:noise=0.2", 1, rules=rules, keep_moves=True)
    return [each for game in (0, 1) for each in result.game(game).positions[::-7]]


def contents(batch):
    return [batch.position(game) for game in range(len(batch))]


@every_game
def test_legal_moves_and_afterstates(players, rules):
    roots = positions(players, rules)
    batch = sh.Batch.from_positions(roots)
    offsets, actions, origins, destinations = batch.legal_moves()
    *lists, children = batch.afterstates()
    assert all(map(np.array_equal, [offsets, actions] * 2, [*batch.legal_actions(), *lists]))
    expected, holes = [], []
    for root, own in zip(roots, np.split(actions, offsets[1:-1]), strict=True):
        sixths = -list(sh.Color).index(root.turn)
        for move in (
            [sh.Move.PASS] if root.winner else [encoding.decode(root, each) for each in own]
        ):
            expected.append(root if root.winner else root.play(move))
            ends = move.origin, move.destination
            holes.append([121 if end is None else board.rotate(end, sixths) for end in ends])
    assert np.stack([origins, destinations], 1).tolist() == holes
    assert contents(children) == expected
    seats = [each.colors.index(each.winner) if each.winner else -1 for each in expected]
    assert children.winners.tolist() == seats
    assert np.array_equal(children.action_mask(), sh.Batch.from_positions(expected).action_mask())
    assert contents(batch) == roots


def fewest_steps(pieces, target):
    costs = {frozenset(): 0}
    for piece in pieces:
        grown = {}
        for used, cost in costs.items():
            for hole in set(target) - used:
                total, key = cost + board.distance(piece, hole), used | {hole}
                grown[key] = min(total, grown.get(key, total))
        costs = grown
    return min(costs.values())


@pytest.mark.parametrize(
    ("players", "rules"), [(2, ""), (3, "star73"), (6, "star37"), (2, "camp6")]
)
def test_distances_are_those_of_the_best_assignment(players, rules):
    roots = positions(players, rules)[::2]
    short = {color: roots[3].pieces(color)[1:] for color in roots[3].colors}
    roots = [*roots, sh.Position.from_pieces(short, rules=rules)]
    for root, found in zip(roots, sh.Batch.from_positions(roots).distances(), strict=True):
        order = np.roll(root.colors, -root.colors.index(root.turn))
        steps = [fewest_steps(root.pieces(each), board.target(each, rules)) for each in order]
        assert found.tolist() == steps, root.fen()


def test_distances_count_steps_to_the_side():
    pieces = {"red": [*set(board.target("red")) - {board.number("n1")}, "m9"]}
    assert sh.Batch(1, start=sh.Position.from_pieces(pieces)).distances().tolist() == [[4]]
    assert sh.Batch(1, rules="camp15").distances().tolist() == [[160, 160]]


def test_keys_are_equal_exactly_where_positions_are():
    fens = ["R/2/3/4/13/12/11/10/1G1P5/10/11/12/13/4/3/2/1 " + end for end in ("R", "G")]
    fens += [f"{fens[0]} {rules}" for rules in ("anti_block", "play_on", "play_on G", "play_on P")]
    keys = [sh.Batch(1, start=sh.Position.from_fen(fen)).keys()[0] for fen in fens]
    assert len(set(keys)) == len(fens)
    deep = sh.Batch(1).afterstates()[2].afterstates()[2].afterstates()[2]
    pairs = set(zip(contents(deep), deep.keys().tolist(), strict=True))
    assert len(pairs) == len(set(contents(deep))) == len(set(deep.keys())) < len(deep)


def test_take_makes_independent_games_with_their_starts_and_plies():
    roots = positions(2, "")[1:4]
    batch = sh.Batch.from_positions(roots, seed=1, max_plies=2)
    batch.step(batch.sample())
    before, taken = contents(batch), batch.take([2, -3, 2])
    assert contents(pickle.loads(pickle.dumps(taken))) == [before[2], before[0], before[2]]
    assert taken.step(taken.sample()).truncated.all()
    taken.reset()
    assert (contents(taken), contents(batch)) == ([roots[2], roots[0], roots[2]], before)
    assert len(set(batch.take([0] * 20).sample())) > 1


def test_an_empty_batch_has_empty_answers():
    empty = pickle.loads(pickle.dumps(sh.Batch(2).take([])))
    assert (empty.observe().shape, empty.distances().shape) == ((0, 2, 121), (0, 2))
    assert len(empty.step(empty.sample("search")).rewards) == len(empty.afterstates()[2]) == 0
    assert len(empty.search(depth=1)[0]) == len(empty.take([])) == 0
    assert len(empty.step([]).rewards) == len(empty.sample(mask=[])) == 0


@pytest.mark.parametrize("indices", [[2], [-3], [2**63], [True, False], [0.5], [[0]], [0, [0]], 0])
def test_take_refuses_what_is_no_list_of_its_games(indices):
    with pytest.raises((IndexError, sh.SetupError), match=r"no game|list of integers"):
        sh.Batch(2).take(indices)


@every_game
@pytest.mark.parametrize("limit", [{"depth": 3}, {"nodes": 3000}])
def test_search_is_that_of_a_new_engine(players, rules, limit):
    roots = positions(players, rules)[:9]
    found = [root.winner or sh.Engine().search(root, **limit) for root in roots]
    expected = [
        (encoding.PASS, 10**6 if root.winner == root.turn else -(10**6))
        if root.winner
        else (encoding.encode(root, each.move), each.score)
        for root, each in zip(roots, found, strict=True)
    ]
    assert [*zip(*sh.Batch.from_positions(roots).search(**limit), strict=True)] == expected


def test_a_finished_game_scores_beyond_any_other():
    _, _, children = sh.Batch(1, start=WIN_IN_ONE).afterstates()
    scores, wins = -children.search(depth=2)[1], children.winners == 0
    assert scores[wins].min() > 100 * scores[~wins].max() > 0
    alone = sh.Position.from_pieces({"red": ["q1"]})
    assert sh.Batch(1, start=alone).search(depth=1)[1].tolist() == [10**6]
    cut = sh.Batch(1, max_plies=1).afterstates()[2]
    assert set(cut.search(depth=1)[1]) == {0}


def test_search_needs_a_limit():
    with pytest.raises(sh.SetupError, match="depth or a number of nodes"):
        sh.Batch(1).search()


def test_sample_thinks_only_under_the_mask():
    whole, masked = (
        sh.Batch(3, seed=1).sample(),
        sh.Batch(3, seed=1).sample(mask=[True, False, True]),
    )
    assert masked.tolist() == [whole[0], -1, whole[2]]
