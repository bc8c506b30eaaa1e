"""Which tokens have a socket open on this worker."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice

from sternhalma.server._service.store import Store
from sternhalma.server._storage import workers

_GAMES_AT_ONCE = 500


class Presence:
    """Sockets come and go at once, and the database follows when it can."""

    def __init__(self, store: Store, on_stored: Callable[[Iterable[str]], None]) -> None:
        self._store = store
        self._on_stored = on_stored
        self._sockets: dict[str, Counter[str]] = {}
        self._unstored: set[str] = set()
        self._storing = asyncio.Lock()

    def count(self, game_id: str, digest: str, change: int) -> None:
        before = self._sockets.pop(game_id, Counter())
        if after := before + Counter({digest: change}):
            self._sockets[game_id] = after
        if before.keys() != after.keys():
            self._unstored.add(game_id)

    def forget_what_is_stored(self) -> None:
        """For a worker whose rows others have removed, having taken it for dead."""
        self._unstored.update(self._sockets)

    async def store(self) -> None:
        store = self._store
        async with self._storing:
            if not (ids := set(islice(self._unstored, _GAMES_AT_ONCE))):
                return
            self._unstored -= ids
            tokens = {game_id: list(self._sockets.get(game_id, ())) for game_id in ids}
            try:
                await store.run(
                    lambda db: workers.set_presence(store.database, db, store.worker, tokens)
                )
            except BaseException:
                self._unstored |= ids
                raise
            self._on_stored(ids)
