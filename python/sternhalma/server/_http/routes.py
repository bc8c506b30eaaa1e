"""The routes of games. Their docstrings are the descriptions in the OpenAPI document."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import FastAPI, Path, Query, Request, Response, WebSocket
from fastapi.responses import PlainTextResponse
from fastapi.routing import APIRoute
from pydantic import ValidationError
from pydantic_core import to_json
from sqlalchemy import Connection
from starlette.requests import ClientDisconnect

from sternhalma._errors import SternhalmaError
from sternhalma._native import Position
from sternhalma._values import Color, Rules
from sternhalma._views import Checkpoint, board_json, view_json
from sternhalma.records import dumps
from sternhalma.server._http import bodies
from sternhalma.server._http.access import Digest, bearer_token, given_name, token_digest
from sternhalma.server._http.bodies import MoveRequest
from sternhalma.server._http.problems import RefusalError, described, library_refusal
from sternhalma.server._http.sockets import answer_refusal, follow
from sternhalma.server._model import seats
from sternhalma.server._model.timeline import tagged
from sternhalma.server._service import actions, metrics, shapes
from sternhalma.server._service.actions import ended_as, new_game, read_record
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.room import Room
from sternhalma.server._storage import games, workers

RulesQuery = Annotated[
    list[str], Query(alias="rules", default_factory=list, description=bodies.RULES_WORDS)
]

GameId = Annotated[str, Path(alias="id", description="The id from creating the game.")]

_GAME = "/v1/games/{id}"
_SEAT = f"{_GAME}/seats/{{color}}"
_SECRET = {"Cache-Control": "no-store"}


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


def json_response(
    content: object, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    """An answer that FastAPI need not validate again, since mypy has checked its shape."""
    return Response(to_json(content), status, headers, "application/json")


def add_stateless_routes(app: FastAPI, lobby: Callable[[], Lobby]) -> None:
    @app.get("/v1/board", **described(shapes.Board))
    async def get_board(words: RulesQuery) -> Response:
        """The holes, where to draw them, and each colour's camps. It depends on `rules` alone."""
        rules = Rules.parse(",".join(words))
        return json_response(board_json(rules.board, rules.camp))

    @app.post("/v1/position", **described(shapes.View, 503))
    async def view_position(body: bodies.PositionRequest) -> Response:
        """The view of a position after some moves. Nothing is stored."""
        if len(body.moves) > (most := lobby().settings.max_plies):
            raise RefusalError(422, "ply_limit", f"moves is longer than the limit of {most} plies")
        start = body.start()

        def view(checkpoint: Checkpoint) -> shapes.View:
            position = start
            for index, move in enumerate(body.moves):
                try:
                    position = position.play(move)
                except SternhalmaError as error:
                    raise library_refusal(error, f"moves.{index}") from None
                checkpoint()
            return view_json(position, checkpoint)

        return json_response(await lobby().workers.consult(start, view))

    @app.post("/v1/analysis", **described(shapes.Analysis, 503))
    async def analyze(body: bodies.AnalysisRequest) -> Response:
        """The engine's best move in a position."""
        most = lobby().settings.max_search_time
        seconds = body.time or min(1.0, most)
        if seconds > most:
            raise RefusalError(422, "search_time_limit", f"time is over the limit of {most:g} s")
        position = Position.from_fen(body.fen)
        if position.winner:
            raise RefusalError(422, "game_over", f"the game is over: {position.winner} has won")
        return json_response(await lobby().workers.analyze(position, seconds, body.level))


def add_operator_routes(app: FastAPI, lobby: Callable[[], Lobby], *, has_metrics: bool) -> None:
    @app.get("/healthz", **described(shapes.Health, 503))
    async def get_health() -> Response:
        """Whether a move can be stored."""
        await lobby().check_health()
        return json_response(shapes.Health(status="ok"), headers={"Cache-Control": "no-store"})

    async def get_metrics() -> Response:
        """Figures for Prometheus."""
        store, sockets = lobby().store, lobby().uptime.sockets

        def levels(db: Connection) -> dict[str, int]:
            others = workers.others(db, store.worker)
            return {
                "games_in_play": games.in_play(db),
                "sockets": sockets + sum(others),
                "workers": 1 + len(others),
                "finishes_waiting": workers.waiting(db),
            }

        try:
            found = await store.run(levels, writes=False)
        except RefusalError:
            # The counters matter most during an outage.
            found = {}
        return Response(lobby().services.metrics.text(found), media_type=metrics.MEDIA_TYPE)

    if has_metrics:
        app.get("/metrics", response_class=PlainTextResponse, **described(None))(get_metrics)


def _holding(room: Room, digest: str) -> shapes.Holding:
    colors, former = seats.holding(room.saved.seating, digest)
    return {"colors": colors, "former": former} if former else {"colors": colors}


def _claim_response(room: Room, token: str) -> Response:
    claim: shapes.Claim = {"token": token, **_holding(room, seats.token_hash(token))}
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
        token = (own or seats.new_secret()) if is_new else bearer_token(request)
        room = await lobby().find(game_id)
        name = given_name(request) or (body.name if body else None)
        await actions.claim(room, seats.token_hash(token), color, name, is_new=is_new)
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
        token = (body and body.token) or seats.new_secret()
        room = await actions.replace_token(lobby(), game_id, digest, seats.token_hash(token))
        return _claim_response(room, token)

    @app.post(f"{_GAME}/handover", **described(shapes.Handover, 404, 503, token="required"))
    async def hand_over(game_id: GameId, request: Request) -> Response:
        """Get a code that brings the token to another device. It works once, for five minutes."""
        token = bearer_token(request)
        code = await actions.hand_over(await lobby().find(game_id), token)
        handover = shapes.Handover(code=code, expires_in=seats.HANDOVER_SECONDS)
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
