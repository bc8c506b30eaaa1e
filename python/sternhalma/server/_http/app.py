"""Putting the app together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from sternhalma._errors import SetupError
from sternhalma._native import VERSION
from sternhalma.server._http.access import guard_routes
from sternhalma.server._http.guard import Guard
from sternhalma.server._http.openapi import DESCRIPTION, DocumentedApp
from sternhalma.server._http.origins import Cors
from sternhalma.server._http.pages import add_pages
from sternhalma.server._http.problems import RefusalError, answer_errors_as_problems, log
from sternhalma.server._http.routes import add_game_routes
from sternhalma.server._http.stateless_routes import add_operator_routes, add_stateless_routes
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.metrics import Measured, Metrics
from sternhalma.server._service.upkeep import Upkeep
from sternhalma.server._settings import Settings


class _Runtime:
    """Opens the lobby with the lifespan, or on first use: a mounted app gets no lifespan."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lobby: Lobby | None = None
        self.metrics = Metrics()

    def _open(self) -> Lobby:
        lobby = Lobby(self._settings, self.metrics)
        Upkeep(lobby)
        return lobby

    def lobby(self) -> Lobby:
        if self._lobby is None:
            try:
                self._lobby = self._open()
            except SetupError as error:
                log.error("%s", error)
                detail = "the database cannot be opened; the server's log has the cause"
                raise RefusalError(503, "storage_failed", detail, retry_after=60) from error
        return self._lobby

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        lobby = self._lobby = self._lobby or self._open()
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
    guard_routes(app, settings, runtime.lobby)
    add_stateless_routes(app, runtime.lobby)
    add_game_routes(app, runtime.lobby)
    add_operator_routes(app, runtime.lobby, has_metrics=settings.metrics)
    add_pages(app)
    app.add_middleware(Guard, settings=settings)
    if settings.metrics:
        app.add_middleware(Measured, metrics=runtime.metrics)
    if settings.cors_origins:
        # Added last, it is outermost, so pages can read the guard's refusals too.
        app.add_middleware(Cors, origins=settings.cors_origins)
    return app
