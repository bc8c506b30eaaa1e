"""Comparing another program's perft with ours, and following a difference down to its cause."""

import os
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple, TypeAlias

from sternhalma._arguments import check_progress
from sternhalma._errors import NotationError, SetupError
from sternhalma._jobs import POLL_SECONDS
from sternhalma._native import MAX_PERFT_DEPTH, Move, Position, brief, whole_number
from sternhalma._pickling import pickled_in
from sternhalma._values import Progress, Rules
from sternhalma._views import path_text
from sternhalma.perft import _suite
from sternhalma.ugi import EngineError
from sternhalma.ugi._client import command_words, launch
from sternhalma.ugi._process import Process
from sternhalma.ugi._protocol import GoPerft, SetPosition, checked_seconds


@pickled_in("sternhalma.perft")
@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """A position in which another generator is wrong. Its `str` is a report for people."""

    position: Position
    """Where the fault shows."""
    line: tuple[Move, ...]
    """The moves that lead there from the position that was compared."""
    depth: int
    """The depth of the two counts."""
    expected: int
    """Sternhalma's count of `position`."""
    found: int
    """The other program's count, or the one that a suite gives."""
    missing: tuple[Move, ...] = ()
    """Legal moves that the program does not list."""
    extra: tuple[Move, ...] = ()
    """Moves that it lists, and that are not legal."""
    repeated: tuple[Move, ...] = ()
    """Moves that it lists more than once."""
    misplayed: Move | None = None
    """A move below which it counts wrongly, although it is right when given the next position."""

    def __str__(self) -> str:
        position = self.position
        rows = {
            "after": " ".join(map(str, self.line)),
            "fen": position.fen(),
            f"perft {self.depth}": f"{self.found:,}, but should be {self.expected:,}",
            # The path shows which jump was overlooked.
            "missing": " ".join(path_text(position.path(move)) for move in self.missing),
            "extra": " ".join(map(str, self.extra)),
            "repeated": " ".join(map(str, self.repeated)),
            "misplayed": "" if self.misplayed is None else str(self.misplayed),
            "note": self._note(),
        }
        return "\n".join(f"{name + ':':<11}{text}" for name, text in rows.items() if text)

    def _note(self) -> str:
        if self.position.winner:
            return f"{self.position.winner} has won, so there is no move"
        if Move.PASS in self.missing:
            return f"{self.position.turn} has to pass, which counts as one move"
        if Move.PASS in self.extra:
            return "only a colour without a move passes"
        if self.misplayed is not None and self.depth == 1:
            return "at depth 1, every move counts 1"
        if self.misplayed is not None:
            return (
                "the next position is counted correctly from its FEN, so check making and unmaking"
            )
        return "one move may have several chains, but counts once" if self.repeated else ""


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


_Command: TypeAlias = str | os.PathLike[str] | Sequence[str]

TIMEOUT = 30.0

# For a line of a suite that gives no count.
_DEPTH = 3


@pickled_in("sternhalma.perft")
@dataclass(frozen=True, slots=True)
class Check:
    """How one position of a suite fared."""

    name: str
    """The number of its line, and the comment there."""
    position: Position
    """The position."""
    depth: int
    """The greatest depth that was to be checked."""
    difference: Difference | None
    """The first fault, or `None` if all counts agree."""


def compare(
    command: _Command, position: Position, depth: int, *, timeout: float = TIMEOUT
) -> Difference | None:
    """The first difference between a program's perft and ours, up to `depth`, or `None`.

    `command` is a list of words, or a line that is split as a shell would. The program has
    `timeout` seconds for each answer. If it hangs, dies or sends nonsense, this raises
    `sternhalma.ugi.EngineError`.
    """
    if not isinstance(position, Position):
        raise SetupError(f"compare takes a Position, not {brief(position)}; see Position.from_fen")
    depth = whole_number("depth", depth, 1, MAX_PERFT_DEPTH)
    with running(command_words(command), checked_seconds("timeout", timeout)) as program:
        return _first_difference(program, position, depth)


def run_suite(
    command: _Command | None = None,
    file: str | os.PathLike[str] | None = None,
    *,
    depth: int | None = None,
    players: int | None = None,
    rules: Rules | str | None = None,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Generator[Check]:
    """`compare` on each position of a suite, by default the shipped one, as the checks are done.

    Without a `command`, Sternhalma's own counts are checked against those of the file. Without a
    `depth`, each position goes as deep as its counts. `players` and `rules` keep only the positions
    that have them. `progress(done, total)` is told the positions.
    """
    words = None if command is None else command_words(command)
    depth = None if depth is None else whole_number("depth", depth, 1, MAX_PERFT_DEPTH)
    timeout = checked_seconds("timeout", timeout)
    check_progress(progress)
    entries = _chosen(_suite.read(_suite.SHIPPED if file is None else file), players, rules)
    for entry in entries:
        if words is None and not _known_depths(entry, depth):
            limit = "" if depth is None else f" up to depth {depth}"
            raise SetupError(
                f"there is no program to compare with, and no count{limit} on {entry.name}"
            )

    def checks() -> Generator[Check]:
        with nullcontext() if words is None else running(words, timeout) as program:
            for done, entry in enumerate(entries, 1):
                yield _check(program, entry, depth)
                if progress:
                    progress(done, len(entries))

    return checks()


def _chosen(
    entries: list[_suite.Entry], players: int | None, rules: Rules | str | None
) -> list[_suite.Entry]:
    if players is not None:
        players = whole_number("players", players, 1, 6)
        entries = [entry for entry in entries if len(entry.position.colors) == players]
    if rules is not None:
        rules = rules if isinstance(rules, Rules) else Rules.parse(rules)
        entries = [entry for entry in entries if entry.position.rules == rules]
    if not entries:
        raise SetupError("no position of the suite has those players and rules")
    return entries


def _known_depths(entry: _suite.Entry, limit: int | None) -> list[int]:
    return sorted(depth for depth in entry.counts if limit is None or depth <= limit)


def _check(program: Program | None, entry: _suite.Entry, limit: int | None) -> Check:
    name, position, counts = entry
    known = _known_depths(entry, limit)
    depth = (limit or max(known, default=0) or _DEPTH) if program else known[-1]
    for each in known:
        if (expected := position.perft(each)) != counts[each]:
            wrong = Difference(
                position=position, line=(), depth=each, expected=expected, found=counts[each]
            )
            return Check(f"{name} (the suite's own count)", position, depth, wrong)
    difference = _first_difference(program, position, depth) if program else None
    return Check(name, position, depth, difference)


def _first_difference(program: Program, position: Position, depth: int) -> Difference | None:
    # The least depth that differs gives the shortest line, and costs little beside the greatest.
    differences = (_follow(program, position, each) for each in range(1, depth + 1))
    return next(filter(None, differences), None)


def _follow(program: Program, position: Position, depth: int) -> Difference | None:
    """Compare one count, and go down the first move that differs."""
    theirs, listings = program.divide(position, depth)
    ours = position.divide(depth)
    here = Difference(
        position=position,
        line=(),
        depth=depth,
        expected=sum(ours.values()),
        found=theirs.total(),
        missing=tuple(move for move in ours if move not in listings),
        extra=tuple(sorted(move for move in listings if move not in ours)),
        repeated=tuple(sorted(move for move, times in listings.items() if times > 1)),
    )
    if here.missing or here.extra or here.repeated:
        return here
    move: Move | None = next((move for move in ours if ours[move] != theirs[move]), None)
    if move is None:
        return None
    if depth > 1 and (below := _follow(program, position.play(move), depth - 1)):
        return replace(below, line=(move, *below.line))
    return replace(here, misplayed=move)
