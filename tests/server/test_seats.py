"""Names, presence, leaving a seat in each way, and the rematch."""

import json
import time
from functools import partial

import pytest

from support.rooms import RED_WINS_IN_ONE, Room, bearer, ok, race, receive, refusal
from support.server import sqlite_only, wait_for


def column(state, key):
    return [seat[key] for seat in state["seats"].values()]


@pytest.mark.parametrize(
    "name", ['<b>"A\\d}a"</b>', "'; DROP TABLE games; --", "👩‍🚀 李" + "x" * 35]
)
def test_a_name_stays_text(server, name):
    room = Room(server)
    token = ok(room.claim("red", name=name))["token"]
    assert column(room.get(), "name") == [name, None]
    assert room.record().tags["Red"] == name
    ok(room.claim("red", token))
    assert room.get()["seats"]["red"]["name"] == name
    ok(room.claim("red", token, name=" Ada "))
    assert room.get()["seats"]["red"]["name"] == "Ada"


@sqlite_only
@pytest.mark.parametrize("name", ["x" * 41, "a\nb", "\x1b[2J", "a\0", "\u202eevil", "\ud800", 5])
def test_other_names_are_refused(server, name):
    room = Room(server)
    answer = server.http.post(
        f"{room.path}/seats/red",
        content=json.dumps({"name": name}),
        headers={"Content-Type": "application/json"},
    )
    assert refusal(answer) == (422, "invalid_request")
    assert room.get() == room.created


def test_a_player_is_online_while_any_of_their_sockets_is_open(server):
    room = Room(server, "red")
    with room.socket() as watcher:
        assert column(receive(watcher)["game"], "online") == [False, False]
        watcher.send(json.dumps({"token": "made-up"}))
        with room.socket() as first:
            first.send(json.dumps({"token": room.token}))
            event = receive(watcher)
            assert (event["event"], column(event["state"], "online")) == ("seat", [True, False])
            with room.socket() as second:
                second.send(json.dumps({"token": room.token}))
                ok(room.claim("blue", room.token))
                assert column(receive(watcher)["state"], "online") == [True, True]
            assert column(room.get(), "online") == [True, True]
        assert column(receive(watcher)["state"], "online") == [False, False]


def test_nobody_changes_a_seat_without_its_token(server):
    room, elsewhere = Room(server, "red"), Room(server, "red", "blue")
    blue = ok(room.claim("blue"))["token"]
    before = room.get()
    for method, route in [("DELETE", ""), ("POST", "/resign"), ("POST", "/computer")]:
        ask = partial(server.http.request, method, f"{room.path}/seats/red{route}")
        assert refusal(ask()) == (401, "missing_token")
        assert refusal(ask(headers=bearer(elsewhere.token))) == (403, "wrong_token")
        rivals = (409, "seat_taken") if route == "/computer" else (403, "wrong_token")
        assert refusal(ask(headers=bearer(blue))) == rivals
    for ask in room.free, room.resign, room.computer:
        assert refusal(ask("green")) == (404, "no_such_seat")
    assert room.get() == before


@pytest.mark.parametrize("rules", ["", "play_on"])
def test_resigning_from_two_ends_the_game(server, rules):
    room = Room(server, "red", "blue", rules=rules)
    ok(room.move("c2-e8", 0))
    with room.socket() as socket:
        receive(socket)
        state = ok(room.resign("red"))
        assert receive(socket) == {"event": "seat", "state": state}
    assert (state["winner"], state["termination"], state["version"]) == ("blue", "resignation", 1)
    assert (state["legal_moves"], column(state, "departure")) == ([], ["resignation", None])
    assert (room.record().winner, room.record().termination) == ("blue", "resignation")
    for answer in room.move("o3-m9", 1), room.resign("blue"), room.computer("blue"):
        assert refusal(answer) == (422, "game_over")
    assert refusal(room.undo(1)) == (403, "undo_not_allowed")


def test_of_two_who_resign_at_once_one_wins(server):
    room = Room(server, "red", "blue")
    answers = race(partial(room.resign, "red"), partial(room.resign, "blue"))
    assert sorted(answer.status_code for answer in answers) == [200, 422]
    assert room.get()["winner"] == ("blue" if answers[0].is_success else "red")


def test_resigning_from_three_seats_a_computer(server):
    room = Room(server, "green", "purple", players=3)
    red = ok(room.claim("red", name="Ada"))["token"]
    state = ok(room.resign("red", red))
    assert (state["termination"], state["version"]) == (None, 0)
    assert (column(state, "level"), column(state, "name")) == ([3, None, None], [None] * 3)
    room.wait_until(lambda state: state["turn"] == "green")
    assert refusal(room.resign("red", red)) == (403, "wrong_token")
    assert refusal(room.undo(1)) == (403, "undo_not_allowed")
    assert room.record().tags["Red"] == "Ada, then Sternhalma level 3"


def test_a_freed_seat_goes_to_the_next_comer(server):
    room = Room(server)
    old = ok(room.claim("red", name="Ada"))["token"]
    assert ok(room.free("red", old))["seats"] == room.created["seats"]
    new = ok(room.claim("red"))["token"]
    assert refusal(room.move("c2-e8", 0, old)) == (403, "wrong_token")
    assert column(ok(room.move("c2-e8", 0, new)), "name") == [None, None]


def test_a_computer_takes_ones_own_seat_or_a_free_one(server):
    room = Room(server, "red", "green", players=3)
    ok(room.move("c2-e8", 0))
    assert column(ok(room.computer("purple", level=2)), "level") == [None, None, 2]
    assert refusal(room.computer("purple")) == (409, "seat_taken")
    assert refusal(room.computer("green", level="py:os:abort")) == (422, "invalid_request")
    ok(room.computer("green"))
    room.wait_until(lambda state: state["plies"] == 3)
    assert ok(room.undo(3))["plies"] == 0


def test_a_seat_is_taken_only_once_patience_has_run_out(server):
    patient = Room(server, patience=3600)
    refused = patient.computer("red", patient.tokens()["blue"])
    assert refusal(refused) == (409, "seat_taken")
    assert 3500 < patient.get()["patience_left"] <= 3600

    room = Room(server, patience=0.05)
    tokens = room.tokens()
    wait_for(lambda: room.get()["patience_left"] == 0)
    assert refusal(room.computer("blue", tokens["red"])) == (409, "seat_taken")
    assert column(ok(room.computer("red", tokens["blue"])), "departure") == ["patience", None]
    room.wait_until(lambda state: state["turn"] == "blue")
    ok(room.move("o3-m9", 1, tokens["blue"]))
    assert refusal(room.undo(room.get()["version"], tokens["blue"])) == (403, "undo_not_allowed")


def test_all_who_ask_get_one_rematch_with_the_seats_rotated(server):
    terms = {"clock": {"initial": 600, "increment": 2}, "patience": 9, "hints": False}
    room = Room(server, fen=RED_WINS_IN_ONE, metadata={"table": 4}, **terms)
    ada = ok(room.claim("red", name="Ada"))["token"]
    bob = ok(room.claim("blue", name="Bob"))["token"]
    assert refusal(room.rematch(ada)) == (409, "game_not_over")
    ok(room.move("m5-n1", 0, ada))
    assert refusal(room.rematch("made-up")) == (403, "wrong_token")
    with room.socket() as socket:
        receive(socket)
        first, *others = map(ok, race(*[partial(room.rematch, token) for token in (ada, bob) * 2]))
        event = receive(socket)
    assert {game["id"] for game in others} == {first["id"]} != {room.created["id"]}
    assert (event["event"], event["state"]["rematch"]) == ("rematch", first["id"])
    assert (column(first, "name"), column(first, "time_left")) == (["Bob", "Ada"], [600, 600])
    assert first | terms | {"metadata": {"table": 4}, "fen": RED_WINS_IN_ONE} == first
    room.path = f"/v1/games/{first['id']}"
    assert refusal(room.move("m5-n1", 0, ada)) == (403, "not_your_turn")
    ok(room.move("m5-n1", 0, bob))


def test_a_rematch_takes_along_those_who_resigned_but_not_those_who_left(embed):
    room = Room(embed(max_plies=1), players=4, computers={"purple": 1})
    tokens = room.tokens()
    ok(room.resign("yellow", tokens["yellow"]))
    ok(room.free("blue", tokens["blue"]))
    ok(room.move("c2-e8", 0, tokens["red"]))
    game = ok(room.rematch(tokens["blue"]))
    assert column(game, "kind") == ["computer", "human", "human", "free"]
    assert column(game, "departure") == [None] * 4
    room.path = f"/v1/games/{game['id']}"
    held = room.server.http.get(f"{room.path}/seats", headers=bearer(tokens["yellow"]))
    assert ok(held) == {"colors": ["blue"]}
    room.wait_until(lambda state: state["plies"] == 1)


def test_a_host_who_waited_for_a_guest_keeps_the_seat_in_a_game_with_moves(server):
    room = Room(server, patience=3600, moves=["c2-e8", "o3-m9"])
    ok(room.claim("red"))
    wait_for(lambda: room.get()["patience_left"] < 3599.5)
    arrival = time.monotonic()
    ok(room.claim("blue"))
    waited = 3600 - room.get()["patience_left"]
    assert waited < time.monotonic() - arrival + 0.25
