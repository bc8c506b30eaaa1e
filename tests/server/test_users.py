"""Logins that own seats."""

import json
import pickle
from contextlib import ExitStack
from copy import copy
from functools import partial

import httpx
import pytest

import sternhalma as sh
from sternhalma.server import User, load_game
from support.rooms import RED_WINS_IN_ONE, Room, bearer, ok, race, receive, refusal
from support.server import is_postgres, sqlite_only, wait_for

ADA = "ada's-secret-id-李"
LOGINS = {"ada": User(ADA, "Ada"), "bob": User(0), "eve": User("0", "Eve"), None: True}


def authorize(access):
    return LOGINS[access.request.headers.get("x-login")]


@pytest.fixture
def device():
    """`device(room, login)` is the room on a device that has that login and no token."""

    def log_in(room, login):
        server = copy(room.server)
        client = httpx.Client(
            base_url=server.url, headers={"X-Login": login}, trust_env=False, verify=False
        )
        server.http = clients.enter_context(client)
        twin = room.through(server)
        twin.token = None
        return twin

    with ExitStack() as clients:
        yield log_in


def held(room, token=None):
    return room.server.http.get(f"{room.path}/seats", headers=bearer(token) if token else {})


def test_a_login_has_its_seats_on_any_device_and_worker_and_in_the_rematch(embed, db, device):
    finished, seen = [], []
    settings = {"authorize": authorize, "on_finish": finished.append}
    room = Room(embed(**settings), fen=RED_WINS_IN_ONE)
    elsewhere = room.through(embed(**settings) if is_postgres(db) else room.server)
    laptop, phone, bob = device(room, "ada"), device(elsewhere, "ada"), device(elsewhere, "bob")
    with elsewhere.socket() as watcher:
        token = ok(laptop.claim("red"))["token"]
        ok(bob.claim("blue", name="Bob"))
        assert ok(held(phone)) == ok(held(phone, "stale")) == {"colors": ["red"]}
        assert refusal(bob.move("m5-n1", 0)) == (403, "not_your_turn")
        seen.append(ok(phone.move("m5-n1", 0)))
        while not seen[-1].get("ply"):
            seen.append(receive(watcher))
    wait_for(lambda: finished)
    assert finished[0].users == {"red": ADA, "blue": 0}
    assert finished[0].names == {"red": "Ada", "blue": "Bob"}
    assert pickle.loads(pickle.dumps(finished[0])) == finished[0]

    seen.append(game := ok(bob.rematch()))
    assert ok(held(phone.at(game["id"]))) == {"colors": ["blue"]}
    new = ok(phone.claim("red"))["token"]
    assert refusal(held(room.at(game["id"]), token)) == (403, "wrong_token")
    assert ok(held(room.at(game["id"]), new)) == {"colors": ["blue"]}
    assert not ok(laptop.rematch(token))["seats"]["blue"]["invited"]
    seen.append(ok(bob.at(game["id"]).move("m5-n1", 0)))
    assert load_game(db, game["id"]).users == {"red": 0, "blue": ADA}
    assert "secret" not in json.dumps([*seen, room.get(), room.record().tags])


@sqlite_only
def test_a_token_is_of_no_use_under_another_login(embed, device):
    room = Room(embed(authorize=authorize))
    ada, bob, eve = (device(room, login) for login in ("ada", "bob", "eve"))
    token = ok(ada.claim("red"))["token"]
    ok(bob.claim("blue"))
    code, before = ok(ada.hand_over(token))["code"], room.get()
    assert [seat["login"] for seat in before["seats"].values()] == [True, True]
    eve.token = token
    for answer in (
        *(held(eve), held(eve, token), eve.move("c2-e8", 0), eve.resign("red"), eve.abort()),
        *(eve.free("red"), eve.replace_token(), eve.hand_over()),
        *(
            eve.claim("red", token),
            eve.server.http.post(f"{room.path}/seats/red", json={"token": token}),
        ),
    ):
        assert refusal(answer) == (403, "wrong_token")
    assert refusal(eve.claim("blue")) == refusal(bob.claim("red")) == (409, "seat_taken")
    assert refusal(eve.redeem(code)) == (403, "not_authorized")
    assert refusal(held(room)) == (401, "missing_token")
    assert room.get() == before
    assert ok(ada.redeem(code))["colors"] == ok(held(room, token))["colors"] == ["red"]


def test_a_claim_gives_a_login_a_new_token_and_its_socket_stays_online(embed, device):
    room = Room(embed(authorize=authorize))
    ada = device(room, "ada")
    with room.socket(additional_headers={"X-Login": "ada"}):
        tokens = [ok(answer)["token"] for answer in race(*[partial(ada.claim, "red")] * 3)]
        assert sorted(held(room, token).status_code for token in tokens) == [200, 403, 403]
        wait_for(lambda: room.get()["seats"]["red"]["online"])
        for _ in range(2):
            assert ok(ada.replace_token("n" * 43))["colors"] == ["red"]
        assert not any(held(room, token).is_success for token in tokens)
        ok(room.move("c2-e8", 0, "n" * 43))
        wait_for(lambda: room.get()["seats"]["red"]["online"])


@sqlite_only
def test_users_are_those_whom_the_names_are_of(embed, db, device):
    room = Room(embed(authorize=authorize, max_plies=3), "red")
    ada, bob, eve = (device(room, login) for login in ("ada", "bob", "eve"))

    def users():
        return load_game(db, room.created["id"]).users

    assert (users(), "login" in room.get()["seats"]["red"]) == ({}, False)
    ok(ada.claim("red", room.token)), ok(ada.move("c2-e8", 0))
    ok(bob.claim("blue")), ok(bob.move("o3-m9", 1)), ok(bob.free("blue", "any"))
    assert refusal(held(bob)) == (403, "wrong_token")
    ok(ada.free("red", "any")), ok(eve.claim("red"))
    assert users() == {"red": ADA, "blue": 0}
    ok(eve.move("c1-e7", 2))
    assert users() == {"red": "0", "blue": 0}
    ok(ada.rematch())


@sqlite_only
def test_a_page_that_only_a_star_admits_needs_a_token(embed, device):
    ada = device(Room(embed(authorize=authorize, cors_origins="*")), "ada")
    token = ok(ada.claim("red"))["token"]
    ada.server.http.headers["Origin"] = "https://elsewhere.example"
    assert refusal(ada.resign("red")) == (401, "missing_token")
    ok(ada.resign("red", token))


@pytest.mark.parametrize(
    "fields", [(None,), (True,), (1.5,), ("",), ("x" * 256,), ("\ud800",), ("a\0",), (1, 2)]
)
def test_a_user_that_could_not_be_stored_is_refused(fields):
    with pytest.raises(sh.SetupError, match="a user's"):
        User(*fields)
