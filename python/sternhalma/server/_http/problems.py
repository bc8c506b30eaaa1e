"""Refusals, and how every kind of error becomes RFC 9457 problem details."""

import json
import logging
from collections.abc import Mapping
from http.client import responses
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import TypeAdapter
from starlette.exceptions import HTTPException

from sternhalma._errors import IllegalMoveError, NotationError, SternhalmaError
from sternhalma.server._http.access import PUBLIC_PATHS
from sternhalma.server._model.seats import NotAllowedError, Reason
from sternhalma.server._service.shapes import Event, JsonObject, Problem

log = logging.getLogger("sternhalma.server")

MEDIA_TYPE = "application/problem+json"

# Python's phrases for these differ between its versions.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
_MAX_FAULTS_NAMED = 3
STATUSES: dict[Reason, int] = {
    "game_not_over": 409,
    "game_over": 422,
    "invalid_request": 422,
    "no_such_seat": 404,
    "not_your_turn": 403,
    "nothing_to_undo": 409,
    "seat_taken": 409,
    "stale_version": 409,
    "undo_not_allowed": 403,
    "wrong_code": 403,
    "wrong_token": 403,
}

DESCRIPTION = """\
Chinese Checkers: the rules, an engine, and durable games for people and computers.

Holes go by name, from `a1` to `q1`. Every refusal is a `Problem`, and changes nothing.

`/v1/games/{id}/events` is a WebSocket. It sends the whole game and then each change, as JSON
messages of the schema `Event`. A player who sends `{"token": "..."}` on it is shown as online.
"""

_REFUSALS = {
    401: "There is no bearer token, `missing_token`, or the site wants a login: `not_authorized`.",
    403: "The token may not do this: `wrong_token`, `wrong_code`, `not_your_turn`, "
    "`undo_not_allowed`. Or the site refuses: `not_authorized`.",
    404: "`no_such_game`, `no_such_seat`, `not_found`.",
    409: "Not as the game stands: `stale_version`, `seat_taken`, `nothing_to_undo`, "
    "`game_not_over`.",
    413: "The body is too large: `body_limit`.",
    422: "An illegal move, with the rule that it breaks as `reason`; or `invalid_request`, "
    "`invalid_setup`, `invalid_notation`, `invalid_record`, `ply_limit`, "
    "`search_time_limit`, `work_limit`.",
    429: "Too many requests from this address: `rate_limit`.",
    503: "Try again later: `busy`, `room_limit`, `storage_failed`.",
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
_SECURITY: dict[str, list[JsonObject]] = {
    "none": [],
    "optional": [{}, {"token": []}],
    "required": [{"token": []}],
}
_TOKEN = {"type": "http", "scheme": "bearer", "description": "The token from claiming a seat."}
_SCHEMAS = "#/components/schemas/"


class RefusalError(HTTPException):
    """A request that is turned down, with a fixed `reason` for programs."""

    def __init__(
        self,
        status: int,
        reason: str,
        detail: str,
        *,
        segment: int | None = None,
        retry_after: int | None = None,
    ) -> None:
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        if retry_after is not None:
            headers["Retry-After"] = str(retry_after)
        super().__init__(status, detail, headers)
        self.reason = reason
        self.segment = segment

    def problem(self) -> Problem:
        return {
            "type": "about:blank",
            "title": _TITLES.get(self.status_code) or responses.get(self.status_code, "Error"),
            "status": self.status_code,
            "detail": self.detail,
            "reason": self.reason,
            "segment": self.segment,
        }

    def response(self) -> Response:
        # The detail may quote half of a surrogate pair, which only an ASCII escape can carry.
        return Response(json.dumps(self.problem()), self.status_code, self.headers, MEDIA_TYPE)


def no_such_game() -> RefusalError:
    return RefusalError(404, "no_such_game", "there is no game with this id")


def library_refusal(error: SternhalmaError, place: str = "") -> RefusalError:
    """The library's error as a refusal. `place` says where in the request the fault is."""
    detail = f"{place}: {error}" if place else str(error)
    if isinstance(error, IllegalMoveError):
        return RefusalError(422, error.reason, detail, segment=error.segment)
    reason = "invalid_notation" if isinstance(error, NotationError) else "invalid_setup"
    return RefusalError(422, reason, detail)


def _fault(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"the body is not JSON: {error['ctx']['error']} (character {error['loc'][1]})"
    place = ".".join(f"{part!s:.40}" for part in error["loc"][1:] if part != "[key]")
    words = str(error["msg"]).removeprefix("Value error, ")
    if place or error["type"] == "value_error":
        return f"{place}: {words}" if place else words
    return "the body must be a JSON object, sent with Content-Type: application/json"


def _refusal(request: Request, error: Exception) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case NotAllowedError():
            return RefusalError(STATUSES[error.reason], error.reason, str(error))
        case SternhalmaError():
            return library_refusal(error)
        case RequestValidationError():
            faults = map(_fault, error.errors()[:_MAX_FAULTS_NAMED])
            return RefusalError(422, "invalid_request", "; ".join(faults))
        case HTTPException(status_code=400):
            return RefusalError(422, "invalid_request", "the body cannot be read as JSON in UTF-8")
        case HTTPException(status_code=405):
            refusal = RefusalError(405, "wrong_method", f"this path takes no {request.method:.20}")
            refusal.headers = error.headers
            return refusal
        case HTTPException():
            return RefusalError(404, "not_found", "nothing is here; openapi.json lists the routes")
    return RefusalError(500, "internal_error", "the server failed; its log has the cause")


def answer_errors_as_problems(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> Response:
        return _refusal(request, error).response()

    for kind in (
        HTTPException,
        NotAllowedError,
        SternhalmaError,
        RequestValidationError,
        Exception,
    ):
        app.add_exception_handler(kind, answer)


def _entry(status: int) -> JsonObject:
    content = {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}}
    headers = {"headers": _RETRY_AFTER} if status in (429, 503) else {}
    return {"description": _REFUSALS[status], "content": content, **headers}


def described(
    answer: type | None, *refusals: int, token: Literal["none", "optional", "required"] = "none"
) -> dict[str, Any]:
    """The arguments that give a route its answer, its refusals and its need for a token."""
    # FastAPI would describe its own error for a route without 422, which this API never sends.
    statuses = sorted({*refusals, 413, 422, 429})
    return {
        "response_model": answer,
        "responses": {status: _entry(status) for status in statuses},
        "openapi_extra": {"security": _SECURITY[token]},
    }


class DocumentedApp(FastAPI):
    """An app whose document also has the token, the problems and the WebSocket's messages."""

    def openapi(self) -> JsonObject:
        document = super().openapi()
        components = document["components"]
        if "Event" not in components["schemas"]:
            event = TypeAdapter(Event).json_schema(ref_template=_SCHEMAS + "{model}")
            schemas = event.pop("$defs") | {"Event": event} | components["schemas"]
            components["schemas"] = dict(sorted(schemas.items()))
            components.setdefault("securitySchemes", {})["token"] = _TOKEN
            for path in document["paths"].keys() - PUBLIC_PATHS:
                for route in document["paths"][path].values():
                    route["responses"] |= {str(status): _entry(status) for status in (401, 403)}
        return document
