"""One game, as the environments that are not vectorised see it."""

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sternhalma import encoding
from sternhalma._base import IllegalMoveError
from sternhalma._compute.batch import Batch
from sternhalma._game import Game, ply_limit
from sternhalma._native import Position, rewards
from sternhalma.envs._common import OnIllegal, Planes, forfeits, seen_from


class Episode:
    """A `Game` with seats, actions and rewards."""

    def __init__(self, start: Position, max_plies: int | None, on_illegal: OnIllegal) -> None:
        self._start, self._colors = start, start.colors
        self._max_plies, self._forfeits = ply_limit(max_plies), forfeits(on_illegal)
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        """The game so far."""
        if self._game is None:
            raise ResetNeeded("call reset() before using the environment")
        return self._game

    @property
    def mover(self) -> int:
        """The seat to move."""
        return self._colors.index(self.game.turn)

    def restart(self) -> None:
        """Begin a new game. The old one is left as it is, for whoever kept it."""
        self._game = Game(start=self._start, max_plies=self._max_plies)

    def play(self, action: int) -> None:
        """Play an action that is in range. An illegal one raises or forfeits."""
        game = self.game
        try:
            game.play(encoding.decode(game.position, action))
        except IllegalMoveError:
            if not self._forfeits:
                raise
            game.concede(game.turn, "forfeit")

    def view(self, seat: int) -> Planes:
        """The board as `seat` would see it on its turn."""
        planes, mover = encoding.observe(self.game.position), self.mover
        return planes if seat == mover else seen_from(planes, self._colors, mover, seat)

    def mask(self) -> NDArray[np.bool]:
        """The mover's legal actions, while the game goes on."""
        return Batch.from_positions([self.game.position], 0, threads=1).action_mask().ravel()

    def reward(self, seat: int) -> float:
        """1 for the winner, and the others share -1. If a forfeit has no winner, it costs 1."""
        if winner := self.game.winner:
            return rewards(len(self._colors), self._colors.index(winner))[seat]
        return -1.0 if self.game.termination == "forfeit" and seat == self.mover else 0.0
