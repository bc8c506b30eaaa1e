"""The events of a game."""

import json
import random
import socket as sockets
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from support import vectors
from support.rooms import Room, ok, receive
from support.server import sqlite_only, wait_for


def test_each_kind_of_change_is_sent(server):
    room = Room(server)
    with room.socket() as socket:
        assert receive(socket) == {"event": "game", "game": room.created}
        socket.send("what a client sends is ignored")
        room.token = ok(room.claim("red"))["token"]
        ok(room.claim("blue", room.token))
        moved = ok(room.move("c2-e8", 0))
        ok(room.move("c2-e8", 0))
        room.move("a1-a2", 1)
        undone = ok(room.undo(1))
        events = [receive(socket) for _ in range(4)]
    assert [event["event"] for event in events] == ["seat", "seat", "move", "undo"]
    assert [seat["kind"] for seat in events[0]["state"]["seats"].values()] == ["human", "free"]
    assert events[2]["ply"] == {"color": "red", "move": "c2-e8", "path": ["c2", "e8"]}
    assert [event["state"] for event in events[2:]] == [moved, undone]
    assert room.token not in json.dumps(events)


def test_an_unknown_game_closes_with_its_problem(server):
    with connect(f"{server.ws_url}/v1/games/absent/events") as socket:
        assert receive(socket)["problem"]["reason"] == "no_such_game"
        with pytest.raises(ConnectionClosed):
            receive(socket)
        assert socket.close_code == 4404


@pytest.mark.parametrize("path", ["/", "/v1/board", "/static/index.html"])
def test_other_paths_are_no_sockets(server, path):
    with pytest.raises(InvalidStatus, match="403"), connect(server.ws_url + path):
        pass


def test_joining_in_the_middle_misses_nothing(server):
    room, plies = Room(server, "red", "blue"), 40

    def play():
        state, rng = room.created, random.Random(3)
        for _ in range(plies):
            state = room.advance(state, rng)

    def watch(joining_at):
        room.wait_until(lambda state: state["plies"] >= joining_at)
        with room.socket() as socket:
            history = receive(socket)["game"]["history"]
            return history + [receive(socket)["ply"] for _ in range(plies - len(history))]

    with ThreadPoolExecutor(6) as pool:
        histories = pool.map(watch, range(0, 30, 5))
        play()
        assert list(histories) == [room.get()["history"]] * 6


@sqlite_only
def test_a_socket_that_stops_reading_is_dropped_and_holds_up_nobody(serve):
    server = serve("--max-sockets", 2)
    # Views of this position are large, so they soon fill the buffers between the two ends.
    crowded = max(vectors.load("standard.jsonl"), key=lambda row: len(row["moves"]))
    room = Room(server, fen=crowded["fen"])
    for color in room.created["seats"]:
        room.token = ok(room.claim(color, room.token))["token"]
    narrow = sockets.socket()
    narrow.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 32_768)
    narrow.connect(("127.0.0.1", server.port))

    def has_a_free_socket():
        with room.socket() as third:
            return receive(third)["event"] == "game"

    with room.socket(sock=narrow, max_queue=1) as slow, room.socket() as quick:
        receive(quick)
        assert not has_a_free_socket()
        changes = 256 + 100
        for version in range(0, changes, 2):
            ok(room.move(crowded["moves"][0], version))
            ok(room.undo(version + 1))
            assert [receive(quick)["state"]["version"] - version for _ in range(2)] == [1, 2]
        versions = []
        with pytest.raises(ConnectionClosed):  # noqa: PT012
            receive(slow)
            for _ in range(changes):
                versions.append(receive(slow)["state"]["version"])
        assert versions == list(range(1, len(versions) + 1))
        assert 0 < len(versions) < 100
        wait_for(has_a_free_socket)
