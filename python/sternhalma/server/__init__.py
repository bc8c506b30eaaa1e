"""The HTTP and WebSocket service, with its browser board. It needs the `server` extra."""

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from sternhalma._errors import SetupError, needs_extra
from sternhalma._native import brief
from sternhalma._pickling import pickle_exports_in
from sternhalma._values import Progress
from sternhalma.server._settings import (
    Access,
    Address,
    Settings,
    StoredGame,
    User,
    check_address,
    is_url,
    without_password,
)

if TYPE_CHECKING:
    from fastapi import FastAPI

__all__ = [
    "Access",
    "Settings",
    "StoredGame",
    "User",
    "copy_database",
    "create_app",
    "delete_game",
    "list_games",
    "load_game",
    "serve",
]


def create_app(settings: Settings | None = None) -> "FastAPI":
    """The service as an ASGI app, to run by itself or to mount in another.

    It opens its database when its lifespan starts, or else at the first request. The dependencies
    of an app that mounts it do not apply to it: use `Settings.authorize`.

    >>> from fastapi.testclient import TestClient
    >>> with TestClient(create_app(Settings(db=":memory:"))) as client:
    ...     client.post("/v1/games", json={"moves": ["c2-e8"]}).json()["turn"]
    'blue'
    """
    if not isinstance(settings, Settings | None):
        db = without_password(settings) if is_url(settings) else settings
        raise SetupError(f"settings must be a Settings, such as Settings(db={brief(db)})")
    with needs_extra("server"):
        from sternhalma.server._http.app import build_app

    return build_app(settings or Settings())


def serve(
    settings: Settings | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    root_path: str = "",
) -> None:
    """Print the service's address, and run it until Ctrl-C or SIGTERM. Port 0 picks a free one.

    Several `workers` are processes, and need PostgreSQL. `root_path` is a prefix that a proxy
    removes from each request's path. With several workers, call this under
    `if __name__ == "__main__":`, and define hooks and agents at a module's top level.
    """
    app = create_app(settings)
    with needs_extra("server"):
        from sternhalma.server._http import run

    run.serve(app, settings or Settings(), host, port, workers, root_path)


def list_games(
    db: Address, *, finished: bool | None = None, since: datetime | None = None
) -> Iterator[StoredGame]:
    """Stream the games of a database, the oldest first, even while servers use it.

    `finished` picks those that are over, or are not, and `since` those that changed then or later.
    A damaged game raises `SetupError` after all the others have been given.
    """
    check_address(db)
    if not isinstance(finished, bool | None):
        raise SetupError(f"finished must be True, False or None, not {brief(finished)}")
    if not isinstance(since, datetime | None):
        raise SetupError(f"since must be a datetime, not {brief(since)}")
    with needs_extra("server"):
        from sternhalma.server._storage import archive

    archive.check_exists(db)
    return archive.list_games(db, finished, since)


def load_game(db: Address, game_id: str) -> StoredGame:
    """One game of a database. It is a `KeyError` if there is none with this id."""
    check_address(db)
    with needs_extra("server"):
        from sternhalma.server._storage import archive

    return archive.load_game(db, game_id)


def delete_game(db: Address, game_id: str) -> bool:
    """Delete a game, which closes its sockets, and say whether there was one."""
    check_address(db)
    with needs_extra("server"):
        from sternhalma.server._storage import archive

    return archive.delete_game(db, game_id)


def copy_database(source: Address, target: Address, *, progress: Progress | None = None) -> int:
    """Copy the games of a SQLite file into PostgreSQL, all or none, and return their number.

    No server may be using the file, which stays as it is. Games that the target has already are
    a `SetupError`. `progress(done, total)` counts rows.
    """
    check_address(source, "source")
    check_address(target, "target")
    if is_url(source) or not is_url(target):
        raise SetupError("the source must be a SQLite file, and the target a postgresql:// URL")
    with needs_extra("server"):
        from sternhalma.server._storage import archive

    return archive.copy_database(source, target, progress)


pickle_exports_in(__name__)
