"""The JSON shapes that the server, the board element and the commands share.

The OpenAPI document has them without the suffix `Json`, and takes its descriptions from their
docstrings and annotations.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Annotated, Any, NotRequired, TypedDict, cast

from sternhalma import board
from sternhalma._native import History, Move, Ply, Position
from sternhalma._values import AtLimit, Color, Poll, Rules, Termination, teams_of

if TYPE_CHECKING:
    from sternhalma._search import engine


class MoveJson(TypedDict):
    """A move, and the holes that it touches."""

    move: Annotated[str, "Origin and destination, such as `q1-m7`, or `pass`."]
    path: Annotated[list[str], "Origin and every landing; empty for a pass."]


class PlyJson(MoveJson):
    """A move that was played, with the path that it really took."""

    color: Color


class PositionJson(TypedDict):
    fen: str
    turn: Color
    winner: Annotated[Color | None, "Its team wins too. Under play_on, null until all are placed."]
    places: Annotated[
        list[Color], "Who has finished, the first place first. Without play_on, the winner."
    ]
    pieces: Annotated[dict[Color, list[str]], "Holes by colour, in turn order."]
    teams: NotRequired[Annotated[list[list[Color]], "Only under teams."]]
    finished: NotRequired[Annotated[list[Color], "Under teams, the colours that can only pass."]]


class ViewJson(PositionJson):
    """A position, and its legal moves with their canonical paths."""

    legal_moves: list[MoveJson]


class StandingJson(ViewJson):
    """A game's position with the game's result, and how it would be scored."""

    conceded_by: Annotated[Color | None, "Whose concession ended the game."]
    plies: Annotated[int, "The length of the history."]
    at_limit: Annotated[AtLimit, "Whether a game at its limit has no winner, or is scored."]
    distances: NotRequired[Annotated[dict[Color, int], "Under scoring, the steps still to go."]]
    nearest: NotRequired[Annotated[Color, "Under scoring, who would win if it were scored now."]]


class HistoryJson(TypedDict):
    start: Annotated[str, "The FEN before the first ply."]
    rules: list[str]
    history: list[PlyJson]


class GameViewJson(StandingJson, HistoryJson):
    """A whole game. A room has its own types for these two fields."""

    termination: Termination | None
    max_plies: int | None


class AnalysisJson(MoveJson):
    """The engine's best move."""

    score: Annotated[int, "The lead of the mover or its team, in hundredths of a move."]
    win_in: Annotated[int | None, "Plies to a proven win; negative for a loss."]
    depth: int
    nodes: int
    pv: Annotated[list[str], "The expected line, from the best move on."]


class PlyReviewJson(PlyJson):
    """The engine's opinion of a ply. Scores are in hundredths of a move."""

    best: Annotated[str, "The engine's move, or the one played if as good."]
    best_path: list[str]
    loss: Annotated[int, "How much better `best` is; never negative."]
    lead: Annotated[int, "The mover's lead, given the move that was played."]


class HoleJson(TypedDict):
    """One hole."""

    name: str
    q: Annotated[int, "Axial coordinate; grows to the right."]
    r: Annotated[int, "Axial coordinate; grows down."]
    x: Annotated[float, "For drawing: the centre is 0, neighbours are 1 apart."]
    y: Annotated[float, "For drawing; grows down."]
    corner: Annotated[
        Color | None, "The colour whose corner of the board it is in, whatever the camp."
    ]
    neighbors: list[str]


class CornersJson(TypedDict):
    """Where a colour starts, and where it has to go."""

    home: list[str]
    target: list[str]


class BoardJson(TypedDict):
    """Holes in reading order. On the full star, index is number."""

    holes: list[HoleJson]
    colors: dict[Color, CornersJson]


def _names(holes: tuple[int, ...]) -> list[str]:
    return [board.NAMES[hole] for hole in holes]


def path_text(path: Iterable[int]) -> str:
    """A path as move text."""
    return "-".join(board.NAMES[hole] for hole in path) or "pass"


def legal_paths(position: Position) -> list[tuple[int, ...]]:
    """The canonical path of each legal move, in the order of the moves."""
    return [position.path(move) for move in position.legal_moves()]


@lru_cache(maxsize=16_384)
def move_json(path: tuple[int, ...]) -> MoveJson:
    """The same few thousand paths make up most views, so their objects are shared."""
    return {"move": path_text(path[:1] + path[-1:]), "path": _names(path)}


def ply_json(ply: Ply) -> PlyJson:
    return {"color": ply.color, **move_json(ply.path)}


def finished(position: Position) -> list[Color]:
    """The colours that move no more: those with a place, or partners wholly in their targets."""
    if position.rules.teams:
        return [color for color in position.colors if not position.distance(color)]
    return list(position.places)


def position_json(position: Position) -> PositionJson:
    shown: PositionJson = {
        "fen": position.fen(),
        "turn": position.turn,
        "winner": position.winner,
        "places": list(position.places),
        "pieces": {color: _names(position.pieces(color)) for color in position.colors},
    }
    if position.rules.teams:
        shown["teams"] = list(map(list, teams_of(position)))
        shown["finished"] = finished(position)
    return shown


def view_json(position: Position, poll: Poll, *, ended: bool = False) -> ViewJson:
    """The view. A game that has `ended` offers no moves, even if its position does."""

    def checked_path(move: Move) -> tuple[int, ...]:
        poll()
        return position.path(move)

    # Only `finish_chains` makes paths slow enough to be worth a poll each.
    path = checked_path if position.rules.finish_chains else position.path
    moves = [] if ended else list(map(move_json, map(path, position.legal_moves())))
    return {**position_json(position), "legal_moves": moves}


def standing_json(game: History, poll: Poll) -> StandingJson:
    position = game.position()
    view = cast(StandingJson, view_json(position, poll, ended=game.is_over()))
    view["winner"], view["places"] = game.winner(), list(game.places())
    view["conceded_by"], view["plies"] = game.conceded_by(), len(game)
    view["at_limit"] = game.at_limit()
    if view["at_limit"] == "score":
        view["distances"] = {color: position.distance(color) for color in position.colors}
        view["nearest"] = game.nearest()
    return view


def history_json(start: Position, plies: Iterable[Ply]) -> HistoryJson:
    rules = str(start.rules).replace(",", " ").split()
    return {"start": start.fen(), "rules": rules, "history": list(map(ply_json, plies))}


def _plain(view: ViewJson) -> dict[str, Any]:
    """A copy that a user may change, with text for its colours."""
    import json  # `--help` loads this module, and has to start quickly.

    return cast(dict[str, Any], json.loads(json.dumps(view)))


def position_view(position: Position) -> dict[str, Any]:
    return _plain(view_json(position, lambda: None))


def game_view(game: History) -> dict[str, Any]:
    view: GameViewJson = {
        **standing_json(game, lambda: None),
        "termination": game.termination(),
        "max_plies": game.max_plies(),
        **history_json(game.start(), game.plies()),
    }
    return _plain(view)


def analysis_json(position: Position, result: "engine.SearchResult") -> AnalysisJson:
    return {
        **move_json(position.path(result.move)),
        "score": result.score,
        "win_in": result.win_in,
        "depth": result.depth,
        "nodes": result.nodes,
        "pv": [str(move) for move in result.pv],
    }


def review_json(position: Position, review: "engine.PlyReview") -> PlyReviewJson:
    ply = review.ply
    best = move_json(ply.path if review.best == ply.move else position.path(review.best))
    return {
        **ply_json(ply),
        "best": best["move"],
        "best_path": best["path"],
        "loss": review.loss,
        "lead": review.lead,
    }


def _hole_json(hole: int, holes: tuple[int, ...], corner: Color | None) -> HoleJson:
    (q, r), (x, y) = board.axial(hole), board.xy(hole)
    return {
        "name": board.name(hole),
        "q": q,
        "r": r,
        "x": x,
        "y": y,
        "corner": corner,
        "neighbors": _names(tuple(other for other in board.neighbors(hole) if other in holes)),
    }


@cache
def board_json(shape: str, camp: int) -> BoardJson:
    rules, plain = Rules(board=shape, camp=camp), Rules(board=shape)
    holes = board.holes(rules)
    colors = [color for color in Color if board.home(color, plain)]
    corners = {hole: color for color in colors for hole in board.home(color, plain)}
    return {
        "holes": [_hole_json(hole, holes, corners.get(hole)) for hole in holes],
        "colors": {
            color: {
                "home": _names(board.home(color, rules)),
                "target": _names(board.target(color, rules)),
            }
            for color in colors
        },
    }
