"""The library's errors, and telling them from those of a user's own code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sternhalma._pickling import pickled_in

_T = TypeVar("_T")
_USER_MARK = "_sternhalma_from_user_code"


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


@pickled_in("sternhalma")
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


def call_user_code(function: Callable[..., _T], *arguments: Any) -> _T:
    """Call a user's function, and mark whatever it raises for `is_from_user_code`."""
    try:
        return function(*arguments)
    except Exception as error:
        # An attribute is pickled with the error, so it also comes back from another process.
        vars(error)[_USER_MARK] = True
        raise


def is_from_user_code(error: BaseException) -> bool:
    """Whether a user's code raised this. Commands then show its traceback, whatever its type."""
    return _USER_MARK in vars(error)
