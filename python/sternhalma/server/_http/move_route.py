"""A short way through FastAPI for the one request that a busy server gets most."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from sternhalma.server._http.bearer import token_digest
from sternhalma.server._http.bodies import MoveRequest


class MoveRoute(APIRoute):
    """Hands a well-formed move straight to its endpoint, and leaves any other to FastAPI.

    Solving the endpoint's parameters would cost as much as judging the move.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle_in_full = super().get_route_handler()
        if self.dependencies:
            # The site's hook is one, and only FastAPI calls them.
            return handle_in_full

        async def handle(request: Request) -> Response:
            body = None
            if request.headers.get("content-type") == "application/json":
                with suppress(ValidationError, ClientDisconnect):
                    body = MoveRequest.model_validate_json(await request.body())
            if body is None:
                return await handle_in_full(request)
            digest = await token_digest(request)
            response: Response = await self.endpoint(request.path_params["id"], body, digest)
            return response

        return handle
