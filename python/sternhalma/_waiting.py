"""Waiting for other threads. On Windows, Ctrl-C is heard only between one wait and the next."""

from concurrent.futures import Future, wait
from typing import TypeVar

POLL_SECONDS = 0.1

_T = TypeVar("_T")


def result_of(future: Future[_T]) -> _T:
    """`future.result()`, in a way that Ctrl-C interrupts on every system."""
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()
