"""From bytes to text. A byte that gives no text is kept as a mark, so that only its line fails."""

import codecs
import re
from collections.abc import Iterable, Iterator

from sternhalma._base import SetupError, shown

BAD_BYTE = re.compile(r"[\udc00-\udcff]")
"""The mark of a byte is U+DC00 plus its value, which no encoding gives."""

_MARKING = "sternhalma.mark"
_WIDE = re.compile(rb"\xff\xfe|\xfe\xff|.?\0", re.DOTALL)
# Byte sequences that text in Windows-1252 does not form by chance.
_SURELY_UTF8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}|(?:[\xc4-\xdf][\x80-\xbf]){2}"
)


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
        examples = "such as utf-8, gbk, shift_jis or cp1251"
        raise SetupError(f"encoding must be a name {examples}, not {shown(encoding)}") from None


def detected(head: bytes) -> str | None:
    """The encoding that a file's first few bytes show. `None` leaves it to each line."""
    if not _WIDE.match(head):
        return "utf-8" if head.startswith(codecs.BOM_UTF8) else None
    from charset_normalizer import from_bytes

    # The library often takes the wrong byte order for short text without a mark.
    order = "be" if head[0] in b"\0\xfe" else "le"
    candidates = [f"utf_16_{order}", f"utf_32_{order}", "utf_16", "utf_32"]
    best = from_bytes(head, cp_isolation=candidates, threshold=100).best()
    return f"utf-{32 if best and '32' in best.encoding else 16}-{order}"


def decoded(chunks: Iterable[bytes], encoding: str | None) -> Iterator[str]:
    """The text, with a mark for each bad byte."""
    if encoding is None:
        return codecs.iterdecode(chunks, "utf-8", "surrogateescape")
    return codecs.iterdecode(chunks, encoding, _MARKING)


def as_windows_1252(line: str) -> str:
    """A line that is not UTF-8, read again. Files hold both, since appending writes UTF-8."""
    raw = line.encode(errors="surrogateescape")
    if _SURELY_UTF8.search(raw):
        return line
    return raw.decode("cp1252", "surrogateescape")
