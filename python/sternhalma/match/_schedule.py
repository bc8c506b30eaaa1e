"""The rounds of a match, shared among its referees. A round is one opening from every seat."""

import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

from sternhalma._base.waiting import result_of
from sternhalma._game import Game
from sternhalma.match._referee import MatchGame, Referee

Rounds = Iterator[list[MatchGame]]


@contextmanager
def scheduled(
    referees: Sequence[Referee], openings: Iterator[Game], rounds: int, handle_signals: bool
) -> Iterator[tuple[list[str], Rounds]]:
    """The entrants' names, and the rounds in order. The engines run for as long as the block."""
    free: queue.SimpleQueue[Referee] = queue.SimpleQueue()

    def play(index: int, opening: Game) -> list[MatchGame]:
        referee = free.get_nowait()
        try:
            return referee.play_round(index, opening, names)
        finally:
            free.put(referee)

    def in_parallel() -> Rounds:
        pending: deque[Future[list[MatchGame]]] = deque()
        for index in range(rounds):
            pending.append(pool.submit(play, index, next(openings)))
            if len(pending) > 4 * len(referees):
                yield result_of(pending.popleft())
        while pending:
            yield result_of(pending.popleft())

    with ExitStack() as stack:
        for referee in referees:
            free.put(referee)
            for engine in referee.engines.values():
                stack.callback(engine.close)
        names = referees[0].start_engines()
        pool = ThreadPoolExecutor(len(referees))
        stack.callback(pool.shutdown, cancel_futures=True)
        for referee in referees:
            stack.callback(referee.cancelled.set)
        # On the caller's thread, Ctrl-C reaches an agent in the middle of its search.
        results = map(play, range(rounds), openings) if len(referees) == 1 else in_parallel()
        yield names, _until_signal(results, stack) if handle_signals else results


def _until_signal(rounds: Rounds, cleanup: ExitStack) -> Rounds:
    """The rounds that finish before a signal to stop. `cleanup` restores the old handlers."""
    signalled = playing = False

    def interrupt(*_: object) -> None:
        nonlocal signalled, playing
        signalled = True
        # Raising while the caller counts or saves games would lose them.
        if playing:
            playing = False
            raise KeyboardInterrupt

    if threading.current_thread() is threading.main_thread():
        numbers = [signal.SIGINT, signal.SIGTERM]
        # A program that handles SIGHUP may mean something else by it, such as a reload.
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            numbers.append(signal.SIGHUP)
        for number in numbers:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                cleanup.callback(signal.signal, number, signal.signal(number, interrupt))
    with suppress(StopIteration, KeyboardInterrupt):
        while not signalled:
            try:
                playing = True
                games = next(rounds)
            finally:
                playing = False
            yield games
