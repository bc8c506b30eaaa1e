"""What a colour sees, worked out hole by hole, and positions that end an episode at once."""

import numpy as np

import sternhalma as sh

RED_WINS_NEXT = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]})
BLUE_WINS_NEXT = sh.Position.from_pieces({"red": ["i5"], "blue": ["e5"]})
RED_MUST_PASS = sh.Position.from_pieces({"red": ["a1"], "blue": ["b1", "b2", "c1", "c3", "i5"]})
ILLEGAL = 60
"""From any start, the mover's rearmost piece cannot reach the centre."""


def view(position, seat):
    colors = position.colors
    sixths = -list(sh.Color).index(colors[seat])
    planes = np.zeros((len(colors), 121), np.uint8)
    for plane, color in enumerate(colors[seat:] + colors[:seat]):
        planes[plane, [sh.board.rotate(hole, sixths) for hole in position.pieces(color)]] = 1
    return planes


def legal_actions(position):
    return sorted(sh.encoding.encode(position, move) for move in position.legal_moves())


def action(position, move):
    return sh.encoding.encode(position, move)


def greedy_action(position):
    return int(sh.Batch.from_positions([position], seed=0).sample("greedy")[0])
