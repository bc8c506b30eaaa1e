"""A position as a labelled text diagram."""

from sternhalma import board
from sternhalma._base import Color
from sternhalma._native import Position


def status(position: Position) -> str:
    """Who has won, or who is to move."""
    return f"{position.winner} has won" if position.winner else f"{position.turn} to move"


def letter(color: Color | None) -> str:
    """A colour's FEN letter, or a dot for an empty hole."""
    return color[0].upper() if color else "."


def diagram(position: Position, caption: str | None = None) -> str:
    """The board, and under it `caption` or else the status, with any house rules."""
    rows: dict[str, str] = {}
    for hole, name in enumerate(board.NAMES):
        row = rows.get(name[0]) or name[0] + " " * (13 + round(2 * board.xy(hole)[0]))
        rows[name[0]] = f"{row} {letter(position.color_at(hole))}"
    rules = f" ({position.rules})" if str(position.rules) else ""
    return "\n".join([*rows.values(), (caption or status(position)) + rules])
