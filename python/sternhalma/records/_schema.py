"""What both formats may hold. Writers check it too, so that whatever is written can be read."""

import re

from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import brief
from sternhalma._values import Color

VERSION = 2
CONCEDED_BY = "ConcededBy"
"""The tag that format 2 adds. In format 1 it is a tag like any other."""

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

_TAG_NAME = re.compile(TAG_NAME)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def conceder(game: Game) -> Color | None:
    """Who conceded, if a record has to say so. Among one or two players, the result tells."""
    return game.conceded_by if len(game.start.colors) > 2 else None


def version_for(game: Game) -> int:
    """The oldest format that holds the game, so that as many releases as possible read it."""
    return 2 if conceder(game) else 1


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


def game_problem(game: object) -> str | None:
    """Why a record cannot hold this game, if it cannot."""
    if not isinstance(game, Game):
        return f"{brief(game)} is not a Game"
    history = game.history
    if len(history) > MAX_RECORD_PLIES:
        return TOO_MANY_PLIES
    if len(game.tags) > MAX_TAGS:
        return TOO_MANY_TAGS
    if CONCEDED_BY in game.tags and conceder(game):
        return f"the tag {CONCEDED_BY!r} is reserved in a game that one of three or more conceded"
    problems = [tag_problem(name, value) for name, value in game.tags.items()]
    problems.append(text_problem("the game's comment", game.comment))
    problems += [
        text_problem(f"the comment on ply {number}", ply.comment)
        for number, ply in enumerate(history, 1)
        if ply.comment
    ]
    return next(filter(None, problems), None)
