"""Who is let in: a seat's token, the site's hook, other origins, and the limits on a client."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, WebSocket
from fastapi.security.utils import get_authorization_scheme_param
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma._values import Color
from sternhalma.server._http.problems import (
    PUBLIC_PATHS,
    HttpRefusalError,
    problem_response,
    refuse,
)
from sternhalma.server._model.referee import token_hash
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._model.seats import NO_TOKEN, acting_as
from sternhalma.server._service.clients import RateLimiter, Shares, client, client_of
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.tasks import call_hook, log
from sternhalma.server._settings import Access, Action, Settings, User, UserId, as_name

# By the route's name. Any other route is `read` if it is a GET, and `play` if not.
_ACTIONS: dict[str, tuple[Action, ...]] = {
    "analyze": ("analyze",),
    "claim_seat": ("claim",),
    "create_game": ("create",),
    "rematch": ("create",),
    "review": ("read", "analyze"),
}
_ACTION_WORDS: dict[Action, str] = {
    "analyze": "use the engine",
    "claim": "take this seat",
    "connect": "see this game",
    "create": "start a game",
    "play": "play in this game",
    "read": "see this game",
}


async def _authorize(hook: Callable[[Access], object], access: Access) -> object:
    """The hook's answer. Whatever is not a clear yes is refused."""
    try:
        verdict = await call_hook(hook, access)
        if not isinstance(verdict, bool | str | User | None):
            kind = type(verdict).__name__
            raise TypeError(f"authorize must return a bool, a name, a User or None, not {kind}")
    except HTTPException as error:
        raise HttpRefusalError("not_authorized", str(error.detail), error) from None
    except Exception:
        log.exception("authorize failed")
        raise RefusalError("internal_error", "the site failed; its log has the cause") from None
    if not verdict:
        detail = f"this site does not let you {_ACTION_WORDS[access.action]}"
        raise RefusalError("not_authorized", detail)
    return verdict


def _actions_of(request: HTTPConnection) -> tuple[Action, ...]:
    if not isinstance(request, Request):
        return ("connect",)
    usual: Action = "read" if request.method == "GET" else "play"
    return _ACTIONS.get(request.scope["route"].name, (usual,))


async def _subject(request: HTTPConnection, lobby: Callable[[], Lobby]) -> dict[str, Any]:
    """The fields of an `Access` that say what the request is about."""
    subject: dict[str, Any] = {}
    if color := request.path_params.get("color"):
        try:
            subject["color"] = Color(color)
        except SetupError as error:
            raise RefusalError("invalid_request", f"color: {error}") from None
    route = request.scope["route"]
    if "/games/{id}" in route.path:
        room = await lobby().find(request.path_params["id"])
        subject |= {"game_id": room.id, "metadata": json.loads(room.saved.metadata)}
    elif route.name == "create_game" and isinstance(request, Request):
        # A body that is no JSON object is the route's to refuse.
        with suppress(ValueError, RecursionError, AttributeError):
            subject["metadata"] = (await request.json()).get("metadata")
    return subject


async def check_access(request: HTTPConnection, lobby: Callable[[], Lobby]) -> None:
    """Ask the hook about a request, and keep its answer for `given_name` and `given_user`."""
    if request.scope["route"].path not in PUBLIC_PATHS and (hook := lobby().settings.authorize):
        subject = await _subject(request, lobby)
        for action in _actions_of(request):
            access = Access(action=action, request=request, **subject)
            request.scope["sternhalma.verdict"] = await _authorize(hook, access)


def given_name(request: Request) -> str | None:
    verdict = request.scope.get("sternhalma.verdict")
    name = verdict.name if isinstance(verdict, User) else verdict
    return as_name(name) if isinstance(name, str) else None


def given_user(request: HTTPConnection) -> UserId | None:
    verdict = request.scope.get("sternhalma.verdict")
    return verdict.id if isinstance(verdict, User) else None


def guard_routes(app: FastAPI, settings: Settings, lobby: Callable[[], Lobby]) -> None:
    """Put the hook before every route that is added from now on, but for the public ones."""

    async def guard(request: HTTPConnection) -> None:
        await check_access(request, lobby)
        request.scope["sternhalma.lobby"] = lobby

    if settings.authorize:
        app.router.dependencies.append(Depends(guard))


def bearer_token(request: Request) -> str | None:
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    return token if scheme.lower() == "bearer" and token else None


async def token_digest(request: Request) -> str:
    """The hash of the caller's token, which a login need not send."""
    token, user = bearer_token(request), given_user(request)
    if user is not None:
        lobby: Lobby = request.scope["sternhalma.lobby"]()
        # Not every login that a browser sends unasked is a cookie.
        if token or not _is_strange(request.headers, lobby.settings.cors_origins):
            room = await lobby.current(request.path_params["id"])
            return acting_as(room.saved.seating, token_hash(token) if token else NO_TOKEN, user)
    if not token:
        raise RefusalError("missing_token", "send the header Authorization: Bearer TOKEN")
    return token_hash(token)


Digest = Annotated[str, Depends(token_digest)]


class Cors:
    """ASGI middleware. Starlette's own would lend cookies to every origin if `*` were listed."""

    def __init__(self, app: ASGIApp, origins: Sequence[str]) -> None:
        cors = partial(
            CORSMiddleware,
            app,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Content-Disposition", "Location", "Retry-After", "WWW-Authenticate"],
        )
        self._named = [origin for origin in origins if origin != "*"]
        self._for_named = cors(allow_origins=self._named, allow_credentials=True)
        self._for_others = cors(allow_origins=["*"] if "*" in origins else [])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_named = scope["type"] == "http" and Headers(scope=scope).get("origin") in self._named
        await (self._for_named if is_named else self._for_others)(scope, receive, send)


def _check_origin(scope: Scope, origins: Sequence[str]) -> None:
    """Keep a stranger's page from acting under its visitor's login.

    Browsers ask no permission for a WebSocket or a POST without a body, and send cookies with both.
    """
    if scope.get("method") in ("GET", "HEAD"):
        return
    headers = Headers(scope=scope)
    if _is_strange(headers, origins) and ("*" not in origins or "cookie" in headers):
        origin = brief(headers["origin"], 60)
        detail = f"a page of {origin} may use a login only if cors_origins names it"
        raise RefusalError("not_authorized", detail)


def _is_strange(headers: Headers, origins: Sequence[str]) -> bool:
    """Whether a page sent the request that is neither ours nor named."""
    origin = headers.get("origin")
    return not (origin is None or origin in origins or _is_our_own(origin, headers))


def _is_our_own(origin: str, headers: Headers) -> bool:
    """No page can set these headers on a request that the browser sends unasked."""
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return origin.partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host"))


class Guard:
    """ASGI middleware. Starlette has a body limit too, but it answers in plain text."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        words = f"this address is over its limit of {settings.rate_limit} requests a second"
        self._limiter = RateLimiter(settings.rate_limit, words) if settings.rate_limit else None
        self._sockets = Shares("sockets", settings.max_sockets, settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        try:
            self._admit(scope)
            if scope["type"] == "websocket":
                with self._sockets.one():
                    return await self._app(scope, receive, send)
        except RefusalError as refusal:
            if scope["type"] == "websocket":
                return await refuse(WebSocket(scope, receive, send), refusal)
            return await problem_response(refusal)(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            # A chunked body does not declare its size.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        return await self._app(scope, receive_within_limit, send)

    def _admit(self, scope: Scope) -> None:
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        # Old releases of uvicorn give no host if a proxy forwards only trusted ones.
        host, _ = scope.get("client") or (None, 0)
        client.set(address := client_of(host or ""))
        if self._limiter and path not in ("/", "/healthz") and not path.startswith("/static/"):
            self._limiter.admit(address, time.monotonic())
        if self._settings.authorize:
            _check_origin(scope, self._settings.cors_origins)
        elif getattr(scope.get("router"), "dependencies", None):
            # The router is that of the app that mounts this one, and they may be its login.
            detail = "a site's dependencies do not guard a mounted app, so set Settings.authorize"
            raise RefusalError("not_authorized", detail)
        for name, value in scope["headers"]:
            if name == b"content-length" and value.isdigit():
                self._check_size(int(value[:30]))

    def _check_size(self, size: int) -> None:
        if size > (limit := self._settings.max_body_bytes):
            raise RefusalError("body_limit", f"the body is over the limit of {limit} bytes")
