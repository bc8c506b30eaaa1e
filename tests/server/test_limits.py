"""Each stated limit, and its refusal."""

import asyncio
import json
import random
import select
import socket as sockets
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from unittest.mock import patch

import httpx
import pytest
from websockets import ConnectionClosed

import sternhalma as sh
from sternhalma.server import Settings, create_app
from support.rooms import PATIENCE, RED_WINS_IN_ONE, Room, ok, race, receive, refusal
from support.server import sql, sqlite_only, wait_for

START = sh.Position.start().fen()
JSON = {"Content-Type": "application/json"}


def with_slow_chains(turn="R"):
    """The slowest position known: red's moves take hundreds of milliseconds to generate."""
    rows = (
        "1/1G/1R1/2Y1/O2B4Y4/GGBG1Y4BY/3G1R1B1R1/Y1B3BYB1/4G2Y1/1BRR4YR/3B3R3/5PY3PG/"
        "1R2G2P1R1BR/1G1P/1Y1/G1/1"
    )
    if turn == "O":
        rows = rows.replace("O2B", "1O1B")
    return f"{rows} {turn} finish_chains,long_jumps"


@pytest.fixture
def strict(shared_servers, kind):
    limits = {
        "--max-body-bytes": 1000,
        "--max-plies": 4,
        "--max-sockets": 2,
        "--max-work-time": 0.02,
    }
    flags = [word for pair in limits.items() for word in pair]
    return shared_servers(kind, *flags)


@sqlite_only
def test_body_size(strict):
    def post(content):
        return strict.http.post("/v1/position", content=content, headers=JSON)

    ok(post(b"{}".ljust(1000)))
    assert refusal(post(b"{}".ljust(1001))) == (413, "body_limit")
    assert refusal(post(iter([b"{}", b" " * 600, b" " * 600]))) == (413, "body_limit")


@sqlite_only
def test_a_large_body_is_refused_before_it_is_sent(strict):
    with sockets.create_connection(("127.0.0.1", strict.port), PATIENCE) as connection:
        connection.sendall(b"POST /v1/games HTTP/1.1\r\nHost: a\r\nContent-Length: 9999999\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_game_length(strict):
    room, rng = Room(strict, "red", "blue"), random.Random(0)
    state = room.created
    for _ in range(4):
        state = room.advance(state, rng)
    assert (state["termination"], state["winner"], state["legal_moves"]) == ("truncated", None, [])
    assert refusal(room.move("a1-b1", 4)) == (422, "game_over")
    moves = [ply["move"] for ply in room.get()["history"]]
    ok(strict.http.post("/v1/position", json={"moves": moves}))
    too_long = strict.http.post("/v1/position", json={"moves": [*moves, "pass"]})
    assert refusal(too_long) == (422, "ply_limit")
    too_long = strict.http.post("/v1/games", json={"moves": [*moves, "pass"]})
    assert refusal(too_long) == (422, "ply_limit")


def test_computers_stop_at_the_length_too(strict):
    room = Room(strict, computers={"red": 1, "blue": 1})
    assert room.wait_until(lambda state: state["termination"])["plies"] == 4


@sqlite_only
def test_sockets(strict):
    room = Room(strict)

    def first_event():
        with room.socket() as socket:
            return receive(socket)["event"]

    with room.socket() as first, room.socket() as second:
        assert [receive(first)["event"], receive(second)["event"]] == ["game", "game"]
        with room.socket() as third:
            assert receive(third)["problem"]["reason"] == "socket_limit"
            with pytest.raises(ConnectionClosed, match="4503"):
                receive(third)
    wait_for(lambda: first_event() == "game")


@sqlite_only
def test_work_under_finish_chains(strict):
    for route in ("/v1/position", "/v1/games"):
        response = strict.http.post(route, json={"fen": with_slow_chains()})
        assert refusal(response) == (422, "work_limit")
    ok(strict.http.post("/v1/position", json={"rules": "finish_chains", "moves": ["d1-e5"]}))


@sqlite_only
def test_reading_a_record_stops_before_it_reaches_the_fault(embed):
    record = '[Rules "finish_chains"]\n\n' + "d1-e5 n1-m5 e5-d1 m5-n1\n" * 2000 + "pass *"
    response = embed(max_work_time=0.001).http.post("/v1/games", json={"record": record})
    assert refusal(response) == (422, "work_limit")


@sqlite_only
def test_a_move_that_leads_past_the_work_limit_is_not_played(strict):
    room = Room(strict, "orange", fen=with_slow_chains(turn="O"))
    assert refusal(room.move("e2-e1", 0)) == (422, "work_limit")
    assert room.get()["plies"] == 0


@sqlite_only
def test_slow_work_queues_within_a_bound_and_holds_up_no_move(serve):
    server = serve("--search-threads", 1, "--max-search-time", 600, "--max-work-time", 600)
    room = Room(server, "red", computers={"blue": 1})

    def send(route, body):
        connection = HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
        connections.enter_context(closing(connection))
        connection.request("POST", route, json.dumps(body), JSON)
        return connection

    def refusals(waiting, patience):
        ready, _, _ = select.select([one.sock for one in waiting], [], [], patience)
        answered = [one for one in waiting if one.sock in ready]
        waiting[:] = [one for one in waiting if one not in answered]
        return [json.load(one.getresponse()).get("reason") for one in answered]

    with ExitStack() as connections:
        analyses = [send("/v1/analysis", {"fen": START, "time": 600}) for _ in range(5)]
        assert refusals(analyses, PATIENCE) == ["busy"]
        over = Room(server, "red", "blue")
        ok(over.resign("red"))
        assert refusal(server.http.get(f"{over.path}/review")) == (503, "busy")
        views = [send("/v1/position", {"fen": with_slow_chains()}) for _ in range(65)]
        assert "busy" in refusals(views, PATIENCE)
        ok(room.move("c2-e8", 0))
        # The computer is still waiting for the one thread.
        assert ok(room.undo(1))["plies"] == 0
        assert refusals(analyses, 0) == []
        assert len(refusals(views, 0)) < 32
        server.kill()


def test_rooms_count_while_they_are_in_play(embed, db):
    server = embed(max_rooms=2)
    ending, idle = Room(server, "red", fen=RED_WINS_IN_ONE), Room(server, "red")
    assert refusal(server.http.post("/v1/games", json={})) == (503, "room_limit")
    ok(ending.move("m5-n1", 0))
    Room(server)
    assert refusal(server.http.post("/v1/games", json={})) == (503, "room_limit")
    assert refusal(ending.rematch()) == (503, "room_limit")
    sql(db, "UPDATE games SET changed = changed - 3600")
    Room(server), Room(server)
    ok(idle.move("c2-e8", 0))


def visit_from(server, address):
    server.http.headers["X-Forwarded-For"] = address


def test_one_address_holds_a_tenth_of_the_rooms_even_after_a_restart(embed):
    server = embed(max_rooms=20, address_share=Settings.address_share)
    visit_from(server, "2001:db8::1")
    won = Room(server, "red", fen=RED_WINS_IN_ONE)
    ok(won.move("m5-n1", 0))
    going = Room(server, "red", "blue")
    answers = race(*[partial(server.http.post, "/v1/games", json={})] * 4)
    assert sorted(answer.status_code for answer in answers) == [201, 429, 429, 429]
    server.stop()
    server = embed(max_rooms=20, address_share=Settings.address_share)
    visit_from(server, "2001:db8::2")
    for answer in server.http.post("/v1/games", json={}), won.through(server).rematch():
        assert refusal(answer) == (429, "address_limit")
    ok(going.through(server).resign("red"))
    Room(server)
    visit_from(server, "192.0.2.1")
    Room(server), Room(server)


@sqlite_only
def test_games_that_an_address_revives_crowd_out_nobody(embed, db):
    server = embed(max_rooms=2, address_share=0.5)
    idle = []
    for _ in range(3):
        idle.append(Room(server, "red"))
        sql(db, "UPDATE games SET changed = changed - 3600")
    for room in idle:
        ok(room.move("c2-e8", 0))
    visit_from(server, "192.0.2.1")
    Room(server)


@sqlite_only
def test_one_address_holds_its_share_of_the_sockets_and_searches(serve):
    flags = "--max-sockets", 10, "--search-threads", 1, "--max-search-time", 600
    room = Room(server := serve("--address-share", 0.1, *flags))
    with room.socket() as first:
        assert receive(first)["event"] == "game"
        with room.socket() as second:
            assert receive(second)["problem"]["reason"] == "address_limit"
        with room.socket(additional_headers={"X-Forwarded-For": "192.0.2.1"}) as strangers:
            assert receive(strangers)["event"] == "game"
    with ExitStack() as stack:
        asking = [HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE) for _ in range(3)]
        for connection in map(stack.enter_context, map(closing, asking)):
            body = json.dumps({"fen": START, "time": 600})
            connection.request("POST", "/v1/analysis", body, JSON)
        ready, _, _ = select.select([one.sock for one in asking], [], [], PATIENCE)
        answers = [json.load(one.getresponse()) for one in asking if one.sock in ready]
        assert [answer["reason"] for answer in answers] == ["address_limit"]


@sqlite_only
def test_request_rate(embed):
    server = embed(rate_limit=1, cors_origins="https://example.com")
    room, origin = Room(server), {"Origin": "https://example.com"}
    responses = [server.http.get(room.path, headers=origin) for _ in range(30)]
    assert all(response.is_success for response in responses[:8])
    refused = next(response for response in responses if response.is_error)
    assert (refusal(refused), refused.headers["retry-after"]) == ((429, "rate_limit"), "1")
    assert refused.headers["access-control-allow-origin"] == "https://example.com"
    assert all(server.http.get(path).is_success for path in ["/", "/healthz"] * 5)

    def socket_is_refused():
        with room.socket() as socket:
            return receive(socket).get("problem", {}).get("reason") == "rate_limit"

    wait_for(socket_is_refused)


@contextmanager
def visitors(**settings):
    """`admitted(host, now)` counts the requests that an app takes while its time stands still."""
    app = create_app(Settings(db=":memory:", **settings))

    async def count(host):
        transport = httpx.ASGITransport(app, client=(host, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://test") as client:
            return sum([(await client.get("/absent")).status_code != 429 for _ in range(60)])

    def admitted(host, now=0):
        clock.return_value = now
        return asyncio.run(count(host))

    with patch("time.monotonic") as clock:
        yield admitted


@pytest.mark.parametrize(
    ("first", "second", "is_one_client"),
    [
        ("2001:db8:0:1::1", "2001:DB8:0:1:ffff:ffff:ffff:ffff", True),
        ("2001:db8:0:1::1", "2001:db8::1", False),
        ("::ffff:192.0.2.1", "192.0.2.1", True),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.2", False),
        ("192.0.2.1", "192.0.2.2", False),
        ("not:an:address", "::1", False),
    ],
)
def test_ipv6_clients_are_counted_by_network(first, second, is_one_client):
    with visitors(rate_limit=1) as admitted:
        assert [admitted(first), admitted(second)] == [10, 0 if is_one_client else 10]


@pytest.mark.parametrize("proxy", ["127.0.0.1", "::1"])
@sqlite_only
def test_a_proxy_on_loopback_names_the_client(serve, proxy):
    try:
        family = sockets.AF_INET6 if ":" in proxy else sockets.AF_INET
        sockets.create_server((proxy, 0), family=family).close()
    except OSError:
        pytest.skip(f"this machine has no {proxy}")
    server = serve("--rate-limit", 1, "--host", proxy)

    def is_served(client):
        return server.http.get("/v1/board", headers={"X-Forwarded-For": client}).is_success

    assert is_served(proxy)
    assert not all(is_served(f"2001:db8::{number}") for number in range(100))
    assert all(is_served("2001:db8:0:1::1") for _ in range(5))


def test_the_rate_is_per_client_and_recovers():
    with visitors(rate_limit=5) as admitted:
        assert [admitted("a", 0), admitted("b", 0)] == [50, 50]
        assert [admitted("a", 0), admitted("a", 2), admitted("a", 11)] == [0, 10, 45]
        assert admitted("b", 1000) == 50
