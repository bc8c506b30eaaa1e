"""Comparing another program's perft with ours, and following a difference down to its cause."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sternhalma._drawing.diagram import status
from sternhalma._errors import NotationError, SetupError
from sternhalma._native import MAX_PERFT_DEPTH, Move, Position, brief, whole_number
from sternhalma._views import path_text
from sternhalma.ugi._process import Command, EngineError, Process, command_words
from sternhalma.ugi._protocol import checked_seconds

TIMEOUT = 30.0

_COUNT = re.compile(r"[0-9][0-9,]{0,59}")
# Banners and statistics are skipped, but not for ever.
_MAX_STRAY_LINES = 1000
_MAX_MOVE_LENGTH = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """A position in which another generator is wrong. Its `str` is a report for people.

    `line` leads to `position` from the one that was compared. At `depth`, Sternhalma's count is
    `expected`, and that of the program or the suite is `found`. The program leaves out the legal
    moves in `missing`, lists the illegal ones in `extra`, and lists those in `repeated` more than
    once. It counts wrongly below `misplayed`, although it is right when given the next position.
    """

    position: Position
    line: tuple[Move, ...]
    depth: int
    expected: int
    found: int
    missing: tuple[Move, ...] = ()
    extra: tuple[Move, ...] = ()
    repeated: tuple[Move, ...] = ()
    misplayed: Move | None = None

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
            return f"{status(self.position)}, so there is no move"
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


def compare(
    command: Command, position: Position, depth: int, *, timeout: float = TIMEOUT
) -> Difference | None:
    """The first difference between a program's perft and ours, up to `depth`, or `None`.

    `command` is a list of words, or a line that is split as a shell would. The program has
    `timeout` seconds for each answer. If it hangs, dies or sends nonsense, this raises
    `sternhalma.ugi.EngineError`. Nonsense is a total that is not the sum of the moves, a
    `bestmove`, or more than 1,000 lines that mean nothing.
    """
    if not isinstance(position, Position):
        raise SetupError(f"compare takes a Position, not {brief(position)}; see Position.from_fen")
    depth = whole_number("depth", depth, 1, MAX_PERFT_DEPTH)
    timeout = checked_seconds("timeout", timeout)
    with running(command_words(command)) as program:
        return first_difference(program, position, depth, timeout)


@contextmanager
def running(command: Sequence[str]) -> Iterator[Process]:
    """The program, which is ended with the block."""
    program, is_idle = Process(command), False
    try:
        yield program
        program.send("quit")
        is_idle = True
    finally:
        program.close(wait=is_idle)


def first_difference(
    program: Process, position: Position, depth: int, timeout: float
) -> Difference | None:
    """The least depth that differs gives the shortest line, and costs little beside the rest."""
    differences = (_follow(program, position, each, timeout) for each in range(1, depth + 1))
    return next(filter(None, differences), None)


def _follow(program: Process, position: Position, depth: int, timeout: float) -> Difference | None:
    """Compare one count, and go down the first move that differs."""
    program.send(f"position fen {position.fen()}")
    program.send(f"go perft {depth}")
    try:
        theirs, listings = read_answer(program.lines(timeout), timeout)
    except EngineError as error:
        request = f"asked for perft {depth} of {position.fen()}"
        raise EngineError(error.kind, f"{error.detail}, {request}") from None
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
    if depth > 1 and (below := _follow(program, position.play(move), depth - 1, timeout)):
        return replace(below, line=(move, *below.line))
    return replace(here, misplayed=move)


def read_answer(lines: Iterator[str], timeout: float) -> tuple[Counter[Move], Counter[Move]]:
    """The count below each move, and how often each is listed. `lines` ends after `timeout`."""
    counts, listings, strays, last_stray = Counter[Move](), Counter[Move](), 0, ""
    for line in lines:
        label, _, number = (part.strip() for part in line.rpartition(":"))
        if label.lower() == "nodes searched":
            if (total := _count(number, line)) != counts.total():
                sums = f"a total of {total:,}, but its moves add up to {counts.total():,}"
                raise EngineError("illegal", f"gave {sums}{last_stray}")
            return counts, listings
        if (move := _move(label)) is not None:
            counts[move] += _count(number, line)
            listings[move] += 1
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
