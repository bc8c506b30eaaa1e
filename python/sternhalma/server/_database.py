"""The SQLite file: its schema, its migrations, and the thread that commits to it."""

import asyncio
import logging
import os
import queue
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

from sternhalma._base import SetupError
from sternhalma.server._problems import RefusalError

T = TypeVar("T")
_Job = tuple[Callable[[sqlite3.Connection], Any], Future[Any]]

log = logging.getLogger("sternhalma.server")

APPLICATION_ID = int.from_bytes(b"Halm")

# Entry n takes a file from version n to n + 1. Append to these; never edit one that was released.
MIGRATIONS = (
    """
    CREATE TABLE games (
        id TEXT PRIMARY KEY,
        start TEXT NOT NULL,        -- a FEN, which includes the rules
        max_plies INTEGER NOT NULL,
        version INTEGER NOT NULL,
        awaits TEXT CHECK (awaits IN ('person', 'computer')),  -- NULL once the game is over
        created INTEGER NOT NULL,   -- Unix time
        changed INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX games_in_play ON games (changed, awaits) WHERE awaits IS NOT NULL;
    CREATE TABLE seats (            -- a free seat has no row
        game TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
        color TEXT NOT NULL,
        level INTEGER,
        token_sha256 BLOB,
        PRIMARY KEY (game, color),
        CHECK ((level IS NULL) != (token_sha256 IS NULL))
    ) WITHOUT ROWID;
    CREATE TABLE plies (
        game TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
        version INTEGER NOT NULL,   -- the version of the game that the ply answered
        path TEXT NOT NULL,
        PRIMARY KEY (game, version)
    ) WITHOUT ROWID;
    """,
)


def _version(connection: sqlite3.Connection, path: str) -> int:
    """The version of the schema, if the file is empty or ours."""
    (owner,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    has_tables = connection.execute("SELECT 1 FROM sqlite_master").fetchone()
    if owner != APPLICATION_ID and (owner or version or has_tables):
        raise SetupError(f"{path} is the database of another program")
    if version > len(MIGRATIONS):
        raise SetupError(
            f"{path} has schema version {version}, and this release reads up to {len(MIGRATIONS)}"
        )
    return int(version)


def _lock(path: str, cleanup: ExitStack) -> None:
    """Keep other servers away, since each holds games in memory.

    Locking a file beside the database leaves the database itself open to backups.
    """
    lock = sqlite3.connect(f"{Path(path).resolve()}-lock", timeout=0, check_same_thread=False)
    cleanup.enter_context(closing(lock))
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise SetupError(f"{path} is in use by another server") from None


def _open(path: str, cleanup: ExitStack) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    cleanup.enter_context(closing(connection))
    _version(connection, path)
    if path != ":memory:":
        _lock(path, cleanup)
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
    )
    for version in range(_version(connection, path), len(MIGRATIONS)):
        connection.executescript(
            f"BEGIN; {MIGRATIONS[version]}; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {version + 1}; COMMIT"
        )
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


class Database:
    """Runs jobs in order on one thread. Jobs that wait together share one commit and one fsync."""

    def __init__(self, file: str | os.PathLike[str]) -> None:
        path = os.fspath(file)
        with ExitStack() as cleanup:
            try:
                self._connection = _open(path, cleanup)
            except sqlite3.Error as error:
                raise SetupError(f"{path} cannot be used as the database: {error}") from error
            self._cleanup = cleanup.pop_all()
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="sternhalma database", daemon=True)
        self._thread.start()

    async def run(self, job: Callable[[sqlite3.Connection], T]) -> T:
        """The job's result, once whatever it wrote is on the disk."""
        outcome: Future[T] = Future()
        self._jobs.put((job, outcome))
        return await asyncio.wrap_future(outcome)

    def close(self) -> None:
        """Finish the jobs that wait, and let go of the file."""
        self._jobs.put(None)
        self._thread.join()
        self._cleanup.close()

    def _work(self) -> None:
        while True:
            taken = [self._jobs.get()]
            taken += [self._jobs.get() for _ in range(self._jobs.qsize())]
            self._commit([job for job in taken if job and job[1].set_running_or_notify_cancel()])
            if None in taken:
                return

    def _commit(self, batch: list[_Job]) -> None:
        try:
            with self._connection as connection:
                connection.execute("BEGIN")
                results = [job(connection) for job, _ in batch]
        except Exception:
            log.exception("the database failed")
            detail = "the database failed, and nothing was changed; the server's log has the cause"
            for _, outcome in batch:
                outcome.set_exception(RefusalError(503, "storage_failed", detail, retry_after=1))
        else:
            for (_, outcome), result in zip(batch, results, strict=True):
                outcome.set_result(result)
