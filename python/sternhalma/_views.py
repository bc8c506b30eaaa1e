"""Boards, positions and moves as the JSON that the HTTP API sends and the board element takes."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import TypedDict

from sternhalma import board
from sternhalma._native import Move, Ply, Position
from sternhalma._values import Color, Rules

Checkpoint = Callable[[], None]
"""Called between native calls. It raises to give up the work."""


class MoveJson(TypedDict):
    move: str
    path: list[str]


class PlyJson(MoveJson):
    color: Color


class ViewJson(TypedDict):
    fen: str
    turn: Color
    winner: Color | None
    places: list[Color]
    pieces: dict[Color, list[str]]
    legal_moves: list[MoveJson]


class HoleJson(TypedDict):
    name: str
    q: int
    r: int
    x: float
    y: float
    corner: Color | None
    neighbors: list[str]


class CampsJson(TypedDict):
    home: list[str]
    target: list[str]


class BoardJson(TypedDict):
    holes: list[HoleJson]
    colors: dict[Color, CampsJson]


def _names(holes: tuple[int, ...]) -> list[str]:
    return [board.NAMES[hole] for hole in holes]


@lru_cache(maxsize=16_384)
def move_json(path: tuple[int, ...]) -> MoveJson:
    """The same few thousand paths make up most views, so their objects are shared."""
    return {"move": path_text(path[:1] + path[-1:]), "path": _names(path)}


def ply_json(ply: Ply) -> PlyJson:
    return {"color": ply.color, **move_json(ply.path)}


def view_json(position: Position, checkpoint: Checkpoint, *, ended: bool = False) -> ViewJson:
    """The view. A game that has `ended` offers no moves, even if its position does."""

    def checked_path(move: Move) -> tuple[int, ...]:
        checkpoint()
        return position.path(move)

    # Under other rules, a checkpoint would take as long as a path does.
    path = checked_path if position.rules.finish_chains else position.path
    moves = [] if ended else list(map(move_json, map(path, position.legal_moves())))
    return {
        "fen": position.fen(),
        "turn": position.turn,
        "winner": position.winner,
        "places": list(position.places),
        "pieces": pieces_by_name(position),
        "legal_moves": moves,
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


def path_text(path: Iterable[int]) -> str:
    """A path as move text."""
    return "-".join(board.NAMES[hole] for hole in path) or "pass"


def legal_paths(position: Position) -> list[tuple[int, ...]]:
    """The canonical path of each legal move, in the order of the moves."""
    return [position.path(move) for move in position.legal_moves()]


def pieces_by_name(position: Position) -> dict[Color, list[str]]:
    """The holes of each colour."""
    return {
        color: [board.NAMES[hole] for hole in position.pieces(color)] for color in position.colors
    }
