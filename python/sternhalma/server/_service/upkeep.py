"""What a worker does unasked. Each chore starts from the database, so none is lost in a crash."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from sternhalma.server._http.access import call_hook
from sternhalma.server._http.problems import RefusalError, log
from sternhalma.server._model.exports import finished_game
from sternhalma.server._service.heartbeat import BEAT_SECONDS
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.room import FLAG_NOTICE_SECONDS
from sternhalma.server._storage import games, outbox, workers

_COMPARE_SECONDS = 3
_POLL_SECONDS = 0.2
_EXPIRE_SECONDS = 600
_CALLBACK_SECONDS = 60
_GAMES_AT_ONCE = 500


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
        while callback and (finish := await store.run(partial(outbox.take_next, me=store.worker))):
            try:
                game = await asyncio.to_thread(finished_game, finish.content)
                await asyncio.wait_for(call_hook(callback, game), _CALLBACK_SECONDS)
            except Exception:
                log.exception("on_finish failed for game %.8s..., and will be retried", finish.game)
                await store.run(partial(outbox.postpone, finish=finish))
            else:
                await store.run(partial(outbox.accept, finish=finish))

    async def _expire(self, days: float) -> None:
        job = partial(games.expire, self._store.database, days=days, most=_GAMES_AT_ONCE)
        while await self._store.run(job):
            pass
