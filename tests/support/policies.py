"""Agents that are callables."""

import numpy as np

import sternhalma as sh

_ROWS = np.array([*(sh.board.axial(hole)[1] for hole in sh.board.HOLES), 0])


def forward(batch):
    """The first of the moves that gain the most rows, so a function of the position alone."""
    offsets, actions, origins, destinations = batch.legal_moves()
    ranked = (_ROWS[origins] - _ROWS[destinations]) * 2048 + actions
    return np.minimum.reduceat(ranked, offsets[:-1]) % 2048
