"""The computer player."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, Protocol, Self

from sternhalma._agents import Agent, judged_move, unjudged_actions
from sternhalma._arguments import check_progress
from sternhalma._drawing.diagram import status
from sternhalma._errors import IllegalMoveError, SetupError
from sternhalma._game import Game, plies_to_scoring, replayed
from sternhalma._native import Move, NativeEngine, Ply, Position, agent_move, brief
from sternhalma._pickling import pickled_in
from sternhalma._values import MoveLike, Progress

if TYPE_CHECKING:
    from sternhalma._network import Network

_REVIEW_NODES = 200_000

_Fields = tuple[Move, int, int, int, list[Move], int | None]
# The depth, nodes, time, level and seed.
_Limits = tuple[int | None, int | None, float | None, int | None, int | None]


class _Flag(Protocol):
    def is_set(self) -> bool: ...


@pickled_in("sternhalma")
@dataclass(frozen=True, slots=True)
class SearchResult:
    """What a search found."""

    move: Move
    """The move to play."""
    score: int
    """The mover's lead over the best rival, in hundredths of a move. Having the move is worth 50.
    In solitaire it is the negative of the moves that are left. Under teams it is the lead of the
    mover's team over the best other."""
    depth: int
    """The last iteration that was finished."""
    nodes: int
    """The positions that were evaluated."""
    pv: tuple[Move, ...]
    """The expected line of play, which starts with `move`."""
    win_in: int | None
    """The plies to a proven win, negative for a loss, or `None`. In solitaire, the plies of the
    shortest way found. Under `play_on` a win is first place, so it is `None` once that is taken.
    Under teams a win is the team's, and counts on the partners' best moves."""
    time: float = field(compare=False, repr=False)
    """The seconds that the search took."""


@pickled_in("sternhalma")
@dataclass(frozen=True, slots=True)
class PlyReview:
    """The engine's opinion of one ply. Scores are in hundredths of a move."""

    ply: Ply
    """What was played."""
    best: Move
    """The engine's choice, or the move that was played if that is as good."""
    loss: int
    """How much better `best` is. It is never negative."""
    lead: int
    """The lead of the mover or its team over the best rival, given the move that was played."""


@pickled_in("sternhalma")
class Engine:
    """A computer player, with a hash table of `hash_mb` MiB. `threads=None` means every core.

    With a `network`, it judges positions by that, and refuses games that the network is not for.

    An engine remembers its work from one search to the next, and runs one search at a time:
    a second raises `SetupError`. A copy, a pickle or a forked process gets the settings without
    the memory.

    >>> position = sh.Position.from_pieces({"red": ["l4", "m5"], "blue": ["h5"]})
    >>> sh.Engine().search(position).win_in
    3
    """

    def __init__(
        self, hash_mb: int = 16, threads: int | None = 1, network: "Network | None" = None
    ) -> None:
        self._settings, self._network = (hash_mb, threads), network
        self._start()

    def _start(self) -> None:
        weights = None
        if self._network is not None:
            from sternhalma._network import native_network  # Only a network needs NumPy.

            weights = native_network(self._network)
        self._native, self._process = NativeEngine(*self._settings, weights), os.getpid()

    def search(
        self,
        position_or_game: Position | Game,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
        *,
        moves: Iterable[MoveLike] | None = None,
        level: int | None = None,
        seed: int | None = None,
        stop: _Flag | None = None,
        on_depth: Callable[[SearchResult], object] | None = None,
    ) -> SearchResult:
        """Find a move. The search ends at its first limit, or after one second if it has none.

        `time` is in seconds. With `moves`, the choice is among those alone. `level` is from 1,
        which a child can beat, to 5; the other limits then only cap it. `seed` decides a level's
        mistakes, and otherwise picks among moves that are about equal. Once `stop.is_set()`, the
        best move so far is returned. `on_depth` is called on this thread with the result of each
        finished iteration.

        It ends early at a proven win, and in a race that is solved or has no way home in sight.
        It may exceed `nodes` by a few move lists, and by more with several threads. Under
        `finish_chains`, a move list that is not ready in `time` is cut short. `stop` is checked
        every 3 ms. A finished game raises `IllegalMoveError` with the reason `game_over`.

        In a game that is scored at its limit, a colour's last move is one that leaves it nearest,
        and `win_in` never reaches past the limit.
        """
        if level is not None and seed is None:
            seed = int.from_bytes(os.urandom(8))
        report = (lambda lines: on_depth(lines[0])) if callable(on_depth) else on_depth
        limits = depth, nodes, time, level, seed
        return self._best_lines(position_or_game, limits, moves, 1, stop, report)[0]

    def analyze(
        self,
        position_or_game: Position | Game,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
        *,
        lines: int = 3,
        moves: Iterable[MoveLike] | None = None,
        stop: _Flag | None = None,
        on_depth: Callable[[list[SearchResult]], object] | None = None,
    ) -> list[SearchResult]:
        """The best `lines` moves, or all if there are fewer: best first, and from one depth.

        The other arguments are those of `search`, and the limits are for all lines together.
        `on_depth` is called with the list of each depth that every line has reached.

        Each line is a search among the moves that earlier lines have left. A move that `search`
        would not consider is listed only when the others run out, and is ranked by its score.
        """
        limits = depth, nodes, time, None, None
        return self._best_lines(position_or_game, limits, moves, lines, stop, on_depth)

    def _best_lines(
        self,
        position_or_game: Position | Game,
        limits: _Limits,
        moves: Iterable[MoveLike] | None,
        lines: int,
        stop: _Flag | None,
        on_depth: Callable[[list[SearchResult]], object] | None,
    ) -> list[SearchResult]:
        started = perf_counter()
        position = position_to_search(position_or_game)
        if stop is not None and not callable(getattr(stop, "is_set", None)):
            raise SetupError(
                f"stop needs is_set(), like a threading.Event, and {brief(stop)} lacks it"
            )
        only = [] if moves is None else _legal(position, moves)
        plies_left = plies_to_scoring(position_or_game)

        def results(found: list[_Fields]) -> list[SearchResult]:
            elapsed = perf_counter() - started
            return [
                SearchResult(move, score, depth, nodes, tuple(pv), win_in, elapsed)
                for move, score, depth, nodes, pv, win_in in found
            ]

        is_stopped = None if stop is None else stop.is_set
        report = (lambda found: on_depth(results(found))) if callable(on_depth) else on_depth
        return results(
            self._own_native().search(
                position, plies_left, *limits, only, lines, is_stopped, report
            )
        )

    def review(
        self,
        game: Game,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
        *,
        stop: _Flag | None = None,
        progress: Progress | None = None,
    ) -> list[PlyReview]:
        """Judge each ply of `game`, finished or not, against the best move in its position.

        The limits are for each ply, and 200,000 nodes if there is none. They bound the search for
        the best move; a ply that differs from it is then searched to the same depth, within ten
        times that work or 2,000,000 nodes.
        Once `stop.is_set()`, the plies that were judged in full are returned.
        `progress(done, total)` is called after each.
        """
        if not isinstance(game, Game):
            raise SetupError(f"review takes a Game, not {brief(game)}")
        check_progress(progress)
        if depth is None and nodes is None and time is None:
            nodes = _REVIEW_NODES
        game, search = game.copy(), partial(self.search, stop=stop)
        history, before = game.history, replayed(game, 0, game.max_plies, game.at_limit)
        reviews: list[PlyReview] = []
        for ply in history:
            review = _review_ply(search, before, ply, (depth, nodes, time))
            before.play(ply)
            if stop is not None and stop.is_set():
                break
            reviews.append(review)
            if progress is not None:
                progress(len(reviews), len(history))
        return reviews

    def clear(self) -> None:
        """Forget all earlier searches, so that the next one is that of a new engine."""
        self._own_native().clear()

    def _own_native(self) -> NativeEngine:
        # A fork can catch the engine locked by a thread that the child does not have.
        if self._process != os.getpid():
            self._start()
        return self._native

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), self._settings + ((self._network,) if self._network else ())

    def __repr__(self) -> str:
        network = f", network={self._network}" if self._network else ""
        return "Engine(hash_mb={}, threads={}{})".format(*self._settings, network)


def choose_move(agent: Agent, game: Game, seed: int) -> Move:
    """Any agent's legal move in a game that goes on. It sees a scored limit."""
    position = game.position
    if isinstance(agent, str):
        return agent_move(position, plies_to_scoring(game), agent, seed)
    from sternhalma._batch import agents_batch  # Only a callable needs NumPy.

    batch = agents_batch([(position, len(game.history))], seed, game.max_plies, game.at_limit)
    return judged_move(agent, position, unjudged_actions(agent, batch).item())


def _legal(position: Position, moves: Iterable[MoveLike]) -> list[Move]:
    """The moves to search. One that is illegal raises as it would in `play`."""
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise SetupError(f"moves takes a list of moves, not {brief(moves)}")
    legal = [Move.parse(position.path(move)) for move in moves]
    if not legal:
        raise SetupError("moves is empty, which leaves nothing to search")
    return legal


def position_to_search(subject: Position | Game) -> Position:
    """The position of a game that goes on."""
    if isinstance(subject, Game):
        position, ending = subject.position, subject.termination and f"({subject.termination})"
    elif isinstance(subject, Position):
        position, ending = subject, subject.winner and f"({status(subject)})"
    else:
        raise SetupError(
            f"search takes a Position or a Game, not {brief(subject)}; see Position.from_fen"
        )
    if ending:
        raise IllegalMoveError(
            f"there is nothing to search: the game is over {ending}", "game_over"
        )
    return position


def _review_ply(
    search: Callable[..., SearchResult],
    game: Game,
    ply: Ply,
    limits: tuple[int | None, int | None, float | None],
) -> PlyReview:
    """Compare two searches of `game` to one depth: of every move, and of `ply` alone.

    A search after `ply` would not be comparable: it has another mover and another horizon.
    """
    # A result can hold part of an unfinished iteration, which has no depth to compare at.
    finished: list[SearchResult] = []
    search(game, *limits, on_depth=finished.append)
    best = finished[-1]
    if best.move == ply.move:
        return PlyReview(ply, best.move, 0, best.score)
    # If the best move ends the game soon, its depth is cheap, and out of reach for any other.
    played = search(game, best.depth, 10 * max(best.nodes, _REVIEW_NODES), moves=[ply.move])
    if played.score >= best.score:
        return PlyReview(ply, ply.move, 0, played.score)
    return PlyReview(ply, best.move, best.score - played.score, played.score)
