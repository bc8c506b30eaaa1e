"""Copying a SQLite file into another database."""

import os
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, func, select

from sternhalma._errors import SetupError
from sternhalma._values import Progress
from sternhalma.server._address import Address
from sternhalma.server._storage import games, schema, workers
from sternhalma.server._storage.database import Database, database_at, open_database
from sternhalma.server._storage.sqlite import servers_kept_out

_ROWS_AT_ONCE = 500
_JSON = ("seating", "metadata", "content")


def copy_database(source: Address, target: Address, progress: Progress | None) -> int:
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
