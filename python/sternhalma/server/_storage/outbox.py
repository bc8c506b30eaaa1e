"""Queries about the ends of games that `on_finish` has yet to accept."""

import time
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from sternhalma.server._storage.schema import finishes
from sternhalma.server._storage.workers import is_unowned

_MAX_PAUSE_SECONDS = 600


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
