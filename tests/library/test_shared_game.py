"""One `Game` in the hands of several threads."""

import gc
import pickle
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import sternhalma as sh


def interleaved(holes, action):
    """A move during whose judging `action` happens on another thread."""
    with ThreadPoolExecutor(1) as other:
        other.submit(action).result(60)
    yield from holes


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (lambda game: game.play("d1-e5"), "not_your_piece"),
        (lambda game: game.concede("red"), "game_over"),
    ],
)
def test_a_move_that_was_overtaken_is_refused(action, reason):
    game, expected = sh.Game(), sh.Game()
    action(expected)
    with pytest.raises(sh.IllegalMoveError) as caught:
        game.play(interleaved([4, 17], lambda: action(game)))
    assert (caught.value.reason, game) == (reason, expected)


def test_a_move_that_is_still_legal_follows_the_others():
    game = sh.Game()
    game.play(interleaved([4, 17], lambda: [game.play("d4-e9"), game.play("o3-m9")]), "late")
    assert [str(ply) for ply in game.history] == ["d4-e9", "o3-m9", "c2-e8"]
    assert game.position == game.start.play("d4-e9").play("o3-m9").play("c2-e8")
    assert game.history[-1].comment == "late"


def test_a_comment_that_is_dropped_may_use_the_game():
    """Any Python code can switch threads, so none may run in the middle of a change."""
    game, seen = sh.Game(), []

    class Comment(str):
        def __del__(self):
            seen.append(len(game.history))

    game.play("c2-e8", Comment("replaced"))
    game.annotate(Comment("overwritten by another move"))
    game.undo()
    game.play("d1-e5", Comment("cut off by a concession"))
    game.undo()
    game.concede("red")
    assert seen == [1, 1, 0]


def test_the_garbage_collector_may_use_the_game():
    """Up to Python 3.11 it starts wherever an object is made, in native code too."""
    game, seen, thresholds = sh.Game(), [], gc.get_threshold()
    moves = sh.simulate(1, seed=1, max_plies=40, keep_moves=True).game(0).history

    def interfere(*_):
        seen.append(game.position)

    gc.callbacks.append(interfere)
    gc.set_threshold(1)
    try:
        for move in moves:
            game.play(move, "played")
            game.annotate("annotated")
            game.undo()
            game.redo()
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(interfere)
    assert [ply.path for ply in game.history] == [ply.path for ply in moves]
    assert set(seen) <= set(game.positions)
    assert_consistent(game)


def assert_consistent(game):
    positions = [game.start]
    for ply in game.history:
        assert ply.color == positions[-1].turn
        positions.append(positions[-1].play(ply))
    assert (game.positions, game.position) == (tuple(positions), positions[-1])
    assert game.truncated == (len(game.history) == game.max_plies)


def give_way(frame, *_):
    """A trace function that offers the other threads a turn at every line of `Game`."""
    if frame.f_code.co_filename != sh.Game.play.__code__.co_filename:
        return None
    time.sleep(0)
    return give_way


@pytest.mark.parametrize("rules", ["", "finish_chains"])
def test_no_mix_of_calls_corrupts_it(rules):
    game = sh.Game(rules=rules, max_plies=4)

    def use(seed):
        choose, plies = random.Random(seed).choice, []
        actions = [
            *[lambda: plies.append(game.play(choose(game.legal_moves())) and 1)] * 4,
            *[lambda: plies.append(game.undo() and -1)] * 2,
            lambda: plies.append(game.redo() and 1),
            lambda: game.annotate("note"),
            lambda: game.concede("red") if game.turn == "blue" else None,
            lambda: copies.append(game.copy()),
            lambda: pickles.append(pickle.dumps(game)),
            lambda: texts.append(sh.records.dumps(game)),
        ]
        sys.settrace(give_way)
        try:
            for _ in range(80):
                with suppress(sh.IllegalMoveError, IndexError):
                    choose(actions)()
        finally:
            sys.settrace(None)
        return sum(plies)

    copies, pickles, texts = [], [], []
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(use, range(4))) == len(game.history)
    for each in game, *copies, *map(pickle.loads, pickles), *sh.records.loads("\n".join(texts)):
        assert_consistent(each)
