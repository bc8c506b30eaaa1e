"""What a game must satisfy in either format: the limits, the rules, and its stated result."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, cast, get_args

from sternhalma import board
from sternhalma._errors import NotationError, RecordError, SetupError, SternhalmaError
from sternhalma._game import Game, concede_as_recorded, game_status, play_all
from sternhalma._native import MAX_PLIES, Move, Position, brief
from sternhalma._values import AtLimit, Color, Concession, Poll, Rules, Termination, teams_of

Place = tuple[Any, ...]
"""Where a reader found something: a line and an offset, or the keys that lead to a JSON value."""

VERSION = 2
CONCEDED_BY = "ConcededBy"
AT_LIMIT = "AtLimit"
"""Format 2 adds these two tags. In format 1 they are tags like any other."""

MAX_RECORD_PLIES = 250_000
MAX_COMMENTS = MAX_RECORD_PLIES + 1
MAX_LINES = 4 * MAX_RECORD_PLIES
MAX_TAGS = 1_000
MAX_TEXT = 100_000
"""Characters in one comment, tag name or tag value."""
MAX_GAME = 10_000_000
"""Characters in one game, and so in one line, since `.jsonl` has a game a line."""

RESERVED = {
    name.lower(): name
    for name in ("Format", "Players", "Rules", "FEN", "MaxPlies", "Result", "Termination")
}
TAG_NAME = r'[^\s\[\]{}"“”„\\\x00-\x1f\ud800-\udfff]++'

TOO_MANY_PLIES = f"the game has more than {MAX_RECORD_PLIES:,} plies"
TOO_MANY_TAGS = f"the game has more than {MAX_TAGS:,} tags"
COMMENT_TOO_LONG = f"the comment is longer than {MAX_TEXT:,} characters"
GAME_TOO_LONG = f"the game is longer than {MAX_GAME:,} characters"

CHESS_RESULT = re.compile(r"1\s*[-–:]\s*0|0\s*[-–:]\s*1|(?:1/2|½)\s*[-–:]\s*(?:1/2|½)")
GAME_COMMENT = -1

_CONCESSIONS = get_args(Concession)
_TERMINATIONS = [word for words in get_args(Termination) for word in get_args(words)]
_DIGITS = re.compile(r"[0-9]{1,10}")
_TAG_NAME = re.compile(TAG_NAME)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def conceder(game: Game) -> Color | None:
    """Who conceded, if a record has to say so. Among one or two players, the result tells."""
    return game.conceded_by if len(game.start.colors) > 2 else None


def version_for(game: Game) -> int:
    """The oldest format that holds the game, so that as many releases as possible read it."""
    return 2 if conceder(game) or game.at_limit == "score" else 1


def check_recordable(max_plies: int) -> None:
    """Refuse, before it is played, a game that may grow too long to be saved."""
    if max_plies > MAX_RECORD_PLIES:
        raise SetupError(
            f"a record holds at most {MAX_RECORD_PLIES:,} plies of a game; lower `max_plies`"
        )


def text_problem(what: str, text: object) -> str | None:
    """Why a record cannot hold this comment or tag value, if it cannot."""
    if not isinstance(text, str):
        return f"{what} must be text, not {brief(text)}"
    if len(text) > MAX_TEXT:
        return f"{what} is longer than {MAX_TEXT:,} characters"
    if not text.isascii() and (half := _SURROGATE.search(text)):
        return f"{what} holds {half[0]!r}, a lone surrogate, which is not a character"
    return None


def tag_problem(name: object, value: object) -> str | None:
    """Why a record cannot hold this entry of `Game.tags`, if it cannot."""
    if not isinstance(name, str) or not _TAG_NAME.fullmatch(name):
        return f"{brief(name)} is not a tag name: use one word, without quotes or brackets"
    if name.lower() in RESERVED:
        return f"the tag {brief(name)} is reserved, since records derive it from the game"
    if problem := text_problem("its name", name) or text_problem("its value", value):
        return f"the tag {brief(name)}: {problem}"
    return None


class FaultError(Exception):
    """A problem at a place in one game."""

    def __init__(self, reason: str, place: Place) -> None:
        super().__init__(reason)
        self.reason = reason
        self.place = place

    def as_error(self, game: int, line: int, column: int) -> RecordError:
        """The error that the user gets."""
        error = RecordError(self.reason, game, line, column)
        error.__cause__ = self.__cause__
        return error


@dataclass
class Draft:
    """What has been read of one game. It has not been checked against the rules."""

    facts: dict[str, tuple[str, Place]] = field(default_factory=dict)
    """The reserved tags, by their proper names."""
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    comments: dict[int, str] = field(default_factory=dict)
    """By the index of the move, or `GAME_COMMENT`."""
    plies: list[int] = field(default_factory=list)
    """Where passes may be left out: the ply of each replayed move, and then of the next."""

    def place_of_move(self, index: int) -> Place:
        """Where a move stands. Only an error asks, so this may be slow."""
        return "moves", index


def check_version(text: str, place: Place) -> None:
    """Refuse a newer format. This check comes first, since such a format may differ in anything."""
    version = _whole_number("the format version", text, place)
    if version > VERSION:
        reason = f"this is format {version}, and this release reads up to format {VERSION}"
        raise FaultError(f"{reason}; upgrade Sternhalma", place)


def replay(draft: Draft, start: Position, poll: Poll) -> Game:
    """The game after the draft's moves. `settle` then checks how it ended."""
    limit = draft.facts.get("MaxPlies")
    max_plies = limit and _whole_number("the ply limit", *limit)
    at_limit, place = draft.facts.get(AT_LIMIT, ("truncate", ()))
    with _at(place):
        setting = cast(AtLimit, at_limit.strip().lower())
        game = Game(start=start, max_plies=max_plies, at_limit=setting)
    game.tags, game.comment = draft.tags, draft.comments.get(GAME_COMMENT, "")
    rules = start.rules
    if rules.play_on or rules.teams or rules.finish_chains:
        _replay_singly(game, draft, poll)
        return game
    try:
        play_all(game, draft.moves, draft.comments)
    except SternhalmaError as error:
        raise _illegal(draft, len(game.history), error) from error
    return game


def _replay_singly(game: Game, draft: Draft, poll: Poll) -> None:
    """Replay moves that can be slow, or between which automatic passes may be left out."""
    moves, players, length = draft.moves, len(game.start.colors), 0
    for index, move in enumerate(moves):
        poll()
        passes = _omitted_passes(game.position, moves[index : index + players])
        draft.plies.append(length + passes)
        length += passes + 1
        try:
            play_all(game, ["pass"] * passes + [move], {passes: draft.comments.get(index, "")})
        except SternhalmaError as error:
            raise _illegal(draft, index, error) from error
    following = length + _omitted_passes(game.position, [])
    draft.plies.append(following)
    # Passes after the last move count only if the ply limit falls among them.
    termination, limit = draft.facts.get("Termination", ("",))[0], game.max_plies or 0
    if termination.strip().lower() in ("truncated", "adjudication") and length < limit <= following:
        play_all(game, ["pass"] * (limit - length), {})
        length = limit
    if length > MAX_RECORD_PLIES:
        raise FaultError(TOO_MANY_PLIES, draft.place_of_move(len(moves) - 1))


def _omitted_passes(position: Position, ahead: list[str]) -> int:
    """How many automatic passes are left out before the moves `ahead`."""
    if not position.is_auto_pass:
        return 0
    written = len(list(takewhile(lambda move: move.strip().lower() == "pass", ahead)))
    if ahead and written == len(ahead):
        return 0
    # A blocked colour's pass is always written. Any other that is written is an automatic one.
    blocked, later = 0, position
    while blocked < written and later.is_legal(Move.PASS):
        blocked += not later.is_auto_pass
        later = later.play(Move.PASS)
    return 1 + _omitted_passes(position.play(Move.PASS), ahead) if blocked == written else 0


def _illegal(draft: Draft, index: int, error: SternhalmaError) -> FaultError:
    move = draft.moves[index]
    is_result = CHESS_RESULT.fullmatch(move)
    reason = f"{chess_result_reason(move)} (nor is it legal here)" if is_result else str(error)
    return FaultError(reason, draft.place_of_move(index))


def settle(game: Game, draft: Draft, closing: tuple[str, Place] | None = None) -> None:
    """Apply a concession, and check each result that is stated: the tag, and `closing`."""
    is_in_doubt = len(game.start.colors) > 3 and not game.start.rules.teams
    if _is_seating_open(draft) and len(draft.moves) == 2 and is_in_doubt:
        reason = 'two moves do not tell four players from six; add [Players "4"] or [Players "6"]'
        raise FaultError(reason, draft.place_of_move(1))
    stated = [result for result in (draft.facts.get("Result"), closing) if result]
    results = [(_winner(game, text, place), place) for text, place in stated]
    if len(results) == 2 and results[0][0] != results[1][0]:
        tag, end = (winner or "*" for winner, _ in results)
        raise FaultError(f"the Result tag says {tag}, but the moves end with {end}", results[1][1])
    conceder = draft.facts.get(CONCEDED_BY)
    if termination := draft.facts.get("Termination"):
        _terminate(game, *termination, results[0][0] if results else None, conceder)
    if conceder and not game.conceded_by:
        reason = f"{brief(conceder[0])} has conceded, but no resignation or forfeit ends the game"
        raise FaultError(reason, conceder[1])
    if results and results[0][0] != game.winner:
        winner, place = results[0]
        raise FaultError(f"the result is {winner or '*'}, but {_state(game)}", place)


@contextmanager
def _at(place: Place) -> Iterator[None]:
    try:
        yield
    except SternhalmaError as error:
        raise FaultError(str(error), place) from error


def _whole_number(what: str, text: str, place: Place) -> int:
    digits = text.strip()
    if not _DIGITS.fullmatch(digits) or not 1 <= int(digits) <= MAX_PLIES:
        reason = f"{what} must be a whole number from 1 to {MAX_PLIES}, not {brief(text)}"
        raise FaultError(reason, place)
    return int(digits)


def start_of(draft: Draft) -> Position:
    """The start that the tags state, or else the one that the first moves imply."""
    facts = draft.facts
    rules = None
    if "Rules" in facts:
        with _at(facts["Rules"][1]):
            rules = Rules.parse(facts["Rules"][0])
    if _is_seating_open(draft):
        with _at(facts.get("Rules", ("", ()))[1]):
            return Position.start(_seating(draft.moves[1:3], rules), rules)
    players = facts.get("Players") and _whole_number("the number of players", *facts["Players"])
    if "FEN" not in facts:
        with _at(facts["Players"][1]):
            return Position.start(players or 2, rules)
    with _at(facts["FEN"][1]):
        fen = facts["FEN"][0].upper()
        start = Position.from_fen(fen if rules is None else _under(rules, fen))
    if rules is not None and rules != start.rules:
        reason = f"the rules are {str(rules) or 'standard'}, but the FEN has {start.rules}"
        raise FaultError(reason, facts["Rules"][1])
    if players and players != len(start.colors):
        reason = f"Players is {players}, but the FEN has {len(start.colors)} colours"
        raise FaultError(reason, facts["Players"][1])
    return start


def _under(rules: Rules, fen: str) -> str:
    """A FEN with `rules` if it has none of its own. Its pieces or places may depend on them."""
    fields = fen.split()
    places = [fields.pop()] if len(fields) > 2 and set(fields[-1]) <= set("RYGBPO") else []
    with suppress(SternhalmaError):
        if len(fields) >= 2 and Rules.parse(",".join(fields[2:])) == Rules():
            return " ".join([*fields[:2], str(rules), *places])
    return fen


def _is_seating_open(draft: Draft) -> bool:
    return "Players" not in draft.facts and "FEN" not in draft.facts


def _seating(second_and_third: list[str], rules: Rules | None) -> int:
    """A colour's first move starts in its home. What fits no seating fails in the replay."""
    homes = [_homes_left(text, rules) for text in second_and_third]
    second, third, *_ = homes + [[]] * 2
    if rules and rules.teams:
        if rules.teams == "pairs" and len(homes) < 2:
            raise SetupError('pairs are four players or six; add [Players "4"] or [Players "6"]')
        return 4 if rules.teams == "pairs" and Color.BLUE in third else 6
    # Camps that outgrow their corners share a hole with each neighbour, and seat at most three.
    if Color.YELLOW in second and _seats_six(rules):
        return 4 if Color.BLUE in third else 6
    if Color.GREEN in second and (Color.BLUE not in second or Color.PURPLE in third):
        return 3
    return 2


def _homes_left(text: str, rules: Rules | None) -> list[Color]:
    try:
        origin = Move.parse(text).origin
    except NotationError:
        return []
    return [color for color in Color if origin in board.home(color, rules)]


def _seats_six(rules: Rules | None) -> bool:
    return set(board.home("red", rules)).isdisjoint(board.home("yellow", rules))


def chess_result_reason(text: str) -> str:
    """What to tell someone who wrote `1-0`."""
    return f"{brief(text)} is a chess result; write the winning colour, or * if there is none"


def _winner(game: Game, text: str, place: Place) -> Color | None:
    text = text.strip()
    if text == "*":
        return None
    if CHESS_RESULT.fullmatch(text):
        raise FaultError(chess_result_reason(text), place)
    try:
        winner = Color(text)
    except SetupError:
        reason = f"the result is the winning colour or *, not {brief(text)}"
        raise FaultError(reason, place) from None
    if winner not in game.start.colors:
        raise FaultError(f"the result is {winner}, but {winner} is not in this game", place)
    return winner


def _terminate(
    game: Game, text: str, place: Place, winner: Color | None, conceder: tuple[str, Place] | None
) -> None:
    termination = text.strip().lower()
    if termination not in _TERMINATIONS:
        known = ", ".join(_TERMINATIONS)
        raise FaultError(f"{brief(text)} is not a termination; they are {known}", place)
    if termination in _CONCESSIONS and not game.is_over:
        if len(teams_of(game.start)) == 2 and winner is None:
            reason = f"a {termination} between two {_sides(game)} needs a winner as result"
            raise FaultError(reason, place)
        how: Concession = "forfeit" if termination == "forfeit" else "resignation"
        with _at(conceder[1] if conceder else place):
            _concede(game, how, winner, Color(conceder[0]) if conceder else None)
    elif termination == "adjudication" and game.truncated:
        reason = 'an adjudication needs [AtLimit "score"] in format 2, or "at_limit": "score"'
        raise FaultError(reason, place)
    elif termination != game.termination:
        raise FaultError(f"the termination is {termination}, but {_state(game)}", place)


def _concede(game: Game, how: Concession, winner: Color | None, color: Color | None) -> None:
    """A team's winner depends on the turn, and so on passes that may have been left out."""
    later, passes = game.copy(), 0
    while game.start.rules.teams and later.is_auto_pass:
        concede_as_recorded(trial := later.copy(), how, winner, color)
        if trial.winner == winner:
            break
        later.play(Move.PASS)
        passes += 1
    play_all(game, ["pass"] * passes, {})
    concede_as_recorded(game, how, winner, color)


def _sides(game: Game) -> str:
    return "teams" if game.start.rules.teams else "players"


def _state(game: Game) -> str:
    if game.winner and game.start.rules.teams:
        return f"{game_status(game)}, and the colour that stands for that team is {game.winner}"
    match game.termination:
        case "finished":
            return f"{game.winner} has won on the board"
        case "truncated":
            return f"the game was truncated at its limit of {game.max_plies} plies"
        case "adjudication":
            return f"{game.winner} has won by score at the limit of {game.max_plies} plies"
        case None:
            return (
                "nobody has won on the board and no ply limit is reached; moves are missing, "
                "or the termination should be resignation or forfeit"
            )
        case _ if game.winner:
            return f"{game.conceded_by} has conceded"
        case concession:
            return f"a {concession} has a winner only between two {_sides(game)}"
