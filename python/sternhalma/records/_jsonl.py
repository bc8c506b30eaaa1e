"""Reading and writing `.jsonl`: one JSON object a line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sternhalma._errors import RecordError
from sternhalma._game import Game
from sternhalma._native import brief
from sternhalma._values import Poll
from sternhalma._views import path_text
from sternhalma.records import _checks as checks
from sternhalma.records._checks import GAME_COMMENT, Draft, FaultError, Place
from sternhalma.records._lines import BAD_BYTE, Line, Unreadable, end_of, text_of

_FIELDS: dict[str, tuple[tuple[type, ...], str]] = {
    "format": ((int, str), "a whole number"),
    "fen": ((str,), "text"),
    "max_plies": ((int, str), "a whole number"),
    "at_limit": ((str,), "text"),
    "tags": ((dict,), "an object"),
    "comment": ((str,), "text"),
    "moves": ((list,), "a list"),
    "comments": ((dict, list), "an object"),
    "result": ((str,), "text"),
    "termination": ((str,), "text"),
    "conceded_by": ((str,), "text"),
}
_FACTS = {
    "fen": "FEN",
    "max_plies": "MaxPlies",
    "at_limit": checks.AT_LIMIT,
    "result": "Result",
    "termination": "Termination",
    "conceded_by": checks.CONCEDED_BY,
}
_OPENINGS = [f'{{"format": {version}, "fen": "' for version in range(1, checks.VERSION + 1)]
_PUNCTUATION = re.compile(r"[\s,:]*")
_STRING_OR_ODD_SPACE = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|[^\S ]')
# Other programs take these for line breaks, and JSON leaves them bare.
_BREAKS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


def jsonl_text(game: Game) -> str:
    """One game, ending in a line break."""
    history = game.history
    record = {
        "format": checks.version_for(game),
        "fen": game.start.fen(),
        "max_plies": game.max_plies,
        **({"at_limit": game.at_limit} if game.at_limit == "score" else {}),
        "tags": game.tags,
        **({"comment": game.comment} if game.comment else {}),
        "moves": [path_text(ply.path) for ply in history],
        "comments": {index: ply.comment for index, ply in enumerate(history) if ply.comment},
        "result": game.winner or "*",
        "termination": game.termination,
        **({"conceded_by": color} if (color := checks.conceder(game)) else {}),
    }
    line = json.dumps(record, ensure_ascii=False)
    return (line if line.isascii() else line.translate(_BREAKS)) + "\n"


def read_jsonl(lines: Iterable[Line], poll: Poll) -> Iterator[Game | RecordError]:
    """Each game, or in its place its first problem."""
    for game, (number, offset, text) in enumerate(_objects(lines), 1):
        if isinstance(text, Unreadable):
            yield RecordError(text.reason, game, number, text.column)
            continue
        try:
            outcome: Game | RecordError = _game(_parse(text), poll)
        except json.JSONDecodeError as error:
            reason = f"the line is not one whole JSON object: {error.msg.removesuffix(' at')}"
            outcome = RecordError(reason, game, number, offset + error.pos + 1)
        except FaultError as fault:
            column = offset + _offset(_with_plain_spaces(text), fault.place) + 1
            outcome = fault.as_error(game, number, column)
        yield outcome


def _objects(lines: Iterable[Line]) -> Iterator[tuple[int, int, str | Unreadable]]:
    """The line, offset and text of each game. One appended to a cut file begins inside a line."""
    for number, line in lines:
        text = text_of(line)
        offset = max(map(text.rfind, _OPENINGS)) if text.startswith("{") else 0
        if isinstance(line, Unreadable):
            yield number, 0, line
            if offset >= line.column and not BAD_BYTE.search(text, offset):
                yield number, offset, text[offset:]
        elif offset > 0:
            yield number, 0, text[:offset]
            yield number, offset, text[offset:]
        elif text.strip():
            yield number, 0, text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise FaultError(f"the key {brief(key)} appears twice in one object", ())
        found[key] = value
    return found


def _constant(name: str) -> float | None:
    """Data frames write NaN for a missing value."""
    return None if name == "NaN" else float(name)


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_repeats, parse_constant=_constant, strict=False
)


def _with_plain_spaces(line: str) -> str:
    """JSON knows no non-breaking space between values. Offsets stay as they are."""
    if line.isascii() or len(line) > checks.MAX_TEXT:
        return line
    return _STRING_OR_ODD_SPACE.sub(lambda found: found[1] or " ", line)


def _parse(line: str) -> dict[str, Any]:
    if not line.lstrip().startswith("{"):
        reason = "a .jsonl record has one JSON object a line, with no array or other text around"
        raise FaultError(f"{brief(line.strip())} is not a game: {reason}", ())
    try:
        return dict(_DECODER.decode(_with_plain_spaces(line)))
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise FaultError("the line holds a value too deep or too long to be a game", ()) from None


def _game(record: dict[str, Any], poll: Poll) -> Game:
    fields = _fields(record)
    draft = Draft(moves=fields["moves"])
    for key, name in _FACTS.items():
        if key in fields:
            draft.facts[name] = str(fields[key]), (key,)
    draft.tags = _present(fields.get("tags", {}))
    if len(draft.tags) > checks.MAX_TAGS:
        raise FaultError(checks.TOO_MANY_TAGS, ("tags",))
    for name, value in draft.tags.items():
        if problem := checks.tag_problem(name, value):
            raise FaultError(problem, ("tags", name))
    if len(draft.moves) > checks.MAX_RECORD_PLIES:
        raise FaultError(checks.TOO_MANY_PLIES, ("moves",))
    for index, move in enumerate(draft.moves):
        if not isinstance(move, str):
            raise FaultError(f'a move is text such as "c2-e8", not {brief(move)}', ("moves", index))
    for index, comment, place in _comments(fields):
        if problem := checks.text_problem("the comment", comment):
            raise FaultError(problem, place)
        draft.comments[index] = comment
    game = checks.replay(draft, checks.start_of(draft), poll)
    checks.settle(game, draft)
    return game


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    """The fields by their proper names, with types checked."""
    fields = _present(_without_repeats([(key.lower(), value) for key, value in record.items()]))
    for key, value in fields.items():
        # Data frames turn a column of whole numbers with gaps into floats.
        if isinstance(value, float) and value.is_integer():
            fields[key] = int(value)
    if "format" in fields:
        checks.check_version(str(fields["format"]), ("format",))
    for key, value in fields.items():
        if key not in _FIELDS:
            reason = f"{brief(key)} is not a field of a game; keep your own facts in tags"
            raise FaultError(reason, (key,))
        types, described = _FIELDS[key]
        if type(value) not in types:
            raise FaultError(f"{key} must be {described}, not {brief(value)}", (key,))
    if "moves" not in fields:
        raise FaultError("the game has no list of moves", ())
    return fields


def _present(values: dict[str, Any]) -> dict[str, Any]:
    """Data frames give every row the keys of all rows, with null where it has no value."""
    return {key: value for key, value in values.items() if value is not None}


def _comments(fields: dict[str, Any]) -> Iterator[tuple[int, Any, Place]]:
    yield GAME_COMMENT, fields.get("comment", ""), ("comment",)
    comments, plies = fields.get("comments", {}), len(fields["moves"])
    for key, comment in comments.items() if isinstance(comments, dict) else enumerate(comments):
        if comment is None:
            continue
        if not re.fullmatch(r"0|[1-9][0-9]{0,8}", str(key)) or int(key) >= plies:
            reason = f"{brief(key)} is not the index of a move; the {plies} moves count from 0"
            raise FaultError(reason, ("comments", key))
        yield int(key), comment, ("comments", key)


def _offset(line: str, place: Place) -> int:
    """Where a value starts in a line of valid JSON. The parser does not keep that."""
    offset = len(line) - len(line.lstrip())
    for depth, wanted in enumerate(place):
        is_object, index = line[offset] == "{", 0
        offset = end_of(_PUNCTUATION, line, offset + 1)
        while True:
            key: str | int = index
            if is_object:
                name, end = _DECODER.raw_decode(line, offset)
                key, offset = name if depth else name.lower(), end_of(_PUNCTUATION, line, end)
            if key == wanted:
                break
            _, end = _DECODER.raw_decode(line, offset)
            offset, index = end_of(_PUNCTUATION, line, end), index + 1
    return offset
