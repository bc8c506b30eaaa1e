"""Checks of the arguments that several functions share."""

import operator
import secrets

from sternhalma._errors import SetupError
from sternhalma._native import brief, whole_number
from sternhalma._types import Progress


def check_progress(progress: Progress | None) -> None:
    """Refuse a wrong `progress=` before the work, and not at its first call."""
    if progress is not None and not callable(progress):
        raise SetupError(f"progress must be a function, not {brief(progress)}")


def checked_seed(seed: int | None) -> int | None:
    """A `seed=` as an `int`, since Gymnasium and `random` refuse NumPy's integers."""
    return None if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def chosen_seed(seed: int | None) -> int:
    """A checked `seed=`, or a fresh one for `None`."""
    return secrets.randbits(63) if (checked := checked_seed(seed)) is None else checked


def game_index(index: int, size: int) -> int:
    """`index` counted from the front, as a sequence would take it."""
    if not -size <= operator.index(index) < size:
        raise IndexError(f"there is no game {index} among these {size}")
    return operator.index(index) % size
