"""A SQLite file."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, StaticPool, Table, create_engine
from sqlalchemy.exc import DBAPIError

from sternhalma._errors import SetupError
from sternhalma.server._settings import Address
from sternhalma.server._storage import migrations
from sternhalma.server._storage.database import Database, OnChanges, Rows, T

APPLICATION_ID = int.from_bytes(b"Halm")
_PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON"


@contextmanager
def servers_kept_out(path: str, *, writes: bool = True) -> Iterator[None]:
    """Lock a file beside the database, which leaves the database itself open to backups."""
    file = Path(f"{Path(path).resolve()}-lock")
    with ExitStack() as held:
        try:
            if writes:
                lock = sqlite3.connect(file, timeout=0, check_same_thread=False)
                held.enter_context(closing(lock))
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            elif file.exists():
                lock = sqlite3.connect(f"{file.as_uri()}?mode=ro", timeout=0, uri=True)
                held.enter_context(closing(lock))
                lock.executescript("BEGIN; SELECT 1 FROM sqlite_master")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise SetupError(f"{path} is in use by another server") from None
            raise SetupError(f"{path} cannot be used as the database: {error}") from None
        yield


class Sqlite(Database):
    """It has one server, since nothing could tell a second one of the first one's moves."""

    is_shared = False

    def __init__(self, path: Address, *, for_server: bool = False) -> None:
        super().__init__(path)
        self._for_server = for_server
        self._path = Path(path).resolve()
        self._opened: os.stat_result | None = None
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool)
        self._lock = self._cleanup.enter_context(ExitStack())
        self._cleanup.callback(self._engine.dispose)

    def version(self, db: Connection) -> int:
        owner = db.exec_driver_sql("PRAGMA application_id").scalar_one()
        version: int = db.exec_driver_sql("PRAGMA user_version").scalar_one()
        has_tables = db.exec_driver_sql("SELECT 1 FROM sqlite_master").first()
        if owner != APPLICATION_ID and (owner or version or has_tables):
            raise SetupError(f"{self.name} is the database of another program")
        return self._known(version)

    def prepare(self) -> None:
        is_file = self.name != ":memory:"
        with self._engine.connect() as db:
            is_behind = self.version(db) < len(migrations.STEPS)
            if is_file and (is_behind or self._for_server):
                self._lock.enter_context(servers_kept_out(self.name))
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
        if is_behind:
            with self.transaction(writes=True) as db:
                migrations.upgrade(db, self.version(db))
                db.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
                db.exec_driver_sql(f"PRAGMA user_version = {len(migrations.STEPS)}")
        if is_file:
            self._opened = self._path.stat()
        if not self._for_server:
            self._lock.close()

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        if writes:
            self._check_is_in_place()
        with self._engine.begin() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield db

    def insert(self, db: Connection, table: Table, rows: Rows) -> None:
        names, values = ", ".join(rows[0]), ", ".join(f":{name}" for name in rows[0])
        db.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({values})", rows)

    def update(self, db: Connection, table: Table, rows: Rows) -> None:
        changes = ", ".join(f"{name} = :{name}" for name in rows[0] if name != "id")
        db.exec_driver_sql(f"UPDATE {table.name} SET {changes} WHERE id = :id", rows)

    def unix_time(self, db: Connection) -> float:
        return time.time()

    def announce(self, db: Connection, game_ids: Collection[str]) -> None:
        """There is no other worker to tell."""

    def signal(self, db: Connection, text: str) -> None:
        """There is no other worker to tell."""

    def listen(self, on_changes: OnChanges, on_signal: Callable[[str], None]) -> None:
        """There is no other worker to listen to."""

    def _connect(self) -> sqlite3.Connection:
        file = self.name if self.name == ":memory:" else self._path
        connection = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        try:
            connection.executescript(_PRAGMAS)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _check_is_in_place(self) -> None:
        """SQLite would go on writing to a file that nobody can open again."""
        with suppress(FileNotFoundError):
            if not self._opened or os.path.samestat(self._opened, self._path.stat()):
                return
        raise SetupError(f"{self.name} has been moved, replaced or deleted; restart the server")


class ReadOnlySqlite(Sqlite):
    """It changes neither the file nor its log, whether or not a server is running."""

    def __init__(self, path: Address) -> None:
        super().__init__(path)
        if self._has("wal") and not self._has("shm") and not os.access(self._path.parent, os.W_OK):
            # SQLite reads a log only through an index, which it could not put beside this backup.
            copy = Path(self._cleanup.enter_context(TemporaryDirectory())) / "games.db"
            for suffix in "", "-wal":
                shutil.copyfile(f"{self._path}{suffix}", f"{copy}{suffix}")
            self._path = copy

    def read(self, job: Callable[[Connection], T]) -> T:
        while True:
            before = self._written()
            try:
                result = super().read(job)
            except DBAPIError:
                if not self._was_disturbed(before):
                    raise
            else:
                if not self._was_disturbed(before):
                    return result
            finally:
                self._engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        # Without a log, SQLite would make one even to read, unless it is told that nobody writes.
        self._takes_locks = self._has("wal") or self._has("journal")
        uri = f"{self._path.as_uri()}?{'mode=ro' if self._takes_locks else 'mode=ro&immutable=1'}"
        return sqlite3.connect(uri, isolation_level=None, uri=True)

    def _has(self, companion: str) -> bool:
        return Path(f"{self._path}-{companion}").exists()

    def _was_disturbed(self, before: tuple[int, int]) -> bool:
        """Whether a server started, and wrote to the file, during a read without locks."""
        return not self._takes_locks and self._written() != before

    def _written(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_mtime_ns, status.st_size
