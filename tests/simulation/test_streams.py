"""Each way to split a batch, a search or an agent draws anew, and each way to copy one does not."""

import copy
import pickle

import numpy as np
import pytest

import sternhalma as sh


def indifferent(leaves):
    return None, np.zeros(len(leaves))


def drawn(batch):
    return batch.sample("random")


def searched(selection):
    return lambda batch: sh.TreeSearch(batch, selection).run(indifferent, 2).actions


def leaves_drawn(batch):
    return drawn(sh.TreeSearch(batch).select())


# Each gives an action of the start for every game, with equal chances.
SPLITS = {
    "sample": drawn,
    "take": lambda batch: drawn(batch.take([0] * len(batch))),
    "take of a take": lambda batch: drawn(batch.take([0]).take([0] * len(batch))),
    "afterstates": lambda batch: drawn(batch.afterstates()[2])[::14],
    "callable": lambda batch: batch.sample(drawn),
    "gumbel": searched("gumbel"),
    "puct": searched("puct"),
    "leaves": leaves_drawn,
    "agent": sh.TreeAgent(indifferent, 2),
    "agent in a sample": lambda batch: batch.sample(sh.TreeAgent(indifferent, 2, noise=1)),
}


def all_draws(batch):
    return np.array([split(batch) for split in SPLITS.values() for _ in range(2)])


def assert_independent(rows):
    agreement = (rows[:, np.newaxis] == rows).mean(axis=2)[~np.eye(len(rows), dtype=bool)]
    assert agreement == pytest.approx(1 / 14, abs=0.045)


def test_parts_draw_independently_and_the_seed_fixes_them_all():
    one, again, other = (all_draws(sh.Batch(1000, seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert_independent(np.vstack([one, other]))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_draws_as_the_original_would(clone):
    root = sh.Batch(20, seed=1)
    all_draws(root)
    for batch in root, root.take(range(20)), sh.TreeSearch(root, seed=5).select():
        twin = clone(batch)
        assert np.array_equal(all_draws(twin), all_draws(batch))
    with pytest.raises(TypeError, match="cannot be copied or pickled"):
        clone(sh.TreeSearch(root))


def test_splitting_leaves_the_samples_of_a_batch_as_they_were():
    split, whole = sh.Batch(20, seed=1), sh.Batch(20, seed=1)
    split.take([0]), split.afterstates(), sh.TreeSearch(split)
    assert np.array_equal(drawn(split), drawn(whole))


def test_each_round_of_leaves_draws_anew_from_the_seed_of_its_search():
    def rollouts(seed):
        rows = []

        def evaluate(leaves):
            rows.append(drawn(leaves))
            return indifferent(leaves)

        sh.TreeSearch(sh.Batch(1000), seed=seed).run(evaluate, 4)
        return np.array(rows)

    assert np.array_equal(rollouts(1), rollouts(1))
    assert_independent(np.vstack([rollouts(1), rollouts(2)]))


def test_callables_draw_anew_in_each_seat_and_each_part_of_a_run():
    rows = []

    def record(batch):
        rows.extend(drawn(batch.take([0] * 1000)) for _ in range(2))
        return drawn(batch)

    for first_game in 0, 1:
        sh.simulate(1, agents=record, seed=1, max_plies=2, first_game=first_game)
    assert_independent(np.array(rows))
