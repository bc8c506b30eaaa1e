"""The HTTP and WebSocket service, with its browser board. It needs the `server` extra."""

from typing import TYPE_CHECKING

from sternhalma._base import SetupError, needs_extra, shown
from sternhalma.server._settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

__all__ = ["Settings", "create_app"]


def create_app(settings: Settings | None = None) -> "FastAPI":
    """The service as an ASGI app, to run by itself or to mount in another.

    It opens its database when its lifespan starts, or else at the first request.
    """
    if not isinstance(settings, Settings | None):
        raise SetupError(f"settings must be a Settings, such as Settings(db={shown(settings)})")
    with needs_extra("server"):
        from sternhalma.server._app import build_app

    return build_app(settings or Settings())
