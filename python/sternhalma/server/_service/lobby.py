"""The running service: it creates rooms, finds them, and keeps them in step with the database."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from sternhalma.server._model.refusals import RefusalError, no_such_game
from sternhalma.server._model.saved import SavedGame
from sternhalma.server._model.timeline import Snapshot
from sternhalma.server._service.calls import Calls
from sternhalma.server._service.heartbeat import BEAT_SECONDS, Presence, Uptime
from sternhalma.server._service.metrics import Metrics
from sternhalma.server._service.pools import Pools
from sternhalma.server._service.room import FLAG_NOTICE_SECONDS, Room, Services, first_write
from sternhalma.server._service.store import Store
from sternhalma.server._service.tasks import Tasks, call_hook, log
from sternhalma.server._settings import Settings, StoredGame
from sternhalma.server._storage import games, workers

_IDLE_ROOMS_KEPT = 1024
_COMPARE_SECONDS = 3
_POLL_SECONDS = 0.2
_EXPIRE_SECONDS = 600
_CALLBACK_SECONDS = 60
_GAMES_AT_ONCE = 500


class Lobby:
    """Owns the database, the pools and every task. It must be made on the event loop."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.settings, self.store, self.tasks = settings, Store(settings), Tasks()
        self.presence = Presence(self.store, self.notice)
        self.uptime = Uptime(self.store, on_enrolled=self.presence.mark_all_unstored)
        self.pools = Pools(settings, metrics)
        self.services = Services(settings, self.store, self.uptime, self.pools, metrics, self.tasks)
        self.calls = Calls(self.services)
        # A game has one Room for as long as any request, socket or computer refers to it.
        self._rooms: WeakValueDictionary[str, Room] = WeakValueDictionary()
        self._recent: OrderedDict[str, Room] = OrderedDict()
        self._loading: dict[str, asyncio.Task[Room]] = {}

    async def create(self, saved: SavedGame, snapshot: Snapshot) -> Room:
        write = first_write(saved, snapshot, self.settings)
        await self.store.write(write)
        self.services.metrics.count_change(0, starts=True, ends=not saved.awaits)
        room = self._use(self._rooms.get(saved.id) or Room(write.saved, snapshot, self.services))
        room.start_tasks()
        return room

    async def find(self, game_id: str) -> Room:
        """The room as this worker last saw it, which is enough for `Room.change`."""
        if room := self._rooms.get(game_id):
            return self._use(room)
        if not games.is_id(game_id):
            raise no_such_game()
        if game_id not in self._loading:
            self._loading[game_id] = self.tasks.spawn(self._load(game_id))
        return await asyncio.shield(self._loading[game_id])

    async def current(self, game_id: str) -> Room:
        """The room with every change that any worker has answered."""
        room = await self.find(game_id)
        await room.refresh()
        return room

    async def check_health(self) -> None:
        """Refuse, unless a move could be stored now, even one that needs the clock."""
        await self.store.check(None)
        await self.uptime.now()

    async def metrics_text(self) -> bytes:
        job = partial(workers.levels, me=self.store.worker, sockets=self.uptime.sockets)
        levels = {}
        # The counters matter most during an outage.
        with suppress(RefusalError):
            levels = await self.store.run(job, writes=False)
        return self.services.metrics.text(levels)

    def watched(self) -> dict[str, Room]:
        return {room.id: room for room in list(self._rooms.values()) if room.listeners}

    def notice(self, game_ids: Iterable[str] | None) -> None:
        """Send the sockets of these games, or of all, what has changed in the database."""
        for game_id in self.watched() if game_ids is None else game_ids:
            if (room := self._rooms.get(game_id)) and room.is_watched:
                self.tasks.spawn(room.refresh())

    async def close(self) -> None:
        await self.tasks.close()
        await asyncio.to_thread(self.pools.close)
        store = self.store
        with suppress(RefusalError):
            await store.run(lambda db: workers.retire(store.database, db, [store.worker]))
        await asyncio.to_thread(store.close)

    def _use(self, room: Room) -> Room:
        if room.id not in self._recent:
            self._rooms[room.id] = self._recent[room.id] = room
        self._recent.move_to_end(room.id)
        if len(self._recent) > min(_IDLE_ROOMS_KEPT, self.settings.max_rooms):
            self._recent.popitem(last=False)
        return room

    async def _load(self, game_id: str) -> Room:
        try:
            room = await Room.load(game_id, self.services)
            return self._use(self._rooms.get(game_id) or room)
        finally:
            del self._loading[game_id]


class Upkeep:
    """What a worker does unasked. Each chore starts from the database, so a crash loses none."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby, self._store = lobby, lobby.store
        self._waking: set[str] = set()
        self._damaged: set[str] = set()
        self._every(BEAT_SECONDS, self._beat)
        self._every(_COMPARE_SECONDS, self._compare_watched_rooms)
        if self._store.database.is_shared:
            self._every(_POLL_SECONDS, self._poll)
        if callback := lobby.settings.on_finish:
            self._every(BEAT_SECONDS / 2, partial(self._deliver_finishes, callback))
        if days := lobby.settings.expire_days:
            self._every(_EXPIRE_SECONDS, partial(self._expire, days))
        loop = asyncio.get_running_loop()

        def on_loop(callback: Callable[[Any], None], news: object) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(callback, news)

        listeners = partial(on_loop, lobby.notice), partial(on_loop, lobby.calls.receive)
        self._store.database.listen(*listeners)

    def _every(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        async def repeat() -> None:
            while True:
                try:
                    await chore()
                except RefusalError:
                    await asyncio.sleep(BEAT_SECONDS)
                    continue
                except Exception:
                    log.exception("the upkeep failed, and goes on")
                await asyncio.sleep(seconds)

        self._lobby.tasks.spawn(repeat())

    async def _beat(self) -> None:
        lobby = self._lobby
        await lobby.uptime.beat()
        await lobby.presence.store()
        soon = lobby.uptime.estimate() + FLAG_NOTICE_SECONDS
        due = await self._store.run(partial(workers.due_games, me=self._store.worker, soon=soon))
        for game_id in set(due) - self._waking - self._damaged:
            self._waking.add(game_id)
            lobby.tasks.spawn(self._wake(game_id))

    async def _wake(self, game_id: str) -> None:
        try:
            room = await self._lobby.find(game_id)
            if not room.has_task:
                await room.refresh()
                room.start_tasks()
        except RefusalError as refusal:
            if refusal.reason == "damaged_game":
                self._damaged.add(game_id)
        finally:
            self._waking.remove(game_id)

    async def _poll(self) -> None:
        if self._store.database.is_pooled:
            await self._compare_watched_rooms()

    async def _compare_watched_rooms(self) -> None:
        """Find what nobody announced: a deletion from a file, or a commit whose answer was lost."""
        rooms = self._lobby.watched()
        ids = list(rooms)
        for first in range(0, len(ids), _GAMES_AT_ONCE):
            some = ids[first : first + _GAMES_AT_ONCE]
            found = await self._store.run(partial(games.revisions, ids=some), writes=False)
            self._lobby.notice(key for key in some if found.get(key) != rooms[key].saved.revision)

    async def _deliver_finishes(self, callback: Callable[[StoredGame], object]) -> None:
        store = self._store
        # Others take over the finishes of a worker that has no heartbeat yet.
        await self._lobby.uptime.now()
        while finish := await store.run(partial(workers.take_finish, me=store.worker)):
            try:
                game = await asyncio.to_thread(finish.stored)
                await asyncio.wait_for(call_hook(callback, game), _CALLBACK_SECONDS)
            except Exception:
                log.exception("on_finish failed for game %.8s..., and will be retried", finish.game)
                await store.run(partial(workers.postpone_finish, finish=finish))
            else:
                await store.run(partial(workers.accept_finish, finish=finish))

    async def _expire(self, days: float) -> None:
        job = partial(games.expire, self._store.database, days=days, limit=_GAMES_AT_ONCE)
        while await self._store.run(job):
            pass
