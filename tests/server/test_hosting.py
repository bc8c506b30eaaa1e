"""What stands around the server: nginx, a balancer, other origins, and a site's metrics."""

import re
import ssl
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from fastapi.testclient import TestClient

import sternhalma.server
from sternhalma.server import Settings, create_app
from support import cli
from support.daemons import Daemon, program
from support.rooms import PATIENCE, Room, ok, receive, refusal
from support.server import Server, postgres_only, sqlite_only

PAGE = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text(encoding="utf-8")
NAMED, STRANGER = "https://example.com", "https://example.org"


class Nginx(Daemon):
    """With the manual's configuration, in which only the addresses and files are replaced."""

    def __init__(self, server):
        super().__init__()
        self._programs = program("nginx"), program("openssl")
        (self._site,) = re.findall(r"```nginx\n(.*?)```", PAGE, re.DOTALL)
        for printed, ours in [
            ("server 127.0.0.1:8000;", f"server 127.0.0.1:{server.port};"),
            ("listen 443 ", f"listen 127.0.0.1:{self.port} "),
            ("/etc/ssl/", ""),
        ]:
            assert printed in self._site
            self._site = self._site.replace(printed, ours)

    def set_up(self):
        nginx, openssl = self._programs
        flags = "req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout games.key -out games.pem"
        self.run(openssl, *flags.split())
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ {folders} ssl_protocols TLSv1.3;\n{self._site}}}"
        )
        return [nginx, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def client(self, address):
        transport = httpx.HTTPTransport(verify=False, local_address=address)
        url = f"https://127.0.0.1:{self.port}"
        return httpx.Client(base_url=url, transport=transport, timeout=PATIENCE, trust_env=False)


def test_behind_nginx_each_visitor_has_limits_of_their_own(tmp_path):
    with (
        Server(tmp_path / "games.db", "--rate-limit", 1, "--metrics") as server,
        Nginx(server) as nginx,
        nginx.client("127.0.0.2") as greedy,
        nginx.client("127.0.0.3") as modest,
    ):
        claims = ({"X-Forwarded-For": f"192.0.2.{number}"} for number in range(100))
        assert any(greedy.get("/v1/board", headers=one).status_code == 429 for one in claims)
        assert all(greedy.get("/healthz").is_success for _ in range(3))
        assert [http.get("/metrics").status_code for http in (modest, server.http)] == [404, 200]
        room = Room(SimpleNamespace(http=modest), "red")
        ok(room.move("c2-e8", 0))


@sqlite_only
def test_the_own_page_has_sockets_and_a_login_behind_nginx(embed):
    server = embed(authorize=lambda access: access.request.cookies.get("session"))
    trusting = ssl.create_default_context()
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    with Nginx(server) as nginx, nginx.client("127.0.0.2") as http:
        page = {"Origin": f"https://127.0.0.1:{nginx.port}", "Cookie": "session=Ada"}
        http.headers.update(page)
        room = Room(SimpleNamespace(http=http, ws_url=f"wss://127.0.0.1:{nginx.port}"), "red")
        with room.socket(additional_headers=page, ssl=trusting) as socket:
            assert receive(socket)["game"]["seats"]["red"]["name"] == "Ada"
            ok(room.move("c2-e8", 0))
            assert receive(socket)["ply"]["move"] == "c2-e8"


@postgres_only
def test_uvicorn_outwaits_a_balancer_and_knows_of_the_workers(db, monkeypatch):
    configs = []
    monkeypatch.setattr(uvicorn.Server, "run", lambda self, _: configs.append(self.config))
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    monkeypatch.setattr(
        "sternhalma.server._http.run._supervise", lambda work, listener, _: work(listener)
    )
    sternhalma.server.serve(Settings(db=db), port=0, workers=2)
    (config,) = configs
    assert config.use_subprocess
    assert config.timeout_keep_alive > 600


def test_cors_is_off_unless_asked_for(server):
    response = server.http.get("/v1/board", headers={"Origin": NAMED})
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize(
    ("origins", "origin", "admitted", "with_cookies"),
    [
        ("https://Example.com:443/", NAMED, NAMED, "true"),
        ([NAMED], STRANGER, None, None),
        ([NAMED, "*"], NAMED, NAMED, "true"),
        ([NAMED, "*"], STRANGER, "*", None),
    ],
)
def test_only_a_named_origin_may_send_cookies(origins, origin, admitted, with_cookies):
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, content-type, x-login",
    }
    app = create_app(Settings(db=":memory:", cors_origins=origins))
    with TestClient(app, headers={"Origin": origin}) as page:
        preflight = page.options("/v1/games", headers=asking)
        assert preflight.is_success == bool(admitted)
        for answer in preflight, page.post("/v1/games", json={}):
            assert answer.headers.get("access-control-allow-origin") == admitted
            assert answer.headers.get("access-control-allow-credentials") == with_cookies
    assert "x-login" in preflight.headers["access-control-allow-headers"]


@sqlite_only
@pytest.mark.parametrize("origins", [[NAMED], [NAMED, "*"]])
def test_a_strangers_page_cannot_borrow_a_login(embed, origins):
    server = embed(cors_origins=origins, authorize=lambda access: bool(access.request.cookies))
    server.http.headers.update({"Origin": NAMED, "Cookie": "session=Ada"})
    room = Room(server, "red")
    server.http.headers["Origin"] = STRANGER
    assert refusal(room.claim("blue")) == (403, "not_authorized")
    for origin, event in (NAMED, "game"), (server.url, "game"), (STRANGER, "problem"):
        with room.socket(origin=origin, additional_headers={"Cookie": "session=Ada"}) as socket:
            assert receive(socket)["event"] == event


def test_the_sites_own_metrics_are_not_published(tmp_path):
    text = cli.python(
        "from fastapi.testclient import TestClient\n"
        "from prometheus_client import Counter\n"
        "from sternhalma.server import Settings, create_app\n"
        "Counter('revenue', 'Of the site').inc()\n"
        "Counter('sternhalma_revenue', 'Of the site').inc()\n"
        "with TestClient(create_app(Settings(db=':memory:', metrics=True))) as client:\n"
        "    client.post('/v1/games', json={})\n"
        "    print(client.get('/metrics').text)",
        PROMETHEUS_MULTIPROC_DIR=str(tmp_path),
    )
    assert "sternhalma_games_created_total 1.0" in text
    assert "sternhalma_request_seconds_bucket" in text
    assert "revenue" not in text
