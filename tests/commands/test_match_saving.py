"""The file of a match, while it is played and afterwards."""

import subprocess
import sys

import pytest

import sternhalma as sh
from support import cli
from support.ugi import mock

PAIR = ["greedy", "random"]
SHORT = {"max_plies": 20, "seed": 1}


@pytest.mark.parametrize("name", ["a.ccn", "a.jsonl", "a.ccn.gz", "a.JSONL.GZ"])
def test_each_opening_is_stored_at_once_and_the_end_is_an_ordinary_record(tmp_path, name):
    out, stored = tmp_path / name, []

    def progress(*_):
        stored.append(len(list(sh.records.read(out))))

    sh.match.run(PAIR, 6, **SHORT, out=out, progress=progress)
    assert stored == [2, 4, 6]
    sh.records.write(twin := tmp_path / f"twin-{name}", sh.records.read(out))
    assert out.read_bytes() == twin.read_bytes()


@pytest.mark.parametrize("old", [None, "mine"])
def test_nothing_is_touched_before_an_opening_is_finished(tmp_path, old):
    def files():
        return [path.read_text() for path in tmp_path.glob("[!.]*")]

    def interrupt(line):
        if line.startswith("1 < go"):
            assert files() == before
            raise KeyboardInterrupt

    out = tmp_path / "games.ccn"
    if old:
        out.write_text(old)
    before, settings = files(), {"force": True, "log": interrupt, "handle_signals": True}
    assert sh.match.run([mock(), "greedy"], out=out, **settings).games == 0
    assert files() == [old or ""]


@pytest.mark.parametrize(
    ("name", "cause"), [("absent/games.ccn", "No such file"), ("games.txt", "which format")]
)
def test_a_bad_file_is_refused_before_any_game(tmp_path, name, cause):
    traffic = []
    with pytest.raises((OSError, sh.SetupError), match=cause):
        sh.match.run([mock(), "greedy"], out=tmp_path / name, log=traffic.append)
    assert "1 < uginewgame" not in traffic


def test_an_opening_that_does_not_fit_is_taken_back(tmp_path):
    resource, out = pytest.importorskip("resource"), tmp_path / "games.ccn"
    done = subprocess.run(
        [sys.executable, "-B", "-m", "sternhalma", "match", *PAIR, "--max-plies=20", "--out", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "too large" in cli.Outcome(done.returncode, done.stdout, done.stderr).refusal()
    assert len(list(sh.records.read(out))) in (4, 6, 8)
