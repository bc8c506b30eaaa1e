"""Choosing the format, and moving games between it and paths, files and strings."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeAlias

from sternhalma._errors import RecordError, SetupError, SternhalmaError
from sternhalma._files import compressing, replacing
from sternhalma._game import Game
from sternhalma._native import Position, brief
from sternhalma._values import Poll
from sternhalma.records import _checks as checks
from sternhalma.records import _lines
from sternhalma.records._ccn_reader import read_ccn
from sternhalma.records._ccn_syntax import FEN_LINE, TAG_LINE, ccn_text, is_title
from sternhalma.records._jsonl import jsonl_text, read_jsonl
from sternhalma.records._lines import Block, File, Line, Lines, Unreadable, text_of

Format: TypeAlias = Literal["ccn", "jsonl"]
OnError: TypeAlias = Callable[[RecordError], object]

# The second form is a first game that was cut off before its colon, with another appended.
_JSON_OBJECT = re.compile(r'\s*+\{\s*+"\w++"\s*+:|\{["a-z]{0,8}+\{"format":')
# As in a perft suite, counts may follow a FEN after a semicolon, and a comment after a number sign.
_REMARK = re.compile("[;#]")
_MAX_HEAD_LINES = 1_000


def read(
    source: File,
    *,
    encoding: str | None = None,
    on_error: OnError | None = None,
    keep_titles: bool = False,
) -> Iterator[Game]:
    """Stream the games of a path or an open file, replaying each move.

    The format and any compression follow from the content, and so do UTF-8, UTF-16 and UTF-32.
    A code page needs `encoding`, such as "cp1252". A list of FENs gives games without moves.
    With `keep_titles`, prose above a `.ccn` game joins its comment, and so survives a rewrite.

    The first problem raises `RecordError`. With `on_error`, each bad game's error goes to that
    function instead, and reading goes on with the next game. A bad game hides the next only if
    nothing stands between their moves, or if they share a line that is undecodable or too long.
    """
    if isinstance(source, str) and ("\n" in source or source.startswith('[Format "')):
        raise SetupError("read takes a path or an open file; for the text of a record, use loads")
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise SetupError(f"source must be a path or an open file, not {brief(source)}")
    _check_function("on_error", on_error, " such as errors.append")
    blocks = _lines.blocks_of_file(source, _lines.checked_encoding(encoding))
    return _games(_outcomes(blocks, format_of(source), lambda: None, keep_titles), on_error)


def loads(text: str, *, on_error: OnError | None = None, poll: Poll | None = None) -> list[Game]:
    """The games in the text of a `.ccn` or `.jsonl` record. `on_error` is as for `read`.

    `poll` is called between lines, between games and before each move that may be slow. Whatever
    it raises stops the reading, so it can limit the time that a record takes.

    >>> import sternhalma as sh
    >>> sh.records.loads('[Red "Ada"] 1. c2-e8 o3-m9 *')
    [<Game at ply 2: red to move>]
    """
    if not isinstance(text, str):
        raise SetupError(f"loads takes text, not {brief(text)}; read takes paths and binary files")
    _check_function("poll", poll)
    _check_function("on_error", on_error, " such as errors.append")
    outcomes = _outcomes(
        _lines.blocks_of_text(text), None, poll or (lambda: None), keep_titles=False
    )
    return list(_games(outcomes, on_error))


def write(target: File, games: Game | Iterable[Game], *, format: Format | None = None) -> int:
    """Stream games to a path or an open file, and return how many there were.

    The format follows from the name: `.ccn` or `.jsonl`, and for a path also `.gz` after that.
    A path is replaced only once every game is written. An open file is `.ccn` by default.

    A game that could not be read back raises `SetupError`: one with a reserved or malformed tag
    name, a tag value or comment that is not text, a lone surrogate, or anything past the limits.
    """
    format = format or format_of(target)
    if not isinstance(target, str | os.PathLike):
        if not hasattr(target, "write"):
            raise SetupError(f"target must be a path or an open file, not {brief(target)}")
        return _write_all(target, _texts(games, format or "ccn"))
    if format is None:
        raise SetupError(
            f"the name {brief(Path(target).name)} does not say which format to write; "
            "end it in .ccn, .jsonl, .ccn.gz or .jsonl.gz"
        )
    texts = _texts(games, format)
    with replacing(target) as file:
        if Path(target).suffix.lower() != ".gz":
            return _write_all(file, texts)
        with compressing(file) as packed:
            return _write_all(packed, texts)


def dumps(games: Game | Iterable[Game], *, format: Format = "ccn") -> str:
    """The text of a record that holds the games."""
    return "".join(_texts(games, format))


def format_of(file: object) -> Format | None:
    """The format that the name of a path or an open file promises."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    if not isinstance(name, str | os.PathLike):
        return None
    plain = os.fsdecode(name).lower().removesuffix(".gz")
    return "ccn" if plain.endswith(".ccn") else "jsonl" if plain.endswith(".jsonl") else None


def _check_function(name: str, value: object, example: str = "") -> None:
    if value is not None and not callable(value):
        raise SetupError(f"{name} must be a function{example}, not {brief(value)}")


def _games(outcomes: Iterator[Game | RecordError], on_error: OnError | None) -> Iterator[Game]:
    for outcome in outcomes:
        if isinstance(outcome, Game):
            yield outcome
        elif on_error is None:
            raise outcome
        else:
            on_error(outcome)


def _outcomes(
    blocks: Iterator[Block], named: Format | None, poll: Poll, keep_titles: bool
) -> Iterator[Game | RecordError]:
    """Hand the lines to the reader that the first of them call for."""
    lines, head = Lines(blocks, poll), []
    lines.skip_blank()
    for _, line in islice(lines.ahead(), _MAX_HEAD_LINES):
        head.append(text_of(line))
        if isinstance(line, Unreadable) or not _is_heading(line):
            break
    if not head:
        return
    if _JSON_OBJECT.match(head[0]) or (named == "jsonl" and not TAG_LINE.match(head[0])):
        yield from read_jsonl(lines, poll)
    elif named != "ccn" and FEN_LINE.match(head[-1]):
        yield from _read_fens(islice(lines, len(head) - 1, None))
    else:
        yield from read_ccn(lines, poll, keep_titles)


def _is_heading(line: str) -> bool:
    """Whether a line may stand above the first FEN. One with a slash could be a damaged FEN."""
    start = line.lstrip()
    return start[:1] in ("", "#", ";") or ("/" not in start and is_title(start))


def _read_fens(lines: Iterable[Line]) -> Iterator[Game | RecordError]:
    """Each game, or in its place its problem."""
    count = 0
    for number, line in lines:
        if isinstance(line, Unreadable):
            count += 1
            yield RecordError(line.reason, count, number, line.column)
        elif fen := _REMARK.split(line, maxsplit=1)[0].strip():
            count += 1
            try:
                outcome: Game | RecordError = Game(start=Position.from_fen(fen))
            except SternhalmaError as error:
                outcome = RecordError(str(error), count, number, line.index(fen) + 1)
            yield outcome


def _texts(games: Game | Iterable[Game], format: str) -> Iterator[str]:
    if format not in ("ccn", "jsonl"):
        raise SetupError(f"format is 'ccn' or 'jsonl', not {brief(format)}")
    if not isinstance(games, Game | Iterable) or isinstance(games, str):
        raise SetupError(f"games must be a Game or an iterable of them, not {brief(games)}")
    each = [games] if isinstance(games, Game) else games
    return (_text(game, number, format) for number, game in enumerate(each, 1))


def _text(game: Game, number: int, format: str) -> str:
    # Another thread may be playing the game.
    game = Game.copy(game) if isinstance(game, Game) else game
    problem = _problem(game)
    if not problem:
        text = ccn_text(game) if format == "ccn" else jsonl_text(game)
        if len(text) <= checks.MAX_GAME:
            return f"\n{text}" if format == "ccn" and number > 1 else text
    raise SetupError(f"game {number} cannot be written: {problem or checks.GAME_TOO_LONG}")


def _problem(game: object) -> str | None:
    """Why a record cannot hold this game, if it cannot."""
    if not isinstance(game, Game):
        return f"{brief(game)} is not a Game"
    history = game.history
    if len(history) > checks.MAX_RECORD_PLIES:
        return checks.TOO_MANY_PLIES
    if len(game.tags) > checks.MAX_TAGS:
        return checks.TOO_MANY_TAGS
    for name in game.tags if checks.version_for(game) > 1 else ():
        if name == checks.CONCEDED_BY or str(name).lower() == "atlimit":
            return (
                f"the tag {name!r} is reserved in a game that is scored at its limit, "
                "or that one of three or more conceded"
            )
    problems = [checks.tag_problem(name, value) for name, value in game.tags.items()]
    problems.append(checks.text_problem("the game's comment", game.comment))
    problems += [
        checks.text_problem(f"the comment on ply {number}", ply.comment)
        for number, ply in enumerate(history, 1)
        if ply.comment
    ]
    return next(filter(None, problems), None)


def _write_all(file: Any, texts: Iterable[str]) -> int:
    # Wrappers such as temporary files belong to no class that tells text from binary.
    try:
        file.write("")
        is_binary = False
    except TypeError:
        is_binary = True
    count = 0
    for text in texts:
        file.write(text.encode() if is_binary else text)
        count += 1
    return count
