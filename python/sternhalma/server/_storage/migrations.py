"""How the schema came to be. Step n takes a database from version n to n + 1.

Append to these, and never edit one that was released.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy import BigInteger, Column, Double, Integer, Text

from sternhalma.server._storage.schema import checksum

if TYPE_CHECKING:
    from alembic.operations import Operations

_GAMES_AT_ONCE = 200
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError)


def _index(op: "Operations", name: str, columns: list[str], where: str) -> None:
    condition = sa.text(where)
    op.create_index(name, "games", columns, sqlite_where=condition, postgresql_where=condition)


def _game_key() -> Column[str]:
    return Column("game", Text, sa.ForeignKey("games.id", ondelete="CASCADE"), primary_key=True)


def _games_seats_and_plies(op: "Operations") -> None:
    op.create_table(
        "games",
        Column("id", Text, primary_key=True),
        Column("start", Text, nullable=False),
        Column("max_plies", Integer, nullable=False),
        Column("version", Integer, nullable=False),
        Column("awaits", Text, sa.CheckConstraint("awaits IN ('person', 'computer')")),
        Column("created", BigInteger, nullable=False),
        Column("changed", BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    _index(op, "games_in_play", ["changed", "awaits"], "awaits IS NOT NULL")
    op.create_table(
        "seats",
        _game_key(),
        Column("color", Text, primary_key=True),
        Column("level", Integer),
        Column("token_sha256", sa.LargeBinary),
    )
    op.create_table(
        "plies",
        _game_key(),
        Column("version", Integer, primary_key=True),
        Column("path", Text, nullable=False),
        sqlite_with_rowid=False,
    )


def _clocks_and_workers(op: "Operations") -> None:
    added: list[Column[Any]] = [
        Column("revision", BigInteger, nullable=False, server_default="0"),
        Column("terms", Text, nullable=False, server_default="{}"),
        Column("metadata", Text, nullable=False, server_default="null"),
        Column("seating", Text, nullable=False, server_default='{"seats": {}}'),
        Column("turn_started", Double),
        Column("deadline", Double),
        Column("worker", Text),
    ]
    for column in added:
        op.add_column("games", column)
    _move_seats_into_games(op.get_bind())
    op.drop_table("seats")
    _index(op, "games_of_computers", ["worker"], "awaits = 'computer'")
    _index(op, "games_on_the_clock", ["deadline"], "deadline IS NOT NULL")
    op.create_table(
        "finishes",
        Column("game", Text, primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("content", Text, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("retry_at", BigInteger, nullable=False),
        Column("worker", Text),
    )
    op.create_table(
        "workers",
        Column("id", Text, primary_key=True),
        Column("seen", Double, nullable=False),
        Column("sockets", Integer, nullable=False),
    )
    op.create_table(
        "presence", *(Column(name, Text, primary_key=True) for name in ("game", "token", "worker"))
    )
    uptime = op.create_table(
        "uptime", Column("seen", Double, nullable=False), Column("downtime", Double, nullable=False)
    )
    op.bulk_insert(uptime, [{"seen": 0, "downtime": 0}])


def _move_seats_into_games(db: sa.Connection) -> None:
    seats: defaultdict[str, dict[str, object]] = defaultdict(dict)
    query = sa.text("SELECT game, color, level, token_sha256 FROM seats")
    for game, color, level, digest in db.execute(query):
        seats[game][color] = {"level": level} if level else {"token": digest.hex()}
    rows = [{"id": game, "seating": json.dumps({"seats": taken})} for game, taken in seats.items()]
    if rows:
        db.execute(sa.text("UPDATE games SET seating = :seating WHERE id = :id"), rows)


def _checksums_and_keys(op: "Operations") -> None:
    # The new name also stops any worker of the last release, which would store no checksums.
    op.execute("ALTER TABLE games RENAME COLUMN revision TO revision_id")
    op.add_column("games", Column("checksum", BigInteger, nullable=False, server_default="0"))
    op.add_column("games", Column("creator", Integer))
    op.drop_index("games_in_play")
    _fill_in_checksums(db := op.get_bind())
    _name_the_players(db)
    _index(op, "games_in_play", ["changed", "awaits", "creator"], "awaits IS NOT NULL")
    op.add_column("uptime", Column("id", Integer, nullable=False, server_default="1"))
    if db.dialect.name == "postgresql":
        # It refuses to update a published table that has no key.
        op.create_primary_key("uptime_pkey", "uptime", ["id"])
        op.create_primary_key("schema_version_pkey", "schema_version", ["version"])


def _fill_in_checksums(db: sa.Connection) -> None:
    next_games = sa.text(f"SELECT id FROM games WHERE id > :id ORDER BY id LIMIT {_GAMES_AT_ONCE}")
    query = sa.text("SELECT game, version, path FROM plies WHERE game BETWEEN :first AND :last")
    ids: Sequence[str] = [""]
    while ids := db.scalars(next_games, {"id": ids[-1]}).all():
        plies: dict[str, list[tuple[int, str]]] = {game: [] for game in ids}
        for game, version, path in db.execute(query, {"first": ids[0], "last": ids[-1]}).all():
            plies.get(game, []).append((version, path))
        rows = [{"id": game, "checksum": checksum(some)} for game, some in plies.items()]
        db.execute(sa.text("UPDATE games SET checksum = :checksum WHERE id = :id"), rows)


def _add_players(game: dict[str, Any]) -> None:
    """Who has moved was not stored. A game that has begun goes on naming those whom it did."""
    seats, clock = game["seating"]["seats"].values(), game["terms"].get("clock")
    times = [seat["time_left"] for seat in seats if seat.get("time_left") is not None]
    for seat in seats:
        token, name, level = seat.get("token"), seat.get("name"), seat.get("level")
        players = [{"name": name, "token": token or "gone"}] if token or name else []
        if level:
            players.append({"name": seat.get("agent") or f"Sternhalma level {level}"})
        if game["version"] or not game["awaits"]:
            seat["players"] = [player | {"since": -1} for player in players]
        if not token:
            seat.pop("name", None)
        elif level and game["awaits"]:
            seat["departure"] = seat.get("departure") or "withdrawal"
            # Its holder may now take it back, and its time was not kept.
            seat["time_left"] = min(times, default=clock[0]) if clock else None


def _name_the_players(db: sa.Connection) -> None:
    next_games = sa.text(
        "SELECT id, version, awaits, terms, seating FROM games"
        f" WHERE id > :id ORDER BY id LIMIT {_GAMES_AT_ONCE}"
    )
    last = ""
    while rows := db.execute(next_games, {"id": last}).all():
        last, changes = rows[-1].id, []
        for row in rows:
            # A damaged game stays as it is, and is refused when somebody asks for it.
            with suppress(*_DAMAGE):
                seating, terms = json.loads(row.seating), json.loads(row.terms)
                _add_players(row._asdict() | {"seating": seating, "terms": terms})
                changes.append({"id": row.id, "seating": json.dumps(seating)})
        if changes:
            db.execute(sa.text("UPDATE games SET seating = :seating WHERE id = :id"), changes)
    update = sa.text("UPDATE finishes SET content = :text WHERE game = :game AND version = :at")
    for game, at, text in db.execute(sa.text("SELECT game, version, content FROM finishes")).all():
        with suppress(*_DAMAGE):
            _add_players((content := json.loads(text))[0])
            db.execute(update, {"game": game, "at": at, "text": json.dumps(content)})


STEPS = (_games_seats_and_plies, _clocks_and_workers, _checksums_and_keys)


def upgrade(db: sa.Connection, version: int, to: int | None = None) -> None:
    """Run the steps from `version` on, in the caller's transaction."""
    # Alembic is slow to import, and most starts have nothing for it to do.
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(db))
    for step in STEPS[version:to]:
        step(operations)
