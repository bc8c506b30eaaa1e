"""One `.ccn` game as it has been scanned, and the checks that only this format needs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice

from sternhalma._errors import SternhalmaError
from sternhalma._game import Game
from sternhalma._native import Position, brief
from sternhalma._values import Poll
from sternhalma.records import _checks as checks
from sternhalma.records._checks import Draft, FaultError, Place

_RESERVED = set(checks.RESERVED.values())
_ROUNDS = [f"{number}." for number in range(1, 1000)]


@dataclass
class CcnDraft(Draft):
    """A draft that grows as its text is scanned. Its lines count from 1, and offsets from 0."""

    words: list[str] = field(default_factory=list)
    """The moves, and the move numbers with a dot each. `checked_game` picks out `moves`."""
    number_count: int = 0
    runs: list[tuple[str, list[str], Place]] = field(default_factory=list)
    """The text, words and place of each run. Only an error works out the place of a word."""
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

    @property
    def has_begun(self) -> bool:
        return self.has_tags or self.has_moves or self.is_closed or self.fault is not None

    @property
    def move_count(self) -> int:
        return len(self.words) - self.number_count

    def fail(self, reason: str, place: Place) -> None:
        self.fault = self.fault or FaultError(reason, place)

    def count_line(self, number: int, line: str) -> None:
        """Hold the game to its limits. The lines before it do not count."""
        if not (self.has_moves or self.has_tags or self.comment_count):
            return
        self.size += len(line) + 1
        self.line_count += 1
        if line:
            self.end = number, len(line)
        if self.size > checks.MAX_GAME:
            self.fail(checks.GAME_TOO_LONG, (number, 0))
        elif self.line_count > checks.MAX_LINES:
            self.fail(f"the game has more than {checks.MAX_LINES:,} lines", (number, 0))

    def add_lines(self, run: str, result: str | None, number: int) -> None:
        """Take a run of whole lines from line `number` on, or one that ends in `result`."""
        text = f"{run}{result}\n" if result else run
        *others, last = text.splitlines()
        self.size += len(text) - len(last) - 1
        self.line_count += len(others)
        self.has_moves = True
        self.add_run(run, run.split(), (number, 0))
        self.count_line(number + len(others), last)
        if result:
            self.closing = result, (number + len(others), len(last) - len(result))
            self.is_closed = True

    def add_run(self, text: str, words: list[str], place: Place) -> None:
        """Take moves and move numbers that have one space or line break between them."""
        self.runs.append((text, words, place))
        self.words += words
        self.number_count += text.count(".")
        limit = checks.MAX_RECORD_PLIES
        if len(self.words) > limit and max(self.move_count, self.number_count - 1) > limit:
            self.fail(checks.TOO_MANY_PLIES, place)
            self.words, self.number_count, self.comments = [], 0, {}

    def add_tag(self, name: str, value: str, place: Place) -> None:
        """Take a tag. A reserved one comes under its proper name."""
        if name in self.all_tags:
            self.fail(f"the tag {brief(name)} appears twice in one game", place)
            return
        if len(self.all_tags) <= 2 * checks.MAX_TAGS and self.size <= checks.MAX_GAME:
            self.all_tags[name] = value, place
        # The name has passed as a token.
        may_be_bad = len(name) + len(value) > checks.MAX_TEXT or not value.isascii()
        if fact := self._fact_named(name):
            if not self.fault or name == "Format":
                self.facts[fact] = value[: checks.MAX_TEXT], place
        elif self.fault:
            return
        elif len(self.tags) == checks.MAX_TAGS:
            self.fail(checks.TOO_MANY_TAGS, place)
        elif may_be_bad and (problem := checks.tag_problem(name, value)):
            self.fail(problem, place)
        else:
            self.tags[name] = value

    def _fact_named(self, name: str) -> str | None:
        """The fact that a tag states, unless it is the user's own."""
        if name in _RESERVED:
            return name
        version = self.facts["Format"][0].strip().lstrip("0") if "Format" in self.facts else None
        if name == checks.CONCEDED_BY and version not in (None, "1"):
            return name
        return checks.AT_LIMIT if name.lower() == "atlimit" and version != "1" else None

    def remove_tags(self, start: Place) -> dict[str, tuple[str, Place]]:
        """Give up the tags from `start` on, which have turned out to be the next game's."""
        removed = {name: tag for name, tag in self.all_tags.items() if tag[1] >= start}
        for name in removed:
            self.facts.pop(self._fact_named(name) or name, None)
            self.tags.pop(name, None)
        self.end = max(place for _, place in self.all_tags.values() if place < start)
        return removed

    def add_comment(self, comment: str, place: Place) -> None:
        """Take a comment on the last move, or on the game if there is none."""
        if self.fault or not comment:
            return
        index = self.move_count - 1
        joined = f"{self.comments[index]} {comment}" if index in self.comments else comment
        if problem := checks.text_problem("the comment", comment):
            self.fail(problem, place)
        elif len(joined) > checks.MAX_TEXT:
            self.fail(checks.COMMENT_TOO_LONG, place)
        else:
            self.comments[index] = joined

    def place_of_move(self, index: int) -> Place:
        places = (place for word, place in self.placed() if "." not in word)
        return next(islice(places, index, None))

    def placed(self) -> Iterator[tuple[str, Place]]:
        """Each word with its place."""
        for text, words, (line, offset) in self.runs:
            end = -1
            for word in words:
                yield word, (line, offset)
                end += len(word) + 1
                is_last = text.startswith("\n", end)
                line, offset = (line + 1, 0) if is_last else (line, offset + len(word) + 1)


def checked_game(draft: CcnDraft, poll: Poll) -> Game:
    """The game, after every check. Its first problem raises `FaultError`."""
    if round_length := _round_length(draft):
        draft.moves = draft.words.copy()
        del draft.moves[:: round_length + 1]
    else:
        draft.moves = [word for word in draft.words if "." not in word]
    if version := draft.facts.get("Format"):
        checks.check_version(*version)
    start = checks.start_of(draft)
    try:
        game = checks.replay(draft, start, poll)
    except FaultError as fault:
        # A wrong number before an illegal move tells more: a round is lost, or a game begins.
        _check_numbers(draft, len(start.colors), before=fault.place)
        if not version and (line := _line_like_a_start(draft, start, fault.place, poll)):
            fault.reason += f"; if a new game begins on line {line}, games need * between them"
        raise
    if round_length != len(start.colors) or draft.plies:
        _check_numbers(draft, len(start.colors), before=None)
    if draft.fault:
        raise draft.fault
    if not draft.closing:
        _check_open_end(draft, game, poll)
    checks.settle(game, draft, draft.closing)
    return game


def _round_length(draft: CcnDraft) -> int:
    """The moves after each number, if the numbers are 1, 2, 3 at even steps, or else 0."""
    if "2." not in draft.words[2:8]:
        return 0
    step = draft.words.index("2.", 2)
    numbers = draft.words[::step]
    is_even = len(numbers) == draft.number_count and numbers == _ROUNDS[: len(numbers)]
    return step - 1 if is_even else 0


def _check_open_end(draft: CcnDraft, game: Game, poll: Poll) -> None:
    """Refuse a game that no result closes, if it may be cut off or be read in two ways."""
    moves = draft.moves
    if "Format" in draft.facts:
        # Even a game that is over may have been cut inside its last chain, or before a comment.
        cause = f"the file is cut off, or a closing {game.winner or '*'} is missing"
        raise FaultError(f"the game stops without a result: {cause}", draft.end)
    if not (moves or {"Players", "FEN", "Result"}.intersection(draft.facts)):
        raise FaultError("no moves follow; a game without any ends with *", draft.end)
    if moves and checks.CHESS_RESULT.fullmatch(moves[-1]):
        reason = (
            f"{checks.chess_result_reason(moves[-1])}; if it is a move, put the result after it"
        )
        raise FaultError(reason, draft.place_of_move(len(moves) - 1))
    gap = max((gap for gap in draft.gaps if gap < len(moves)), default=0)
    if not gap or draft.number_count or "Result" in draft.facts:
        return
    if _are_legal(game.start, moves[gap:], poll):
        reason = "these moves could go on with the game or begin a new one; end each game with *"
        raise FaultError(reason, draft.place_of_move(gap))


def _check_numbers(draft: CcnDraft, players: int, before: Place | None) -> None:
    """Numbers count rounds, or plies. After a FEN they may go on from an earlier game."""
    if not draft.number_count:
        return
    first, first_index, first_ply, lead = 1, 0, 0, 0
    numbers = ((at, *placed) for at, placed in enumerate(draft.placed()) if "." in placed[0])
    for count, (at, word, place) in enumerate(numbers):
        if before and place > before:
            return
        number, index = int(word[:-1]), at - count
        ply = draft.plies[index] if draft.plies else index
        if not count and "FEN" in draft.facts:
            # The first number may stand anywhere in its round.
            first, first_index, first_ply, lead = number, index, ply, players - 1
        step, plies = number - first, ply - first_ply
        if step not in (plies // players, (plies + lead) // players, plies, index - first_index):
            cause = "end each game with * or its winner" if number == 1 else "is a move missing?"
            raise FaultError(f"move number {number} stands before ply {ply + 1}; {cause}", place)


def _line_like_a_start(draft: CcnDraft, start: Position, before: Place, poll: Poll) -> int | None:
    """The first later line that opens as a game would."""
    lines = groupby(draft.placed(), key=lambda placed: placed[1][0])
    for line, words in islice(lines, 1, None):
        move = next((word for word, _ in words if word != "1."), "")
        if line <= before[0] and _are_legal(start, [move], poll):
            return int(line)
    return None


def _are_legal(position: Position, moves: list[str], poll: Poll) -> bool:
    for move in moves:
        poll()
        try:
            position = position.play(move)
        except SternhalmaError:
            return False
    return True
