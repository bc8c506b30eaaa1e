"""A position as SVG."""

import math
from collections.abc import Iterable, Sequence
from itertools import count
from textwrap import wrap
from typing import NamedTuple

from sternhalma import board
from sternhalma._drawing.diagram import letter, status
from sternhalma._drawing.layout import Layout, layout_of, ranking
from sternhalma._native import Position, whole_number
from sternhalma._pickling import pickled_in
from sternhalma._values import Color, HoleLike

SPACING = 30
PALETTE = {
    Color.RED: "#d1352b",
    Color.YELLOW: "#f0c020",
    Color.GREEN: "#238a4d",
    Color.BLUE: "#2563c9",
    Color.PURPLE: "#8347b5",
    Color.ORANGE: "#f08a24",
}
PAPER, HOLE, INK = "#fbf7ee", "#a8936b", "#2b2620"
LIGHT = (Color.YELLOW, Color.ORANGE)
"""The colours that need dark letters."""
_FULL_HEIGHT = 490


class _Frame(NamedTuple):
    """The view box, which is cut to the board, so that a small board is drawn larger."""

    left: int
    top: int
    width: int
    height: int

    def in_corner(self, content: str) -> str:
        """`content`, laid out for the full star, at the same size and as near the right edge."""
        if (self.width, self.height) == (450, _FULL_HEIGHT):
            return content
        scale = self.height / _FULL_HEIGHT
        shift = self.left + self.width - 217 * scale
        return f'<g transform="translate({shift:.1f} 0) scale({scale:.3f})">{content}</g>'


@pickled_in("sternhalma")
class Svg(str):
    """SVG text that a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def point(hole: HoleLike) -> tuple[float, float]:
    """The centre of a hole in the drawing."""
    x, y = board.xy(hole)
    return round(x * SPACING, 1), round(y * SPACING, 1)


def piece(color: Color, hole: HoleLike | None = None) -> str:
    """A piece, on `hole` or at the origin. Its letter tells it apart without its hue."""
    x, y = (0, 0) if hole is None else point(hole)
    ink = INK if color in LIGHT else "#fff"
    return (
        f'<g class="piece {color}" transform="translate({x} {y})">'
        f'<circle r="11.5" fill="{PALETTE[color]}" stroke="{INK}" stroke-opacity=".55"/>'
        f'<text y="4.2" font-size="12" font-weight="bold" fill="{ink}">{letter(color)}</text></g>'
    )


def caption(layout: Layout, text: str) -> str:
    """Words in the bottom right corner. `text` must already be safe as XML text."""
    # A team's result would reach the board's tip on one line.
    lines = wrap(text, 24) if len(text) > 30 else [text]
    return _frame(layout).in_corner(
        "".join(
            f'<text x="205" y="{y}" font-size="13" text-anchor="end" fill="{INK}">{line}</text>'
            for y, line in zip(count(248 - 16 * len(lines), 16), lines)
        )
    )


def place_label(layout: Layout, place: int, color: Color) -> str:
    """A colour's line in the list of places, which stands in the top right corner."""
    y = -240 + 16 * place
    return _frame(layout).in_corner(
        f'<g class="place"><circle cx="136" cy="{y - 4}" r="5" fill="{PALETTE[color]}"/>'
        f'<text x="145" y="{y}" font-size="12" text-anchor="start" fill="{INK}">'
        f"{place}. {color}</text></g>"
    )


def document(layout: Layout, body: Iterable[str], title: str, size: int | None = None) -> Svg:
    """The empty board with `body` on top. `title` must already be safe as XML text."""
    left, top, width, height = _frame(layout)
    size = round(width * _FULL_HEIGHT / height) if size is None else size
    size = whole_number("size", size, 1, 100_000)
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {width} {height}" '
        f'width="{size}" height="{round(size * height / width)}" role="img" '
        f'font-family="sans-serif" text-anchor="middle"><title>{title}</title>'
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" rx="14" fill="{PAPER}"/>'
        f"{''.join(_empty_board(layout))}{''.join(body)}</svg>"
    )


def draw(
    position: Position,
    path: Sequence[int] = (),
    marks: Iterable[HoleLike] = (),
    size: int | None = None,
    places: tuple[Color, ...] = (),
) -> Svg:
    """The position, with `path` drawn as it is given and a ring on each of `marks`."""
    pieces = [piece(color, hole) for color in position.colors for hole in position.pieces(color)]
    rings = [_circle(hole, 12.5, f'class="mark" fill="none" stroke="{INK}"') for hole in marks]
    layout, title = layout_of(position), f"Chinese Checkers, {status(position)}"
    labels = [place_label(layout, *entry) for entry in enumerate(ranking(position, places), 1)]
    return document(layout, [*pieces, *rings, _arrow(path), *labels], title, size)


def points(holes: Iterable[HoleLike]) -> str:
    """The centres of holes, as the `points` of a polygon or polyline."""
    return " ".join("{},{}".format(*point(hole)) for hole in holes)


def _circle(hole: HoleLike, radius: float, style: str, inner: str = "") -> str:
    x, y = point(hole)
    return f'<circle cx="{x}" cy="{y}" r="{radius}" {style}>{inner}</circle>'


def _frame(layout: Layout) -> _Frame:
    across = round(SPACING * layout.corner_rows * (1.5 if layout.is_star else 1)) + 45
    down = round(-point(layout.holes[0])[1]) + 37
    return _Frame(-across - 8, -down, 2 * across, 2 * down)


def _empty_board(layout: Layout) -> Iterable[str]:
    def shape(holes: Iterable[HoleLike], color: str, width: int, opacity: float = 1) -> str:
        return (
            f'<polygon points="{points(holes)}" fill="{color}" stroke="{color}" '
            f'stroke-width="{width}" stroke-linejoin="round" opacity="{opacity}"/>'
        )

    for outline in _outlines(layout):
        yield shape(outline, "#ead9b5", 36)
    for color, camp in layout.camps:
        if len(camp) == 1:
            yield _circle(camp[0], 13, f'fill="{PALETTE[color]}" opacity="0.25"')
        else:
            yield shape(_triangle(color, camp), PALETTE[color], 26, 0.25)
    x, row = _frame(layout).left + 18, ""
    for hole in layout.holes:
        name = board.NAMES[hole]
        yield _circle(hole, 5, f'fill="{HOLE}"', f"<title>{name}</title>")
        if name[0] != row:
            y, row = round(point(hole)[1] + 4, 1), name[0]
            yield f'<text x="{x}" y="{y}" font-size="12" fill="#756a58">{row}</text>'


def _outlines(layout: Layout) -> list[list[int]]:
    """A star is two triangles, and a diamond has its tips and the ends of the middle row."""
    top, centre, rows = layout.holes[0], board.number("i5"), layout.corner_rows
    if layout.is_star:
        return [[board.rotate(top, turn) for turn in turns] for turns in ((0, 2, 4), (3, 5, 1))]
    return [[top, centre + rows, layout.holes[-1], centre - rows]]


def _triangle(color: Color, camp: Sequence[int]) -> list[int]:
    """A camp's tip and the ends of its last row, which are easy to find once it is on top."""
    sixths = list(Color).index(color)
    on_top = sorted(board.rotate(hole, -sixths) for hole in camp)
    rows = math.isqrt(2 * len(camp))
    return [board.rotate(on_top[index], sixths) for index in (0, -rows, -1)]


def _arrow(path: Sequence[int]) -> str:
    if not path:
        return ""
    dots = [_circle(hole, 4, f'fill="{INK}"') for hole in path[1:-1]]
    (x0, y0), (x1, y1) = point(path[-2]), point(path[-1])
    length = board.distance(path[-2], path[-1]) * SPACING
    dx, dy = (x1 - x0) / length, (y1 - y0) / length
    return (
        f'<g class="path" opacity=".8"><polyline points="{points(path)}" fill="none" '
        f'stroke="{INK}" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/>'
        f'{"".join(dots)}<path d="M5 0L-8 6.5V-6.5Z" fill="{INK}" '
        f'transform="matrix({dx:.3f} {dy:.3f} {-dy:.3f} {dx:.3f} {x1} {y1})"/></g>'
    )
