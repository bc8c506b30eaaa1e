"""One run at a time writes to a folder."""

import os
import signal
import subprocess
import sys

import pytest

import sternhalma as sh
from sternhalma import datasets
from support import cli
from support.datasets import contents

SETTINGS = {"games": 4, "seed": 1, "max_plies": 4, "shard_size": 2}


def assert_refused(folder):
    before = sorted(folder.rglob("*"))
    assert "another run is writing" in cli.run("simulate", 4, "--out", folder).refusal()
    with pytest.raises(datasets.DatasetError, match="another run is writing"):
        datasets.write(folder, sh.Game())
    assert sorted(folder.rglob("*")) == before


def test_a_second_run_is_refused_during_generate(tmp_path):
    datasets.generate(tmp_path, **SETTINGS, progress=lambda *_: assert_refused(tmp_path))
    assert len(list(datasets.read(tmp_path))) == 4


def test_a_second_run_is_refused_during_write(tmp_path):
    def games():
        yield sh.Game()
        assert_refused(tmp_path / "new")
        yield sh.Game()

    assert datasets.write(tmp_path / "new", games(), shard_size=1) == 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_killed_run_leaves_no_lock_even_if_a_forked_worker_lives_on(tmp_path):
    code = """if True:
        import os, sys, sternhalma as sh
        def games():
            yield sh.Game()
            if os.fork() == 0:
                print("forked", flush=True)
            sys.stdin.read()
            os._exit(0)
        sh.datasets.write(sys.argv[1], games(), shard_size=1)
    """
    folder, pipe = tmp_path / "games", subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", code, folder], stdin=pipe, stdout=pipe) as run:
        assert run.stdout.readline() == b"forked\n"
        assert_refused(folder)
        run.kill()
        assert run.wait() == -signal.SIGKILL
        datasets.generate(folder, **SETTINGS)
    datasets.generate(tmp_path / "undisturbed", **SETTINGS)
    assert contents(folder) == contents(tmp_path / "undisturbed")
