"""A test that asks for `server`, `db`, `embed` or `serve` runs on each of the two databases."""

from contextlib import ExitStack

import pytest

from sternhalma.server import Settings, create_app
from support.postgres import Postgres
from support.server import Embedded, Server, sql


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def new_database(request, tmp_path_factory):
    """`new_database(kind)` is the `db` setting for an empty one."""

    def make(kind):
        if kind == "postgres":
            return request.getfixturevalue("postgres").new_database()
        return tmp_path_factory.mktemp("server") / "games.db"

    return make


@pytest.fixture(scope="session")
def shared_servers(new_database):
    """`shared_servers(kind, *flags)` starts a server once, for all the tests that ask alike."""
    running = {}
    with ExitStack() as servers:

        def get(kind, *flags):
            if (kind, flags) not in running:
                running[kind, flags] = servers.enter_context(Server(new_database(kind), *flags))
            return running[kind, flags]

        yield get
        assert [one.log() for one in running.values() if "Traceback" in one.log()] == []


@pytest.fixture
def server(shared_servers, kind):
    """The server of the tests that need no settings of their own."""
    return shared_servers(kind, "--max-search-time", 0.5)


@pytest.fixture(scope="session")
def reused_url(postgres):
    """Emptying one database is far quicker than making and removing many."""
    return postgres.new_database()


@pytest.fixture
def db(request, kind, tmp_path):
    if kind == "sqlite":
        return tmp_path / "games.db"
    url = request.getfixturevalue("reused_url")
    sql(url, "DROP SCHEMA IF EXISTS sternhalma CASCADE")
    return url


@pytest.fixture
def embed(db):
    """`embed(**settings)` serves `db` from this process for the length of the test."""

    def start(**settings):
        app = create_app(Settings(db=db, **{"rate_limit": 0, "address_share": 1} | settings))
        return servers.enter_context(Embedded(app))

    with ExitStack() as servers:
        yield start


@pytest.fixture
def serve(db):
    """`serve(*flags)` starts a server on `db` for the length of the test."""
    with ExitStack() as servers:
        yield lambda *flags, **options: servers.enter_context(Server(db, *flags, **options))
