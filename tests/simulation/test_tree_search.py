"""Batched tree search, against a plain one and against the solver."""

import pickle
import random
import zlib
from functools import cache

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import encoding
from support import plain_search

QUIET = {"puct": {"noise": 0, "temperature": 0}, "gumbel": {"noise": 0}}
each_selection = pytest.mark.parametrize("selection", QUIET)


def opinion(position):
    """Arbitrary logits and values that depend on the position alone."""
    chance = np.random.default_rng(zlib.crc32(position.fen().encode()))
    logits = 2 * chance.standard_normal(encoding.action_count(position.rules), np.float32)
    return logits, chance.uniform(-1, 1, len(position.colors))


def evaluate(leaves):
    positions = [leaves.position(game) for game in range(len(leaves))]
    assert positions
    assert not any(position.winner for position in positions)
    return tuple(map(np.array, zip(*map(opinion, positions), strict=True)))


def by_distance(leaves):
    own, theirs = leaves.distances().T
    return None, np.tanh((theirs - own) / 30)


@cache
def roots(players=2, rules=""):
    """A position from the middle of a game, and two from which the tree reaches its end."""
    game = sh.simulate(1, players, "greedy", 1, rules=rules, keep_moves=True).game(0)
    assert game.winner
    return [game.positions[index] for index in (len(game.history) // 2, -4, -2)]


def parts(result, name):
    return np.split(getattr(result, name), result.offsets[1:-1])


def fields(result):
    return [np.asarray(value).tolist() for value in vars(result).values()]


@each_selection
@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, ""),
        (6, "anti_block"),
        (3, "anti_block,camp15"),
        (4, "anti_block,play_on,star37"),
        (2, "anti_block,diamond25,finish_chains,long_jumps,target_lock"),
    ],
)
def test_visits_and_targets_are_those_of_a_plain_search(selection, players, rules):
    batch = sh.Batch.from_positions(roots(players, rules))
    search = sh.TreeSearch(batch, selection, **QUIET[selection])
    trees = [plain_search.Node(root, opinion) for root in roots(players, rules)]
    for simulations in 50, 21:  # The second search goes on in the subtrees of the first.
        result = search.run(evaluate, simulations, leaves=1)
        for game, tree in enumerate(trees):
            if tree.position.winner:
                assert result.values[game] == pytest.approx(
                    np.roll(tree.totals, -tree.seat) / tree.visits
                )
                continue
            policy = getattr(plain_search, selection)(tree, opinion, simulations)
            assert parts(result, "legal")[game].tolist() == list(tree.moves)
            assert parts(result, "visits")[game].tolist() == tree.statistics()[0].tolist()
            assert parts(result, "policy")[game] == pytest.approx(policy, abs=1e-5)
            values = np.roll(tree.totals, -tree.seat) / tree.visits
            assert result.values[game] == pytest.approx(values, abs=1e-6)
            trees[game] = tree.children[result.actions[game]]
        search.step(result.actions)


@each_selection
def test_flat_and_dense_logits_and_a_loop_of_ones_own_agree(selection):
    def flat(leaves):
        (logits, values), (offsets, actions) = evaluate(leaves), leaves.legal_actions()
        return logits[np.repeat(np.arange(len(leaves)), np.diff(offsets)), actions], values

    batch = sh.Batch.from_positions(roots())
    dense, sparse, own = (sh.TreeSearch(batch, selection, 1, simulations=20) for _ in range(3))
    for _ in range(1 + 20):
        if leaves := own.select():
            own.backup(*evaluate(leaves))
    result = dense.run(evaluate)
    assert fields(result) == fields(sparse.run(flat)) == fields(own.result())
    assert fields(pickle.loads(pickle.dumps(result))) == fields(result)
    assert result.dense_policy()[batch.action_mask()].tolist() == result.policy.tolist()
    assert result.dense_policy().sum(axis=1) == pytest.approx(1)


@each_selection
def test_the_seed_decides_a_search_and_the_threads_do_not(selection):
    def played(seed, threads):
        search = sh.TreeSearch(sh.Batch(200, threads=threads), selection, seed)
        for _ in range(3):
            result = search.run(by_distance, 20)
            search.step(result.actions)
        assert len(set(search.batch.keys())) > 20
        return fields(result)

    assert played(1, threads=1) == played(1, threads=3) != played(2, threads=1)


def test_the_temperature_draws_in_proportion_to_the_visits():
    def peaked(leaves):
        return np.tile(np.linspace(0, 12, 1211), (len(leaves), 1)), np.zeros(len(leaves))

    for temperature in 1, 0.5:
        search = sh.TreeSearch(sh.Batch(3000), "puct", 1, noise=0, temperature=temperature)
        result = search.run(peaked, 12)
        weights = result.dense_policy()[0] ** (1 / temperature)
        shares = np.bincount(result.actions, minlength=1211) / 3000
        assert shares == pytest.approx(weights / weights.sum(), abs=0.03)
        assert np.count_nonzero(shares) > 2


@each_selection
def test_a_lone_tree_gives_several_different_leaves_a_round(selection):
    sizes = []

    def counted(leaves):
        sizes.append(len(leaves))
        return by_distance(leaves)

    result = sh.TreeSearch(sh.Batch(1, start=roots()[0]), selection, 1).run(counted, 200)
    assert (result.visits.sum(), sum(sizes), max(sizes)) == (200, 201, 12)
    assert len(sizes) < 50


def test_the_ply_limit_ends_a_game_but_not_a_tree():
    search = sh.TreeSearch(sh.Batch(2, max_plies=1, autoreset=False))

    def still_open(leaves):
        assert not leaves.action_mask()[:, encoding.PASS].any()
        return by_distance(leaves)

    assert search.step(search.run(still_open).actions).truncated.all()
    result = search.run(still_open)
    assert (result.actions.tolist(), result.visits.tolist()) == ([encoding.PASS] * 2, [0, 0])


def test_a_tree_is_dropped_when_its_game_goes_elsewhere():
    search = sh.TreeSearch(sh.Batch(1, seed=1), "puct", 1)
    search.step(search.run(by_distance, 100).actions)
    assert search.run(by_distance, 5).visits.sum() > 5
    search.batch.reset()
    assert search.run(by_distance, 5).visits.sum() == 5


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda logits, values: (logits, values * np.nan), "values must be finite"),
        (lambda logits, values: (logits, values + np.inf), "values must be finite"),
        (lambda logits, values: (logits, values[:, :1]), "values must have the shape"),
        (lambda logits, values: (logits, "high"), "array of numbers"),
        (lambda logits, values: (logits, [10**400] * len(values)), "array of numbers"),
        (lambda logits, values: (logits[:, 1:], values), "logits must have the shape"),
        (lambda logits, values: (logits[0], values), "flat logits, not 1211"),
        (lambda logits, values: (logits - np.inf, values), "logits of legal actions"),
        (
            lambda logits, values: (np.vstack([logits[:-1], logits[-1] * np.nan]), values),
            "logits of legal actions",
        ),
    ],
)
def test_a_bad_answer_is_refused_and_leaves_the_trees_usable(spoil, cause):
    batch = sh.Batch.from_positions([roots()[0]] * 3)
    clean, tried = (sh.TreeSearch(batch, seed=1) for _ in range(2))
    for _ in range(6):
        with pytest.raises(sh.SetupError, match=cause):
            tried.backup(*spoil(*evaluate(tried.select())))
        for search in clean, tried:
            search.backup(*evaluate(search.select()))
    assert fields(tried.result()) == fields(clean.result())
    with pytest.raises(sh.SetupError, match=cause):
        tried.run(lambda leaves: spoil(*evaluate(leaves)))
    assert tried.run(evaluate, 10).visits.sum() == 3 * (5 + 10)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sh.TreeSearch(sh.Game()), "searches a Batch"),
        (lambda: sh.TreeSearch(sh.Batch(1), "uct"), "'gumbel' or 'puct'"),
        (lambda: sh.TreeSearch(sh.Batch(1), temperature=1), "gumbel has no setting temperature"),
        (lambda: sh.TreeSearch(sh.Batch(1), "puct", noise=np.nan), "noise must be"),
        (lambda: sh.TreeSearch(sh.Batch(1)).run(by_distance, 0), "simulations must be"),
        (lambda: sh.TreeSearch(sh.Batch(1000)).run(by_distance, 10**5), "too many"),
        (lambda: sh.TreeSearch(sh.Batch(1)).run(len), "must return"),
        (lambda: sh.TreeSearch(sh.Batch(1)).result(), "needs a search"),
        (lambda: sh.TreeSearch(sh.Batch(1, 3)).run(lambda _: (None, [0])), r"shape \(1, 3\), not"),
        (lambda: sh.TreeAgent("greedy"), "must be a function"),
        (lambda: sh.TreeAgent(by_distance, leaves=0), "leaves must be"),
    ],
)
def test_mistakes_are_named(make, cause):
    with pytest.raises(sh.SetupError, match=cause):
        make()


@each_selection
def test_with_the_solver_as_its_evaluator_a_search_keeps_every_win(selection):
    solution, chance, won = sh.solve("anti_block,diamond25"), random.Random(1), []

    def exact(leaves):
        logits = np.zeros((len(leaves), encoding.ACTIONS))
        logits[np.arange(len(leaves)), solution(leaves)] = 3
        plies = [solution.win_in(leaves.position(game)) or 0 for game in range(len(leaves))]
        return logits, np.sign(plies)

    while len(won) < 300:
        holes = chance.sample(sh.board.holes(solution.rules), 6)
        root = sh.Position.from_pieces({"red": holes[:3], "blue": holes[3:]}, rules=solution.rules)
        won += [root] * ((solution.win_in(root) or 0) > 0)
    batch, agent = sh.Batch.from_positions(won), sh.TreeAgent(exact, 64, selection)
    batch.step(agent(batch))
    after = [batch.position(game) for game in range(len(batch))]
    assert all(each.winner == "red" or (solution.win_in(each) or 0) < 0 for each in after)


def test_a_result_is_refused_once_the_batch_has_moved_on():
    batch = sh.Batch(2, seed=1)
    search = sh.TreeSearch(batch, seed=1)
    search.backup(*evaluate(search.select()))
    batch.step(batch.sample())
    with pytest.raises(sh.SetupError, match="present positions"):
        search.result()
    assert search.run(evaluate, 2).legal.tolist() == batch.legal_actions()[1].tolist()


def test_a_search_cannot_be_given_another_batch():
    with pytest.raises(AttributeError, match="batch"):
        sh.TreeSearch(sh.Batch(1)).batch = sh.Batch(1)


def test_an_empty_search_has_the_actions_of_its_rules():
    search = sh.TreeSearch(sh.Batch(1, rules="camp15").take([]))
    leaves = search.select()
    search.backup(leaves.action_mask(), [])
    assert search.result().dense_policy().shape == (0, 1816)


def test_a_noisy_agent_draws_anew_in_each_sample():
    def samples():
        batch, agent = sh.Batch(1, seed=1), sh.TreeAgent(by_distance, 1, noise=1)
        return [batch.sample(agent).item() for _ in range(8)]

    assert samples() == samples()
    assert len(set(samples())) > 1


@pytest.mark.parametrize("temperature", [0, 1])
def test_before_any_simulation_puct_plays_by_the_priors(temperature):
    search = sh.TreeSearch(sh.Batch(1), "puct", seed=1, temperature=temperature)
    _, actions = search.select().legal_actions()
    search.backup(50.0 * (actions == actions[-1]), [0])
    assert search.result().actions.tolist() == [actions[-1]]


@each_selection
@pytest.mark.parametrize("is_flat", [False, True])
def test_padding_fills_every_round_and_changes_no_result(selection, is_flat):
    def searched(pad):
        def answer(leaves):
            sizes.append(len(leaves))
            logits, values = evaluate(leaves)
            return logits[leaves.action_mask()] if is_flat else logits, values

        sizes, batch = [], sh.Batch.from_positions(roots())
        found = sh.TreeSearch(batch, selection, 1, pad=pad).run(answer, 11, leaves=2)
        return set(sizes), [each.tolist() for each in (found.actions, found.policy, found.values)]

    (padded, result), (sizes, expected) = searched(True), searched(False)
    assert (padded, result) == ({6}, expected)
    assert len(sizes) > 1


def test_a_round_without_leaves_is_padded_too():
    won = sh.simulate(1, seed=1, keep_moves=True).game(0).position
    search = sh.TreeSearch(sh.Batch(2, start=won), pad=True)
    leaves = search.select(3)
    with pytest.raises(sh.SetupError, match=r"shape \(6, 2\)"):
        search.backup(None, [])
    search.backup(np.zeros(len(leaves.legal_actions()[1])), np.zeros(6))
    assert search.result().actions.tolist() == [encoding.PASS] * 2
