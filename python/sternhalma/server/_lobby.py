"""The running service: it creates rooms, finds them, and brings them back after a restart."""

import asyncio
import re
import secrets
from collections import OrderedDict
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sternhalma._base import Color, SetupError, SternhalmaError
from sternhalma._native import Position
from sternhalma.server._database import log
from sternhalma.server._problems import RefusalError
from sternhalma.server._room import Room, Services, opening_passes
from sternhalma.server._settings import Settings
from sternhalma.server._store import SavedGame, Store
from sternhalma.server._workers import Workers

T = TypeVar("T")

_GAME_ID = re.compile(r"[0-9a-f]{32}")
_IDLE_ROOMS_KEPT = 1024


class Lobby:
    """Owns the database, the pools and every task. It must be made on the event loop."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.open_sockets = 0
        self._store = Store(settings.db)
        self.workers = Workers(settings)
        self._services = Services(self._store, self.workers, self._spawn)
        self._tasks: set[asyncio.Task[Any]] = set()
        # A game has one Room for as long as any request, socket or computer refers to it.
        self._rooms: WeakValueDictionary[str, Room] = WeakValueDictionary()
        self._recent: OrderedDict[str, Room] = OrderedDict()
        self._loading: dict[str, asyncio.Task[Room]] = {}
        self._spawn(self._resume_computers())

    async def create(self, start: Position, computers: dict[Color, int]) -> Room:
        if strangers := [color for color in computers if color not in start.colors]:
            colors = ", ".join(start.colors)
            raise SetupError(f"{strangers[0]} is not in this game; its seats are {colors}")
        max_plies, max_rooms = self.settings.max_plies, self.settings.max_rooms
        passes = opening_passes(start, max_plies)
        saved = SavedGame(
            id=secrets.token_hex(16),
            start=start.fen(),
            max_plies=max_plies,
            version=len(passes),
            computers=computers,
            plies=passes,
        )
        room = await Room.open(saved, self._services, is_new=True)
        if not await self._store.create(saved, room.awaits, max_rooms):
            detail = f"the server is at its limit of {max_rooms} games in play"
            raise RefusalError(503, "room_limit", detail, retry_after=60)
        return self._use(room)

    async def find(self, game_id: str) -> Room:
        if room := self._rooms.get(game_id):
            return self._use(room)
        if game_id not in self._loading:
            self._loading[game_id] = self._spawn(self._load(game_id))
        return await asyncio.shield(self._loading[game_id])

    async def see_through(self, change: Coroutine[Any, Any, T]) -> T:
        """Make a change even if its request is cancelled, so that memory and disk agree."""
        return await asyncio.shield(self._spawn(change))

    async def close(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)
        await asyncio.to_thread(self.workers.close)
        await asyncio.to_thread(self._store.close)

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _use(self, room: Room) -> Room:
        self._rooms[room.id] = self._recent[room.id] = room
        self._recent.move_to_end(room.id)
        if len(self._recent) > _IDLE_ROOMS_KEPT:
            self._recent.popitem(last=False)
        room.wake_computer()
        return room

    async def _load(self, game_id: str) -> Room:
        try:
            if not _GAME_ID.fullmatch(game_id) or not (saved := await self._store.load(game_id)):
                raise RefusalError(404, "no_such_game", "there is no game with this id")
            return self._use(await Room.open(saved, self._services, is_new=False))
        except SternhalmaError as error:
            log.error("game %.8s... is damaged in the database: %s", game_id, error)
            raise RefusalError(500, "damaged_game", "the stored game cannot be replayed") from error
        finally:
            del self._loading[game_id]

    async def _resume_computers(self) -> None:
        for game_id in await self._store.awaiting_computers():
            # A game that fails to load has been logged, and must not hold up the others.
            with suppress(RefusalError):
                await self.find(game_id)
