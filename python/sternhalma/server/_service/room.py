"""One game in one worker's memory. Each change is decided, then stored, and only then shown.

The database has the last word. It takes a change only as the very next revision, so a room that
has fallen behind reads what it has missed and decides again.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

from pydantic_core import to_json

from sternhalma._errors import SternhalmaError
from sternhalma._native import Ply, Position
from sternhalma._views import Checkpoint, path_text, ply_json
from sternhalma.server._http.problems import RefusalError, log, no_such_game
from sternhalma.server._model import referee, seats
from sternhalma.server._model.saved import SavedGame, SavedPly
from sternhalma.server._model.timeline import Moment, finish_text, replay, saved_in
from sternhalma.server._service import shapes
from sternhalma.server._service.compute import Workers
from sternhalma.server._service.heartbeat import Uptime
from sternhalma.server._service.metrics import Metrics
from sternhalma.server._service.store import Store
from sternhalma.server._settings import Settings
from sternhalma.server._storage.games import Known, Reading, Write, revised

FLAG_NOTICE_SECONDS = 1.0
_MAX_RETRY_SECONDS = 30

Listener = Callable[[str | None], None]
"""Takes each event, or `None` when the game has been deleted."""


class Services(NamedTuple):
    """What all rooms share. `spawn` starts a task that lasts no longer than the server."""

    settings: Settings
    store: Store
    uptime: Uptime
    workers: Workers
    metrics: Metrics
    spawn: Callable[[Coroutine[Any, Any, Any]], asyncio.Task[Any]]


class Change(NamedTuple):
    """The room as it is to be, and the plies or the undo that lead there."""

    saved: SavedGame
    steps: Sequence[Moment] = ()
    rematch: Write | None = None


Decision = Callable[[float], Awaitable[Change | None]]
"""Takes the uptime. It has no effect of its own, since it may be asked again."""


def first_write(saved: SavedGame, now: Moment, settings: Settings) -> Write:
    return revised(None, saved, _plies_of(now), finish=_finish(saved, now, settings))


def _plies_of(now: Moment) -> list[SavedPly]:
    paths = (path_text(ply.path) for ply in now.game.history)
    return list(zip(now.answered, paths, strict=True))


def _finish(saved: SavedGame, now: Moment, settings: Settings) -> str | None:
    is_wanted = saved.awaits is None and settings.on_finish
    return finish_text(saved, _plies_of(now)) if is_wanted else None


def _damaged(game_id: str, error: ValueError) -> RefusalError:
    log.error("game %.8s... is damaged in the database: %r", game_id, str(error)[:200])
    return RefusalError(500, "damaged_game", "the stored game cannot be replayed")


class Room:
    """A game, its computers, its flags and its listeners. Only the event loop calls it."""

    def __init__(self, saved: SavedGame, now: Moment, services: Services) -> None:
        self.id = saved.id
        self.saved = saved
        self.now = now.conceded(saved)
        self.services = services
        self.listeners: set[Listener] = set()
        self.review: tuple[int, asyncio.Task[shapes.Review]] | None = None
        self._written: tuple[SavedGame, Moment | None, str] = saved, None, ""
        self._changing = asyncio.Lock()
        self._computer: asyncio.Task[None] | None = None
        self._timekeeper: asyncio.Task[None] | None = None
        self._keep_time()

    @classmethod
    async def load(cls, game_id: str, services: Services) -> Self:
        reading = await services.store.read(Known(game_id))
        if not isinstance(reading, Reading):
            raise no_such_game()

        def moment(checkpoint: Checkpoint) -> Moment:
            game = replay(saved, reading.plies, checkpoint)
            return Moment.of(game, saved.version, tuple(at for at, _ in reading.plies), checkpoint)

        try:
            saved = saved_in(reading)
            start = Position.from_fen(saved.start)
            now = await services.workers.consult(start, moment, limited=False)
        except ValueError as error:
            raise _damaged(game_id, error) from error
        if saved.terms.are_timed:
            await services.uptime.now()
        return cls(saved, now, services)

    @property
    def is_watched(self) -> bool:
        """Whether a change elsewhere matters at once. A listener may be just about to join."""
        return bool(self.listeners) or self._changing.locked()

    @property
    def is_attended(self) -> bool:
        """Whether a task is at work that will itself find out what others have changed."""
        return not _is_idle(self._computer if self.saved.awaits == "computer" else self._timekeeper)

    def state_text(self) -> str:
        """The state as JSON. A move's answer and its event share it, unless time is in it."""
        saved, now, text = self._written
        if saved is not self.saved or now is not self.now or saved.terms.are_timed:
            text = shapes.state_text(self.saved, self.now, self.services.uptime.estimate())
            self._written = self.saved, self.now, text
        return text

    def game_json(self) -> shapes.Game:
        return shapes.game_json(self.saved, self.now, self.services.uptime.estimate())

    async def refresh(self) -> None:
        """Take in whatever others have stored."""
        async with self._changing:
            await self._catch_up()

    async def subscribe(self, listener: Listener) -> None:
        """Send the whole game and then each change, with nothing falling between them."""
        async with self._changing:
            await self._catch_up()
            first: shapes.GameEvent = {"event": "game", "game": self.game_json()}
            listener(to_json(first).decode())
            self.listeners.add(listener)

    async def change(self, decide: Decision) -> bool:
        """Store a decision, and say whether there was one. A flag that is due falls first."""
        async with self._changing:
            while True:
                uptime = await self.services.uptime.now() if self.saved.terms.are_timed else 0.0
                flag = (
                    await self._fallen_flag() if referee.is_flag_due(self.saved, uptime) else None
                )
                try:
                    change = flag or await decide(uptime)
                except (seats.NotAllowedError, RefusalError, SternhalmaError):
                    if await self._catch_up():
                        continue
                    raise
                if change and await self._commit(change):
                    if not flag:
                        return True
                elif not await self._catch_up() and not change:
                    return False

    def attend(self) -> None:
        """See that a computer that is to move is thinking, and that a flag falls on time."""
        spawn, uptime = self.services.spawn, self.services.uptime
        if self.saved.awaits == "computer" and _is_idle(self._computer):
            self._computer = spawn(self._play_computers())
        deadline = self.saved.deadline
        is_near = deadline is not None and deadline < uptime.estimate() + FLAG_NOTICE_SECONDS
        if is_near and _is_idle(self._timekeeper):
            self._timekeeper = spawn(self._watch_flag())

    async def _fallen_flag(self) -> Change | None:
        """Only by the database's time, which may have been set back by a restore."""
        await self.services.uptime.beat()
        uptime = self.services.uptime.estimate()
        if not referee.is_flag_due(self.saved, uptime):
            return None
        return Change(referee.flagged(self.saved, self.now, uptime))

    async def _commit(self, change: Change) -> bool:
        """One transaction, so that neither a request nor a restart finds a pass still owed."""
        before, steps = self.saved, change.steps
        last = steps[-1] if steps else self.now
        saved = referee.settled(change.saved, last.game, version=last.version)
        if saved.seating.handovers:
            saved = saved._replace(seating=seats.without_dead_codes(saved.seating, time.time()))
        added = [(step.version - 1, path_text(step.ply.path)) for step in steps if step.ply]
        kept = len(last.answered)
        undone = _plies_of(self.now)[kept:] if kept < len(self.now.answered) else []
        finish = _finish(saved, last, self.services.settings) if before.awaits else None
        write = revised(before, saved, added, undone, finish=finish, rematch=change.rematch)
        if not await self.services.store.write(write):
            return False
        self.services.metrics.count_change(
            len(added), starts=bool(change.rematch), ends=bool(before.awaits and not saved.awaits)
        )
        if self._computer and undone:
            # The lock is ours, so it is thinking or waiting, and not halfway through a commit.
            self._computer.cancel()
            self._computer = None
        self._adopt(write.saved, steps)
        self.attend()
        return True

    async def _catch_up(self) -> bool:
        """Whether the database had anything new."""
        reading = await self.services.store.read(Known.of(self.saved))
        if reading is False:
            for listener in self.listeners:
                listener(None)
            raise no_such_game()
        if reading is True:
            return False
        try:
            saved = saved_in(reading)
            if _is_restored(self.saved, saved, self.now, reading):
                await self._start_over()
                return True
            way = partial(self.now.steps_to, saved.version, reading.since, reading.plies)
            steps = await self.services.workers.consult(
                self.now.game.position, lambda checkpoint: list(way(checkpoint)), limited=False
            )
        except ValueError as error:
            raise _damaged(self.id, error) from error
        self._adopt(saved, steps)
        return True

    async def _start_over(self) -> None:
        """Nothing that this room or its listeners know of the game holds any longer."""
        stored = await self.load(self.id, self.services)
        self.saved, self.now, self.review = stored.saved, stored.now, None
        whole: shapes.GameEvent = {"event": "game", "game": self.game_json()}
        for listener in self.listeners:
            listener(to_json(whole).decode())

    def _adopt(self, saved: SavedGame, steps: Sequence[Moment]) -> None:
        before, self.saved = self.saved, saved
        self._keep_time()
        for step in steps:
            self.now = step
            if self.listeners:
                self._announce("move" if step.ply else "undo", step.ply)
        self.now = self.now.conceded(saved)
        is_wait_renewed = not steps and before.turn_started != saved.turn_started
        if self.listeners and (is_wait_renewed or shapes.seats_differ(before, saved)):
            self._announce("seat")
        if self.listeners and before.seating.rematch != saved.seating.rematch:
            self._announce("rematch")

    def _keep_time(self) -> None:
        saved = self.saved
        if saved.awaits and saved.turn_started is not None:
            patient_until = saved.turn_started + (saved.terms.patience or 0)
            self.services.uptime.keep_until(max(saved.deadline or 0, patient_until))

    def _announce(self, event: str, ply: Ply | None = None) -> None:
        """Send a `MoveEvent` or a `StateEvent`."""
        played = f'"ply":{to_json(ply_json(ply)).decode()},' if ply else ""
        message = f'{{"event":"{event}",{played}"state":{self.state_text()}}}'
        for listener in self.listeners:
            listener(message)

    async def _watch_flag(self) -> None:
        async def nothing(_uptime: float) -> None:
            return None

        while (deadline := self.saved.deadline) is not None:
            wait = deadline - self.services.uptime.estimate()
            if wait > FLAG_NOTICE_SECONDS:
                return
            await asyncio.sleep(wait)
            await self.change(nothing)

    async def _play_computers(self) -> None:
        pause = 1
        while self.saved.awaits == "computer":
            try:
                # Whoever has moved in its place makes the next move too.
                if not await self._play_computer():
                    return
            except Exception as error:
                if isinstance(error, RefusalError) and error.status_code in (404, 500):
                    return
                why = None if isinstance(error, RefusalError) else error
                log.error("a computer could not move, and tries again in %d s", pause, exc_info=why)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _MAX_RETRY_SECONDS)

    async def _play_computer(self) -> bool:
        now, seating, checksum = self.now, self.saved.seating, self.saved.checksum
        seat, attended = seating.seats[now.game.turn], bool(seats.for_people(seating))
        steps, by = await self.services.workers.choose(now.game, seat, now.after, attended=attended)

        async def decide(uptime: float) -> Change | None:
            is_same = (self.now.version, self.saved.checksum) == (now.version, checksum)
            is_wanted = is_same and self.saved.awaits == "computer"
            return Change(referee.moved(self.saved, now, uptime, by), steps) if is_wanted else None

        return await self.change(decide)


def _is_restored(before: SavedGame, after: SavedGame, now: Moment, reading: Reading) -> bool:
    """Whether no moves or undos lead from `before` to `after`, as when a backup was restored."""
    is_same_board = (before.version, before.checksum) == (after.version, after.checksum)
    if concession := before.seating.concession:
        return concession != after.seating.concession or not is_same_board
    if after.version <= before.version:
        return not is_same_board
    earlier = [ply for ply in reading.plies if ply[0] < before.version]
    return bool(earlier) and earlier != _plies_of(now)[: len(earlier)]


def _is_idle(task: asyncio.Task[None] | None) -> bool:
    return task is None or task.done()
