"""The routes outside games. Their docstrings are the descriptions in the OpenAPI document."""

from collections.abc import Callable
from typing import Annotated

from fastapi import FastAPI, Query, Response
from fastapi.responses import PlainTextResponse
from pydantic_core import to_json
from sqlalchemy import Connection

from sternhalma._errors import SternhalmaError
from sternhalma._native import Position
from sternhalma._values import Rules
from sternhalma._views import Checkpoint, board_json, view_json
from sternhalma.server._http import bodies
from sternhalma.server._http.openapi import described
from sternhalma.server._http.problems import RefusalError, library_refusal
from sternhalma.server._service import metrics, shapes
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._storage import games, outbox, workers

RulesQuery = Annotated[
    list[str], Query(alias="rules", default_factory=list, description=bodies.RULES_WORDS)
]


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
                "finishes_waiting": outbox.waiting(db),
            }

        try:
            found = await store.run(levels, writes=False)
        except RefusalError:
            # The counters matter most during an outage.
            found = {}
        return Response(lobby().services.metrics.text(found), media_type=metrics.MEDIA_TYPE)

    if has_metrics:
        app.get("/metrics", response_class=PlainTextResponse, **described(None))(get_metrics)
