"""Searches that run beside the reading of commands, one at a time and in order."""

import secrets
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from sternhalma._agents import Agent, choose_move
from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import MAX_DEPTH, Move, Position
from sternhalma._search.engine import Engine, SearchResult
from sternhalma._user_code import is_from_user_code
from sternhalma._waiting import result_of
from sternhalma.ugi._options import Options
from sternhalma.ugi._protocol import Go

_FOR_EVER = 1e6
_MOVES_IN_A_GAME = 40
_MIN_MOVES_LEFT = 12
_OVERHEAD_MS = 10


class _Search(NamedTuple):
    done: Future[None]
    stop: threading.Event
    infinite: bool


def seconds_for(game: Game, limits: Go) -> float | None:
    """The time to spend on a move, if the limits say anything about the mover's time."""
    colors = game.position.colors
    player = colors.index(game.turn) + 1
    budgets: list[float] = [] if limits.movetime is None else [limits.movetime]
    if (left := limits.times.get(player)) is not None:
        played = len(game.history) // len(colors)
        moves_left = limits.movestogo or max(_MIN_MOVES_LEFT, _MOVES_IN_A_GAME - played)
        fair = left / moves_left + 0.8 * limits.increments.get(player, 0)
        budgets.append(min(fair, left / 2 - _OVERHEAD_MS))
    return min(max(1, min(budgets)) / 1e3, _FOR_EVER) if budgets else None


class Searcher:
    """The engine and its thread. Every search gets exactly one `bestmove`, with one argument."""

    def __init__(self, send: Callable[[str], None], agent: Agent | None) -> None:
        self._send, self._agent = send, agent
        self._thread = ThreadPoolExecutor(1)
        self._searches: list[_Search] = []
        # The protocol asks for no large allocation before the first isready.
        self._engine: Engine | None = None
        self._size = (0, 0)

    def prepare(self, options: Options) -> Engine:
        """The engine, at the size that the options ask for. Earlier searches keep their own."""
        if not self._engine or self._size != (options.hash, options.threads):
            self._size = (options.hash, options.threads)
            try:
                self._engine = Engine(*self._size)
            except (SternhalmaError, MemoryError) as error:
                self._send(f"info string {error}; the engine keeps its size")
                self._engine = self._engine or Engine()
        return self._engine

    def clear(self) -> None:
        """Clear what the engine has learnt, once the searches before this are done."""
        if not self._engine:
            return
        cleared = self._thread.submit(self._engine.clear)
        if all(search.done.done() for search in self._searches):
            result_of(cleared)

    def go(self, game: Game, limits: Go, options: Options) -> None:
        """Queue a search. An infinite one ahead of it is stopped."""
        engine = self.prepare(options)
        self._queue(partial(self._search, engine, game, limits, options), infinite=limits.infinite)

    def go_perft(self, position: Position, depth: int, options: Options) -> None:
        """Queue a count, which takes its turn among the searches."""
        self._queue(partial(self._perft, position, depth, options.threads), infinite=False)

    def _queue(self, work: Callable[[threading.Event], None], *, infinite: bool) -> None:
        self.stop(only_infinite=True)
        for search in self._searches:
            if search.done.done():
                search.done.result()
        self._searches = [search for search in self._searches if not search.done.done()]
        stop = threading.Event()
        self._searches.append(_Search(self._thread.submit(work, stop), stop, infinite))

    def stop(self, *, only_infinite: bool = False) -> None:
        """Make the searches give their moves now."""
        for search in self._searches:
            if search.infinite or not only_infinite:
                search.stop.set()

    def finish(self) -> None:
        """Wait for every search, and stop those that would never end."""
        self.stop(only_infinite=True)
        for search in self._searches:
            result_of(search.done)
        self._thread.shutdown()

    def _perft(self, position: Position, depth: int, threads: int, stop: threading.Event) -> None:
        def check_stop(done: int, total: int) -> None:
            if stop.is_set() and not 0 < total == done:
                raise CancelledError

        try:
            counts = position.divide(depth, threads, progress=check_stop) if depth else {}
        except CancelledError:
            self._send("info string perft was stopped")
        except SternhalmaError as error:
            self._send(f"info string {error}")
        else:
            for move, count in counts.items():
                self._send(f"{move}: {count}")
            self._send("")
            self._send(f"Nodes searched: {sum(counts.values()) if depth else 1}")

    def _search(
        self, engine: Engine, game: Game, limits: Go, options: Options, stop: threading.Event
    ) -> None:
        answer = "0000"
        try:
            if self._agent is None:
                answer = str(self._engine_move(engine, game, limits, options, stop))
            elif game.is_over:
                raise SetupError("the game is over")
            else:
                if limits.searchmoves:
                    self._send("info string an agent takes no notice of searchmoves")
                answer = str(choose_move(self._agent, game.position, secrets.randbits(64)))
        except SternhalmaError as error:
            if is_from_user_code(error):
                raise
            self._send(f"info string {error}")
        finally:
            # After an agent's exception too, which the next command that waits for it raises.
            if limits.infinite:
                stop.wait()
            self._send(f"bestmove {answer}")

    def _engine_move(
        self, engine: Engine, game: Game, limits: Go, options: Options, stop: threading.Event
    ) -> Move:
        def report(*results: SearchResult) -> None:
            for rank, result in enumerate(results, 1):
                self._send(
                    _info(result, len(game.start.colors), rank if options.multipv > 1 else 0)
                )

        bounds = (
            None if limits.depth is None else min(max(1, limits.depth), MAX_DEPTH),
            None if limits.nodes is None else max(1, limits.nodes),
            seconds_for(game, limits) or (_FOR_EVER if limits.infinite else None),
        )
        moves = self._legal_among(game, limits.searchmoves) or None
        if options.level:
            return engine.search(
                game, *bounds, moves=moves, level=options.level, stop=stop, on_depth=report
            ).move
        return engine.analyze(
            game,
            *bounds,
            lines=options.multipv,
            moves=moves,
            stop=stop,
            on_depth=lambda results: report(*results),
        )[0].move

    def _legal_among(self, game: Game, moves: Sequence[str]) -> list[str]:
        """A runner waits for a move whatever it sent, so a wrong one is only left out."""
        legal = []
        for move in dict.fromkeys(moves):
            try:
                game.position.play(move)
                legal.append(move)
            except SternhalmaError as error:
                self._send(f"info string searchmoves: {error}")
        return legal


def _info(result: SearchResult, players: int, rank: int) -> str:
    if result.win_in is None:
        score = f"cp {result.score}"
    else:
        # As in UCI, a mate is counted in the mover's own moves.
        plies = abs(result.win_in)
        score = f"mate {-(-plies // players) if result.win_in > 0 else -max(1, plies // players)}"
    pace = f"time {result.time * 1e3:.0f} nodes {result.nodes} nps {result.nodes / result.time:.0f}"
    line = f"depth {result.depth} multipv {rank}" if rank else f"depth {result.depth}"
    return f"info {line} score {score} {pace} pv {' '.join(map(str, result.pv))}"
