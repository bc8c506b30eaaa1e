"""The order in which a match's games are played: one by one, on threads, or in lockstep."""

import queue
import random
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, TypeAlias

from sternhalma._agents import unjudged_actions
from sternhalma._jobs import result_of
from sternhalma.match._referee import Answer, Play, Question, Referee
from sternhalma.match._rounds import Round

_Mapper: TypeAlias = Callable[..., Iterable[Question | None]]


def play_rounds(chief: Referee, rounds: Iterator[Round], cleanup: ExitStack) -> Iterator[Round]:
    """The rounds in order, as they finish. `cleanup` ends the other jobs' threads and engines."""
    referees = [chief, *(replace(chief) for _ in range(chief.jobs - 1))]
    free: queue.SimpleQueue[Referee] = queue.SimpleQueue()
    for referee in referees:
        free.put(referee)
        for engine in referee.engines.values():
            cleanup.callback(engine.close)
    pool = ThreadPoolExecutor(chief.jobs)
    cleanup.callback(pool.shutdown, cancel_futures=True)
    cleanup.callback(chief.cancelled.set)

    def play(round: Round) -> Round:
        referee = free.get_nowait()
        try:
            for rotation in range(chief.seats):
                next(referee.play(round, rotation), None)
            return round
        finally:
            free.put(referee)

    def in_parallel() -> Iterator[Round]:
        pending: deque[Future[Round]] = deque()
        for round in rounds:
            pending.append(pool.submit(play, round))
            if len(pending) > 4 * chief.jobs:
                yield result_of(pending.popleft())
        yield from map(result_of, pending)

    def pooled_map(function: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
        futures = [pool.submit(function, *each) for each in zip(*arguments, strict=True)]
        return [result_of(future) for future in futures]

    # One job plays on the caller's thread, where Ctrl-C reaches an agent in its search.
    if chief.has_callables:
        return _in_lockstep(referees, rounds, map if chief.jobs == 1 else pooled_map)
    return map(play, rounds) if chief.jobs == 1 else in_parallel()


def _in_lockstep(
    referees: Sequence[Referee], rounds: Iterator[Round], mapper: _Mapper
) -> Iterator[Round]:
    """Play in waves, so that a callable is asked about many games at once."""
    chief = referees[0]
    while wave := list(islice(rounds, chief.wave)):
        seeds = random.Random(f"wave {chief.seed} {wave[0].index}")
        groups = _groups(referees, wave)
        steps = (step for plays in groups for step in _steps(chief, plays, seeds, mapper))
        for round in wave:
            while not round.is_finished:
                next(steps)
            yield round


def _groups(referees: Sequence[Referee], wave: list[Round]) -> Iterator[list[Play]]:
    """The games of a wave, in groups that can advance together."""
    chief, rotations = referees[0], range(referees[0].seats)
    # A book may mix colours and rules, and a batch may not.
    kinds: dict[object, list[Round]] = {}
    for round in wave:
        kinds.setdefault((round.opening.start.colors, round.opening.start.rules), []).append(round)
    for rounds in kinds.values():
        if chief.engines:
            # An engine plays one game at a time, and each referee has its own processes.
            pairs = list(zip(referees, rounds, strict=False))
            yield from ([by.play(round, each) for by, round in pairs] for each in rotations)
        else:
            yield [chief.play(round, each) for round in rounds for each in rotations]


def _steps(
    referee: Referee, plays: list[Play], seeds: random.Random, mapper: _Mapper
) -> Iterator[None]:
    """Pauses each time that every game has ended or waits for a callable."""
    from sternhalma._batch import agents_batch

    answers: dict[Play, Answer | None] = dict.fromkeys(plays)
    while answers:
        questions = zip(answers, mapper(_advance, answers, answers.values()), strict=True)
        waiting = {play: question for play, question in questions if question}
        yield
        answers = dict.fromkeys(waiting)
        for index, entrant in enumerate(referee.entrants):
            asked = {play: each for play, each in waiting.items() if each.entrant == index}
            if entrant.policy is not None and asked:
                games = [(each.position, each.plies) for each in asked.values()]
                seed = seeds.getrandbits(63)
                batch = agents_batch(games, seed, referee.max_plies, referee.at_limit)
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


def until_signal(rounds: Iterator[Round], cleanup: ExitStack) -> Iterator[Round]:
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
