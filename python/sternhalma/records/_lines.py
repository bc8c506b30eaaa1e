"""From a file as it was saved to numbered lines of text, a piece at a time."""

import codecs
import gzip
import json
import os
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma._values import Poll
from sternhalma.records._checks import MAX_GAME

BAD_BYTE = re.compile(r"[\udc00-\udcff]")
"""A byte that gives no text is kept as U+DC00 plus its value, so that only its line fails."""

_MARKING = "sternhalma.mark"
_CHUNK = 1 << 16
_GZIP = b"\x1f\x8b"
_FOREIGN = {b"PK\x03\x04": "a ZIP archive or an office document", b"PAR1": "Parquet"}
_HEAD = 16
_ADVICE = "name the file's encoding with encoding= or --encoding, such as cp1252"
_LINE = re.compile(r"^(.*)\n", re.MULTILINE)
_BLANK_LINES = re.compile(r"\s*\n")
_SEAM = re.compile(r"^[\ufeff\x1a]+", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?")


class Unreadable(NamedTuple):
    """Stands for a line that gives no text. `start` is as much of it as was kept."""

    reason: str
    column: int = 1
    start: str = ""
    ends_file: bool = False


File: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]
Line = tuple[int, str | Unreadable]
Block = str | Unreadable
"""Whole lines, each with its end, or else one that gives no text."""


class Lines:
    """Numbered lines, which can also be looked at before they are taken, or taken many at once."""

    def __init__(self, blocks: Iterator[Block], poll: Poll) -> None:
        self._blocks, self._poll = blocks, poll
        self._seen: deque[Block] = deque()
        self._text, self._offset, self._number = "", 0, 0

    def __iter__(self) -> Iterator[Line]:
        while True:
            self._poll()
            if (end := self._text.find("\n", start := self._offset)) >= 0:
                self._offset, self._number = end + 1, self._number + 1
                yield self._number, self._text[start:end]
            elif not (block := self._seen.popleft() if self._seen else next(self._blocks, None)):
                return
            elif isinstance(block, str):
                self._text, self._offset = block, 0
            else:
                self._number += 1
                yield self._number, block

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The whole lines that `pattern` matches next in the current block, if there are any."""
        found = pattern.match(self._text, self._offset)
        if not (found and (count := found[0].count("\n"))):
            return None
        self._offset, self._number = found.end(), self._number + count
        return found

    def skip_blank(self) -> None:
        """Take the blank lines that come next."""
        while isinstance(line := next(self.ahead(), (0, None))[1], str) and not line.strip():
            next(iter(self))
            self.take(_BLANK_LINES)

    def ahead(self) -> Iterator[Line]:
        """The next lines, which stay to be taken."""
        later = map(_lines_in, chain(self._seen, self._read_ahead()))
        lines = chain(_lines_in(self._text, self._offset), chain.from_iterable(later))
        return enumerate(lines, self._number + 1)

    def _read_ahead(self) -> Iterator[Block]:
        for block in self._blocks:
            self._seen.append(block)
            yield block


def _lines_in(block: Block, offset: int = 0) -> Iterable[str | Unreadable]:
    if isinstance(block, Unreadable):
        return [block]
    return (line[1] for line in _LINE.finditer(block, offset))


class _DamagedError(Exception):
    """Nothing can be read past this point."""


def _mark(error: UnicodeError) -> tuple[str, int]:
    # `surrogateescape` takes no byte below 0x80, and would lose the alignment of UTF-16.
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_MARKING, _mark)


def checked_encoding(encoding: str | None) -> str | None:
    """Refuse a name that is not that of a text encoding."""
    try:
        b"\0".decode("utf-8" if encoding is None else encoding, _MARKING)
    except (LookupError, TypeError, ValueError):
        examples = "such as utf-8, cp1252, gbk or shift_jis"
        raise SetupError(f"encoding must be a name {examples}, not {brief(encoding)}") from None
    return encoding


def text_of(line: str | Unreadable) -> str:
    """A line's text, or what was kept of it."""
    return line.start if isinstance(line, Unreadable) else line


def end_of(pattern: re.Pattern[str], line: str, offset: int) -> int:
    """The offset after what `pattern` matches there."""
    return found.end() if (found := pattern.match(line, offset)) else offset


def blocks_of_text(text: str) -> Iterator[Block]:
    """The lines of a string."""
    return _blocks(text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))


def blocks_of_file(file: File, encoding: str | None) -> Iterator[Block]:
    """The lines of a path, or of an open text or binary file. It may be compressed."""
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as opened:
            yield from blocks_of_file(opened, encoding)
        return
    try:
        head, chunks = _peek(_chunks(file))
        if isinstance(head, bytes) and head.startswith(_GZIP):
            head, chunks = _peek(_gunzipped(chunks))
        if isinstance(head, str):
            if encoding:
                raise SetupError(
                    "encoding goes with a path or a binary file, and this file gives text"
                )
            yield from _blocks(chunks)
        elif kind := _FOREIGN.get(head[:4]):
            yield Unreadable(f"this file is {kind}, not a .ccn or .jsonl record")
        else:
            yield from _decoded(chunks, encoding or json.detect_encoding(head))
    except _DamagedError as error:
        yield Unreadable(str(error), ends_file=True)


def _chunks(file: IO[Any]) -> Iterator[Any]:
    # `read1` hands over what a pipe has, without waiting for a full chunk.
    read = getattr(file, "read1", file.read)
    try:
        while chunk := read(_CHUNK):
            yield chunk
    except UnicodeError:
        advice = "open it in binary mode, and name any code page with encoding="
        raise _DamagedError(f"the file is not in the encoding it was opened in; {advice}") from None
    except EOFError as error:
        raise _DamagedError("the compressed file is cut off") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _DamagedError(f"the compressed file is damaged: {error}") from error


def _peek(chunks: Iterator[Any]) -> tuple[str | bytes, Iterator[Any]]:
    """The first few bytes or characters, and all the chunks, those included."""
    head = next(chunks, b"")
    while len(head) < _HEAD and (more := next(chunks, None)):
        head += more
    return head[:_HEAD], chain([head], chunks)


class _Rejoined:
    """Chunks as a file again, since the source may not be able to seek back."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = b""

    def read(self, size: int) -> bytes:
        while len(self._rest) < size and (more := next(self._chunks, None)):
            self._rest += more
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken


def _gunzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    source: Any = _Rejoined(chunks)
    with gzip.open(source) as file:
        unpacked: Any = file
        yield from _chunks(unpacked)


def _decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[Block]:
    try:
        for block in _blocks(codecs.iterdecode(chunks, encoding, _MARKING)):
            if isinstance(block, str) and not block.isascii() and BAD_BYTE.search(block):
                yield from (_checked(line[1], encoding) for line in _LINE.finditer(block))
            else:
                yield block
    except UnicodeError as error:
        raise _DamagedError(f"the file is not valid {encoding} ({error}); {_ADVICE}") from error


def _checked(line: str, encoding: str) -> Block:
    if not (bad := BAD_BYTE.search(line)):
        return line + "\n"
    reason = f"the byte 0x{ord(bad[0]) & 0xFF:02X} is not valid here in {encoding}; {_ADVICE}"
    return Unreadable(reason, bad.start() + 1, line)


def _blocks(chunks: Iterable[str]) -> Iterator[Block]:
    """Chunks cut at line ends. A line that is too long is refused before its end is read."""
    parts: list[str] = []
    length, after_return = 0, False
    for chunk in filter(None, chunks):
        text = chunk.removeprefix("\n") if after_return else chunk
        after_return = chunk.endswith("\r")
        first, has_end, others = _LINE_END.sub("\n", text).partition("\n")
        if length <= MAX_GAME:
            parts.append(first)
            length += len(first)
            if length > MAX_GAME:
                reason = f"the line is longer than {MAX_GAME:,} characters"
                yield Unreadable(reason, MAX_GAME + 1, "".join(parts[:100])[:100])
                parts = []
            elif has_end:
                yield _block("".join(parts))
        if has_end:
            whole, has_whole, rest = others.rpartition("\n")
            if has_whole:
                yield _block(whole)
            parts, length = [rest], len(rest)
    if last := "".join(parts):
        yield _block(last)


def _block(lines: str) -> str:
    # Files that were joined have marks at their seams: a byte order mark, or Ctrl-Z.
    return (_SEAM.sub("", lines) if "\ufeff" in lines or "\x1a" in lines else lines) + "\n"
