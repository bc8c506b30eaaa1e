"""Use the installed package from an empty folder. With `--extras`, those must work too."""

import importlib
import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from importlib.resources import files
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("sternhalma"))


def run(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, timeout=120)


def output(*arguments: str) -> str:
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fetch_when_up(url: str) -> bytes:
    deadline = time.monotonic() + 60
    while True:
        try:
            with urllib.request.urlopen(url, timeout=10) as response:
                return bytes(response.read())
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def check_server() -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([COMMAND, "serve", "--port", str(port)]) as server:
        try:
            assert b"static/app.js" in fetch_when_up(f"http://127.0.0.1:{port}/")
            for name in "app.js", "board/drawing.js":
                assert b"import" in fetch_when_up(f"http://127.0.0.1:{port}/static/{name}")
        finally:
            server.terminate()


def check(has_extras: bool) -> None:
    assert all((files("sternhalma") / name).is_file() for name in ("py.typed", "_native.pyi"))
    assert json.loads(output("perft", "5", "--json"))["leaves"] == 3_188_520
    engine = shlex.join([COMMAND, "ugi"])
    assert "none with a difference" in output("perft", "2", "--suite", "--against", engine)
    assert "red" in output("simulate", "100", "--seed", "1")
    dataset = ("simulate", "100", "--seed", "1", "--out", "games")
    if has_extras:
        output(*dataset)
        output("check", "games")
        check_server()
        widget = importlib.import_module("sternhalma.widget").Board()
        assert "board/drawing.js" in widget.get_state()["_modules"]
        # Only the driver can refuse this parameter, which it does without connecting.
        done = run("serve", "--port", "0", "--db", "postgresql:///games?no_such_parameter=1")
        assert "cannot be read" in done.stderr, done
        return
    for extra, arguments in ("data", dataset), ("server", ("serve",)):
        done = run(*arguments)
        assert done.returncode == 2, done
        assert f'pip install ".[{extra}]"' in done.stderr, done


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        check("--extras" in sys.argv)
    print("The installed package works.")
