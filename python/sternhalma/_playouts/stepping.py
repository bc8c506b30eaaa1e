"""Whole games in which a callable has a seat, played a ply at a time on batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sternhalma._agents import Agent
from sternhalma._arguments import check_progress
from sternhalma._batch import GAMES_AT_A_TIME, Batch, ask, native_games
from sternhalma._errors import SetupError
from sternhalma._native import Position, play_games
from sternhalma._values import AtLimit, Progress


@dataclass(frozen=True)
class SteppedRun:
    """Checked settings. Games from one start all have the same mover, so a ply is one call."""

    start: Position
    agents: list[Agent]
    seed: int
    max_plies: int
    at_limit: AtLimit
    opening_plies: int
    keep_moves: bool
    threads: int | None

    def play(self, numbers: range, progress: Progress | None) -> tuple[NDArray[Any], ...]:
        """The games with these numbers, in the form that `play_games` gives."""
        check_progress(progress)
        total, width = len(numbers), len(self.agents) if self.start.rules.play_on else 0
        try:
            winners, plies = np.empty(total, np.int8), np.empty(total, np.int32)
            places, scored = np.empty((total, width), np.int8), np.empty(total, np.bool)
        except (MemoryError, ValueError):
            raise SetupError("there is not enough memory for the results of these games") from None
        moves = bytearray()
        for first in range(0, total, GAMES_AT_A_TIME):
            part = slice(first, first + GAMES_AT_A_TIME)
            results = winners[part], plies[part], places[part], scored[part]
            for ended in self._fill(numbers[part], *results, moves):
                if progress:
                    progress(first + ended, total)
        return winners, plies, places, scored, np.frombuffer(moves, np.uint8)

    def _fill(
        self,
        numbers: range,
        winners: NDArray[np.int8],
        plies: NDArray[np.int32],
        places: NDArray[np.int8],
        scored: NDArray[np.bool],
        moves: bytearray,
    ) -> Iterator[int]:
        """Play one batch of games into the arrays. After each ply, yield how many have ended."""
        opening, opening_firsts = self._openings(numbers)
        batch, games = self._batch(numbers), np.arange(len(numbers))
        kept: list[tuple[NDArray[np.intp], NDArray[np.uint8]]] = []
        for ply in range(self.max_plies + 1):
            if not (is_open := native_games(batch).open()).all():
                ended = games[~is_open]
                winners[ended], plies[ended] = batch.winners[~is_open], ply
                scored[ended] = native_games(batch).scored()[~is_open]
                if places.size:
                    places[ended] = native_games(batch).places()[~is_open]
                batch, games = batch.take(np.flatnonzero(is_open)), games[is_open]
            yield len(numbers) - len(games)
            if not len(games):
                break
            if ply < self.opening_plies:
                pairs = opening[opening_firsts[games] + ply]
                actions = native_games(batch).stored_actions(pairs.tobytes())
            elif callable(agent := self.agents[batch.turn[0]]):
                actions = ask(agent, batch, np.arange(len(games)))
            else:
                # Draw 0 of each game is the stream of its opening.
                streams = self.seed, games.astype(np.uint64) + numbers.start, 1 + ply
                actions = native_games(batch).sample_numbered(agent, *streams)
            if self.keep_moves:
                kept.append((games, native_games(batch).stored_moves(actions)))
            batch.step(actions)
        if self.keep_moves:
            by_game, firsts = np.empty((plies.sum(), 2), np.uint8), plies.cumsum() - plies
            for ply, (games, pairs) in enumerate(kept):
                by_game[firsts[games] + ply] = pairs
            moves += by_game.tobytes()

    def _openings(self, numbers: range) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """The opening moves that native agents would get, and where each game's begin."""
        length, bounds = min(self.opening_plies, self.max_plies), (numbers.start, numbers.stop)
        _, plies, _, _, moves = play_games(
            self.start,
            ["random"],
            self.seed,
            bounds,
            length,
            "truncate",
            0,
            True,
            self.threads,
            None,
        )
        return moves.reshape(-1, 2), plies.cumsum(dtype=np.int64) - plies

    def _batch(self, numbers: range) -> Batch:
        # A callable may sample from its batch. With one seed, every batch would repeat the first.
        seed = np.random.SeedSequence(self.seed, spawn_key=[numbers.start])
        return Batch(
            len(numbers),
            seed=seed.generate_state(1, np.uint64).item(),
            start=self.start,
            max_plies=self.max_plies,
            at_limit=self.at_limit,
            threads=self.threads,
            autoreset=False,
        )
