"""The hook `authorize`: what it is asked about, and what its answers do."""

import pytest
from fastapi import HTTPException
from fastapi.routing import APIRoute, APIWebSocketRoute
from websockets import ConnectionClosed

import sternhalma as sh
from sternhalma.server import Settings, create_app
from support.rooms import RED_WINS_IN_ONE, Room, bearer, ok, receive, refusal
from support.server import Embedded, sqlite_only

pytestmark = sqlite_only

PUBLIC = {"/v1/board", "/v1/position", "/healthz", "/metrics"}
ADA = {"X-User": "Ada"}


def by_header(access):
    return access.request.headers.get("x-user")


def test_every_route_of_the_document_is_guarded_unless_it_is_public(embed):
    server = embed(authorize=by_header, metrics=True)
    server.http.headers.update(ADA)
    room = Room(server, "red", "blue")
    before = room.get()
    del server.http.headers["X-User"]
    paths = ok(server.http.get("/openapi.json"))["paths"]
    assert paths.keys() > PUBLIC
    for path, routes in paths.items():
        url = path.format(id=room.created["id"], color="red")
        for method, route in routes.items():
            body = {"move": "c2-e8", "version": 0} if path.endswith("moves") else {}
            answer = server.http.request(method, url, json=body, headers=bearer(room.token))
            if path in PUBLIC:
                assert answer.status_code == 200, path
            else:
                assert refusal(answer) == (403, "not_authorized"), path
                assert "not_authorized" in route["responses"]["403"]["description"]
    with room.socket() as socket:
        assert receive(socket)["problem"]["reason"] == "not_authorized"
    assert ok(server.http.get(room.path, headers=ADA)) == before


def test_a_route_that_is_added_later_is_guarded_too(db):
    app = create_app(Settings(db=db, authorize=by_header))
    # The hook stands only before FastAPI's own kinds of route.
    plain = [one.path for one in app.routes if not isinstance(one, APIRoute | APIWebSocketRoute)]
    assert sorted(plain) == ["/", "/openapi.json", "/static"]
    app.get("/v1/news")(lambda: "secret")
    with Embedded(app) as server:
        assert refusal(server.http.get("/v1/news")) == (403, "not_authorized")
        assert ok(server.http.get("/v1/news", headers=ADA)) == "secret"


@pytest.mark.parametrize("is_async", [False, True])
def test_what_the_hook_is_asked(embed, is_async):
    seen = []

    def authorize(access):
        seen.append((access.action, access.game_id, access.color, access.metadata))
        return "Ada"

    async def authorize_later(access):
        return authorize(access)

    server = embed(authorize=authorize_later if is_async else authorize, max_search_time=0.05)
    room = Room(server, fen=RED_WINS_IN_ONE, metadata=7)
    room.token = ok(room.claim("red", name="An impostor"))["token"]
    with room.socket() as socket:
        assert receive(socket)["game"]["seats"]["red"]["name"] == "Ada"
    ok(room.computer("blue"))
    ok(room.move("m5-n1", 0))
    room.get(), room.record()
    ok(server.http.get(f"{room.path}/review"))
    ok(server.http.post("/v1/analysis", json={"fen": sh.Position.start().fen()}))
    ok(room.rematch())
    game_id = room.created["id"]
    assert seen == [
        ("create", None, None, 7),
        ("claim", game_id, "red", 7),
        ("connect", game_id, None, 7),
        ("play", game_id, "blue", 7),
        ("play", game_id, None, 7),
        *[("read", game_id, None, 7)] * 3,
        ("analyze", game_id, None, 7),
        ("analyze", None, None, None),
        ("create", game_id, None, 7),
    ]


def test_an_open_socket_gets_nothing_after_its_login_has_ended(embed):
    users = {"Ada", "Eve"}
    server = embed(authorize=lambda access: by_header(access) in users)
    server.http.headers.update(ADA)
    room = Room(server, "red", "blue")
    with room.socket(additional_headers={"X-User": "Eve"}) as socket:
        receive(socket)
        ok(room.move("c2-e8", 0))
        assert receive(socket)["event"] == "move"
        users.remove("Eve")
        ok(room.move("o3-m9", 1))
        assert receive(socket)["problem"]["reason"] == "not_authorized"
        with pytest.raises(ConnectionClosed, match="4403"):
            receive(socket)


def test_a_hook_that_fails_lets_nobody_in(embed):
    verdicts = [HTTPException(401, "log in"), KeyError("user"), object(), "\x1b" + "x" * 99]

    def authorize(access):
        verdict = verdicts.pop(0) if access.action == "claim" else True
        if isinstance(verdict, Exception):
            raise verdict
        return verdict

    room = Room(embed(authorize=authorize))
    assert refusal(room.claim("red")) == (401, "not_authorized")
    assert [refusal(room.claim("red")) for _ in range(2)] == [(500, "internal_error")] * 2
    room.server.http.headers["Authorization"] = "Basic the-sites-own"
    ok(room.claim("red"))
    assert room.get()["seats"]["red"]["name"] == "x" * 40


@pytest.mark.parametrize("name", ["山田\u3000太郎", "می\u200cروم"])
def test_a_hook_may_give_any_name_that_a_client_may(embed, name):
    room = Room(embed(authorize=lambda access: name))
    ok(room.claim("red"))
    assert room.get()["seats"]["red"]["name"] == name


def test_a_hook_may_refuse_with_a_status_of_its_own(embed):
    def authorize(access):
        raise HTTPException(419, "log in again")

    answer = embed(authorize=authorize).http.post("/v1/games", json={})
    assert refusal(answer) == (419, "not_authorized")


@pytest.mark.parametrize("body", [b"", b"[1]", b"{", b"\xff", b'{"metadata": NaN}'])
def test_a_bad_creation_is_refused_as_it_is_without_a_hook(embed, body):
    http = embed(authorize=lambda access: True).http
    answer = http.post("/v1/games", content=body, headers={"Content-Type": "application/json"})
    assert refusal(answer) == (422, "invalid_request")
