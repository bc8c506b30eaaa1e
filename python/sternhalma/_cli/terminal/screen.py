"""The board as a player needs it, with the name of each hole on it."""

from collections.abc import Collection, Sequence

from rich.text import Text

from sternhalma import board
from sternhalma._drawing.diagram import letter
from sternhalma._drawing.layout import indents
from sternhalma._drawing.svg import LIGHT, PALETTE
from sternhalma._native import Position
from sternhalma._values import Color

_CELL = 4


def style(color: Color) -> str:
    """How a colour's pieces and name are shown."""
    return f"bold {'#000000' if color in LIGHT else '#ffffff'} on {PALETTE[color]}"


def draw(
    position: Position, colored: bool, trail: Sequence[int] = (), marks: Collection[int] = ()
) -> Text:
    """The board. `trail` is the path of the last move, and `marks` are holes to point out."""
    rows: dict[str, Text] = {}
    for hole, indent in indents(position, _CELL).items():
        name = board.NAMES[hole]
        row = rows.setdefault(name[0], Text(" " * indent))
        color = position.color_at(hole)
        if colored:
            cell, look = name, _look(position, hole, hole in trail, hole in marks)
        else:
            cell, look = f"({letter(color)})" if color else "**" if hole in marks else name, ""
        row.append(" ").append(cell.rjust(_CELL - 1), look)
    return Text("\n").join(rows.values())


def _look(position: Position, hole: int, in_trail: bool, marked: bool) -> str:
    if color := position.color_at(hole):
        return style(color) + " underline" * (in_trail or marked)
    if marked:
        return "bold #000000 on #c8c8c8"
    if in_trail:
        return "bold underline"
    claimants = (each for each in position.colors if hole in board.target(each, position.rules))
    return next((PALETTE[each] for each in claimants), "dim")
