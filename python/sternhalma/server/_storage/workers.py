"""How worker processes keep time, notice each other's end, and share out what is left to do.

Clocks run on uptime, which passes only while some worker is beating. So an outage, of the workers
or of the database, is charged to nobody.
"""

import time
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, literal_column, select

from sternhalma.server._model.saved import SavedGame, SavedPly
from sternhalma.server._model.timeline import stored_game
from sternhalma.server._settings import StoredGame
from sternhalma.server._storage.database import Database
from sternhalma.server._storage.games import in_play, touch
from sternhalma.server._storage.schema import finishes, games, presence, uptime, workers

_DEAD_AFTER_SECONDS = 5
GAP_SECONDS = 2.0
_DRIFT_SECONDS = 1.0
_MAX_PAUSE_SECONDS = 600
_FINISH, _SAVED = TypeAdapter(tuple[dict[str, Any], list[SavedPly]]), TypeAdapter(SavedGame)

# A literal lets the planner use the partial index.
_AWAITS_COMPUTER: ColumnElement[bool] = games.c.awaits == literal_column("'computer'")


def _is_unowned(table: Table) -> ColumnElement[bool]:
    return table.c.worker.is_(None) | table.c.worker.not_in(select(workers.c.id))


_UPTIME = select(uptime.c.seen, uptime.c.downtime).with_for_update()
_ORPHANS = (
    select(games.c.id).where(_AWAITS_COMPUTER, _is_unowned(games)).with_for_update(skip_locked=True)
)
_DUE = (
    select(games.c.id)
    .where(_AWAITS_COMPUTER, games.c.worker == bindparam("me"))
    .union(select(games.c.id).where(games.c.deadline < bindparam("soon")))
)


class Beat(NamedTuple):
    """What a heartbeat found."""

    now: float
    is_new: bool
    """Whether this worker had to enrol, at its start or after being taken for dead."""
    last_deadline: float


def last_uptime(db: Connection) -> float:
    """The latest moment at which a worker is known to have been up."""
    turns = select(func.max(games.c.turn_started)).where(games.c.awaits.is_not(None))
    return float(max(db.execute(select(uptime)).one().seen, db.scalar(turns) or 0))


def beat(
    database: Database, db: Connection, me: str, sockets: int, expected: float | None, until: float
) -> Beat:
    """Record that this worker is up, and read the uptime.

    The uptime resumes from the last one on record if the worker has no `expected` one, if the
    database's differs (a clock was set), or if a shared database has only old beats (a restore).
    A worker that is alone writes nothing after `until`, so an idle server leaves the disk idle.
    """
    seen, downtime = db.execute(_UPTIME).one()
    unix_time = database.unix_time(db)
    now = unix_time - downtime
    last_deadline = 0.0
    is_stale = database.is_shared and now - seen > GAP_SECONDS
    if expected is None or abs(now - expected) > _DRIFT_SECONDS or is_stale:
        now = last_uptime(db)
        deadlines = select(func.max(games.c.deadline)).where(games.c.deadline.is_not(None))
        last_deadline = db.scalar(deadlines) or 0.0
    elif seen > until and not database.is_shared:
        return Beat(now, False, last_deadline)
    db.execute(uptime.update(), {"seen": now, "downtime": unix_time - now})
    row: dict[str, Any] = {"seen": now, "sockets": sockets}
    if is_new := not db.execute(workers.update().where(workers.c.id == me), row).rowcount:
        db.execute(workers.insert(), row | {"id": me})
    dead = select(workers.c.id).where(workers.c.id != me)
    if database.is_shared:
        dead = dead.where(workers.c.seen < now - _DEAD_AFTER_SECONDS)
    retire(database, db, db.scalars(dead).all())
    return Beat(now, is_new, last_deadline)


def retire(database: Database, db: Connection, gone: Collection[str]) -> None:
    """Leave these workers' tasks to others, and show their players as offline."""
    if gone:
        db.execute(workers.delete().where(workers.c.id.in_(gone)))
        theirs = presence.c.worker.in_(gone)
        touch(database, db, set(db.scalars(select(presence.c.game).where(theirs))))
        db.execute(presence.delete().where(theirs))


def due_games(db: Connection, me: str, soon: float) -> list[str]:
    """The games in which this worker owes a computer's move, or a flag falls before `soon`."""
    if orphans := [{"key": game_id} for game_id in db.scalars(_ORPHANS)]:
        db.execute(games.update().where(games.c.id == bindparam("key")).values(worker=me), orphans)
    return list(db.scalars(_DUE, {"me": me, "soon": soon}))


def set_presence(
    database: Database, db: Connection, me: str, tokens: Mapping[str, Collection[str]]
) -> None:
    """Replace, for each of these games, the tokens that have a socket open on this worker."""
    touch(database, db, tokens)
    db.execute(presence.delete().where(presence.c.worker == me, presence.c.game.in_(tokens)))
    rows = [{"game": game, "token": one, "worker": me} for game in tokens for one in tokens[game]]
    if rows:
        db.execute(presence.insert(), rows)


def finish_text(saved: SavedGame, plies: list[SavedPly]) -> str:
    """All of a game, since it may be undone or deleted before `on_finish` hears of it."""
    return _FINISH.dump_json((saved._asdict(), plies)).decode()


class Finish(NamedTuple):
    """The end of a game that `on_finish` has yet to accept."""

    game: str
    version: int
    content: str
    failures: int

    def stored(self) -> StoredGame:
        fields, plies = _FINISH.validate_json(self.content)
        return stored_game(_SAVED.validate_python(fields), plies)

    def row(self) -> ColumnElement[bool]:
        return (finishes.c.game == self.game) & (finishes.c.version == self.version)


def take_finish(db: Connection, me: str) -> Finish | None:
    """A finish that is due. Other workers leave it alone for as long as this one lives."""
    is_mine = (finishes.c.worker == me) | _is_unowned(finishes)
    due = (
        select(*(finishes.c[name] for name in Finish._fields))
        .where(is_mine, finishes.c.retry_at <= int(time.time()))
        .order_by(finishes.c.retry_at, finishes.c.version)
    )
    if not (row := db.execute(due.limit(1).with_for_update(skip_locked=True)).first()):
        return None
    finish = Finish(*row)
    db.execute(finishes.update().where(finish.row()), {"worker": me})
    return finish


def accept_finish(db: Connection, finish: Finish) -> None:
    db.execute(finishes.delete().where(finish.row()))


def postpone_finish(db: Connection, finish: Finish) -> None:
    retry_at = int(time.time()) + min(2**finish.failures, _MAX_PAUSE_SECONDS)
    values = {"worker": None, "failures": finish.failures + 1, "retry_at": retry_at}
    db.execute(finishes.update().where(finish.row()), values)


def levels(db: Connection, me: str, sockets: int) -> dict[str, int]:
    """The gauges of the metrics, given the sockets that this worker has open."""
    others = db.scalars(select(workers.c.sockets).where(workers.c.id != me)).all()
    return {
        "games_in_play": in_play(db),
        "sockets": sockets + sum(others),
        "workers": 1 + len(others),
        "finishes_waiting": db.execute(select(func.count()).select_from(finishes)).scalar_one(),
    }
