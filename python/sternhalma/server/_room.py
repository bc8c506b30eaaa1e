"""One game on the server. Each change is checked, then stored, and only then shown."""

import asyncio
import bisect
import secrets
import time
from collections.abc import Callable, Coroutine
from functools import partial
from typing import NamedTuple, Self

from pydantic_core import to_json

from sternhalma._base import Color, MoveLike, SternhalmaError
from sternhalma._draw.names import path_text
from sternhalma._game import Game
from sternhalma._native import Move, Ply, Position
from sternhalma.records import dumps
from sternhalma.server import _models
from sternhalma.server._database import log
from sternhalma.server._problems import RefusalError
from sternhalma.server._seats import Seats, token_hash
from sternhalma.server._store import Awaits, SavedGame, Store
from sternhalma.server._views import Checkpoint, ply_json, view_json
from sternhalma.server._workers import Workers

_LONGEST_RETRY_SECONDS = 30


class Services(NamedTuple):
    """What all rooms share. `spawn` starts a task that lasts no longer than the server."""

    store: Store
    workers: Workers
    spawn: Callable[[Coroutine[None, None, None]], asyncio.Task[None]]


def _owes_pass(game: Game) -> bool:
    """Whether it is the turn of a colour that has its place, which the room passes for."""
    return not game.is_over and game.turn in game.places


def opening_passes(start: Position, max_plies: int) -> list[tuple[int, str]]:
    """The plies that a new game is stored with. There are some only if its mover is placed."""
    game = Game(start=start, max_plies=max_plies)
    while _owes_pass(game):
        game.play(Move.PASS)
    return list(enumerate(path_text(ply.path) for ply in game.history))


class _Snapshot(NamedTuple):
    """A game and its view. Neither is ever changed, so other threads may read them."""

    game: Game
    view: _models.View

    @classmethod
    def of(cls, game: Game, checkpoint: Checkpoint) -> Self:
        return cls(game, view_json(game.position, checkpoint, ended=game.is_over))

    def after(self, move: MoveLike, checkpoint: Checkpoint) -> list[tuple[Self, Ply]]:
        """The move and each pass that is owed after it, with the snapshots that they lead to."""
        game = self.game.copy()
        ply = game.play(move)
        now = self.of(game, checkpoint)
        return [(now, ply), *(now.after(Move.PASS, checkpoint) if _owes_pass(game) else ())]


class Room:
    """A game, its seats, its computers and its listeners. Only the event loop calls it."""

    def __init__(self, saved: SavedGame, now: _Snapshot, services: Services) -> None:
        self.id = saved.id
        self.seats = Seats(now.game.start.colors, saved.computers, saved.token_hashes)
        self.listeners: set[Callable[[str], None]] = set()
        self._store, self._workers, self._spawn = services
        self._created = saved.created
        self._max_plies = saved.max_plies
        self._now = now
        self._version = saved.version
        self._ply_versions = [version for version, _ in saved.plies]
        self._changing = asyncio.Lock()
        self._computer: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, saved: SavedGame, services: Services, *, is_new: bool) -> Self:
        start = Position.from_fen(saved.start)

        def replay(checkpoint: Checkpoint) -> _Snapshot:
            game = Game(start=start, max_plies=saved.max_plies)
            for _, path in saved.plies:
                checkpoint()
                game.play(path)
            return _Snapshot.of(game, checkpoint)

        return cls(saved, await services.workers.consult(start, replay, limited=is_new), services)

    @property
    def awaits(self) -> Awaits:
        return self._awaited_in(self._now.game)

    def state_json(self) -> _models.State:
        return {
            **self._now.view,
            "version": self._version,
            "plies": len(self._ply_versions),
            "termination": self._now.game.termination,
            "seats": {color: self.seats.json(color) for color in self.seats.colors},
        }

    def game_json(self) -> _models.Game:
        game = self._now.game
        return {
            "id": self.id,
            **self.state_json(),
            "start": game.start.fen(),
            "rules": str(game.start.rules).replace(",", " ").split(),
            "max_plies": self._max_plies,
            "history": [ply_json(ply) for ply in game.history],
        }

    def record(self) -> str:
        """The game as `.ccn`. It leaves out the id, so that sharing it shares no room."""
        game = self._now.game.copy()
        game.tags["Date"] = time.strftime("%Y.%m.%d", time.gmtime(self._created))
        for color in self.seats.colors:
            if level := self.seats.computers.get(color):
                game.tags[color.title()] = f"Sternhalma level {level}"
        return dumps([game])

    async def claim(self, color: Color, token: str | None) -> _models.Claim:
        async with self._changing:
            held = [] if token is None else self.seats.held_by(token)
            token = token or secrets.token_urlsafe(32)
            if color not in held:
                self.seats.check_free(color)
                await self._store.claim(self.id, color, token_hash(token))
                self.seats.token_hashes[color] = token_hash(token)
                self._announce({"event": "seat", "state": self.state_json()})
            return {"token": token, "colors": self.seats.held_by(token)}

    async def move(self, move: MoveLike, version: int, token: str) -> _models.State:
        async with self._changing:
            held, game = self.seats.held_by(token), self._now.game
            if version != self._version and self._was_played(move, version, held):
                return self.state_json()
            self._check_version(version)
            if game.turn not in held and not game.is_over:
                detail = f"{game.turn} is to move, and this token holds {', '.join(held)}"
                raise RefusalError(403, "not_your_turn", detail)
            steps = await self._workers.consult(game.position, partial(self._now.after, move))
            await self._commit_plies(steps)
            self.wake_computer()
            return self.state_json()

    async def undo(self, version: int, token: str) -> _models.State:
        async with self._changing:
            held = self.seats.held_by(token)
            if others := [color for color in self.seats.for_people if color not in held]:
                detail = f"undo needs every human seat, and this token lacks {', '.join(others)}"
                raise RefusalError(403, "undo_not_allowed", detail)
            self._check_version(version)
            game = self._now.game.copy()
            for kept in reversed(range(len(self._ply_versions))):
                if game.undo().color in held and not _owes_pass(game):
                    await self._commit_undo(game, kept)
                    return self.state_json()
            raise RefusalError(409, "nothing_to_undo", "no person has a move to take back")

    def wake_computer(self) -> None:
        """If a computer is to move, see that it is thinking."""
        if self.awaits == "computer" and (self._computer is None or self._computer.done()):
            self._computer = self._spawn(self._play_computers())

    def _awaited_in(self, game: Game) -> Awaits:
        if game.is_over:
            return None
        return "computer" if game.turn in self.seats.computers else "person"

    def _check_version(self, version: int) -> None:
        if version != self._version:
            detail = f"the game is at version {self._version}, not {version!s:.20}"
            raise RefusalError(409, "stale_version", detail)

    def _was_played(self, move: MoveLike, version: int, held: list[Color]) -> bool:
        """Whether one of the `held` colours answered `version` with this very move."""
        index = bisect.bisect_left(self._ply_versions, version)
        if self._ply_versions[index : index + 1] != [version]:
            return False
        ply = self._now.game.history[index]
        try:
            asked = Ply(ply.color, move).path
        except SternhalmaError:
            return False
        return ply.color in held and asked in (ply.path, ply.path[:1] + ply.path[-1:])

    async def _commit_plies(self, steps: list[tuple[_Snapshot, Ply]]) -> None:
        """One transaction, so that neither a request nor a restart finds a pass still owed."""
        paths = [path_text(ply.path) for _, ply in steps]
        awaits = self._awaited_in(steps[-1][0].game)
        await self._store.add_plies(self.id, self._version, paths, awaits)
        for after, ply in steps:
            self._ply_versions.append(self._version)
            self._now, self._version = after, self._version + 1
            self._announce({"event": "move", "ply": ply_json(ply), "state": self.state_json()})

    async def _commit_undo(self, game: Game, kept: int) -> None:
        view = partial(_Snapshot.of, game)
        before = await self._workers.consult(game.position, view, limited=False)
        await self._store.take_back(self.id, self._ply_versions[kept], self._awaited_in(game))
        del self._ply_versions[kept:]
        self._now, self._version = before, self._version + 1
        if self._computer:
            # The lock is ours, so it is thinking or waiting, and not halfway through a commit.
            self._computer.cancel()
            self._computer = None
        self._announce({"event": "undo", "state": self.state_json()})

    def _announce(self, event: _models.Event) -> None:
        if self.listeners:
            message = to_json(event).decode()
            for listener in self.listeners:
                listener(message)

    async def _play_computers(self) -> None:
        pause = 1
        while self.awaits == "computer":
            try:
                now, attended = self._now, bool(self.seats.for_people)
                level = self.seats.computers[now.game.turn]
                steps = await self._workers.choose(now.game, level, now.after, attended=attended)
                async with self._changing:
                    await self._commit_plies(steps)
            except Exception:
                log.exception("a computer could not move, and tries again in %d s", pause)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_RETRY_SECONDS)
