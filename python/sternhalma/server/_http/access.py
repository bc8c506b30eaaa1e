"""Calls into the site's own code, and which requests its `authorize` hook is asked about."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fastapi import Depends, FastAPI, Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma._values import Color
from sternhalma.server._host import Access, Action
from sternhalma.server._http.problems import RefusalError, log
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._settings import Settings, as_name

PUBLIC_PATHS = frozenset({"/v1/board", "/v1/position", "/healthz", "/metrics"})

# By the route's name. Any other route is `read` if it is a GET, and `play` if not.
_ACTIONS: dict[str, tuple[Action, ...]] = {
    "analyze": ("analyze",),
    "claim_seat": ("claim",),
    "create_game": ("create",),
    "rematch": ("create",),
    "review": ("read", "analyze"),
}
_DEEDS: dict[Action, str] = {
    "analyze": "use the engine",
    "claim": "take this seat",
    "connect": "see this game",
    "create": "start a game",
    "play": "play in this game",
    "read": "see this game",
}


async def call_hook(hook: Callable[..., object], argument: object) -> object:
    """A plain function may block, so it runs on a thread."""
    is_async = inspect.iscoroutinefunction(hook)
    answer = hook(argument) if is_async else await run_in_threadpool(hook, argument)
    return await answer if inspect.isawaitable(answer) else answer


async def authorize(settings: Settings, access: Access) -> str | None:
    """The name that the site gives the player, if any. Whatever is not a clear yes is refused."""
    if settings.authorize is None:
        return None
    try:
        verdict = await call_hook(settings.authorize, access)
        if not isinstance(verdict, bool | str | None):
            raise TypeError(f"authorize must return a bool, a name or None, not {brief(verdict)}")
    except HTTPException as error:
        refusal = RefusalError(error.status_code, "not_authorized", str(error.detail))
        refusal.headers = error.headers or refusal.headers
        raise refusal from None
    except Exception:
        log.exception("authorize failed")
        raise RefusalError(
            500, "internal_error", "the site failed; its log has the cause"
        ) from None
    if not verdict:
        detail = f"this site does not let you {_DEEDS[access.action]}"
        raise RefusalError(403, "not_authorized", detail)
    return None if verdict is True else as_name(verdict)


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
            raise RefusalError(422, "invalid_request", f"color: {error}") from None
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
    """Ask the hook about a request, and keep the name that it gives for `given_name`."""
    if request.scope["route"].path not in PUBLIC_PATHS:
        subject = await _subject(request, lobby)
        for action in _actions_of(request):
            access = Access(action=action, request=request, **subject)
            request.scope["sternhalma.name"] = await authorize(lobby().settings, access)


def given_name(request: Request) -> str | None:
    return request.scope.get("sternhalma.name")


def guard_routes(app: FastAPI, settings: Settings, lobby: Callable[[], Lobby]) -> None:
    """Put the hook before every route that is added from now on, but for the public ones."""

    async def guard(request: HTTPConnection) -> None:
        await check_access(request, lobby)

    if settings.authorize:
        app.router.dependencies.append(Depends(guard))
