"""A real PostgreSQL of the tests' own, on a free loopback port."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.server import sql, wait_for

PASSWORD = "hunter2-secret"

# The end of the shell's standard input stops the database as a crash would, even if the tests die.
_TETHER = '"$@" & read _; kill -QUIT $!; wait'


def _programs():
    """The folder of PostgreSQL's programs. Debian keeps them off the path."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    if not found or os.name != "posix":
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    return Path(found).resolve().parent


class Postgres:
    """`with Postgres() as postgres` runs it. `postgres.new_database()` returns a URL."""

    def __init__(self):
        self._programs = _programs()
        self._numbers = itertools.count()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._url = f"postgresql://games:{PASSWORD}@127.0.0.1:{self.port}"

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="sternhalma-postgres-"))
        self._options = {"cwd": self._folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        (self._folder / "password").write_text(PASSWORD)
        flags = "-D data -U games --pwfile password -A password -E UTF8 --no-locale --no-sync"
        subprocess.run([self._programs / "initdb", *flags.split()], check=True, **self._options)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        flags = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self._process = subprocess.Popen(
            ["sh", "-c", _TETHER, "sh", self._programs / "postgres", *flags],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **self._options,
        )
        ready = [self._programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        wait_for(lambda: subprocess.run(ready).returncode == 0)

    def crash(self):
        """Stop at once, so that the next start has to recover from the log."""
        self._process.stdin.close()
        self._process.wait(60)

    def new_database(self):
        name = f"games{next(self._numbers)}"
        sql(f"{self._url}/postgres", f"CREATE DATABASE {name}")
        return f"{self._url}/{name}"
