"""Reading `.ccn`: cutting the text into games, and each game into a draft."""

import re
from collections.abc import Iterator

from sternhalma._errors import RecordError
from sternhalma._game import Game
from sternhalma._native import brief
from sternhalma._values import Poll
from sternhalma.records import _ccn_syntax as syntax
from sternhalma.records import _checks as checks
from sternhalma.records._ccn_draft import CcnDraft, checked_game
from sternhalma.records._checks import FaultError, Place
from sternhalma.records._lines import Lines, Unreadable, end_of

_SMALL_GAME = 100_000
_REOPENED = "this comment is not closed before the next one opens"


def read_ccn(lines: Lines, poll: Poll, keep_titles: bool) -> Iterator[Game | RecordError]:
    """Each game, or in its place its first problem."""
    for number, draft in enumerate(_Scanner(lines, keep_titles).drafts(), 1):
        poll()
        try:
            outcome: Game | RecordError = checked_game(draft, poll)
        except FaultError as fault:
            line, offset = fault.place
            outcome = fault.as_error(number, line, offset + 1)
        yield outcome


class _Scanner:
    """Finds where games begin and end. A problem in one does not spill into the next."""

    def __init__(self, lines: Lines, keep_titles: bool) -> None:
        self._lines = lines
        self._keep_titles = keep_titles
        self._draft = CcnDraft()
        self._finished: list[CcnDraft] = []
        self._title: tuple[str, Place] | None = None
        self._last_blank_line = 0
        self._comment_place: Place = (1, 0)
        self._comment_end = (0, 0)
        """Where the last comment of several lines ends."""

    def drafts(self) -> Iterator[CcnDraft]:
        """Each game when it ends, or as soon as it has a fault."""
        for number, line in self._lines:
            if isinstance(line, Unreadable):
                yield from self._tokens(number, line.start, self._unreadable(number, line))
            else:
                if (offset := self._start_of_tokens(number, line)) is not None:
                    yield from self._tokens(number, line, offset)
                self._draft.count_line(number, line)
            if number >= self._comment_end[0]:
                if not (self._draft.is_closed or self._draft.fault):
                    yield from self._plain_lines(number)
                if self._draft.is_closed:
                    self._finish()
            if self._finished or self._draft.fault:
                yield from self._due()
        if self._title:
            self._refuse_title(*self._title)
        elif not self._draft.has_begun and self._draft.comments:
            self._draft.fail("this comment belongs to no game", self._comment_place)
        if self._draft.has_begun:
            self._finish()
        yield from self._due()

    def _finish(self) -> CcnDraft:
        self._finished.append(self._draft)
        self._draft = CcnDraft()
        return self._draft

    def _due(self) -> Iterator[CcnDraft]:
        due = [*self._finished, self._draft] if self._draft.fault else self._finished
        self._finished = []
        for draft in due:
            if not draft.is_reported:
                draft.is_reported = True
                yield draft

    def _plain_lines(self, number: int) -> Iterator[CcnDraft]:
        """Take the lines after `number` that have the usual spelling, many at a time."""
        draft = self._draft
        # A long game goes line by line, so that it meets a limit at the exact place.
        is_small = draft.size < _SMALL_GAME
        if not draft.has_moves and (tags := self._lines.take(syntax.TAG_LINES)):
            for line, name, value in syntax.PLAIN_TAG.findall(tags[0]):
                number += 1
                self._tag(name, value, (number, 0))
                self._draft.count_line(number, line)
                if self._finished or self._draft.fault:
                    yield from self._due()
        elif is_small and draft.has_begun and (moves := self._lines.take(syntax.MOVE_LINES)):
            draft.add_lines(moves["run"], moves["result"], number + 1)

    def _start_of_tokens(self, number: int, line: str) -> int | None:
        """Where a line's tokens begin. A blank line, a title and a comment's inside have none."""
        if number <= self._comment_end[0]:
            return self._comment_end[1] if number == self._comment_end[0] else None
        if not line or line.isspace():
            self._last_blank_line = number
            self._draft.gaps.add(self._draft.move_count)
            return None
        return 0 if self._draft.has_begun or self._begins_game(number, line) else None

    def _begins_game(self, number: int, line: str) -> bool:
        """Between games a line may also be a title."""
        words, place = line.strip(), (number, len(line) - len(line.lstrip()))
        if words == "*":
            self._draft.fail("this * closes no game", place)
        if words == "*" or not syntax.is_title(words):
            return True
        if self._keep_titles:
            self._draft.comment_count += 1
            self._draft.add_comment(words, place)
        if not self._title or syntax.names_a_hole(words[:1000]):
            self._title = words[:1000], place
        return False

    def _refuse_title(self, title: str, place: Place) -> None:
        reason = "is neither moves, such as c2-e8, nor a title above a game"
        self._draft.fail(f"{brief(title)} {reason}", place)

    def _tokens(self, number: int, line: str, offset: int) -> Iterator[CcnDraft]:
        while (token := syntax.TOKEN.match(line, offset)) and (kind := token.lastgroup):
            # A line can be long, and hold many games.
            if self._finished or self._draft.fault:
                yield from self._due()
            place, offset = (number, token.start(kind)), token.end()
            if kind == "tag":
                value = syntax.unescape(token["value"] or token["curly"] or "", '"')
                self._tag(token["name"], value, place)
            elif kind == "comment":
                offset = self._comment(token, place)
            elif kind == "junk" and (token[kind][0] == "[" or token["unopened"]):
                offset = self._bad_tag(token, place)
            else:
                self._word(kind, token, place)

    def _word(self, kind: str, token: re.Match[str], place: Place) -> None:
        """Take a run, a move, a move number or a result, or refuse junk."""
        draft, word = self._draft, token[kind]
        if draft.is_closed and kind in ("run", "move", "number"):
            draft = self._finish()
        if not draft.has_moves:
            # Between tags, junk is a damaged tag, and the tags after it are the same game's.
            draft.has_moves = kind != "junk" or not draft.has_tags
            if self._title and syntax.names_a_hole(self._title[0]):
                self._refuse_title(*self._title)
            self._title = None
        if kind == "result" and not draft.is_closed:
            draft.closing, draft.is_closed = (word, place), True
        elif draft.fault:
            return
        elif kind in ("run", "move", "number"):
            text = token["count"] + "." if kind == "number" else word
            draft.add_run(text, text.split() if kind == "run" else [text], place)
        elif draft.is_closed:
            draft.fail(f"{brief(word)} follows the result; put remarks in braces", place)
        else:
            draft.fail(syntax.junk_reason(word), place)

    def _tag(self, name: str, value: str, place: Place) -> None:
        name = checks.RESERVED.get(name.lower(), name)
        if self._draft.has_moves:
            self._finish()
        elif name in self._draft.all_tags:
            self._repeated_tag(name)
        self._draft.has_tags, self._title = True, None
        self._draft.add_tag(name, value, place)

    def _repeated_tag(self, name: str) -> None:
        """End a game that has only tags, if the repeat shows that the next one has begun."""
        draft, gap = self._draft, (self._last_blank_line, 0)
        if draft.all_tags[name][1] < gap and (not draft.fault or draft.fault.place < gap):
            following = self._finish()
            for other, (value, place) in draft.remove_tags(gap).items():
                following.add_tag(other, value, place)
        elif name == "Format" or (
            name == next(iter(draft.all_tags)) != "Result" and "Result" in draft.all_tags
        ):
            self._finish()

    def _comment(self, token: re.Match[str], place: Place) -> int:
        """Take or refuse a comment, and return the offset at which to go on."""
        draft, line, start = self._draft, token.string, place[1] + 1
        self._comment_place = place
        draft.comment_count += 1
        if draft.comment_count > checks.MAX_COMMENTS:
            draft.fail(f"the game has more than {checks.MAX_COMMENTS:,} comments", place)
        if (simple := token["simple"]) is not None:
            draft.add_comment(simple, place)
            return token.end()
        # We write each comment on one line, and leave an opening brace in it bare.
        is_ours = "Format" in draft.facts
        brace = end_of(syntax.TO_BRACE, line, start)
        end = end_of(syntax.TO_CLOSING_BRACE, line, brace) if is_ours else brace
        try:
            if line.startswith("}", end):
                escaped, offset = line[start:end], end + 1
            elif brace < len(line):
                raise FaultError(_REOPENED, place)
            else:
                escaped, offset = self._long_comment(line[start:], place), len(line)
        except FaultError as fault:
            draft.fail(fault.reason, fault.place)
            # Tags that follow a stray brace are the next game's.
            draft.has_moves |= is_ours or not draft.has_tags
            return self._skip(line, start) if is_ours else start
        draft.add_comment(syntax.unescape(escaped[: 2 * checks.MAX_TEXT + 2], "}"), place)
        return offset

    def _long_comment(self, first: str, place: Place) -> str:
        """A comment of several lines. It only looks ahead, so an unclosed one hides no game."""
        parts, length = [first], len(first)
        for number, line in self._lines.ahead():
            if isinstance(line, Unreadable):
                raise FaultError(line.reason, (number, line.column - 1))
            if syntax.TAG_LINE.match(line):
                break
            if parts == [""] and syntax.JSON_KEY.match(line):
                reason = "this looks like indented JSON; a .jsonl record has one game a line"
                raise FaultError(reason, place)
            end = end_of(syntax.TO_BRACE, line, 0)
            parts.append(line[:end])
            length += end + 1
            # An escape is two characters for one.
            if length > 2 * checks.MAX_TEXT:
                raise FaultError(checks.COMMENT_TOO_LONG, place)
            if line.startswith("{", end):
                raise FaultError(_REOPENED, place)
            if end < len(line):
                self._comment_end = number, end + 1
                return "\n".join(parts)
        raise FaultError("this comment is never closed with }", place)

    def _bad_tag(self, token: re.Match[str], place: Place) -> int:
        """Refuse a damaged tag, and return the offset at which to go on."""
        draft, line, word = self._draft, token.string, token["junk"]
        is_tag = syntax.looks_like_a_tag(word, opens_line=token.start() == 0)
        if draft.is_closed or (is_tag and draft.has_moves):
            draft = self._finish()
        draft.fail(syntax.junk_reason(word), place)
        draft.has_tags |= is_tag
        draft.has_moves |= not draft.has_tags
        self._title = None
        is_ours = "Format" in draft.facts or syntax.FORMAT.match(line, token.end())
        if not is_ours and (word.endswith("]") or token.end() < len(line)):
            return token.end()
        # We write each tag on a line of its own, so the rest is its value, whatever it looks like.
        if following := syntax.FORMAT.search(line, token.end()):
            self._finish()
            return following.start()
        return self._skip(line, place[1])

    def _unreadable(self, number: int, line: Unreadable) -> int:
        """Fail the game that the line belongs to, and return the offset at which to go on."""
        draft, start = self._draft, line.start.strip()
        is_tag = start.startswith("[") or bool(syntax.UNOPENED_TAG.match(start))
        is_title = bool(start) and not draft.has_begun and syntax.is_title(start)
        # A file that is cut off gets its own error, even inside a game that has another.
        is_second_fault = line.ends_file and draft.fault and draft.fault.reason != line.reason
        if (is_tag and draft.has_moves) or is_second_fault:
            draft = self._finish()
        draft.fail(line.reason, (number, line.column - 1))
        draft.has_tags |= is_tag
        draft.has_moves |= not is_tag or syntax.has_moves_after_tags(start)
        draft.is_closed |= is_title
        self._title = None
        is_whole = line.column <= len(line.start)
        return self._skip(line.start, line.column - 1) if is_whole else len(line.start)

    def _skip(self, line: str, offset: int) -> int:
        """Skip the rest of a damaged line, but for a result or an appended game at its end."""
        if appended := syntax.FORMAT_AT_END.search(line, offset):
            self._finish()
            return appended.start()
        if syntax.RESULT_AT_END.search(line, max(offset, len(line.rstrip()) - 10)):
            self._draft.has_moves = self._draft.is_closed = True
        return len(line)
