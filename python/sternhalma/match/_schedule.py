"""The rounds of a match, shared among its referees."""

import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from sternhalma._waiting import result_of
from sternhalma.match._lockstep import in_lockstep
from sternhalma.match._referee import Referee
from sternhalma.match._rounds import Round

Rounds = Iterator[Round]

_T = TypeVar("_T")


@contextmanager
def scheduled(
    referees: Sequence[Referee], handle_signals: bool
) -> Iterator[tuple[list[str], Callable[[Rounds], Rounds]]]:
    """The entrants' names, and what plays rounds in order. The engines run during the block."""
    free: queue.SimpleQueue[Referee] = queue.SimpleQueue()

    def play(round: Round) -> Round:
        referee = free.get_nowait()
        try:
            return referee.play_round(round, names)
        finally:
            free.put(referee)

    def in_parallel(rounds: Rounds) -> Rounds:
        pending: deque[Future[Round]] = deque()
        for round in rounds:
            pending.append(pool.submit(play, round))
            if len(pending) > 4 * len(referees):
                yield result_of(pending.popleft())
        while pending:
            yield result_of(pending.popleft())

    def pooled_map(function: Callable[..., _T], *arguments: Iterable[Any]) -> list[_T]:
        futures = [pool.submit(function, *each) for each in zip(*arguments, strict=True)]
        return [result_of(future) for future in futures]

    def play_all(rounds: Rounds) -> Rounds:
        # On the caller's thread, Ctrl-C reaches an agent in the middle of its search.
        is_alone = len(referees) == 1
        if referees[0].has_callables:
            results = in_lockstep(referees, rounds, names, map if is_alone else pooled_map)
        else:
            results = map(play, rounds) if is_alone else in_parallel(rounds)
        return _until_signal(results, stack) if handle_signals else results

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
        yield names, play_all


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
                round = next(rounds)
            finally:
                playing = False
            yield round
