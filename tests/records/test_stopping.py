"""`poll` can stop a reader wherever it may spend time."""

import itertools

import pytest

import sternhalma as sh
from sternhalma import records
from support.records import CLEAN, played


def polls(text):
    count = itertools.count()
    records.loads(text, poll=count.__next__, on_error=lambda _: None)
    return next(count)


@pytest.mark.parametrize("format", ["ccn", "jsonl"])
def test_each_move_that_may_be_slow_is_polled(format):
    game = played(1, 40, rules="finish_chains")
    game.annotate("kept", 7)
    text = records.dumps(game, format=format)
    assert polls(text) >= 40
    assert records.loads(text, poll=lambda: None) == [game]


@pytest.mark.parametrize("part", ["\n", "a title\n", "c2-e8 * ", "c2-e9 * ", "{\n}"])
def test_so_is_each_line_and_each_game(part):
    assert polls(CLEAN + part * 100) >= 100


@pytest.mark.parametrize(
    "text", ['[Rules "finish_chains,play_on"]\nd1-e5 n1-m5\n\nd4-e9', "c2-e8 o3-m9\nc2-e8"]
)
def test_what_it_raises_is_never_taken_for_a_fault_of_the_record(text):
    def poll():
        if not next(left):
            raise sh.SetupError("enough")

    for calls in range(polls(text)):
        left, errors = itertools.count(calls, -1), []
        with pytest.raises(sh.SetupError, match="enough"):
            records.loads(text, poll=poll, on_error=errors.append)
        assert errors == []


def test_it_must_be_a_function():
    with pytest.raises(sh.SetupError, match="poll must be a function"):
        records.loads(CLEAN, poll=1)
