from contextlib import ExitStack

import pytest

from support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The server of the tests that need no settings of their own."""
    db = tmp_path_factory.mktemp("server") / "games.db"
    with Server(db, "--max-search-time", 0.5) as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture
def serve(tmp_path):
    """`serve(*flags)` starts a server on `tmp_path / "games.db"` for the length of the test."""
    with ExitStack() as servers:
        yield lambda *flags: servers.enter_context(Server(tmp_path / "games.db", *flags))
