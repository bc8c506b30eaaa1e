"""A whole game as an animated SVG, with no script."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from numbers import Real
from xml.sax.saxutils import escape

from sternhalma._drawing import svg
from sternhalma._drawing.layout import Layout, layout_of
from sternhalma._errors import SetupError
from sternhalma._native import Ply, Position, brief
from sternhalma._text import plain_name
from sternhalma._values import Color, teams_of

# Times are in plies. The start and the end are held, and a piece rests between moves.
_OPENING, _CLOSING, _MOVING = 1, 4, 0.7

_Track = list[tuple[float, int]]
"""The holes that one piece touches, each with its time."""


def animate(
    start: Position,
    history: Sequence[Ply],
    tags: Mapping[str, str],
    status: str,
    places: tuple[Color, ...],
    seconds: float,
    size: int | None,
) -> svg.Svg:
    """A game on a loop, each piece along the path played. A still viewer shows the start."""
    if not isinstance(seconds, Real) or not 0.01 <= seconds <= 3600:
        raise SetupError(f"seconds must be from 0.01 to 3600, not {brief(seconds)}")
    length = _OPENING + len(history) + _CLOSING
    loop = f'dur="{length * seconds:.3f}s" repeatCount="indefinite"'

    def key_times(times: list[float]) -> str:
        return ";".join(f"{time / length:.9f}".rstrip("0").rstrip(".") for time in times)

    def moving(color: Color, track: _Track) -> str:
        if len(track) == 1:
            return svg.piece(color, track[0][1])
        times, holes = zip(*track, (length, track[-1][1]), strict=True)
        points = ["{} {}".format(*svg.point(hole)) for hole in holes]
        return (
            f'<g transform="translate({points[0]})">{svg.piece(color)}'
            f'<animateTransform attributeName="transform" type="translate" {loop} '
            f'values="{";".join(points)}" keyTimes="{key_times(list(times))}"/></g>'
        )

    def during(begin: float, end: float, content: str) -> str:
        return (
            '<g visibility="hidden"><animate attributeName="visibility" calcMode="discrete" '
            f'values="hidden;visible;hidden" keyTimes="{key_times([0, begin, end])}" {loop}/>'
            f"{content}</g>"
        )

    layout, players = layout_of(start), len(start.colors)
    plies = [
        during(_OPENING + index, _OPENING + index + 1, _trail(layout, ply, index // players + 1))
        for index, ply in enumerate(history)
    ]
    ending = during(length - _CLOSING, length, svg.caption(layout, status))
    labels = []
    for place, (played, color) in enumerate(_placings(start, history, places), 1):
        label = svg.place_label(layout, place, color)
        labels.append(during(_OPENING + played, length, label) if played else label)
    pieces = [moving(color, track) for color, track in _tracks(start, history)]
    return svg.document(layout, [*plies, ending, *pieces, *labels], _title(start, tags), size)


def _tracks(start: Position, history: Sequence[Ply]) -> list[tuple[Color, _Track]]:
    tracks: dict[Color, dict[int, _Track]] = {}
    for color in start.colors:
        tracks[color] = {hole: [(0, hole)] for hole in start.pieces(color)}
    for time, ply in enumerate(history, _OPENING):
        if path := ply.path:
            track = tracks[ply.color][path[-1]] = tracks[ply.color].pop(path[0])
            hop_time = _MOVING / (len(path) - 1)
            track += [(time + hop * hop_time, hole) for hop, hole in enumerate(path)]
    return [(color, track) for color in start.colors for track in tracks[color].values()]


def _placings(
    start: Position, history: Sequence[Ply], places: tuple[Color, ...]
) -> Iterator[tuple[int, Color]]:
    """Each colour that takes a place, with the number of plies played by then."""
    if start.rules.play_on:
        placed = 0
        for played, position in enumerate(accumulate(history, Position.play, initial=start)):
            yield from ((played, color) for color in position.places[placed:])
            placed = len(position.places)
        yield from ((len(history), color) for color in places[placed:])  # Those that are scored.


def _trail(layout: Layout, ply: Ply, round_number: int) -> str:
    caption = svg.caption(layout, f"{round_number}. {ply.color} {ply.move}")
    if not ply.path:
        return caption
    return (
        f'<polyline points="{svg.points(ply.path)}" fill="none" stroke-width="5" opacity=".6" '
        f'stroke="{svg.PALETTE[ply.color]}" stroke-linecap="round" stroke-linejoin="round"/>'
        f"{caption}"
    )


def _title(start: Position, tags: Mapping[str, str]) -> str:
    names = {name.lower(): value for name, value in tags.items()}
    # One person who plays several sets is named once.
    sides = " against ".join(
        " and ".join(dict.fromkeys(names.get(color, color) for color in team))
        for team in teams_of(start)
    )
    return escape(plain_name(f"Chinese Checkers, {sides}"))
