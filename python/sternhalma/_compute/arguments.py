"""Checks of the arguments that simulations and batches share."""

import operator
import secrets

from sternhalma._base import whole_number


def chosen_seed(seed: int | None) -> int:
    """A checked `seed=`, or a fresh one for `None`."""
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def game_index(index: int, size: int) -> int:
    """`index` counted from the front, as a sequence would take it."""
    if not -size <= operator.index(index) < size:
        raise IndexError(f"there is no game {index} among these {size}")
    return operator.index(index) % size
