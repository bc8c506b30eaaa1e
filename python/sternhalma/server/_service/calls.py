"""The signalling of video chat, which goes from seat to seat and is kept nowhere."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from sternhalma._values import Color
from sternhalma.server._model import shapes
from sternhalma.server._model.referee import token_hash
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._service.clients import RateLimiter
from sternhalma.server._service.room import Room, Services
from sternhalma.server._service.tasks import Batcher
from sternhalma.server._settings import parse_ice_server

MAX_SIGNAL_BYTES = 16_384
_KILOBYTES_A_SECOND = 30
_LISTEN_SECONDS = 2
_CHECK_SECONDS = 0.02

Mode = Literal["watch", "join"]


class _Signal(NamedTuple):
    game: str
    sender: str
    to: str | None
    text: str


_SIGNALS = TypeAdapter(list[_Signal])


def _peer(digest: str) -> str:
    """A person's name in a call. Like their token, it outlasts a reconnection and a rematch."""
    return token_hash(f"peer {digest}")[:32]


def _peers(room: Room) -> dict[Color, str]:
    seats = room.saved.seating.seats.items()
    return {color: _peer(seat.token) for color, seat in seats if seat.token and not seat.level}


def _seated_peer(room: Room, digest: str | None) -> str | None:
    return _peer(digest) if digest and _peer(digest) in _peers(room).values() else None


class Caller:
    """A socket that has asked about its room's call. It is told nothing unless it holds a seat."""

    def __init__(self, room: Room, send: Callable[[str], None], offer: Callable[[str], None]):
        self.room, self._send = room, send
        self.offer = offer
        """Sends a message that may be dropped."""
        self.mode: Mode = "watch"
        self.peer: str | None = None
        self._told: shapes.CallEvent | None = None

    def update(self, digest: str | None, *, repeat: bool = False) -> None:
        """Say who is seated, if that has changed."""
        was_seated, self.peer = self.peer, _seated_peer(self.room, digest)
        has_joined = self.peer and self.mode == "join"
        servers = self.room.services.settings.ice_servers
        event = shapes.CallEvent(
            event="call",
            you=self.peer,
            peers=_peers(self.room) if self.peer else {},
            ice_servers=[parse_ice_server(server) for server in servers] if has_joined else None,
        )
        if (self.peer or was_seated) and (repeat or event != self._told):
            self._told = event
            self._send(json.dumps(event))


class Calls:
    """This worker's callers. Signals reach those of other workers as the database's notices."""

    def __init__(self, services: Services) -> None:
        self._store, self._tasks = services.store, services.tasks
        self._callers: dict[str, set[Caller]] = {}
        self._joined: set[Caller] = set()
        self._waiting: dict[str, list[tuple[_Signal, Caller | None]]] = {}
        words = f"this seat is over its limit of {_KILOBYTES_A_SECOND} kB of signals a second"
        self._limiter = RateLimiter(_KILOBYTES_A_SECOND, words)
        self._publish = Batcher(self._publish_all)

    async def enter(self, caller: Caller, mode: Mode, digest: str | None) -> None:
        """Answer with who is seated, once signals from other workers can reach the caller."""
        self._callers.setdefault(caller.room.id, set()).add(caller)
        self._count(
            caller, has_joined=mode == "join" and _seated_peer(caller.room, digest) is not None
        )
        database, until = self._store.database, time.monotonic() + _LISTEN_SECONDS
        while caller in self._joined and not database.hears_signals and time.monotonic() < until:
            await asyncio.sleep(_CHECK_SECONDS)
        caller.mode = mode
        caller.update(digest, repeat=True)

    def leave(self, caller: Caller) -> None:
        self._count(caller, has_joined=False)
        callers = self._callers.pop(caller.room.id, set()) - {caller}
        if callers:
            self._callers[caller.room.id] = callers

    async def send(self, caller: Caller, to: object, text: object) -> None:
        """Pass a signal on to one person, or to all."""
        if caller.mode != "join" or not caller.peer:
            raise RefusalError("invalid_request", 'send {"call": "join"} before any signal')
        if not isinstance(text, str):
            raise RefusalError("invalid_request", "signal: it must be a string")
        if not (to is None or (isinstance(to, str) and to in _peers(caller.room).values())):
            raise RefusalError("no_such_seat", "to: it must be one of the call's peers")
        if (size := len(text.encode())) > MAX_SIGNAL_BYTES:
            detail = f"the signal is over the limit of {MAX_SIGNAL_BYTES} bytes"
            raise RefusalError("body_limit", detail)
        self._limiter.admit(caller.room.id + caller.peer, time.monotonic(), 1 + size // 1000)
        self._count(caller, has_joined=True)
        signal = _Signal(caller.room.id, caller.peer, to, text)
        self._queue(signal, caller)
        if self._store.database.is_shared:
            await self._publish(signal)

    def receive(self, text: str) -> None:
        """Take the signals that another worker has published."""
        with suppress(ValidationError):
            for signal in _SIGNALS.validate_json(text):
                self._queue(signal, None)

    def _count(self, caller: Caller, *, has_joined: bool) -> None:
        (self._joined.add if has_joined else self._joined.discard)(caller)
        self._store.database.needs_signals = bool(self._joined)

    async def _publish_all(self, signals: Sequence[_Signal]) -> Sequence[_Signal]:
        await self._store.run(partial(self._store.database.signal, text=json.dumps(signals)))
        return signals

    def _queue(self, signal: _Signal, source: Caller | None) -> None:
        if callers := self._callers.get(signal.game):
            if signal.game not in self._waiting:
                self._tasks.spawn(self._deliver(next(iter(callers)).room))
            self._waiting.setdefault(signal.game, []).append((signal, source))

    async def _deliver(self, room: Room) -> None:
        try:
            while signals := self._waiting[room.id]:
                self._waiting[room.id] = []
                # Either seat may have been lost a moment ago, on another worker.
                await room.refresh()
                for signal, source in signals:
                    self._hand_out(room, signal, source)
        finally:
            del self._waiting[room.id]

    def _hand_out(self, room: Room, signal: _Signal, source: Caller | None) -> None:
        seated = _peers(room).values()
        if signal.sender not in seated:
            return
        event = shapes.SignalEvent(event="signal", sender=signal.sender, signal=signal.text)
        message = json.dumps(event)
        for caller in self._callers.get(room.id, ()):
            is_meant = signal.to is None or (signal.to, "join") == (caller.peer, caller.mode)
            if is_meant and caller.peer in seated and caller is not source:
                caller.offer(message)
