"""Queries by which workers keep time, notice each other's end, and take over what is left.

Clocks run on uptime, which passes only while some worker is beating. So an outage, of the workers
or of the database, is charged to nobody.
"""

import time
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    bindparam,
    delete,
    func,
    insert,
    literal_column,
    select,
    update,
)

from sternhalma.server._storage.database import Database
from sternhalma.server._storage.games import touch
from sternhalma.server._storage.schema import finishes, games, presence, uptime, workers

DEAD_AFTER_SECONDS = 5
GAP_SECONDS = 2.0
_DRIFT_SECONDS = 1.0

# A literal lets the planner use the partial index.
_AWAITS_COMPUTER: ColumnElement[bool] = games.c.awaits == literal_column("'computer'")

_MAX_PAUSE_SECONDS = 600


def is_unowned(table: Table) -> ColumnElement[bool]:
    return table.c.worker.is_(None) | table.c.worker.not_in(select(workers.c.id))


_UPTIME = select(uptime.c.seen, uptime.c.downtime).with_for_update()
_ORPHANS = (
    select(games.c.id).where(_AWAITS_COMPUTER, is_unowned(games)).with_for_update(skip_locked=True)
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
    """Keep time. A gap is downtime unless others filled it.

    There was one if the worker has no `expected` uptime, or the database's time is not that, as
    after a clock was set. In a shared database, an old heartbeat shows one too, as after a restore.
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
    db.execute(update(uptime), {"seen": now, "downtime": unix_time - now})
    row: dict[str, Any] = {"seen": now, "sockets": sockets}
    if is_new := not db.execute(update(workers).where(workers.c.id == me), row).rowcount:
        db.execute(insert(workers), row | {"id": me})
    dead = select(workers.c.id).where(workers.c.id != me)
    if database.is_shared:
        dead = dead.where(workers.c.seen < now - DEAD_AFTER_SECONDS)
    retire(database, db, db.scalars(dead).all())
    return Beat(now, is_new, last_deadline)


def retire(database: Database, db: Connection, gone: Collection[str]) -> None:
    """Leave these workers' tasks to others, and show their players as offline."""
    if gone:
        db.execute(delete(workers).where(workers.c.id.in_(gone)))
        theirs = presence.c.worker.in_(gone)
        touch(database, db, set(db.scalars(select(presence.c.game).where(theirs))))
        db.execute(delete(presence).where(theirs))


def due_games(db: Connection, me: str, soon: float) -> list[str]:
    """The games in which this worker owes a computer's move, or a flag falls before `soon`."""
    if orphans := [{"key": game_id} for game_id in db.scalars(_ORPHANS)]:
        db.execute(update(games).where(games.c.id == bindparam("key")).values(worker=me), orphans)
    return list(db.scalars(_DUE, {"me": me, "soon": soon}))


def set_presence(
    database: Database, db: Connection, me: str, tokens: Mapping[str, Collection[str]]
) -> None:
    """Replace, for each of these games, the tokens that have a socket open on this worker."""
    touch(database, db, tokens)
    db.execute(delete(presence).where(presence.c.worker == me, presence.c.game.in_(tokens)))
    rows = [{"game": game, "token": one, "worker": me} for game in tokens for one in tokens[game]]
    if rows:
        db.execute(insert(presence), rows)


def others(db: Connection, me: str) -> list[int]:
    """The open sockets of each other worker."""
    return list(db.scalars(select(workers.c.sockets).where(workers.c.id != me)))


class Finish(NamedTuple):
    game: str
    version: int
    content: str
    failures: int

    def row(self) -> ColumnElement[bool]:
        return (finishes.c.game == self.game) & (finishes.c.version == self.version)


def take_next(db: Connection, me: str) -> Finish | None:
    """A finish that is due. Other workers leave it alone for as long as this one lives."""
    is_mine = (finishes.c.worker == me) | is_unowned(finishes)
    due = (
        select(*(finishes.c[name] for name in Finish._fields))
        .where(is_mine, finishes.c.retry_at <= int(time.time()))
        .order_by(finishes.c.retry_at, finishes.c.version)
    )
    if not (row := db.execute(due.limit(1).with_for_update(skip_locked=True)).first()):
        return None
    finish = Finish(*row)
    db.execute(update(finishes).where(finish.row()), {"worker": me})
    return finish


def accept(db: Connection, finish: Finish) -> None:
    db.execute(delete(finishes).where(finish.row()))


def postpone(db: Connection, finish: Finish) -> None:
    retry_at = int(time.time()) + min(2**finish.failures, _MAX_PAUSE_SECONDS)
    values = {"worker": None, "failures": finish.failures + 1, "retry_at": retry_at}
    db.execute(update(finishes).where(finish.row()), values)


def waiting(db: Connection) -> int:
    return int(db.execute(select(func.count()).select_from(finishes)).scalar_one())
