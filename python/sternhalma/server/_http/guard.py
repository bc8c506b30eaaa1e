"""The limits that apply before any route: on an address, and on the size of a body."""

import math
import time

from fastapi import WebSocket
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sternhalma.server._http.origins import check_origin
from sternhalma.server._http.problems import RefusalError
from sternhalma.server._http.sockets import refuse
from sternhalma.server._service.clients import Shares, client, client_of
from sternhalma.server._settings import Settings

_BURST_SECONDS = 10


class RateLimiter:
    """A leaky bucket for each client, kept as the time at which it will be empty."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._empty_at: dict[str, float] = {}
        self._next_sweep = 0.0

    def admit(self, address: str, now: float) -> None:
        if now >= self._next_sweep:
            self._empty_at = {key: at for key, at in self._empty_at.items() if at > now}
            self._next_sweep = now + _BURST_SECONDS
        empty_at = max(self._empty_at.get(address, now), now) + 1 / self._per_second
        if (wait := round(empty_at - now - _BURST_SECONDS, 6)) > 0:
            detail = f"this address is over its limit of {self._per_second} requests a second"
            raise RefusalError(429, "rate_limit", detail, retry_after=math.ceil(wait))
        self._empty_at[address] = empty_at


class Guard:
    """ASGI middleware. Starlette has a body limit too, but it answers in plain text."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._max_body_bytes = settings.max_body_bytes
        self._limiter = RateLimiter(settings.rate_limit) if settings.rate_limit else None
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
            return await refusal.response()(scope, receive, send)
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
            check_origin(scope, self._settings.cors_origins)
        elif getattr(scope.get("router"), "dependencies", None):
            # The router is that of the app that mounts this one, and they may be its login.
            detail = "a site's dependencies do not guard a mounted app, so set Settings.authorize"
            raise RefusalError(403, "not_authorized", detail)
        for name, value in scope["headers"]:
            if name == b"content-length" and value.isdigit():
                self._check_size(int(value[:30]))

    def _check_size(self, size: int) -> None:
        if size > self._max_body_bytes:
            detail = f"the body is over the limit of {self._max_body_bytes} bytes"
            raise RefusalError(413, "body_limit", detail)
