"""What the OpenAPI document says beyond what FastAPI reads from the routes."""

from typing import Any, Literal

from fastapi import FastAPI
from pydantic import TypeAdapter

from sternhalma.server._http.access import PUBLIC_PATHS
from sternhalma.server._http.problems import MEDIA_TYPE
from sternhalma.server._service.shapes import Event, JsonObject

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


def _refusal(status: int) -> JsonObject:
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
        "responses": {status: _refusal(status) for status in statuses},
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
                    route["responses"] |= {str(status): _refusal(status) for status in (401, 403)}
        return document
