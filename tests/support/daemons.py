"""Real servers of the tests' own, each with a folder and a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from support.server import wait_for

# The end of the shell's standard input stops the program, even if the tests die.
_TETHER = '"$@" & read _; kill -$0 $!; wait'


def program(name, *folders):
    """Debian keeps servers off an ordinary user's path."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, folders)])
    if not (found := shutil.which(name, path=path)) or os.name != "posix":
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return Path(found).resolve()


class Daemon:
    """It runs inside `with`. A subclass has `set_up`, which returns the command."""

    signal = "KILL"

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="sternhalma-daemon-"))
        self._options = {"cwd": self.folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:
            # PostgreSQL and PgBouncer refuse to run as root.
            shutil.chown(self.folder, "nobody")
            self._options["user"] = "nobody"
        self._command = self.set_up()
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def run(self, *command):
        subprocess.run(command, check=True, **self._options)

    def start(self):
        with (self.folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _TETHER, self.signal, *self._command],
                stdin=subprocess.PIPE,
                stderr=log,
                **self._options,
            )
        try:
            wait_for(self.is_ready)
        except AssertionError:
            self.crash()
            pytest.fail(f"it did not start:\n{(self.folder / 'log').read_text()}")

    def is_ready(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def crash(self):
        """Stop at once, with nothing put in order."""
        self._process.stdin.close()
        self._process.wait(60)
