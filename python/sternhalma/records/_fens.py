"""Reading a list of FENs, such as an opening book. Each is a game without moves."""

import re
from collections.abc import Iterable, Iterator

from sternhalma._errors import RecordError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import Position
from sternhalma.records._ccn_tokens import is_title
from sternhalma.records._lines import Line, Unreadable

# As in a perft suite, counts may follow a semicolon, and a comment a number sign.
_FEN = re.compile(r"[^;#]*+")


def is_heading(line: str) -> bool:
    """Whether a line may stand above the first FEN. One with a slash could be a damaged FEN."""
    start = line.lstrip()
    return start[:1] in ("", "#", ";") or ("/" not in start and is_title(start))


def read_fens(lines: Iterable[Line]) -> Iterator[Game | RecordError]:
    """Each game, or in its place its problem."""
    count = 0
    for number, line in lines:
        if isinstance(line, Unreadable):
            count += 1
            yield RecordError(line.reason, count, number, line.column)
        elif (found := _FEN.match(line)) and (fen := found[0].strip()):
            count += 1
            try:
                outcome: Game | RecordError = Game(start=Position.from_fen(fen))
            except SternhalmaError as error:
                outcome = RecordError(str(error), count, number, line.index(fen) + 1)
            yield outcome
