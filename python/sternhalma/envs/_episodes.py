"""The games behind the environments, with seats, actions and rewards: one game, or a batch."""

from typing import Any, Literal, Self, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sternhalma import board, encoding
from sternhalma._agents import Agent
from sternhalma._arguments import checked_at_limit, ply_limit
from sternhalma._batch import Batch, Step, native_games
from sternhalma._errors import IllegalMoveError, SetupError
from sternhalma._game import Game
from sternhalma._native import (
    PASS,
    Move,
    Position,
    action_count,
    brief,
    decode_action,
    position_mask,
    rewards,
    whole_number,
)
from sternhalma._search.engine import choose_move
from sternhalma._values import AtLimit, Color

Planes: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool]
OnIllegal: TypeAlias = Literal["forfeit", "raise"]

NO_ACTION = -1
_FORFEIT_REWARD = -1.0
_ROTATED = [np.array([board.rotate(hole, n) for hole in board.HOLES], np.intp) for n in range(6)]


def planes_space(start: Position) -> spaces.Space[Any]:
    """The space of one observation."""
    return spaces.Box(0, 1, (len(start.colors), len(board.HOLES)), np.uint8)


class _Episodes:
    """The checked settings of one game or of a batch, and each seat's view."""

    def __init__(
        self,
        start: Position,
        max_plies: int | None,
        on_illegal: OnIllegal,
        at_limit: AtLimit = "truncate",
    ) -> None:
        if start.winner:
            raise SetupError(f"an episode cannot start where {start.winner} has already won")
        if on_illegal not in ("forfeit", "raise"):
            raise SetupError(f"on_illegal is 'forfeit' or 'raise', not {brief(on_illegal)}")
        self._start, self._colors = start, start.colors
        self._max_plies, self._forfeits = ply_limit(max_plies), on_illegal == "forfeit"
        self.actions, self.plays_on = action_count(start.rules), start.rules.play_on
        self._at_limit = checked_at_limit(at_limit, max_plies)
        self.has_auto_passes = self.plays_on or start.rules.teams is not None

    def _only_pass(self) -> Flags:
        """The mask of a finished game."""
        mask: Flags = np.arange(self.actions) == PASS
        return mask

    def _seen_from(self, observations: Planes, mover: int, seat: int) -> Planes:
        """Observations in the view of the seat `mover`, turned to the view of `seat`."""
        corners = list(Color)
        sixths = corners.index(self._colors[seat]) - corners.index(self._colors[mover])
        return np.roll(observations, mover - seat, axis=-2).take(_ROTATED[sixths], axis=-1)

    def _settings(self) -> dict[str, Any]:
        on_illegal = "forfeit" if self._forfeits else "raise"
        settings = {"start": self._start, "max_plies": self._max_plies, "on_illegal": on_illegal}
        return settings | ({"at_limit": "score"} if self._at_limit == "score" else {})


class Episode(_Episodes):
    """One `Game`. It is not a batch of one, since arrays would make a step several times slower."""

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

    def state(self) -> dict[str, Any]:
        """What a pickle holds."""
        return {"settings": self._settings(), "game": self._game}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        episode = cls(**state["settings"])
        episode._game = state["game"]
        return episode

    def restart(self) -> None:
        """Begin a new game. The old one is left as it is, for whoever kept it."""
        self._game = Game(start=self._start, max_plies=self._max_plies, at_limit=self._at_limit)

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
            game.play(choose_move(agent, game, random.bit_generator.random_raw()))

    def auto_pass(self) -> bool:
        """Pass for a mover that has finished. Returns whether the game took the pass."""
        if passes := self.game.is_auto_pass:
            self.game.play(Move.PASS)
        return passes

    def is_first(self, seat: int) -> bool:
        """Whether `seat` has taken the first place."""
        return self.game.places[:1] == (self._colors[seat],)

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
            return rewards(self._start, ranking)[seat]
        if self.forfeited() and self._colors[seat] in self._start.team(self.game.turn):
            return _FORFEIT_REWARD
        return 0.0

    def forfeited(self) -> bool:
        """Whether an illegal action ended the game."""
        return self.game.termination == "forfeit"


class EpisodeBatch(_Episodes):
    """`Episode` for `size` games, with a row for each. `seats` holds the learner's seats."""

    def __init__(
        self,
        size: int,
        start: Position,
        max_plies: int | None,
        on_illegal: OnIllegal,
        threads: int | None,
        at_limit: AtLimit = "truncate",
    ) -> None:
        super().__init__(start, max_plies, on_illegal, at_limit)
        self.seats, self._threads = np.zeros(size, np.int8), threads
        self._rewards = np.zeros((size, len(start.colors)))
        self.terminated, self.truncated, self._forfeited = np.zeros((3, size), np.bool)
        self._batch: Batch | None = None
        # This batch only checks `threads`.
        Batch(1, start=start, threads=threads)

    @property
    def batch(self) -> Batch:
        """The games so far."""
        if self._batch is None:
            raise ResetNeeded("call reset() before using the environment")
        return self._batch

    def state(self) -> dict[str, Any]:
        """What a pickle holds."""
        return {
            "settings": self._settings() | {"size": len(self.seats), "threads": self._threads},
            "batch": self._batch,
            "seats": self.seats,
            "rewards": self._rewards,
            "endings": (self.terminated, self.truncated, self._forfeited),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        games = cls(**state["settings"])
        games._batch, games.seats, games._rewards = state["batch"], state["seats"], state["rewards"]
        games.terminated, games.truncated, games._forfeited = state["endings"]
        return games

    def restart(self, seed: int) -> None:
        """Take a new batch, whose opponents draw from `seed`. Every game then needs `reset`."""
        self._batch = Batch(
            len(self.seats),
            seed=seed,
            start=self._start,
            max_plies=self._max_plies,
            at_limit=self._at_limit,
            threads=self._threads,
            autoreset=False,
        )

    def abandon(self) -> None:
        """Refuse to go on until `restart`."""
        self._batch = None

    def reset(self, chosen: Flags) -> None:
        """Begin the chosen games anew."""
        self.batch.reset(chosen)
        for state in self._rewards, self.terminated, self.truncated, self._forfeited:
            state[chosen] = 0

    def play(self, actions: NDArray[np.int64]) -> None:
        """Play an action or `NO_ACTION` in each game. An illegal one raises or forfeits."""
        try:
            self._advance(actions)
        except IllegalMoveError:
            if not self._forfeits:
                raise
            is_legal = self.action_mask()[np.arange(len(actions)), actions]
            illegal = ~(is_legal | self.terminated | self.truncated) & (actions != NO_ACTION)
            self._forfeited |= illegal
            self._rewards[illegal, self.seats[illegal]] = _FORFEIT_REWARD
            self._advance(np.where(illegal, NO_ACTION, actions))

    def play_agent(self, agent: Agent, seats: NDArray[np.int8], _random: object) -> None:
        """Play the agent's move where it is the turn of `seats`. The batch has its own seed."""
        moving = (self.batch.turn == seats) & ~(self.terminated | self.truncated)
        if moving.any():
            self._advance(self.batch.sample(agent, moving))

    def auto_pass(self) -> bool:
        """Pass for the movers that have finished. Returns whether any game took a pass."""
        passing = native_games(self.batch).auto_passes() & ~self._forfeited
        if passes := bool(passing.any()):
            self._advance(np.where(passing, PASS, NO_ACTION))
        return passes

    def is_first(self, seats: NDArray[np.int8]) -> Flags:
        """Whether each game's seat has taken the first place."""
        is_first: Flags = native_games(self.batch).places()[:, 0] == seats
        return is_first

    def observe(self, seats: NDArray[np.int8]) -> Planes:
        """Each game as its seat would see it on its turn, with shape `(size, players, 121)`."""
        observations, turn = self.batch.observe(), self.batch.turn
        others = np.flatnonzero(turn != seats)
        for mover, seat in set(zip(turn[others].tolist(), seats[others].tolist(), strict=True)):
            rows = others[(turn[others] == mover) & (seats[others] == seat)]
            observations[rows] = self._seen_from(observations[rows], mover, seat)
        return observations

    def action_mask(self) -> Flags:
        """The legal actions, with shape `(size, actions)`. A finished game has only the pass."""
        masks = self.batch.action_mask()
        masks[self._forfeited] = self._only_pass()
        return masks

    def reward(self, seats: NDArray[np.int8]) -> NDArray[np.float64]:
        """What each game's ending pays to its seat, or 0 while it goes on."""
        return self._rewards[np.arange(len(seats)), seats]

    def forfeited(self) -> Flags:
        """Whether an illegal action ended each game."""
        return self._forfeited.copy()

    def _advance(self, actions: NDArray[np.int64]) -> None:
        step = Step(*native_games(self.batch).step(actions, may_rest=True))
        self._rewards += step.rewards
        self.terminated, self.truncated = step.terminated | self._forfeited, step.truncated
