"""The library's errors, and telling them from those of a user's own code."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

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


class MissingExtraError(ImportError):
    """A part of the library was used without the extra that it needs."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an extra, so that a missing one names the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed; it comes with the {extra} extra: "
            f'run pip install ".[{extra}]" in a clone of Sternhalma',
            name=error.name,
        ) from error


_Result = TypeVar("_Result")


def call_user_code(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Call `function`, in a frame that `is_from_user_code` looks for."""
    return function(*arguments)


def is_from_user_code(error: BaseException) -> bool:
    """Whether a user's code raised this, whatever its type, and not one of the library's checks."""
    # By name, since a traceback that came from a cluster holds only copies of the code.
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_name == call_user_code.__name__ for frame, _ in frames)
