"""Queries about games. Each takes many at once, so that rooms share statements and commits."""

import re
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from sternhalma.server._saved import SavedGame, SavedPly, Seating, Terms
from sternhalma.server._storage.database import Database
from sternhalma.server._storage.schema import finishes, games, plies, presence

IN_PLAY_SECONDS = 3600

_ID = re.compile(r"[0-9a-f]{32}")
_SEATING, _TERMS = TypeAdapter(Seating), TypeAdapter(Terms)

_GIVEN = games.c.id.in_(bindparam("ids", expanding=True))
_REVISIONS = select(games.c.id, games.c.revision).where(_GIVEN)
# Workers that lock in one order cannot deadlock.
_LOCK = _REVISIONS.order_by(games.c.id).with_for_update()
_ROWS = select(games).where(_GIVEN)
_UPDATE = update(games).where(games.c.id == bindparam("key"))
_LATER_PLIES = (plies.c.game == bindparam("key")) & (plies.c.version >= bindparam("since"))
_PLIES = select(plies.c.version, plies.c.path).where(_LATER_PLIES).order_by(plies.c.version)
_ONLINE = select(presence.c.game, presence.c.token).where(
    presence.c.game.in_(bindparam("ids", expanding=True))
)
_IN_PLAY = select(func.count()).where(
    games.c.awaits.is_not(None), games.c.changed > bindparam("since")
)
_WRITES = {
    "new games": insert(games),
    "changed games": _UPDATE,
    "undos": delete(plies).where(_LATER_PLIES),
    "plies": insert(plies),
    "finishes": insert(finishes),
}


class Write(NamedTuple):
    """A game's next revision. Revision 0 is a new game."""

    saved: SavedGame
    added: Sequence[SavedPly] = ()
    undone_from: int | None = None
    """The version that the first ply to be removed had answered."""
    finish: str | None = None
    """What `on_finish` is to get."""
    rematch: "Write | None" = None


class Known(NamedTuple):
    """How much of a game its reader has already."""

    id: str
    revision: int = -1
    version: int = 0


class Reading(NamedTuple):
    """A game's row, and its plies from the version `since` on."""

    row: Row[Any]
    online: frozenset[str]
    since: int
    plies: Sequence[SavedPly]

    def saved(self) -> SavedGame:
        """A damaged row raises `ValueError` here, where it concerns no other game."""
        row = self.row._asdict()
        del row["worker"]
        row["terms"] = _TERMS.validate_json(row["terms"])
        row["seating"] = _SEATING.validate_json(row["seating"])
        return SavedGame(**row, online=self.online)


def is_id(text: object) -> bool:
    return isinstance(text, str) and bool(_ID.fullmatch(text))


def in_play(db: Connection) -> int:
    return int(db.execute(_IN_PLAY, {"since": int(time.time()) - IN_PLAY_SECONDS}).scalar_one())


def lock(db: Connection, ids: Collection[str]) -> dict[str, int]:
    """The revisions of those games that exist, which nobody else can then change."""
    return {row[0]: row[1] for row in db.execute(_LOCK, {"ids": list(ids)}).all()}


def revisions(db: Connection, ids: Sequence[str]) -> dict[str, int]:
    return {row[0]: row[1] for row in db.execute(_REVISIONS, {"ids": ids}).all()}


def read(db: Connection, asked: Sequence[Known]) -> list[Reading | bool]:
    """For each game, what is new; or `True` if nothing is, and `False` if it does not exist."""
    rows = {row.id: row for row in db.execute(_ROWS, {"ids": [known.id for known in asked]}).all()}
    behind = {one for one in asked if one.id in rows and rows[one.id].revision != one.revision}
    online = defaultdict(set)
    if behind:
        for game_id, token in db.execute(_ONLINE, {"ids": [known.id for known in behind]}).all():
            online[game_id].add(token)

    def plies_since(game_id: str, since: int) -> list[SavedPly]:
        found = db.execute(_PLIES, {"key": game_id, "since": since}).all()
        return [(version, path) for version, path in found]

    def news(known: Known) -> Reading:
        row, since = rows[known.id], known.version
        later = plies_since(known.id, since) if row.version > since else []
        if since and since + len(later) != row.version:
            # An undo has used up a version, and may have removed any number of plies.
            since, later = 0, plies_since(known.id, 0)
        return Reading(row, frozenset(online[known.id]), since, later)

    return [news(known) if known in behind else known.id in rows for known in asked]


def write(
    database: Database, db: Connection, writes: Sequence[Write], worker: str, max_rooms: int
) -> list[str]:
    """Each write's outcome: `stored`, `outdated` if its game has moved on, or `full`."""
    current = lock(db, [one.saved.id for one in writes if one.saved.revision])
    creates = any(one.rematch or not one.saved.revision for one in writes)
    vacancies = max_rooms - in_play(db) if creates else 0
    rows: dict[str, list[dict[str, object]]] = {kind: [] for kind in _WRITES}
    outcomes = []
    for one in writes:
        saved = one.saved
        is_creation = bool(one.rematch or not saved.revision)
        if saved.revision and current.get(saved.id) != saved.revision - 1:
            outcomes.append("outdated")
        elif is_creation and vacancies <= 0:
            outcomes.append("full")
        else:
            outcomes.append("stored")
            current[saved.id] = saved.revision
            vacancies -= is_creation
            _add_rows(rows, one, worker)
    for kind, statement in _WRITES.items():
        if rows[kind]:
            db.execute(statement, rows[kind])
    database.announce(db, [str(row["key"]) for row in rows["changed games"]])
    return outcomes


def _add_rows(rows: dict[str, list[dict[str, object]]], one: Write, worker: str) -> None:
    saved = one.saved
    row: dict[str, object] = {
        "version": saved.version,
        "revision": saved.revision,
        "awaits": saved.awaits,
        "changed": saved.changed,
        "seating": _SEATING.dump_json(saved.seating, exclude_none=True).decode(),
        "turn_started": saved.turn_started,
        "deadline": saved.deadline,
        "worker": worker,
    }
    if saved.revision:
        rows["changed games"].append(row | {"key": saved.id})
    else:
        for name in ("id", "start", "max_plies", "created", "metadata"):
            row[name] = getattr(saved, name)
        rows["new games"].append(row | {"terms": _TERMS.dump_json(saved.terms).decode()})
    if one.undone_from is not None:
        rows["undos"].append({"key": saved.id, "since": one.undone_from})
    rows["plies"] += ({"game": saved.id, "version": at, "path": path} for at, path in one.added)
    if one.finish:
        key = {"game": saved.id, "version": saved.version}
        rows["finishes"].append(key | {"content": one.finish, "failures": 0, "retry_at": 0})
    if one.rematch:
        _add_rows(rows, one.rematch, worker)


def touch(database: Database, db: Connection, ids: Collection[str]) -> None:
    """Make every worker read these games again."""
    if found := lock(db, ids):
        db.execute(_UPDATE, [{"key": key, "revision": old + 1} for key, old in found.items()])
        database.announce(db, found)


def remove(database: Database, db: Connection, ids: Collection[str]) -> int:
    found = list(lock(db, ids))
    db.execute(delete(games).where(_GIVEN), {"ids": found})
    database.announce(db, found)
    return len(found)


def expire(database: Database, db: Connection, days: float, most: int) -> int:
    """Remove up to `most` games that have not changed for `days`, and say how many."""
    old = select(games.c.id).where(games.c.changed < int(time.time() - days * 86_400))
    found = db.scalars(old.limit(most).with_for_update(skip_locked=True)).all()
    return remove(database, db, found)
