"""Hole names, lines and distances for tests."""

from functools import cache

import sternhalma as sh
from sternhalma.board import HOLES, axial, hole_at, neighbors, target

STANDARD = sh.Rules()
_ROW_LENGTHS = [1, 2, 3, 4, 13, 12, 11, 10, 9, 10, 11, 12, 13, 4, 3, 2, 1]
NAMES = [
    f"{letter}{n + 1}"
    for letter, length in zip("abcdefghijklmnopq", _ROW_LENGTHS, strict=True)
    for n in range(length)
]


def _line(hole, dq, dr):
    q, r = axial(hole)
    found = (hole_at(q + n * dq, r + n * dr) for n in range(1, 13))
    return tuple(other for other in found if other is not None)


# For each hole, the holes seen from it in each direction, nearest first.
_DIRECTIONS = [(0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1)]
LINES = [[_line(hole, *direction) for direction in _DIRECTIONS] for hole in HOLES]


def holes(text):
    """The numbers of holes named with spaces or `-` between them."""
    return tuple(NAMES.index(name) for name in text.replace("-", " ").split())


def path_text(path):
    return "-".join(NAMES[hole] for hole in path) or "pass"


@cache
def distances(start):
    """The number of steps from `start` to each hole, nearest first."""
    steps = {start: 0}
    queue = [start]
    for hole in queue:
        for neighbor in sorted(set(neighbors(hole)) - steps.keys()):
            steps[neighbor] = steps[hole] + 1
            queue.append(neighbor)
    assert len(steps) == len(HOLES)
    return steps


@cache
def target_tip(color, rules=STANDARD):
    return max(target(color, rules), key=distances(NAMES.index("i5")).get)


def forward_move(position, rng):
    """The move that gains most, with laggards first and a little noise so that games end."""
    moves = position.legal_moves()
    if len(moves) == 1 or rng.random() < 0.05:
        return rng.choice(moves)
    steps = distances(target_tip(position.turn, position.rules))
    return max(moves, key=lambda m: steps[m.origin] ** 2 - steps[m.destination] ** 2 + rng.random())
