"""The app factory, its settings, the pages and the command."""

import asyncio
import gc
import re
import socket
from urllib.parse import urljoin

import httpx
import pytest
import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBasic

import sternhalma as sh
from sternhalma.server import Settings, create_app
from support import cli
from support.rooms import Room, ok, race, receive, refusal


def with_client(app, scenario):
    async def run():
        transport = httpx.ASGITransport(app)
        async with (
            app.router.lifespan_context(app),
            httpx.AsyncClient(transport=transport, base_url="http://test") as client,
        ):
            await scenario(client)

    asyncio.run(run())


@pytest.mark.parametrize("shares_lifespan", [True, False])
def test_mounted_under_a_prefix(tmp_path, shares_lifespan):
    games = create_app(Settings(db=tmp_path / "games.db", rate_limit=1))
    site = FastAPI(lifespan=games.router.lifespan_context if shares_lifespan else None)
    site.mount("/play", games)

    async def scenario(client):
        created = await client.post("/play/v1/games", json={})
        assert ok(await client.get(created.headers["location"])) == ok(created, 201)
        assert ok(await client.get("/play/openapi.json"))["servers"] == [{"url": "/play"}]
        assert refusal(await client.get("/play/v1/games/x")) == (404, "no_such_game")
        page = await client.get("/play", follow_redirects=True)
        scripts = re.findall(r'src="([^"]+)"', page.text)
        assert scripts
        for script in scripts * 12:
            assert (await client.get(urljoin(str(page.url), script))).status_code == 200
        if not shares_lifespan:
            async with games.router.lifespan_context(games):
                pass

    with_client(site, scenario)


@pytest.mark.parametrize(("hook", "status"), [(None, 403), (lambda access: True, 201)])
def test_a_site_whose_login_is_a_dependency_is_not_left_open(hook, status):
    games = create_app(Settings(db=":memory:", authorize=hook))
    site = FastAPI(dependencies=[Depends(HTTPBasic())], lifespan=games.router.lifespan_context)
    site.mount("/play", games)

    async def scenario(client):
        answer = await client.post("/play/v1/games", json={})
        assert (answer.status_code, "Settings.authorize" in answer.text) == (status, not hook)

    with_client(site, scenario)


def test_a_mounted_app_says_when_its_database_fails_to_open(tmp_path, caplog):
    site = FastAPI()
    site.mount("/play", create_app(Settings(db=tmp_path)))

    async def scenario(client):
        assert refusal(await client.post("/play/v1/games", json={})) == (503, "storage_failed")

    with_client(site, scenario)
    assert f"{tmp_path} cannot be used as the database" in caplog.text


def test_idle_rooms_leave_memory_and_come_back(embed):
    def in_memory():
        gc.collect()
        kind = "sternhalma.server._service.room"
        return {
            getattr(one, "id", None) for one in gc.get_objects() if type(one).__module__ == kind
        }

    server = embed(max_rooms=3)
    idle, watched = Room(server, "red"), Room(server, "red")
    ok(idle.move("c2-e8", 0))
    game = idle.get()
    with watched.socket() as events:
        receive(events)
        for _ in range(3):
            Room(server, moves=["c2-e8"], max_plies=1)
        assert in_memory() & {game["id"], watched.created["id"]} == {watched.created["id"]}
        assert race(idle.get, idle.get) == [game, game]
        ok(watched.move("c2-e8", 0))
        assert receive(events)["event"] == "move"


@pytest.mark.parametrize(
    ("module", "libraries"),
    [("_model.referee", []), ("_service.actions", ["pydantic", "sqlalchemy"])],
)
def test_the_lower_layers_load_no_web_framework(module, libraries):
    printed = cli.python(
        f"import sys, sternhalma.server.{module}\n"
        "print(sorted({'pydantic', 'sqlalchemy', 'starlette', 'uvicorn'} & set(sys.modules)))"
    )
    assert printed == str(libraries)


def test_pages_may_load_nothing_from_elsewhere(server):
    page = server.http.get("/")
    assert page.headers["content-type"].startswith("text/html")
    assert page.headers["content-security-policy"] == "default-src 'self'"
    assert [server.http.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]
    assert refusal(server.http.get("/static/%2e%2e/board.py")) == (404, "not_found")


@pytest.mark.parametrize(
    "setting",
    [
        {"db": ""},
        {"max_plies": 0},
        {"max_rooms": -1},
        {"rate_limit": 0.5},
        {"address_share": 0},
        {"address_share": 10},
        {"search_threads": 0},
        {"max_search_time": float("nan")},
        {"max_work_time": "1"},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(sh.SetupError, match=next(iter(setting))):
        Settings(**setting)


def test_a_path_is_not_settings():
    with pytest.raises(sh.SetupError, match=r"Settings\(db='games.db'\)"):
        create_app("games.db")


def test_the_command_listens_on_loopback_with_the_default_settings(monkeypatch, tmp_path):
    seen = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sh.server, "create_app", seen.append)
    monkeypatch.setattr(uvicorn.Server, "run", lambda _, on: seen.append(on[0].getsockname()[0]))
    monkeypatch.setattr(gc, "set_threshold", lambda _: None)
    assert cli.run("serve", "--port", 0).status == 0
    assert seen == [Settings(), "127.0.0.1"]


def test_the_commands_mistakes_are_one_line(tmp_path):
    def refused(*flags):
        return cli.run("serve", "--port", 0, "--db", tmp_path / "games.db", *flags).refusal()

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refused("--port", taken.getsockname()[1])
    assert "65535" in refused("--port", 70_000)
    assert "'example.com' is not an origin" in refused("--cors-origin", "example.com")
    assert list(tmp_path.iterdir()) == []
    assert "cannot be used as the database" in refused("--db", tmp_path / "absent" / "games.db")


@pytest.mark.parametrize("missing", ["fastapi", "websockets"])
def test_a_missing_extra_names_its_command(missing):
    printed = cli.python(
        f"import sys; sys.modules[{missing!r}] = None; sys.stderr = sys.stdout\n"
        "from sternhalma import _cli; print(_cli.run(['serve', '--port', '0']))"
    )
    assert printed.endswith('pip install ".[server]" in a clone of Sternhalma\n2')
