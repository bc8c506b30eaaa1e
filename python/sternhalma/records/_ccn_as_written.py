"""A shortcut for a `.ccn` game without comments that is spelled just as we write it.

It takes a few operations on the whole text, where the scanner takes many on each line. It accepts
only what the scanner would read alike, and leaves every complaint to the scanner.
"""

import re
from collections.abc import Iterator
from itertools import islice

from sternhalma._values import Color
from sternhalma.records import _checks as checks
from sternhalma.records._ccn_draft import CcnDraft, Place
from sternhalma.records._lines import Line

FIRST_LINE = '[Format "1"]'

# A game of this size is within every limit of the schema.
_MAX_LINES = 1_000
_MAX_LINE_LENGTH = 1_000
_NOWHERE = (0, 0)
_TAG = re.compile(rf'^\[({checks.TAG_NAME}) "([^"\\\n\ud800-\udfff]*+)"\]$', re.MULTILINE)
_MOVES = re.compile(r"(?:[a-q][-a-q0-9]++ |pass )*+")
_LAST_MOVE = re.compile(r"(?:[a-q][0-9]{1,2}+-?)++|pass")
_RESULTS = ("*", *map(str, Color))
_MOVE_ENDS = frozenset("0123456789s")
"""The last character of a hole or of `pass`, and of no result."""
_NUMBERS = [f"{number}." for number in range(1, _MAX_LINES + 1)]
_PLAYERS = {str(players): players for players in range(1, len(Color) + 1)}


class _PlacelessDraft(CcnDraft):
    """Its faults are never shown: the scanner reads such a game again, and knows the places."""

    def place_of_move(self, index: int) -> Place:
        return _NOWHERE


def draft_as_written(lines: Iterator[Line]) -> CcnDraft | None:
    """The game whose `FIRST_LINE` came before `lines`. It reads no line past the game's end."""
    if not (parts := _tags_and_moves(lines)):
        return None
    tag_lines, move_lines = parts
    tags = dict(_TAG.findall("\n".join(tag_lines)))
    if len(tags) < len(tag_lines) or not (players := _PLAYERS.get(tags.get("Players", ""))):
        return None
    facts = {name: (tags.pop(name), _NOWHERE) for name in checks.RESERVED.values() if name in tags}
    if not checks.RESERVED.keys().isdisjoint(map(str.lower, tags)):
        return None

    words = " ".join(move_lines).split(" ")
    result, numbers = words.pop(), words[:: players + 1]
    del words[:: players + 1]
    if result not in _RESULTS or numbers != _NUMBERS[: len(numbers)]:
        return None
    # The replay parses each move. Only the last may be one that the scanner is stricter about.
    if words and not (_MOVES.fullmatch(" ".join(words) + " ") and _LAST_MOVE.fullmatch(words[-1])):
        return None
    return _PlacelessDraft(facts, tags, words, closing=(result, _NOWHERE))


def _tags_and_moves(lines: Iterator[Line]) -> tuple[list[str], list[str]] | None:
    """The lines up to a blank one, and those from there up to the first that ends in no move."""
    taken, blank = [FIRST_LINE], 0
    for _, line in islice(lines, _MAX_LINES):
        if not isinstance(line, str) or len(line) > _MAX_LINE_LENGTH:
            break
        taken.append(line)
        if blank:
            if line[-1:] not in _MOVE_ENDS:
                return taken[:blank], taken[blank + 1 :]
        elif not line:
            blank = len(taken) - 1
        elif line[0] != "[":
            break
    return None
