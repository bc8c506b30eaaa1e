"""A SQLite file."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, StaticPool, create_engine

from sternhalma._base import SetupError
from sternhalma.server._address import Address
from sternhalma.server._storage import migrations
from sternhalma.server._storage.database import Database, OnChanges

APPLICATION_ID = int.from_bytes(b"Halm")
_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON")


@contextmanager
def servers_kept_out(path: str) -> Iterator[None]:
    """Lock a file beside the database, which leaves the database itself open to backups."""
    with ExitStack() as held:
        try:
            file = f"{Path(path).resolve()}-lock"
            lock = sqlite3.connect(file, timeout=0, check_same_thread=False)
            held.enter_context(closing(lock))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise SetupError(f"{path} is in use by another server") from None
            raise SetupError(f"{path} cannot be used as the database: {error}") from None
        yield


class Sqlite(Database):
    """It has one server, since nothing could tell a second one of the first one's moves."""

    is_shared = False

    def __init__(self, path: Address, *, for_server: bool) -> None:
        super().__init__(path)
        self._for_server = for_server
        self._engine = create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(path, isolation_level=None, check_same_thread=False),
            poolclass=StaticPool,
        )
        self._lock = self._cleanup.enter_context(ExitStack())
        self._cleanup.callback(self._engine.dispose)

    def prepare(self) -> None:
        with self._engine.connect() as db:
            is_behind = self._is_behind(self._version(db))
            if (is_behind or self._for_server) and self.name != ":memory:":
                self._lock.enter_context(servers_kept_out(self.name))
            for pragma in _PRAGMAS:
                db.exec_driver_sql(f"PRAGMA {pragma}")
        if is_behind:
            with self.transaction(writes=True) as db:
                migrations.upgrade(db, self._version(db))
                db.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
                db.exec_driver_sql(f"PRAGMA user_version = {len(migrations.STEPS)}")
        if not self._for_server:
            self._lock.close()

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        with self._engine.begin() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield db

    def unix_time(self, db: Connection) -> float:
        return time.time()

    def announce(self, db: Connection, game_ids: Collection[str]) -> None:
        """There is no other worker to tell."""

    def listen(self, on_changes: OnChanges) -> None:
        """There is no other worker to hear."""

    def _version(self, db: Connection) -> int:
        """The version of the schema, if the file is empty or ours."""
        owner = db.exec_driver_sql("PRAGMA application_id").scalar_one()
        version: int = db.exec_driver_sql("PRAGMA user_version").scalar_one()
        has_tables = db.exec_driver_sql("SELECT 1 FROM sqlite_master").first()
        if owner != APPLICATION_ID and (owner or version or has_tables):
            raise SetupError(f"{self.name} is the database of another program")
        return version
