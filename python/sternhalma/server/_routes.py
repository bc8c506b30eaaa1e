"""The routes. Their docstrings are the descriptions in the OpenAPI document."""

from collections.abc import Callable
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, FastAPI, Path, Query, Request, Response, WebSocket
from fastapi.responses import PlainTextResponse
from fastapi.security.utils import get_authorization_scheme_param
from pydantic_core import to_json

from sternhalma._base import Color, Rules, SternhalmaError
from sternhalma._native import Position
from sternhalma.server import _models
from sternhalma.server._lobby import Lobby
from sternhalma.server._openapi import described
from sternhalma.server._problems import RefusalError, library_refusal
from sternhalma.server._sockets import follow, refuse
from sternhalma.server._views import Checkpoint, board_json, view_json


async def _token(request: Request) -> str:
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    if scheme.lower() != "bearer" or not token:
        raise RefusalError(401, "missing_token", "send the header Authorization: Bearer TOKEN")
    return token


GameId = Annotated[str, Path(alias="id", description="The id from creating the game.")]
RulesQuery = Annotated[
    list[str], Query(alias="rules", default_factory=list, description=_models.RULES_WORDS)
]
Token = Annotated[str, Depends(_token)]


def _json(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """An answer that FastAPI need not validate again, since mypy has checked its shape."""
    return Response(to_json(content), status, headers, "application/json")


def add_stateless_routes(app: FastAPI, lobby: Callable[[], Lobby]) -> None:
    @app.get("/v1/board", **described(_models.Board))
    async def get_board(words: RulesQuery) -> Response:
        """The holes, where to draw them, and each colour's camps. It depends on `rules` alone."""
        rules = Rules.parse(",".join(words))
        return _json(board_json(rules.board, rules.camp))

    @app.post("/v1/position", **described(_models.View, 503))
    async def view_position(body: _models.PositionRequest) -> Response:
        """The view of a position after some moves. Nothing is stored."""
        if len(body.moves) > (most := lobby().settings.max_plies):
            raise RefusalError(422, "ply_limit", f"moves is longer than the limit of {most} plies")
        start = body.start()

        def view(checkpoint: Checkpoint) -> _models.View:
            position = start
            for index, move in enumerate(body.moves):
                try:
                    position = position.play(move)
                except SternhalmaError as error:
                    raise library_refusal(error, f"moves.{index}") from None
                checkpoint()
            return view_json(position, checkpoint)

        return _json(await lobby().workers.consult(start, view))

    @app.post("/v1/analysis", **described(_models.Analysis, 503))
    async def analyze(body: _models.AnalysisRequest) -> Response:
        """The engine's best move in a position."""
        most = lobby().settings.max_search_time
        seconds = body.time or min(1.0, most)
        if seconds > most:
            raise RefusalError(422, "search_time_limit", f"time is over the limit of {most:g} s")
        position = Position.from_fen(body.fen)
        if position.winner:
            raise RefusalError(422, "game_over", f"the game is over: {position.winner} has won")
        return _json(await lobby().workers.analyze(position, seconds))


def add_game_routes(app: FastAPI, lobby: Callable[[], Lobby]) -> None:
    @app.post("/v1/games", status_code=201, **described(_models.Game, 503))
    async def create_game(body: _models.GameRequest, request: Request) -> Response:
        """Start a game. The seats that no computer takes are free."""
        room = await lobby().see_through(lobby().create(body.start(), body.computers))
        location = f"{quote(request.scope['path'])}/{room.id}"
        return _json(room.game_json(), 201, {"Location": location})

    @app.get("/v1/games/{id}", **described(_models.Game, 404, 503))
    async def get_game(game_id: GameId) -> Response:
        """The whole game."""
        return _json((await lobby().find(game_id)).game_json())

    @app.post("/v1/games/{id}/moves", **described(_models.State, 404, 409, 503, token="required"))
    async def play_move(game_id: GameId, body: _models.MoveRequest, token: Token) -> Response:
        """Play a move, which is on the disk before it is answered. A retry plays nothing.

        Under play_on, the passes of placed colours that follow are played with it.
        """
        room = await lobby().find(game_id)
        return _json(await lobby().see_through(room.move(body.move, body.version, token)))

    @app.post("/v1/games/{id}/undo", **described(_models.State, 404, 409, 503, token="required"))
    async def undo(game_id: GameId, body: _models.UndoRequest, token: Token) -> Response:
        """Go back to the last turn of a person. The token must hold every seat but computers'."""
        room = await lobby().find(game_id)
        return _json(await lobby().see_through(room.undo(body.version, token)))

    @app.post(
        "/v1/games/{id}/seats/{color}", **described(_models.Claim, 404, 409, 503, token="optional")
    )
    async def claim_seat(game_id: GameId, color: Color, request: Request) -> Response:
        """Take a free seat and get its token. Sent with a token, it adds the seat to that token."""
        token = await _token(request) if "authorization" in request.headers else None
        room = await lobby().find(game_id)
        claim = await lobby().see_through(room.claim(color, token))
        return _json(claim, headers={"Cache-Control": "no-store"})

    @app.get("/v1/games/{id}/seats", **described(_models.Holding, 404, 503, token="required"))
    async def get_own_seats(game_id: GameId, token: Token) -> Response:
        """The seats that the token holds."""
        room = await lobby().find(game_id)
        return _json(_models.Holding(colors=room.seats.held_by(token)))

    @app.get("/v1/games/{id}/record", response_class=PlainTextResponse, **described(None, 404, 503))
    async def get_record(game_id: GameId) -> Response:
        """The game as a `.ccn` record."""
        download = {"Content-Disposition": 'attachment; filename="sternhalma.ccn"'}
        return PlainTextResponse((await lobby().find(game_id)).record(), headers=download)

    @app.websocket("/v1/games/{id}/events")
    async def events(socket: WebSocket, game_id: GameId) -> None:
        try:
            await follow(socket, lobby(), game_id)
        except RefusalError as refusal:
            await refuse(socket, refusal)
