"""What a tree search makes of ties, bans and values on any scale."""

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import encoding
from support.positions import WIN_IN_ONE

each_selection = pytest.mark.parametrize("selection", ["gumbel", "puct"])


def lead(leaves):
    own, theirs = leaves.distances().T
    return theirs - own


def by_distance(leaves):
    return None, np.tanh(lead(leaves) / 10)


def middle_games(size):
    batch = sh.Batch(size, seed=1)
    for _ in range(30):
        batch.step(batch.sample("greedy:noise=0.1"))
    return batch


@each_selection
@pytest.mark.parametrize("simulations", [1, 20])
@pytest.mark.parametrize("is_given", [False, True])
def test_equal_priors_favour_no_action(selection, simulations, is_given):
    def indifferent(leaves):
        return np.zeros(len(leaves.legal_actions()[1])) if is_given else None, np.zeros(len(leaves))

    batch = middle_games(1).take([0] * 4000)
    legal = batch.take([0]).legal_actions()[1]
    chosen = sh.TreeAgent(indifferent, simulations, selection)(batch)
    counts, expected = np.bincount(chosen, minlength=1211)[legal], 4000 / len(legal)
    assert len(legal) > 30
    assert ((counts - expected) ** 2 / expected).mean() < 1.7


def test_the_default_agent_looks_at_every_move_that_one_ply_would():
    batch, seen = middle_games(40), set()
    offsets, _, children = batch.afterstates()

    def evaluate(leaves):
        seen.update(leaves.keys().tolist())
        return by_distance(leaves)

    sh.TreeAgent(evaluate)(batch)
    assert np.diff(offsets).max() > 64
    assert seen >= set(children.keys().tolist())


def test_the_default_agent_holds_its_own_against_greedy():
    """One ply of the same values wins half of these games, and 16 moves of it one in eight."""
    agents = [sh.TreeAgent(by_distance), "greedy"]
    assert sh.match.run(agents, games=60, rules="anti_block", seed=1).standings[0].wins >= 20


def test_limits_that_are_given_hold_whatever_ties():
    batch, sizes = middle_games(1), []
    result = sh.TreeSearch(batch, considered=5).run(by_distance, 40)
    assert (np.count_nonzero(result.visits), result.visits.sum()) == (5, 40)
    sh.TreeAgent(lambda leaves: sizes.append(len(leaves)) or by_distance(leaves), 8)(batch)
    assert sum(sizes) == 1 + 8


@each_selection
@pytest.mark.parametrize("ban", [-np.inf, -1e9])
def test_a_banned_move_is_never_visited_or_played(selection, ban):
    batch = middle_games(50)
    allowed = set(batch.keys().tolist())

    def evaluate(leaves):
        assert allowed >= set(leaves.keys().tolist())
        offsets, actions, children = leaves.afterstates()
        is_allowed = np.isin(np.arange(len(actions)), [offsets[:-1], offsets[1:] - 1])
        allowed.update(children.keys()[is_allowed].tolist())
        return np.where(is_allowed, 0, ban), by_distance(leaves)[1]

    result = sh.TreeSearch(batch, selection).run(evaluate, 40)
    ends = np.stack([result.offsets[:-1], result.offsets[1:] - 1])
    assert result.legal.tolist() == batch.legal_actions()[1].tolist()
    assert (result.actions == result.legal[ends]).any(axis=0).all()
    assert result.visits[ends].sum() == result.visits.sum() == 50 * 40
    assert not np.delete(result.policy, ends).any()


@each_selection
@pytest.mark.parametrize("scale", [1e-6, 0.1, 1, 1e6])
def test_a_win_is_taken_at_any_scale(selection, scale):
    batch = sh.Batch(100, seed=1, start=WIN_IN_ONE)
    agent = sh.TreeAgent(lambda leaves: (None, scale * lead(leaves)), selection=selection)
    assert batch.step(agent(batch)).terminated.all()


@each_selection
def test_a_win_beats_values_that_are_sure_of_one(selection):
    batch = sh.Batch(100, seed=1, start=WIN_IN_ONE)
    agent = sh.TreeAgent(lambda leaves: (None, 1 - 2 * leaves.turn), selection=selection)
    assert batch.step(agent(batch)).terminated.all()


def test_the_policy_target_ranks_a_win_above_large_values():
    search = sh.TreeSearch(sh.Batch(1, start=WIN_IN_ONE), noise=0)
    result = search.run(lambda leaves: (None, 100.0 * lead(leaves)))
    best = encoding.decode(WIN_IN_ONE, result.legal[result.policy.argmax()])
    assert WIN_IN_ONE.play(best).winner == "red"


def test_once_every_move_is_visited_their_values_alone_set_the_range():
    def evaluate(leaves):
        # The root's own value lies far outside those of its moves.
        return None, lead(leaves) / 100 + 0.9 * (leaves.turn == 0)

    result = sh.TreeSearch(sh.Batch(1), noise=0).run(evaluate, 14)
    assert result.visits.tolist() == [1] * 14
    assert np.ptp(np.log(result.policy)) == pytest.approx((50 + 1) * 0.1, rel=1e-4)
