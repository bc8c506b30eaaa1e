"""Comments over several lines. Looking ahead keeps an unclosed one from hiding later games."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from sternhalma.records import _ccn_syntax as syntax
from sternhalma.records import _checks as checks
from sternhalma.records._lines import Line, Unreadable

T = TypeVar("T")

UNCLOSED = "this comment is never closed with }"
REOPENED = "this comment is not closed before the next one opens"


class Comment(NamedTuple):
    """A comment with its escapes, and the line and offset just after its closing brace."""

    escaped: str
    end: tuple[int, int]


class Lookahead:
    """Lines, of which those after the current one can be seen without taking them."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = iter(lines)
        self._seen: deque[Line] = deque()

    def __iter__(self) -> Iterator[Line]:
        for line in self._lines:
            yield line
            while self._seen:
                yield self._seen.popleft()

    def ahead(self) -> Iterator[Line]:
        """The lines after the current one."""
        yield from self._seen
        for line in self._lines:
            self._seen.append(line)
            yield line

    def attempt(self, read: Callable[[Iterator[Line]], T | None]) -> T | None:
        """What `read` makes of the next lines, which are taken only if it makes something.

        Lines that were seen before get no attempt, so that a file takes linear time.
        """
        if self._seen or (result := read(self.ahead())) is None:
            return None
        self._seen.clear()
        return result


def completed(first: str, lines: Iterable[Line]) -> Comment | str | tuple[int, Unreadable]:
    """The comment that begins with `first`, or else why there is none, or the line in its way."""
    parts, length = [first], len(first)
    for number, line in lines:
        if isinstance(line, Unreadable):
            return number, line
        if syntax.TAG_LINE.match(line):
            break
        if parts == [""] and syntax.JSON_KEY.match(line):
            return "this looks like indented JSON; a .jsonl record has one game a line"
        end = syntax.next_brace(line, 0)
        parts.append(line[:end])
        length += end + 1
        # An escape is two characters for one.
        if length > 2 * checks.MAX_TEXT:
            return checks.COMMENT_TOO_LONG
        if end < len(line):
            return Comment("\n".join(parts), (number, end + 1)) if line[end] == "}" else REOPENED
    return UNCLOSED
