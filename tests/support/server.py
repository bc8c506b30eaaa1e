"""A real server process on a free loopback port."""

import asyncio
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import pytest
import uvicorn

# WebSocket clients would follow the proxy variables, and only newer ones can be told not to.
os.environ["no_proxy"] = ",".join(filter(None, [os.environ.get("no_proxy"), "127.0.0.1"]))

# Should the tests die without stopping a server, the end of its standard input stops it.
_TETHER = """
import os, runpy, signal, sys, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts ignoring it.
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
target = sys.argv.pop(1)
(runpy.run_path if target.endswith(".py") else runpy.run_module)(target, run_name="__main__")
"""
_UNLIMITED = ["--rate-limit", "0", "--address-share", "1"]
_ADDRESS = rb"(127\.0\.0\.1|\[::1\]):(\d+)/"


sqlite_only = pytest.mark.parametrize("kind", ["sqlite"])
postgres_only = pytest.mark.parametrize("kind", ["postgres"])


def wait_for(condition):
    """Poll until the condition holds, for at most a minute."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def is_postgres(db):
    return str(db).startswith("postgresql://")


def sql(db, statement):
    """The rows of one statement on either database, as its operator might run it."""
    if is_postgres(db):
        import psycopg

        with psycopg.connect(db, autocommit=True, options="-c search_path=sternhalma") as postgres:
            cursor = postgres.execute(statement)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(db, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def _client(url):
    # The server closes an idle connection after five seconds, and a request must not race that.
    limits = httpx.Limits(keepalive_expiry=2)
    return httpx.Client(base_url=url, timeout=60, limits=limits, trust_env=False, verify=False)


class _PromptServer(uvicorn.Server):
    async def main_loop(self):
        """Uvicorn's own notices only ten times a second that it should exit."""
        while not await self.on_tick(0):
            await asyncio.sleep(0.01)


class Embedded:
    """`with Embedded(app) as server` serves an app on a thread, where its hooks can be watched."""

    def __init__(self, app):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.ws_url, self.http = self.url.replace("http", "ws"), _client(self.url)
        self._server = _PromptServer(uvicorn.Config(app, log_config=None, access_log=False))
        self._thread = threading.Thread(
            target=self._server.run, args=[[self._listener]], daemon=True
        )

    def __enter__(self):
        self._thread.start()
        return self

    def stop(self):
        self.http.close()
        self._server.should_exit = True
        self._thread.join(60)

    def __exit__(self, *_):
        self.stop()


class Server:
    """`with Server(db, *flags) as server` runs `sternhalma serve`, with no limits on an address.

    `script` runs in place of the command. It gets the same flags, and has to print its address.
    """

    def __init__(self, db, *flags, script=None):
        self.db = db if is_postgres(db) else Path(db)
        self.flags = [str(flag) for flag in flags]
        self.port = 0
        self._program = [str(script)] if script else ["sternhalma", "serve"]
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._folder.name) / "log"
        self._process = None

    def start(self):
        """Start the process, on the port and file that it had before."""
        flags = ["--port", str(self.port), "--db", str(self.db), *_UNLIMITED, *self.flags]
        with self._log.open("ab") as log:
            offset = log.tell()
            self._process = subprocess.Popen(
                [sys.executable, "-c", _TETHER, *self._program, *flags],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 60
        while not (found := re.search(_ADDRESS, self._log.read_bytes()[offset:])):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self._process.kill()
                raise RuntimeError(f"the server did not start:\n{self.log()}")
            time.sleep(0.02)
        host, self.port = found[1].decode(), int(found[2])
        self.url = f"http://{host}:{self.port}"
        self.ws_url = f"ws://{host}:{self.port}"
        self.http = _client(self.url)
        wait_for(self._answers)  # JupyterLab prints its address before it listens.
        return self

    def _answers(self):
        with suppress(httpx.ConnectError):
            return self.http.get("/v1/board") is not None

    def stop(self, how=signal.SIGINT):
        """End the process as Ctrl-C does, and return its exit status."""
        self._process.send_signal(how)
        try:
            return self._process.wait(30)
        finally:
            self._process.kill()
            self._process.stdin.close()
            self.http.close()

    def kill(self):
        """End the process as `kill -9` does."""
        self.stop(signal.SIGKILL)

    def workers(self):
        """The processes that serve under `--workers`, which a fork server has started."""
        children = psutil.Process(self._process.pid).children()
        return [worker for child in children for worker in child.children()]

    def log(self):
        """Everything that the server has printed."""
        return self._log.read_text(encoding="utf-8")

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
