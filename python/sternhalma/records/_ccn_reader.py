"""Reading `.ccn`: cutting the text into games, and each game into a draft."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import cast

from sternhalma._base import RecordError, shown
from sternhalma._game import Game
from sternhalma.records import _ccn_tokens as tokens
from sternhalma.records import _schema as schema
from sternhalma.records._draft import Draft, FaultError, check_version, replay, settle, start_of
from sternhalma.records._lines import Line, Unreadable

_Place = tuple[int, int]
"""A line from 1, and an offset in it from 0."""

_UNCLOSED = "this comment is never closed with }"
_COMMENT_TOO_LONG = f"the comment is longer than {schema.MAX_TEXT:,} characters"


@dataclass
class _Text(Draft[_Place]):
    """A draft, with what only this format has."""

    numbers: list[tuple[str, int]] = field(default_factory=list)
    """Each move number with a dot, and the index of the ply that it stands before."""
    runs: list[tuple[Sequence[str], _Place]] = field(default_factory=list)
    """The moves and numbers again, in runs of words that stand one space apart."""
    closing: tuple[str, _Place] | None = None
    fault: FaultError | None = None
    """The first problem of syntax. From there on the text is scanned only to find its end."""
    is_reported: bool = False
    has_tags: bool = False
    has_moves: bool = False
    is_closed: bool = False
    size: int = 0
    line_count: int = 0
    comment_count: int = 0
    end: _Place = (1, 0)

    def fail(self, reason: str, place: _Place) -> None:
        self.fault = self.fault or FaultError(reason, place)

    def add(self, words: Sequence[str], place: _Place) -> None:
        """Take a run of moves and numbers."""
        self.runs.append((words, place))
        moves, numbers = self.moves, self.numbers
        for word in words:
            if word[-1] == ".":
                numbers.append((word, len(moves)))
            else:
                moves.append(word)
        if len(moves) > schema.MAX_PLIES or len(numbers) > schema.MAX_PLIES + 1:
            self.fail(schema.TOO_MANY_PLIES, place)
            self.moves, self.numbers, self.comments = [], [], {}

    def place_of_move(self, index: int) -> _Place:
        return next(islice(self._places(of_numbers=False), index, None))

    def place_of_number(self, index: int) -> _Place:
        return next(islice(self._places(of_numbers=True), index, None))

    def _places(self, of_numbers: bool) -> Iterator[_Place]:
        for words, (line, offset) in self.runs:
            for word in words:
                if word.endswith(".") == of_numbers:
                    yield line, offset
                offset += len(word) + 1


def read_ccn(lines: Iterable[Line]) -> Iterator[Game | RecordError]:
    """Each game, or in its place its first problem."""
    for number, text in enumerate(_Scanner().scan(lines), 1):
        try:
            outcome: Game | RecordError = _game(text)
        except FaultError as fault:
            line, offset = cast(_Place, fault.place)
            outcome = RecordError(fault.reason, number, line, offset + 1)
            outcome.__cause__ = fault.__cause__
        yield outcome


def _game(text: _Text) -> Game:
    if version := text.facts.get("Format"):
        check_version(*version)
    start = start_of(text)
    try:
        game = replay(text, start)
    except FaultError as fault:
        # A wrong number before an illegal move tells more: a round is lost, or a game begins.
        _check_numbers(text, len(start.colors), before=cast(_Place, fault.place))
        raise
    _check_numbers(text, len(start.colors), before=None)
    if text.fault:
        raise text.fault
    if not text.closing and not game.is_over:
        if version:
            reason = (
                "the game stops without a result: the file is cut off, or a closing * is missing"
            )
            raise FaultError(reason, text.end)
        if not text.moves and not {"Players", "FEN"}.intersection(text.facts):
            raise FaultError("no moves follow; a game without any ends with *", text.end)
    settle(game, text, text.closing)
    return game


def _check_numbers(text: _Text, players: int, before: _Place | None) -> None:
    """Numbers count rounds, or plies. After a FEN they may go on from an earlier game."""
    if "FEN" in text.facts:
        return
    for count, (word, index) in enumerate(text.numbers):
        number = int(word[:-1])
        if number != index // players + 1 and number != index + 1:
            place = text.place_of_number(count)
            if before and place > before:
                return
            cause = "end each game with * or its winner" if number == 1 else "is a move missing?"
            raise FaultError(f"move number {number} stands before ply {index + 1}; {cause}", place)


class _Scanner:
    """Finds where games begin and end. A problem in one does not spill into the next."""

    def __init__(self) -> None:
        self._text = _Text()
        self._ready: list[_Text] = []
        self._title: tuple[str, _Place] | None = None
        self._comment: list[str] | None = None
        """The lines so far of a comment that is still open."""
        self._comment_place = (1, 0)
        self._comment_length = 0

    def scan(self, lines: Iterable[Line]) -> Iterator[_Text]:
        """Each game when it ends, or as soon as it has a fault."""
        for number, line in lines:
            if isinstance(line, Unreadable):
                self._unreadable(number, line)
            else:
                if (offset := self._line(number, line)) is not None:
                    yield from self._tokens(number, line, offset)
                self._measure(number, line)
            if self._text.is_closed and self._comment is None:
                self._finish()
            if self._ready or self._text.fault:
                yield from self._due()
        text = self._text
        if self._comment is not None:
            text.fail(_UNCLOSED, self._comment_place)
        elif not self._has_begun() and text.comments:
            text.fail("this comment belongs to no game", self._comment_place)
        elif self._title:
            self._refuse_title()
        if self._has_begun():
            self._report()
        yield from self._ready

    def _has_begun(self) -> bool:
        text = self._text
        return text.has_tags or text.has_moves or text.is_closed or text.fault is not None

    def _due(self) -> list[_Text]:
        if self._text.fault:
            self._report()
        due, self._ready = self._ready, []
        return due

    def _report(self) -> None:
        if not self._text.is_reported:
            self._text.is_reported = True
            self._ready.append(self._text)

    def _finish(self) -> _Text:
        self._report()
        self._text = _Text()
        return self._text

    def _unreadable(self, number: int, line: Unreadable) -> None:
        is_tag = line.start.lstrip().startswith("[")
        if (is_tag and self._text.has_moves) or (line.ends_file and self._text.fault):
            self._finish()
        self._text.fail(line.reason, (number, line.column - 1))
        self._text.has_moves |= not is_tag
        self._title = self._comment = None

    def _line(self, number: int, line: str) -> int | None:
        """Take what needs no tokens, and return the offset of the rest, if there is any."""
        text = self._text
        if self._comment is not None:
            return self._continue_comment(self._comment, line)
        if not line:
            return None
        if text.has_moves and not text.fault and tokens.PLAIN_LINE.fullmatch(line):
            text.add(line.split(), (number, 0))
            return None
        return 0 if text.has_tags or self._has_begun() or self._begins_game(number, line) else None

    def _measure(self, number: int, line: str) -> None:
        text = self._text
        if not (text.has_moves or text.has_tags or text.comment_count):
            return
        text.size += len(line) + 1
        text.line_count += 1
        if line:
            text.end = number, len(line)
        if text.size > schema.MAX_GAME:
            text.fail(schema.GAME_TOO_LONG, (number, 0))
        elif text.line_count > schema.MAX_LINES:
            text.fail(f"the game has more than {schema.MAX_LINES:,} lines", (number, 0))

    def _begins_game(self, number: int, line: str) -> bool:
        """Between games a line may also be blank, or a title."""
        words = line.strip()
        place = number, len(line) - len(line.lstrip())
        if words == "*":
            self._text.fail("this * closes no game", place)
        elif words and not tokens.is_title(words):
            return True
        elif words and (not self._title or tokens.names_a_hole(words[:1000])):
            self._title = words[:1000], place
        return words == "*"

    def _tokens(self, number: int, line: str, offset: int) -> Iterator[_Text]:
        text = self._text
        for token in tokens.TOKEN.finditer(line, offset):
            kind = token.lastgroup
            if kind is None:
                return
            # A line can be long, and hold many games.
            if self._ready or text.fault:
                yield from self._due()
            word, place = token[kind], (number, token.start(kind))
            if kind == "comment":
                self._open_comment(word, place)
                continue
            if kind == "tag" or word[0] == "[":
                self._tag(token, word, place)
                text = self._text
                continue
            if text.is_closed and kind in ("plain", "move", "number"):
                text = self._finish()
            if not text.has_moves:
                self._begin_moves(kind)
            if kind == "result" and not text.is_closed:
                text.closing, text.is_closed = (word, place), True
            elif text.fault:
                continue
            elif kind == "plain":
                text.add(word.split(), place)
            elif kind == "move":
                text.add([word], place)
            elif kind == "number":
                text.add([token["count"] + "."], place)
            elif text.is_closed:
                text.fail(f"{shown(word)} follows the result; put remarks in braces", place)
            else:
                text.fail(tokens.junk_reason(word), place)

    def _begin_moves(self, kind: str) -> None:
        # Between tags, a stray word is a damaged tag, and the tags after it are the same game's.
        self._text.has_moves = kind != "junk" or not self._text.has_tags
        if self._title and tokens.names_a_hole(self._title[0]):
            self._refuse_title()
        self._title = None

    def _refuse_title(self) -> None:
        if self._title:
            title, place = self._title
            reason = "is neither moves, such as c2-e8, nor a title above a game"
            self._text.fail(f"{shown(title)} {reason}", place)

    def _tag(self, token: re.Match[str], word: str, place: _Place) -> None:
        text, name = self._text, token["name"]
        reserved = name and schema.RESERVED.get(name.lower())
        if text.has_moves or (reserved == "Format" and reserved in text.facts):
            text = self._finish()
        text.has_tags, self._title = True, None
        if not name:
            text.fail(tokens.junk_reason(word), place)
            return
        value = tokens.unescape(token["value"] or token["curly"] or "", '"')
        if text.fault and reserved != "Format":
            return
        if reserved in text.facts or name in text.tags:
            text.fail(f"the tag {shown(name)} appears twice in one game", place)
        elif reserved:
            text.facts[reserved] = value[: schema.MAX_TEXT], place
        elif len(text.tags) == schema.MAX_TAGS:
            text.fail(schema.TOO_MANY_TAGS, place)
        elif problem := schema.tag_problem(name, value):
            text.fail(problem, place)
        else:
            text.tags[name] = value

    def _open_comment(self, word: str, place: _Place) -> None:
        self._comment_place = place
        self._text.comment_count += 1
        if self._text.comment_count > schema.MAX_COMMENTS:
            self._text.fail(f"the game has more than {schema.MAX_COMMENTS:,} comments", place)
        inside = _comment_text(word, 1)
        if len(inside) + 1 < len(word):
            self._add_comment(inside)
        else:
            self._comment, self._comment_length = [inside], len(inside)

    def _continue_comment(self, parts: list[str], line: str) -> int:
        """Take the part of `line` that is comment, and return the offset after it."""
        text = self._text
        if tokens.TAG_LINE.match(line):
            text.fail(_UNCLOSED, self._comment_place)
            self._comment = None
            return 0
        inside = _comment_text(line, 0)
        if parts == [""] and tokens.JSON_KEY.match(line):
            reason = "this looks like indented JSON; a .jsonl record has one game a line"
            text.fail(reason, self._comment_place)
        if not text.fault:
            parts.append(inside)
            self._comment_length += len(inside) + 1
            # An escape is two characters for one.
            if self._comment_length > 2 * schema.MAX_TEXT:
                text.fail(_COMMENT_TOO_LONG, self._comment_place)
        if len(inside) == len(line):
            return len(line)
        self._comment = None
        # We write each comment on one line, so here a second brace means that one was forgotten.
        if any("{" in part for part in parts):
            text.fail("this comment is not closed before the next one opens", self._comment_place)
        self._add_comment("\n".join(parts))
        return len(inside) + 1

    def _add_comment(self, escaped: str) -> None:
        text = self._text
        if text.fault or not escaped:
            return
        index = len(text.moves) - 1
        comment = tokens.unescape(escaped[: 2 * schema.MAX_TEXT + 2], "}")
        if problem := schema.text_problem("the comment", comment):
            text.fail(problem, self._comment_place)
            return
        if index in text.comments:
            comment = f"{text.comments[index]} {comment}"
        if len(comment) > schema.MAX_TEXT:
            text.fail(_COMMENT_TOO_LONG, self._comment_place)
        text.comments[index] = comment


def _comment_text(line: str, start: int) -> str:
    match = tokens.COMMENT_TEXT.match(line, start)
    return match[0] if match else ""
