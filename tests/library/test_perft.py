import pytest

import sternhalma as sh
from support import vectors

ROWS = vectors.load("standard.jsonl")[::9] + vectors.load("house-rules.jsonl")[::9]
ROWS += vectors.load("variants.jsonl")
START = sh.Position.start()


@pytest.mark.parametrize(("threads", "hash_mb"), [(3, 0), (1, 1), (4, 1)])
def test_threads_and_the_table_change_no_count(threads, hash_mb):
    for row in ROWS:
        position = sh.Position.from_fen(row["fen"])
        assert position.perft(len(row["perft"]), threads, hash_mb) == row["perft"][-1]


@pytest.mark.parametrize("hash_mb", [0, 1])
def test_depth_7_from_the_start(hash_mb):
    assert START.perft(7, hash_mb=hash_mb) == 2_774_031_156


def test_the_table_tells_depths_apart():
    # A lone piece meets the same position at many depths.
    lone = sh.Position.from_pieces({"red": ["i5"]})
    assert lone.perft(8, hash_mb=1) == lone.perft(8)


def test_the_table_tells_places_apart():
    # A colour keeps its place when the piece that filled its target leaves again.
    pieces = {"red": ["m7", "e7"], "green": ["l6"], "purple": ["k7"]}
    position = sh.Position.from_pieces(pieces, "purple", "anti_block,play_on,star37")
    assert position.play("k7-l7").places == ("red",)
    assert position.perft(8, threads=2, hash_mb=1) == position.perft(8, threads=1)


def test_divide_splits_perft_by_the_first_move():
    split = START.divide(5)
    assert list(split) == START.legal_moves()
    assert split == {move: START.play(move).perft(4) for move in split}


def test_progress_ends_complete():
    reports = []
    START.perft(5, progress=lambda *parts: reports.append(parts))
    assert reports[-1][0] == reports[-1][1] > 0


def test_a_count_past_64_bits_is_refused():
    pair = sh.Position.from_pieces({"red": ["i4", "i6"]})
    with pytest.raises(sh.SetupError, match="64 bits"):
        pair.perft(20, hash_mb=16)


@pytest.mark.parametrize("name", ["depth", "threads", "hash_mb"])
@pytest.mark.parametrize("value", [-1, 10**7, 10**30, 2.0, "3", True])
def test_absurd_settings_are_refused(name, value):
    with pytest.raises(sh.SetupError, match=f"{name} must be a whole number"):
        START.perft(**{"depth": 1, name: value})


def test_progress_must_be_callable():
    with pytest.raises(sh.SetupError, match="progress must be"):
        START.perft(1, progress=True)
