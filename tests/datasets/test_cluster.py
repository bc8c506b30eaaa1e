"""`--scheduler`, on a real Dask cluster on loopback."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dask
import pytest

import sternhalma as sh
from sternhalma import datasets
from support import cli
from support.cluster import ANY_LOOPBACK_PORT, local_cluster, running, wait_until, worker
from support.datasets import contents

COMMAND = ["simulate", 120, "--players=3", "--seed=9", "--shard-size=10"]

# A worker with this preload never finishes its first shard, so it surely dies with one in hand.
STALL = """
import pathlib, time
from sternhalma.datasets import _generate

def stall(*arguments, **settings):
    pathlib.Path("stalled").touch()
    time.sleep(120)

_generate.simulate = stall
"""


@pytest.fixture
def cluster(tmp_path):
    with local_cluster(tmp_path) as cluster:
        yield cluster


def test_the_data_equals_a_local_runs_although_a_worker_is_killed(cluster, tmp_path):
    local, remote = tmp_path / "local", tmp_path / "remote"
    expected = cli.run(*COMMAND, "--out", local, "--json").json()
    (tmp_path / "stall.py").write_text(STALL)

    def kill_in_mid_job(process):
        try:
            wait_until((tmp_path / "stalled").exists)
            wait_until(lambda: any(remote.glob("*.parquet")))
            assert contents(local).keys() - {path.name for path in remote.iterdir()}
        finally:
            process.kill()

    with (
        worker(cluster.scheduler_address, tmp_path),
        worker(cluster.scheduler_address, tmp_path, "--preload=stall.py") as doomed,
        ThreadPoolExecutor(1) as background,
    ):
        wait_until(lambda: len(cluster.scheduler.workers) == 2)
        killing = background.submit(kill_in_mid_job, doomed)
        address = cluster.scheduler_address
        report = cli.run(*COMMAND, "--out", remote, "--scheduler", address, "--json").json()
        killing.result()
        assert (doomed.wait(), len(cluster.scheduler.workers)) == (-9, 1)
    assert contents(remote) == contents(local)
    assert (report["seats"], report["plies"]) == (expected["seats"], expected["plies"])


def test_a_worker_without_the_library_is_named(cluster, tmp_path):
    (tmp_path / "bare.py").write_text("import sys; sys.modules['sternhalma'] = None")
    command = [*COMMAND, "--out", tmp_path / "games", "--scheduler", cluster.scheduler_address]
    with worker(cluster.scheduler_address, tmp_path, "--preload=bare.py"):
        wait_until(lambda: cluster.scheduler.workers)
        [address] = cluster.scheduler.workers
        assert f"the worker at {address} needs Sternhalma" in cli.run(*command).refusal()
    assert not (tmp_path / "games").exists()


def test_a_callable_travels_or_is_missed_by_name(cluster, tmp_path, monkeypatch):
    def local(batch):
        offsets, actions = batch.legal_actions()
        return actions[offsets[1:] - 1]

    settings = {"agents": [local, "greedy"], "seed": 1, "max_plies": 9, "shard_size": 10}
    address, here = cluster.scheduler_address, tmp_path / "here"
    datasets.generate(here, 20, **settings)
    (here / "only_here.py").write_text("def policy(batch): return batch.sample()")
    monkeypatch.setattr(sys, "path", [*sys.path, str(here)])
    with worker(address, tmp_path):
        datasets.generate(tmp_path / "there", 20, **settings, scheduler=address)
        command = [*COMMAND, "--agent=py:only_here:policy", "--out", tmp_path / "missed"]
        message = cli.run(*command, "--scheduler", address).refusal()
    assert "a worker cannot import an agent: No module named 'only_here'" in message
    for name, data in contents(tmp_path / "there").items():
        assert data == (here / name).read_bytes()


def test_a_killed_scheduler_gets_one_line_and_the_run_can_be_resumed(tmp_path):
    folder, note = tmp_path / "games", tmp_path / "scheduler.json"
    scheduler = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--host=127.0.0.1"]
    scheduler += ["--port=0", f"--dashboard-address={ANY_LOOPBACK_PORT}", "--no-dashboard"]
    arguments = ["simulate", "500", "--seed=9", "--max-plies=4", "--shard-size=1", "--out", folder]
    with running([*scheduler, "--idle-timeout=60", f"--scheduler-file={note}"], tmp_path) as doomed:
        wait_until(lambda: note.exists() and note.read_text().endswith("}"))
        address = json.loads(note.read_text())["address"]
        command = [*cli.COMMAND, *arguments, "--scheduler", address]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with worker(address, tmp_path), running(command, tmp_path, **pipes) as run:
            wait_until(lambda: any(folder.glob("*.parquet")))
            doomed.kill()
            printed = run.communicate(timeout=60)
    assert "scheduler was lost; repeat" in cli.Outcome(run.returncode, *printed).refusal()
    assert 0 < cli.run(*arguments, "--json").json()["played"]["games"] < 500
    expected = sh.simulate(500, seed=9, max_plies=4, keep_moves=True)
    assert list(datasets.read(folder)) == [expected.game(index) for index in range(500)]


def test_an_address_without_a_scheduler_is_refused(tmp_path):
    with (
        socket.socket() as unanswered,
        dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}),
    ):
        unanswered.bind(("127.0.0.1", 0))
        for address in f"127.0.0.1:{unanswered.getsockname()[1]}", "nonsense://127.0.0.1:0", "":
            outcome = cli.run(*COMMAND, "--out", tmp_path / "games", "--scheduler", address)
            assert "no Dask scheduler" in outcome.refusal()
    assert not (tmp_path / "games").exists()


@pytest.mark.parametrize("command", [[*COMMAND, "--out"], ["perft", 2, "--checkpoint"]], ids=str)
@pytest.mark.parametrize(("scheme", "is_required"), [("tls", False), ("tcp", True)])
def test_encryption_without_certificates_is_refused(tmp_path, command, scheme, is_required):
    with (
        socket.socket() as unanswered,
        dask.config.set({"distributed.comm.require-encryption": is_required}),
    ):
        unanswered.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{unanswered.getsockname()[1]}"
        assert "certificates" in cli.run(*command, tmp_path / "a", "--scheduler", address).refusal()
    assert not any(tmp_path.iterdir())
