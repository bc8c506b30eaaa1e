"""The command's process: its standard streams, and the signals that end it."""

import io
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# A closing terminal, and `timeout`, send their signal twice. The second must not stop the cleanup.
_CLEANUP_SECONDS = 2.0


def prepare_streams() -> None:
    """Make a closed stream an empty one, and let any text be read and printed."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream, errors in (sys.stdin, "replace"), (sys.stdout, "backslashreplace"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def drop_unwritable_output() -> None:
    """Python would try to write it again as it exits, and print an error of its own."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def unwinding() -> Iterator[None]:
    """Make either signal raise `SystemExit` in the block, and then end the process as it would.

    A signal that is ignored, as under `nohup`, stays ignored.
    """
    received: tuple[int, float] | None = None
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]

    def terminate(number: int, frame: FrameType | None) -> None:
        nonlocal received
        if received is None:
            received = number, time.monotonic()
            raise SystemExit(128 + number)
        if time.monotonic() > received[1] + _CLEANUP_SECONDS:
            _die_of(number)

    def hang_up(number: int, frame: FrameType | None) -> None:
        for descriptor in terminals:
            if not os.isatty(descriptor):
                # The terminal is gone, and each write to it would raise.
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        if signal.getsignal(signal.SIGTERM) in (terminate, signal.SIG_IGN):
            terminate(number, frame)
        else:
            # A match and the server have their own handlers for SIGTERM.
            signal.raise_signal(signal.SIGTERM)

    handlers = {signal.SIGTERM: terminate}
    if sys.platform != "win32":
        handlers[signal.SIGHUP] = hang_up
    taken = [number for number in handlers if signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in taken:
            signal.signal(number, handlers[number])
        yield
    finally:
        if received:
            _die_of(received[0])
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _die_of(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
