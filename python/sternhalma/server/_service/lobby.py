"""The running service: it creates rooms, finds them, and keeps them in step with the database."""

import asyncio
from collections import OrderedDict
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sternhalma.server._http.problems import RefusalError, log, no_such_game
from sternhalma.server._model.saved import SavedGame
from sternhalma.server._model.timeline import Moment
from sternhalma.server._service.compute import Workers
from sternhalma.server._service.heartbeat import Uptime
from sternhalma.server._service.metrics import Metrics
from sternhalma.server._service.presence import Presence
from sternhalma.server._service.room import Room, Services, first_write
from sternhalma.server._service.store import Store
from sternhalma.server._settings import Settings
from sternhalma.server._storage import games, workers

T = TypeVar("T")

_IDLE_ROOMS_KEPT = 1024


class Lobby:
    """Owns the database, the pools and every task. It must be made on the event loop."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.uptime = Uptime(self.store)
        self.workers = Workers(settings, metrics)
        self.presence = Presence(self.store, self.notice)
        self.services = Services(
            settings, self.store, self.uptime, self.workers, metrics, self.spawn
        )
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_closed = False
        # A game has one Room for as long as any request, socket or computer refers to it.
        self._rooms: WeakValueDictionary[str, Room] = WeakValueDictionary()
        self._recent: OrderedDict[str, Room] = OrderedDict()
        self._loading: dict[str, asyncio.Task[Room]] = {}

    async def create(self, saved: SavedGame, now: Moment) -> Room:
        write = first_write(saved, now, self.settings)
        await self.store.write(write)
        self.services.metrics.count_change(0, starts=True, ends=not saved.awaits)
        room = self._use(self._rooms.get(saved.id) or Room(write.saved, now, self.services))
        room.attend()
        return room

    async def find(self, game_id: str) -> Room:
        """The room as this worker last saw it, which is enough for `Room.change`."""
        if room := self._rooms.get(game_id):
            return self._use(room)
        if not games.is_id(game_id):
            raise no_such_game()
        if game_id not in self._loading:
            self._loading[game_id] = self.spawn(self._load(game_id))
        return await asyncio.shield(self._loading[game_id])

    async def current(self, game_id: str) -> Room:
        """The room with every change that any worker has answered."""
        room = await self.find(game_id)
        await room.refresh()
        return room

    async def check_health(self) -> None:
        """Refuse, unless a move could be stored now, even one that needs the clock."""
        await self.store.check()
        await self.uptime.now()

    def watched(self) -> dict[str, Room]:
        return {room.id: room for room in list(self._rooms.values()) if room.listeners}

    def notice(self, game_ids: Iterable[str]) -> None:
        """Let the sockets of these games hear what has changed in the database."""
        for game_id in game_ids:
            if (room := self._rooms.get(game_id)) and room.is_watched:
                self.spawn(room.refresh())

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        if self._is_closed:
            task.cancel()
        return task

    async def close(self) -> None:
        self._is_closed = True
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)
        await asyncio.to_thread(self.workers.close)
        store = self.store
        with suppress(RefusalError):
            await store.run(lambda db: workers.retire(store.database, db, [store.worker]))
        await asyncio.to_thread(store.close)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        # A refusal has reached whoever waited for it, or the upkeep will try again.
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, RefusalError):
            log.error("a task failed", exc_info=error)

    def _use(self, room: Room) -> Room:
        if room.id not in self._recent:
            self._rooms[room.id] = self._recent[room.id] = room
        self._recent.move_to_end(room.id)
        if len(self._recent) > _IDLE_ROOMS_KEPT:
            self._recent.popitem(last=False)
        return room

    async def _load(self, game_id: str) -> Room:
        try:
            room = await Room.load(game_id, self.services)
            return self._use(self._rooms.get(game_id) or room)
        finally:
            del self._loading[game_id]
