"""The star for the reference rules, derived from cube coordinates and nothing else."""

from sternhalma._base import Color

# The star is two overlapping triangles. `r` is the row, `q` grows to the right, and q + r + s = 0.
_POINTS = [
    (q, r, -q - r)
    for r in range(-8, 9)
    for q in range(-8, 9)
    if max(q, r, -q - r) <= 4 or min(q, r, -q - r) >= -4
]
_HOLE_AT = {(q, r): hole for hole, (q, r, _) in enumerate(_POINTS)}
_DIRECTIONS = [(0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1)]

HOLES = range(len(_POINTS))
ROWS = [[hole for hole in HOLES if _POINTS[hole][1] == r] for r in range(-8, 9)]

# For each hole, the holes seen from it in each direction, nearest first.
LINES = [
    [
        tuple(
            _HOLE_AT[point] for n in range(1, 13) if (point := (q + n * dq, r + n * dr)) in _HOLE_AT
        )
        for dq, dr in _DIRECTIONS
    ]
    for q, r, _ in _POINTS
]
NEIGHBORS = [frozenset(line[0] for line in lines if line) for lines in LINES]


def _corner(axis: int, sign: int) -> frozenset[int]:
    return frozenset(hole for hole in HOLES if sign * _POINTS[hole][axis] > 4)


# Each corner sticks out of the central hexagon along one axis: (axis, sign).
_CORNER_AXES = {
    Color.RED: (1, -1),
    Color.YELLOW: (0, 1),
    Color.GREEN: (2, -1),
    Color.BLUE: (1, 1),
    Color.PURPLE: (0, -1),
    Color.ORANGE: (2, 1),
}
HOME = {color: _corner(axis, sign) for color, (axis, sign) in _CORNER_AXES.items()}
TARGET = {color: _corner(axis, -sign) for color, (axis, sign) in _CORNER_AXES.items()}
FOREIGN = {
    color: frozenset().union(*HOME.values()) - HOME[color] - TARGET[color] for color in Color
}

SEATINGS = {
    2: (Color.RED, Color.BLUE),
    3: (Color.RED, Color.GREEN, Color.PURPLE),
    4: (Color.RED, Color.YELLOW, Color.BLUE, Color.PURPLE),
    6: tuple(Color),
}


def between(start: int, end: int) -> tuple[int, ...] | None:
    """The holes strictly between two holes, or `None` if no line joins them."""
    for line in LINES[start]:
        if end in line:
            return line[: line.index(end)]
    return None
