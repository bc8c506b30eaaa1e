"""Positions as text and as SVG. The drawing code loads on first use."""

from collections.abc import Iterable

from sternhalma._errors import SetupError
from sternhalma._native import Position, brief
from sternhalma._values import HoleLike, MoveLike


def _svg(
    self: Position,
    move: MoveLike | None = None,
    *,
    marks: Iterable[HoleLike] | None = None,
    size: int | None = None,
) -> str:
    """The board as SVG, with the path of `move` drawn on it and a ring on each of `marks`."""
    from sternhalma._drawing.svg import draw

    path = () if move is None else self._ply(move).path
    if isinstance(marks, str) or not isinstance(marks, Iterable | None):
        raise SetupError(f"marks must be a list of holes, not {brief(marks)}")
    return draw(self, path, () if marks is None else marks, size)


def _text(self: Position) -> str:
    from sternhalma._drawing.diagram import diagram

    return diagram(self)


def attach_to_position() -> None:
    """Give `Position` the methods that draw it, of which the Rust knows nothing."""
    for name, method in ("svg", _svg), ("_repr_svg_", lambda self: _svg(self)), ("__str__", _text):
        method.__name__, method.__qualname__ = name, f"Position.{name}"
        setattr(Position, name, method)
