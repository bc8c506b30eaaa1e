"""Commands that are told to stop, lose their terminal, or are killed."""

import _thread
import io
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import sternhalma as sh
from support import cli
from support.server import Server, wait_for
from support.ugi import mock

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
ENDLESS_MATCH = "match", "greedy", "random", "--games=1000000", "--max-plies=20", "--seed=1"

# The command stalls with a temporary file open, at the write whose number is the first argument.
STALLING = """
import itertools, os, sys, time
from sternhalma import _cli
writes, stalled = itertools.count(1), int(sys.argv.pop(1))
def fsync(_):
    if next(writes) == stalled:
        print("stalled", file=sys.stderr, flush=True)
        time.sleep(60)
os.fsync = fsync
_cli.main()
"""


@contextmanager
def running(command, hangup="SIG_DFL", terminal=None, **options):
    def prepare():
        signal.signal(signal.SIGHUP, getattr(signal, hangup))
        if terminal:
            os.login_tty(terminal)

    with subprocess.Popen(command, preexec_fn=prepare, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def has_grown(path, size=2000):
    return lambda: path.exists() and path.stat().st_size > size


def rounds(path):
    return [game.tags["Round"] for game in sh.records.read(path)]


def assert_whole_rounds(path):
    found = rounds(path)
    assert found == [f"{n + 1}.{seat}" for n in range(max(2, len(found) // 2)) for seat in (1, 2)]


@posix_only
@pytest.mark.parametrize(
    ("arguments", "write", "left", "name"),
    [
        ("convert in.ccn out.ccn.gz", 1, [], "SIGTERM"),
        ("convert in.ccn out.ccn", 1, [], "SIGHUP"),
        ("convert in.ccn folder", 1, [], "SIGHUP"),
        ("simulate 2 --out folder", 2, ["_dataset.json", "folder"], "SIGTERM"),
        ("play greedy greedy --out out.ccn", 2, ["out.ccn"], "SIGHUP"),
    ],
)
def test_a_signal_leaves_no_temporary_file(tmp_path, arguments, write, left, name):
    sh.records.write(tmp_path / "in.ccn", sh.Game())
    command = [sys.executable, "-c", STALLING, str(write), *arguments.split()]
    with running(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"stalled\n"
        assert list(tmp_path.rglob(".*.tmp"))
        for _ in range(2):
            process.send_signal(getattr(signal, name))
        assert (process.wait(60), process.stderr.read()) == (-getattr(signal, name), b"")
    assert sorted(path.name for path in tmp_path.rglob("*")) == sorted([*left, "in.ccn"])


@posix_only
def test_a_match_whose_terminal_is_closed_keeps_its_games(tmp_path):
    out, (window, terminal) = tmp_path / "games.ccn", os.openpty()
    with running([*cli.COMMAND, *ENDLESS_MATCH, "--out", out], terminal=terminal) as match:
        os.close(terminal)
        wait_for(lambda: os.read(window, 2**16) and has_grown(out)())
        os.close(window)
        assert match.wait(60) == 130
    assert_whole_rounds(out)
    assert list(tmp_path.iterdir()) == [out]


@posix_only
@pytest.mark.parametrize("name", ["games.ccn", "games.jsonl.gz"])
def test_a_match_outlives_an_ignored_hangup_and_its_games_outlive_a_kill(tmp_path, name):
    out = tmp_path / name
    with running([*cli.COMMAND, *ENDLESS_MATCH, "--out", out], hangup="SIG_IGN") as match:
        wait_for(has_grown(out))
        match.send_signal(signal.SIGHUP)
        wait_for(has_grown(out, out.stat().st_size + 10_000))
        # A stop takes effect between writes, while a kill can cut one short.
        match.send_signal(signal.SIGSTOP)
        os.waitpid(match.pid, os.WUNTRACED)
        match.kill()
    assert_whole_rounds(out)
    assert set(tmp_path.iterdir()) - {tmp_path / f".{name}.lock"} == {out}


@posix_only
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_the_server_closes_its_database(tmp_path, name):
    number = getattr(signal, name)
    inherited = signal.signal(number, signal.SIG_DFL)
    try:
        server = Server(tmp_path / "games.db").start()
    finally:
        signal.signal(number, inherited)
    try:
        assert server.http.post("/v1/games", json={}).status_code == 201
        assert (tmp_path / "games.db-wal").exists()
    finally:
        status = server.stop(number)
    # Before 0.29, uvicorn does not pass the signal on.
    assert status in (0, -signal.SIGTERM)
    assert "Traceback" not in server.log()
    assert not (tmp_path / "games.db-wal").exists()


@pytest.mark.parametrize("waiter", ["datasets", "match", "ugi"])
def test_ctrl_c_is_heard_where_it_does_not_break_a_wait(tmp_path, monkeypatch, waiter):
    """`interrupt_main` is Ctrl-C as on Windows: it sets a flag, and wakes nobody."""

    def interrupt():
        if once.acquire(blocking=False):
            timer.start()

    def note(line):
        if line.startswith("1 < go"):
            # A second game would show that the first was left to time out.
            waits.append(len(waits) < 2)
            interrupt()

    def stuck_shard(*_):
        interrupt()
        waits.append(interrupted.wait(20))

    def stuck_search(*_, stop, **__):
        interrupt()
        waits.append(stop.wait(20))
        raise sh.SetupError("stopped")

    monkeypatch.setattr("sternhalma.datasets._generate._play", stuck_shard)
    monkeypatch.setattr(sh.Engine, "analyze", stuck_search)
    generate, run, serve, waits = sh.datasets.generate, sh.match.run, sh.ugi.serve, []
    once, interrupted, pool = threading.Lock(), threading.Event(), ThreadPoolExecutor(1)
    # The delay lets the caller reach its wait. The test passes however long that takes.
    timer = threading.Timer(0.1, _thread.interrupt_main)
    call = {
        "datasets": lambda: generate(tmp_path, 1, executor=pool),
        "match": lambda: run([mock("hang"), "greedy"], 4, jobs=2, depth=1, timeout=20, log=note),
        "ugi": lambda: serve(io.BytesIO(b"go depth 9\n"), io.BytesIO()),
    }[waiter]
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        interrupted.set()
        pool.shutdown()
        signal.signal(signal.SIGINT, inherited)
    assert all(waits)
