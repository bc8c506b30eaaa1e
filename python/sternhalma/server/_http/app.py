"""Putting the app together: the routes, the browser board's files, and the middleware."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from sternhalma._errors import SetupError
from sternhalma._native import VERSION
from sternhalma.server._http.access import Cors, Guard, guard_routes
from sternhalma.server._http.problems import DESCRIPTION, DocumentedApp, answer_errors_as_problems
from sternhalma.server._http.routes import add_game_routes, add_routes_outside_games
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._service.lobby import Lobby, Upkeep
from sternhalma.server._service.metrics import Metrics
from sternhalma.server._service.tasks import log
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


def _add_pages(app: FastAPI) -> None:
    files = _Files(directory=Path(__file__).parents[2] / "_web", check_dir=False)

    async def index(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    app.add_route("/", index, include_in_schema=False)
    app.mount("/static", files)


class _Measured:
    """ASGI middleware that counts and times requests by their route."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, started = 500, time.perf_counter()

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            method = scope["method"] if scope["method"] in ("GET", "POST", "DELETE") else "other"
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(method, route, status).inc()
            self._metrics.seconds.labels(method, route).observe(time.perf_counter() - started)


class _Runtime:
    """Opens the lobby with the lifespan, or on first use: a mounted app gets no lifespan."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lobby: Lobby | None = None
        self.metrics = Metrics()

    def _open(self) -> Lobby:
        if self._lobby is None:
            self._lobby = Lobby(self._settings, self.metrics)
            Upkeep(self._lobby)
        return self._lobby

    def lobby(self) -> Lobby:
        try:
            return self._lobby or self._open()
        except SetupError as error:
            log.error("%s", error)
            detail = "the database cannot be opened; the server's log has the cause"
            raise RefusalError("storage_failed", detail, retry_after=60) from error

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        lobby = self._open()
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
    add_routes_outside_games(app, runtime.lobby, metrics=settings.metrics)
    add_game_routes(app, runtime.lobby)
    _add_pages(app)
    app.add_middleware(Guard, settings=settings)
    if settings.metrics:
        app.add_middleware(_Measured, metrics=runtime.metrics)
    if settings.cors_origins:
        # Added last, it is outermost, so pages can read the guard's refusals too.
        app.add_middleware(Cors, origins=settings.cors_origins)
    return app
