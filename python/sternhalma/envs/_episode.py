"""One game, as the environments that are not vectorised see it."""

import numpy as np
from gymnasium.error import ResetNeeded

from sternhalma import encoding
from sternhalma._agents import Agent
from sternhalma._errors import IllegalMoveError
from sternhalma._game import Game
from sternhalma._native import Move, decode_action, position_mask, rewards, whole_number
from sternhalma._search.engine import choose_move
from sternhalma.envs._common import FORFEIT_REWARD, EpisodeBase, Flags, Planes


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

    def abandon(self) -> None:
        """Refuse to go on until `restart`."""
        self._game = None

    def play(self, action: object) -> None:
        """Play an action, unless the game is over. An illegal one raises or forfeits."""
        game, number = self.game, whole_number("action", action, 0, self.actions - 1)
        try:
            if not game.is_over:
                game.play(decode_action(game.position, number))
        except IllegalMoveError:
            if not self._forfeits:
                raise
            game.concede(game.turn, "forfeit")

    def play_agent(self, agent: Agent, seat: int, random: np.random.Generator) -> None:
        """Play the agent's move, if it is the turn of `seat`."""
        if seat == self.mover and not (game := self.game).is_over:
            game.play(choose_move(agent, game.position, random.bit_generator.random_raw()))

    def pass_where(self, is_placed: bool) -> bool:
        """Pass for a mover that has its place. Returns whether the game took the pass."""
        if passes := is_placed and not self.game.is_over:
            self.game.play(Move.PASS)
        return passes

    def place(self, seat: int) -> int:
        """The place of `seat` from 1, or 0 if it has none."""
        places, color = self.game.position.places, self._colors[seat]
        return places.index(color) + 1 if color in places else 0

    def observe(self, seat: int) -> Planes:
        """The board as `seat` would see it on its turn, with shape `(players, 121)`."""
        planes, mover = encoding.observe(self.game.position), self.mover
        return planes if seat == mover else self._seen_from(planes, mover, seat)

    def action_mask(self) -> Flags:
        """The mover's legal actions, as `actions` flags. A finished game offers only the pass."""
        if self.game.is_over:
            return self._only_pass()
        return position_mask(self.game.position)

    def reward(self, seat: int) -> float:
        """What the game's ending pays to `seat`, or 0 while it goes on."""
        if winner := self.game.winner:
            ranking = [self._colors.index(color) for color in self.game.places or [winner]]
            return rewards(len(self._colors), ranking)[seat]
        return FORFEIT_REWARD if self.forfeited() and seat == self.mover else 0.0

    def forfeited(self) -> bool:
        """Whether an illegal action ended the game."""
        return self.game.termination == "forfeit"
