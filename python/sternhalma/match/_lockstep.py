"""Games that advance together, so that a callable is asked about all of them at once."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from sternhalma._agents import unjudged_actions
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
