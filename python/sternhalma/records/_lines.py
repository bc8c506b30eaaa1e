"""From a file as it was saved to numbered lines of text, a piece at a time."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma.records._checks import MAX_GAME

BAD_BYTE = re.compile(r"[\udc00-\udcff]")
"""A byte that gives no text is kept as U+DC00 plus its value, so that only its line fails."""

_MARKING = "sternhalma.mark"
_CHUNK = 1 << 16
_GZIP = b"\x1f\x8b"
_FOREIGN = {b"PK\x03\x04": "a ZIP archive or an office document", b"PAR1": "Parquet"}
_HEAD = 16
_ADVICE = "name the file's encoding with encoding= or --encoding, such as cp1252"
_LINE_END = re.compile(r"\r\n?")


class Unreadable(NamedTuple):
    """Stands for a line that gives no text. `start` is as much of it as was kept."""

    reason: str
    column: int = 1
    start: str = ""
    ends_file: bool = False


Line = tuple[int, str | Unreadable]


class _DamagedError(Exception):
    """Nothing can be read past this point."""


def _mark(error: UnicodeError) -> tuple[str, int]:
    # `surrogateescape` takes no byte below 0x80, and would lose the alignment of UTF-16.
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_MARKING, _mark)


def check_encoding(encoding: str) -> None:
    """Refuse a name that is not that of a text encoding."""
    try:
        b"\0".decode(encoding, _MARKING)
    except (LookupError, TypeError, ValueError):
        examples = "such as utf-8, cp1252, gbk or shift_jis"
        raise SetupError(f"encoding must be a name {examples}, not {brief(encoding)}") from None


def lines_of_text(text: str) -> Iterator[Line]:
    """The lines of a string."""
    return _lines(text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))


def lines_of_file(file: IO[Any], encoding: str | None) -> Iterator[Line]:
    """The lines of a text or binary file, which may be compressed."""
    chunks = _chunks(file)
    try:
        head, chunks = _peek(chunks)
        if isinstance(head, bytes) and head.startswith(_GZIP):
            head, chunks = _peek(_gunzipped(chunks))
    except _DamagedError as error:
        yield 1, Unreadable(str(error), ends_file=True)
        return
    if isinstance(head, str):
        if encoding:
            raise SetupError("encoding goes with a path or a binary file, and this file gives text")
        yield from _lines(chunks)
    elif kind := _FOREIGN.get(head[:4]):
        yield 1, Unreadable(f"this file is {kind}, not a .ccn or .jsonl record")
    else:
        encoding = encoding or json.detect_encoding(head)
        yield from _lines(_decoded(chunks, encoding), lambda line: _checked(line, encoding))


def _chunks(file: IO[Any]) -> Iterator[Any]:
    # `read1` hands over what a pipe has, without waiting for a full chunk.
    read = getattr(file, "read1", file.read)
    try:
        while chunk := read(_CHUNK):
            yield chunk
    except UnicodeError as error:
        advice = "open it in binary mode, and name any code page with encoding="
        raise _DamagedError(
            f"the file is not in the encoding it was opened in; {advice}"
        ) from error
    except EOFError as error:
        raise _DamagedError("the compressed file is cut off") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _DamagedError(f"the compressed file is damaged: {error}") from error


def _peek(chunks: Iterator[Any]) -> tuple[str | bytes, Iterator[Any]]:
    """The first few bytes or characters, and all the chunks still."""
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


def _decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(chunks, encoding, _MARKING)
    except UnicodeError as error:
        raise _DamagedError(f"the file is not valid {encoding} ({error}); {_ADVICE}") from error


def _checked(line: str, encoding: str) -> str | Unreadable:
    """A line, unless it has bad bytes."""
    if not (bad := BAD_BYTE.search(line)):
        return line
    reason = f"the byte 0x{ord(bad[0]) & 0xFF:02X} is not valid here in {encoding}; {_ADVICE}"
    return Unreadable(reason, bad.start() + 1, line)


def _lines(chunks: Iterable[str], check: Callable[[str], str | Unreadable] = str) -> Iterator[Line]:
    """Numbered lines. They pass in batches, and only those that are not plain ASCII one by one."""

    def cleaned(line: str) -> str | Unreadable:
        # Files that were joined have marks at their seams: a byte order mark, or Ctrl-Z.
        return check(line.lstrip("\ufeff\x1a"))

    def batches() -> Iterator[Iterable[str | Unreadable]]:
        try:
            for batch in _split(chunks):
                if isinstance(batch, Unreadable):
                    yield [batch]
                else:
                    is_plain = batch.isascii() and "\x1a" not in batch
                    yield batch.split("\n") if is_plain else map(cleaned, batch.split("\n"))
        except _DamagedError as error:
            yield [Unreadable(str(error), ends_file=True)]

    return enumerate(chain.from_iterable(batches()), 1)


def _too_long(start: str) -> Unreadable:
    return Unreadable(f"the line is longer than {MAX_GAME:,} characters", MAX_GAME + 1, start[:100])


def _split(chunks: Iterable[str]) -> Iterator[str | Unreadable]:
    """Runs of whole lines, less the last end. A line that is too long is refused before its end."""
    parts: list[str] = []
    length = 0
    after_return = False
    for chunk in filter(None, chunks):
        text = chunk.removeprefix("\n") if after_return else chunk
        after_return = chunk.endswith("\r")
        first, has_end, others = _LINE_END.sub("\n", text).partition("\n")
        if length <= MAX_GAME:
            parts.append(first)
            length += len(first)
            if length > MAX_GAME:
                yield _too_long("".join(parts[:100]))
                parts = []
            elif has_end:
                yield "".join(parts)
        if has_end:
            whole, has_whole, rest = others.rpartition("\n")
            if has_whole:
                yield whole
            parts, length = [rest], len(rest)
    if last := "".join(parts):
        yield last
