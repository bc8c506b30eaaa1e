"""Stopping inside one position under `finish_chains`. The latency is a benchmark's to show."""

import threading

import pytest

import sternhalma as sh
from support.positions import SLOWEST_FEN

SLOW = sh.Position.from_fen(SLOWEST_FEN)


@pytest.fixture(scope="module")
def legal():
    return set(SLOW.legal_moves())


def stopped():
    stop = threading.Event()
    stop.set()
    return stop


@pytest.mark.parametrize("limit", [{"stop": stopped()}, {"time": 1e-9}], ids=["stop", "time"])
def test_a_search_gives_up_the_list_and_still_has_legal_moves(legal, limit):
    engine = sh.Engine(1)
    assert engine.search(SLOW, **limit).move in legal
    found = {result.move for result in engine.analyze(SLOW, lines=999, **limit)}
    assert set() < found < legal


def test_a_move_that_the_cut_list_lacks_can_still_be_asked_for(legal):
    found = {result.move for result in sh.Engine(1).analyze(SLOW, lines=999, stop=stopped())}
    move = min(legal - found)
    assert sh.Engine(1).search(SLOW, moves=[move], stop=stopped()).move == move


def test_a_stopped_perft_leaves_no_trace(legal):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        SLOW.perft(2, hash_mb=1, progress=interrupt)
    assert SLOW.perft(1) == len(legal)
