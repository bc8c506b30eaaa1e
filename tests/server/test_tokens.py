"""Replacing a token, and the codes that bring one to another device."""

from functools import partial

import pytest

from support.rooms import RED_WINS_IN_ONE, Room, bearer, ok, race, refusal
from support.server import sql, sqlite_only


def test_a_code_works_once_and_only_in_its_game(server):
    room, elsewhere = Room(server, "red"), Room(server, "red")
    assert refusal(room.hand_over(elsewhere.token)) == (403, "wrong_token")
    code = ok(room.hand_over())["code"]
    assert refusal(room.move("c2-e8", 0, code)) == (403, "wrong_token")
    for wrong in elsewhere.redeem(code), room.redeem(room.token), room.redeem("é"):
        assert refusal(wrong) == (403, "wrong_code")
    first, *others = sorted(race(*[partial(room.redeem, code)] * 3), key=lambda one: one.is_error)
    assert ok(first) == {"token": room.token, "colors": ["red"]}
    assert first.headers["cache-control"] == "no-store"
    assert [refusal(answer) for answer in others] == [(403, "wrong_code")] * 2


def test_a_code_outlasts_a_restart_but_neither_secret_is_stored(embed, db):
    room = Room(server := embed(), "red")
    code = ok(room.hand_over())["code"]
    server.stop()
    stored = str(sql(db, "SELECT * FROM games"))
    assert not any(text in stored for text in (code, room.token, room.token.encode().hex()))
    assert ok(room.through(embed()).redeem(code))["token"] == room.token
    assert "sealed" not in str(sql(db, "SELECT * FROM games"))


@sqlite_only
def test_a_code_expires(embed, db):
    room = Room(embed(), "red")
    handover = ok(room.hand_over())
    [(expires,)] = sql(db, "SELECT value FROM games, json_tree(seating) WHERE key = 'expires'")
    assert handover["expires_in"] == 300
    earlier = f"replace(seating, ':{expires}', ':{expires - 300}')"
    sql(db, f"UPDATE games SET seating = {earlier}, revision_id = 0")
    assert refusal(room.redeem(handover["code"])) == (403, "wrong_code")


@pytest.mark.parametrize("how", ["hand_over", "replace_token", "free"])
def test_what_revokes_a_code(server, how):
    room = Room(server, "red")
    code = ok(room.hand_over())["code"]
    ok(room.free("red") if how == "free" else getattr(room, how)())
    assert refusal(room.redeem(code)) == (403, "wrong_code")


def test_a_replaced_token_is_void_and_its_holder_stays_one_player(server):
    room = Room(server, "blue")
    old = ok(room.claim("red", room.token, name="Ada"))["token"]
    ok(room.move("c2-e8", 0))
    claim = ok(room.replace_token())
    assert claim["colors"] == ["red", "blue"]
    for answer in room.move("o3-m9", 1), room.replace_token(), room.hand_over(), room.rematch():
        assert refusal(answer) == (403, "wrong_token")
    room.token = claim["token"]
    assert room.token != old
    ok(room.move("o3-m9", 1)), ok(room.move("c1-e7", 2))
    assert room.record().tags["Red"] == "Ada"


def test_a_token_of_the_clients_own_making_can_be_sent_again(server):
    room, new = Room(server, "red"), "5a" * 32
    rival = ok(room.claim("blue"))["token"]
    for unfit in "short", rival, room.token:
        assert refusal(room.replace_token(new=unfit)) == (422, "invalid_request")
    for _ in range(2):
        assert ok(room.replace_token(new=new)) == {"token": new, "colors": ["red"]}
    ok(room.move("c2-e8", 0, new))


def test_a_claim_with_the_clients_own_token_can_be_sent_again(server):
    room, own = Room(server, "blue"), "5a" * 32

    def claim(token, **options):
        return server.http.post(f"{room.path}/seats/red", json={"token": token}, **options)

    for unfit in claim("short"), claim(own, headers=bearer(room.token)):
        assert refusal(unfit) == (422, "invalid_request")
    for _ in range(2):
        assert ok(claim(own)) == {"token": own, "colors": ["red"]}
    assert refusal(claim("6b" * 32)) == (409, "seat_taken")
    ok(room.move("c2-e8", 0, own))


def test_a_token_is_replaced_in_the_rematch_too(server):
    room = Room(server, "red", "blue", fen=RED_WINS_IN_ONE)
    ok(room.move("m5-n1", 0))
    rematch = room.at(ok(room.rematch())["id"])
    new = ok(room.replace_token())["token"]
    assert refusal(rematch.move("m5-n1", 0)) == (403, "wrong_token")
    ok(rematch.move("m5-n1", 0, new))


def test_a_token_is_replaced_in_the_games_before_a_rematch(server):
    rooms = [Room(server, "red", "blue")]
    for _ in range(2):
        ok(rooms[-1].abort())
        rooms.append(rooms[-1].at(ok(rooms[-1].rematch())["id"]))
    new = ok(rooms[-1].replace_token())["token"]
    for room in rooms[:-1]:
        assert refusal(room.rematch()) == (403, "wrong_token")
        ok(room.rematch(new))
