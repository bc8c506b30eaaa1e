"""Whole games between agents."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sternhalma._agents import Agents, agent_name, native_texts, seated_agents
from sternhalma._arguments import (
    MAX_GAMES,
    checked_at_limit,
    chosen_seed,
    game_index,
    ply_limit,
    start_position,
)
from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import MAX_PLIES, STORED_PASS, Move, Position, play_games, whole_number
from sternhalma._pickling import pickled_in
from sternhalma._playouts.stepping import SteppedRun
from sternhalma._values import AtLimit, Color, MoveLike, Progress, Rules


def stored_moves(pairs: NDArray[np.uint8]) -> list[MoveLike]:
    """Rows of origin and destination, in a form that `play` takes."""
    return [Move.PASS if pair == [STORED_PASS, STORED_PASS] else pair for pair in pairs.tolist()]


def stored_game(
    start: Position, moves: NDArray[np.uint8], max_plies: int | None, at_limit: AtLimit
) -> Game:
    """The game of rows of origin and destination, with canonical paths."""
    game = Game(start=start, max_plies=max_plies, at_limit=at_limit)
    for move in stored_moves(moves):
        game.play(move)
    return game


def _first_places(winners: NDArray[np.int8], seats: int) -> NDArray[np.int8]:
    """The `places` of games that end with their winner."""
    places = np.full((len(winners), seats), -1, np.int8)
    places[:, 0] = winners
    return places


@pickled_in("sternhalma")
@dataclass(frozen=True, eq=False, kw_only=True)
class SimulationResult:
    """The games of one `simulate` call, and the settings that reproduce them."""

    winners: NDArray[np.int8]
    """For each game, the winner's index in `colors`, or -1 if it was truncated. The
    partners of that colour, `start.team(color)`, win with it."""
    plies: NDArray[np.int32]
    """The length of each game."""
    start: Position = field(repr=False)
    agents: tuple[str, ...]
    """The agent of each seat: its text, or `py:MODULE:NAME` for a callable."""
    seed: int
    first_game: int
    max_plies: int | None
    moves: NDArray[np.uint8] | None = field(repr=False)
    """With `keep_moves`, the origin and destination of every ply; 255 twice is a pass."""
    offsets: NDArray[np.int64] | None = field(repr=False)
    """With `keep_moves`, game `i` is `moves[offsets[i]:offsets[i + 1]]`."""
    opening_plies: int = 0
    places: NDArray[np.int8] = field(default=None, repr=False)  # type: ignore[arg-type]
    """`(games, players)`: the seat in each place, and -1 for a place that was not taken."""
    at_limit: AtLimit = "truncate"
    scored: NDArray[np.bool] = field(default=None, repr=False)  # type: ignore[arg-type]
    """For each game, whether it was decided by its score at the ply limit."""

    def __post_init__(self) -> None:
        if self.places is None:
            object.__setattr__(self, "places", _first_places(self.winners, len(self.colors)))
        if self.scored is None:
            object.__setattr__(self, "scored", np.zeros(len(self.winners), np.bool))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier pickles lack the fields that have defaults.
        vars(self).update(state)
        self.__post_init__()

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
        return stored_game(self.start, moves, self.max_plies, self.at_limit)


@pickled_in("sternhalma")
def simulate(
    games: int,
    players: int | None = None,
    agents: Agents = "greedy",
    seed: int | None = None,
    *,
    rules: Rules | str | None = None,
    start: Position | None = None,
    max_plies: int | None = 1000,
    at_limit: AtLimit = "truncate",
    opening_plies: int = 0,
    first_game: int = 0,
    threads: int | None = None,
    keep_moves: bool = False,
    progress: Progress | None = None,
) -> SimulationResult:
    """Play whole games, numbered from `first_game`.

    Game number n depends only on the settings, the seed and n. Without a seed, a fresh one is
    drawn and reported in the result. `progress` is called now and then with the games done and
    planned. The first `opening_plies` of each game are random, and the same whoever plays.
    With `at_limit="score"`, the colour or team that is nearest at `max_plies` wins.

    A callable among the `agents` is called with thousands of games at once. If its action depends
    only on the position, game n still depends only on the settings, the seed and n.

    >>> sh.simulate(10, agents=["greedy", "random"], seed=1, rules="anti_block").winners.tolist()
    [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    """
    start = start_position(players, rules, start)
    games = whole_number("games", games, 0, MAX_GAMES)
    first_game = whole_number("first_game", first_game, 0, MAX_GAMES - games)
    opening_plies = whole_number("opening_plies", opening_plies, 0, MAX_PLIES)
    seated, seed, max_plies = seated_agents(start, agents), chosen_seed(seed), ply_limit(max_plies)
    limit, keep_moves, end = max_plies or MAX_PLIES, bool(keep_moves), first_game + games
    at_limit = checked_at_limit(at_limit, max_plies)
    if games and any(map(callable, seated)):
        run = SteppedRun(start, seated, seed, limit, at_limit, opening_plies, keep_moves, threads)
        winners, plies, places, scored, moves = run.play(range(first_game, end), progress)
    else:
        texts, numbers = native_texts(seated), (first_game, end)
        winners, plies, places, scored, moves = play_games(
            start,
            texts,
            seed,
            numbers,
            limit,
            at_limit,
            opening_plies,
            keep_moves,
            threads,
            progress,
        )
    seats = len(start.colors)
    return SimulationResult(
        winners=winners,
        plies=plies,
        places=places.reshape(-1, seats) if start.rules.play_on else _first_places(winners, seats),
        start=start,
        agents=tuple(map(agent_name, seated)),
        seed=seed,
        first_game=first_game,
        max_plies=max_plies,
        at_limit=at_limit,
        scored=scored if at_limit == "score" else np.zeros(games, np.bool),
        opening_plies=opening_plies,
        moves=moves.reshape(-1, 2) if keep_moves else None,
        offsets=np.concatenate(([0], np.cumsum(plies, dtype=np.int64))) if keep_moves else None,
    )
