"""Putting the app together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from sternhalma._base import SetupError
from sternhalma._native import VERSION
from sternhalma.server._database import log
from sternhalma.server._guard import Guard
from sternhalma.server._lobby import Lobby
from sternhalma.server._openapi import DESCRIPTION, DocumentedApp
from sternhalma.server._pages import add_pages
from sternhalma.server._problems import RefusalError, answer_errors_as_problems
from sternhalma.server._routes import add_game_routes, add_stateless_routes
from sternhalma.server._settings import Settings


class _Runtime:
    """Opens the lobby with the lifespan, or on first use: a mounted app gets no lifespan."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lobby: Lobby | None = None

    def lobby(self) -> Lobby:
        if self._lobby is None:
            try:
                self._lobby = Lobby(self._settings)
            except SetupError as error:
                log.error("%s", error)
                detail = "the database cannot be opened; the server's log has the cause"
                raise RefusalError(503, "storage_failed", detail, retry_after=60) from error
        return self._lobby

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        lobby = self._lobby = self._lobby or Lobby(self._settings)
        try:
            yield
        finally:
            await lobby.close()
            self._lobby = None


def build_app(settings: Settings) -> FastAPI:
    runtime = _Runtime(settings)
    app = DocumentedApp(
        title="Sternhalma",
        version=VERSION,
        description=DESCRIPTION,
        # FastAPI's pages for the document load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        lifespan=runtime.lifespan,
    )
    answer_errors_as_problems(app)
    add_stateless_routes(app, runtime.lobby)
    add_game_routes(app, runtime.lobby)
    add_pages(app)
    app.add_middleware(Guard, settings=settings)
    if settings.cors_origins:
        # Added last, it is outermost, so pages can read the guard's refusals too.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Content-Disposition", "Location", "Retry-After"],
        )
    return app
