"""How every kind of error becomes RFC 9457 problem details, and the OpenAPI document."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http.client import responses
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, is_typeddict

import typing_extensions
from fastapi import FastAPI, Response, WebSocket, WebSocketDisconnect
from fastapi.exceptions import RequestValidationError
from pydantic import Field, TypeAdapter
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.websockets import WebSocketState

from sternhalma._errors import SternhalmaError
from sternhalma.server._model.refusals import RefusalError, library_refusal
from sternhalma.server._model.shapes import Event, Problem, ProblemEvent

PUBLIC_PATHS = frozenset({"/v1/board", "/v1/position", "/healthz", "/metrics"})
DESCRIPTION = """\
Chinese Checkers: the rules, an engine, and durable games for people and computers.

Holes go by name, from `a1` to `q1`. Every refusal is a `Problem`, and changes nothing.

`/v1/games/{id}/events` is a WebSocket. It sends the whole game and then each change, as JSON
messages of the schema `Event`. A player who sends `{"token": "..."}` on it is shown as online,
and may then send `{"call": "watch"}` or `{"call": "join"}` for the events of video chat.
"""

# What each status means, and its reasons. One that is listed twice has the later status, and the
# reason of an illegal move has 422.
_REFUSALS = {
    401: ("There is no bearer token, or the site wants a login", "missing_token not_authorized"),
    403: (
        "The token may not do this, or the site refuses",
        "wrong_token wrong_code not_your_turn undo_not_allowed not_authorized",
    ),
    404: ("It does not exist", "no_such_game no_such_seat not_found"),
    405: ("The path does not take this method", "wrong_method"),
    409: (
        "Not as the game stands",
        "stale_version seat_taken nothing_to_undo game_not_over game_under_way",
    ),
    413: ("The body is too large", "body_limit"),
    422: (
        "An illegal move, with the rule that it breaks as `reason`, or a bad request",
        "invalid_request invalid_setup invalid_notation invalid_record game_over ply_limit "
        "search_time_limit work_limit",
    ),
    429: ("This address asks for too much", "rate_limit address_limit"),
    500: ("The server failed", "damaged_game internal_error"),
    503: ("Try again later", "busy room_limit socket_limit storage_failed"),
}
_STATUSES = {reason: status for status, (_, some) in _REFUSALS.items() for reason in some.split()}
_ILLEGAL_MOVES = (
    "pass_not_forced no_piece not_your_piece off_board revisit occupied step_in_chain not_a_jump "
    "unreachable no_support obstructed target_lock no_foreign_stops finish_chains"
)
# Python's phrases for these differ between its versions.
_TITLES = responses | {413: "Content Too Large", 422: "Unprocessable Content"}
_MEDIA_TYPE = "application/problem+json"
_MAX_FAULTS_NAMED = 3

_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
_SECURITY: dict[str, object] = {
    "none": [],
    "optional": [{}, {"token": []}],
    "required": [{"token": []}],
}
_TOKEN = {"type": "http", "scheme": "bearer", "description": "The token from claiming a seat."}
_SCHEMAS = "#/components/schemas/"


class HttpRefusalError(RefusalError):
    """A refusal with the status and the headers of an `HTTPException`."""

    def __init__(self, reason: str, detail: str, source: HTTPException) -> None:
        super().__init__(reason, detail)
        self.source = source


def problem_json(refusal: RefusalError) -> Problem:
    status = _STATUSES.get(refusal.reason, 422)
    if isinstance(refusal, HttpRefusalError):
        status = refusal.source.status_code
    return {
        "type": "about:blank",
        "title": _TITLES.get(status, "Error"),
        "status": status,
        "detail": str(refusal),
        "reason": refusal.reason,
        "segment": refusal.segment,
    }


def problem_response(refusal: RefusalError) -> Response:
    problem = problem_json(refusal)
    headers = {"WWW-Authenticate": "Bearer"} if problem["status"] == 401 else {}
    if refusal.retry_after is not None:
        headers["Retry-After"] = str(refusal.retry_after)
    given = refusal.source.headers if isinstance(refusal, HttpRefusalError) else None
    # The detail may quote half of a surrogate pair, which only an ASCII escape can carry.
    return Response(json.dumps(problem), problem["status"], given or headers, _MEDIA_TYPE)


async def refuse(socket: WebSocket, refusal: RefusalError) -> None:
    """Accept first: a browser tells its page nothing about a refused handshake."""
    problem = problem_json(refusal)
    with suppress(WebSocketDisconnect):
        if socket.application_state == WebSocketState.CONNECTING:
            await socket.accept()
        await socket.send_text(json.dumps(ProblemEvent(event="problem", problem=problem)))
        await socket.close(4000 + problem["status"], refusal.reason)


def _fault(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"the body is not JSON: {error['ctx']['error']} (character {error['loc'][1]})"
    place = ".".join(f"{part!s:.40}" for part in error["loc"][1:] if part != "[key]")
    words = str(error["msg"]).removeprefix("Value error, ")
    if place or error["type"] == "value_error":
        return f"{place}: {words}" if place else words
    return "the body must be a JSON object, sent with Content-Type: application/json"


def _refusal(request: HTTPConnection, error: Exception) -> RefusalError:
    match error:
        # FastAPI wraps whatever is raised while it reads a body, such as the limit on its size.
        case (RefusalError() as refusal) | HTTPException(__cause__=RefusalError() as refusal):
            return refusal
        case SternhalmaError():
            return library_refusal(error)
        case RequestValidationError():
            faults = map(_fault, error.errors()[:_MAX_FAULTS_NAMED])
            return RefusalError("invalid_request", "; ".join(faults))
        case HTTPException(status_code=400):
            return RefusalError("invalid_request", "the body cannot be read as JSON in UTF-8")
        case HTTPException(status_code=405):
            detail = f"this path takes no {request.scope['method']:.20}"
            return HttpRefusalError("wrong_method", detail, error)
        case HTTPException():
            return RefusalError("not_found", "nothing is here; openapi.json lists the routes")
    return RefusalError("internal_error", "the server failed; its log has the cause")


def answer_errors_as_problems(app: FastAPI) -> None:
    async def answer(request: HTTPConnection, error: Exception) -> Response | None:
        if not isinstance(request, WebSocket):
            return problem_response(_refusal(request, error))
        await refuse(request, _refusal(request, error))
        return None

    for kind in HTTPException, RefusalError, SternhalmaError, RequestValidationError, Exception:
        app.exception_handler(kind)(answer)


@cache
def _for_pydantic(shape: Any) -> Any:
    """A copy of a type with its descriptions. Before 3.12, Pydantic refuses `typing.TypedDict`."""
    if is_typeddict(shape):
        name = shape.__name__.removesuffix("Json")
        fields = {key: _for_pydantic(kind) for key, kind in shape.__annotations__.items()}
        copy = typing_extensions.TypedDict(name, fields)  # type: ignore[misc]
        copy.__doc__ = shape.__doc__
        return copy
    origin: Any = get_origin(shape)
    if origin is Annotated:
        kind, description = get_args(shape)
        return Annotated[_for_pydantic(kind), Field(description=description)]
    if origin in (list, dict, UnionType):
        return (Union if origin is UnionType else origin)[
            tuple(map(_for_pydantic, get_args(shape)))
        ]
    return origin[_for_pydantic(*get_args(shape))] if origin is NotRequired else shape


def _entry(status: int) -> dict[str, Any]:
    meaning, reasons = _REFUSALS[status]
    return {
        "description": f"{meaning}: {', '.join(f'`{reason}`' for reason in reasons.split())}.",
        "content": {_MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}},
    } | ({"headers": _RETRY_AFTER} if status in (429, 503) else {})


def described(
    answer: type | None, *refusals: int, token: Literal["none", "optional", "required"] = "none"
) -> dict[str, Any]:
    """The arguments that give a route its answer, its refusals and its need for a token."""
    # FastAPI would describe its own error for a route without 422, which this API never sends.
    return {
        "response_model": _for_pydantic(answer),
        "responses": {status: _entry(status) for status in sorted({*refusals, 413, 422, 429})},
        "openapi_extra": {"security": _SECURITY[token]},
    }


class DocumentedApp(FastAPI):
    """An app whose document also has the token, the problems and the WebSocket's messages."""

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        components = document["components"]
        if "Event" not in components["schemas"]:
            tagged: Any = Annotated[_for_pydantic(Event), Field(discriminator="event")]
            event = TypeAdapter(tagged).json_schema(ref_template=_SCHEMAS + "{model}")
            schemas = event.pop("$defs") | {"Event": event} | components["schemas"]
            reasons = sorted([*_STATUSES, *_ILLEGAL_MOVES.split()])
            schemas["Problem"]["properties"]["reason"]["enum"] = reasons
            # The rest of its docstring is an example in Python.
            schemas["Color"]["description"] = schemas["Color"]["description"].splitlines()[0]
            components["schemas"] = dict(sorted(schemas.items()))
            components.setdefault("securitySchemes", {})["token"] = _TOKEN
            for path in document["paths"].keys() - PUBLIC_PATHS:
                for route in document["paths"][path].values():
                    route["responses"] |= {str(status): _entry(status) for status in (401, 403)}
        return document
