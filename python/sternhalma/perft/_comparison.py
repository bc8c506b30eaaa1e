"""Comparing another program's perft with ours, and following a difference down to its cause."""

import os
from collections.abc import Generator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TypeAlias

from sternhalma._arguments import check_progress
from sternhalma._errors import SetupError
from sternhalma._native import MAX_PERFT_DEPTH, Move, Position, brief, whole_number
from sternhalma._pickling import pickled_in
from sternhalma._types import Progress
from sternhalma._values import Rules
from sternhalma.perft import _suite
from sternhalma.perft._difference import Difference
from sternhalma.perft._program import Program, running
from sternhalma.ugi._client import command_words
from sternhalma.ugi._limits import checked_seconds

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
