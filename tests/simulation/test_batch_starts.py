"""Where a batch's games come from: observations, books and other batches."""

import copy
import itertools
import pickle

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import reference
from support import vectors, views
from support.batches import middle_games, positions
from support.episodes import RED_WINS_NEXT

START = sh.Position.start()
BOOK = [START.play(move) for move in START.legal_moves()[:4]]
WON = RED_WINS_NEXT.play("m5-n1")


def state(batch):
    return positions(batch), batch.plies.tolist(), batch.action_mask().tobytes()


def play(batch, steps):
    return [batch.step(batch.sample("greedy")).rewards.tolist() for _ in range(steps)], state(batch)


@pytest.mark.parametrize("name", ["standard.jsonl", "variants.jsonl", "teams.jsonl"])
def test_observations_give_the_position_that_their_pieces_set_up(name):
    def kind(position):
        return str(position.rules), position.colors

    found = sorted((sh.Position.from_fen(row["fen"]) for row in vectors.load(name)), key=kind)
    usual = {sh.Position.start(players).colors for players in (2, 3, 4, 6)}
    checked = 0
    for (rules, colors), group in itertools.groupby(found, kind):
        if colors in usual:
            expected = sh.Batch.from_positions(
                sh.Position.from_pieces({c: each.pieces(c) for c in colors}, each.turn, rules)
                for each in group
            )
            batch = sh.Batch.from_observations(expected.observe(), expected.turn, rules)
            assert (batch.rules, batch.colors) == (sh.Rules.parse(rules), colors)
            assert state(batch) == state(expected)
            assert np.array_equal(batch.winners, expected.winners)
            checked += len(batch)
    assert checked > 20


def test_games_from_observations_play_on_and_return_to_their_starts():
    source = middle_games(300, 4, "pairs")
    expected = sh.Batch.from_positions(positions(source), seed=1, max_plies=9, at_limit="score")
    batch = sh.Batch.from_observations(
        source.observe(), source.turn, "pairs", seed=1, max_plies=9, at_limit="score"
    )
    clone = pickle.loads(pickle.dumps(batch))
    assert play(batch, 10) == play(clone, 10) == play(expected, 10)
    batch.reset()
    assert positions(batch) == positions(source)


@pytest.mark.parametrize("kind", [bool, np.int8, np.int64, np.float16, np.float32])
def test_observations_may_have_any_type_and_layout(kind):
    planes = np.asfortranarray(sh.Batch.from_positions(BOOK).observe().astype(kind))
    assert positions(sh.Batch.from_observations(planes[::-1], 1)) == BOOK[::-1]
    assert len(copy.copy(sh.Batch.from_observations(planes[:0], []))) == 0


def spoiled(plane, holes, value, kind=np.uint8):
    planes = sh.Batch(3).observe().astype(kind)
    planes[2, plane, holes] = value
    return planes


@pytest.mark.parametrize(
    ("observations", "turn", "rules", "words"),
    [
        (spoiled(1, 120, 2), 0, None, "observation 2: plane 1 has a value other than 0 and 1"),
        (spoiled(0, 0, 257, int), 0, None, "observation 2: plane 0 has a value other"),
        (spoiled(0, 0, 0.5, float), 0, None, "observation 2: plane 0 has a value other"),
        (spoiled(0, 0, np.nan, float), 0, None, "observation 2: plane 0 has a value other"),
        (spoiled(1, slice(None), 0), 0, None, "observation 2: plane 1 has no piece"),
        (spoiled(0, 60, 1), 0, None, "observation 2: red has more than 10 pieces"),
        (spoiled(0, slice(None), 1), 0, None, "observation 2: red has more than 10 pieces"),
        (spoiled(1, [0, 120], [1, 0]), 0, None, "observation 2: two pieces stand on a1"),
        (spoiled(0, 0, 1), 0, "star73", "observation 0: red has a piece on .*off star73"),
        (spoiled(0, 0, 1), [0, 2, 0], None, "observation 1: turn is 2, but the seats are 0 to 1"),
        (spoiled(0, 0, 1), -1, None, "turn is -1"),
        (spoiled(0, 0, 1), [0, 0], None, r"turn must be integers of shape \(3,\)"),
        (spoiled(0, 0, 1), "red", None, "turn must be integers"),
        (spoiled(0, 0, 1), 0, "pairs", "4 or 6 players"),
        (spoiled(0, 0, 1)[0], 0, None, r"shape \(games, players, 121\)"),
        (np.ones((1, 5, 121)), 0, None, "2, 3, 4 or 6 players, not 5"),
        ([[1], [1, 2]], 0, None, "observations must be numbers"),
        (None, 0, None, "observations must be numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_observations_are_named(observations, turn, rules, words):
    with pytest.raises(sh.SetupError, match=words):
        sh.Batch.from_observations(observations, turn, rules)


def test_each_new_game_draws_evenly_from_the_book():
    batch = sh.Batch(1000, seed=1, start=iter(BOOK), max_plies=1)
    drawn = [positions(batch)]
    batch.step(batch.sample())
    drawn.append(positions(batch))
    batch.reset()
    drawn.append(positions(batch))
    for _ in range(2):
        (taken := batch.take([0] * 1000)).reset()
        drawn.append(positions(taken))
    entries = np.array([[BOOK.index(each) for each in row] for row in drawn])
    assert np.bincount(entries.ravel()) / entries.size == pytest.approx([0.25] * 4, abs=0.03)
    for one, other in itertools.combinations(entries, 2):
        assert (one == other).mean() == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize(("players", "rules"), [(2, "star37"), (3, "play_on"), (4, "pairs")])
def test_an_opening_is_any_legal_line_of_its_length(players, rules):
    start = sh.Position.start(players, rules)
    ends = [reference.Position.from_fen(start.fen())]
    for _ in range(2):
        ends = [each.play(move) for each in ends for move in each.legal_moves()]
    batch = sh.Batch(3000, start=start, seed=1, opening_plies=2, max_plies=3)
    assert batch.step(batch.sample()).truncated.all()
    assert set(batch.plies) == {2}
    assert {each.fen() for each in set(positions(batch))} == {each.fen() for each in ends}
    assert np.flatnonzero(batch.action_mask()[0]).tolist() == sorted(
        views.moves_by_action(batch.position(0))
    )


def test_an_opening_stops_short_of_the_end_and_a_won_start_is_paid_once():
    batch = sh.Batch(200, start=RED_WINS_NEXT, seed=1, opening_plies=1)
    assert (set(batch.winners), set(batch.plies)) == ({-1}, {0, 1})
    batch = sh.Batch(200, start=[WON, START], seed=1)
    for _ in range(3):
        is_won = batch.winners == 0
        assert is_won.any()
        assert np.array_equal(batch.step(batch.sample()).rewards[:, 0], is_won)


def test_new_games_depend_on_neither_the_size_nor_the_threads_and_survive_a_pickle():
    def booked(size, threads):
        start = sh.Batch.from_positions(BOOK)
        return sh.Batch(size, seed=1, start=start, opening_plies=3, max_plies=5, threads=threads)

    small, large = booked(5, 1), booked(1601, 2)
    play(small, 3), play(large, 3), large.take([0]), large.finished
    clones = [pickle.loads(pickle.dumps(small)), copy.deepcopy(small)]
    expected = play(small, 4)
    assert [play(clone, 4) for clone in clones] == [expected] * 2
    assert play(large, 4)[1][0][:5] == positions(small)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"start": []}, "start must be one or more Positions"),
        ({"start": [START.fen()]}, "start must be one or more Positions"),
        ({"start": START.fen()}, "see Position.from_fen"),
        ({"start": [START, sh.Position.start(3)]}, "position 1 differs"),
        ({"start": BOOK, "players": 3}, "players is 3"),
        ({"opening_plies": -1}, "opening_plies"),
        ({"opening_plies": 10, "max_plies": 10}, "opening_plies .* from 0 to 9"),
    ],
)
def test_bad_books(settings, words):
    with pytest.raises(sh.SetupError, match=words):
        sh.Batch(2, **settings)


@pytest.mark.parametrize(("given", "taken"), [(2, [0, 1]), (4, [1, 3]), (1, [0, 0])])
def test_a_reset_takes_the_games_of_another_batch(given, taken):
    batch, other = sh.Batch(4, max_plies=40), middle_games(given)
    before = state(other)
    batch.reset([False, True, False, True], start=other)
    assert state(batch.take([1, 3])) == state(other.take(taken))
    assert (positions(batch)[::2], state(other)) == ([START] * 2, before)
    play(batch, 40 - batch.plies[1])
    assert (positions(batch)[1::2], batch.plies[1]) == ([START] * 2, 0)


def test_a_reset_takes_positions_and_keeps_the_games_own_starts():
    batch = sh.Batch.from_positions(BOOK)
    batch.reset(start=START)
    batch.reset([True, True, False, False], start=BOOK[2:])
    batch.reset(start=batch)
    assert positions(batch) == [*BOOK[2:], START, START]
    batch.reset()
    assert positions(batch) == BOOK


def test_games_that_are_put_in_meet_the_limit_of_their_new_batch():
    short = sh.Batch(2, max_plies=3, autoreset=False, seed=1)
    play(short, 3)
    batch = sh.Batch(2)
    batch.reset(start=short)
    expected = sh.Batch.from_positions(positions(short))
    assert np.array_equal(batch.action_mask(), expected.action_mask())
    scored = sh.Batch(2, max_plies=2, at_limit="score")
    scored.reset(start=batch)
    places = [reference.Position.from_fen(each.fen()).scored_places() for each in positions(batch)]
    assert scored.winners.tolist() == [scored.colors.index(each[0]) for each in places]
    assert scored.step([0, 0]).rewards.argmax(1).tolist() == scored.finished.winners.tolist()


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (sh.Batch(2), "start has 2 games, but it needs one for each of the 3 that are reset"),
        (sh.Batch(4, 3), "other colours or rules"),
        (sh.Batch(4, rules="anti_block"), "other colours or rules"),
        (np.zeros((3, 2, 121)), "start must be one or more Positions"),
    ],
)
def test_a_bad_reset_changes_nothing(start, words):
    before = state(batch := middle_games(4))
    with pytest.raises(sh.SetupError, match=words):
        batch.reset([True, True, True, False], start=start)
    assert state(batch) == before


@pytest.mark.parametrize(
    ("players", "rules", "at_limit"),
    [(2, "star37", "truncate"), (3, "play_on,star37", "score"), (4, "pairs,star37", "score")],
)
def test_finished_has_the_games_of_the_last_step_as_they_ended(players, rules, at_limit):
    limit = {"max_plies": 12 * players, "at_limit": at_limit}
    batch, lengths = sh.Batch(20, players, 1, rules=rules, **limit), set()
    assert len(batch.finished) == 0
    for _ in range(15 * players):
        before, plies, actions = positions(batch), batch.plies, batch.sample("greedy:noise=0.1")
        step = batch.step(actions)
        ended, finished = np.flatnonzero(step.terminated | step.truncated), batch.finished
        expected = [before[i].play(sh.encoding.decode(before[i], actions[i])) for i in ended]
        assert positions(finished) == expected == positions(copy.copy(batch).finished)
        assert np.array_equal(finished.observe(), step.final_observation)
        assert np.array_equal(finished.plies, plies[ended] + 1)
        assert np.array_equal(finished.winners >= 0, step.terminated[ended])
        is_won = finished.winners >= 0
        assert (step.rewards[ended[is_won], finished.winners[is_won]] == 1).all()
        assert not finished.step(finished.sample()).rewards.any()
        assert positions(finished) == expected
        lengths.update(finished.plies)
    assert min(lengths) < max(lengths) == 12 * players
