"""Whole games between native agents."""

import operator
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sternhalma._base import Color, Progress, Rules, SetupError, pickled_in, whole_number
from sternhalma._compute.agents import agent_texts
from sternhalma._game import MOST_GAMES, Game, ply_limit, start_position
from sternhalma._native import MOST_PLIES, STORED_PASS, Move, Position, play_games, seat_agents


def chosen_seed(seed: int | None) -> int:
    """A checked `seed=`, or a fresh one for `None`."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def stored_game(start: Position, moves: NDArray[np.uint8], max_plies: int | None) -> Game:
    """The game of rows of origin and destination, with canonical paths."""
    game = Game(start=start, max_plies=max_plies)
    for pair in moves.tolist():
        game.play(Move.PASS if pair == [STORED_PASS, STORED_PASS] else pair)
    return game


@pickled_in("sternhalma")
@dataclass(frozen=True, eq=False, kw_only=True)
class SimulationResult:
    """The games of one `simulate` call, and the settings that reproduce them."""

    winners: NDArray[np.int8]
    """For each game, the winner's index in `colors`, or -1 if it was truncated."""
    plies: NDArray[np.int32]
    """The length of each game."""
    start: Position = field(repr=False)
    agents: tuple[str, ...]
    seed: int
    first_game: int
    max_plies: int | None
    moves: NDArray[np.uint8] | None = field(repr=False)
    """With `keep_moves`, the origin and destination of every ply; 255 twice is a pass."""
    offsets: NDArray[np.int64] | None = field(repr=False)
    """With `keep_moves`, game `i` is `moves[offsets[i]:offsets[i + 1]]`."""

    _places: NDArray[np.int8] | None = field(default=None, repr=False)

    @property
    def places(self) -> NDArray[np.int8]:
        """`(games, players)`: the seat in each place, and -1 for a place that was not taken."""
        if self._places is not None:
            return self._places
        places = np.full((len(self), len(self.colors)), -1, np.int8)
        places[:, 0] = self.winners
        return places

    @property
    def colors(self) -> tuple[Color, ...]:
        """The colour of each seat."""
        return self.start.colors

    def __len__(self) -> int:
        return len(self.winners)

    def game(self, index: int) -> Game:
        """The game at `index` of the arrays, replayed. It needs `keep_moves=True`."""
        if self.moves is None or self.offsets is None:
            raise SetupError("the moves were not kept; call simulate with keep_moves=True")
        index = game_index(index, len(self))
        moves = self.moves[self.offsets[index] : self.offsets[index + 1]]
        return stored_game(self.start, moves, self.max_plies)


def game_index(index: int, size: int) -> int:
    """`index` counted from the front, as a sequence would take it."""
    if not -size <= operator.index(index) < size:
        raise IndexError(f"there is no game {index} among these {size}")
    return operator.index(index) % size


def simulate(
    games: int,
    players: int | None = None,
    agents: str | Sequence[str] = "greedy",
    seed: int | None = None,
    *,
    rules: Rules | str | None = None,
    start: Position | None = None,
    max_plies: int | None = 1000,
    first_game: int = 0,
    threads: int | None = None,
    keep_moves: bool = False,
    progress: Progress | None = None,
) -> SimulationResult:
    """Play whole games in Rust, numbered from `first_game`.

    Game number n depends only on the settings, the seed and n. Without a seed, a fresh one is
    drawn and reported in the result. `progress` is called now and then with the games done and
    planned.
    """
    start = start_position(players, rules, start)
    games = whole_number("games", games, 0, MOST_GAMES)
    first_game = whole_number("first_game", first_game, 0, MOST_GAMES - games)
    seated = seat_agents(start, agent_texts(agents))
    seed, max_plies = chosen_seed(seed), ply_limit(max_plies)
    numbers = (first_game, first_game + games)
    winners, plies, places, moves = play_games(
        start, seated, seed, numbers, max_plies or MOST_PLIES, bool(keep_moves), threads, progress
    )
    return SimulationResult(
        winners=winners,
        plies=plies,
        _places=places.reshape(-1, len(start.colors)) if start.rules.play_on else None,
        start=start,
        agents=tuple(seated),
        seed=seed,
        first_game=first_game,
        max_plies=max_plies,
        moves=moves.reshape(-1, 2) if keep_moves else None,
        offsets=np.concatenate(([0], np.cumsum(plies, dtype=np.int64))) if keep_moves else None,
    )
