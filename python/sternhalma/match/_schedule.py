"""The rounds of a match, shared among its referees."""

import queue
import random
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from sternhalma._agents import unjudged_actions
from sternhalma._jobs import result_of
from sternhalma.match._referee import Answer, Play, Question, Referee
from sternhalma.match._rounds import Round

Mapper: TypeAlias = Callable[
    [Callable[[Play, Answer | None], Question | None], Iterable[Play], Iterable[Answer | None]],
    Iterable[Question | None],
]


def in_lockstep(
    referees: Sequence[Referee], rounds: Iterator[Round], names: Sequence[str], mapper: Mapper
) -> Iterator[Round]:
    """The rounds in order, played in waves. `mapper` runs the games between callables' moves."""
    chief = referees[0]
    while wave := list(islice(rounds, chief.wave)):
        groups = [plays for alike in _alike(wave) for plays in _groups(referees, alike, names)]
        seeds = random.Random(f"wave {chief.seed} {wave[0].index}")
        steps = (step for plays in groups for step in _steps(chief, plays, seeds, mapper))
        for round in wave:
            while not round.is_finished:
                next(steps)
            yield round


def _alike(wave: list[Round]) -> Iterable[list[Round]]:
    """The rounds by colours and rules, which a book may mix and a batch may not."""
    kinds: dict[object, list[Round]] = {}
    for round in wave:
        start = round.opening.start
        kinds.setdefault((start.colors, start.rules), []).append(round)
    return kinds.values()


def _groups(
    referees: Sequence[Referee], rounds: list[Round], names: Sequence[str]
) -> list[list[Play]]:
    """The games of these rounds, in groups that can advance together."""
    chief, rotations = referees[0], range(len(rounds[0].table))
    if chief.engines:
        # An engine plays one game at a time, and each referee has its own processes.
        pairs = list(zip(referees, rounds, strict=False))
        return [[by.play(round, each, names) for by, round in pairs] for each in rotations]
    return [[chief.play(round, each, names) for round in rounds for each in rotations]]


def _steps(
    referee: Referee, plays: list[Play], seeds: random.Random, mapper: Mapper
) -> Iterator[None]:
    """Pauses each time that every game has ended or waits for a callable."""
    from sternhalma._batch import Batch

    answers: dict[Play, Answer | None] = dict.fromkeys(plays)
    while answers:
        questions = zip(answers, mapper(_advance, answers, answers.values()), strict=True)
        waiting = {play: question for play, question in questions if question}
        yield
        answers = dict.fromkeys(waiting)
        for index, entrant in enumerate(referee.entrants):
            asked = {play: each.position for play, each in waiting.items() if each.entrant == index}
            if entrant.policy is not None and asked:
                batch = Batch.from_positions(asked.values(), seeds.getrandbits(63), max_plies=None)
                started = time.perf_counter()
                actions = unjudged_actions(entrant.policy, batch).tolist()
                seconds = (time.perf_counter() - started) / len(asked)
                for play, action in zip(asked, actions, strict=True):
                    answers[play] = Answer(action, seconds)


def _advance(play: Play, answer: Answer | None) -> Question | None:
    try:
        return next(play) if answer is None else play.send(answer)
    except StopIteration:
        return None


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
