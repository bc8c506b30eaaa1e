"""Calls into a user's own code, whose exceptions keep their tracebacks on the command line too."""

import traceback
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def call_user_code(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Call `function`, in a frame that `is_from_user_code` looks for."""
    return function(*arguments)


def is_from_user_code(error: BaseException) -> bool:
    """Whether a user's code raised this, whatever its type, and not one of the library's checks."""
    # By name, since a traceback that came from a cluster holds only copies of the code.
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_name == call_user_code.__name__ for frame, _ in frames)
