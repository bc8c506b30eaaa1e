"""A match: each opening played once from every seat, at one table or several."""

import contextlib
import queue
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Self

from sternhalma._base import SetupError
from sternhalma._game import Game
from sternhalma.match._entrants import Entrant
from sternhalma.match._referee import Conditions, Played, Table


def lineup(entrants: int, players: int) -> list[int]:
    """The entrant in each seat of the first game. Of two, the second fills all seats but one."""
    if players < 2:
        raise SetupError("a match needs a position with two colours or more")
    if entrants not in (2, players):
        wanted = "2" if players == 2 else f"2 or {players}"
        raise SetupError(f"a match of {players} players takes {wanted} entrants, not {entrants}")
    return [min(seat, entrants - 1) for seat in range(players)]


class Match:
    """The tables of a match. As a context manager, it starts the engines and ends them."""

    def __init__(
        self,
        entrants: Sequence[Entrant],
        seats: list[int],
        conditions: Conditions,
        jobs: int,
        log: Callable[[str], None] | None = None,
    ) -> None:
        self.names: list[str] = []
        self._seats = seats
        self._cancelled = threading.Event()
        self._playing = False
        self._tables = [Table(entrants, conditions, self._cancelled, log) for _ in range(jobs)]
        self._free: queue.SimpleQueue[Table] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            for table in self._tables:
                stack.callback(table.close)
                self._free.put(table)
            self.names = self._tables[0].open()
            self._pool = ThreadPoolExecutor(len(self._tables))
            stack.callback(self._pool.shutdown, cancel_futures=True)
            stack.callback(self._cancelled.set)
            if threading.current_thread() is threading.main_thread():
                for number in signal.SIGINT, signal.SIGTERM:
                    if signal.getsignal(number) not in (signal.SIG_IGN, None):
                        stack.callback(
                            signal.signal, number, signal.signal(number, self._interrupt)
                        )
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def rounds(self, openings: Iterable[Game]) -> Iterator[list[Played]]:
        """The games of each opening, in order. Ctrl-C or SIGTERM makes it end early."""
        rounds = self._all_rounds(openings)
        while not self._cancelled.is_set():
            try:
                self._playing = True
                games = next(rounds)
                self._playing = False
            except (StopIteration, KeyboardInterrupt, CancelledError):
                self._playing = False
                return
            yield games

    def _interrupt(self, *_: object) -> None:
        # Raising while the caller counts or saves games would lose them.
        self._cancelled.set()
        if self._playing:
            self._playing = False
            raise KeyboardInterrupt

    def _all_rounds(self, openings: Iterable[Game]) -> Iterator[list[Played]]:
        if len(self._tables) == 1:
            # On the main thread, Ctrl-C reaches an agent in the middle of its search.
            yield from (self._round(*each) for each in enumerate(openings))
            return
        pending: deque[Future[list[Played]]] = deque()
        for index, opening in enumerate(openings):
            pending.append(self._pool.submit(self._round, index, opening))
            if len(pending) > 4 * len(self._tables):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _round(self, index: int, opening: Game) -> list[Played]:
        table, games = self._free.get(), []
        try:
            for shift in range(len(self._seats)):
                seats = self._seats[-shift:] + self._seats[:-shift]
                played = table.play(index * len(seats) + shift + 1, opening, seats)
                tags = {"Round": f"{index + 1}.{shift + 1}"}
                for color, entrant in zip(opening.start.colors, seats, strict=True):
                    tags[color.title()] = self.names[entrant]
                tags["OpeningPlies"] = str(len(opening.history))
                played.game.tags = tags | played.game.tags
                games.append(played)
        finally:
            self._free.put(table)
        return games
