"""What this worker process reports to the database: that it is up, and who is online."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from sqlalchemy import Connection

from sternhalma.server._service.store import Store, unavailable
from sternhalma.server._storage import workers

BEAT_SECONDS = 0.5
_TRUSTED_SECONDS = 1.0

_GAMES_AT_ONCE = 500


class Uptime:
    """Seconds that pass only while the service is up, and that all its workers agree on."""

    def __init__(self, store: Store, on_enrolled: Callable[[], None]) -> None:
        self.sockets = 0
        """How many this worker has open, which it reports with each beat."""
        self._store, self._on_enrolled = store, on_enrolled
        self._reading = 0.0
        self._read_at = -math.inf
        self._read_at_unix = -math.inf
        self._is_broken = True
        self._needed_until = 0.0
        self._beating = asyncio.Lock()

    def estimate(self) -> float:
        """The uptime, closely enough to show. It stands still during an outage."""
        return self._reading + min(self._age(), 0 if self._is_broken else workers.GAP_SECONDS)

    async def now(self) -> float:
        """The uptime, closely enough to charge a clock."""
        # The monotonic clock stands still while the machine sleeps, and the other does not.
        age = max(self._age(), abs(time.time() - self._read_at_unix))
        if self._is_broken or age > _TRUSTED_SECONDS:
            await self.beat()
        return self.estimate()

    def keep_until(self, moment: float) -> None:
        """See that a restart does not take back the time up to `moment`."""
        self._needed_until = max(self._needed_until, moment)

    async def beat(self) -> None:
        if self._beating.locked():
            # Requests share the beat that is under way, and its failure.
            async with self._beating:
                if self._is_broken:
                    raise unavailable()
                return
        async with self._beating:
            try:
                await self._beat()
            except BaseException:
                self._is_broken = True
                raise

    async def _beat(self) -> None:
        store = self._store

        def job(db: Connection) -> tuple[workers.Beat, float, float]:
            resumes = self._is_broken or self._age() > workers.GAP_SECONDS
            expected, until = None if resumes else self.estimate(), self._needed_until
            beat = workers.beat(store.database, db, store.worker, self.sockets, expected, until)
            return beat, time.monotonic(), time.time()

        beat, self._read_at, self._read_at_unix = await store.run(job)
        self._reading, self._is_broken = beat.now, False
        if beat.is_new:
            self._on_enrolled()
        self.keep_until(beat.last_deadline)

    def _age(self) -> float:
        return time.monotonic() - self._read_at


class Presence:
    """The tokens that have a socket open here. The database follows when it can."""

    def __init__(self, store: Store, on_stored: Callable[[Iterable[str]], None]) -> None:
        self._store, self._on_stored = store, on_stored
        self._sockets: dict[str, Counter[str]] = {}
        self._unstored: set[str] = set()
        self._storing = asyncio.Lock()

    def count(self, game_id: str, digest: str, change: int) -> None:
        before = self._sockets.pop(game_id, Counter())
        if after := before + Counter({digest: change}):
            self._sockets[game_id] = after
        if before.keys() != after.keys():
            self._unstored.add(game_id)

    def mark_all_unstored(self) -> None:
        """For a worker whose rows others have removed, having taken it for dead."""
        self._unstored.update(self._sockets)

    async def store(self) -> None:
        async with self._storing:
            if not (ids := set(islice(self._unstored, _GAMES_AT_ONCE))):
                return
            self._unstored -= ids
            tokens = {game_id: list(self._sockets.get(game_id, ())) for game_id in ids}
            job = partial(workers.set_presence, self._store.database)
            try:
                await self._store.run(partial(job, me=self._store.worker, tokens=tokens))
            except BaseException:
                self._unstored |= ids
                raise
            self._on_stored(ids)
