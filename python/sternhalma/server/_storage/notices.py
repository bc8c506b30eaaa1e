"""What workers tell each other by PostgreSQL's NOTIFY: changes of games, and signals of calls.

Behind a pooler, workers poll for changes. Signals are in no table, so while somebody is in a call,
a worker borrows one of the pool's connections to listen on.
"""

import math
import secrets
import selectors
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.pq import ExecStatus
from sqlalchemy import Connection, text

from sternhalma.server._storage.database import Database, OnChanges

_CHANGES, _SIGNALS = "sternhalma", "sternhalma_signals"
_NOTIFY = text("SELECT pg_notify(:channel, :payload)")
# A payload holds 8,000 bytes.
_IDS_A_NOTICE = 200
_BYTES_A_NOTICE = 7_900
_POLL_SECONDS = 0.25
_STARVED_SECONDS = 1
_GIVE_WAY_SECONDS = 30


class Notices:
    """It reports to its `database` whether there is a pooler, and whether signals arrive."""

    def __init__(self, database: Database, connect: Callable[[], psycopg.Connection[Any]]) -> None:
        self._database, self._connect = database, connect
        self._sender = secrets.token_hex(8)
        self._closed = threading.Event()
        self._waiting_since = math.inf
        database.hears_signals = False

    def announce(self, db: Connection, game_ids: Collection[str]) -> None:
        ids = list(game_ids)
        for first in range(0, len(ids), _IDS_A_NOTICE):
            self._notify(db, _CHANGES, " ".join(ids[first : first + _IDS_A_NOTICE]))

    def signal(self, db: Connection, text: str) -> None:
        """The notices of one transaction arrive together and in order, or not at all."""
        parts = [text[at : at + _BYTES_A_NOTICE] for at in range(0, len(text), _BYTES_A_NOTICE)]
        for number, part in enumerate(parts, 1):
            self._notify(db, _SIGNALS, f"{len(parts) - number} {part}")

    @contextmanager
    def making_way(self) -> Iterator[None]:
        """Around the start of a transaction. If it has to wait, the pool gets its loan back."""
        self._waiting_since = time.monotonic()
        try:
            yield
        finally:
            self._waiting_since = math.inf

    def listen(self, on_changes: OnChanges, on_signal: Callable[[str], None]) -> Callable[[], None]:
        """Start a thread, and return what stops it."""

        def keep_receiving() -> None:
            database = self._database
            while not self._closed.is_set():
                if database.needs_signals or not database.is_pooled:
                    # The heartbeat logs an outage.
                    with suppress(psycopg.Error):
                        self._receive(on_changes, on_signal)
                    database.hears_signals = False
                    if database.is_pooled and self._is_starved():
                        self._closed.wait(_GIVE_WAY_SECONDS)
                self._closed.wait(_POLL_SECONDS)

        def stop() -> None:
            self._closed.set()
            thread.join()

        thread = threading.Thread(target=keep_receiving, name="sternhalma listener", daemon=True)
        thread.start()
        return stop

    def _notify(self, db: Connection, channel: str, words: str) -> None:
        db.execute(_NOTIFY, {"channel": channel, "payload": f"{self._sender} {words}"})

    def _is_starved(self) -> bool:
        return time.monotonic() - self._waiting_since > _STARVED_SECONDS

    def _goes_on(self) -> bool:
        database = self._database
        is_spare = database.is_pooled and (not database.needs_signals or self._is_starved())
        return not (is_spare or self._closed.is_set())

    def _receive(self, on_changes: OnChanges, on_signal: Callable[[str], None]) -> None:
        # Leaving `with connection` would commit, and give a pooler its connection back as it is.
        with closing(self._connect()) as connection:
            if self._database.is_pooled:
                self._listen_on_loan(connection)
            else:
                # A pooler has a process id of its own making. It does not tell its mode.
                backend = connection.execute("SELECT pg_backend_pid()").fetchone()
                if backend != (connection.info.backend_pid,):
                    self._database.is_pooled = True
                    return
                connection.execute(f"LISTEN {_CHANGES}; LISTEN {_SIGNALS}")
                on_changes(None)
            self._database.hears_signals = True
            parts: list[str] = []
            while self._goes_on():
                for notice in connection.notifies(timeout=_POLL_SECONDS):
                    sender, _, words = notice.payload.partition(" ")
                    if sender == self._sender:
                        continue
                    if notice.channel == _CHANGES:
                        on_changes(words.split())
                        continue
                    to_come, _, part = words.partition(" ")
                    parts.append(part)
                    if to_come == "0":
                        on_signal("".join(parts))
                        parts.clear()

    def _listen_on_loan(self, connection: psycopg.Connection[Any]) -> None:
        """Listen in a pipeline that is never finished.

        A pooler cannot pass a connection on in the middle of a request, and it closes one that is
        left so. Thus notices reach us, and the site never gets a connection that listens.
        """
        link, statements = connection.pgconn, ["BEGIN", f"LISTEN {_SIGNALS}", "COMMIT"]
        link.enter_pipeline_mode()
        for statement in statements:
            link.send_query_params(statement.encode(), None)
        link.send_flush_request()
        link.flush()
        with selectors.DefaultSelector() as selector:
            selector.register(link.socket, selectors.EVENT_READ)
            # Each statement has a result, and then an empty one.
            for _ in range(2 * len(statements)):
                while link.is_busy():
                    if not self._goes_on():
                        raise psycopg.OperationalError("the pool has no connection to spare")
                    selector.select(_POLL_SECONDS)
                    link.consume_input()
                if (result := link.get_result()) and result.status != ExecStatus.COMMAND_OK:
                    raise psycopg.OperationalError("the pooler refuses to listen")
