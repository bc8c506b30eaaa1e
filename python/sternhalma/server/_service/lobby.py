"""The running service: it creates rooms, finds them, and keeps them in step with the database."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sternhalma.server._http.access import call_hook
from sternhalma.server._http.problems import RefusalError, log, no_such_game
from sternhalma.server._model.saved import SavedGame
from sternhalma.server._model.timeline import Moment, finished_game
from sternhalma.server._service.compute import Workers
from sternhalma.server._service.heartbeat import BEAT_SECONDS, Presence, Uptime
from sternhalma.server._service.metrics import Metrics
from sternhalma.server._service.room import FLAG_NOTICE_SECONDS, Room, Services, first_write
from sternhalma.server._service.store import Store
from sternhalma.server._settings import Settings
from sternhalma.server._storage import games, workers

T = TypeVar("T")

_IDLE_ROOMS_KEPT = 1024

_COMPARE_SECONDS = 3
_POLL_SECONDS = 0.2
_EXPIRE_SECONDS = 600
_CALLBACK_SECONDS = 60
_GAMES_AT_ONCE = 500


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


class Upkeep:
    """Starts its chores as tasks of the lobby."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby, self._store = lobby, lobby.store
        self._enrolments = 0
        self._waking: set[str] = set()
        self._damaged: set[str] = set()
        self._every(BEAT_SECONDS, self._beat)
        self._every(_COMPARE_SECONDS, self._compare_watched_rooms)
        if self._store.database.is_shared:
            self._every(_POLL_SECONDS, self._poll)
        if lobby.settings.on_finish:
            self._every(BEAT_SECONDS / 2, self._deliver_finishes)
        if days := lobby.settings.expire_days:
            self._every(_EXPIRE_SECONDS, partial(self._expire, days))
        loop = asyncio.get_running_loop()

        def on_changes(game_ids: list[str] | None) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._hear, game_ids)

        self._store.database.listen(on_changes)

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

        self._lobby.spawn(repeat())

    def _hear(self, game_ids: list[str] | None) -> None:
        self._lobby.notice(self._lobby.watched() if game_ids is None else game_ids)

    async def _beat(self) -> None:
        lobby = self._lobby
        await lobby.uptime.beat()
        if self._enrolments != lobby.uptime.enrolments:
            self._enrolments = lobby.uptime.enrolments
            lobby.presence.forget_what_is_stored()
        await lobby.presence.store()
        soon = lobby.uptime.estimate() + FLAG_NOTICE_SECONDS
        due = await self._store.run(partial(workers.due_games, me=self._store.worker, soon=soon))
        for game_id in set(due) - self._waking - self._damaged:
            self._waking.add(game_id)
            lobby.spawn(self._wake(game_id))

    async def _wake(self, game_id: str) -> None:
        try:
            room = await self._lobby.find(game_id)
            if not room.is_attended:
                await room.refresh()
                room.attend()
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

    async def _deliver_finishes(self) -> None:
        store, callback = self._store, self._lobby.settings.on_finish
        # What a worker takes is its own only once it is enrolled.
        await self._lobby.uptime.now()
        while callback and (finish := await store.run(partial(workers.take_next, me=store.worker))):
            try:
                game = await asyncio.to_thread(finished_game, finish.content)
                await asyncio.wait_for(call_hook(callback, game), _CALLBACK_SECONDS)
            except Exception:
                log.exception("on_finish failed for game %.8s..., and will be retried", finish.game)
                await store.run(partial(workers.postpone, finish=finish))
            else:
                await store.run(partial(workers.accept, finish=finish))

    async def _expire(self, days: float) -> None:
        job = partial(games.expire, self._store.database, days=days, most=_GAMES_AT_ONCE)
        while await self._store.run(job):
            pass
