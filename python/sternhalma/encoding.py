"""Positions and moves as numbers, in the mover's view.

The board is turned until the mover's home is on top, and plane k holds the colour that moves k
turns from now. An action is `piece * 121 + destination`, where `piece` ranks the mover's pieces by
hole number in that view, plus 1 from the eleventh piece on. `PASS` is the action of the pass.
`action_count(rules)` is the number of actions, which is `ACTIONS` under any rules but `camp15`.

>>> start = sh.Position.start()
>>> print(sh.encoding.decode(start, sh.encoding.encode(start, "c2-e8")))
c2-e8
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sternhalma import board
from sternhalma._errors import SetupError
from sternhalma._native import (
    ACTIONS,
    HOLES,
    MAX_PIECES,
    PASS,
    Move,
    Position,
    action_count,
    decode_action,
    encode_move,
    encode_moves,
    mirror_values,
    observe_position,
    whole_number,
)
from sternhalma._pickling import pickle_exports_in
from sternhalma._values import MoveLike

__all__ = [
    "ACTIONS",
    "PASS",
    "action_count",
    "decode",
    "encode",
    "legal_actions",
    "mirror",
    "observe",
    "to_grid",
]


_AXIAL = [board.axial(hole) for hole in board.HOLES]
_GRID_COLUMNS, _GRID_ROWS = np.array(_AXIAL).T + 8
_MAX_ACTIONS = action_count("camp15")
_MIRRORED = np.array([board.hole_at(-q - r, r) for q, r in _AXIAL])


def observe(position: Position) -> NDArray[np.uint8]:
    """The position as planes of 0 and 1, with shape `(players, 121)`."""
    return observe_position(position)


def encode(position: Position, move: MoveLike) -> int:
    """The action of a legal move."""
    return encode_move(position, move)


def legal_actions(position: Position) -> NDArray[np.int64]:
    """The actions of `position.legal_moves()`, in that order."""
    return encode_moves(position)


def decode(position: Position, action: int) -> Move:
    """The move of a legal action."""
    last = action_count(position.rules) - 1 if isinstance(position, Position) else PASS
    action = whole_number("action", action, 0, last)
    return decode_action(position, action)


def to_grid(observations: ArrayLike) -> NDArray[Any]:
    """Spread the last axis, 121 holes, over a 17x17 grid: row `r + 8` and column `q + 8`.

    A hole's six neighbours then lie within its 3x3 window. Cells off the board are 0.
    """
    planes = _planes(observations, 1)
    grid = np.zeros((*planes.shape[:-1], 17, 17), planes.dtype)
    grid[..., _GRID_ROWS, _GRID_COLUMNS] = planes
    return grid


def mirror(observations: ArrayLike, actions: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    """Both arguments reflected left to right, which gives equally valid training data.

    `actions` holds one action for each observation, or else a value for each of its actions, such
    as a mask or a policy. A reflection reverses turn order, so more than two players are refused.
    """
    planes, actions = _planes(observations, 2), np.asarray(actions)
    games = planes.shape[:-2]
    if planes.shape[-2] not in (1, 2):
        raise SetupError(
            f"the mirror reverses turn order, so it is for one or two players, "
            f"not {planes.shape[-2]}"
        )
    is_dense = actions.shape in ((*games, ACTIONS), (*games, _MAX_ACTIONS))
    army = (actions.shape[-1] if is_dense else _MAX_ACTIONS) // HOLES
    mover, reflected = planes[..., 0, :] != 0, planes.take(_MIRRORED, axis=-1)
    # Planes with more pieces than any camp holds are no position, and count as ten.
    pieces = mover.sum(axis=-1)
    pieces = np.where(pieces > _MAX_ACTIONS // HOLES, MAX_PIECES, pieces)
    if is_dense:
        if np.any(pieces > army):
            raise SetupError(f"more than {army} pieces need {_MAX_ACTIONS} values, not {ACTIONS}")
        return reflected, _mirrored_values(mover, actions)
    if actions.shape != games or actions.dtype.kind not in "iu":
        raise SetupError(
            f"actions must be integers of shape {games}, or have the shape {(*games, ACTIONS)}, "
            f"not {actions.dtype} of shape {actions.shape}"
        )
    wide = actions.astype(np.int64)
    piece, destination = np.divmod(np.where(wide == PASS, 0, wide - (wide > PASS)), HOLES)
    if np.any((wide != PASS) & ((wide < 0) | (piece >= pieces))):
        raise SetupError("an action is out of range, or names a piece that the mover does not have")
    ranks = _mirrored_ranks(mover, army)
    rank = np.take_along_axis(ranks, np.asarray(piece)[..., None], -1)[..., 0]
    mirrored = rank * HOLES + _MIRRORED[destination] + (rank >= MAX_PIECES)
    return reflected, np.where(wide == PASS, PASS, mirrored)


def _planes(observations: ArrayLike, min_axes: int) -> NDArray[Any]:
    planes = np.asarray(observations)
    if planes.ndim < min_axes or planes.shape[-1] != HOLES:
        raise SetupError(
            f"observations must have the shape (..., players, 121), not {planes.shape}"
        )
    return planes


def _mirrored_values(mover: NDArray[np.bool], values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind not in "biuf" or values.itemsize > 8:
        actions = np.broadcast_to(np.arange(values.shape[-1], dtype=np.int16), values.shape)
        return np.take_along_axis(values, _mirrored_values(mover, actions), -1)
    out = np.empty(values.shape, values.dtype)
    movers, items, cells = (array.ravel().view(np.uint8) for array in (mover, values, out))
    mirror_values(movers, items, cells, values.itemsize)
    return out


def _mirrored_ranks(mover: NDArray[np.bool], army: int) -> NDArray[np.intp]:
    """The rank that each of `army` pieces has after the reflection."""
    holes = np.argsort(~mover, axis=-1, kind="stable")[..., :army]
    is_real = np.take_along_axis(mover, holes, -1)
    order = np.argsort(np.where(is_real, _MIRRORED[holes], HOLES), axis=-1, kind="stable")
    return np.argsort(order, axis=-1)


pickle_exports_in(__name__)
