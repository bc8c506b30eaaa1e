"""The routes of games. Their docstrings are the descriptions in the OpenAPI document."""

from collections.abc import Callable
from functools import partial
from typing import Annotated
from urllib.parse import quote

from fastapi import FastAPI, Path, Request, Response, WebSocket
from fastapi.responses import PlainTextResponse

from sternhalma._values import Color
from sternhalma.records import dumps
from sternhalma.server._http import bodies
from sternhalma.server._http.access import given_name
from sternhalma.server._http.bearer import Digest, bearer_token
from sternhalma.server._http.move_route import MoveRoute
from sternhalma.server._http.openapi import described
from sternhalma.server._http.problems import RefusalError
from sternhalma.server._http.sockets import answer_refusal, follow
from sternhalma.server._http.stateless_routes import json_response
from sternhalma.server._model import seats, tokens
from sternhalma.server._model.exports import tagged
from sternhalma.server._service import actions, shapes
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.openings import ended_as, new_game, read_record
from sternhalma.server._service.room import Room

GameId = Annotated[str, Path(alias="id", description="The id from creating the game.")]

_GAME = "/v1/games/{id}"
_SEAT = f"{_GAME}/seats/{{color}}"
_SECRET = {"Cache-Control": "no-store"}


def _holding(room: Room, digest: str) -> shapes.Holding:
    colors, former = seats.holding(room.saved.seating, digest)
    return {"colors": colors, "former": former} if former else {"colors": colors}


def _claim_response(room: Room, token: str) -> Response:
    claim: shapes.Claim = {"token": token, **_holding(room, tokens.token_hash(token))}
    return json_response(claim, headers=_SECRET)


def _state_response(room: Room) -> Response:
    return Response(room.state_text(), media_type="application/json")


def add_game_routes(app: FastAPI, lobby: Callable[[], Lobby]) -> None:
    changes_state = described(shapes.State, 404, 409, 503, token="required")

    async def play_move(game_id: GameId, body: bodies.MoveRequest, digest: Digest) -> Response:
        """Play a move, which is on the disk before it is answered. A retry plays nothing.

        Under play_on, the passes of placed colours that follow are played with it.
        """
        room = await lobby().find(game_id)
        await actions.move(room, digest, body.move, body.version)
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

    @app.post("/v1/games", status_code=201, **described(shapes.Game, 503))
    async def create_game(body: bodies.GameRequest, request: Request) -> Response:
        """Start a game. The seats that no computer takes are free."""
        settings, services = lobby().settings, lobby().services
        seats = {
            color: seats.computer(choice, settings.agents)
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
            saved, now = await create(
                body.start(record.start), moves=paths, max_plies=record.max_plies
            )
            saved = ended_as(record, saved, now)
        room = await lobby().create(saved, now)
        location = f"{quote(request.scope['path'])}/{room.id}"
        return json_response(room.game_json(), 201, {"Location": location})

    @app.get(_GAME, **described(shapes.Game, 404, 503))
    async def get_game(game_id: GameId) -> Response:
        """The whole game."""
        return json_response((await lobby().current(game_id)).game_json())

    @app.post(f"{_GAME}/undo", **changes_state)
    async def undo(game_id: GameId, body: bodies.UndoRequest, digest: Digest) -> Response:
        """Go back to the last turn of a person. The token must hold every seat but computers'."""
        room = await lobby().find(game_id)
        await actions.undo(room, digest, body.version)
        return _state_response(room)

    @app.post(_SEAT, **described(shapes.Claim, 404, 409, 503, token="optional"))
    async def claim_seat(
        game_id: GameId, color: Color, request: Request, body: bodies.ClaimRequest | None = None
    ) -> Response:
        """Take a free seat and get its token.

        With a token in the header, it adds the seat to that token, renames it, or takes it back
        from a computer that got it through `patience`.
        """
        # A site's own login may use this header too, with another scheme.
        header = request.headers.get("authorization")
        is_new = header is None or bool(
            lobby().settings.authorize and not header.lower().startswith("bearer")
        )
        own = body.token if body else None
        if own and not is_new:
            detail = "token: send a new one in the body, or one that holds a seat in the header"
            raise RefusalError(422, "invalid_request", detail)
        token = (own or tokens.new_secret()) if is_new else bearer_token(request)
        room = await lobby().find(game_id)
        name = given_name(request) or (body.name if body else None)
        await actions.claim(room, tokens.token_hash(token), color, name, is_new=is_new)
        return _claim_response(room, token)

    @app.delete(_SEAT, **described(shapes.State, 404, 503, token="required"))
    async def free_seat(game_id: GameId, color: Color, digest: Digest) -> Response:
        """Give up one's own seat, for anyone to claim. Its clock does not stop."""
        room = await lobby().find(game_id)
        await actions.free(room, digest, color)
        return _state_response(room)

    @app.post(f"{_SEAT}/resign", **described(shapes.State, 404, 503, token="required"))
    async def resign(game_id: GameId, color: Color, digest: Digest) -> Response:
        """With two players the other wins. With more, a computer of level 3 takes the seat."""
        room = await lobby().find(game_id)
        await actions.resign(room, digest, color)
        return _state_response(room)

    @app.post(f"{_SEAT}/computer", **changes_state)
    async def seat_computer(
        game_id: GameId, color: Color, digest: Digest, body: bodies.ComputerRequest | None = None
    ) -> Response:
        """Give a computer one's own seat, a free one, or one whose holder outlasted `patience`.

        Where hints are off, giving up one's own seat is a resignation.
        """
        level = body.level if body else seats.STAND_IN_LEVEL
        computer = seats.computer(level, lobby().settings.agents)
        room = await lobby().find(game_id)
        await actions.seat_computer(room, digest, color, computer)
        return _state_response(room)

    @app.get(f"{_GAME}/seats", **described(shapes.Holding, 404, 503, token="required"))
    async def get_own_seats(game_id: GameId, digest: Digest) -> Response:
        """The seats that the token holds."""
        room = await lobby().current(game_id)
        seats.check_is_seated(room.saved.seating, digest)
        return json_response(_holding(room, digest))

    @app.post(f"{_GAME}/token", **described(shapes.Claim, 404, 503, token="required"))
    async def replace_token(
        game_id: GameId, digest: Digest, body: bodies.TokenRequest | None = None
    ) -> Response:
        """Get a new token for one's seats. The old one and its code are then void.

        This holds in the game's rematches too.
        """
        token = (body and body.token) or tokens.new_secret()
        room = await actions.replace_token(lobby(), game_id, digest, tokens.token_hash(token))
        return _claim_response(room, token)

    @app.post(f"{_GAME}/handover", **described(shapes.Handover, 404, 503, token="required"))
    async def hand_over(game_id: GameId, request: Request) -> Response:
        """Get a code that brings the token to another device. It works once, for five minutes."""
        token = bearer_token(request)
        code = await actions.hand_over(await lobby().find(game_id), token)
        handover = shapes.Handover(code=code, expires_in=tokens.HANDOVER_SECONDS)
        return json_response(handover, headers=_SECRET)

    @app.post(f"{_GAME}/redeem", **described(shapes.Claim, 404, 503))
    async def redeem(game_id: GameId, body: bodies.RedeemRequest) -> Response:
        """Exchange a handover's code for its token."""
        room = await lobby().find(game_id)
        return _claim_response(room, await actions.redeem(room, body.code))

    @app.post(f"{_GAME}/rematch", **described(shapes.Game, 404, 409, 503, token="required"))
    async def rematch(game_id: GameId, digest: Digest) -> Response:
        """After the end, one new game for all who ask. The seats rotate, and the tokens stay."""
        room = await lobby().current(game_id)
        new_room = await lobby().current(await actions.rematch(room, digest))
        await actions.accept_rematch(new_room, digest)
        return json_response(new_room.game_json())

    @app.get(f"{_GAME}/review", **described(shapes.Review, 404, 409, 503))
    async def review(game_id: GameId) -> Response:
        """After the end, the engine's best move for each ply, and the loss against it."""
        return json_response(await actions.review(await lobby().current(game_id)))

    @app.get(f"{_GAME}/record", response_class=PlainTextResponse, **described(None, 404, 503))
    async def get_record(game_id: GameId) -> Response:
        """The game as a `.ccn` record."""
        room = await lobby().current(game_id)
        download = {"Content-Disposition": 'attachment; filename="sternhalma.ccn"'}
        return PlainTextResponse(dumps([tagged(room.saved, room.now.game)]), headers=download)

    @app.websocket(f"{_GAME}/events")
    async def events(socket: WebSocket, game_id: GameId) -> None:
        await follow(socket, lobby(), game_id)

    # A socket may be refused before its route is reached, by the site's hook.
    app.exception_handler(RefusalError)(answer_refusal)
