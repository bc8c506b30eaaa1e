"""The parts of the protocol's lines that both sides read or write."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import IO, Any, Self

from sternhalma._errors import NotationError, SetupError
from sternhalma._native import brief, whole_number

MAX_LINE_LENGTH = 2**20

_DEFAULT_SECONDS = 0.1
MAX_SECONDS = 1_000_000
_LIMITS = ("depth", "nodes", "movetime", "movestogo")
_CLOCK_WORD = re.compile(r"p([1-6])(time|inc)")
_TIME_CONTROL = re.compile(r"(\d*\.?\d+)(?:\s*\+\s*(\d*\.?\d+))?")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines of a stream. One that is too long is cut, so that memory stays bounded."""
    while line := stream.readline(MAX_LINE_LENGTH + 1):
        # A cut line gets one character for each byte, so that it is still too long.
        yield line.decode("utf-8-sig" if len(line) <= MAX_LINE_LENGTH else "ascii", "replace")
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_LINE_LENGTH)


def integer(name: str, text: str) -> int:
    """A number as the protocol writes it."""
    if not _INTEGER.fullmatch(text):
        raise NotationError(f"{name} needs a whole number of up to 18 digits, not {brief(text)}")
    return int(text)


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

    @classmethod
    def parse(cls, words: list[str]) -> Self:
        """Read the words after `go`, in lower case."""
        limits: dict[str, Any] = {}
        clocks: dict[str, dict[int, int]] = {"time": {}, "inc": {}}
        moves: list[str] | None = None
        remaining = iter(words)
        for word in remaining:
            if word == "infinite":
                limits[word] = True
            elif word == "searchmoves":
                moves = moves or []
            elif word in _LIMITS:
                limits[word] = integer(word, next(remaining, ""))
                if limits[word] < 0:
                    raise NotationError(f"{word} cannot be negative")
            elif clock := _CLOCK_WORD.fullmatch(word):
                # Runners that allow an overrun send a clock below zero.
                clocks[clock[2]][int(clock[1])] = max(0, integer(word, next(remaining, "")))
            elif moves is not None:
                moves.append(word)
            else:
                raise NotationError(
                    f"{brief(word)} is not a limit of go; they are {', '.join(_LIMITS)}, "
                    "p1time, p1inc, p2time, p2inc, infinite, searchmoves, perft"
                )
        limits["searchmoves"] = tuple(moves or ())
        return cls(times=clocks["time"], increments=clocks["inc"], **limits)

    def __str__(self) -> str:
        """The line that a client sends, which never has `infinite` or `searchmoves`."""
        words = ["go"]
        words += [f"p{player}time {max(1, left)}" for player, left in self.times.items()]
        words += [f"p{player}inc {gain}" for player, gain in self.increments.items()]
        words += [f"{key} {value}" for key in _LIMITS if (value := getattr(self, key)) is not None]
        return " ".join(words)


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
    if not (parts := _TIME_CONTROL.fullmatch(str(value).strip())):
        raise SetupError(f"`clock` is seconds and an increment, as in 10+0.1, not {brief(value)}")
    base = round(1e3 * checked_seconds(name, float(parts[1])))
    increment = round(1e3 * checked_seconds(name, float(parts[2] or 0), 0))
    everyone = range(1, players + 1)
    return Go(times=dict.fromkeys(everyone, base), increments=dict.fromkeys(everyone, increment))


def checked_seconds(name: str, value: float, least: float = 0.001) -> float:
    """A time that the argument `name` gives."""
    if not isinstance(value, Real) or not least <= value <= MAX_SECONDS:
        wanted = f"from {least} to {MAX_SECONDS:,} seconds"
        raise SetupError(f"{name} must be {wanted}, not {brief(value)}")
    return value
