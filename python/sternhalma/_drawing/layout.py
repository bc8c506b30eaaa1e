"""What every picture needs to know of a board and its camps."""

from functools import cache
from typing import NamedTuple

from sternhalma import board
from sternhalma._native import Position
from sternhalma._values import Color, Rules

_CORNERS = tuple(Color)


class Layout(NamedTuple):
    """A board as it is drawn."""

    holes: tuple[int, ...]
    corner_rows: int
    is_star: bool
    camps: tuple[tuple[Color, tuple[int, ...]], ...]
    """The camps to tint, each with the colour whose home it is."""


def layout_of(position: Position) -> Layout:
    """The board of a position."""
    return _layout(position.rules, position.colors)


def indents(position: Position, cell: int) -> dict[int, int]:
    """Each hole's column in a text whose holes are `cell` apart. The leftmost is at 0."""
    holes = layout_of(position).holes
    left = min(board.xy(hole)[0] for hole in holes)
    return {hole: round(cell * (board.xy(hole)[0] - left)) for hole in holes}


def ranking(position: Position, places: tuple[Color, ...] = ()) -> tuple[Color, ...]:
    """The places to show: a game's, or else the position's. Without `play_on` there are none."""
    return (places or position.places) if position.rules.play_on else ()


@cache
def _layout(rules: Rules, seated: tuple[Color, ...]) -> Layout:
    holes, is_star = board.holes(rules), rules.board.startswith("star")
    # Camps that outgrow their corners overlap, so those that nobody uses are left out.
    shows_all = is_star and rules.camp <= Rules(board=rules.board).camp
    camps = tuple(
        (color, board.home(color, rules))
        for index, color in enumerate(_CORNERS)
        if shows_all or color in seated or _CORNERS[index - 3] in seated
    )
    return Layout(holes, board.distance(holes[0], "i5") // 2, is_star, camps)
