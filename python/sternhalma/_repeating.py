"""Telling an agent that has changed from one that is merely random."""

from collections.abc import Callable


def has_changed(stored: object, repeat: Callable[[], object], repeats: int) -> bool:
    """Whether `repeat` gives one result every time, which is not the `stored` one.

    An agent that is seldom random may agree with itself by chance, so the less that one result
    holds, the more `repeats` it takes. An unchanged agent without chance is asked only once.
    """
    first = repeat()
    return first != stored and all(repeat() == first for _ in range(repeats))
