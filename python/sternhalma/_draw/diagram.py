"""A position as a labelled text diagram."""

from collections.abc import Callable

from sternhalma import board
from sternhalma._base import Color
from sternhalma._native import Position


def status(position: Position) -> str:
    """Who has won, or who is to move."""
    return f"{position.winner} has won" if position.winner else f"{position.turn} to move"


def letter(color: Color | None) -> str:
    """A colour's FEN letter, or a dot for an empty hole."""
    return color[0].upper() if color else "."


def rows(symbol: Callable[[int], str]) -> list[str]:
    """The 17 rows, each with its letter, and with `symbol(hole)` for each hole."""
    lines: dict[str, str] = {}
    for hole, name in enumerate(board.NAMES):
        if name[0] not in lines:
            lines[name[0]] = name[0] + " " * (13 + round(2 * board.xy(hole)[0]))
        lines[name[0]] += " " + symbol(hole)
    return list(lines.values())


def diagram(position: Position, caption: str | None = None) -> str:
    """The board, and under it `caption` or else the status, with any house rules."""
    rules = f" ({position.rules})" if str(position.rules) else ""
    lines = rows(lambda hole: letter(position.color_at(hole)))
    return "\n".join([*lines, (caption or status(position)) + rules])
