"""A real server process on loopback, against an empty route of the same server.

Each client sends its next request when the last is answered. They speak HTTP by hand, since a
client library would cost more than the server does.
"""

import asyncio
import json
import random
import re
import statistics
import time
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import chain, islice
from pathlib import Path

import pytest
from websockets.asyncio.client import connect

import sternhalma as sh
from support.holes import forward_move
from support.postgres import Postgres
from support.rooms import Room
from support.server import Server

ROOMS = 200
PLIES = 10
LONG_GAME = 1_600
THERE_AND_BACK = ["d1-e5", "n1-m5", "e5-d1", "m5-n1"]
PATIENCE = 120

EMPTY = b"GET /empty HTTP/1.1\r\nHost: bench\r\n\r\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    script = Path(__file__).with_name("serve_with_empty_route.py")
    db = tmp_path_factory.mktemp("bench") / "games.db"
    # The limiter does its work for each request, and refuses none.
    with Server(db, "--rate-limit", 1_000_000, script=script) as running:
        yield running


def post(path, body, token=None):
    content = json.dumps(body)
    authorization = f"Authorization: Bearer {token}\r\n" if token else ""
    return (
        f"POST {path} HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\n{authorization}"
        f"Content-Length: {len(content)}\r\n\r\n{content}"
    ).encode()


def move_request(room, move, version):
    return post(f"{room.path}/moves", {"move": str(move), "version": version}, room.token)


def forward_game(seed, plies):
    game, rng = sh.Game(), random.Random(seed)
    for _ in range(plies):
        game.play(forward_move(game.position, rng))
    return game


@asynccontextmanager
async def client(server):
    """A function that sends a request and returns the seconds until its whole answer is in."""
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)

    async def ask(request):
        started = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        assert head.startswith(b"HTTP/1.1 200"), body
        return time.perf_counter() - started

    try:
        yield ask
    finally:
        writer.close()


async def load(server, scripts):
    """The latencies and total seconds of one client for each list of requests, all at once."""

    async def follow(ask, script):
        return [await ask(request) for request in script]

    async with AsyncExitStack() as stack, asyncio.timeout(PATIENCE):
        clients = [await stack.enter_async_context(client(server)) for _ in scripts]
        started = time.perf_counter()
        latencies = await asyncio.gather(*map(follow, clients, scripts))
        return [one for each in latencies for one in each], time.perf_counter() - started


def p99(latencies):
    return statistics.quantiles(latencies, n=100)[-1]


def test_position(server, compare):
    def rate(requests):
        latencies, seconds = asyncio.run(load(server, [requests[n::8] for n in range(8)]))
        return len(latencies), seconds

    positions = [one for seed in range(12) for one in forward_game(seed, 49).positions]
    requests = [post("/v1/position", {"fen": position.fen()}) for position in positions]
    baseline = {"empty route": lambda: rate([EMPTY] * len(requests))}
    compare("server: /v1/position", lambda: rate(requests), baseline, "requests", rounds=5)


@pytest.fixture(params=["SQLite", "PostgreSQL", "PostgreSQL, two workers"])
def games(request, server):
    """A name, and a server. The baseline is always one worker's empty route."""
    if request.param == "SQLite":
        yield request.param, server
        return
    flags = "--rate-limit", 1_000_000, "--workers", 2 if "two" in request.param else 1
    with Postgres() as postgres, Server(postgres.new_database(), *flags) as running:
        yield request.param, running


def test_rooms(server, games, compare, figure):
    name, host = games
    moves = [[str(ply.move) for ply in forward_game(n, PLIES).history] for n in range(ROOMS)]
    tails = {"move": [], "empty": []}

    async def listen(socket):
        return [await socket.recv() for _ in range(PLIES)]

    async def play(rooms):
        scripts = [
            [move_request(room, move, version) for version, move in enumerate(game)]
            for room, game in zip(rooms, moves, strict=True)
        ]
        async with AsyncExitStack() as stack, asyncio.timeout(PATIENCE):
            urls = [f"{host.ws_url}{room.path}/events" for room in rooms for _ in ("red", "blue")]
            sockets = [await stack.enter_async_context(connect(url, proxy=None)) for url in urls]
            for socket in sockets:
                await socket.recv()
            return await asyncio.gather(load(host, scripts), *map(listen, sockets))

    def ours():
        rooms = [Room(host, "red", "blue") for _ in range(ROOMS)]
        (latencies, seconds), *heard = asyncio.run(play(rooms))
        for number, messages in enumerate(heard):
            events = map(json.loads, messages)
            found = [(event["state"]["version"], event["ply"]["move"]) for event in events]
            assert found == list(enumerate(moves[number // 2], 1))
        assert [[ply["move"] for ply in room.get()["history"]] for room in rooms] == moves
        tails["move"].append(p99(latencies))
        return len(latencies), seconds

    def empty():
        latencies, seconds = asyncio.run(load(server, [[EMPTY] * PLIES] * ROOMS))
        tails["empty"].append(p99(latencies))
        return len(latencies), seconds

    label = f"server: moves in {ROOMS} rooms, {name}"
    compare(label, ours, {"empty route": empty}, "requests", rounds=5)
    ratios = [move / empty for move, empty in zip(tails["move"], tails["empty"], strict=True)]
    figure(f"{label}, p99", 1000 * statistics.median(tails["move"]), "ms")
    figure(f"{label}, p99 / empty route", statistics.median(ratios), "times")


def shuttle(room):
    """Moves for as long as the game may last. Every fourth position is the start."""
    for version in range(room.created["max_plies"]):
        yield move_request(room, THERE_AND_BACK[version % 4], version)


def report_latency(figure, label, found, baseline):
    figure(f"{label}, median", 1000 * statistics.median(found), "ms")
    for name, statistic in [("median", statistics.median), ("p99", p99)]:
        figure(
            f"{label}, {name} / {baseline[0]}", statistic(found) / statistic(baseline[1]), "times"
        )


def test_latency_in_a_long_game(server, benchmark, figure):
    long = shuttle(Room(server, "red", "blue"))
    openings = [islice(shuttle(Room(server, "red", "blue")), 20) for _ in range(20)]

    async def measure():
        async with client(server) as ask:
            for request in islice(long, LONG_GAME):
                await ask(request)
            return [(await ask(early), await ask(next(long))) for early in chain(*openings)]

    early, late = zip(*benchmark.pedantic(lambda: asyncio.run(measure())), strict=True)
    report_latency(figure, f"server: a move after ply {LONG_GAME}", late, ("opening", early))


def test_latency_during_searches(server, benchmark, figure):
    moves = shuttle(Room(server, "red", "blue"))
    analysis = post("/v1/analysis", {"fen": forward_game(0, 30).position.fen(), "time": 0.3})
    idle, busy = [], []

    async def measure():
        async with client(server) as ask:
            idle.extend([await ask(request) for request in islice(moves, 150)])
            searches = asyncio.create_task(load(server, [[analysis]] * 4))
            await asyncio.sleep(0.02)
            for request in islice(moves, 150):
                latency = await ask(request)
                if not searches.done():
                    busy.append(latency)
            await searches

    benchmark.pedantic(lambda: asyncio.run(measure()), rounds=4)
    report_latency(figure, "server: a move during four analyses", busy, ("idle", idle))
