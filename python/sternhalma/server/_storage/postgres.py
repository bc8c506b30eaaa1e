"""A PostgreSQL database. The tables are in a schema of their own, apart from the site's."""

import secrets
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, create_engine, inspect, text

from sternhalma._base import SetupError
from sternhalma.server._storage import migrations
from sternhalma.server._storage.database import Database, OnChanges

# The URL may override these. They notice a server that has vanished without a word.
_DEFAULTS = {
    "application_name": "sternhalma",
    "connect_timeout": 2,
    "keepalives_idle": 5,
    "keepalives_interval": 1,
    "tcp_user_timeout": 10_000,
}
# A worker that freezes in a transaction must not keep its games locked.
_SESSION = "SET search_path = sternhalma; SET idle_in_transaction_session_timeout = '10s'"
_MIGRATION_LOCK = int.from_bytes(b"Halm")
_NOTIFY = text("SELECT pg_notify('sternhalma', :payload)")
_IDS_A_NOTICE = 200  # A payload holds 8,000 bytes.
_POLL_SECONDS = 0.25


class Postgres(Database):
    """It connects again after any failure."""

    is_shared = True

    def __init__(self, url: str) -> None:
        super().__init__(url)
        try:
            self._parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            # The driver's message may quote the password.
            raise SetupError(
                f"the URL of {self.name} cannot be read: "
                "check the names of its parameters, and write any % as %25"
            ) from None
        self._sender = secrets.token_hex(8)
        self._engine = create_engine(
            "postgresql+psycopg://", creator=self._connect, pool_size=1, use_native_hstore=False
        )
        self._reader = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self._cleanup.callback(self._engine.dispose)

    def prepare(self) -> None:
        with self.transaction(writes=True) as db:
            db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            if self._is_behind(version := self._version(db)):
                migrations.upgrade(db, version)
                db.exec_driver_sql(f"UPDATE schema_version SET version = {len(migrations.STEPS)}")

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        with (self._engine if writes else self._reader).begin() as db:
            yield db

    def unix_time(self, db: Connection) -> float:
        query = "SELECT extract(epoch FROM clock_timestamp())"
        return float(db.exec_driver_sql(query).scalar_one())

    def announce(self, db: Connection, game_ids: Collection[str]) -> None:
        ids = list(game_ids)
        for first in range(0, len(ids), _IDS_A_NOTICE):
            words = [self._sender, *ids[first : first + _IDS_A_NOTICE]]
            db.execute(_NOTIFY, {"payload": " ".join(words)})

    def listen(self, on_changes: OnChanges) -> None:
        closed = threading.Event()

        def hear() -> None:
            with psycopg.connect(**self._parameters, autocommit=True) as connection:
                connection.execute("LISTEN sternhalma")
                on_changes(None)
                while not closed.is_set():
                    for notice in connection.notifies(timeout=_POLL_SECONDS):
                        sender, *game_ids = notice.payload.split(" ")
                        if sender != self._sender:
                            on_changes(game_ids)

        def keep_hearing() -> None:
            while not closed.is_set():
                # The heartbeat logs an outage.
                with suppress(psycopg.Error):
                    hear()
                closed.wait(_POLL_SECONDS)

        thread = threading.Thread(target=keep_hearing, name="sternhalma listener", daemon=True)
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(closed.set)

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(**self._parameters)
        # The queries count on these, whatever the site's defaults are.
        connection.execute(f"{_SESSION}; SET default_transaction_isolation = 'read committed'")
        connection.commit()
        return connection

    def _version(self, db: Connection) -> int:
        found = inspect(db)
        if not found.has_schema("sternhalma"):
            db.exec_driver_sql("CREATE SCHEMA sternhalma")
        if not found.has_table("schema_version", "sternhalma"):
            db.exec_driver_sql("CREATE TABLE schema_version AS SELECT 0 AS version")
        return int(db.exec_driver_sql("SELECT version FROM schema_version").scalar_one())
