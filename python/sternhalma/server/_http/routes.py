"""The routes. Their docstrings are the descriptions in the OpenAPI document."""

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
from starlette.requests import ClientDisconnect

from sternhalma._values import Color, Rules
from sternhalma._views import AnalysisJson, BoardJson, ViewJson, board_json
from sternhalma.records import dumps
from sternhalma.server._http import bodies
from sternhalma.server._http.access import (
    Digest,
    bearer_token,
    given_name,
    given_user,
    token_digest,
)
from sternhalma.server._http.problems import described
from sternhalma.server._http.sockets import follow
from sternhalma.server._model import seats, shapes
from sternhalma.server._model.referee import HANDOVER_SECONDS, Change, new_secret, token_hash
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._model.timeline import read_record, tagged, view_after
from sternhalma.server._service import actions
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.room import Room

RulesQuery = Annotated[
    list[str], Query(alias="rules", default_factory=list, description=bodies.RULES_WORDS)
]
GameId = Annotated[str, Path(alias="id", description="The id from creating the game.")]

_GAME = "/v1/games/{id}"
_SEAT = f"{_GAME}/seats/{{color}}"
_NO_STORE = {"Cache-Control": "no-store"}
_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class _MoveRoute(APIRoute):
    """Hands a well-formed move straight to its endpoint, and leaves any other to FastAPI.

    FastAPI's solving of the parameters would add half to the app's processor time for a move:
    410 µs in place of 270, with the database in memory.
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
                    body = bodies.MoveRequest.model_validate_json(await request.body())
            if body is None:
                return await handle_in_full(request)
            digest = await token_digest(request)
            response: Response = await self.endpoint(request.path_params["id"], body, digest)
            return response

        return handle


def _json(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """An answer that FastAPI need not validate again, since mypy has checked its shape."""
    return Response(to_json(content), status, headers, "application/json")


def _claim_response(room: Room, token: str, request: Request) -> Response:
    digest = seats.acting_as(room.saved.seating, token_hash(token), given_user(request))
    claim: shapes.Claim = {"token": token, **shapes.holding_json(room.saved, digest)}
    return _json(claim, headers=_NO_STORE)


def _state_response(room: Room) -> Response:
    return Response(room.state_text(), media_type="application/json")


def add_routes_outside_games(app: FastAPI, lobby: Callable[[], Lobby], *, metrics: bool) -> None:
    @app.get("/v1/board", **described(BoardJson))
    async def get_board(words: RulesQuery) -> Response:
        """The holes, where to draw them, and each colour's camps. It depends on `rules` alone.

        A smaller board has only its own holes, under their usual names and coordinates, and only
        the colours that it can seat.
        """
        rules = Rules.parse(",".join(words))
        return _json(board_json(rules.board, rules.camp))

    @app.post("/v1/position", **described(ViewJson, 503))
    async def view_position(body: bodies.PositionRequest) -> Response:
        """The view of a position after exactly these moves, passes included. Nothing is stored."""
        if len(body.moves) > (limit := lobby().settings.max_plies):
            raise RefusalError("ply_limit", f"moves is longer than the limit of {limit} plies")
        start = body.start()
        return _json(await lobby().pools.run_rules(start, partial(view_after, start, body.moves)))

    @app.post("/v1/analysis", **described(AnalysisJson, 503))
    async def analyze(body: bodies.AnalysisRequest) -> Response:
        """The engine's best move in a position."""
        return _json(await lobby().pools.analyze(body.fen, body.time, body.level, body.plies_left))

    @app.get("/healthz", **described(shapes.Health, 503))
    async def get_health() -> Response:
        """Whether a move can be stored. It writes one, and removes it in the same transaction."""
        await lobby().check_health()
        return _json(shapes.Health(status="ok"), headers=_NO_STORE)

    async def get_metrics() -> Response:
        """Figures for Prometheus."""
        return Response(await lobby().metrics_text(), media_type=_METRICS_TYPE)

    if metrics:
        app.get("/metrics", response_class=PlainTextResponse, **described(None))(get_metrics)


def add_game_routes(app: FastAPI, lobby: Callable[[], Lobby]) -> None:
    changes_state = described(shapes.State, 404, 409, 503, token="required")

    async def play_move(game_id: GameId, body: bodies.MoveRequest, digest: Digest) -> Response:
        """Play a move, which is on the disk before it is answered. A retry plays nothing.

        Under play_on or teams, the passes of finished colours that follow are played with it.
        """
        room = await lobby().find(game_id)
        await actions.move(room, digest, body.move, body.version)
        return _state_response(room)

    add_route = partial(app.router.add_api_route, route_class_override=_MoveRoute)
    add_route(f"{_GAME}/moves", play_move, methods=["POST"], **changes_state)
    # Routes are tried in order, so this one goes first.
    app.router.routes.insert(0, app.router.routes.pop())

    @app.post("/v1/games", status_code=201, **described(shapes.Game, 503))
    async def create_game(body: bodies.GameRequest, request: Request) -> Response:
        """Start a game. The seats that no computer takes are free."""
        agents, limit = lobby().settings.agents, lobby().settings.max_plies
        if body.max_plies and body.max_plies > limit:
            raise RefusalError("ply_limit", f"max_plies is over the limit of {limit} plies")
        taken = {color: seats.computer(choice, agents) for color, choice in body.computers.items()}
        record = None
        if body.record is not None:
            record = await lobby().pools.run_slow(partial(read_record, body.record))
        start = body.start(record.start if record else None)
        options = body.terms(record), body.metadata_text(), body.moves or (), body.max_plies
        game = await actions.new_game(lobby().services, start, taken, *options, record=record)
        room = await lobby().create(*game)
        location = f"{quote(request.scope['path'])}/{room.id}"
        return _json(room.game_json(), 201, {"Location": location})

    @app.get(_GAME, **described(shapes.Game, 404, 503))
    async def get_game(game_id: GameId) -> Response:
        """The whole game."""
        return _json((await lobby().current(game_id)).game_json())

    @app.post(f"{_GAME}/undo", **changes_state)
    async def undo(game_id: GameId, body: bodies.UndoRequest, digest: Digest) -> Response:
        """Go back to the last turn of a person. The token must hold every seat but computers'.

        No seat may have a `departure`, other than that token's own `withdrawal`. It gives no time
        back and takes away the move's increment, so it is refused if that would leave no time.
        """
        room = await lobby().find(game_id)
        await actions.undo(room, digest, body.version)
        return _state_response(room)

    @app.post(f"{_GAME}/abort", **changes_state)
    async def abort(game_id: GameId, digest: Digest) -> Response:
        """Call off a game in which some person has not yet moved. Nobody wins."""
        room = await lobby().find(game_id)
        await room.apply(Change.abort, digest)
        return _state_response(room)

    @app.post(_SEAT, **described(shapes.Claim, 404, 409, 503, token="optional"))
    async def claim_seat(
        game_id: GameId, color: Color, request: Request, body: bodies.ClaimRequest | None = None
    ) -> Response:
        """Take a free seat and get its token.

        With a token in the header, it adds the seat to that token, renames it, or takes it back
        from a computer that got it through `patience`. A free seat that 32 people have played is
        refused, and so is a new holder or name after the end of the game. A login that claims
        without a token gets a new one for all its seats.
        """
        # A site's own login may use this header too, with another scheme.
        header = request.headers.get("authorization")
        is_new = header is None or bool(
            lobby().settings.authorize and not header.lower().startswith("bearer")
        )
        own = body.token if body else None
        if own and not is_new:
            detail = "token: send a new one in the body, or one that holds a seat in the header"
            raise RefusalError("invalid_request", detail)
        token = own or bearer_token(request) or new_secret()
        digest = token_hash(token) if is_new else await token_digest(request)
        room = await lobby().find(game_id)
        name = given_name(request) or (body.name if body else None)
        if (user := given_user(request)) is None:
            await room.apply(Change.claim, digest, color, name, is_new=is_new)
        else:
            await room.apply(Change.claim_as, user, digest, color, name, is_new=is_new)
            if is_new:
                # The login's old token goes from the games that a rematch links, too.
                await actions.replace_token(lobby(), room, seats.NO_TOKEN, digest, user)
        return _claim_response(room, token, request)

    @app.delete(_SEAT, **described(shapes.State, 404, 503, token="required"))
    async def free_seat(game_id: GameId, color: Color, digest: Digest) -> Response:
        """Give up one's own seat, for anyone to claim. Its clock does not stop."""
        room = await lobby().find(game_id)
        await room.apply(Change.free, digest, color)
        return _state_response(room)

    @app.post(f"{_SEAT}/resign", **described(shapes.State, 404, 503, token="required"))
    async def resign(game_id: GameId, color: Color, digest: Digest) -> Response:
        """Of two players or teams the other wins. Of more, a computer of level 3 takes the seat.

        It also takes a seat whose partner is still a person. If no person is left, the game is
        aborted instead.
        """
        room = await lobby().find(game_id)
        await room.apply(Change.resign, digest, color)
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
        await room.apply(Change.seat_computer, digest, color, computer)
        return _state_response(room)

    @app.get(f"{_GAME}/seats", **described(shapes.Holding, 404, 503, token="required"))
    async def get_own_seats(game_id: GameId, digest: Digest) -> Response:
        """The seats that the token, or the login, holds."""
        room = await lobby().current(game_id)
        seats.check_is_seated(room.saved.seating, digest)
        return _json(shapes.holding_json(room.saved, digest))

    @app.post(f"{_GAME}/token", **described(shapes.Claim, 404, 503, token="required"))
    async def replace_token(
        game_id: GameId, digest: Digest, request: Request, body: bodies.TokenRequest | None = None
    ) -> Response:
        """Get a new token for one's seats. The old one and its code are then void.

        This holds in the game's rematches too, and in the games of which it is one.
        """
        token = (body and body.token) or new_secret()
        room = await lobby().find(game_id)
        await actions.replace_token(lobby(), room, digest, token_hash(token), given_user(request))
        return _claim_response(room, token, request)

    @app.post(f"{_GAME}/handover", **described(shapes.Handover, 404, 503, token="required"))
    async def hand_over(game_id: GameId, digest: Digest, request: Request) -> Response:
        """Get a code that brings the token to another device. It works once, for five minutes."""
        token = bearer_token(request) or new_secret()
        code = await (await lobby().find(game_id)).apply(Change.hand_over, digest, token)
        handover = shapes.Handover(code=code, expires_in=HANDOVER_SECONDS)
        return _json(handover, headers=_NO_STORE)

    @app.post(f"{_GAME}/redeem", **described(shapes.Claim, 404, 503))
    async def redeem(game_id: GameId, body: bodies.RedeemRequest, request: Request) -> Response:
        """Exchange a handover's code for its token."""
        room = await lobby().find(game_id)
        token = await room.apply(Change.redeem, body.code, given_user(request))
        return _claim_response(room, token, request)

    @app.post(f"{_GAME}/rematch", **described(shapes.Game, 404, 409, 503, token="required"))
    async def rematch(game_id: GameId, digest: Digest, request: Request) -> Response:
        """After the end, one new game for all who ask. The seats rotate, and the tokens stay.

        A person whose seat went to a computer has it back, while a freed seat stays free. Anyone
        who has held a seat may ask; of the tokens that freed one, the last 64 are remembered.
        """
        room = await lobby().current(game_id)
        rematch = await actions.rematch(lobby(), room, digest, given_user(request))
        return _json(rematch.game_json())

    @app.get(f"{_GAME}/review", **described(shapes.Review, 404, 409, 503))
    async def review(game_id: GameId) -> Response:
        """After the end, the engine's best move for each ply, and the loss against it.

        It queues like an analysis, and its plies share the time of one. If it overruns that by
        `max_work_time`, it is refused. Requests for the same review share one search.
        """
        return _json(await actions.review(await lobby().current(game_id)))

    @app.get(f"{_GAME}/record", response_class=PlainTextResponse, **described(None, 404, 503))
    async def get_record(game_id: GameId) -> Response:
        """The game as a `.ccn` record. A seat that no person has played is named for its holder."""
        room = await lobby().current(game_id)
        download = {"Content-Disposition": 'attachment; filename="sternhalma.ccn"'}
        return PlainTextResponse(dumps([tagged(room.saved, room.snapshot.game)]), headers=download)

    @app.websocket(f"{_GAME}/events")
    async def events(socket: WebSocket, game_id: GameId) -> None:
        await follow(socket, lobby(), game_id)
