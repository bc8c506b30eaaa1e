"""Another program's perft. It gets only `position fen`, `go perft` and `quit`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import NamedTuple

from sternhalma._errors import NotationError
from sternhalma._native import Move, Position, brief
from sternhalma._waiting import POLL_SECONDS
from sternhalma.ugi import EngineError
from sternhalma.ugi._client import launch
from sternhalma.ugi._process import Process
from sternhalma.ugi._protocol import GoPerft, SetPosition

_COUNT = re.compile(r"[0-9][0-9,]{0,59}")
# Banners and statistics are skipped, but not for ever.
_MAX_STRAY_LINES = 1000
_MAX_MOVE_LENGTH = 1000


class Answer(NamedTuple):
    """A program's count below each move, and how often it listed each."""

    counts: Counter[Move]
    listings: Counter[Move]


class Program:
    """A running program that answers `go perft` as chess engines do."""

    def __init__(self, process: Process, timeout: float) -> None:
        self._process, self._timeout = process, timeout

    def divide(self, position: Position, depth: int) -> Answer:
        """The program's answer. If there is none that makes sense, the error names the request."""
        self._process.send(str(SetPosition(position.fen(), ())))
        self._process.send(str(GoPerft(depth)))
        try:
            return read_answer(self._lines(), self._timeout)
        except EngineError as error:
            request = f"asked for perft {depth} of {position.fen()}"
            raise EngineError(error.kind, f"{error.detail}, {request}") from None

    def _lines(self) -> Iterator[str]:
        deadline = perf_counter() + self._timeout
        while (left := deadline - perf_counter()) > 0:
            try:
                if line := self._process.receive(min(left, POLL_SECONDS)):
                    yield line
            except EOFError:
                raise EngineError("crash", self._process.exit_reason()) from None


@contextmanager
def running(command: Sequence[str], timeout: float) -> Iterator[Program]:
    """The program, which has `timeout` seconds for each answer, and is ended with the block."""
    process, is_idle = launch(command), False
    try:
        yield Program(process, timeout)
        process.send("quit")
        is_idle = True
    finally:
        process.close(wait=is_idle)


def read_answer(lines: Iterator[str], timeout: float) -> Answer:
    """Read up to the total. The `lines` end when `timeout` has passed."""
    answer, strays, last_stray = Answer(Counter(), Counter()), 0, ""
    for line in lines:
        label, _, number = (part.strip() for part in line.rpartition(":"))
        if label.lower() == "nodes searched":
            if (total := _count(number, line)) != answer.counts.total():
                sums = f"a total of {total:,}, but its moves add up to {answer.counts.total():,}"
                raise EngineError("illegal", f"gave {sums}{last_stray}")
            return answer
        if (move := _move(label)) is not None:
            answer.counts[move] += _count(number, line)
            answer.listings[move] += 1
        elif line.startswith("bestmove"):
            raise EngineError("illegal", "answered with bestmove, so it does not know go perft")
        else:
            strays += not line.startswith("info")
            last_stray = f" (the last line that is no move and count was {brief(line, 80)})"
            if strays > _MAX_STRAY_LINES:
                raise EngineError("illegal", f"sent {strays:,} lines of nonsense{last_stray}")
    raise EngineError("timeout", f"sent no 'Nodes searched' within {timeout:g} s{last_stray}")


def _move(text: str) -> Move | None:
    try:
        return Move.parse(text) if len(text) <= _MAX_MOVE_LENGTH else None
    except NotationError:
        return None


def _count(text: str, line: str) -> int:
    if not _COUNT.fullmatch(text):
        raise EngineError("illegal", f"sent {brief(line, 80)}, which does not end in a count")
    return int(text.replace(",", ""))
