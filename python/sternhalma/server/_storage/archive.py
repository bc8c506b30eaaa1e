"""A site's own access to its games, with or without a server running, and `copy_database`."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, MetaData, func, select

from sternhalma._errors import SetupError
from sternhalma._text import counted
from sternhalma._values import Progress
from sternhalma.server._model.timeline import stored_game
from sternhalma.server._settings import Address, StoredGame, is_url
from sternhalma.server._storage import (
    database_at,
    games,
    migrations,
    open_database,
    schema,
    workers,
)
from sternhalma.server._storage.database import Database
from sternhalma.server._storage.sqlite import servers_kept_out

_GAMES_AT_ONCE = 100

_ROWS_AT_ONCE = 500
_JSON = ("seating", "metadata", "content")


def check_exists(db: Address) -> None:
    """A misspelt path must not pass for a database without games."""
    if not is_url(db) and not Path(db).is_file():
        raise SetupError(f"there is no database file {db}")


@contextmanager
def _opened(db: Address, *, writes: bool = False) -> Iterator[Database]:
    """It is not migrated, since the release that made it may still be using it."""
    check_exists(db)
    with closing(database_at(db, writes=writes)) as database, database.explaining_errors():
        yield database


def _readings(database: Database, ids: Sequence[str], db: Connection) -> list[games.Reading]:
    asked = [games.Known(game_id) for game_id in ids]
    if (version := database.version(db)) == len(migrations.STEPS):
        found = games.read(db, asked)
    else:
        with closing(database_at(":memory:")) as memory, memory.transaction(writes=True) as copy:
            _migrate_into(copy, db, version, ids)
            found = games.read(copy, asked)
    return [reading for reading in found if isinstance(reading, games.Reading)]


def _migrate_into(copy: Connection, db: Connection, version: int, ids: Sequence[str]) -> None:
    """Give an empty database these games of an old one, in today's tables."""
    migrations.upgrade(copy, 0, to=version)
    (old := MetaData()).reflect(copy)
    for table in old.sorted_tables:
        key = table.c.get("id" if table.name == "games" else "game")
        if key is not None and (rows := db.execute(select(table).where(key.in_(ids))).all()):
            copy.execute(table.insert(), [row._asdict() for row in rows])
    migrations.upgrade(copy, version)


def _stored(reading: games.Reading) -> StoredGame:
    try:
        return stored_game(reading.saved(), reading.plies)
    except ValueError as error:
        raise SetupError(f"the game {reading.row.id} is damaged: {error}") from error


def list_games(db: Address, finished: bool | None, since: datetime | None) -> Iterator[StoredGame]:
    columns = schema.games.c
    query = select(columns.id).order_by(columns.created, columns.id)
    if finished is not None:
        query = query.where(columns.awaits.is_(None) if finished else columns.awaits.is_not(None))
    if since is not None:
        query = query.where(columns.changed >= int(since.timestamp()))
    damaged = []
    with _opened(db) as database:
        ids = database.read(lambda db: db.scalars(query).all() if database.version(db) else [])
        # No transaction stays open while the caller has a game, however long it takes.
        for first in range(0, len(ids), _GAMES_AT_ONCE):
            some = ids[first : first + _GAMES_AT_ONCE]
            for reading in database.read(partial(_readings, database, some)):
                try:
                    yield _stored(reading)
                except SetupError as error:
                    damaged.append(error)
    if damaged:
        raise SetupError(f"{counted(len(damaged), 'game')} could not be listed; {damaged[0]}")


def load_game(db: Address, game_id: str) -> StoredGame:
    with _opened(db) as database:
        ids = [game_id] if games.is_id(game_id) else []
        for reading in database.read(partial(_readings, database, ids)):
            return _stored(reading)
    raise KeyError(game_id)


def delete_game(db: Address, game_id: str) -> bool:
    with _opened(db, writes=True) as database, database.transaction(writes=True) as connection:
        may_exist = database.version(connection) > 0 and games.is_id(game_id)
        return may_exist and bool(games.remove(database, connection, [game_id]))


def copy_database(source: Address, target: Address, progress: Progress | None) -> int:
    check_exists(source)
    with ExitStack() as stack:
        stack.enter_context(servers_kept_out(os.fspath(source), writes=False))
        # A duplicate is migrated, so that the release that wrote the file can still use it.
        duplicate = Path(stack.enter_context(TemporaryDirectory())) / "games.db"
        _duplicate(source, duplicate)
        try:
            old = stack.enter_context(closing(open_database(duplicate)))
        except SetupError as error:
            raise SetupError(str(error).replace(str(duplicate), os.fspath(source))) from None
        new = stack.enter_context(closing(open_database(target)))
        stack.enter_context(new.explaining_errors())
        reader = stack.enter_context(old.transaction(writes=False))
        return _copy(reader, new, stack.enter_context(new.transaction(writes=True)), progress)


def _duplicate(source: Address, duplicate: Path) -> None:
    def back_up(db: Connection) -> None:
        with closing(sqlite3.connect(duplicate)) as new:
            db.connection.backup(new)

    with closing(database_at(source, writes=False)) as old, old.explaining_errors():
        try:
            old.read(back_up)
        except sqlite3.Error as error:
            raise SetupError(f"{source} cannot be used as the database: {error}") from None


def _copy(
    reader: Connection, target: Database, writer: Connection, progress: Progress | None
) -> int:
    tables = schema.games, schema.plies, schema.finishes
    counts = [reader.execute(select(func.count()).select_from(one)).scalar_one() for one in tables]
    # Each database has an uptime of its own.
    shift = workers.last_uptime(writer) - workers.last_uptime(reader)
    done = 0
    for table in tables:
        for some in reader.execute(select(table)).mappings().partitions(_ROWS_AT_ONCE):
            rows = [dict(row) for row in some]
            for row in rows:
                row.update({name: games.in_ascii(row[name]) for name in _JSON if name in row})
            if table is schema.games:
                if games.revisions(writer, [row["id"] for row in rows]):
                    raise SetupError("the target has some of these games already; none was copied")
                for row in rows:
                    times = [name for name in ("turn_started", "deadline") if row[name] is not None]
                    row.update({name: row[name] + shift for name in times})
            target.insert(writer, table, rows)
            done += len(rows)
            if progress:
                progress(done, sum(counts))
    return int(counts[0])
