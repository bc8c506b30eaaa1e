"""The boards for the reference rules, derived from cube coordinates and nothing else."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations

from sternhalma._errors import SetupError
from sternhalma._values import Color, Rules


def _in_star(point: tuple[int, int, int], corner_rows: int) -> bool:
    """A star is two overlapping triangles."""
    return max(point) <= corner_rows or min(point) >= -corner_rows


# `r` is the row, `q` grows to the right, and q + r + s = 0.
_POINTS = [
    (q, r, -q - r) for r in range(-8, 9) for q in range(-8, 9) if _in_star((q, r, -q - r), 4)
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


# Each corner sticks out of the central hexagon along one axis: (axis, sign).
_CORNER_AXES = {
    Color.RED: (1, -1),
    Color.YELLOW: (0, 1),
    Color.GREEN: (2, -1),
    Color.BLUE: (1, 1),
    Color.PURPLE: (0, -1),
    Color.ORANGE: (2, 1),
}
_CORNER_ROWS = {
    "star121": 4,
    "star73": 3,
    "star37": 2,
    "diamond81": 4,
    "diamond49": 3,
    "diamond25": 2,
}
_CAMP_ROWS = {1: 1, 3: 2, 6: 3, 10: 4, 15: 5}

SEATINGS = {
    2: (Color.RED, Color.BLUE),
    3: (Color.RED, Color.GREEN, Color.PURPLE),
    4: (Color.RED, Color.YELLOW, Color.BLUE, Color.PURPLE),
    6: tuple(Color),
}


def is_diamond(rules: Rules) -> bool:
    """Whether the board is a star without its four side corners."""
    return rules.board.startswith("diamond")


def _diamond(color: Color, rules: Rules) -> frozenset[int]:
    """The central hexagon with the two corners on a colour's axis."""
    axis, _ = _CORNER_AXES[color]
    return frozenset(
        hole
        for hole, point in enumerate(_POINTS)
        if all(abs(point[other]) <= _CORNER_ROWS[rules.board] for other in {0, 1, 2} - {axis})
    )


@cache
def holes(rules: Rules) -> frozenset[int]:
    """The holes of the board, by their numbers on the full star."""
    if is_diamond(rules):
        return _diamond(Color.RED, rules)
    return frozenset(hole for hole in HOLES if _in_star(_POINTS[hole], _CORNER_ROWS[rules.board]))


def _camp(color: Color, rules: Rules, end: int) -> frozenset[int]:
    """The first rows of a colour's diamond, from its own tip (1) or from the far one (-1)."""
    axis, sign = _CORNER_AXES[color]
    tip = 2 * _CORNER_ROWS[rules.board]
    return frozenset(
        hole
        for hole in _diamond(color, rules)
        if tip - end * sign * _POINTS[hole][axis] < _CAMP_ROWS[rules.camp]
    )


@cache
def home(color: Color, rules: Rules) -> frozenset[int]:
    """The camp in which a colour starts."""
    return _camp(color, rules, 1)


@cache
def target(color: Color, rules: Rules) -> frozenset[int]:
    """The camp opposite a colour's home."""
    return _camp(color, rules, -1)


@cache
def foreign(color: Color, rules: Rules) -> frozenset[int]:
    """The board's corners off a colour's axis, whatever the camp."""
    return holes(rules) - _diamond(color, rules)


def team(color: Color, rules: Rules) -> tuple[Color, ...]:
    """A colour and its partners. A pair's corners share an axis, and a trio's a triangle."""
    axis, sign = _CORNER_AXES[color]
    if rules.teams == "pairs":
        return tuple(other for other in Color if _CORNER_AXES[other][0] == axis)
    if rules.teams == "trios":
        return tuple(other for other in Color if _CORNER_AXES[other][1] == sign)
    return (color,)


def check_seating(colors: Sequence[Color], rules: Rules) -> None:
    """Refuse colours that cannot play together under these rules."""
    for color in colors:
        if is_diamond(rules) and color not in (Color.RED, Color.BLUE):
            raise SetupError(f"{rules.board} is for red and blue, not {color}")
    for first, second in combinations(colors, 2):
        if home(first, rules) & home(second, rules):
            raise SetupError(f"the homes of {first} and {second} overlap under camp{rules.camp}")
    for color in colors:
        if absent := [partner for partner in team(color, rules) if partner not in colors]:
            raise SetupError(f"under {rules.teams}, {color} needs its partner {absent[0]}")
    if rules.teams and len({team(color, rules) for color in colors}) == 1:
        raise SetupError(f"under {rules.teams}, these colours are only one team")


@lru_cache
def steps_to_fill(pieces: tuple[int, ...], goal: frozenset[int]) -> int:
    """The fewest steps that take each piece to its own hole of `goal`, on an empty board."""
    # The cheapest way for the pieces so far to leave each set of holes free.
    cheapest = {goal: 0}
    for piece in pieces:
        steps = {
            hole: max(abs(a - b) for a, b in zip(_POINTS[piece], _POINTS[hole], strict=True))
            for hole in goal
        }
        earlier, cheapest = cheapest, {}
        for free, spent in earlier.items():
            for hole in free:
                left, total = free - {hole}, spent + steps[hole]
                cheapest[left] = min(total, cheapest.get(left, total))
    return min(cheapest.values())


def between(start: int, end: int) -> tuple[int, ...] | None:
    """The holes strictly between two holes, or `None` if no line joins them."""
    for line in LINES[start]:
        if end in line:
            return line[: line.index(end)]
    return None
