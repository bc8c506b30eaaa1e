"""Queries about games. Each takes many at once, so that rooms share statements and commits."""

import json
import re
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, bindparam, delete, func, select

from sternhalma._native import Position
from sternhalma.server._model.saved import SavedGame, SavedPly, Seat, Seating, Terms
from sternhalma.server._storage.database import Database
from sternhalma.server._storage.schema import checksum, finishes, games, plies, presence

IN_PLAY_SECONDS = 3600

_ID = re.compile(r"[0-9a-f]{32}")
_SEATING, _TERMS = TypeAdapter(Seating), TypeAdapter(Terms)

_GIVEN = games.c.id.in_(bindparam("ids", expanding=True))
_REVISIONS = select(games.c.id, games.c.revision_id).where(_GIVEN)
# Workers that lock in one order cannot deadlock.
_LOCK = _REVISIONS.order_by(games.c.id).with_for_update()
_ROWS = select(games).where(_GIVEN)
_LATER_PLIES = (plies.c.game == bindparam("key")) & (plies.c.version >= bindparam("since"))
_PLIES = select(plies.c.version, plies.c.path).where(_LATER_PLIES).order_by(plies.c.version)
_ONLINE = select(presence.c.game, presence.c.token).where(
    presence.c.game.in_(bindparam("ids", expanding=True))
)
_IN_PLAY = select(func.count()).where(
    games.c.awaits.is_not(None), games.c.changed > bindparam("since")
)
_HELD = _IN_PLAY.add_columns(games.c.creator).group_by(games.c.creator)


class Write(NamedTuple):
    """A game's next revision, as `revised` makes it."""

    saved: SavedGame
    follows: int | None
    """The revision that it replaces. A new game has none."""
    added: Sequence[SavedPly]
    removed: Sequence[SavedPly]
    finish: str | None
    """What `on_finish` is to get."""
    rematch: "Write | None"
    creator: int | None = None
    """Whose share of the rooms a new game, or the rematch, counts towards."""

    @property
    def creates(self) -> bool:
        return self.follows is None or self.rematch is not None


class RoomLimits(NamedTuple):
    """How many games may be in play."""

    in_all: int
    per_creator: int


class Known(NamedTuple):
    """How much of a game its reader has already."""

    id: str
    revision: int = -1
    version: int = 0
    checksum: int = 0

    @classmethod
    def of(cls, saved: SavedGame) -> Self:
        return cls(saved.id, saved.revision, saved.version, saved.checksum)


class Reading(NamedTuple):
    """A game's row, and its plies from the version `since` on."""

    row: Row[Any]
    online: frozenset[str]
    since: int
    plies: Sequence[SavedPly]

    def saved(self) -> SavedGame:
        """A damaged row raises `ValueError` here, where it concerns no other game."""
        row = self.row._asdict()
        if not self.since and checksum(self.plies) != row["checksum"]:
            raise ValueError("its plies do not match their checksum")
        del row["worker"], row["creator"]
        row["revision"] = row.pop("revision_id")
        row["terms"] = _TERMS.validate_json(row["terms"])
        seating = _SEATING.validate_json(row["seating"])
        # The stored seats may be out of turn order, and may leave out a free one.
        colors = Position.from_fen(row["start"]).colors
        seats = {color: seating.seats.get(color, Seat()) for color in colors}
        row["seating"] = replace(seating, seats=seats)
        return SavedGame(**row, online=self.online)


def revised(
    before: SavedGame | None,
    saved: SavedGame,
    added: Sequence[SavedPly] = (),
    removed: Sequence[SavedPly] = (),
    *,
    finish: str | None = None,
    rematch: Write | None = None,
) -> Write:
    """The write that turns `before` into `saved`, or creates it. Keep its `saved` afterwards."""
    follows, total = (before.revision, before.checksum) if before else (None, 0)
    saved = saved._replace(revision=_new_revision(), checksum=total ^ checksum([*added, *removed]))
    return Write(saved, follows, added, removed, finish, rematch)


def _new_revision() -> int:
    return secrets.randbits(63)


def in_ascii(text: str) -> str:
    """JSON that a database of any encoding can hold."""
    return text if text.isascii() else json.dumps(json.loads(text), separators=(",", ":"))


def is_id(text: object) -> bool:
    return isinstance(text, str) and bool(_ID.fullmatch(text))


def in_play(db: Connection) -> int:
    return int(db.execute(_IN_PLAY, {"since": int(time.time()) - IN_PLAY_SECONDS}).scalar_one())


def revisions(db: Connection, ids: Collection[str], *, lock: bool = False) -> dict[str, int]:
    """Of those games that exist. Nobody else can change a game that is locked."""
    found = db.execute(_LOCK if lock else _REVISIONS, {"ids": list(ids)}).all()
    return {row[0]: row[1] for row in found}


def read(db: Connection, asked: Sequence[Known]) -> list[Reading | bool]:
    """For each game, what is new; or `True` if nothing is, and `False` if it does not exist."""
    rows = {row.id: row for row in db.execute(_ROWS, {"ids": [known.id for known in asked]}).all()}
    behind = {one for one in asked if one.id in rows and rows[one.id].revision_id != one.revision}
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
        if since and known.checksum ^ checksum(later) != row.checksum:
            # An undo, or a restored backup, has removed plies that the reader has.
            since, later = 0, plies_since(known.id, 0)
        return Reading(row, frozenset(online[known.id]), since, later)

    return [news(known) if known in behind else known.id in rows for known in asked]


class _Vacancies:
    """Nobody's games count for more than one share, even if undos or moves have revived more."""

    def __init__(self, db: Connection, limits: RoomLimits) -> None:
        found = db.execute(_HELD, {"since": int(time.time()) - IN_PLAY_SECONDS})
        self._held = Counter[int | None]({creator: count for count, creator in found})
        self._share = limits.per_creator
        self._left = limits.in_all - self._held.pop(None, 0)
        self._left -= sum(min(count, self._share) for count in self._held.values())

    def take(self, creator: int | None) -> str:
        if self._left <= 0:
            return "full"
        if creator is not None and self._held[creator] >= self._share:
            return "share used"
        self._left -= 1
        self._held[creator] += 1
        return "stored"


def write(
    database: Database, db: Connection, writes: Sequence[Write], worker: str, limits: RoomLimits
) -> list[str]:
    """Each write's outcome: `stored`, `outdated` if its game has moved on, `full`, `share used`."""
    current = revisions(db, [one.saved.id for one in writes if one.follows is not None], lock=True)
    vacancies = None
    outcomes, accepted = [], []
    for one in writes:
        outcome = "stored" if current.get(one.saved.id) == one.follows else "outdated"
        if outcome == "stored" and one.creates:
            vacancies = vacancies or _Vacancies(db, limits)
            outcome = vacancies.take(one.creator)
        if outcome == "stored":
            current[one.saved.id] = -1
            accepted.append(one)
            if one.rematch:
                accepted.append(one.rematch._replace(creator=one.creator))
        outcomes.append(outcome)
    _store(database, db, accepted, worker)
    database.announce(db, [one.saved.id for one in accepted if one.follows is not None])
    return outcomes


def trial_write(database: Database, db: Connection, worker: str) -> None:
    """Store a game and a move in it, and remove them before anyone else can see them."""
    empty = SavedGame(secrets.token_hex(16), "", 1, 0, 0, Terms(), "null", Seating({}))
    created = revised(None, empty)
    _store(database, db, [created], worker)
    _store(database, db, [revised(created.saved, empty, [(0, "pass")])], worker)
    db.execute(delete(games).where(_GIVEN), {"ids": [empty.id]})


def _store(database: Database, db: Connection, writes: Sequence[Write], worker: str) -> None:
    if rows := [_new_row(one, worker) for one in writes if one.follows is None]:
        database.insert(db, games, rows)
    if rows := [_row(one.saved, worker) for one in writes if one.follows is not None]:
        database.update(db, games, rows)
    if rows := [{"key": one.saved.id, "since": one.removed[0][0]} for one in writes if one.removed]:
        db.execute(delete(plies).where(_LATER_PLIES), rows)
    added = ((one.saved.id, *ply) for one in writes for ply in one.added)
    if rows := [{"game": game, "version": at, "path": path} for game, at, path in added]:
        database.insert(db, plies, rows)
    if rows := [_finish_row(one.saved, one.finish) for one in writes if one.finish]:
        database.insert(db, finishes, rows)


def _row(saved: SavedGame, worker: str) -> dict[str, object]:
    return {
        "id": saved.id,
        "version": saved.version,
        "revision_id": saved.revision,
        "checksum": saved.checksum,
        "awaits": saved.awaits,
        "changed": saved.changed,
        "seating": in_ascii(_SEATING.serializer.to_json(saved.seating, exclude_none=True).decode()),
        "turn_started": saved.turn_started,
        "deadline": saved.deadline,
        "worker": worker,
    }


def _new_row(write: Write, worker: str) -> dict[str, object]:
    saved = write.saved
    left_out = {"at_limit"} if saved.terms.at_limit == "truncate" else None
    return _row(saved, worker) | {
        "start": saved.start,
        "max_plies": saved.max_plies,
        "created": saved.created,
        "metadata": in_ascii(saved.metadata),
        "terms": _TERMS.dump_json(saved.terms, exclude=left_out).decode(),
        "creator": write.creator,
    }


def _finish_row(saved: SavedGame, content: str) -> dict[str, object]:
    key = {"game": saved.id, "version": saved.version}
    return {**key, "content": in_ascii(content), "failures": 0, "retry_at": 0}


def touch(database: Database, db: Connection, ids: Collection[str]) -> None:
    """Make every worker read these games again."""
    if found := revisions(db, ids, lock=True):
        database.update(db, games, [{"id": key, "revision_id": _new_revision()} for key in found])
        database.announce(db, found)


def remove(database: Database, db: Connection, ids: Collection[str]) -> int:
    """It works on every version of the schema."""
    found = db.scalars(_LOCK.with_only_columns(games.c.id), {"ids": list(ids)}).all()
    db.execute(delete(games).where(_GIVEN), {"ids": found})
    database.announce(db, found)
    return len(found)


def expire(database: Database, db: Connection, days: float, limit: int) -> int:
    """Remove up to `limit` games that have not changed for `days`, and say how many."""
    old = select(games.c.id).where(games.c.changed < int(time.time() - days * 86_400))
    found = db.scalars(old.limit(limit).with_for_update(skip_locked=True)).all()
    return remove(database, db, found)
