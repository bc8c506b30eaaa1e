"""Agents that deny a rival its target for ever, and otherwise play greedily, in any seat.

They are for the full star, and name its holes as red sees them.
"""

import numpy as np

import sternhalma as sh

_STEPS_LEFT = np.array([*(sh.board.distance(hole, "q1") for hole in sh.board.HOLES), 0])
_TIP, _C1, _E7 = map(sh.board.number, ["a1", "c1", "e7"])
# The holes from which a piece could step or jump to the tip.
_WALL = [sh.board.number(name) for name in ("b1", "b2", "c1", "c3")]


def parker(batch):
    """Keeps its rearmost piece at home, which under the standard rules denies the win."""
    offsets, actions, origins, destinations = batch.legal_moves()
    rearmost = _own_pieces(batch, offsets).argmax(axis=1)
    is_parked = (origins == rearmost) & (_STEPS_LEFT[origins] >= 13)
    return _greedy(batch, offsets, actions, origins, destinations, -1 * is_parked)


def sealer(batch):
    """Plays `c1-e7` and `a1-c1`, and then guards the empty tip, which defeats `anti_block`."""
    offsets, actions, origins, destinations = batch.legal_moves()
    own = _own_pieces(batch, offsets)
    urgency = np.isin(destinations, _WALL).astype(int) - np.isin(origins, _WALL)
    urgency[(origins == _TIP) & (urgency > 0)] = 2
    is_unopened = own[:, _TIP] & own[:, _WALL].all(axis=1)
    urgency[is_unopened & (origins == _C1)] = 1
    urgency[is_unopened & (origins == _C1) & (destinations == _E7)] = 2
    urgency[(destinations == _TIP) | np.isin(origins, _WALL) & (urgency == 0)] = -1
    return _greedy(batch, offsets, actions, origins, destinations, urgency)


def _own_pieces(batch, offsets):
    """For each legal move, which holes the mover has."""
    return batch.observe()[:, 0].astype(bool).repeat(np.diff(offsets), axis=0)


def _greedy(batch, offsets, actions, origins, destinations, urgency):
    """Of the most urgent moves, the choice of `greedy`, or else the one that gains most."""
    is_greedy = actions == batch.sample("greedy").repeat(np.diff(offsets))
    gain = _STEPS_LEFT[origins] - _STEPS_LEFT[destinations]
    merit = ((2 * urgency + is_greedy) * 64 + gain) * 32 + _STEPS_LEFT[origins]
    return np.maximum.reduceat(merit * 2048 + actions, offsets[:-1]) % 2048
