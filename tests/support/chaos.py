"""Rooms in play on two workers, while workers are killed and the database crashes."""

import asyncio
import json
import random
import time
from collections import Counter
from contextlib import suppress

import psutil
from websockets import WebSocketException
from websockets.asyncio.client import connect

import sternhalma as sh
from support.holes import forward_move
from support.rooms import Room, replayed

PATIENCE = 180
_LAST_PLIES = 2


class Chaos:
    """Of each five rooms, two have a computer, and in one a player waits for the flag to fall.

    Each request has a connection of its own, so that it may reach either worker.
    """

    def __init__(self, server, postgres, rooms, thinking_seconds):
        self.counts = Counter()
        self.refusal_seconds = []
        self._server, self._postgres = server, postgres
        self._thinking_seconds = thinking_seconds
        self._rng = random.Random(1)
        self._is_calm = False
        self._rooms = [self._room(number) for number in range(rooms)]

    def run(self, kills, restarts, pause):
        """Raises if a move was lost or played twice, a socket went wrong, or a room is stuck."""
        asyncio.run(self._run(kills, restarts, pause))
        for room in self._rooms:
            game = room.get()
            replayed(game)
            chosen = [(at, ply["move"]) for at, ply in enumerate(game["history"])]
            assert chosen[:: 2 if room.has_computer else 1] == room.acknowledged
            assert (room.heard, game["version"]) == (game["history"], game["plies"])
            assert room.flags_heard == room.has_leaver == (game["termination"] == "forfeit")
            self.counts["moves of people"] += len(room.acknowledged)
            self.counts["moves of computers"] += len(chosen) - len(room.acknowledged)
            self.counts["flags"] += room.has_leaver

    def _room(self, number):
        has_computer, has_leaver = number % 5 < 2, number % 5 == 4
        seconds = self._thinking_seconds * self._rng.uniform(2, 40) if has_leaver else 3600
        seats, computers = (["red"], {"blue": 1}) if has_computer else (["red", "blue"], {})
        room = Room(self._server, *seats, computers=computers, clock={"initial": seconds})
        room.has_computer, room.has_leaver = has_computer, has_leaver
        room.acknowledged, room.heard, room.flags_heard, room.end = [], [], 0, None
        return room

    async def _run(self, kills, restarts, pause):
        players = [asyncio.create_task(self._play(room)) for room in self._rooms]
        watchers = [asyncio.create_task(self._watch(room)) for room in self._rooms]
        for kill in range(1, kills + 1):
            await asyncio.sleep(pause * self._rng.uniform(0.5, 1.5))
            while not self._kill_a_worker():
                await asyncio.sleep(0.05)
            if kill * restarts // kills > (kill - 1) * restarts // kills:
                await self._restart_the_database()
        self._is_calm = True
        async with asyncio.timeout(PATIENCE):
            await asyncio.gather(*players)
            for room in self._rooms:
                while (len(room.heard), room.flags_heard) < (room.end, room.has_leaver):
                    await asyncio.sleep(0.05)
        for watcher in watchers:
            watcher.cancel()
        for outcome in await asyncio.gather(*watchers, return_exceptions=True):
            assert isinstance(outcome, asyncio.CancelledError), outcome

    def _kill_a_worker(self):
        with suppress(psutil.NoSuchProcess):
            if len(workers := self._server.workers()) == 2:
                self._rng.choice(workers).kill()
                self.counts["kills"] += 1
                return True
        return False

    async def _restart_the_database(self):
        await asyncio.to_thread(self._postgres.crash)
        for path in "/healthz", self._rooms[0].path:
            started = time.monotonic()
            while not (status := (await self._ask("GET", path))[0]):
                pass
            assert status == 503
            self.refusal_seconds.append(time.monotonic() - started)
        await asyncio.to_thread(self._postgres.start)
        self.counts["restarts"] += 1

    async def _ask(self, method, path, body=None, token=""):
        """The status and the JSON, or `None` for both if the worker died."""
        content = json.dumps(body) if body else ""
        reader, writer = await asyncio.open_connection("127.0.0.1", self._server.port)
        try:
            writer.write(
                f"{method} {path} HTTP/1.1\r\nHost: chaos\r\nConnection: close\r\n"
                f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(content)}\r\n\r\n{content}".encode()
            )
            head, _, answer = (await reader.read()).partition(b"\r\n\r\n")
            return int(head[9:12]), json.loads(answer)
        except (OSError, ValueError):
            return None, None
        finally:
            writer.close()

    async def _insist(self, *request):
        while True:
            status, answer = await self._ask(*request)
            if status == 200:
                return answer
            assert status in (None, 503), answer
            self.counts["retries after a 503" if status else "retries after no answer"] += 1
            await asyncio.sleep(self._thinking_seconds)

    async def _play(self, room):
        state, plies_to_go = room.created, _LAST_PLIES
        while not state["termination"]:
            await asyncio.sleep(self._thinking_seconds * self._rng.uniform(0.5, 1.5))
            if state["turn"] == "blue" and (room.has_computer or room.has_leaver):
                state = await self._insist("GET", room.path)
                continue
            if self._is_calm and (plies_to_go := plies_to_go - 1) < 0:
                break
            move = str(forward_move(sh.Position.from_fen(state["fen"]), self._rng))
            body = {"move": move, "version": state["version"]}
            state = await self._insist("POST", f"{room.path}/moves", body, room.token)
            room.acknowledged.append((body["version"], move))
        room.end = state["plies"]

    async def _watch(self, room):
        while True:
            with suppress(OSError, WebSocketException):
                url = f"{self._server.ws_url}{room.path}/events"
                async with connect(url, close_timeout=0.1, open_timeout=PATIENCE) as socket:
                    await socket.send(json.dumps({"token": room.token}))
                    async for message in socket:
                        self._hear(room, json.loads(message))
            await asyncio.sleep(self._thinking_seconds)

    def _hear(self, room, event):
        if event["event"] == "game":
            assert event["game"]["history"][: len(room.heard)] == room.heard
            room.heard = event["game"]["history"]
        elif event["event"] == "move":
            room.heard.append(event["ply"])
        if state := event.get("game") or event.get("state"):
            assert state["version"] == len(room.heard)
            assert state["termination"] == "forfeit" or not room.flags_heard
            room.flags_heard = state["termination"] == "forfeit"
