"""The syntax of `.ccn`: its tokens, what to say about other words, and how a game is written."""

import re
from collections.abc import Iterable, Iterator

from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import Position, brief
from sternhalma._values import Color
from sternhalma._views import path_text
from sternhalma.records import _checks as checks
from sternhalma.records._checks import RESERVED, TAG_NAME

# Quantifiers are possessive and bounded, so that no line makes a pattern backtrack far.
# Before Python 3.11.5, a possessive group keeps the text of a round that fails halfway. A last
# alternative that always fails makes it give that text back.
_FAIL = "|(?!)"
# A hole is matched loosely, which leaves it to the move parser to say what is wrong with it.
_HOLE = r"[a-zA-Z]?[0-9]{1,3}+(?![0-9])"
_SEPARATOR = r"(?:->|[-–:xX>→])"
_JOIN = rf"\s*+{_SEPARATOR}\s*+"
_PATH = rf"{_HOLE}(?:{_JOIN}{_HOLE}{_FAIL})++"
_END = r"(?![^\s,{\[*\x1a])"
_CURLY = rf"(?:[^“”\\\[]++|\\.|\[(?!\s*+{TAG_NAME}\s*+„){_FAIL})*+"
_QUOTED = rf'"(?P<value>(?:[^"\\]++|\\.{_FAIL})*+)"|[“„”](?P<curly>{_CURLY})[”“]'
_TAG = rf"\[\s*+(?P<name>{TAG_NAME})\s*+(?:{_QUOTED})\s*+\]"
# A run of moves and numbers in their usual spelling is one token, which makes reading fast.
_PLAIN = r"(?:[0-9]{1,9}+\. |)[a-q][0-9]++-[-a-q0-9]++(?<=[0-9])(?: (?=[a-q0-9{])|$)"
_RUN = rf"(?:{_PLAIN}{_FAIL}){{1,100}}+"
_RESULT = rf"\*|(?ai:{'|'.join(Color)})"
# Junk stops short of a result or a tag, as where a game was appended to a file that was cut off.
_FORMAT = r'\[Format "[0-9]{1,9}"\]'
_BAD_TAG = rf"\[(?:(?!\[{TAG_NAME}\s*+\")[^\]]{_FAIL})*+\]?"
# A tag whose opening bracket is lost. A reserved name shows it even if more is lost.
_VALUE = r'["“„][^"”“]{0,1000}+["”“]'
_UNOPENED_TAG = (
    rf'(?:(?!{_FORMAT})[^\s{{"“„]{_FAIL}){{0,50}}+\s{{0,9}}+{_VALUE}\s{{0,9}}+\]'
    rf"|[(<]?(?i:{'|'.join(RESERVED)})\b"
    rf"(?:\s{{0,9}}+{_VALUE}[)>]?(?=\s*+(?:$|\[))|[^\[\]{{]{{0,1000}}+\])"
)
_BAD_WORD = rf"[^\s,{{](?:(?!{_FORMAT}|\*\s*+$)[^\s,{{]{_FAIL})*+"

TOKEN = re.compile(
    r"[\s,\x1a\ufeff]*+(?:"
    rf"(?P<run>{_RUN})"
    rf"|(?P<move>{_PATH}{_END}|(?i:pass){_END}|(?:1/2|½){_JOIN}(?:1/2|½))"
    r"|(?P<number>(?P<count>[0-9]{1,9}+) ?(?:\.?\)|[.…]++))"
    r"|(?P<comment>\{(?:(?P<simple>[^{}\\]*+)\})?)"
    rf"|(?P<tag>{_TAG})"
    rf"|(?P<result>\*{_END}|(?ai:{'|'.join(Color)})(?=[\s,]*+(?:$|[{{\[0-9\x1a])))"
    rf"|(?P<junk>{_BAD_TAG}|(?P<unopened>{_UNOPENED_TAG})|{_BAD_WORD})"
    r"|$)"
)
# Lines in the usual spelling are matched many at a time. They mean what their tokens would.
PLAIN_TAG = re.compile(rf'(\[({TAG_NAME}) "([^"\\\n]*+)"\])\n')
TAG_LINES = re.compile(rf'(?:\[{TAG_NAME} "[^"\\\n]*+"\]\n{_FAIL}){{1,100}}+')
# The move before the result is held to the stricter spelling, as it is among tokens.
_LAST_MOVE = r"(?:[0-9]{1,9}+\. |)[a-q][0-9]{1,2}+(?:-[a-q][0-9]{1,2}+){1,100} "
_LAST_LINE = rf"(?:{_RUN})?(?:{_LAST_MOVE})?(?=(?P<result>{_RESULT})\n)"
MOVE_LINES = re.compile(
    rf"(?P<run>(?:{_RUN}\n{_FAIL}){{0,100}}+(?:{_LAST_LINE})?)(?(result).++\n)", re.MULTILINE
)
FORMAT = re.compile(_FORMAT)
FORMAT_AT_END = re.compile(rf"{_FORMAT}\s*+$")
RESULT_AT_END = re.compile(rf"[\s\[](?:{_RESULT})\s*+$")
JSON_KEY = re.compile(r'\s*+"(?:format|fen|moves)":')
TAG_LINE = re.compile(rf"\s*+{_TAG}")
UNOPENED_TAG = re.compile(_UNOPENED_TAG)
# Six rows tell a FEN from a date.
FEN_LINE = re.compile(r"\s*+(?:[0-9RYGBPO]++/){6}", re.IGNORECASE)

_NAME = r"[a-zA-Z][0-9]{1,2}+"
_NUMBER = r"[0-9]++\s?[.)]++\s*+"
_OPENS_WITH_MOVE = re.compile(rf"[\s,]*+(?:(?:{_NUMBER})?{_NAME}{_JOIN}{_HOLE}|{_NUMBER}{_PATH})")
_NAMED_MOVE = re.compile(rf"\b{_NAME}(?:{_JOIN}{_NAME}{_FAIL})++")
_ANY_HOLE = re.compile(rf"\b{_NAME}")
_TAG_OPENING = re.compile(r"\[\s*+[^\W\d]{2}")
_COMMENT = re.compile(r"\{[^}]*+\}?")
# The text up to the next brace that is not escaped, or up to the end of the line.
TO_BRACE = re.compile(r"(?:[^{}\\]++|\\.?)*+")
TO_CLOSING_BRACE = re.compile(r"(?:[^}\\]++|\\.?)*+")
_UNESCAPED = {"n": "\n", "r": "\r"}
_ESCAPE = {'"': re.compile(r'\\([\\"nr])'), "}": re.compile(r"\\([\\}nr])")}
_WIDTH = 79
_ESCAPED = {
    closer: str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", closer: f"\\{closer}"})
    for closer in '"}'
}


def unescape(text: str, closer: str) -> str:
    """Undo the escapes of a tag value or a comment. Any other backslash is itself."""
    if "\\" not in text:
        return text
    return _ESCAPE[closer].sub(lambda escape: _UNESCAPED.get(escape[1], escape[1]), text)


def is_title(line: str) -> bool:
    """Whether a line between games is prose. What may be a damaged game is not."""
    start = line[:1000].strip()
    if start.startswith(("[", "{")) or '"]' in start or _OPENS_WITH_MOVE.match(start):
        return False
    if UNOPENED_TAG.match(start) or FEN_LINE.match(start):
        return False
    moves = len(_NAMED_MOVE.findall(start))
    if moves > 1 or (moves and start.endswith("*")):
        return False
    if start.split()[-1] == "*" and start[0] not in "*#" and names_a_hole(start):
        return False
    kinds = [token.lastgroup for token in TOKEN.finditer(_COMMENT.sub("{", start))]
    if [kind for kind in kinds if kind != "number"][:2] == ["move", "move"]:
        return False
    if kinds[0] == "move" and start.endswith("*"):
        return False
    return "junk" in kinds or not {"run", "move", "number"}.intersection(kinds)


def looks_like_a_tag(word: str, opens_line: bool) -> bool:
    """Whether junk with a bracket or a quote is a damaged tag, and not a slip among moves."""
    if '"' in word or UNOPENED_TAG.match(word):
        return True
    return opens_line and bool(_TAG_OPENING.match(word))


def has_moves_after_tags(line: str) -> bool:
    """Whether a line that cannot be scanned goes on from its tags to moves or a result."""
    _, has_tag, rest = line.rpartition('"]')
    return bool(has_tag and (names_a_hole(rest) or RESULT_AT_END.search(rest[-20:])))


def names_a_hole(title: str) -> bool:
    """Whether a title could be a mistyped move after all."""
    return bool(_ANY_HOLE.search(title))


def junk_reason(word: str) -> str:
    """What is wrong with a word that is no token, as far as one can tell."""
    text = brief(word)
    if re.match(r"\[\s*+(\{|$)", word):
        return "this looks like a JSON array; a .jsonl record has one game a line, with no brackets"
    if word.startswith("[") or word.endswith("]") or UNOPENED_TAG.match(word):
        return f'{text} is not a tag: write [Name "value"] on one line, and \\" for a quote in it'
    if FEN_LINE.match(word):
        return 'a FEN goes in a tag, [FEN "..."], or in a file of FENs alone, such as book.epd'
    if word.startswith("("):
        return f"{text}: records hold no variations; put remarks in braces, {{like this}}"
    if word[0] in ";%#$" or word[-1] in ";!?+#":
        return (
            f"{text} is not a move: put remarks in braces, {{like this}}, and spaces between moves"
        )
    if word.endswith("}"):
        return f"{text} closes a comment that is not open; write \\}} for a brace inside one"
    if checks.CHESS_RESULT.match(word) and len(word) < 9:
        return checks.chess_result_reason(word)
    if word.isdigit():
        return f"{text} is not a move: a move number ends with a dot, and holes are joined by '-'"
    if re.match(_SEPARATOR, word) or re.search(rf"{_SEPARATOR}$", word[-2:]):
        return f"{text} is not a whole move: write all of a move on one line, such as q1-o3-m7"
    return f"{text} is not a move: write holes joined by '-', such as c2-e8, or pass"


def ccn_text(game: Game) -> str:
    """One game, ending in a line break."""
    escapes = _ESCAPED['"']
    tags = [f'[{name} "{value.translate(escapes)}"]' for name, value in _tags(game)]
    return "\n".join([*tags, "", *_wrapped(_words(game)), ""])


def _tags(game: Game) -> Iterator[tuple[str, str]]:
    start = game.start
    yield "Format", str(checks.version_for(game))
    yield "Players", str(len(start.colors))
    if rules := str(start.rules):
        yield "Rules", rules
    if not _is_usual(start):
        yield "FEN", start.fen()
    if game.max_plies:
        yield "MaxPlies", str(game.max_plies)
    if game.at_limit == "score":
        yield checks.AT_LIMIT, game.at_limit
    yield from game.tags.items()
    yield "Result", game.winner or "*"
    if game.termination and game.termination != "finished":
        yield "Termination", game.termination
    if color := checks.conceder(game):
        yield checks.CONCEDED_BY, color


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
    return "{" + text.translate(_ESCAPED["}"]) + "}"


def _wrapped(words: Iterable[str]) -> Iterator[str]:
    line = ""
    for word in words:
        if line and len(line) + len(word) >= _WIDTH:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
    yield line
