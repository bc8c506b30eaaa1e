"""What the pages of other sites may do, and whether with their visitor's cookies."""

from collections.abc import Sequence
from functools import partial

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from sternhalma._native import brief
from sternhalma.server._http.problems import RefusalError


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


def check_origin(scope: Scope, origins: Sequence[str]) -> None:
    """Keep a stranger's page from acting under its visitor's login.

    Browsers ask no permission for a WebSocket or a POST without a body, and send cookies with both.
    """
    if scope.get("method") in ("GET", "HEAD"):
        return
    headers = Headers(scope=scope)
    origin = headers.get("origin")
    if origin is None or origin in origins or _is_our_own(origin, headers):
        return
    if "*" not in origins or "cookie" in headers:
        detail = f"a page of {brief(origin, 60)} may use a login only if cors_origins names it"
        raise RefusalError(403, "not_authorized", detail)


def _is_our_own(origin: str, headers: Headers) -> bool:
    """No page can set these headers on a request that the browser sends unasked."""
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return origin.partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host"))
