"""The mover's view, worked out from drawing coordinates and the reference alone."""

import cmath
from functools import cache

import numpy as np

import sternhalma as sh

ROWS = [1, 2, 3, 4, 13, 12, 11, 10, 9, 10, 11, 12, 13, 4, 3, 2, 1]
POINTS = [
    complex(column - (length - 1) / 2, (row - 8) * 3**0.5 / 2)
    for row, length in enumerate(ROWS)
    for column in range(length)
]


def nearest(point):
    return min(range(121), key=lambda hole: abs(POINTS[hole] - point))


@cache
def view(color):
    """Each hole's number once the board is turned back to put the home of `color` on top."""
    turn = cmath.exp(-1j * cmath.pi / 3 * list(sh.Color).index(color))
    return [nearest(point * turn) for point in POINTS]


def observation(position):
    seat, seen = position.colors.index(position.turn), view(position.turn)
    planes = np.zeros((len(position.colors), 121), np.uint8)
    for plane, color in zip(planes, position.colors[seat:] + position.colors[:seat], strict=True):
        plane[[seen[hole] for hole in position.pieces(color)]] = 1
    return planes


def moves_by_action(position):
    seen = view(position.turn)
    ranked = sorted(position.pieces(position.turn), key=seen.__getitem__)

    def action(move):
        if move == sh.Move.PASS:
            return 1210
        # The pass keeps 1210, so the actions of the eleventh piece and later move up by one.
        piece = ranked.index(move.origin)
        return piece * 121 + seen[move.destination] + (piece >= 10)

    return {action(move): move for move in position.legal_moves()}
