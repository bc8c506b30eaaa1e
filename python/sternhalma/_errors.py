"""The library's errors. They are defined in Python so that they can carry attributes."""

from typing import Any

from sternhalma._pickling import pickled_in


@pickled_in("sternhalma")
class SternhalmaError(ValueError):
    """The base of every error that the library raises for bad input."""


@pickled_in("sternhalma")
class SetupError(SternhalmaError):
    """A seating, position, rule or setting that cannot be used."""


@pickled_in("sternhalma")
class NotationError(SternhalmaError):
    """Something that is not a hole, a move or a FEN."""


@pickled_in("sternhalma")
class IllegalMoveError(SternhalmaError):
    """A move that the rules refuse.

    `reason` is a fixed word such as `"no_support"`. `segment` counts the move's hops from 0, and
    is `None` when the refusal is about the move as a whole.
    """

    def __init__(self, message: str, reason: str, segment: int | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.segment = segment

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.reason, self.segment), self.__dict__


@pickled_in("sternhalma")
class RecordError(SternhalmaError):
    """A record that cannot be read. `game`, `line` and `column` count from 1."""

    def __init__(self, reason: str, game: int, line: int, column: int) -> None:
        super().__init__(f"game {game}, line {line}, column {column}: {reason}")
        self.reason = reason
        self.game = game
        self.line = line
        self.column = column

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.reason, self.game, self.line, self.column), self.__dict__
