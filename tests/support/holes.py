"""Hole names and distances for tests, independent of `sternhalma.board`."""

from functools import cache

import sternhalma as sh
from sternhalma.reference._board import HOLES, NEIGHBORS, target

STANDARD = sh.Rules()
_ROW_LENGTHS = [1, 2, 3, 4, 13, 12, 11, 10, 9, 10, 11, 12, 13, 4, 3, 2, 1]
NAMES = [
    f"{letter}{n + 1}"
    for letter, length in zip("abcdefghijklmnopq", _ROW_LENGTHS, strict=True)
    for n in range(length)
]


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
        for neighbor in sorted(NEIGHBORS[hole] - steps.keys()):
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
