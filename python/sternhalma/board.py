"""The geometry of the star. Every function takes a hole by number or by name.

A smaller board is a part of the full star, whose names, numbers and coordinates it keeps.
"""

import math

from sternhalma._native import distance, hole_table, holes, home, number, rotate, target
from sternhalma._pickling import pickle_exports_in
from sternhalma._values import Color, HoleLike

__all__ = [
    "HOLES",
    "NAMES",
    "axial",
    "corner",
    "distance",
    "hole_at",
    "holes",
    "home",
    "name",
    "neighbors",
    "number",
    "rotate",
    "target",
    "xy",
]

_TABLE = hole_table()

HOLES = range(len(_TABLE))
"""The hole numbers, 0 to 120 in reading order."""

NAMES = tuple(name for name, _, _, _ in _TABLE)
"""The hole names, by number."""

_AXIAL = tuple(axial for _, axial, _, _ in _TABLE)
_BY_AXIAL = dict(zip(_AXIAL, HOLES, strict=True))
_NEIGHBORS = tuple(tuple(sorted(around)) for _, _, around, _ in _TABLE)
_CORNERS = tuple(Color(color) if color else None for _, _, _, color in _TABLE)


def name(hole: HoleLike) -> str:
    """The hole's row letter and its count from the left."""
    return NAMES[number(hole)]


def axial(hole: HoleLike) -> tuple[int, int]:
    """The axial coordinates `(q, r)`: (0, 0) is the centre, `q` grows right and `r` down."""
    return _AXIAL[number(hole)]


def hole_at(q: int, r: int) -> int | None:
    """The hole at these axial coordinates, or `None` off the board."""
    return _BY_AXIAL.get((q, r))


def xy(hole: HoleLike) -> tuple[float, float]:
    """Where to draw the hole: (0, 0) is the centre, `y` grows down, neighbours are 1 apart."""
    q, r = axial(hole)
    return q + r / 2, r * math.sqrt(3) / 2


def neighbors(hole: HoleLike) -> tuple[int, ...]:
    """The holes one step away, sorted."""
    return _NEIGHBORS[number(hole)]


def corner(hole: HoleLike) -> Color | None:
    """The colour whose home holds the hole, or `None` in the central hexagon."""
    return _CORNERS[number(hole)]


pickle_exports_in(__name__)
