"""The HTTP and WebSocket service, with its browser board. It needs the `server` extra."""

from typing import TYPE_CHECKING

from sternhalma._base import SetupError, needs_extra, shown, whole_number
from sternhalma.server._settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

__all__ = ["Settings", "create_app", "serve"]


def create_app(settings: Settings | None = None) -> "FastAPI":
    """The service as an ASGI app, to run by itself or to mount in another.

    It opens its database when its lifespan starts, or else at the first request.
    """
    if not isinstance(settings, Settings | None):
        raise SetupError(f"settings must be a Settings, such as Settings(db={shown(settings)})")
    with needs_extra("server"):
        from sternhalma.server._app import build_app

    return build_app(settings or Settings())


def serve(settings: Settings | None = None, *, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Print the service's address, and run it until Ctrl-C or SIGTERM. Port 0 picks a free one."""
    app = create_app(settings)
    with needs_extra("server"):
        from sternhalma.server import _run
        from sternhalma.server._storage.database import open_database

    with _run.listen(host, whole_number("port", port, 0, 65535)) as listener:
        # A bad file is found here, where it makes one line, and not in uvicorn's start-up.
        open_database((settings or Settings()).db, for_server=True).close()
        _run.run(app, listener)
