"""Writing `.ccn`."""

from collections.abc import Iterable, Iterator

from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import Position
from sternhalma._views import path_text
from sternhalma.records import _schema as schema

_WIDTH = 79
_ESCAPES = {
    closer: str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", closer: f"\\{closer}"})
    for closer in '"}'
}


def ccn_text(game: Game) -> str:
    """One game, ending in a line break."""
    escapes = _ESCAPES['"']
    tags = [f'[{name} "{value.translate(escapes)}"]' for name, value in _tags(game)]
    return "\n".join([*tags, "", *_wrapped(_words(game)), ""])


def _tags(game: Game) -> Iterator[tuple[str, str]]:
    start = game.start
    yield "Format", str(schema.version_for(game))
    yield "Players", str(len(start.colors))
    if rules := str(start.rules):
        yield "Rules", rules
    if not _is_usual(start):
        yield "FEN", start.fen()
    if game.max_plies:
        yield "MaxPlies", str(game.max_plies)
    yield from game.tags.items()
    yield "Result", game.winner or "*"
    if game.termination and game.termination != "finished":
        yield "Termination", game.termination
    if color := schema.conceder(game):
        yield schema.CONCEDED_BY, color


def _is_usual(start: Position) -> bool:
    """Whether the tags `Players` and `Rules` alone give this start."""
    try:
        return start == Position.start(len(start.colors), start.rules)
    except SetupError:
        return False


def _words(game: Game) -> Iterator[str]:
    """What must not be broken across lines: a move with its number, or a comment."""
    players = len(game.start.colors)
    if game.comment:
        yield _comment(game.comment)
    for index, ply in enumerate(game.history):
        move = path_text(ply.path)
        yield move if index % players else f"{index // players + 1}. {move}"
        if ply.comment:
            yield _comment(ply.comment)
    yield game.winner or "*"


def _comment(text: str) -> str:
    return "{" + text.translate(_ESCAPES["}"]) + "}"


def _wrapped(words: Iterable[str]) -> Iterator[str]:
    line = ""
    for word in words:
        if line and len(line) + len(word) >= _WIDTH:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
    yield line
