"""Cutting `.ccn` text into games, and each game into a draft."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import cast

from sternhalma._game import Game
from sternhalma._native import brief
from sternhalma.records import _ccn_comments as comments
from sternhalma.records import _ccn_syntax as syntax
from sternhalma.records import _checks as checks
from sternhalma.records._ccn_as_written import FIRST_LINE
from sternhalma.records._ccn_draft import CcnDraft, Place
from sternhalma.records._lines import Line, Unreadable


class Scanner:
    """Finds where games begin and end. A problem in one does not spill into the next."""

    def __init__(self, lines: Iterable[Line], keeps_titles: bool) -> None:
        self._lines = comments.Lookahead(lines)
        self._keeps_titles = keeps_titles
        self._text = CcnDraft()
        self._ready: list[CcnDraft] = []
        self._title: tuple[str, Place] | None = None
        self._last_blank_line = 0
        self._comment_place = (1, 0)
        self._comment_end = (0, 0)
        """Where the last comment of several lines ends."""

    def scan(self, shortcut: Callable[[Iterator[Line]], Game | None]) -> Iterator[CcnDraft | Game]:
        """Each game when it ends, or as soon as it has a fault.

        `shortcut` may read a whole game from the lines that follow its `FIRST_LINE`.
        """
        for number, line in self._lines:
            is_start = line == FIRST_LINE and not (self._has_begun() or self._text.comment_count)
            if is_start and (game := self._lines.attempt(shortcut)):
                self._title = None
                yield game
                continue
            if isinstance(line, Unreadable):
                yield from self._tokens(number, line.start, self._unreadable(number, line))
            else:
                if (offset := self._line(number, line)) is not None:
                    yield from self._tokens(number, line, offset)
                self._measure(number, line)
            if self._text.is_closed and number >= self._comment_end[0]:
                self._finish()
            if self._ready or self._text.fault:
                yield from self._due()
        if self._title:
            self._refuse_title()
        elif not self._has_begun() and self._text.comments:
            self._text.fail("this comment belongs to no game", self._comment_place)
        if self._has_begun():
            self._report()
        yield from self._ready

    def _has_begun(self) -> bool:
        text = self._text
        return text.has_tags or text.has_moves or text.is_closed or text.fault is not None

    def _due(self) -> list[CcnDraft]:
        if self._text.fault:
            self._report()
        due, self._ready = self._ready, []
        return due

    def _report(self) -> None:
        if not self._text.is_reported:
            self._text.is_reported = True
            self._ready.append(self._text)

    def _finish(self) -> CcnDraft:
        self._report()
        self._text = CcnDraft()
        return self._text

    def _unreadable(self, number: int, line: Unreadable) -> int:
        """Fail the game that the line belongs to, and return the offset at which to go on."""
        start = line.start.strip()
        is_tag = start.startswith("[") or bool(syntax.UNOPENED_TAG.match(start))
        is_title = bool(start) and not self._has_begun() and syntax.is_title(start)
        if (is_tag and self._text.has_moves) or (line.ends_file and self._is_reported_before(line)):
            self._finish()
        text = self._text
        text.fail(line.reason, (number, line.column - 1))
        text.has_tags |= is_tag
        text.has_moves |= not is_tag or syntax.has_moves_after_tags(start)
        text.is_closed |= is_title
        self._title = None
        is_whole = line.column <= len(line.start)
        return self._pass_over(line.start, line.column - 1) if is_whole else len(line.start)

    def _is_reported_before(self, line: Unreadable) -> bool:
        fault = self._text.fault
        return fault is not None and fault.reason != line.reason

    def _pass_over(self, line: str, offset: int) -> int:
        """Skip the rest of a damaged line, except for an end that shows where the game ends."""
        if appended := syntax.FORMAT_AT_END.search(line, offset):
            self._finish()
            return appended.start()
        if syntax.RESULT_AT_END.search(line, max(offset, len(line.rstrip()) - 10)):
            self._text.has_moves = self._text.is_closed = True
        return len(line)

    def _line(self, number: int, line: str) -> int | None:
        """Take what needs no tokens, and return the offset of the rest, if there is any."""
        text = self._text
        if number <= self._comment_end[0]:
            return self._comment_end[1] if number == self._comment_end[0] else None
        if not line or line.isspace():
            self._last_blank_line = number
            text.gaps.add(len(text.moves))
            return None
        if text.has_moves and not text.fault and syntax.PLAIN_LINE.fullmatch(line):
            text.add(line.split(), (number, 0))
            return None
        if tag := syntax.WHOLE_TAG.fullmatch(line):
            self._tag(tag, (number, 0))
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
        if text.size > checks.MAX_GAME:
            text.fail(checks.GAME_TOO_LONG, (number, 0))
        elif text.line_count > checks.MAX_LINES:
            text.fail(f"the game has more than {checks.MAX_LINES:,} lines", (number, 0))

    def _begins_game(self, number: int, line: str) -> bool:
        """Between games a line may also be blank, or a title."""
        words = line.strip()
        place = number, len(line) - len(line.lstrip())
        if words == "*":
            self._text.fail("this * closes no game", place)
        elif words and not syntax.is_title(words):
            return True
        elif words:
            if self._keeps_titles:
                self._text.comment_count += 1
                self._text.add_comment(words, place)
            if not self._title or syntax.names_a_hole(words[:1000]):
                self._title = words[:1000], place
        return words == "*"

    def _tokens(self, number: int, line: str, offset: int) -> Iterator[CcnDraft]:
        text = self._text
        while (token := syntax.TOKEN.match(line, offset)) and (kind := token.lastgroup):
            # A line can be long, and hold many games.
            if self._ready or text.fault:
                yield from self._due()
            word, place, offset = token[kind], (number, token.start(kind)), token.end()
            if kind == "tag":
                text = self._tag(token, place)
                continue
            if word[0] in "{[" or token["unopened"]:
                is_comment = kind == "comment"
                offset = self._comment(token, place) if is_comment else self._bad_tag(token, place)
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
                text.fail(f"{brief(word)} follows the result; put remarks in braces", place)
            else:
                text.fail(syntax.junk_reason(word), place)

    def _begin_moves(self, kind: str) -> None:
        # Between tags, a stray word is a damaged tag, and the tags after it are the same game's.
        self._text.has_moves = kind != "junk" or not self._text.has_tags
        if self._title and syntax.names_a_hole(self._title[0]):
            self._refuse_title()
        self._title = None

    def _refuse_title(self) -> None:
        if self._title:
            title, place = self._title
            reason = "is neither moves, such as c2-e8, nor a title above a game"
            self._text.fail(f"{brief(title)} {reason}", place)

    def _tag(self, token: re.Match[str], place: Place) -> CcnDraft:
        """Take a tag, and return the game that it belongs to."""
        name, value, curly = token.group("name", "value", "curly")
        name = checks.RESERVED.get(name.lower(), name)
        if self._text.has_moves:
            self._finish()
        elif name in self._text.all_tags:
            self._repeated_tag(name)
        text = self._text
        text.has_tags, self._title = True, None
        text.add_tag(name, syntax.unescape(value or curly or "", '"'), place)
        return text

    def _repeated_tag(self, name: str) -> None:
        """End a game that has only tags, if the repeat shows that the next one has begun."""
        text, gap = self._text, (self._last_blank_line, 0)
        is_sound_since_gap = not text.fault or cast(Place, text.fault.place) < gap
        if text.all_tags[name][1] < gap and is_sound_since_gap:
            moved = text.remove_tags(gap)
            following = self._finish()
            for other, (value, place) in moved.items():
                following.add_tag(other, value, place)
        elif name == "Format" or (
            name == next(iter(text.all_tags)) != "Result" and "Result" in text.all_tags
        ):
            self._finish()

    def _bad_tag(self, token: re.Match[str], place: Place) -> int:
        """Refuse a damaged tag, and return the offset at which to go on."""
        line, word = token.string, token["junk"]
        text = self._text
        is_tag = syntax.looks_like_a_tag(word, opens_line=token.start() == 0)
        if text.is_closed or (is_tag and text.has_moves):
            text = self._finish()
        text.fail(syntax.junk_reason(word), place)
        text.has_tags |= is_tag
        text.has_moves |= not text.has_tags
        self._title = None
        is_ours = "Format" in text.facts or syntax.FORMAT.match(line, token.end())
        if not is_ours and (word.endswith("]") or token.end() < len(line)):
            return token.end()
        # We write each tag on a line of its own, so the rest is its value, whatever it looks like.
        if following := syntax.FORMAT.search(line, token.end()):
            self._finish()
            return following.start()
        return self._pass_over(line, place[1])

    def _comment(self, token: re.Match[str], place: Place) -> int:
        """Take or refuse a comment, and return the offset at which to go on."""
        text, line, start = self._text, token.string, place[1] + 1
        self._comment_place = place
        text.comment_count += 1
        if text.comment_count > checks.MAX_COMMENTS:
            text.fail(f"the game has more than {checks.MAX_COMMENTS:,} comments", place)
        if (simple := token["simple"]) is not None:
            text.add_comment(simple, place)
            return token.end()
        # We write each comment on one line, and leave an opening brace in it bare.
        is_ours = "Format" in text.facts
        brace = syntax.next_brace(line, start)
        end = syntax.closing_brace(line, brace) if is_ours else brace
        if line.startswith("}", end):
            self._add_comment(line[start:end])
            return end + 1
        has_brace = brace < len(line)
        ahead = self._lines.ahead()
        match comments.REOPENED if has_brace else comments.completed(line[start:], ahead):
            case comments.Comment(escaped, after):
                self._comment_end = after
                self._add_comment(escaped)
                return len(line)
            case str(reason):
                text.fail(reason, place)
            case number, Unreadable(reason, column):
                text.fail(reason, (number, column - 1))
        # Tags that follow a stray brace are the next game's.
        text.has_moves |= is_ours or not text.has_tags
        return self._pass_over(line, start) if is_ours else start

    def _add_comment(self, escaped: str) -> None:
        comment = syntax.unescape(escaped[: 2 * checks.MAX_TEXT + 2], "}")
        self._text.add_comment(comment, self._comment_place)
