"""Positions as text and as SVG. `Position.svg` and `str(position)` load this on first use."""

from collections.abc import Iterable, Sequence

from sternhalma._drawing.diagram import diagram as position_text
from sternhalma._drawing.svg import draw
from sternhalma._errors import SetupError
from sternhalma._native import Position, brief
from sternhalma._values import HoleLike

# The native `Position` calls these by name.
__all__ = ["position_svg", "position_text"]


def position_svg(
    position: Position, path: Sequence[int], marks: Iterable[HoleLike] | None, size: int | None
) -> str:
    """The board as SVG, with `path` drawn on it and a ring on each of `marks`."""
    if isinstance(marks, str) or not isinstance(marks, Iterable | None):
        raise SetupError(f"marks must be a list of holes, not {brief(marks)}")
    return draw(position, path, () if marks is None else marks, size)
