"""What has been read of one `.ccn` game, with the place of each part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from sternhalma._native import brief
from sternhalma.records import _checks as checks
from sternhalma.records._checks import Draft, FaultError

Place = tuple[int, int]
"""A line from 1, and an offset in it from 0."""

_RESERVED = set(checks.RESERVED.values())


@dataclass
class CcnDraft(Draft[Place]):
    """A draft, with what only this format has."""

    numbers: list[tuple[str, int]] = field(default_factory=list)
    """Each move number with a dot, and the index of the ply that it stands before."""
    runs: list[tuple[Sequence[str], Place]] = field(default_factory=list)
    """The moves and numbers again, in runs of words that stand one space apart."""
    gaps: set[int] = field(default_factory=set)
    """The number of moves before each blank line."""
    all_tags: dict[str, tuple[str, Place]] = field(default_factory=dict)
    """Reserved or not, and past a fault too, since a repeated one may begin the next game."""
    closing: tuple[str, Place] | None = None
    fault: FaultError | None = None
    """The first problem of syntax. From there on the text is scanned only to find its end."""
    is_reported: bool = False
    has_tags: bool = False
    has_moves: bool = False
    is_closed: bool = False
    size: int = 0
    line_count: int = 0
    comment_count: int = 0
    end: Place = (1, 0)

    def fail(self, reason: str, place: Place) -> None:
        self.fault = self.fault or FaultError(reason, place)

    def add(self, words: Sequence[str], place: Place) -> None:
        """Take a run of moves and numbers."""
        self.runs.append((words, place))
        moves, numbers = self.moves, self.numbers
        for word in words:
            if word[-1] == ".":
                numbers.append((word, len(moves)))
            else:
                moves.append(word)
        if len(moves) > checks.MAX_RECORD_PLIES or len(numbers) > checks.MAX_RECORD_PLIES + 1:
            self.fail(checks.TOO_MANY_PLIES, place)
            self.moves, self.numbers, self.comments = [], [], {}

    def add_tag(self, name: str, value: str, place: Place) -> None:
        """Take a tag. A reserved one comes under its proper name."""
        if name in self.all_tags:
            self.fail(f"the tag {brief(name)} appears twice in one game", place)
            return
        if len(self.all_tags) <= 2 * checks.MAX_TAGS and self.size <= checks.MAX_GAME:
            self.all_tags[name] = value, place
        if name in _RESERVED or (name == checks.CONCEDED_BY and self._is_after_format_1()):
            if not self.fault or name == "Format":
                self.facts[name] = value[: checks.MAX_TEXT], place
        elif self.fault:
            return
        elif len(self.tags) == checks.MAX_TAGS:
            self.fail(checks.TOO_MANY_TAGS, place)
        elif problem := checks.tag_problem(name, value):
            self.fail(problem, place)
        else:
            self.tags[name] = value

    def _is_after_format_1(self) -> bool:
        return "Format" in self.facts and self.facts["Format"][0].strip().lstrip("0") != "1"

    def remove_tags(self, start: Place) -> dict[str, tuple[str, Place]]:
        """Give up the tags from `start` on, which have turned out to be the next game's."""
        removed = {name: tag for name, tag in self.all_tags.items() if tag[1] >= start}
        for name in removed:
            self.facts.pop(name, None)
            self.tags.pop(name, None)
        self.end = max(place for _, place in self.all_tags.values() if place < start)
        return removed

    def add_comment(self, comment: str, place: Place) -> None:
        """Take a comment on the last move, or on the game if there is none."""
        if self.fault or not comment:
            return
        index = len(self.moves) - 1
        if problem := checks.text_problem("the comment", comment):
            self.fail(problem, place)
            return
        if index in self.comments:
            comment = f"{self.comments[index]} {comment}"
        if len(comment) > checks.MAX_TEXT:
            self.fail(checks.COMMENT_TOO_LONG, place)
        self.comments[index] = comment

    def place_of_move(self, index: int) -> Place:
        return next(islice(self._places(of_numbers=False), index, None))

    def place_of_number(self, index: int) -> Place:
        return next(islice(self._places(of_numbers=True), index, None))

    def _places(self, of_numbers: bool) -> Iterator[Place]:
        for words, (line, offset) in self.runs:
            for word in words:
                if word.endswith(".") == of_numbers:
                    yield line, offset
                offset += len(word) + 1
