"""One game in one worker's memory. Each change is decided, then stored, and only then shown.

The database takes a change only as the very next revision of a game. So a room that has fallen
behind reads what it has missed and decides again.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Concatenate, NamedTuple, ParamSpec, Self, TypeVar

from pydantic_core import to_json

from sternhalma._errors import SternhalmaError
from sternhalma._native import Ply, Position
from sternhalma._views import path_text, ply_json
from sternhalma.server._model import shapes
from sternhalma.server._model.referee import Change
from sternhalma.server._model.refusals import RefusalError, no_such_game
from sternhalma.server._model.saved import SavedGame
from sternhalma.server._model.seats import for_people
from sternhalma.server._model.timeline import Snapshot
from sternhalma.server._service.heartbeat import Uptime
from sternhalma.server._service.metrics import Metrics
from sternhalma.server._service.pools import Pools
from sternhalma.server._service.store import Store
from sternhalma.server._service.tasks import Tasks, log
from sternhalma.server._settings import Settings
from sternhalma.server._storage.games import Known, Reading, Write, revised
from sternhalma.server._storage.workers import finish_text

P = ParamSpec("P")
T = TypeVar("T")

FLAG_NOTICE_SECONDS = 1.0
_MAX_RETRY_SECONDS = 30

Listener = Callable[[str | None], None]
"""Takes each event, or `None` when the game has been deleted."""


class Services(NamedTuple):
    """What all the rooms of a worker process share."""

    settings: Settings
    store: Store
    uptime: Uptime
    pools: Pools
    metrics: Metrics
    tasks: Tasks


def first_write(saved: SavedGame, snapshot: Snapshot, settings: Settings) -> Write:
    return revised(None, saved, snapshot.saved_plies(), finish=_finish(saved, snapshot, settings))


def _finish(saved: SavedGame, snapshot: Snapshot, settings: Settings) -> str | None:
    is_wanted = saved.awaits is None and settings.on_finish
    return finish_text(saved, snapshot.saved_plies()) if is_wanted else None


def _damaged(game_id: str, error: ValueError) -> RefusalError:
    log.error("game %.8s... is damaged in the database: %r", game_id, str(error)[:200])
    return RefusalError("damaged_game", "the stored game cannot be replayed")


class Room:
    """A game, its computers, its flags and its listeners. Only the event loop calls it."""

    def __init__(self, saved: SavedGame, snapshot: Snapshot, services: Services) -> None:
        self.id, self.services = saved.id, services
        self.saved, self.snapshot = saved, snapshot.ended(saved)
        self.listeners: set[Listener] = set()
        self.review: tuple[int, asyncio.Task[shapes.Review]] | None = None
        self._written: tuple[SavedGame, Snapshot | None, str] = saved, None, ""
        self._changing = asyncio.Lock()
        self._computer: asyncio.Task[None] | None = None
        self._timekeeper: asyncio.Task[None] | None = None
        self._keep_time()

    @classmethod
    async def load(cls, game_id: str, services: Services) -> Self:
        reading = await services.store.read(Known(game_id))
        if not isinstance(reading, Reading):
            raise no_such_game()
        try:
            saved = reading.saved()
            start = Position.from_fen(saved.start)
            replay = partial(Snapshot.replayed, saved, reading.plies)
            snapshot = await services.pools.run_rules(start, replay, limited=False)
        except ValueError as error:
            raise _damaged(game_id, error) from error
        if saved.terms.are_timed:
            await services.uptime.now()
        return cls(saved, snapshot, services)

    @property
    def is_watched(self) -> bool:
        """Whether a change elsewhere matters at once. A listener may be just about to join."""
        return bool(self.listeners) or self._changing.locked()

    @property
    def has_task(self) -> bool:
        """Whether a computer or a timer is running, which will notice changes by itself."""
        return not _is_idle(self._computer if self.saved.awaits == "computer" else self._timekeeper)

    def state_text(self) -> str:
        """The state as JSON. A move's answer and its event share it, unless time is in it."""
        saved, snapshot, text = self._written
        if saved is not self.saved or snapshot is not self.snapshot or saved.terms.are_timed:
            state = shapes.state_json(self.saved, self.snapshot, self.services.uptime.estimate())
            text = to_json(state).decode()
            self._written = self.saved, self.snapshot, text
        return text

    def game_json(self) -> shapes.Game:
        return shapes.game_json(self.saved, self.snapshot, self.services.uptime.estimate())

    async def refresh(self) -> None:
        """Take in whatever others have stored."""
        async with self._changing:
            await self._catch_up()

    async def subscribe(self, listener: Listener) -> None:
        """Send the whole game and then each change, with nothing falling between them."""
        async with self._changing:
            await self._catch_up()
            listener(self._game_event())
            self.listeners.add(listener)

    async def change(self, decide: Callable[[Change], Awaitable[T]]) -> T:
        """Store what `decide` makes of a draft. It may be called again, so it has no other effect.

        A flag that is due falls first.
        """
        async with self._changing:
            while True:
                uptime = await self.services.uptime.now() if self.saved.terms.are_timed else 0.0
                if self.saved.is_flag_due(uptime) and await self._let_flag_fall():
                    continue
                change = Change(self.saved, self.snapshot, uptime, time.time())
                try:
                    answer = await decide(change)
                except (RefusalError, SternhalmaError):
                    if await self._catch_up():
                        continue
                    raise
                is_empty = not change.steps and change.saved == self.saved
                if not is_empty and await self._commit(change):
                    return answer
                if not await self._catch_up() and is_empty:
                    return answer

    async def apply(
        self, rule: Callable[Concatenate[Change, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Store what a method of `Change` makes of the game."""

        async def decide(change: Change) -> T:
            return rule(change, *args, **kwargs)

        return await self.change(decide)

    def start_tasks(self) -> None:
        """See that a computer that is to move is thinking, and that a flag falls on time."""
        spawn, uptime = self.services.tasks.spawn, self.services.uptime
        if self.saved.awaits == "computer" and _is_idle(self._computer):
            self._computer = spawn(self._play_computers())
        deadline = self.saved.deadline
        is_near = deadline is not None and deadline < uptime.estimate() + FLAG_NOTICE_SECONDS
        if is_near and _is_idle(self._timekeeper):
            self._timekeeper = spawn(self._watch_flag())

    async def _let_flag_fall(self) -> bool:
        """Whether it is due by the database's own time, which a restore may have set back."""
        await self.services.uptime.beat()
        if not self.saved.is_flag_due(uptime := self.services.uptime.estimate()):
            return False
        change = Change(self.saved, self.snapshot, uptime, time.time())
        change.forfeit()
        if not await self._commit(change):
            await self._catch_up()
        return True

    async def _commit(self, change: Change) -> bool:
        """Store a change with all its plies at once. False if another worker came first."""
        before, saved, steps = self.saved, change.result(), change.steps
        last, settings = steps[-1] if steps else self.snapshot, self.services.settings
        added = [(step.version - 1, path_text(step.ply.path)) for step in steps if step.ply]
        kept = len(last.answered)
        undone = self.snapshot.saved_plies()[kept:] if kept < len(self.snapshot.answered) else []
        finish = _finish(saved, last, settings) if before.awaits else None
        rematch = first_write(*change.rematch, settings) if change.rematch else None
        write = revised(before, saved, added, undone, finish=finish, rematch=rematch)
        if not await self.services.store.write(write):
            return False
        self.services.metrics.count_change(
            len(added), starts=bool(rematch), ends=bool(before.awaits and not saved.awaits)
        )
        if self._computer and undone:
            # We hold the lock, so this cannot cancel it halfway through a commit.
            self._computer.cancel()
            self._computer = None
        self._adopt(write.saved, steps)
        self.start_tasks()
        return True

    async def _catch_up(self) -> bool:
        """Whether the database had anything new."""
        reading = await self.services.store.read(Known.of(self.saved))
        if reading is False:
            self._send(None)
            raise no_such_game()
        if reading is True:
            return False
        try:
            saved = reading.saved()
            if _is_restored(self.saved, saved, self.snapshot, reading):
                await self._start_over()
                return True
            position, follow = self.snapshot.game.position, self.snapshot.steps_to
            job = partial(follow, saved.version, reading.since, reading.plies)
            steps = await self.services.pools.run_rules(position, job, limited=False)
        except ValueError as error:
            raise _damaged(self.id, error) from error
        self._adopt(saved, steps)
        return True

    async def _start_over(self) -> None:
        """Load the game afresh, and send it whole to the listeners."""
        stored = await self.load(self.id, self.services)
        self.saved, self.snapshot, self.review = stored.saved, stored.snapshot, None
        self._send(self._game_event())

    def _game_event(self) -> str:
        return to_json(shapes.GameEvent(event="game", game=self.game_json())).decode()

    def _send(self, message: str | None) -> None:
        for listener in self.listeners:
            listener(message)

    def _adopt(self, saved: SavedGame, steps: Sequence[Snapshot]) -> None:
        before, self.saved = self.saved, saved
        self._keep_time()
        for step in steps:
            self.snapshot = step
            if self.listeners:
                self._announce("move" if step.ply else "undo", step.ply)
        self.snapshot = self.snapshot.ended(saved)
        is_wait_renewed = not steps and before.turn_started != saved.turn_started
        is_aborted = saved.seating.is_aborted and not before.seating.is_aborted
        if self.listeners and (is_wait_renewed or is_aborted or shapes.seats_differ(before, saved)):
            self._announce("seat")
        if self.listeners and before.seating.rematch != saved.seating.rematch:
            self._announce("rematch")

    def _keep_time(self) -> None:
        """Have the uptime recorded for as long as a clock or a wait is running."""
        saved = self.saved
        if saved.awaits and saved.turn_started is not None:
            patient_until = saved.turn_started + (saved.terms.patience or 0)
            self.services.uptime.keep_until(max(saved.deadline or 0, patient_until))

    def _announce(self, event: str, ply: Ply | None = None) -> None:
        """Send a `MoveEvent` or a `StateEvent`.

        It is joined as text so that a move's answer and its event share one `state_text`. Writing
        that again would take 23 µs, which is nearly a tenth of the app's time for a move.
        """
        played = f'"ply":{to_json(ply_json(ply)).decode()},' if ply else ""
        self._send(f'{{"event":"{event}",{played}"state":{self.state_text()}}}')

    async def _watch_flag(self) -> None:
        while (deadline := self.saved.deadline) is not None:
            wait = deadline - self.services.uptime.estimate()
            if wait > FLAG_NOTICE_SECONDS:
                return
            await asyncio.sleep(wait)
            await self.apply(lambda change: None)

    async def _play_computers(self) -> None:
        pause = 1
        while self.saved.awaits == "computer":
            try:
                # If another worker has moved first, that one makes the next move too.
                if not await self._play_computer():
                    return
            except Exception as error:
                reason = error.reason if isinstance(error, RefusalError) else None
                if reason in ("no_such_game", "damaged_game"):
                    return
                why = None if reason else error
                log.error("a computer could not move, and tries again in %d s", pause, exc_info=why)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _MAX_RETRY_SECONDS)

    async def _play_computer(self) -> bool:
        """Whether its move was still wanted."""
        snapshot, saved = self.snapshot, self.saved
        seat, has_people = saved.seating.seats[snapshot.game.turn], bool(for_people(saved.seating))
        steps, names = await self.services.pools.choose(
            snapshot.game, seat, snapshot.after, has_people=has_people
        )

        def play(change: Change) -> bool:
            if self.saved.has_plies_of(saved) and self.saved.awaits == "computer":
                change.play(steps, names)
            return bool(change.steps)

        return await self.apply(play)


def _is_restored(before: SavedGame, after: SavedGame, snapshot: Snapshot, reading: Reading) -> bool:
    """Whether no moves or undos lead from `before` to `after`, as when a backup was restored."""
    is_same_board = before.has_plies_of(after)
    if before.seating.ends_game:
        ending = attrgetter("concession", "is_aborted")
        return ending(before.seating) != ending(after.seating) or not is_same_board
    if after.version <= before.version:
        return not is_same_board
    earlier = [ply for ply in reading.plies if ply[0] < before.version]
    return bool(earlier) and earlier != snapshot.saved_plies()[: len(earlier)]


def _is_idle(task: asyncio.Task[None] | None) -> bool:
    return task is None or task.done()
