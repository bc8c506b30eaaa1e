"""The WebSocket of a game. Each has its own queue, so a slow one holds up only itself."""

import asyncio
import json
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect
from pydantic_core import to_json

from sternhalma.server._lobby import Lobby
from sternhalma.server._models import GameEvent, ProblemEvent
from sternhalma.server._problems import RefusalError
from sternhalma.server._room import Room

BACKLOG = 256
_TRY_AGAIN_LATER = 1013
_CLOSE_SECONDS = 5


async def refuse(socket: WebSocket, refusal: RefusalError) -> None:
    """Accept first: a browser tells its page nothing about a refused handshake."""
    event: ProblemEvent = {"event": "problem", "problem": refusal.problem()}
    with suppress(WebSocketDisconnect):
        await socket.accept()
        await socket.send_text(json.dumps(event))
        await socket.close(4000 + refusal.status_code, refusal.reason)


async def follow(socket: WebSocket, lobby: Lobby, game_id: str) -> None:
    """Send the whole game and then each change, until the client leaves or falls behind."""
    lobby.open_sockets += 1
    try:
        if lobby.open_sockets > (most := lobby.settings.max_sockets):
            raise RefusalError(503, "socket_limit", f"the server is at its limit of {most} sockets")
        room = await lobby.find(game_id)
        await socket.accept()
        await _relay(socket, room)
    finally:
        lobby.open_sockets -= 1


async def _relay(socket: WebSocket, room: Room) -> None:
    backlog: asyncio.Queue[str] = asyncio.Queue(BACKLOG)

    async def send() -> None:
        with suppress(WebSocketDisconnect):
            while True:
                await socket.send_text(await backlog.get())

    async def wait_for_goodbye() -> None:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass

    def listen(message: str) -> None:
        if backlog.full():
            sending.cancel()
        else:
            backlog.put_nowait(message)

    # Nothing is awaited between the game and the subscription, so no change falls between them.
    first: GameEvent = {"event": "game", "game": room.game_json()}
    backlog.put_nowait(to_json(first).decode())
    room.listeners.add(listen)
    sending, waiting = asyncio.create_task(send()), asyncio.create_task(wait_for_goodbye())
    try:
        await asyncio.wait([sending, waiting], return_when=asyncio.FIRST_COMPLETED)
        fell_behind = sending.cancelled() and not waiting.done()
    finally:
        room.listeners.remove(listen)
        sending.cancel()
        waiting.cancel()
    if fell_behind:
        with suppress(TimeoutError, WebSocketDisconnect):
            await asyncio.wait_for(socket.close(_TRY_AGAIN_LATER, "too_slow"), _CLOSE_SECONDS)
