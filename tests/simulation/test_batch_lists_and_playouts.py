"""A batch's padded moves, and its playouts."""

import copy

import numpy as np
import pytest

import sternhalma as sh
from support import views
from support.batches import middle_games, positions
from support.episodes import BLUE_WINS_NEXT, RED_MUST_PASS, RED_WINS_NEXT
from support.policies import forward

WON = RED_WINS_NEXT.play("m5-n1")


@pytest.mark.parametrize(
    "batch",
    [
        middle_games(1601, threads=2),
        middle_games(5, 3, "camp15,long_jumps"),
        middle_games(5, 6, "trios,star37"),
        sh.Batch.from_positions([RED_MUST_PASS, WON, RED_WINS_NEXT]),
    ],
    ids=["threads", "fifteen", "teams", "passes"],
)
def test_padded_moves_are_the_lists_in_rows(batch):
    offsets, *lists = batch.legal_moves()
    counts = np.diff(offsets)
    assert np.array_equal(lists[0], np.nonzero(batch.action_mask())[1])
    for width in counts.max(), 1024:
        mask, *rows = batch.legal_moves(width=width)
        assert mask.dtype == bool
        assert np.array_equal(mask, np.arange(width) < counts[:, np.newaxis])
        for row, listed, padding in zip(rows, lists, (sh.encoding.PASS, 121, 121), strict=True):
            assert (row.dtype, row.flags.c_contiguous) == (np.int32, True)
            assert np.array_equal(row[mask], listed)
            assert (row[~mask] == padding).all()
    actions, origins, destinations = (row[-1, mask[-1]] for row in rows)
    assert actions.tolist() == sorted(views.moves_by_action(batch.position(-1)))
    pieces, holes = np.divmod(actions - (actions > sh.encoding.PASS), 121)
    assert np.array_equal(origins, np.flatnonzero(batch.observe()[-1, 0])[pieces])
    assert np.array_equal(destinations, holes)


def test_a_width_that_is_too_small_names_the_one_that_is_needed():
    batch = middle_games(50)
    counts = batch.action_mask().sum(axis=1)
    with pytest.raises(sh.SetupError, match=f"width={counts.max()} .* game {counts.argmax()}$"):
        batch.legal_moves(width=counts.min())
    for width in 0, -1, 1.5, True, 1025:
        with pytest.raises(sh.SetupError, match="width must be a whole number"):
            batch.legal_moves(width=width)
    assert [each.shape for each in batch.take([]).legal_moves(width=8)] == [(0, 8)] * 4


def test_the_minus_one_of_a_masked_sample_is_explained():
    batch = sh.Batch(3)
    with pytest.raises(sh.IllegalMoveError, match=r"game 1: action -1 .* sample .* mask"):
        batch.step(batch.sample(mask=[True, False, True]))
    assert batch.plies.tolist() == [0, 0, 0]


@pytest.mark.parametrize("agents", ["greedy", "search:depth=1", forward, ["greedy", forward]])
def test_playouts_go_on_from_each_game(agents):
    starts = [RED_WINS_NEXT, WON, BLUE_WINS_NEXT, sh.Position.start()]
    batch = sh.Batch.from_positions(starts, max_plies=4)
    winners = batch.playouts(3, agents)
    assert (winners.dtype, winners.tolist()) == (np.int8, [[0] * 3, [0] * 3, [1] * 3, [-1] * 3])
    assert positions(batch) == starts
    assert batch.playouts(0, agents).shape == (4, 0)
    assert batch.take([]).playouts(2, agents).shape == (0, 2)


@pytest.mark.parametrize(
    ("players", "rules"), [(2, ""), (3, "play_on,star73"), (4, "pairs,star73,long_jumps")]
)
def test_playouts_win_as_often_as_games_from_there_that_have_the_plies_left(players, rules):
    agent, limit = "greedy:noise=0.2", 20 * players + 1
    batch = middle_games(3, players, rules, max_plies=limit, at_limit="score")
    own = batch.playouts(600, agent), batch.playouts(600, lambda games: games.sample(agent))
    for game, start in enumerate(positions(batch)):
        left = {"max_plies": limit - batch.plies[game], "at_limit": "score"}
        expected = sh.simulate(2000, agents=agent, seed=1, start=start, **left).winners
        for winners in own:
            shares = np.bincount(winners[game], minlength=players) / 600
            assert shares == pytest.approx(
                np.bincount(expected, minlength=players) / 2000, abs=0.08
            )


def test_playouts_draw_anew_on_any_threads_and_leave_the_samples_alone():
    batch, twin = sh.Batch(2, seed=1, threads=1), sh.Batch(2, seed=1, threads=2)
    untouched = copy.copy(batch)
    with pytest.raises(sh.SetupError, match="not enough memory"):
        twin.take([0] * 2**16).playouts(2**31 - 1)
    batch.take([0])
    with pytest.raises(sh.SetupError, match="one for each of the 2"):
        twin.playouts(1, ["greedy"] * 3)
    with pytest.raises(sh.SetupError, match="count"):
        twin.playouts(-1)
    first = batch.playouts(300)
    assert np.array_equal(first, twin.playouts(300))
    for other in first[::-1], batch.playouts(300):
        assert (first == other).mean() == pytest.approx(0.5, abs=0.1)
    assert np.array_equal(batch.sample(), untouched.sample())
