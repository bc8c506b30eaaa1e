"""Calling a game off, and the end of a game that its last person leaves."""

import pytest

from sternhalma.server import list_games
from support.rooms import THREE_FOR_PLACES, Room, ok, receive, refusal
from support.server import sqlite_only, wait_for


def test_an_aborted_game_has_no_result_and_stays_aborted(embed, db):
    finished = []
    room = Room(embed(on_finish=finished.append, metrics=True), clock={"initial": 600})
    red, blue = room.tokens().values()
    assert ok(room.move("c2-e8", 0, red))["can_abort"]
    assert refusal(room.abort("made-up")) == (403, "wrong_token")
    with room.socket() as socket:
        assert receive(socket)["game"]["clock_running"]
        state = ok(room.abort(red))
        assert receive(socket) == {"event": "seat", "state": state}
    ending = {"termination": "aborted", "winner": None, "conceded_by": None, "legal_moves": []}
    assert state | ending | {"can_abort": False, "clock_running": False, "version": 1} == state
    for answer in room.move("o3-m9", 1, blue), room.resign("red", red), room.abort(blue):
        assert refusal(answer) == (422, "game_over")
    record = room.record()
    assert (record.termination, len(record.history)) == (None, 1)
    assert "sternhalma_games_finished_total 1.0" in room.server.http.get("/metrics").text
    wait_for(lambda: finished)
    assert (finished[0].aborted, finished[0].game) == (True, record)
    room.server.stop()

    assert list(list_games(db, finished=True)) == finished[:1]
    room = room.through(embed())
    assert room.get() | state == room.get()
    rematch = room.at(ok(room.rematch(red))["id"])
    assert ok(rematch.abort(blue))["termination"] == "aborted"


@sqlite_only
def test_a_game_is_under_way_once_each_seat_has_moved(server):
    room = Room(server, moves=["c2-e8", "o3-m9"])
    red, blue = room.tokens().values()
    assert ok(room.move("c1-e7", 2, red))["can_abort"]
    assert not ok(room.move("q1-m7", 3, blue))["can_abort"]
    ok(room.free("blue", blue))
    for token in red, ok(room.claim("blue"))["token"]:
        assert refusal(room.abort(token)) == (409, "game_under_way")


@sqlite_only
def test_a_colour_that_has_no_move_left_to_make_keeps_no_game_open_to_an_abort(server):
    room = Room(server, "red", "green", "purple", fen=THREE_FOR_PLACES.play("m5-n1").fen())
    assert ok(room.move("h2-h3", 0))["can_abort"]
    assert not ok(room.move("i5-i6", 1))["can_abort"]


@sqlite_only
@pytest.mark.parametrize("leave", [Room.resign, Room.computer, Room.free])
@pytest.mark.parametrize("setup", [{"players": 3}, {"players": 6, "rules": "pairs"}])
def test_no_computer_plays_on_alone_for_a_colour_that_resigned(server, leave, setup):
    room = Room(server, "red", "green", computers={"purple": 1}, **setup)
    assert ok(room.resign("green"))["termination"] is None
    state = ok(leave(room, "red"))
    assert (state["termination"], state["winner"], state["conceded_by"]) == ("aborted", None, None)
    assert room.record().termination is None


@sqlite_only
def test_the_last_persons_flag_aborts_the_game(server):
    room = Room(
        server, "red", players=3, computers={"green": 1, "purple": 1}, clock={"initial": 0.01}
    )
    ok(room.move("c2-e8", 0))
    state = room.wait_until(lambda state: state["termination"])
    assert (state["termination"], state["seats"]["red"]["departure"]) == ("aborted", "forfeit")
    assert refusal(room.undo(state["version"])) == (403, "undo_not_allowed")
