"""The settings that both Gymnasium environments have: the learner's seat, rivals and reward."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from sternhalma import board
from sternhalma._base import SetupError, shown, whole_number
from sternhalma._compute.agents import agent_texts, checked_agent
from sternhalma._native import Position
from sternhalma.envs._common import Planes

Seat: TypeAlias = int | Literal["random"]

# In the learner's view its target is at the bottom, and holds the ten holes nearest to q1.
_STEPS_TO_TIP = np.array([board.distance(hole, "q1") for hole in board.HOLES], np.int32)
_WHOLE_CROSSING = int(
    _STEPS_TO_TIP[list(board.home("red"))].sum() - _STEPS_TO_TIP[list(board.target("red"))].sum()
)


class Learner:
    """Checked `opponents=`, `seat=` and `shaping=`."""

    def __init__(
        self, start: Position, opponents: str | Sequence[str], seat: Seat, shaping: float
    ) -> None:
        self.shaping = _checked_shaping(shaping)
        self.players = len(start.colors)
        self.opponents = _checked_opponents(opponents, start)
        self._seat = _checked_seat(seat, self.players)

    def seats(self, games: int, random: np.random.Generator) -> Any:
        """The learner's seat in each of some new games."""
        if self._seat is None:
            return random.integers(self.players, size=games)
        return np.full(games, self._seat)

    def potential(self, observations: Planes) -> Any:
        """For each of the learner's views, the amount whose rise is the shaped reward."""
        return (observations[..., 0, :] @ _STEPS_TO_TIP) * (-self.shaping / _WHOLE_CROSSING)


def _checked_shaping(shaping: object) -> float:
    if not isinstance(shaping, Real) or not math.isfinite(shaping):
        raise SetupError(f"shaping must be a finite number, not {shown(shaping)}")
    return float(shaping)


def _checked_seat(seat: Seat, players: int) -> int | None:
    if not isinstance(seat, str):
        return whole_number("seat", seat, 0, players - 1)
    if seat != "random":
        raise SetupError(f"seat is a number from 0 to {players - 1} or 'random', not {shown(seat)}")
    return None


def _checked_opponents(opponents: str | Sequence[str], start: Position) -> list[str]:
    """An agent for each opponent, in turn order after the learner."""
    texts = [checked_agent(text) for text in agent_texts(opponents)]
    wanted = len(start.colors) - 1
    if len(texts) not in (1, wanted):
        raise SetupError(
            f"give one agent for all opponents or one for each of the {wanted}, not {len(texts)}"
        )
    return texts * wanted if len(texts) == 1 else texts
