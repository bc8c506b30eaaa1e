"""The tables as they are today. `migrations` says how a database gets them.

`created`, `changed` and `retry_at` are Unix time. Every other time is uptime: see `workers`.
"""

from collections.abc import Iterable
from hashlib import blake2b

from sqlalchemy import BigInteger, Column, Double, ForeignKey, Integer, MetaData, Table, Text

tables = MetaData()

games = Table(
    "games",
    tables,
    Column("id", Text, primary_key=True),
    Column("start", Text, nullable=False),  # A FEN, which includes the rules.
    Column("max_plies", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("awaits", Text),  # "person" or "computer", and NULL once the game is over.
    Column("created", BigInteger, nullable=False),
    Column("changed", BigInteger, nullable=False),
    # Drawn anew at each change. A count would come round again after a backup is restored.
    Column("revision_id", BigInteger, nullable=False),
    Column("terms", Text, nullable=False),
    Column("metadata", Text, nullable=False),
    Column("seating", Text, nullable=False),
    Column("turn_started", Double),
    Column("deadline", Double),  # When the mover's flag falls.
    Column("worker", Text),  # Who is to make the computer's move.
    Column("checksum", BigInteger, nullable=False),  # Of its plies.
    Column("creator", Integer),  # A short hash of the address that asked for it.
)

plies = Table(
    "plies",
    tables,
    Column("game", Text, ForeignKey(games.c.id, ondelete="CASCADE"), primary_key=True),
    Column("version", Integer, primary_key=True),  # The version of the game that it answered.
    Column("path", Text, nullable=False),
)

# Ends of games that `on_finish` has yet to accept. They outlast an undo, and the game itself.
finishes = Table(
    "finishes",
    tables,
    Column("game", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("content", Text, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("retry_at", BigInteger, nullable=False),
    Column("worker", Text),
)

workers = Table(
    "workers",
    tables,
    Column("id", Text, primary_key=True),
    Column("seen", Double, nullable=False),
    Column("sockets", Integer, nullable=False),
)

presence = Table(
    "presence",
    tables,
    Column("game", Text, primary_key=True),
    Column("token", Text, primary_key=True),  # Its SHA-256.
    Column("worker", Text, primary_key=True),
)

# One row.
uptime = Table(
    "uptime",
    tables,
    Column("seen", Double, nullable=False),  # The uptime at the last heartbeat.
    Column("downtime", Double, nullable=False),  # The database's Unix time, less the uptime.
    Column("id", Integer, primary_key=True),
)


def checksum(some: Iterable[tuple[int, str]]) -> int:
    """Of plies, each a version and a path. XOR adds one set's checksum to another, or removes it.

    It is part of the stored format.
    """
    total = 0
    for version, path in some:
        total ^= int.from_bytes(blake2b(f"{version} {path}".encode(), digest_size=7).digest())
    return total
