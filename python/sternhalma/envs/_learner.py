"""The loop of both Gymnasium environments: the learner's move, the replies and the reward."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.random import Generator

from sternhalma import board
from sternhalma._base import SetupError, shown, whole_number
from sternhalma._compute.agents import agent_texts, checked_agent
from sternhalma.envs._common import Flags, Planes

Seat: TypeAlias = int | Literal["random"]

# In the learner's view its target is at the bottom, and holds the ten holes nearest to q1.
_STEPS_TO_TIP = np.array([board.distance(hole, "q1") for hole in board.HOLES], np.int32)
_WHOLE_CROSSING = int(
    _STEPS_TO_TIP[list(board.home("red"))].sum() - _STEPS_TO_TIP[list(board.target("red"))].sum()
)


class Games(Protocol):
    """An `Episode`, whose values are plain numbers, or a `LearnerBatch`, with a row for each game.

    One game is not a batch of one, since arrays would make its step several times slower.
    """

    def play(self, action: Any, /) -> None: ...
    def play_agent(self, agent: str, seat: Any, random: Generator, /) -> None: ...
    def observe(self, seat: Any, /) -> Planes: ...
    def action_mask(self) -> Flags: ...
    def reward(self, seat: Any, /) -> Any: ...
    def forfeited(self) -> Any: ...


class Learner:
    """Plays one seat of some games against `opponents`, who are in turn order after it."""

    def __init__(
        self, players: int, opponents: str | Sequence[str], seat: Seat, shaping: object
    ) -> None:
        if not isinstance(shaping, Real) or not math.isfinite(shaping):
            raise SetupError(f"shaping must be a finite number, not {shown(shaping)}")
        agents, last = [checked_agent(text) for text in agent_texts(opponents)], players - 1
        if len(agents) not in (1, last):
            raise SetupError(
                f"give one agent for all opponents or one for each of the {last}, not {len(agents)}"
            )
        if isinstance(seat, str) and seat != "random":
            raise SetupError(f"seat is a number from 0 to {last} or 'random', not {shown(seat)}")
        self.players, self.shaping = players, float(shaping)
        self.opponents = agents * last if len(agents) == 1 else agents
        self._seat = None if isinstance(seat, str) else whole_number("seat", seat, 0, last)

    def seats(self, games: int, random: Generator) -> Any:
        """The learner's seat in each of some new games."""
        if self._seat is None:
            return random.integers(self.players, size=games)
        return np.full(games, self._seat)

    def step(self, games: Games, seat: Any, action: Any, random: Generator) -> Any:
        """Play the learner's action and the replies to it, and return the shaped reward.

        A game can end before the learner's first move. Its first step then pays for that ending.
        """
        before = self._potential(games, seat)
        games.play(action)
        self.play_opponents(games, seat, random)
        return games.reward(seat) + (self._potential(games, seat) - before)

    def play_opponents(self, games: Games, seat: Any, random: Generator) -> None:
        """Play on until each game is over or waits for the learner."""
        for places, agent in enumerate(self.opponents, start=1):
            games.play_agent(agent, (seat + places) % self.players, random)

    def info(self, games: Games, seat: Any) -> dict[str, Any]:
        """The entries of Gymnasium's `info`."""
        return {
            "action_mask": games.action_mask().view(np.int8),
            "seat": seat,
            "won": games.reward(seat) > 0,
            "forfeited": games.forfeited(),
        }

    def _potential(self, games: Games, seat: Any) -> Any:
        """The amount whose rise is the extra reward of `shaping`."""
        if not self.shaping:
            return 0.0
        return games.observe(seat)[..., 0, :].dot(_STEPS_TO_TIP) * (-self.shaping / _WHOLE_CROSSING)
