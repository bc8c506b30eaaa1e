"""Who plays each colour of a widget's game, and whose turn it is."""

import random
from collections.abc import Mapping

from sternhalma._agents import Agent, seated_agents
from sternhalma._arguments import checked_seed
from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import MAX_LEVEL, Move, Position, brief, whole_number
from sternhalma._search.engine import choose_move
from sternhalma._values import Color


class Seats:
    def __init__(
        self, game: Game, computers: Mapping[str, int | Agent] | None, seed: int | None
    ) -> None:
        if not isinstance(computers, Mapping | None):
            raise SetupError(f'computers is a dict such as {{"blue": 3}}, not {brief(computers)}')
        self._game = game
        self._agents: dict[Color, Agent] = {}
        for name, player in (computers or {}).items():
            if (color := Color(name)) not in game.start.colors:
                raise SetupError(f"{color} is not in this game")
            if not isinstance(player, str) and not callable(player):
                level = whole_number(f"the level of {color}", player, 1, MAX_LEVEL)
                player = f"search:level={level}"
            self._agents[color] = seated_agents(game.start, [player])[0]
        self._random = random.Random(checked_seed(seed))

    @property
    def first_person(self) -> Color:
        """Without a person, the first colour."""
        return min(self._game.start.colors, key=lambda color: color in self._agents)

    def _is_person_to_move(self, position: Position) -> bool:
        return position.turn not in self._agents and position.turn not in position.places

    @property
    def await_person(self) -> bool:
        return not self._game.is_over and self._is_person_to_move(self._game.position)

    @property
    def await_computer(self) -> bool:
        """The pass of a colour that has its place counts as a computer's move."""
        return not self._game.is_over and not self.await_person

    @property
    def have_person_racing(self) -> bool:
        position = self._game.position
        return bool(set(position.colors) - set(position.places) - set(self._agents))

    def computer_move(self) -> Move:
        position = self._game.position
        if position.turn in position.places:
            return Move.PASS
        return choose_move(self._agents[position.turn], position, self._random.getrandbits(64))

    def plies_to_undo(self) -> int:
        """How many plies go back to a person's last turn: none, if nobody has moved."""
        earlier = enumerate(reversed(self._game.positions[:-1]), 1)
        return next((plies for plies, each in earlier if self._is_person_to_move(each)), 0)
