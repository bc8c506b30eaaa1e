"""Putting the app together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocketClose

from sternhalma._errors import SetupError
from sternhalma._native import VERSION
from sternhalma.server._http.access import Cors, Guard, guard_routes
from sternhalma.server._http.problems import (
    DESCRIPTION,
    DocumentedApp,
    RefusalError,
    answer_errors_as_problems,
    log,
)
from sternhalma.server._http.routes import (
    add_game_routes,
    add_operator_routes,
    add_stateless_routes,
)
from sternhalma.server._service.lobby import Lobby, Upkeep
from sternhalma.server._service.metrics import Measured, Metrics
from sternhalma.server._settings import Settings

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Modules of two releases must never meet, so browsers ask each time whether one has changed.
    "Cache-Control": "no-cache",
}


class _Files(StaticFiles):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            return await WebSocketClose()(scope, receive, send)
        return await super().__call__(scope, receive, send)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        if path.endswith(".js"):
            # The system's table of types may say text/plain, which browsers refuse for a module.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def add_pages(app: FastAPI) -> None:
    files = _Files(directory=Path(__file__).parents[2] / "_web", check_dir=False)

    async def index(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    app.add_route("/", index, include_in_schema=False)
    app.mount("/static", files)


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
