"""What the server reads from its database and writes to it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Literal

from sternhalma._base import Color
from sternhalma.server._database import Database

Awaits = Literal["person", "computer"] | None

IN_PLAY_SECONDS = 3600

_INSERT_PLY = "INSERT INTO plies (game, version, path) VALUES (?, ?, ?)"


@dataclass(kw_only=True)
class SavedGame:
    """A game as it is stored. A ply is the version that it answered, and its path."""

    id: str
    start: str
    max_plies: int
    version: int = 0
    created: int = field(default_factory=lambda: int(time.time()))
    computers: dict[Color, int] = field(default_factory=dict)
    token_hashes: dict[Color, bytes] = field(default_factory=dict)
    plies: list[tuple[int, str]] = field(default_factory=list)


class Store(Database):
    """Each method is one transaction, and is durable when it returns."""

    async def create(self, game: SavedGame, awaits: Awaits, max_rooms: int) -> bool:
        """Store a new game, unless `max_rooms` games are in play."""

        def insert(db: Connection) -> bool:
            (in_play,) = db.execute(
                "SELECT count(*) FROM games WHERE awaits IS NOT NULL AND changed > ?",
                (game.created - IN_PLAY_SECONDS,),
            ).fetchone()
            if in_play >= max_rooms:
                return False
            db.execute(
                "INSERT INTO games (id, start, max_plies, version, awaits, created, changed)"
                " VALUES (:id, :start, :max_plies, :version, :awaits, :created, :created)",
                vars(game) | {"awaits": awaits},
            )
            db.executemany(_INSERT_PLY, [(game.id, *ply) for ply in game.plies])
            db.executemany(
                "INSERT INTO seats (game, color, level) VALUES (?, ?, ?)",
                [(game.id, color.value, level) for color, level in game.computers.items()],
            )
            return True

        return await self.run(insert)

    async def load(self, game_id: str) -> SavedGame | None:
        def select(db: Connection) -> SavedGame | None:
            key = (game_id,)
            query = "SELECT start, max_plies, version, created FROM games WHERE id = ?"
            if not (row := db.execute(query, key).fetchone()):
                return None
            query = "SELECT color, level, token_sha256 FROM seats WHERE game = ?"
            seats = db.execute(query, key).fetchall()
            query = "SELECT version, path FROM plies WHERE game = ? ORDER BY version"
            start, max_plies, version, created = row
            return SavedGame(
                id=game_id,
                start=start,
                max_plies=max_plies,
                version=version,
                created=created,
                computers={Color(color): level for color, level, _ in seats if level},
                token_hashes={Color(color): digest for color, _, digest in seats if digest},
                plies=db.execute(query, key).fetchall(),
            )

        return await self.run(select)

    async def awaiting_computers(self) -> list[str]:
        """The ids of the games in which a computer is to move."""
        query = "SELECT id FROM games WHERE awaits = 'computer' ORDER BY changed DESC"
        return await self.run(lambda db: [game_id for (game_id,) in db.execute(query)])

    async def claim(self, game_id: str, color: Color, token_hash: bytes) -> None:
        insert = "INSERT INTO seats (game, color, token_sha256) VALUES (?, ?, ?)"
        await self.run(lambda db: db.execute(insert, (game_id, color.value, token_hash)).close())

    async def add_plies(self, game_id: str, version: int, paths: list[str], awaits: Awaits) -> None:
        """Store plies in a row, of which the first answers `version`."""
        plies = list(enumerate(paths, version))
        await self._change_plies(_INSERT_PLY, game_id, plies, awaits)

    async def take_back(self, game_id: str, version: int, awaits: Awaits) -> None:
        """Remove the ply that answered `version`, and all after it."""
        delete = "DELETE FROM plies WHERE game = ? AND version >= ?"
        await self._change_plies(delete, game_id, [(version,)], awaits)

    async def _change_plies(
        self, sql: str, game_id: str, changes: Sequence[tuple[object, ...]], awaits: Awaits
    ) -> None:
        """Run `sql` with the values of each change, and add one to the version for each."""

        def change(db: Connection) -> None:
            db.executemany(sql, [(game_id, *values) for values in changes])
            update = "UPDATE games SET version = version + ?, awaits = ?, changed = ? WHERE id = ?"
            db.execute(update, (len(changes), awaits, int(time.time()), game_id))

        await self.run(change)
