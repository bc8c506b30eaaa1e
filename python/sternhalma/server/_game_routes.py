"""The routes of games. Their docstrings are the descriptions in the OpenAPI document."""

import json
import secrets
from collections.abc import Callable
from functools import partial
from typing import Annotated
from urllib.parse import quote

from fastapi import FastAPI, Path, Request, Response, WebSocket
from fastapi.responses import PlainTextResponse

from sternhalma._base import Color
from sternhalma.records import dumps
from sternhalma.server import _actions, _models, _requests, _seats
from sternhalma.server._exports import tagged
from sternhalma.server._hooks import authorize
from sternhalma.server._host import Access
from sternhalma.server._lobby import Lobby
from sternhalma.server._move_route import MoveRoute
from sternhalma.server._openapi import described
from sternhalma.server._openings import ended_as, new_game, read_record
from sternhalma.server._problems import RefusalError
from sternhalma.server._room import Room
from sternhalma.server._routes import json_response
from sternhalma.server._sockets import follow, refuse
from sternhalma.server._tokens import Digest, bearer_token

GameId = Annotated[str, Path(alias="id", description="The id from creating the game.")]

_GAME = "/v1/games/{id}"
_SEAT = f"{_GAME}/seats/{{color}}"


def _state_response(room: Room) -> Response:
    return Response(room.state_text(), media_type="application/json")


def add_game_routes(app: FastAPI, lobby: Callable[[], Lobby]) -> None:
    changes_state = described(_models.State, 404, 409, 503, token="required")

    async def play_move(game_id: GameId, body: _requests.MoveRequest, digest: Digest) -> Response:
        """Play a move, which is on the disk before it is answered. A retry plays nothing.

        Under play_on, the passes of placed colours that follow are played with it.
        """
        room = await lobby().find(game_id)
        await _actions.move(room, digest, body.move, body.version)
        return _state_response(room)

    app.router.add_api_route(
        f"{_GAME}/moves",
        play_move,
        methods=["POST"],
        route_class_override=MoveRoute,
        **changes_state,
    )
    # Routes are tried in order, so this one goes first.
    app.router.routes.insert(0, app.router.routes.pop())

    @app.post("/v1/games", status_code=201, **described(_models.Game, 401, 403, 503))
    async def create_game(body: _requests.GameRequest, request: Request) -> Response:
        """Start a game. The seats that no computer takes are free."""
        settings, services = lobby().settings, lobby().services
        await authorize(settings, Access(action="create", request=request, metadata=body.metadata))
        seats = {
            color: _seats.computer(choice, settings.agents)
            for color, choice in body.computers.items()
        }
        create = partial(
            new_game, services, seats=seats, terms=body.terms(), metadata=body.metadata_text()
        )
        if body.record is None:
            saved, now = await create(body.start(), moves=body.moves or ())
        else:
            record = await lobby().workers.work(partial(read_record, body.record))
            paths = [ply.path for ply in record.history]
            saved, now = await create(body.start(record.start), moves=paths)
            saved = ended_as(record, saved, now)
        room = await lobby().create(saved, now)
        location = f"{quote(request.scope['path'])}/{room.id}"
        return json_response(room.game_json(), 201, {"Location": location})

    @app.get(_GAME, **described(_models.Game, 404, 503))
    async def get_game(game_id: GameId) -> Response:
        """The whole game."""
        return json_response((await lobby().current(game_id)).game_json())

    @app.post(f"{_GAME}/undo", **changes_state)
    async def undo(game_id: GameId, body: _requests.UndoRequest, digest: Digest) -> Response:
        """Go back to the last turn of a person. The token must hold every seat but computers'."""
        room = await lobby().find(game_id)
        await _actions.undo(room, digest, body.version)
        return _state_response(room)

    @app.post(_SEAT, **described(_models.Claim, 404, 409, 503, token="optional"))
    async def claim_seat(
        game_id: GameId, color: Color, request: Request, body: _requests.ClaimRequest | None = None
    ) -> Response:
        """Take a free seat and get its token. Sent with a token, it adds the seat to that token."""
        # A site's own login may use this header too, with another scheme.
        header = request.headers.get("authorization")
        is_the_sites = lobby().settings.authorize and not (header or "").lower().startswith(
            "bearer"
        )
        given = None if header is None or is_the_sites else bearer_token(header)
        room = await lobby().find(game_id)
        metadata = json.loads(room.saved.metadata)
        access = Access(
            action="claim", request=request, game_id=room.id, color=color, metadata=metadata
        )
        name = await authorize(lobby().settings, access) or (body.name if body else None)
        token = given or secrets.token_urlsafe(32)
        digest = _seats.token_hash(token)
        await _actions.claim(room, digest, color, name, is_new=given is None)
        claim = _models.Claim(token=token, colors=_seats.held_by(room.saved.seating, digest))
        return json_response(claim, headers={"Cache-Control": "no-store"})

    @app.delete(_SEAT, **described(_models.State, 404, 503, token="required"))
    async def free_seat(game_id: GameId, color: Color, digest: Digest) -> Response:
        """Give up one's own seat, for anyone to claim. Its clock does not stop."""
        room = await lobby().find(game_id)
        await _actions.free(room, digest, color)
        return _state_response(room)

    @app.post(f"{_SEAT}/resign", **described(_models.State, 404, 503, token="required"))
    async def resign(game_id: GameId, color: Color, digest: Digest) -> Response:
        """With two players the other wins. With more, a computer of level 3 takes the seat."""
        room = await lobby().find(game_id)
        await _actions.resign(room, digest, color)
        return _state_response(room)

    @app.post(f"{_SEAT}/computer", **changes_state)
    async def seat_computer(
        game_id: GameId, color: Color, digest: Digest, body: _requests.ComputerRequest | None = None
    ) -> Response:
        """Give a computer one's own seat, a free one, or one whose holder outlasted `patience`."""
        level = body.level if body else _seats.STAND_IN_LEVEL
        computer = _seats.computer(level, lobby().settings.agents)
        room = await lobby().find(game_id)
        await _actions.seat_computer(room, digest, color, computer)
        return _state_response(room)

    @app.get(f"{_GAME}/seats", **described(_models.Holding, 404, 503, token="required"))
    async def get_own_seats(game_id: GameId, digest: Digest) -> Response:
        """The seats that the token holds."""
        room = await lobby().current(game_id)
        return json_response(_models.Holding(colors=_seats.held_by(room.saved.seating, digest)))

    @app.post(f"{_GAME}/rematch", **described(_models.Game, 404, 409, 503, token="required"))
    async def rematch(game_id: GameId, digest: Digest, request: Request) -> Response:
        """After the end, one new game for all who ask. The seats rotate, and the tokens stay."""
        room = await lobby().current(game_id)
        _actions.check_may_rematch(room, digest)
        metadata = json.loads(room.saved.metadata)
        access = Access(action="create", request=request, game_id=room.id, metadata=metadata)
        await authorize(lobby().settings, access)
        new_room = await lobby().current(await _actions.rematch(room, digest))
        return json_response(new_room.game_json())

    @app.get(f"{_GAME}/review", **described(_models.Review, 404, 409, 503))
    async def review(game_id: GameId) -> Response:
        """After the end, the engine's best move for each ply, and the loss against it."""
        return json_response(await _actions.review(await lobby().current(game_id)))

    @app.get(f"{_GAME}/record", response_class=PlainTextResponse, **described(None, 404, 503))
    async def get_record(game_id: GameId) -> Response:
        """The game as a `.ccn` record."""
        room = await lobby().current(game_id)
        download = {"Content-Disposition": 'attachment; filename="sternhalma.ccn"'}
        return PlainTextResponse(dumps([tagged(room.saved, room.now.game)]), headers=download)

    @app.websocket(f"{_GAME}/events")
    async def events(socket: WebSocket, game_id: GameId) -> None:
        try:
            await follow(socket, lobby(), game_id)
        except RefusalError as refusal:
            await refuse(socket, refusal)
