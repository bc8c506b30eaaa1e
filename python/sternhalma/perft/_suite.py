"""Suite files: a FEN on each line, and any known counts after it, as in `FEN ;D1 14 ;D2 196`."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from sternhalma._errors import NotationError, SternhalmaError
from sternhalma._native import MAX_PERFT_DEPTH, Position, brief, whole_number
from sternhalma._text import printable

SHIPPED = Path(__file__).with_name("suite.epd")

_MAX_BYTES = 16 * 2**20
_LINE_END = re.compile(r"\r\n?|\n")
_COUNT = re.compile(r"D([0-9]{1,3})\s+([0-9]{1,40}|[0-9]{1,3}(?:,[0-9]{3}){1,13})", re.IGNORECASE)


class Entry(NamedTuple):
    """A line of a suite."""

    name: str
    position: Position
    counts: dict[int, int]


def read(file: str | os.PathLike[str]) -> list[Entry]:
    """Every position of a suite. A faulty line is refused before anything is counted."""
    with Path(file).open("rb") as stream:
        data = stream.read(_MAX_BYTES + 1)
    try:
        return parse(data)
    except NotationError as error:
        raise NotationError(f"{file}: {error}") from None


def parse(data: bytes) -> list[Entry]:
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


def _entry(name: str, content: str) -> Entry:
    fen, *fields = (field.strip() for field in content.split(";"))
    entry = Entry(name, Position.from_fen(fen), {})
    for field in filter(None, fields):
        if not (found := _COUNT.fullmatch(field)):
            raise NotationError(f"{brief(field)} is not a depth and its count, such as D2 196")
        depth = whole_number("a depth", int(found[1]), 0, MAX_PERFT_DEPTH)
        if depth in entry.counts:
            raise NotationError(f"D{depth} is given twice")
        entry.counts[depth] = int(found[2].replace(",", ""))
    return entry
