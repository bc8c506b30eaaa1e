"""The database as the event loop sees it: transactions in order, on one thread."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection, select
from sqlalchemy.exc import DBAPIError, NoResultFound

from sternhalma._errors import SetupError
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._service.clients import client, over_its_share, share_of, short_hash
from sternhalma.server._service.tasks import Batcher, log
from sternhalma.server._settings import Settings, is_url
from sternhalma.server._storage import database_at, games, open_database, schema
from sternhalma.server._storage.database import cause

T = TypeVar("T")

_ANSWER_SECONDS = 3
_QUIET_SECONDS = 10
_TRIAL_SECONDS = 0.1
_UPTIME = select(schema.uptime)


def unavailable() -> RefusalError:
    detail = "the database failed; the server's log has the cause"
    return RefusalError("storage_failed", detail, retry_after=1)


class Store:
    """Any failure is a refusal. Waiting reads share a query, and waiting writes share a commit."""

    def __init__(self, settings: Settings) -> None:
        self.worker = secrets.token_hex(8)
        # A worker has to be able to start while PostgreSQL is down. A bad file stays bad.
        self._is_prepared = not is_url(settings.db)
        opener = open_database if self._is_prepared else database_at
        self.database = opener(settings.db, for_server=True)
        self._limits = games.RoomLimits(settings.max_rooms, share_of(settings.max_rooms, settings))
        self._thread = ThreadPoolExecutor(1, "sternhalma database")
        self._busy_since = math.inf
        self._last_failure = ("", 0.0)
        self.read = Batcher(self._read)
        self._write = Batcher(self._write_all)
        self.check = Batcher(self._write_trial)
        """Refuses, unless a move can be stored now."""
        self._next_trial = 0.0

    async def run(self, job: Callable[[Connection], T], *, writes: bool = True) -> T:
        """The result of one transaction, once whatever it wrote is on the disk."""
        loop = asyncio.get_running_loop()
        timeout = _ANSWER_SECONDS if self.database.is_shared else None
        if timeout and self._busy_since < time.monotonic() - timeout:
            # The thread is still waiting for a silent database, so this job would only queue.
            raise unavailable()
        try:
            async with asyncio.timeout(timeout):
                return await loop.run_in_executor(self._thread, self._transact, job, writes)
        except TimeoutError:
            self._log_failure(f"no answer within {_ANSWER_SECONDS} s")
        # A table may be empty while a backup is being restored.
        except (DBAPIError, NoResultFound, SetupError) as error:
            self._log_failure(cause(error))
        raise unavailable()

    async def write(self, write: games.Write) -> bool:
        """Store a revision, unless somebody else has stored that one first."""
        if write.creates and (address := client.get()) is not None:
            write = write._replace(creator=short_hash(address))
        outcome = await self._write(write)
        if outcome == "share used":
            raise over_its_share(f"{self._limits.per_creator} games in play", retry_after=60)
        if outcome == "full":
            detail = f"the server is at its limit of {self._limits.in_all} games in play"
            raise RefusalError("room_limit", detail, retry_after=60)
        return outcome == "stored"

    def close(self) -> None:
        """Finish the jobs that wait, and let go of the database."""
        self._thread.shutdown()
        self.database.close()

    async def _read(self, asked: Sequence[games.Known]) -> list[games.Reading | bool]:
        def job(db: Connection) -> list[games.Reading | bool]:
            found = games.read(db, asked)
            may_lack = any(one is False or (one is not True and not one.since) for one in found)
            # A dump fills this table after theirs, so a game or a ply that is missing may yet come.
            if may_lack and not db.execute(_UPTIME).first():
                raise SetupError("it is only partly restored")
            return found

        return await self.run(job, writes=False)

    async def _write_all(self, writes: Sequence[games.Write]) -> list[str]:
        return await self.run(
            lambda db: games.write(self.database, db, writes, self.worker, self._limits)
        )

    async def _write_trial(self, asked: Sequence[None]) -> Sequence[None]:
        # No rate limit counts health checks, so however many come, few reach the disk.
        await asyncio.sleep(self._next_trial - time.monotonic())
        try:
            await self.run(partial(games.trial_write, self.database, worker=self.worker))
        finally:
            self._next_trial = time.monotonic() + _TRIAL_SECONDS
        return asked

    def _transact(self, job: Callable[[Connection], T], writes: bool) -> T:
        self._busy_since = time.monotonic()
        try:
            if not self._is_prepared:
                self.database.prepare()
                self._is_prepared = True
            with self.database.transaction(writes=writes) as db:
                return job(db)
        finally:
            self._busy_since = math.inf

    def _log_failure(self, words: str) -> None:
        last_words, logged = self._last_failure
        if words != last_words or time.monotonic() > logged + _QUIET_SECONDS:
            self._last_failure = words, time.monotonic()
            log.error("the database %s failed: %s", self.database.name, words)
