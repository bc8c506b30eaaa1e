"""A site's own access to its games, with or without a server running."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from sqlalchemy import select

from sternhalma._base import SetupError, counted
from sternhalma.server._address import Address, is_url
from sternhalma.server._exports import saved_in, stored_game
from sternhalma.server._host import StoredGame
from sternhalma.server._storage import games, schema
from sternhalma.server._storage.database import Database, open_database

_GAMES_AT_ONCE = 100


def check_exists(db: Address) -> None:
    """A misspelt path must not pass for a database without games."""
    if not is_url(db) and not Path(db).is_file():
        raise SetupError(f"there is no database file {db}")


@contextmanager
def _opened(db: Address) -> Iterator[Database]:
    check_exists(db)
    with closing(open_database(db)) as database, database.explaining_errors():
        yield database


def _readings(database: Database, ids: list[str]) -> list[games.Reading]:
    with database.transaction(writes=False) as connection:
        found = games.read(connection, [games.Known(game_id) for game_id in ids])
    return [reading for reading in found if isinstance(reading, games.Reading)]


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
        with database.transaction(writes=False) as connection:
            ids = list(connection.scalars(query))
        # No transaction stays open while the caller has a game, however long it takes.
        for first in range(0, len(ids), _GAMES_AT_ONCE):
            for reading in _readings(database, ids[first : first + _GAMES_AT_ONCE]):
                try:
                    yield _stored(reading)
                except SetupError as error:
                    damaged.append(error)
    if damaged:
        raise SetupError(f"{counted(len(damaged), 'game')} could not be listed; {damaged[0]}")


def load_game(db: Address, game_id: str) -> StoredGame:
    with _opened(db) as database:
        for reading in _readings(database, [game_id] if games.is_id(game_id) else []):
            return _stored(reading)
    raise KeyError(game_id)


def delete_game(db: Address, game_id: str) -> bool:
    with _opened(db) as database, database.transaction(writes=True) as connection:
        return games.is_id(game_id) and bool(games.remove(database, connection, [game_id]))
