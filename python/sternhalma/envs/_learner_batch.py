"""Many games, as the vector environment sees them."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sternhalma._agents import Agent
from sternhalma._batch import Batch, Step, native_games
from sternhalma._errors import IllegalMoveError
from sternhalma._native import PASS, Position
from sternhalma.envs._common import FORFEIT_REWARD, EpisodeBase, Flags, OnIllegal, Planes
from sternhalma.envs._learner import Learner

NO_ACTION = -1


class LearnerBatch(EpisodeBase):
    """`Episode` for `size` games, and the learner's seats. Pickles name this class and its file."""

    def __init__(
        self,
        size: int,
        start: Position,
        learner: Learner,
        max_plies: int | None,
        on_illegal: OnIllegal,
        threads: int | None,
    ) -> None:
        super().__init__(start, max_plies, on_illegal)
        self.learner, self.seats, self._threads = learner, np.zeros(size, np.int8), threads
        self._rewards = np.zeros((size, learner.players))
        self.terminated, self.truncated, self._forfeited = np.zeros((3, size), np.bool)
        # This first batch only checks the settings.
        self.restart(seed=0)
        self._has_started = False

    @property
    def batch(self) -> Batch:
        """The games so far."""
        if not self._has_started:
            raise ResetNeeded("call reset() before using the environment")
        return self._batch

    def restart(self, seed: int) -> None:
        """Take a new batch, whose opponents draw from `seed`. Every game then needs `reset`."""
        self._batch = Batch(
            len(self.seats),
            seed=seed,
            start=self._start,
            max_plies=self._max_plies,
            threads=self._threads,
            autoreset=False,
        )
        self._has_started = True

    def abandon(self) -> None:
        """Refuse to go on until `restart`."""
        self._has_started = False

    def reset(self, chosen: Flags, random: np.random.Generator) -> None:
        """Begin the chosen games anew, and play them up to the learner's first turn."""
        self.batch.reset(chosen)
        self.seats[chosen] = self.learner.seats(int(chosen.sum()), random)
        for state in self._rewards, self.terminated, self.truncated, self._forfeited:
            state[chosen] = 0
        self.learner.play_opponents(self, self.seats, random)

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
            self._rewards[illegal, self.seats[illegal]] = FORFEIT_REWARD
            self._advance(np.where(illegal, NO_ACTION, actions))

    def play_agent(self, agent: Agent, seats: NDArray[np.int8], _random: object) -> None:
        """Play the agent's move where it is the turn of `seats`. The batch has its own seed."""
        moving = (self._batch.turn == seats) & ~(self.terminated | self.truncated)
        if moving.any():
            self._advance(self._batch.sample(agent, moving))

    def pass_where(self, is_placed: Flags) -> bool:
        """Pass for the movers that have their places. Returns whether any game took a pass."""
        passing = is_placed & ~(self.terminated | self.truncated)
        if passes := bool(passing.any()):
            self._advance(np.where(passing, PASS, NO_ACTION))
        return passes

    def place(self, seats: NDArray[np.int8]) -> NDArray[np.int8]:
        """Each seat's place from 1, or 0. Every game must be over or wait for its seat."""
        places = np.zeros(len(seats), np.int8)
        # Positions are slow to fetch, and a seat with any other move than the pass has no place.
        for game in np.flatnonzero(self.action_mask()[:, PASS]).tolist():
            placed, color = self._batch.position(game).places, self._colors[seats[game]]
            places[game] = placed.index(color) + 1 if color in placed else 0
        return places

    def observe(self, seats: NDArray[np.int8]) -> Planes:
        """Each game as its seat would see it on its turn, with shape `(size, players, 121)`."""
        observations, turn = self.batch.observe(), self._batch.turn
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
        step = Step(*native_games(self._batch).step(actions, may_rest=True))
        self._rewards += step.rewards
        self.terminated, self.truncated = step.terminated | self._forfeited, step.truncated

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "version" not in state:
            # Format 1 kept only the learner's reward, and cleared it once it was paid.
            state["_colors"] = colors = state["_start"].colors
            rewards = np.where(state.pop("_won"), 1.0, state.pop("_unpaid"))
            state["_rewards"] = np.column_stack([rewards] * len(colors))
            for name in "learner", "seats", "terminated", "truncated":
                state[name] = state.pop(f"_{name}")
        super().__setstate__(state)
