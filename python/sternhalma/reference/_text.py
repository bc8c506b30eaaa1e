"""Arguments and notation for the reference rules: holes, moves, FEN and the words of a refusal."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from itertools import groupby, islice
from operator import index
from string import ascii_lowercase
from typing import SupportsIndex

from sternhalma._errors import IllegalMoveError, NotationError, SetupError
from sternhalma._native import Move, Ply, brief
from sternhalma._values import Color, MoveLike, Rules
from sternhalma.reference._board import HOLES, ROWS, SEATINGS

Path = tuple[int, ...]

NAMES = [f"{ascii_lowercase[r]}{n + 1}" for r, row in enumerate(ROWS) for n in range(len(row))]
_SPELLINGS = {spelling: hole for hole in HOLES for spelling in (NAMES[hole], str(hole))}
_LETTERS = {color: color[0].upper() for color in Color}
_COLORS = {letter: color for color, letter in _LETTERS.items()}

_REASONS = {
    "game_over": "the game is over",
    "pass_not_forced": "only a colour with no move may pass",
    "no_piece": "there is no piece to move",
    "not_your_piece": "the piece is not the mover's",
    "off_board": "it lands off the board",
    "revisit": "it lands on a hole that the move has already touched",
    "occupied": "it lands on a taken hole",
    "step_in_chain": "a step cannot be part of a chain",
    "not_a_jump": "it is not on a line, or is the wrong length for a jump",
    "unreachable": "no step or chain of jumps joins the two holes",
    "no_support": "there is no piece to jump over",
    "obstructed": "a second piece is in the way",
    "target_lock": "target_lock keeps a piece in its target",
    "no_foreign_stops": "no_foreign_stops forbids ending in that corner",
    "finish_chains": "finish_chains forbids stopping while a jump is left",
}


def refusal(path: Path, reason: str, segment: int | None = None) -> IllegalMoveError:
    """The error that refuses `path`."""
    move = "-".join(NAMES[hole] for hole in path) or "pass"
    place = ""
    if segment is not None and len(path) > 2:
        place = f" at {NAMES[path[segment]]}-{NAMES[path[segment + 1]]}"
    return IllegalMoveError(f"{move} is illegal{place}: {_REASONS[reason]}", reason, segment)


def _whole_number(value: object) -> int | None:
    if isinstance(value, SupportsIndex) and not isinstance(value, bool):
        with suppress(TypeError):  # NumPy arrays have the method, and refuse it
            return index(value)
    return None


def _items(value: object) -> Iterator[object] | None:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        with suppress(TypeError):
            return iter(value)
    return None


def read_count(name: str, value: object, low: int, high: int) -> int:
    """A whole-number setting within its limits."""
    number = _whole_number(value)
    if number is None or not low <= number <= high:
        raise SetupError(f"{name} must be a whole number from {low} to {high}")
    return number


def read_seating(players: object) -> tuple[Color, ...]:
    """The colours that a number of players take."""
    number = _whole_number(players)
    if number is None or number not in SEATINGS:
        raise SetupError(f"players must be 2, 3, 4 or 6, not {brief(players)}")
    return SEATINGS[number]


def read_hole(value: object) -> int:
    """A hole's number, from its number or its name."""
    if isinstance(value, str):
        hole = _SPELLINGS.get(re.sub("(?<![0-9])0+(?=[0-9])", "", value.strip().lower()))
    else:
        hole = _whole_number(value)
    if hole is None or hole not in HOLES:
        raise NotationError(f"{brief(value)} is not a hole; holes are a1 to q1, or 0 to 120")
    return hole


def read_move(move: MoveLike) -> Path:
    """The holes that a move names: none for the pass, else two or more."""
    holes: Iterable[object] | None
    if isinstance(move, Move):
        holes = () if move == Move.PASS else (move.origin, move.destination)
    elif isinstance(move, Ply):
        holes = move.path
    elif isinstance(move, str):
        text = move.strip().lower()
        holes = () if text == "pass" else re.split("->|[-\N{EN DASH}:x>→]", text)
    else:
        holes = None if isinstance(move, Set) else _items(move)
    if holes is None:
        raise NotationError(
            f"{brief(move)} is not a move; give a Move, text or a sequence of holes"
        )
    path = tuple(map(read_hole, islice(holes, len(HOLES) + 1)))
    if len(path) > len(HOLES):
        raise NotationError(f"a move names at most {len(HOLES)} holes")
    if len(path) == 1:
        raise NotationError(f"a move needs a destination, not just {NAMES[path[0]]}")
    return path


def read_pieces(pieces: object) -> dict[int, Color]:
    """The colour on each taken hole, from each colour's holes."""
    if not isinstance(pieces, Mapping):
        raise SetupError(f"pieces must map each colour to its holes, not be {brief(pieces)}")
    board: dict[int, Color] = {}
    for name, holes in pieces.items():
        color = Color(name)
        if (items := _items(holes)) is None:
            raise SetupError(f"{color} needs a list of holes, not {brief(holes)}")
        for hole in map(read_hole, items):
            if hole in board:
                raise SetupError(f"two pieces stand on {NAMES[hole]}")
            board[hole] = color
    return board


def read_places(places: object) -> tuple[Color, ...]:
    """The value of a `places=` argument."""
    items = iter(()) if places is None else _items(places)
    if items is None or isinstance(places, Set):
        raise SetupError(f"places must be a list of colours, not {brief(places)}")
    # One more than there are colours is enough to show a repeat.
    return tuple(map(Color, islice(items, len(Color) + 1)))  # type: ignore[arg-type]


def read_rules(rules: Rules | str | None) -> Rules:
    """The value of a `rules=` argument."""
    if isinstance(rules, Rules):
        return rules
    if rules is None or isinstance(rules, str):
        return Rules.parse(rules or "")
    raise SetupError(f"rules must be a Rules or text, not {brief(rules)}")


def read_fen(text: str) -> tuple[dict[Color, list[int]], Color, Rules, list[Color]]:
    """Each colour's holes, the colour to move, the rules, and the placed colours."""
    fields = text.upper().split(maxsplit=2) if isinstance(text, str) else []
    if len(fields) < 2:
        raise NotationError("a FEN is text that has the rows, a space, and the colour to move")
    rows = fields[0].split("/")
    if len(rows) != len(ROWS):
        raise NotationError(f"a FEN has {len(ROWS)} rows, not {len(rows)}")
    pieces: dict[Color, list[int]] = {}
    for letter, row, holes in zip(ascii_lowercase, rows, ROWS, strict=False):
        if not re.fullmatch("(?:[RYGBPO]|[1-9][0-9]?(?![0-9])){1,13}", row):
            raise NotationError(f"row {letter} of the FEN is malformed: {brief(row)}")
        cells = re.sub("[0-9]+", lambda run: "." * int(run[0]), row)
        if len(cells) != len(holes):
            raise NotationError(f"row {letter} has {len(holes)} holes, not {len(cells)}")
        for hole, cell in zip(holes, cells, strict=True):
            if cell != ".":
                pieces.setdefault(_COLORS[cell], []).append(hole)
    if fields[1] not in _COLORS:
        raise NotationError(f"{brief(fields[1])} is not a colour to move; use one of RYGBPO")
    return pieces, _COLORS[fields[1]], *_read_fen_ending("".join(fields[2:]))


def _read_fen_ending(text: str) -> tuple[Rules, list[Color]]:
    """The rules, and the placed colours whose letters may follow them."""
    words = text.split()
    placed = words.pop() if words and set(words[-1]) <= _COLORS.keys() else ""
    text = " ".join(words)
    # An unknown word is bad notation, but known words that clash are an impossible set-up.
    for word in text.replace(",", " ").split():
        try:
            Rules.parse(word)
        except SetupError as error:
            raise NotationError(str(error)) from None
    rules = Rules.parse(text)
    if placed and not rules.play_on:
        raise NotationError(f"only under play_on does a FEN end with places: {brief(placed)}")
    return rules, [_COLORS[letter] for letter in placed]


def write_fen(
    board: Mapping[int, Color], turn: Color, rules: Rules, placed: Iterable[Color]
) -> str:
    """The FEN of a position."""
    rows = (
        "".join(
            str(len(list(run))) if color is None else _LETTERS[color] * len(list(run))
            for color, run in groupby(map(board.get, row))
        )
        for row in ROWS
    )
    places = "".join(_LETTERS[color] for color in placed)
    return f"{'/'.join(rows)} {_LETTERS[turn]} {rules} {places}".rstrip()


def write_diagram(board: Mapping[int, Color], holes: Set[int]) -> str:
    """The given holes, with a letter before each row that has any."""
    rows = [[hole for hole in row if hole in holes] for row in ROWS]
    width = max(map(len, rows))
    return "\n".join(
        letter
        + " " * (2 + width - len(row))
        + " ".join(_LETTERS[board[hole]] if hole in board else "." for hole in row)
        for letter, row in zip(ascii_lowercase, rows, strict=False)
        if row
    )
