"""A PostgreSQL database. The tables are in a schema of their own, apart from the site's.

A pooler may hand a connection to the site between any two transactions. So nothing here outlasts
a transaction: no setting, lock or prepared statement. `notices` says how it still listens.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from pydantic_core import to_json
from sqlalchemy import Connection, Table, create_engine
from sqlalchemy.exc import DBAPIError

from sternhalma._errors import SetupError
from sternhalma.server._storage import migrations
from sternhalma.server._storage.database import Database, OnChanges, Rows
from sternhalma.server._storage.notices import Notices

# The URL may override these. They notice a server that has vanished without a word. There is no
# `application_name`, because PgBouncer would leave it on the connection.
_DEFAULTS = {
    "connect_timeout": 2,
    "keepalives_idle": 5,
    "keepalives_interval": 1,
    "tcp_user_timeout": 10_000,
}
# The queries count on these, whatever the site's defaults are. Each is one round trip.
_SETTINGS = (
    "SET LOCAL search_path = sternhalma; "
    # A worker that freezes in a transaction must not keep its games locked.
    "SET LOCAL idle_in_transaction_session_timeout = '10s'"
)
_BEGIN_READING = f"BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; {_SETTINGS}"
_BEGIN_WRITING = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; {_SETTINGS}; "
    "SELECT set_config('synchronous_commit', 'local', true) "
    "WHERE current_setting('synchronous_commit') = 'off'"
)
# The catalog shows a table even to a user who may not read it, who then gets the true error.
_HAS_VERSION = (
    "SELECT 1 FROM pg_tables WHERE schemaname = 'sternhalma' AND tablename = 'schema_version'"
)
_HAS_SCHEMA = "SELECT 1 FROM pg_namespace WHERE nspname = 'sternhalma'"
_MIGRATION_LOCK = int.from_bytes(b"Halm")


class Postgres(Database):
    """It connects again after any failure."""

    is_shared = True

    def __init__(self, url: str, *, writes: bool) -> None:
        super().__init__(url)
        try:
            parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            # The driver's message may quote the password.
            raise SetupError(
                f"the address of {self.name} cannot be read: "
                "check the names of its parameters, and in a URL write any % as %25"
            ) from None
        if writes and "," in parameters.get("host", "") + parameters.get("hostaddr", ""):
            parameters.setdefault("target_session_attrs", "read-write")
        parameters["client_encoding"] = "UTF8"
        self._connect = partial(
            psycopg.connect, **parameters, autocommit=True, prepare_threshold=None
        )
        self._notices = Notices(self, self._connect)
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: self._connect(),  # SQLAlchemy cannot inspect a partial.
            pool_size=1,
            use_native_hstore=False,
        )
        self._cleanup.callback(self._engine.dispose)

    def version(self, db: Connection) -> int:
        if not db.exec_driver_sql(_HAS_VERSION).first():
            return 0
        query = "SELECT version FROM sternhalma.schema_version"
        return self._known(db.exec_driver_sql(query).scalar_one())

    def prepare(self) -> None:
        with self.transaction(writes=True) as db:
            db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            if (version := self.version(db)) == len(migrations.STEPS):
                return
            if not db.exec_driver_sql(_HAS_SCHEMA).first():
                db.exec_driver_sql("CREATE SCHEMA sternhalma")
            if not version:
                db.exec_driver_sql("CREATE TABLE schema_version AS SELECT 0 AS version")
            migrations.upgrade(db, version)
            db.exec_driver_sql(f"UPDATE schema_version SET version = {len(migrations.STEPS)}")

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        with self._engine.connect() as db:
            try:
                with self._notices.making_way():
                    db.exec_driver_sql(_BEGIN_WRITING if writes else _BEGIN_READING)
                yield db
                db.commit()
            except DBAPIError:
                # The session may be read-only for good, as after a failover. Leaving it without a
                # rollback makes a pooler drop it too.
                db.invalidate()
                raise

    def insert(self, db: Connection, table: Table, rows: Rows) -> None:
        names = ", ".join(rows[0])
        statement = f"INSERT INTO {table.name} ({names}) SELECT {names} FROM {_given(table)}"
        db.exec_driver_sql(statement, (to_json(rows).decode(),))

    def update(self, db: Connection, table: Table, rows: Rows) -> None:
        changes = ", ".join(f"{name} = given.{name}" for name in rows[0] if name != "id")
        db.exec_driver_sql(
            f"UPDATE {table.name} AS stored SET {changes} FROM {_given(table)} "
            # The list of ids tells the planner how few rows there are, so it uses the index.
            "WHERE stored.id = given.id AND stored.id = ANY(%s)",
            (to_json(rows).decode(), [row["id"] for row in rows]),
        )

    def unix_time(self, db: Connection) -> float:
        query = "SELECT extract(epoch FROM clock_timestamp())"
        return float(db.exec_driver_sql(query).scalar_one())

    def announce(self, db: Connection, game_ids: Collection[str]) -> None:
        self._notices.announce(db, game_ids)

    def signal(self, db: Connection, text: str) -> None:
        self._notices.signal(db, text)

    def listen(self, on_changes: OnChanges, on_signal: Callable[[str], None]) -> None:
        self._cleanup.callback(self._notices.listen(on_changes, on_signal))


def _given(table: Table) -> str:
    """Rows from one JSON parameter, so that one statement takes any number of them."""
    return f"json_populate_recordset(NULL::sternhalma.{table.name}, %s::json) AS given"
