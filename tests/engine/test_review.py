"""`Engine.search(moves=)` and `Engine.review`."""

import pickle
import threading

import pytest

import sternhalma as sh
from support.vectors import DATA

WIN_IN_ONE = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]})
SEATINGS = [
    (2, ""),
    (3, "camp15"),
    (4, "anti_block,star73"),
    (6, "play_on,star73"),
    (2, "diamond49,target_lock"),
]


def longest_retreat(position):
    target = sh.board.target(position.turn, position.rules)

    def way(hole):
        return sum(sh.board.distance(hole, each) for each in target)

    return max(position.legal_moves(), key=lambda move: way(move.destination) - way(move.origin))


def with_blunders(players, rules):
    """A game of good play, and the plies at which a piece was sent far back instead."""
    game, engine, planted = sh.Game(players, rules, max_plies=300), sh.Engine(1), []
    while not game.is_over:
        index = len(game.history)
        if index in (10, 21, 32) and game.turn not in game.places:
            planted.append(index)
            game.play(longest_retreat(game.position))
        else:
            game.play(engine.search(game, nodes=30_000, seed=1).move)
    return game, planted


@pytest.mark.parametrize("players", [2, 3, 6])
def test_a_search_keeps_to_the_given_moves_even_to_bad_ones(players):
    game = sh.Game(players)
    game.play("c2-e8")
    for _ in range(players - 1):
        game.play(game.legal_moves()[0])
    free = sh.Engine().search(game, depth=3)
    back = sh.Engine().search(game, depth=3, moves=["e8-c2"])
    assert (str(back.move), back.pv[0]) == ("e8-c2", back.move)
    assert back.score < free.score - 50
    either = sh.Engine().search(game, depth=3, moves=iter([("e8", "c2"), free.move]))
    assert either.move == free.move


def test_a_win_that_is_left_out_is_not_played():
    result = sh.Engine().search(WIN_IN_ONE, depth=2, moves=["m5-l4", "m5-l5"])
    assert str(result.move) in ("m5-l4", "m5-l5")
    assert result.win_in != 1


@pytest.mark.parametrize(
    ("moves", "error", "message"),
    [
        ([], sh.SetupError, "moves is empty"),
        ("c2-e8", sh.SetupError, "a list of moves"),
        (5, sh.SetupError, "a list of moves"),
        (["c2-e8", "a1-i5"], sh.IllegalMoveError, "a1-i5"),
        (["zz"], sh.NotationError, "zz"),
    ],
)
def test_bad_moves_are_refused(moves, error, message):
    with pytest.raises(error, match=message):
        sh.Engine().search(sh.Game(), depth=1, moves=moves)


@pytest.mark.parametrize(("players", "rules"), SEATINGS)
def test_planted_blunders_lose_and_good_moves_do_not(players, rules):
    game, planted = with_blunders(players, rules)
    reviews = sh.Engine().review(game, nodes=30_000)
    assert tuple(review.ply for review in reviews) == game.history
    losses = [review.loss for review in reviews]
    others = [loss for index, loss in enumerate(losses) if index not in planted]
    assert max(others) <= 100
    assert sum(others) / len(others) < 10
    assert min(losses[index] for index in planted) > 50
    for position, review in zip(game.positions, reviews, strict=False):
        assert position.is_legal(review.best)
        assert review.loss >= 0
        assert (review.loss == 0) == (review.best == review.ply.move)


def test_the_lead_changes_hands_with_a_blunder():
    game, [first, *_] = with_blunders(2, "")
    before, blunder, reply = sh.Engine().review(game, depth=4)[first - 1 : first + 2]
    assert reply.lead - before.lead > blunder.loss / 2 > 25
    assert abs(blunder.lead + reply.lead) < 100


def test_a_missed_win_loses_and_a_conceded_game_is_reviewed():
    game = sh.Game(start=WIN_IN_ONE)
    game.play("m5-l5")
    game.concede("red")
    [review] = sh.Engine().review(game)
    assert WIN_IN_ONE.play(review.best).winner == "red"
    assert review.loss >= 100
    assert pickle.loads(pickle.dumps(review)) == review


def test_a_pickled_review_of_version_1_opens():
    review = pickle.loads((DATA / "formats" / "review-v1.pkl").read_bytes())
    assert review == sh.PlyReview(sh.Ply("red", "c2-e8", "mine"), sh.Move.parse("d4-e8"), 49, -25)


def test_progress_counts_plies_and_a_stop_keeps_those_that_are_done():
    game = sh.simulate(1, agents="greedy", seed=1, max_plies=12, keep_moves=True).game(0)
    stop, calls = threading.Event(), []

    def note(done, total):
        calls.append((done, total))
        if done == 3:
            stop.set()

    partial = sh.Engine().review(game, depth=3, stop=stop, progress=note)
    assert calls == [(1, 12), (2, 12), (3, 12)]
    assert partial == sh.Engine().review(game, depth=3)[:3]
    assert len(sh.Engine().review(game, time=0.001)) == 12


def test_only_a_game_is_reviewed():
    assert sh.Engine().review(sh.Game()) == []
    with pytest.raises(sh.SetupError, match="review takes a Game"):
        sh.Engine().review(WIN_IN_ONE)
    with pytest.raises(sh.SetupError, match="progress must be a function"):
        sh.Engine().review(sh.Game(), progress=1)
