"""A position as SVG."""

from collections.abc import Iterable, Sequence

from sternhalma import board
from sternhalma._base import Color, HoleLike, pickled_in, whole_number
from sternhalma._draw.diagram import letter, status
from sternhalma._native import Position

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
_WIDTH, _HEIGHT = 450, 490


@pickled_in("sternhalma._svg")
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


def document(body: Iterable[str], title: str, size: int | None = None) -> Svg:
    """The empty board with `body` on top. `title` must already be safe as XML text."""
    width = _WIDTH if size is None else whole_number("size", size, 1, 100_000)
    left, top = -_WIDTH // 2 - 8, -_HEIGHT // 2
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {_WIDTH} {_HEIGHT}" '
        f'width="{width}" height="{round(width * _HEIGHT / _WIDTH)}" role="img" '
        f'font-family="sans-serif" text-anchor="middle"><title>{title}</title>'
        f'<rect x="{left}" y="{top}" width="{_WIDTH}" height="{_HEIGHT}" rx="14" fill="{PAPER}"/>'
        f"{''.join(_empty_board())}{''.join(body)}</svg>"
    )


def draw(
    position: Position,
    path: Sequence[int] = (),
    marks: Iterable[HoleLike] = (),
    size: int | None = None,
) -> Svg:
    """The position, with `path` drawn as it is given and a ring on each of `marks`."""
    pieces = [piece(color, hole) for color in position.colors for hole in position.pieces(color)]
    rings = [_circle(hole, 12.5, f'class="mark" fill="none" stroke="{INK}"') for hole in marks]
    return document([*pieces, *rings, _arrow(path)], f"Chinese Checkers, {status(position)}", size)


def points(holes: Iterable[HoleLike]) -> str:
    """The centres of holes, as the `points` of a polygon or polyline."""
    return " ".join("{},{}".format(*point(hole)) for hole in holes)


def _circle(hole: HoleLike, radius: float, style: str, inner: str = "") -> str:
    x, y = point(hole)
    return f'<circle cx="{x}" cy="{y}" r="{radius}" {style}>{inner}</circle>'


def _empty_board() -> Iterable[str]:
    def shape(holes: Iterable[HoleLike], color: str, width: int, opacity: float = 1) -> str:
        return (
            f'<polygon points="{points(holes)}" fill="{color}" stroke="{color}" '
            f'stroke-width="{width}" stroke-linejoin="round" opacity="{opacity}"/>'
        )

    for tips in ("a1", "m13", "m1"), ("q1", "e1", "e13"):
        yield shape(tips, "#ead9b5", 36)
    for sixths, color in enumerate(Color):
        corner = [board.rotate(hole, sixths) for hole in ("a1", "d1", "d4")]
        yield shape(corner, PALETTE[color], 26, 0.25)
    for hole, name in enumerate(board.NAMES):
        yield _circle(hole, 5, f'fill="{HOLE}"', f"<title>{name}</title>")
        if name[1:] == "1":
            y = round(point(hole)[1] + 4, 1)
            yield f'<text x="-215" y="{y}" font-size="12" fill="#756a58">{name[0]}</text>'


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
