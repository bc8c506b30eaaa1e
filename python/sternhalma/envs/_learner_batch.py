"""A learner against native opponents in every game of a `Batch`."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from sternhalma._base import IllegalMoveError, SetupError
from sternhalma._compute.batch import Batch
from sternhalma._native import Position
from sternhalma.encoding import ACTIONS, PASS
from sternhalma.envs._common import OnIllegal, Planes, forfeits, seen_from
from sternhalma.envs._learner import Learner

Flags: TypeAlias = NDArray[np.bool]

_RESTS = -1


class Round(NamedTuple):
    """What the learner's move and the replies to it did to each game."""

    rewards: NDArray[np.float64]
    terminated: Flags
    truncated: Flags


class LearnerBatch:
    """`size` games that are always either over or waiting for the learner."""

    def __init__(
        self,
        size: int,
        start: Position,
        learner: Learner,
        max_plies: int | None,
        on_illegal: OnIllegal,
        threads: int | None,
    ) -> None:
        self._start, self._max_plies, self._threads = start, max_plies, threads
        self._learner, self._forfeits = learner, forfeits(on_illegal)
        self._batch = self._new_batch(size, seed=0)
        self._has_started = False
        self.size = len(self._batch)
        self._indices = np.arange(self.size)
        self._seats = np.zeros(self.size, np.int8)
        # A game can end before the learner's first move; its first step then pays.
        self._unpaid = np.zeros(self.size)
        self._terminated, self._truncated, self._won, self._forfeited = (
            np.zeros(self.size, np.bool) for _ in range(4)
        )

    def restart(self, random: np.random.Generator) -> None:
        """Begin every game anew, with the opponents seeded from `random`."""
        self._batch = self._new_batch(self.size, seed=int(random.integers(2**63)))
        self._has_started = True
        self.reset(np.ones(self.size, np.bool), random)

    def reset(self, chosen: Flags, random: np.random.Generator) -> None:
        """Begin the chosen games anew, and play them up to the learner's first turn."""
        self._started().reset(chosen)
        self._seats[chosen] = self._learner.seats(int(chosen.sum()), random)
        for state in self._unpaid, self._terminated, self._truncated, self._won, self._forfeited:
            state[chosen] = 0
        self._let_opponents_move()

    def play(self, actions: ArrayLike, resting: Flags) -> Round:
        """Play the learner's actions and the replies. Resting games ignore their action."""
        chosen = self._checked_actions(actions, resting)
        before = self._potential()
        try:
            self._advance(chosen)
        except IllegalMoveError:
            if not self._forfeits:
                raise
            is_legal = self.action_masks()[self._indices, chosen]
            illegal = ~(is_legal | resting | self._terminated | self._truncated)
            self._forfeited |= illegal
            self._unpaid -= illegal
            self._advance(np.where(illegal, _RESTS, chosen))
        self._let_opponents_move()
        rewards = self._unpaid + (self._potential() - before)
        self._unpaid.fill(0)
        return Round(rewards, self._terminated & ~resting, self._truncated & ~resting)

    def observe(self) -> Planes:
        """Each game in the learner's view, even if it ended with a rival to move."""
        observations, turn = self._started().observe(), self._batch.turn
        astray = np.flatnonzero(turn != self._seats)
        pairs = zip(turn[astray].tolist(), self._seats[astray].tolist(), strict=True)
        for mover, seat in set(pairs):
            rows = astray[(turn[astray] == mover) & (self._seats[astray] == seat)]
            observations[rows] = seen_from(observations[rows], self._start.colors, mover, seat)
        return observations

    def action_masks(self) -> Flags:
        """The learner's legal actions in each game. One that is over offers only the pass."""
        masks = self._started().action_mask()
        if self._forfeited.any():
            masks[self._forfeited] = np.arange(ACTIONS) == PASS
        return masks

    def info(self) -> dict[str, NDArray[Any]]:
        """The entries of Gymnasium's `info`, with a row for each game."""
        return {
            "action_mask": self.action_masks().view(np.int8),
            "seat": self._seats.astype(np.int64),
            "won": self._won.copy(),
            "forfeited": self._forfeited.copy(),
        }

    def position(self, index: int) -> Position:
        """The position of one game."""
        return self._started().position(index)

    def _new_batch(self, size: int, seed: int) -> Batch:
        return Batch(
            size,
            seed=seed,
            start=self._start,
            max_plies=self._max_plies,
            threads=self._threads,
            autoreset=False,
        )

    def _started(self) -> Batch:
        if not self._has_started:
            raise ResetNeeded("call reset() before using the environment")
        return self._batch

    def _checked_actions(self, actions: ArrayLike, resting: Flags) -> NDArray[np.int64]:
        given = self._started()._per_game("actions", actions, "iu", "integers")
        if (wrong := ((given < 0) | (given > PASS)) & ~resting).any():
            game = wrong.argmax()
            raise SetupError(f"game {game}: an action is from 0 to {PASS}, not {given[game]}")
        return np.where(resting, _RESTS, given.astype(np.int64))

    def _advance(self, actions: NDArray[np.int64]) -> None:
        step = self._batch._step_some(actions)
        rewards = step.rewards[self._indices, self._seats]
        self._unpaid += rewards
        self._won |= rewards > 0
        self._terminated, self._truncated = step.terminated | self._forfeited, step.truncated

    def _let_opponents_move(self) -> None:
        for places, agent in enumerate(self._learner.opponents, start=1):
            is_theirs = (self._batch.turn - self._seats) % self._learner.players == places
            moving = is_theirs & ~(self._terminated | self._truncated)
            if moving.any():
                self._advance(self._batch._sample_some(agent, moving))

    def _potential(self) -> Any:
        return self._learner.potential(self.observe()) if self._learner.shaping else 0.0
