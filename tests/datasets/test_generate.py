"""Simulating into a folder: the same games however it is split, resumed or refused."""

import json
import multiprocessing
import shutil
import subprocess
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

import sternhalma as sh
from sternhalma import datasets
from sternhalma.datasets import _generate
from support import cli, vectors
from support.datasets import contents

SETTINGS = {"games": 23, "seed": 5, "max_plies": 115, "shard_size": 4}


def generate(folder, **changes):
    return datasets.generate(folder, **SETTINGS | changes)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    generate(folder)
    return contents(folder)


@pytest.mark.parametrize(
    "settings",
    [
        {"max_plies": 115},
        {"players": 6, "rules": "anti_block", "first_game": 2**40},
        {"players": 3, "agents": ["random", "greedy", "greedy:noise=0.1"], "max_plies": 30},
        {"start": sh.Position.from_pieces({"green": ["i5"]}), "max_plies": None},
        {"start": sh.Position.from_pieces({"red": ["q1"], "blue": ["i5"]})},
    ],
)
@pytest.mark.parametrize("shard_size", [2, 100])
def test_the_games_are_those_of_simulate(tmp_path, settings, shard_size):
    played = datasets.generate(tmp_path, 7, seed=2**64 - 1, shard_size=shard_size, **settings)
    result = sh.simulate(7, seed=2**64 - 1, keep_moves=True, **settings)
    assert list(datasets.read(tmp_path)) == [result.game(index) for index in range(7)]
    assert played == (7, result.plies.sum())
    numbers = pq.read_table(tmp_path)["game"].to_pylist()
    assert numbers == [result.first_game + index for index in range(7)]


def test_the_manifest_and_each_shard_hold_the_settings(tmp_path):
    generate(tmp_path, agents="Greedy")
    simulation = {
        "release": sh.__version__,
        "fen": sh.Position.start().fen(),
        "agents": ["greedy", "greedy"],
        "seed": 5,
        "max_plies": 115,
    }
    header = {"format": 1, "simulation": simulation}
    sizes = {"games": 23, "shard_size": 4, "first_game": 0}
    assert json.loads((tmp_path / "_dataset.json").read_text()) == header | sizes
    metadata = pq.read_metadata(tmp_path / "games-000005.parquet").metadata
    assert json.loads(metadata[b"sternhalma"]) == header


@pytest.mark.parametrize(
    "pool",
    [
        ThreadPoolExecutor,
        lambda size: ProcessPoolExecutor(size, multiprocessing.get_context("spawn")),
    ],
    ids=["threads", "processes"],
)
def test_an_executor_writes_the_same_bytes(tmp_path, whole, pool):
    with pool(2) as executor:
        generate(tmp_path, executor=executor, max_pending=3)
    assert contents(tmp_path) == whole


class Immediate(Executor):
    """Runs each job as it is submitted. One job may fail, and those after it then never start."""

    def __init__(self, failing=None):
        self.jobs, self.failing = [], failing

    def submit(self, function, *arguments):
        job = Future()
        if len(self.jobs) == self.failing:
            job.set_exception(RuntimeError("the worker broke"))
        elif self.failing is None or len(self.jobs) < self.failing:
            job.set_result(function(*arguments))
        self.jobs.append(job)
        return job


def test_no_more_shards_are_held_than_max_pending(tmp_path):
    executor, held = Immediate(), []

    def progress(*_):
        held.append(len(executor.jobs) - len(list(tmp_path.glob("*.parquet"))))

    generate(tmp_path, executor=executor, max_pending=2, progress=progress)
    assert (len(executor.jobs), max(held)) == (6, 1)


def test_a_failed_job_keeps_what_was_finished_and_cancels_the_rest(tmp_path, whole):
    executor = Immediate(failing=2)
    with pytest.raises(RuntimeError, match="the worker broke"):
        generate(tmp_path, executor=executor)
    assert [job.cancelled() for job in executor.jobs] == [False] * 3 + [True] * 3
    assert generate(tmp_path).games == 23 - 8
    assert contents(tmp_path) == whole


def test_the_command_completes_a_run_that_was_killed_in_mid_write(tmp_path, whole):
    command = ["simulate", 23, "--seed=5", "--max-plies=115", "--shard-size=4", "--out", tmp_path]
    dies_in_the_third_shard = """if True:
        import os, signal, sys
        from sternhalma import _cli
        files = iter(range(3))
        def fsync(descriptor):
            if next(files, None) is None:
                os.ftruncate(descriptor, 100)
                os.kill(os.getpid(), signal.SIGKILL)
        os.fsync = fsync
        _cli.run(sys.argv[1:])
    """
    killed = subprocess.run([sys.executable, "-c", dies_in_the_third_shard, *map(str, command)])
    assert killed.returncode == -9
    left = contents(tmp_path)
    assert sum(name.endswith(".tmp") for name in left) == 1
    assert all(left[name] == whole[name] for name in left.keys() & whole.keys())
    with pytest.raises(datasets.DatasetError, match="lacks 4 of its 6 shards, from games-000002"):
        datasets.read(tmp_path)
    report = cli.run(*command, "--json").json()
    assert (report["games"], report["played"]["games"]) == (23, 15)
    assert contents(tmp_path) == whole


def test_a_run_without_a_seed_takes_the_folders(tmp_path):
    first, second = tmp_path / "first", tmp_path / "deep" / "second"
    generate(first, seed=None), generate(second, seed=None)
    before, seen = contents(first), []
    assert before["games-000000.parquet"] != contents(second)["games-000000.parquet"]
    (first / "games-000005.parquet").unlink()
    assert generate(first, seed=None, progress=lambda *done: seen.append(done)).games == 3
    assert contents(first) == before
    assert (seen[0], seen[-1]) == ((20, 23), (23, 23))


def test_other_spellings_and_threads_are_the_same_settings(tmp_path):
    generate(tmp_path)
    same = {"agents": ["greedy", "greedy:noise=0"], "start": sh.Position.start(), "threads": 1}
    assert generate(tmp_path, **same) == (0, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 6}, "seed is 5 there and 6 here"),
        ({"games": 24}, "games is 23 there and 24 here"),
        ({"shard_size": 5}, "shard_size is 4"),
        ({"first_game": 1}, "first_game is 0"),
        ({"max_plies": None}, "max_plies is 115"),
        ({"agents": ["greedy", "random"]}, "agents is"),
        ({"players": 3}, "fen is"),
        ({"rules": "anti_block"}, "anti_block here"),
    ],
)
def test_other_settings_are_refused(tmp_path, change, message):
    generate(tmp_path)
    (tmp_path / "games-000001.parquet").unlink()
    before = contents(tmp_path)
    with pytest.raises(datasets.DatasetError, match=message):
        generate(tmp_path, **change)
    assert contents(tmp_path) == before


def test_another_release_is_refused_here_and_on_a_worker(tmp_path, monkeypatch):
    def upgrade(*_):
        monkeypatch.setattr(_generate, "VERSION", "99.0")

    with pytest.raises(datasets.DatasetError, match=r"a worker has Sternhalma 99\.0"):
        generate(tmp_path, executor=Immediate(), progress=upgrade)
    with pytest.raises(datasets.DatasetError, match=r"release is \S+ there and 99\.0 here"):
        generate(tmp_path)
    assert list(contents(tmp_path)) == ["_dataset.json"]


def test_a_folder_of_another_release_is_taken_only_if_it_is_complete(tmp_path):
    folder = shutil.copytree(vectors.DATA / "formats/dataset-1/simulated", tmp_path / "folder")
    before = contents(folder)
    assert datasets.generate(folder, 3, shard_size=2, max_plies=115) == (0, 0)
    assert contents(folder) == before
    (folder / "games-000001.parquet").unlink()
    with pytest.raises(datasets.DatasetError, match=r"release is 0\.1\.0 there"):
        datasets.generate(folder, 3, shard_size=2, max_plies=115)


def test_a_run_does_not_go_on_from_a_damaged_shard(tmp_path):
    generate(tmp_path)
    shard = tmp_path / "games-000001.parquet"
    moves = pq.read_metadata(shard).row_group(0).column(6)
    assert moves.path_in_schema == "moves"
    damaged = bytearray(shard.read_bytes())
    damaged[moves.data_page_offset + moves.total_compressed_size - 1] ^= 1
    shard.write_bytes(damaged)
    with pytest.raises(datasets.DatasetError, match=r"games-000001\.parquet is damaged"):
        generate(tmp_path)


def test_of_two_runs_that_claim_a_folder_together_one_stops(tmp_path):
    folder, rival = tmp_path / "folder", tmp_path / "rival"
    generate(rival, seed=6)

    def rival_claims_it(*_):
        (folder / "_dataset.json").write_bytes((rival / "_dataset.json").read_bytes())

    with pytest.raises(datasets.DatasetError, match="seed is 6 there"):
        generate(folder, progress=rival_claims_it)
    assert list(contents(folder)) == ["_dataset.json"]


def test_a_place_that_is_taken_is_refused(tmp_path):
    datasets.write(tmp_path / "written", [sh.Game()])
    (tmp_path / "mine.parquet").write_text("mine")
    for place, message in (
        ("written", "a dataset"),
        ("", "Parquet files"),
        ("mine.parquet", "a file"),
    ):
        with pytest.raises(datasets.DatasetError, match=message):
            generate(tmp_path / place)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.parquet", "written"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"games": -1}, "games must be"),
        ({"games": 10**15}, "at most 1,000,000 shards"),
        ({"first_game": 2**63 - 5}, "first_game must be"),
        ({"shard_size": 0}, "shard_size must be"),
        ({"agents": "clever"}, "'clever' is not an agent"),
        ({"threads": 0}, "threads must be"),
        ({"seed": -1}, "seed must be"),
        ({"max_pending": 0}, "max_pending must be"),
        ({"executor": "tcp://127.0.0.1"}, "executor must be"),
    ],
)
def test_bad_settings_leave_no_folder(tmp_path, change, message):
    with pytest.raises(sh.SetupError, match=message):
        generate(tmp_path / "new", **change)
    assert not (tmp_path / "new").exists()
