"""Choosing the format, and moving games between it and paths, files and strings."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

from sternhalma._errors import RecordError, SetupError, SternhalmaError
from sternhalma._files import compressing, replacing
from sternhalma._game import Game
from sternhalma._native import Position, brief
from sternhalma.records import _checks as checks
from sternhalma.records._ccn_reader import read_ccn
from sternhalma.records._ccn_syntax import FEN_LINE, TAG_LINE, ccn_text, is_title
from sternhalma.records._checks import Poll
from sternhalma.records._jsonl import jsonl_text, read_jsonl
from sternhalma.records._lines import (
    Line,
    Unreadable,
    check_encoding,
    lines_of_file,
    lines_of_text,
)

Format: TypeAlias = Literal["ccn", "jsonl"]
File: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]
OnError: TypeAlias = Callable[[RecordError], object]

# The second form is a first game that was cut off before its colon, with another appended.
_JSON_OBJECT = re.compile(r'\s*+\{\s*+"\w++"\s*+:|\{["a-z]{0,8}+\{"format":')
_MAX_HEAD_LINES = 1_000


def read(
    source: File, *, encoding: str | None = None, on_error: OnError | None = None
) -> Iterator[Game]:
    """Stream the games of a path or an open file, replaying each move.

    The format and any compression follow from the content, and so do UTF-8, UTF-16 and UTF-32.
    A code page needs `encoding`, such as "cp1252". A list of FENs gives games without moves.

    The first problem raises `RecordError`. With `on_error`, each bad game's error goes to that
    function instead, and reading goes on with the next game.
    """
    if isinstance(source, str) and ("\n" in source or source.startswith('[Format "')):
        raise SetupError("read takes a path or an open file; for the text of a record, use loads")
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise SetupError(f"source must be a path or an open file, not {brief(source)}")
    if encoding is not None:
        check_encoding(encoding)
    return _games(_outcomes(_lines(source, encoding), format_of(source)), _handler(on_error))


def read_to_rewrite(path: Path, encoding: str | None, on_error: OnError | None) -> Iterator[Game]:
    """As `read`, for games that will replace their file. A title joins its game's comment."""
    if encoding is not None:
        check_encoding(encoding)
    return _games(_outcomes(_lines(path, encoding), format_of(path), keeps_titles=True), on_error)


def loads(text: str, *, on_error: OnError | None = None, poll: Poll | None = None) -> list[Game]:
    """The games in the text of a `.ccn` or `.jsonl` record. `on_error` is as for `read`.

    `poll` is called for each line, each game and each move that may be slow. Whatever it raises
    stops the reading, so it can limit the time that a record takes.
    """
    if not isinstance(text, str):
        raise SetupError(f"loads takes text, not {brief(text)}; read takes paths and binary files")
    if poll is not None and not callable(poll):
        raise SetupError(f"poll must be a function, not {brief(poll)}")
    lines = lines_of_text(text)
    outcomes = _outcomes(_polled(lines, poll), None, poll) if poll else _outcomes(lines, None)
    return list(_games(outcomes, _handler(on_error)))


def write(target: File, games: Game | Iterable[Game], *, format: Format | None = None) -> int:
    """Stream games to a path or an open file, and return how many there were.

    The format follows from the name: `.ccn` or `.jsonl`, and for a path also `.gz` after that.
    A path is replaced only once every game is written. An open file is `.ccn` by default.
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


def _handler(on_error: OnError | None) -> OnError | None:
    if on_error is not None and not callable(on_error):
        raise SetupError(
            f"on_error must be a function such as errors.append, not {brief(on_error)}"
        )
    return on_error


def _lines(source: File, encoding: str | None) -> Iterator[Line]:
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            yield from lines_of_file(file, encoding)
    else:
        yield from lines_of_file(source, encoding)


def _polled(lines: Iterator[Line], poll: Poll) -> Iterator[Line]:
    for line in lines:
        poll()
        yield line


def _games(outcomes: Iterator[Game | RecordError], on_error: OnError | None) -> Iterator[Game]:
    for outcome in outcomes:
        if isinstance(outcome, Game):
            yield outcome
        elif on_error is None:
            raise outcome
        else:
            on_error(outcome)


def _outcomes(
    lines: Iterator[Line],
    named: Format | None,
    poll: Poll = lambda: None,
    *,
    keeps_titles: bool = False,
) -> Iterator[Game | RecordError]:
    """Hand the lines to the reader that the first of them call for."""
    lines = dropwhile(lambda line: isinstance(line[1], str) and not line[1].strip(), lines)
    head: list[Line] = []
    for line in islice(lines, _MAX_HEAD_LINES):
        head.append(line)
        if isinstance(line[1], Unreadable) or not _is_heading(line[1]):
            break
    if not head:
        return
    first, last = (_start_of(line) for _, line in (head[0], head[-1]))
    if _JSON_OBJECT.match(first) or (named == "jsonl" and not TAG_LINE.match(first)):
        yield from read_jsonl(chain(head, lines), poll)
    elif named != "ccn" and FEN_LINE.match(last):
        yield from _read_fens(chain(head[-1:], lines))
    else:
        yield from read_ccn(chain(head, lines), poll, keeps_titles)


def _start_of(line: str | Unreadable) -> str:
    return line.start if isinstance(line, Unreadable) else line


def _texts(games: Game | Iterable[Game], format: str) -> Iterator[str]:
    if format not in ("ccn", "jsonl"):
        raise SetupError(f"format is 'ccn' or 'jsonl', not {brief(format)}")
    if not isinstance(games, Game | Iterable) or isinstance(games, str):
        raise SetupError(f"games must be a Game or an iterable of them, not {brief(games)}")
    each = [games] if isinstance(games, Game) else games
    return (_text(game, number, format) for number, game in enumerate(each, 1))


def _text(game: Game, number: int, format: str) -> str:
    # A copy holds still, whatever other threads play.
    game = Game.copy(game) if isinstance(game, Game) else game
    problem = checks.game_problem(game)
    if not problem:
        text = ccn_text(game) if format == "ccn" else jsonl_text(game)
        if len(text) <= checks.MAX_GAME:
            return f"\n{text}" if format == "ccn" and number > 1 else text
    raise SetupError(f"game {number} cannot be written: {problem or checks.GAME_TOO_LONG}")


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


# As in a perft suite, counts may follow a semicolon, and a comment a number sign.
_FEN = re.compile(r"[^;#]*+")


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
        elif (found := _FEN.match(line)) and (fen := found[0].strip()):
            count += 1
            try:
                outcome: Game | RecordError = Game(start=Position.from_fen(fen))
            except SternhalmaError as error:
                outcome = RecordError(str(error), count, number, line.index(fen) + 1)
            yield outcome
