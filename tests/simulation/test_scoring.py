"""Games that are scored at the ply limit, in playouts, batches and the tree search."""

import copy
import pickle

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import reference
from support import vectors
from support.batches import follow_the_reference
from support.policies import forward

SCORED = {"at_limit": "score"}
# Some games of each setting end on the board, some of those on the last ply, and some are scored.
SETTINGS = [(2, "star37", 18), (3, "play_on,star37", 33), (4, "pairs,star37", 44)]
SPARSE = sh.Position.from_pieces({"red": ["e5"], "blue": ["f5", "h6"]})


def blind(leaves):
    return None, np.zeros((len(leaves), len(leaves.colors)))


def first_action(batch):
    offsets, actions = batch.legal_actions()
    return actions[offsets[:-1]]


@pytest.mark.parametrize(("players", "rules", "limit"), SETTINGS)
@pytest.mark.parametrize("agent", ["greedy:noise=0.1", forward])
def test_scoring_decides_just_the_games_that_would_be_truncated(players, rules, limit, agent):
    settings = {"rules": rules, "max_plies": limit, "opening_plies": 4, "keep_moves": True}
    plain = sh.simulate(200, players, agent, 1, **settings)
    result = sh.simulate(200, players, agent, 1, **settings, **SCORED)
    assert np.array_equal(result.moves, plain.moves)
    assert np.array_equal(result.scored, plain.winners < 0)
    assert 0 < result.scored.sum() < 200
    assert not plain.scored.any()
    for index in range(200):
        game = result.game(index)
        assert game.termination == ("adjudication" if result.scored[index] else "finished")
        assert game.winner == result.colors[result.winners[index]]
        places = result.places[index]
        assert game.places == tuple(result.colors[seat] for seat in places[places >= 0])


def test_a_win_on_the_last_ply_is_not_scored():
    start = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]})
    for games, agent in (1, "greedy"), (200, "greedy"), (1, forward):
        result = sh.simulate(games, agents=agent, start=start, max_plies=1, **SCORED)
        assert (set(result.winners), result.scored.any()) == ({0}, False)


def test_playouts_score_a_ply_after_the_vectors_as_the_reference_does():
    for row in vectors.load("scored.jsonl")[::8]:
        start = sh.Position.from_fen(row["fen"])
        result = sh.simulate(
            90, agents="random", seed=1, start=start, max_plies=1, keep_moves=True, **SCORED
        )
        end = reference.Position.from_fen(result.game(0).position.fen())
        places = [start.colors[seat] for seat in result.places[0] if seat >= 0]
        assert tuple(places) == end.scored_places()


def test_totals_say_how_many_games_were_scored():
    settings = {"rules": "star37", "max_plies": 18, "seed": 1, "agents": "greedy:noise=0.1"}
    plain, totals = sh.summarize(300, **settings), sh.summarize(300, **settings, **SCORED)
    assert (totals["at_limit"], totals["scored"]) == ("score", plain["truncated"])
    assert totals["truncated"]["games"] == 0
    assert sum(seat["wins"]["games"] for seat in totals["seats"]) == 300
    assert set(totals) - set(plain) == {"at_limit", "scored"}


@pytest.mark.parametrize(
    "make",
    [
        lambda **settings: sh.simulate(1, **settings),
        lambda **settings: sh.summarize(1, **settings),
        lambda **settings: sh.Batch(1, **settings),
        lambda **settings: sh.Batch.from_positions([SPARSE], **settings),
    ],
)
def test_a_wrong_setting_is_refused(make):
    with pytest.raises(sh.SetupError, match="needs a ply limit"):
        make(max_plies=None, **SCORED)
    with pytest.raises(sh.SetupError, match="'truncate' or 'score', not 'draw'"):
        make(at_limit="draw")


@pytest.mark.parametrize(("players", "rules", "limit"), SETTINGS)
def test_a_batch_follows_the_reference(players, rules, limit):
    start = sh.Position.start(players, rules)
    endings = follow_the_reference(start, "greedy:noise=0.3", limit, limit + 2, **SCORED)
    assert "adjudication" in endings


def test_a_scored_game_pays_once_and_keeps_its_winner():
    batch = sh.Batch.from_positions([sh.Position.start()], max_plies=1, **SCORED)
    assert batch.winners.tolist() == [-1]
    _, _, children = batch.afterstates()
    assert set(children.winners) == {0}
    for paid in [1, -1], [0, 0]:
        step = batch.step(batch.sample("greedy"))
        assert (step.rewards[0].tolist(), step.terminated[0], step.truncated[0]) == (paid, 1, 0)
        assert batch.winners.tolist() == [0]
    assert batch.search(depth=1)[1].tolist() == [-1_000_000]


def test_copies_and_pickles_keep_the_setting():
    batch = sh.Batch(2, seed=1, max_plies=2, **SCORED)
    batch.step(batch.sample())
    for twin in pickle.loads(pickle.dumps(batch)), copy.copy(batch.take([0, 1])):
        assert twin.step(twin.sample()).terminated.all()
    result = pickle.loads(pickle.dumps(sh.simulate(1, max_plies=2, keep_moves=True, **SCORED)))
    assert (result.scored[0], result.game(0).termination) == (True, "adjudication")


@pytest.mark.parametrize("selection", ["gumbel", "puct"])
def test_a_search_plays_for_the_score(selection):
    # With one ply left, only the chain over both green pieces makes red the nearest.
    start = sh.Position.from_pieces({"red": ["g5"], "blue": ["h1"], "green": ["h5", "j6"]})
    batch = sh.Batch(8, start=start, seed=1, max_plies=1, autoreset=False, **SCORED)
    assert batch.afterstates()[2].winners.tolist().count(0) == len(batch)
    step = batch.step(sh.TreeAgent(blind, 32, selection)(batch))
    assert step.rewards[:, 0].tolist() == [1] * 8
    assert sh.TreeSearch(batch).run(blind).values.tolist() == [[-0.5, -0.5, 1]] * 8


def test_no_leaf_lies_beyond_a_scored_limit_and_each_keeps_it():
    def plies_left(leaves):
        leaves, left = copy.copy(leaves), np.zeros(len(leaves), int)
        for _ in range(9):
            left += leaves.winners < 0
            leaves.step(first_action(leaves))
        return left.tolist()

    def evaluate(leaves):
        seen.update(plies_left(leaves))
        return blind(leaves)

    seen = set()
    sh.TreeSearch(sh.Batch(1, start=SPARSE, max_plies=3, **SCORED), "puct", 1).run(evaluate, 100)
    assert seen == {1, 2, 3}


def test_a_subtree_is_kept_only_at_its_own_ply():
    batch = sh.Batch(1, start=SPARSE, max_plies=9, **SCORED)
    search = sh.TreeSearch(batch, "puct", 1)
    search.step(search.run(blind, 100).actions)
    assert search.run(blind, 50).visits.sum() > 50
    batch.reset()
    search.run(blind, 50)
    for move in "e5-e6", "h6-h7", "e6-e5", "h7-h6":
        batch.step([sh.encoding.encode(batch.position(0), move)])
    assert batch.position(0) == SPARSE
    assert search.run(blind, 50).visits.sum() == 50
