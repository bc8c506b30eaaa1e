"""`sh.perft.count`: merged positions, parts and checkpoints."""

import json
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import sternhalma as sh
from support import cli
from support.cluster import local_cluster, running, wait_until, worker
from support.perft import shipped_suite

START = sh.Position.start()
PERFT_6 = 87_946_884
SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "perft-1.json"


def done(path):
    counts = json.loads(path.read_text())["counts"]
    return [count is not None for count in counts]


def test_merging_changes_no_count_of_the_suite():
    for number, (name, position, counts) in enumerate(shipped_suite()):
        depth = max(counts) + (counts[max(counts)] < 20_000)
        split = number % (min(depth, 3) + 1)
        found = sh.perft.count(position, depth, split=split, parts=1 + number % 3, threads=1)
        assert found == position.perft(depth), name


@pytest.mark.parametrize(
    "fen",
    [
        "1/2/3/4/13/6B5/6B4/3B6/9/10/5R5/6R5/6R6/4/3/2/1 B diamond25",
        "1/2/3/4/13/5P6/5R5/10/2G6/10/5R5/12/13/4/3/2/1 R camp3,star37",
        "1/2/3/4/13/12/3G3P3/10/9/10/5R5/12/13/4/3/2/1 G camp1,play_on,star37",
        "1/2/3/4/6R6/5B6/5B5/10/9/10/5R5/6R5/6B6/4/3/2/1 R anti_block,diamond25,play_on",
        "1/2/3/4/13/6B5/11/10/2Y3P2/10/11/5R6/13/4/3/2/1 R camp1,pairs,star37",
    ],
)
def test_wins_and_places_deep_in_the_tree(fen):
    position = sh.Position.from_fen(fen)
    expected = position.perft(8, hash_mb=8)
    for split in None, 0, 8:
        assert sh.perft.count(position, 8, split=split, parts=3) == expected


@pytest.mark.parametrize("settings", [{}, {"split": 1, "parts": 5, "hash_mb": 1}, {"parts": 1}])
def test_the_split_and_the_table_change_nothing(settings):
    assert sh.perft.count(START, 7, **settings) == 2_774_031_156


def test_depth_0_and_a_finished_game():
    won = sh.Position.from_pieces({"red": ["q1"], "blue": ["i5"]})
    assert [sh.perft.count(won, depth) for depth in (0, 1, 9)] == [1, 0, 0]


def test_a_count_beyond_64_bits_is_exact():
    position = sh.Position.from_pieces({"red": ["h4", "h5", "i5"]}, rules="diamond25")
    layer, children = Counter([position]), {}
    for _ in range(20):
        layer, parents = Counter(), layer
        for parent, paths in parents.items():
            if parent not in children:
                children[parent] = [parent.play(move) for move in parent.legal_moves()]
            for child in children[parent]:
                layer[child] += paths
    assert layer.total() > 2**64
    assert sh.perft.count(position, 20, split=0) == layer.total()
    report = cli.run("perft", 20, "--fen", position.fen(), "--parts", 2, "--json").json()
    assert report["leaves"] == layer.total()


def test_an_interrupted_count_does_only_the_rest(tmp_path):
    path, told = tmp_path / "count.json", []

    def interrupt(parts, total):
        if parts == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sh.perft.count(START, 6, checkpoint=path, parts=8, progress=interrupt)
    assert done(path).count(True) == 3
    with ThreadPoolExecutor(2) as pool:
        settings = {"executor": pool, "progress": lambda *call: told.append(call)}
        assert sh.perft.count(START, 6, checkpoint=path, **settings) == PERFT_6
    assert told == [(parts, 8) for parts in range(3, 9)]
    assert sh.perft.count(START, 6, checkpoint=path, progress=pytest.fail) == PERFT_6


def test_a_killed_count_keeps_the_parts_that_were_done_while_another_was_under_way(tmp_path):
    code = """if True:
        import itertools, sys, sternhalma as sh
        from concurrent.futures import Future, ThreadPoolExecutor
        jobs = itertools.count()
        class Stalling(ThreadPoolExecutor):
            def submit(self, *job):
                return super().submit(*job) if next(jobs) < 3 else Future()
        settings = {"checkpoint": sys.argv[1], "parts": 8, "executor": Stalling(1)}
        sh.perft.count(sh.Position.start(), 6, **settings)
    """
    path = tmp_path / "count.json"
    with running([sys.executable, "-c", code, path], tmp_path) as count:
        wait_until(lambda: path.exists() and done(path) == [True] * 3 + [False] * 5)
        count.kill()
    assert cli.run("perft", 6, "--checkpoint", path, "--json").json()["leaves"] == PERFT_6


def test_the_file_is_not_written_for_every_part(tmp_path, monkeypatch):
    path, stored = tmp_path / "count.json", set()
    monkeypatch.setattr(time, "monotonic", lambda: 0.0)
    settings = {"split": 2, "parts": 100, "progress": lambda *_: stored.add(path.read_text())}
    assert sh.perft.count(START, 4, checkpoint=path, **settings) == 115_600
    assert (len(stored), all(done(path))) == (1, True)


def test_no_changed_bit_gives_another_count(tmp_path):
    path = tmp_path / "count.json"
    sh.perft.count(START, 4, checkpoint=path, parts=8)
    whole = path.read_bytes()
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 3
        path.write_bytes(damaged)
        with suppress(sh.SetupError):
            assert sh.perft.count(START, 4, checkpoint=path) == 115_600


@pytest.mark.parametrize("version", [1, 2])
def test_the_stored_checkpoint_is_resumed(tmp_path, version):
    """Its parts have to be the same stretches of the same positions as when it was written."""
    path = Path(shutil.copy(SAMPLE.with_name(f"perft-{version}.json"), tmp_path))
    assert set(done(path)) == {True, False}
    assert sh.perft.count(START, 6, checkpoint=path) == PERFT_6


@pytest.mark.parametrize(
    ("changes", "arguments", "cause"),
    [
        ({}, ["--parts", 3], "parts is 8 there and 3 here"),
        ({}, ["--players", 3], "fen is"),
        ({"depth": 5}, [], "depth is 5 there and 6 here"),
        ({"positions": 7}, [], "positions is 7 there"),
        ({"version": 3}, [], "has version 3"),
        ({"version": 2}, [], "its checksum is wrong"),
        ({"format": "other"}, [], "not the checkpoint"),
        ({"counts": [1.5, None]}, [], "damaged"),
        ({"counts": []}, [], "damaged"),
        ({"counts": [2**128, None]}, [], "damaged"),
        ({"split": "3"}, [], "damaged"),
        ({"fen": f"\x1b[2J{START.fen()}"}, [], "damaged"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, changes, arguments, cause):
    path, text = tmp_path / "count.json", json.dumps(json.loads(SAMPLE.read_text()) | changes)
    path.write_text(text)
    assert cause in cli.run("perft", 6, "--checkpoint", path, *arguments).refusal()
    assert path.read_text() == text


def test_a_count_on_a_cluster(tmp_path):
    path = tmp_path / "count.json"
    with local_cluster(tmp_path) as cluster, worker(cluster.scheduler_address, tmp_path):
        options = ["--scheduler", cluster.scheduler_address, "--checkpoint", path, "--parts", 6]
        assert cli.run("perft", 6, *options, "--json").json()["leaves"] == PERFT_6
        assert cluster.scheduler.n_tasks == 6
    assert done(path) == [True] * 6
