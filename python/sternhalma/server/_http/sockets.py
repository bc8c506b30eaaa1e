"""The WebSocket of a game. Each has its own queue, so a slow one holds up only itself."""

import asyncio
import json
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import TypeAdapter, ValidationError

from sternhalma.server._http.access import check_access, given_user
from sternhalma.server._http.bodies import CallRequest, Greeting, SignalRequest
from sternhalma.server._http.problems import problem_json
from sternhalma.server._model.referee import token_hash
from sternhalma.server._model.refusals import RefusalError, no_such_game
from sternhalma.server._model.seats import acting_as, has_held_a_seat, token_of
from sternhalma.server._model.shapes import DroppedEvent
from sternhalma.server._service.calls import Caller
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.room import Room

_BACKLOG = 256
_TRY_AGAIN_LATER = 1013
_CLOSE_SECONDS = 5
_PAUSE_SECONDS = 0.2
_REQUEST: TypeAdapter[Greeting | CallRequest | SignalRequest] = TypeAdapter(
    Greeting | CallRequest | SignalRequest
)


async def follow(socket: WebSocket, lobby: Lobby, game_id: str) -> None:
    """Send the whole game and then each change, until the client leaves or falls behind."""
    lobby.uptime.sockets += 1
    try:
        if lobby.uptime.sockets > (limit := lobby.settings.max_sockets):
            raise RefusalError("socket_limit", f"the server is at its limit of {limit} sockets")
        room = await lobby.find(game_id)
        await socket.accept()
        await _Relay(socket, room, lobby).run()
    finally:
        lobby.uptime.sockets -= 1


class _Relay:
    def __init__(self, socket: WebSocket, room: Room, lobby: Lobby) -> None:
        self._socket, self._room, self._lobby = socket, room, lobby
        self._backlog: asyncio.Queue[str | None] = asyncio.Queue(_BACKLOG)
        self._digest: str | None = None
        self._caller: Caller | None = None

    async def run(self) -> None:
        await self._room.subscribe(self._listen)
        self._sending = sending = asyncio.create_task(self._send())
        receiving = asyncio.create_task(self._receive())
        try:
            await asyncio.wait([sending, receiving], return_when=asyncio.FIRST_COMPLETED)
            fell_behind = sending.cancelled() and not receiving.done()
            # Each release of uvicorn has its own exception for a client that has gone.
            has_ended = sending.done() and not sending.cancelled() and not sending.exception()
        finally:
            self._room.listeners.remove(self._listen)
            sending.cancel()
            receiving.cancel()
            if self._caller:
                self._lobby.calls.leave(self._caller)
            self._caller = None
            self._appear_as(None)
        if has_ended:
            raise sending.result()
        if fell_behind:
            closing = self._socket.close(_TRY_AGAIN_LATER, "too_slow")
            with suppress(TimeoutError, WebSocketDisconnect):
                await asyncio.wait_for(closing, _CLOSE_SECONDS)

    def _listen(self, message: str | None) -> None:
        self._put(message)
        if self._caller:
            self._caller.update(self._digest)

    def _offer(self, message: str) -> None:
        """Signals take only a part of the backlog, so that they cannot cost a player the socket."""
        if self._backlog.qsize() < _BACKLOG // 2:
            self._put(message)

    def _put(self, message: str | None) -> None:
        if self._backlog.full():
            self._sending.cancel()
        else:
            self._backlog.put_nowait(message)

    async def _send(self) -> RefusalError:
        """It returns only when the game has been deleted, or the site's login has ended."""
        lobby, allowed = self._lobby, 1
        while message := await self._backlog.get():
            if lobby.settings.authorize and not allowed:
                # One answer covers all that happened before the question.
                allowed = 1 + self._backlog.qsize()
                try:
                    await check_access(self._socket, lambda: lobby)
                except RefusalError as refusal:
                    return refusal
            allowed -= 1
            # A login needs no greeting, and stays online when another device replaces its token.
            if own := token_of(self._room.saved.seating, given_user(self._socket)):
                self._appear_as(own)
            await self._socket.send_text(message)
        return no_such_game()

    async def _receive(self) -> None:
        while (message := await self._socket.receive())["type"] != "websocket.disconnect":
            try:
                request = _REQUEST.validate_json(message.get("text") or "")
            except ValidationError:
                continue
            if isinstance(request, Greeting):
                await self._greet(token_hash(request.token))
            elif isinstance(request, CallRequest):
                await self._enter_call(request)
            elif await self._signal(request):
                continue
            # No rate limit counts these messages, and a greeting costs a query.
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _enter_call(self, request: CallRequest) -> None:
        self._caller = self._caller or Caller(self._room, self._put, self._offer)
        await self._lobby.calls.enter(self._caller, request.call, self._digest)

    async def _signal(self, request: SignalRequest) -> bool:
        """Whether it was passed on. A socket without a seat in the call is not even told why."""
        if not (self._caller and self._caller.peer):
            return False
        try:
            await self._lobby.calls.send(self._caller, request.to, request.signal)
        except RefusalError as refusal:
            self._offer(json.dumps(DroppedEvent(event="dropped", problem=problem_json(refusal))))
            return False
        return True

    async def _greet(self, digest: str) -> None:
        # The seat may have been claimed a moment ago, on another worker.
        with suppress(RefusalError):
            await asyncio.shield(self._lobby.tasks.spawn(self._room.refresh()))
        digest = acting_as(self._room.saved.seating, digest, given_user(self._socket))
        if has_held_a_seat(self._room.saved.seating, digest):
            self._appear_as(digest)

    def _appear_as(self, digest: str | None) -> None:
        if digest != self._digest:
            for one, change in (self._digest, -1), (digest, 1):
                if one:
                    self._lobby.presence.count(self._room.id, one, change)
            self._digest = digest
            if self._caller:
                self._caller.update(digest)
            self._lobby.tasks.spawn(self._lobby.presence.store())
