import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import sternhalma as sh
from support import vectors
from support.batches import follow_the_reference

START = sh.Position.start()
ALMOST = sh.Position.from_pieces({"red": ["m5"], "green": ["i5"], "purple": ["i7"]})
WINNING = sh.encoding.encode(ALMOST, "m5-n1")
FORCED_PASS = next(row for row in vectors.load("standard.jsonl") if row["about"] == "forced pass")


def near_the_end(players, rules):
    game = sh.simulate(1, players, seed=4, rules=rules, keep_moves=True).game(0)
    return game.positions[-2 * players - 1]


def positions(batch):
    return [batch.position(index) for index in range(len(batch))]


@pytest.mark.parametrize("players", [2, 3, 4, 6])
@pytest.mark.parametrize("rules", [None, "anti_block,long_jumps,no_foreign_stops,target_lock"])
def test_wins_follow_the_reference(players, rules):
    assert "finished" in follow_the_reference(near_the_end(players, rules), "greedy", 99, 30)


@pytest.mark.parametrize(
    "start",
    [
        sh.Position.start(6),
        sh.Position.start(3, "finish_chains"),
        sh.Position.from_fen(FORCED_PASS["fen"]),
    ],
    ids=["six", "finish_chains", "pass"],
)
def test_truncations_follow_the_reference(start):
    assert follow_the_reference(start, "random", 19, 25) == {"truncated"}


def test_shapes_and_types():
    batch = sh.Batch(5, 3)
    made = [batch.observe(), batch.action_mask(), *batch.step(batch.sample())]
    assert [(array.dtype.name, array.shape) for array in made] == [
        ("uint8", (5, 3, 121)),
        ("bool", (5, 1211)),
        ("float32", (5, 3)),
        ("bool", (5,)),
        ("bool", (5,)),
        ("uint8", (0, 3, 121)),
    ]


def test_out_buffers_are_wholly_overwritten():
    batch = sh.Batch.from_positions([ALMOST, ALMOST.play("m5-n1")])
    for method in batch.observe, batch.action_mask:
        out = np.ones_like(method())
        assert method(out=out) is out
        assert np.array_equal(out, method())


def test_without_autoreset_a_game_pays_once_and_then_idles():
    batch = sh.Batch(1, start=ALMOST, autoreset=False)
    assert batch.step([WINNING]).rewards.tolist() == [[1, -0.5, -0.5]]
    assert np.flatnonzero(batch.action_mask()).tolist() == batch.sample().tolist() == [1210]
    step = batch.step([-99])
    assert (step.rewards.any(), step.terminated[0], len(step.final_observation)) == (False, True, 0)
    assert batch.position(0) == ALMOST.play("m5-n1")


def test_a_truncated_game_keeps_its_flag():
    batch = sh.Batch(1, max_plies=1, autoreset=False)
    assert [batch.step(batch.sample()).truncated[0] for _ in range(2)] == [True, True]
    assert batch.legal_actions()[1].tolist() == [1210]


def test_from_positions_resets_each_game_to_its_own():
    starts = [ALMOST, ALMOST.play("m5-m6"), ALMOST.play("m5-n1")]
    batch = sh.Batch.from_positions(starts)
    step = batch.step([WINNING, batch.sample()[1], 0])
    assert (step.terminated.tolist(), step.rewards[:, 0].tolist()) == (
        [True, False, True],
        [1, 0, 1],
    )
    moved = positions(batch)
    batch.reset([True, False, False])
    assert positions(batch) == [starts[0], moved[1], starts[2]]
    batch.reset()
    assert positions(batch) == starts


@pytest.mark.parametrize(
    "starts",
    [[], [START, sh.Position.start(3)], [START, sh.Position.start(2, "anti_block")], ["R"]],
)
def test_from_positions_wants_one_kind_of_game(starts):
    with pytest.raises(sh.SetupError, match="position"):
        sh.Batch.from_positions(starts)


def advance(batch, steps, agent="greedy:noise=0.2"):
    trace = [batch.step(batch.sample(agent)) for _ in range(steps)]
    return [array.tobytes() for step in trace for array in step], batch.action_mask().tobytes()


def test_threads_change_nothing():
    one, three = (sh.Batch(1601, seed=1, threads=threads, max_plies=130) for threads in (1, 3))
    assert advance(one, 140) == advance(three, 140)
    assert np.array_equal(one.observe(), three.observe())


@pytest.mark.parametrize("clone", [copy.copy, lambda batch: pickle.loads(pickle.dumps(batch))])
@pytest.mark.parametrize("autoreset", [True, False])
def test_a_copy_made_in_mid_game_plays_on_the_same(clone, autoreset):
    batch = sh.Batch(50, seed=1, max_plies=140, autoreset=autoreset)
    advance(batch, 130)
    twin = clone(batch)
    assert advance(twin, 50) == advance(batch, 50)


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (0, "revisit"),
        (60, "unreachable"),
        (1210, "pass_not_forced"),
        (1211, "no_piece"),
        (-1, "no_piece"),
    ],
)
def test_one_illegal_action_stops_the_whole_step(action, reason):
    batch = sh.Batch(1000, seed=1)
    actions = batch.sample()
    actions[777] = action
    with pytest.raises(sh.IllegalMoveError, match=f"game 777: action {action}") as caught:
        batch.step(actions)
    assert caught.value.reason == reason
    assert set(positions(batch)) == {START}


def test_exactly_the_masked_actions_are_accepted():
    start = near_the_end(2, "target_lock")
    batch, accepted = sh.Batch(1, start=start), []
    for action in range(1211):
        try:
            batch.step([action])
        except sh.IllegalMoveError:
            continue
        accepted.append(action)
        batch.reset()
    assert accepted == np.flatnonzero(batch.action_mask()).tolist()


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda batch: batch.step([1, 2, 3]), r"shape \(2,\)"),
        (lambda batch: batch.step([1.0, 2.0]), "float64"),
        (lambda batch: batch.step([[1], [2, 3]]), "actions must be"),
        (lambda batch: batch.reset([0, 1]), "booleans"),
        (lambda batch: batch.sample("clever"), "not an agent"),
        (lambda batch: batch.observe(out=[]), "NumPy array"),
        (lambda batch: batch.observe(out=np.zeros((2, 2, 121))), "uint8"),
        (lambda batch: batch.observe(out=np.zeros((2, 242), np.uint8)), "shape"),
        (lambda batch: batch.action_mask(out=read_only(batch.action_mask())), "read-only"),
        (lambda batch: batch.action_mask(out=np.zeros((1211, 2), bool).T), "contiguous"),
        (lambda _: sh.Batch(0), "size must be"),
        (lambda _: sh.Batch(2**31 - 1), "not enough memory"),
    ],
)
def test_bad_input_leaves_the_batch_intact(call, named):
    batch = sh.Batch(2, seed=1)
    with pytest.raises(sh.SetupError, match=named):
        call(batch)
    assert advance(batch, 3) == advance(sh.Batch(2, seed=1), 3)


def on_two_threads(work):
    with ThreadPoolExecutor(2) as pool:
        for call in [pool.submit(work) for _ in range(2)]:
            call.result()


def test_a_second_thread_is_refused():
    batch, refusals = sh.Batch(1, seed=1), []

    def think():
        for _ in range(200):
            try:
                batch.sample("search:time=0.02")
            except sh.SetupError as error:
                refusals.append(str(error))
            if refusals:
                return

    on_two_threads(think)
    assert "another thread" in "".join(refusals)


def test_racing_threads_corrupt_nothing():
    batch, steps = sh.Batch(2000, seed=1), []

    def work():
        for _ in range(150):
            # A call is refused while the other runs, and a sample is stale after the other's step.
            with suppress(sh.SetupError, sh.IllegalMoveError):
                steps.append(batch.step(batch.sample()))

    on_two_threads(work)
    assert steps
    assert set(batch.turn) == {len(steps) % 2}
    rebuilt = sh.Batch.from_positions(positions(batch))
    assert np.array_equal(rebuilt.action_mask(), batch.action_mask())


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))]
)
def test_a_users_attributes_survive_copy_and_pickle(duplicate):
    batch = sh.Batch(2)
    batch.returns = [1.5, 0.0]
    assert duplicate(batch).returns == [1.5, 0.0]


@pytest.mark.parametrize("autoreset", [True, False])
def test_a_start_that_is_already_won_pays_once(autoreset):
    won = sh.Position.from_pieces({"red": ["q1"], "blue": ["i5"]}, turn="blue")
    batch = sh.Batch(2, start=won, autoreset=autoreset)
    steps = [batch.step(batch.sample()) for _ in range(3)]
    assert [step.rewards[0].tolist() for step in steps] == [[1, -1], [0, 0], [0, 0]]
    assert all(step.terminated.all() for step in steps)
    assert [len(step.final_observation) for step in steps] == [2 * autoreset] * 3
