"""From a file as it was saved to numbered lines of text, a piece at a time."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

from sternhalma.records._schema import MAX_GAME

_CHUNK = 1 << 16
_GZIP = b"\x1f\x8b"
_FOREIGN = {b"PK\x03\x04": "a ZIP archive or an office document", b"PAR1": "Parquet"}
# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_WIDE_ENCODINGS = {
    "utf-32-le": re.compile(rb"\xff\xfe\0\0|[^\0]\0\0\0"),
    "utf-32-be": re.compile(rb"\0\0\xfe\xff|\0\0\0[^\0]"),
    "utf-16-le": re.compile(rb"\xff\xfe|[^\0]\0"),
    "utf-16-be": re.compile(rb"\xfe\xff|\0[^\0]"),
}
# Byte sequences that text in Windows-1252 does not form by chance.
_SURELY_UTF8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}|(?:[\xc4-\xdf][\x80-\xbf]){2}"
)
_LINE_END = re.compile(r"\r\n?")


class Unreadable(NamedTuple):
    """Stands for a line that gives no text. `start` is its beginning, as far as it is known."""

    reason: str
    column: int = 1
    start: str = ""
    ends_file: bool = False


Line = tuple[int, str | Unreadable]


class _DamagedError(Exception):
    """Nothing can be read past this point."""


def lines_of_text(text: str) -> Iterator[Line]:
    """The lines of a string."""
    return _lines(text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))


def lines_of_file(file: IO[Any]) -> Iterator[Line]:
    """The lines of a text or binary file. Compression and encoding follow from the content."""
    chunks = _chunks(file)
    try:
        head, chunks = _peek(chunks)
        if isinstance(head, bytes) and head.startswith(_GZIP):
            head, chunks = _peek(_gunzipped(chunks))
    except _DamagedError as error:
        yield 1, Unreadable(str(error), ends_file=True)
        return
    if isinstance(head, str):
        yield from _lines(chunks)
    elif kind := _FOREIGN.get(head):
        yield 1, Unreadable(f"this file is {kind}, not a .ccn or .jsonl record")
    elif wide := [name for name, start in _WIDE_ENCODINGS.items() if start.match(head)]:
        yield from _lines(_decoded(chunks, wide[0]))
    else:
        # Latin-1 keeps the bytes, so that each line can choose its encoding.
        recode = _from_utf8 if head.startswith(codecs.BOM_UTF8) else _from_utf8_or_windows
        yield from _lines((chunk.decode("latin-1") for chunk in chunks), recode)


def _chunks(file: IO[Any]) -> Iterator[Any]:
    # `read1` hands over what a pipe has, without waiting for a full chunk.
    read = getattr(file, "read1", file.read)
    try:
        while chunk := read(_CHUNK):
            yield chunk
    except UnicodeError as error:
        advice = "open it in binary mode, and its encoding is detected"
        raise _DamagedError(
            f"the file is not in the encoding it was opened in; {advice}"
        ) from error
    except EOFError as error:
        raise _DamagedError("the compressed file is cut off") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _DamagedError(f"the compressed file is damaged: {error}") from error


def _peek(chunks: Iterator[Any]) -> tuple[str | bytes, Iterator[Any]]:
    """The first four bytes or characters, and all the chunks still."""
    head = next(chunks, b"")
    while len(head) < 4 and (more := next(chunks, None)):
        head += more
    return head[:4], chain([head], chunks)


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
        yield from codecs.iterdecode(chunks, encoding)
    except UnicodeDecodeError as error:
        yield error.object[: error.start].decode(encoding)
        raise _DamagedError(f"the file is not valid {encoding.upper()}: {error.reason}") from error


def _from_utf8(raw: bytes) -> str | Unreadable:
    try:
        return raw.decode()
    except UnicodeDecodeError as error:
        start = raw[: error.start].decode().lstrip("\ufeff")
        reason = f"the byte 0x{raw[error.start]:02X} is not valid here; save the file as UTF-8"
        return Unreadable(reason, len(start) + 1, start)


def _from_utf8_or_windows(raw: bytes) -> str | Unreadable:
    line = _from_utf8(raw)
    if isinstance(line, str) or _SURELY_UTF8.search(raw):
        return line
    try:
        return raw.decode("cp1252")
    except UnicodeDecodeError:
        return line


def _lines(
    chunks: Iterable[str], recode: Callable[[bytes], str | Unreadable] | None = None
) -> Iterator[Line]:
    number = 0
    try:
        for number, line in enumerate(_split(chunks, are_bytes=bool(recode)), 1):
            yield number, _checked(line, recode) if isinstance(line, str) else line
    except _DamagedError as error:
        yield number + 1, Unreadable(str(error), ends_file=True)


def _checked(raw: str, recode: Callable[[bytes], str | Unreadable] | None) -> str | Unreadable:
    line = recode(raw.encode("latin-1")) if recode and not raw.isascii() else raw
    if isinstance(line, Unreadable):
        return line
    if len(line) > MAX_GAME:
        return _too_long(line)
    # Files that were joined have marks at their seams: a byte order mark, or Ctrl-Z.
    return line.lstrip("\ufeff\x1a")


def _too_long(start: str) -> Unreadable:
    return Unreadable(f"the line is longer than {MAX_GAME:,} characters", MAX_GAME + 1, start[:100])


def _split(chunks: Iterable[str], are_bytes: bool) -> Iterator[str | Unreadable]:
    """Lines without their ends. One that is too long is refused before its end is looked for."""
    parts: list[str] = []
    length = 0
    after_return = False
    for chunk in filter(None, chunks):
        text = chunk.removeprefix("\n") if after_return else chunk
        after_return = chunk.endswith("\r")
        first, *others = _LINE_END.sub("\n", text).split("\n")
        if length <= MAX_GAME:
            parts.append(first)
            # A lower bound is enough here, and a character takes up to four bytes.
            length += len(first) // 4 if are_bytes and not first.isascii() else len(first)
            if length > MAX_GAME:
                yield _too_long("".join(parts[:100]))
                parts = []
            elif others:
                yield "".join(parts)
        if others:
            yield from others[:-1]
            parts, length = [others[-1]], 0
    if last := "".join(parts):
        yield last
