"""The lines that a runner sends to an engine, as values."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import IO, Any, TypeAlias

from sternhalma._errors import NotationError, SetupError
from sternhalma._game import Game
from sternhalma._native import Position, brief, whole_number

MAX_LINE_LENGTH = 2**20
QUESTIONS = ("p1turn", "gameover", "result", "fen")

_SIGNALS = ("ugi", "isready", "uginewgame", "stop", "quit")
_LIMITS = ("depth", "nodes", "movetime", "movestogo")
_CLOCK = re.compile(r"p([1-6])(time|inc)")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


@dataclass(frozen=True)
class Signal:
    """A command without arguments."""

    name: str


@dataclass(frozen=True)
class Query:
    """A question about the current position."""

    question: str


@dataclass(frozen=True)
class SetOption:
    """A new value for an option."""

    name: str
    value: str

    def __str__(self) -> str:
        return f"setoption name {self.name} value {self.value}"


@dataclass(frozen=True)
class SetPosition:
    """A start, which is `startpos` if `fen` is `None`, and the moves since."""

    fen: str | None
    moves: tuple[str, ...]

    @classmethod
    def of(cls, game: Game) -> "SetPosition":
        """The command that describes a game."""
        fen = None if game.start == Position.start() else game.start.fen()
        return cls(fen, tuple(str(ply.move) for ply in game.history))

    def __str__(self) -> str:
        start = ["startpos"] if self.fen is None else ["fen", self.fen]
        return " ".join(["position", *start, *(["moves", *self.moves] if self.moves else [])])


@dataclass(frozen=True)
class Go:
    """The limits of a search. Times are in milliseconds, and players count from 1."""

    depth: int | None = None
    nodes: int | None = None
    movetime: int | None = None
    movestogo: int | None = None
    times: Mapping[int, int] = field(default_factory=dict)
    increments: Mapping[int, int] = field(default_factory=dict)
    infinite: bool = False
    searchmoves: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = ["go"]
        words += [f"p{player}time {max(1, left)}" for player, left in self.times.items()]
        words += [f"p{player}inc {gain}" for player, gain in self.increments.items()]
        words += [f"{key} {value}" for key in _LIMITS if (value := getattr(self, key)) is not None]
        words += ["infinite"] if self.infinite else []
        words += ["searchmoves", *self.searchmoves] if self.searchmoves else []
        return " ".join(words)


@dataclass(frozen=True)
class GoPerft:
    """A count of the sequences of `depth` moves, split by the first."""

    depth: int

    def __str__(self) -> str:
        return f"go perft {self.depth}"


Command: TypeAlias = Signal | Query | SetOption | SetPosition | Go | GoPerft


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines of a stream. One that is too long is cut, so that memory stays bounded."""
    while line := stream.readline(MAX_LINE_LENGTH + 1):
        # A cut line gets one character for each byte, so that it is still too long for `parse`.
        yield line.decode("utf-8-sig" if len(line) <= MAX_LINE_LENGTH else "ascii", "replace")
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_LINE_LENGTH)


def parse(line: str) -> Command | None:
    """The command on a line, or `None` for a blank one."""
    if len(line) > MAX_LINE_LENGTH:
        raise NotationError(f"the line is longer than {MAX_LINE_LENGTH:,} bytes")
    if not (words := line.split()):
        return None
    name, arguments = words[0].lower(), words[1:]
    if name in _SIGNALS:
        if arguments:
            raise NotationError(f"{name} takes no argument, not {brief(arguments[0])}")
        return Signal(name)
    if name not in _PARSERS:
        known = ", ".join([*_SIGNALS, *_PARSERS])
        raise NotationError(f"{brief(words[0])} is not a command; they are {known}")
    return _PARSERS[name](arguments)


def integer(name: str, text: str) -> int:
    """A number as the protocol writes it."""
    if not _INTEGER.fullmatch(text):
        raise NotationError(f"{name} needs a whole number of up to 18 digits, not {brief(text)}")
    return int(text)


def _split_at(keyword: str, words: list[str]) -> tuple[list[str], list[str]]:
    for index, word in enumerate(words):
        if word.lower() == keyword:
            return words[:index], words[index + 1 :]
    return words, []


def _query(words: list[str]) -> Query:
    question = " ".join(words).lower()
    if question not in QUESTIONS:
        raise NotationError(f"{brief(question)} is not a query; they are {', '.join(QUESTIONS)}")
    return Query(question)


def _setoption(words: list[str]) -> SetOption:
    name, value = _split_at("value", words)
    if len(name) < 2 or name[0].lower() != "name":
        raise NotationError("expected: setoption name NAME value VALUE")
    return SetOption(" ".join(name[1:]), " ".join(value))


def _position(words: list[str]) -> SetPosition:
    start, moves = _split_at("moves", words)
    if [word.lower() for word in start] == ["startpos"]:
        return SetPosition(None, tuple(moves))
    if len(start) > 1 and start[0].lower() == "fen":
        return SetPosition(" ".join(start[1:]), tuple(moves))
    raise NotationError("expected: position startpos [moves ...] or position fen FEN [moves ...]")


def _go(words: list[str]) -> Go | GoPerft:
    words = [word.lower() for word in words]
    if "perft" in words:
        if words[0] != "perft" or len(words) != 2:
            raise NotationError("expected: go perft DEPTH")
        return GoPerft(integer("perft", words[1]))
    limits: dict[str, int] = {}
    clocks: dict[str, dict[int, int]] = {"time": {}, "inc": {}}
    infinite = False
    searchmoves: list[str] | None = None
    remaining = iter(words)
    for word in remaining:
        if word == "infinite":
            infinite = True
        elif word == "searchmoves":
            searchmoves = searchmoves or []
        elif word in _LIMITS:
            limits[word] = integer(word, next(remaining, ""))
            if limits[word] < 0:
                raise NotationError(f"{word} cannot be negative")
        elif clock := _CLOCK.fullmatch(word):
            # Runners that allow an overrun send a clock below zero.
            clocks[clock[2]][int(clock[1])] = max(0, integer(word, next(remaining, "")))
        elif searchmoves is not None:
            searchmoves.append(word)
        else:
            known = (
                f"{', '.join(_LIMITS)}, p1time, p1inc, p2time, p2inc, infinite, searchmoves, perft"
            )
            raise NotationError(f"{brief(word)} is not a limit of go; they are {known}")
    only = tuple(searchmoves or ())
    return Go(
        times=clocks["time"],
        increments=clocks["inc"],
        infinite=infinite,
        searchmoves=only,
        **limits,
    )


_PARSERS: dict[str, Callable[[list[str]], Command]] = {
    "position": _position,
    "go": _go,
    "query": _query,
    "setoption": _setoption,
}


_DEFAULT_SECONDS = 0.1
_MAX_SECONDS = 1_000_000
_CLOCK_SETTING = re.compile(r"(\d*\.?\d+)(?:\s*\+\s*(\d*\.?\d+))?")


def checked_limits(players: int, **limits: Any) -> Go:
    """At most one of `time`, `depth`, `nodes` and `clock` may be other than `None`."""
    given = [(name, value) for name, value in limits.items() if value is not None]
    if len(given) > 1:
        *others, last = (f"`{name}`" for name in limits)
        raise SetupError(f"UGI has one kind of limit a search: {', '.join(others)} or {last}")
    name, value = given[0] if given else ("time", _DEFAULT_SECONDS)
    if name == "depth":
        return Go(depth=whole_number(name, value, 1, 1000))
    if name == "nodes":
        return Go(nodes=whole_number(name, value, 1, 10**15))
    if name == "time":
        return Go(movetime=round(1e3 * checked_seconds(name, value)))
    if not (parts := _CLOCK_SETTING.fullmatch(str(value).strip())):
        raise SetupError(f"`clock` is seconds and an increment, as in 10+0.1, not {brief(value)}")
    base = round(1e3 * checked_seconds(name, float(parts[1])))
    increment = round(1e3 * checked_seconds(name, float(parts[2] or 0), 0))
    everyone = range(1, players + 1)
    return Go(times=dict.fromkeys(everyone, base), increments=dict.fromkeys(everyone, increment))


def checked_seconds(name: str, value: float, least: float = 0.001) -> float:
    """A time that the argument `name` gives."""
    if not isinstance(value, Real) or not least <= value <= _MAX_SECONDS:
        wanted = f"from {least} to {_MAX_SECONDS:,} seconds"
        raise SetupError(f"{name} must be {wanted}, not {brief(value)}")
    return value
