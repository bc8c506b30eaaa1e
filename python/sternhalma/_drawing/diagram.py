"""A position as a labelled text diagram."""

from sternhalma import board
from sternhalma._drawing.layout import indents, ranking
from sternhalma._native import History, Position
from sternhalma._values import Color


def status(position: Position) -> str:
    """Who has won, or who is to move."""
    return History(position, None, "truncate").status()


def places_text(position: Position, places: tuple[Color, ...] = ()) -> str:
    """The places taken under `play_on`, or nothing."""
    taken = [f"{place}. {color}" for place, color in enumerate(ranking(position, places), 1)]
    return f"places: {', '.join(taken)}" if taken else ""


def letter(color: Color | None) -> str:
    """A colour's FEN letter, or a dot for an empty hole."""
    return color[0].upper() if color else "."


def diagram(position: Position, caption: str | None = None, places: tuple[Color, ...] = ()) -> str:
    """The board, and under it `caption` or else the status, with any rules and places."""
    rows: dict[str, str] = {}
    for hole, indent in indents(position, 2).items():
        name = board.NAMES[hole]
        row = rows.get(name[0]) or name[0] + " " * (1 + indent)
        rows[name[0]] = f"{row} {letter(position.color_at(hole))}"
    rules = f" ({position.rules})" if str(position.rules) else ""
    footer = (caption or status(position)) + rules, places_text(position, places)
    return "\n".join([*rows.values(), *filter(None, footer)])
