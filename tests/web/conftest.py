import pytest

from support.server import Server


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """A client of a real server, whose answers the package must match."""
    with Server(tmp_path_factory.mktemp("api") / "games.db") as server:
        yield server.http
