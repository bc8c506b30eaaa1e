"""The database. Its schema and queries are written once, for SQLite and for PostgreSQL."""

from contextlib import ExitStack, closing

from sternhalma._errors import needs_extra
from sternhalma.server._settings import Address, is_url
from sternhalma.server._storage.database import Database
from sternhalma.server._storage.games import trial_write
from sternhalma.server._storage.sqlite import ReadOnlySqlite, Sqlite


def database_at(address: Address, *, for_server: bool = False, writes: bool = True) -> Database:
    """A database that is yet to be prepared. A SQLite file admits one server, and any others."""
    if is_url(address):
        with needs_extra("postgres"):
            from sternhalma.server._storage.postgres import Postgres

        return Postgres(str(address), writes=writes)
    return Sqlite(address, for_server=for_server) if writes else ReadOnlySqlite(address)


def open_database(address: Address, *, for_server: bool = False) -> Database:
    """A database that is ready for use, or a `SetupError`."""
    database = database_at(address, for_server=for_server)
    with ExitStack() as undo, database.explaining_errors():
        undo.callback(database.close)
        database.prepare()
        undo.pop_all()
    return database


def check_database(address: Address) -> None:
    """Raise a `SetupError` that names the cause, unless a server could store a move there."""
    database = open_database(address, for_server=True)
    with closing(database), database.explaining_errors(), database.transaction(writes=True) as db:
        trial_write(database, db, worker="")
