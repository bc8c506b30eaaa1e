"""A user's numbers for holes or moves, by the names that the board element takes."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sternhalma import board, encoding
from sternhalma._errors import SetupError
from sternhalma._native import Position, brief

Numbers: TypeAlias = Mapping[Any, float] | ArrayLike
Source: TypeAlias = Numbers | Callable[[Position], Numbers | None] | None
Named: TypeAlias = dict[str, float]


def hole_values(source: Source, position: Position) -> Named | None:
    numbers = source(position) if callable(source) else source
    if numbers is None:
        return None
    holes = board.holes(position.rules)
    if not isinstance(numbers, Mapping):
        vector = _vector(numbers, len(board.HOLES), "hole")
        numbers = {hole: vector[hole] for hole in holes}
    for hole in numbers:
        if board.number(hole) not in holes:
            raise SetupError(f"{board.name(hole)} is not a hole of {position.rules.board}")
    return _finite({board.name(hole): value for hole, value in numbers.items()})


def move_values(source: Source, position: Position) -> Named | None:
    """A function is not asked about a position that has no moves."""
    if callable(source):
        source = None if position.winner else source(position)
    if source is None:
        return None
    if isinstance(source, Mapping):
        actions = {encoding.encode(position, move): value for move, value in source.items()}
        return _finite({str(encoding.decode(position, key)): actions[key] for key in actions})
    vector = _vector(source, encoding.action_count(position.rules), "action")
    moves = position.legal_moves()
    return _finite({str(move): vector[encoding.encode(position, move)] for move in moves})


def _vector(numbers: object, size: int, noun: str) -> NDArray[np.float64]:
    wanted = f"give a dict, or an array of shape ({size},) with a number for each {noun}"
    try:
        vector = np.asarray(numbers, np.float64)
    except (ValueError, TypeError, RuntimeError) as error:
        raise SetupError(f"{wanted}, not {brief(numbers)} ({error})") from None
    if vector.shape != (size,):
        raise SetupError(f"{wanted}, not one of shape {vector.shape}")
    return vector


def _finite(values: Mapping[str, Any]) -> Named:
    for name, value in values.items():
        try:
            is_finite = not isinstance(value, str | bytes) and np.isfinite(float(value))
        except (TypeError, ValueError, OverflowError):
            is_finite = False
        if not is_finite:
            raise SetupError(f"the value of {name} must be a finite number, not {brief(value)}")
    return {name: float(value) for name, value in values.items()}
