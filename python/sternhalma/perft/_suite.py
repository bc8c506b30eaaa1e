"""Suites: a FEN on each line, and any known counts after it, as in `FEN ;D1 14 ;D2 196`."""

import json
import os
import re
from collections.abc import Generator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sternhalma._arguments import check_progress
from sternhalma._errors import NotationError, SetupError, SternhalmaError
from sternhalma._native import MAX_PERFT_DEPTH, Position, brief, whole_number
from sternhalma._text import printable
from sternhalma._values import Progress, Rules
from sternhalma.perft._compare import TIMEOUT, Difference, first_difference, running
from sternhalma.ugi._process import Command, Process, command_words
from sternhalma.ugi._protocol import checked_seconds

_SHIPPED = Path(__file__).with_name("suite.epd")
_DEPTH_WITHOUT_COUNTS = 3
_MAX_BYTES = 16 * 2**20
_LINE_END = re.compile(r"\r\n?|\n")
_COUNT = re.compile(r"D([0-9]{1,3})\s+([0-9]{1,40}|[0-9]{1,3}(?:,[0-9]{3}){1,13})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Check:
    """How one position of a suite fared, up to `depth`.

    `name` has its line's number and comment. `difference` is `None` if all counts agree.
    """

    name: str
    position: Position
    depth: int
    difference: Difference | None


class _Entry(NamedTuple):
    name: str
    position: Position
    counts: dict[int, int]

    def known_depths(self, limit: int | None) -> list[int]:
        return sorted(depth for depth in self.counts if limit is None or depth <= limit)


def run_suite(
    command: Command | None = None,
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
    that have them. `progress(done, total)` is told the positions. A file with a faulty line is
    refused before anything is counted.

    >>> [check.difference for check in run_suite(players=2, rules="target_lock")]
    [None]
    """
    words = None if command is None else command_words(command)
    depth = None if depth is None else whole_number("depth", depth, 1, MAX_PERFT_DEPTH)
    timeout = checked_seconds("timeout", timeout)
    check_progress(progress)
    entries = _chosen(_read(_SHIPPED if file is None else file), players, rules)
    for entry in entries:
        if words is None and not entry.known_depths(depth):
            limit = "" if depth is None else f" up to depth {depth}"
            raise SetupError(
                f"there is no program to compare with, and no count{limit} on {entry.name}"
            )

    def checks() -> Generator[Check]:
        with nullcontext() if words is None else running(words) as program:
            for done, entry in enumerate(entries, 1):
                yield _check(program, entry, depth, timeout)
                if progress:
                    progress(done, len(entries))

    return checks()


def _chosen(entries: list[_Entry], players: int | None, rules: Rules | str | None) -> list[_Entry]:
    if players is not None:
        players = whole_number("players", players, 1, 6)
        entries = [entry for entry in entries if len(entry.position.colors) == players]
    if rules is not None:
        rules = rules if isinstance(rules, Rules) else Rules.parse(rules)
        entries = [entry for entry in entries if entry.position.rules == rules]
    if not entries:
        raise SetupError("no position of the suite has those players and rules")
    return entries


def _check(program: Process | None, entry: _Entry, limit: int | None, timeout: float) -> Check:
    name, position, counts = entry
    known = entry.known_depths(limit)
    depth = (limit or max(known, default=0) or _DEPTH_WITHOUT_COUNTS) if program else known[-1]
    for each in known:
        if (expected := position.perft(each)) != counts[each]:
            wrong = Difference(
                position=position, line=(), depth=each, expected=expected, found=counts[each]
            )
            return Check(f"{name} (the suite's own count)", position, depth, wrong)
    difference = first_difference(program, position, depth, timeout) if program else None
    return Check(name, position, depth, difference)


def _read(file: str | os.PathLike[str]) -> list[_Entry]:
    """Every position of a suite. A faulty line is refused before anything is counted."""
    with Path(file).open("rb") as stream:
        data = stream.read(_MAX_BYTES + 1)
    try:
        return parse(data)
    except NotationError as error:
        raise NotationError(f"{file}: {error}") from None


def parse(data: bytes) -> list[_Entry]:
    """The positions in the bytes of a suite."""
    if len(data) > _MAX_BYTES:
        raise NotationError(f"a suite has at most {_MAX_BYTES >> 20} MiB")
    entries = []
    # A bad byte is refused with its FEN or count, and shows as an escape in a comment.
    text = data.decode(json.detect_encoding(data), "backslashreplace")
    for number, line in enumerate(_LINE_END.split(text), 1):
        # Files that were joined have a byte order mark at the start of each.
        content, _, comment = line.lstrip("\ufeff").partition("#")
        if content.strip():
            name = f"line {number}" + (f", {printable(comment.strip())}" if comment.strip() else "")
            try:
                entries.append(_entry(name, content))
            except SternhalmaError as error:
                raise NotationError(f"line {number}: {error}") from None
    if not entries:
        raise NotationError("the suite has no position")
    return entries


def _entry(name: str, content: str) -> _Entry:
    fen, *fields = (field.strip() for field in content.split(";"))
    entry = _Entry(name, Position.from_fen(fen), {})
    for field in filter(None, fields):
        if not (found := _COUNT.fullmatch(field)):
            raise NotationError(f"{brief(field)} is not a depth and its count, such as D2 196")
        depth = whole_number("a depth", int(found[1]), 0, MAX_PERFT_DEPTH)
        if depth in entry.counts:
            raise NotationError(f"D{depth} is given twice")
        entry.counts[depth] = int(found[2].replace(",", ""))
    return entry
