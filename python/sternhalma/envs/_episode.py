"""One game, as the environments that are not vectorised see it."""

import numpy as np
from gymnasium.error import ResetNeeded

from sternhalma import encoding
from sternhalma._base import IllegalMoveError, whole_number
from sternhalma._game import Game
from sternhalma._native import agent_move, decode_action, position_mask, rewards
from sternhalma.envs._common import FORFEIT_REWARD, ONLY_PASS, EpisodeBase, Flags, Planes


class Episode(EpisodeBase):
    """A `Game` with seats, actions and rewards. Pickles name this class and its file."""

    _game: Game | None = None

    @property
    def game(self) -> Game:
        """The game so far."""
        if self._game is None:
            raise ResetNeeded("call reset() before using the environment")
        return self._game

    @property
    def mover(self) -> int:
        """The seat to move."""
        return self._colors.index(self.game.position.turn)

    def restart(self) -> None:
        """Begin a new game. The old one is left as it is, for whoever kept it."""
        self._game = Game(start=self._start, max_plies=self._max_plies)

    def play(self, action: object) -> None:
        """Play an action, unless the game is over. An illegal one raises or forfeits."""
        game, number = self.game, whole_number("action", action, 0, encoding.PASS)
        try:
            if not game.is_over:
                game.play(decode_action(game.position, number))
        except IllegalMoveError:
            if not self._forfeits:
                raise
            game.concede(game.turn, "forfeit")

    def play_agent(self, agent: str, seat: int, random: np.random.Generator) -> None:
        """Play the agent's move, if it is the turn of `seat`."""
        if seat == self.mover and not (game := self.game).is_over:
            game.play(agent_move(game.position, agent, random.bit_generator.random_raw()))

    def observe(self, seat: int) -> Planes:
        """The board as `seat` would see it on its turn, with shape `(players, 121)`."""
        planes, mover = encoding.observe(self.game.position), self.mover
        return planes if seat == mover else self._seen_from(planes, mover, seat)

    def action_mask(self) -> Flags:
        """The mover's legal actions, with shape `(1211,)`. A finished game offers only the pass."""
        if self.game.is_over:
            return ONLY_PASS.copy()
        return position_mask(self.game.position)

    def reward(self, seat: int) -> float:
        """What the game's ending pays to `seat`, or 0 while it goes on."""
        if winner := self.game.winner:
            return rewards(len(self._colors), [self._colors.index(winner)])[seat]
        return FORFEIT_REWARD if self.forfeited() and seat == self.mover else 0.0

    def forfeited(self) -> bool:
        """Whether an illegal action ended the game."""
        return self.game.termination == "forfeit"
