"""What the three environments share: spaces, checks of settings, and each seat's view."""

from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sternhalma import board
from sternhalma._base import Color, Rules, SetupError, shown, whole_number
from sternhalma._game import start_position
from sternhalma._native import Position

Planes: TypeAlias = NDArray[np.uint8]
OnIllegal: TypeAlias = Literal["forfeit", "raise"]


def planes_space(start: Position) -> spaces.Space[Any]:
    """The space of one observation."""
    return spaces.Box(0, 1, (len(start.colors), len(board.HOLES)), np.uint8)


def playable_start(
    players: int | None, rules: Rules | str | None, start: Position | None
) -> Position:
    """The position that every episode starts from."""
    position = start_position(players, rules, start)
    if position.winner:
        raise SetupError(f"an episode cannot start where {position.winner} has already won")
    return position


def checked_seed(seed: int | None) -> int | None:
    """The `seed=` of `reset` as an `int`, since Gymnasium refuses NumPy's integers."""
    return None if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def forfeits(on_illegal: OnIllegal) -> bool:
    """Whether a checked `on_illegal=` asks for a forfeit."""
    if on_illegal not in ("forfeit", "raise"):
        raise SetupError(f"on_illegal is 'forfeit' or 'raise', not {shown(on_illegal)}")
    return on_illegal == "forfeit"


def seen_from(observations: Planes, colors: tuple[Color, ...], mover: int, seat: int) -> Planes:
    """Observations in the view of the seat `mover`, turned to the view of `seat`."""
    corners = list(Color)
    sixths = corners.index(colors[seat]) - corners.index(colors[mover])
    return np.roll(observations, mover - seat, axis=-2).take(_rotation(sixths), axis=-1)


@cache
def _rotation(sixths: int) -> NDArray[np.intp]:
    return np.array([board.rotate(hole, sixths) for hole in board.HOLES], np.intp)
