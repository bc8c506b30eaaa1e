"""Positions and paths with holes by name, for commands and the server."""

from collections.abc import Iterable

from sternhalma import board
from sternhalma._native import Position
from sternhalma._values import Color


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
