"""The library's values as the API's JSON."""

from collections.abc import Callable
from functools import lru_cache

from sternhalma import board
from sternhalma._base import Color
from sternhalma._draw.names import path_text, pieces_by_name
from sternhalma._native import Ply, Position
from sternhalma.server import _models

Checkpoint = Callable[[], None]
"""Called between native calls. It raises to give up the work."""


def _names(holes: tuple[int, ...]) -> list[str]:
    return [board.NAMES[hole] for hole in holes]


@lru_cache(maxsize=16_384)
def move_json(path: tuple[int, ...]) -> _models.Move:
    """The same few thousand paths make up most views, so their objects are shared."""
    return {"move": path_text(path[:1] + path[-1:]), "path": _names(path)}


def ply_json(ply: Ply) -> _models.Ply:
    return {"color": ply.color, **move_json(ply.path)}


def view_json(position: Position, checkpoint: Checkpoint, *, ended: bool = False) -> _models.View:
    """The view. A game that has `ended` offers no moves, even if its position does."""
    moves = []
    for move in () if ended else position.legal_moves():
        checkpoint()
        moves.append(move_json(position.path(move)))
    return {
        "fen": position.fen(),
        "turn": position.turn,
        "winner": position.winner,
        "pieces": pieces_by_name(position),
        "legal_moves": moves,
    }


def _hole_json(hole: int) -> _models.Hole:
    (q, r), (x, y) = board.axial(hole), board.xy(hole)
    return {
        "name": board.name(hole),
        "q": q,
        "r": r,
        "x": x,
        "y": y,
        "corner": board.corner(hole),
        "neighbors": _names(board.neighbors(hole)),
    }


def board_json() -> _models.Board:
    return {
        "holes": [_hole_json(hole) for hole in board.HOLES],
        "colors": {
            color: {"home": _names(board.home(color)), "target": _names(board.target(color))}
            for color in Color
        },
    }
