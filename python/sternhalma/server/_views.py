"""The library's values as the API's JSON."""

from collections.abc import Callable
from functools import cache, lru_cache

from sternhalma import board
from sternhalma._base import Color, Rules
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
        "places": list(position.places),
        "pieces": pieces_by_name(position),
        "legal_moves": moves,
    }


def _hole_json(hole: int, holes: tuple[int, ...], corner: Color | None) -> _models.Hole:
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
def board_json(shape: str, camp: int) -> _models.Board:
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
