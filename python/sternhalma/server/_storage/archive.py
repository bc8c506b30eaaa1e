"""A site's own access to its games, with or without a server running."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, MetaData, select

from sternhalma._errors import SetupError
from sternhalma._text import counted
from sternhalma.server._address import Address, is_url
from sternhalma.server._host import StoredGame
from sternhalma.server._model.exports import saved_in, stored_game
from sternhalma.server._storage import games, migrations, schema
from sternhalma.server._storage.database import Database, database_at

_GAMES_AT_ONCE = 100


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
        return stored_game(saved_in(reading), reading.plies)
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
