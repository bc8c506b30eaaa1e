"""A child process that is spoken to in lines, and can never block its parent."""

import contextlib
import os
import queue
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from time import perf_counter
from typing import IO, TypeAlias

from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._jobs import POLL_SECONDS
from sternhalma._native import brief
from sternhalma.ugi._protocol import read_lines

Command: TypeAlias = str | os.PathLike[str] | Sequence[str]

# Past this many unread lines the child has to wait, so a flood costs no memory.
_BACKLOG = 64
_EXIT_SECONDS = 1.0


class EngineError(SternhalmaError):
    """An engine failed. `kind` is `crash`, `timeout` or `illegal`; `detail` says what it did."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail

    def __str__(self) -> str:
        return f"the engine {self.detail}"


def command_words(command: Command) -> Sequence[str]:
    """A checked `command=`. A line is split as a shell would, unless all of it names a program."""
    if isinstance(command, str | os.PathLike):
        command = _split(command) if isinstance(command, str) else [os.fspath(command)]
    if not command or not isinstance(command, Sequence):
        raise SetupError(f"command must name a program, not {brief(command)}")
    return command


def _split(line: str) -> list[str]:
    if shutil.which(line):
        return [line]
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise SetupError(f"cannot read the command {brief(line, 80)}: {error}") from None
    # A shell does not expand the tilde after "ugi:".
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111


class Process:
    """A running command. A thread serves each of its pipes."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            # Its own session keeps Ctrl-C from it, and lets `close` end whatever it started.
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise EngineError("crash", f"cannot be started: {error.strerror}") from error
        self._outgoing: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._incoming: queue.Queue[str | None] = queue.Queue(_BACKLOG)
        self._closed = False
        self._last_error_line = ""
        self._threads = [
            threading.Thread(target=serve, args=(stream,), daemon=True)
            for serve, stream in (
                (self._write, self._child.stdin),
                (self._read, self._child.stdout),
                (self._read_errors, self._child.stderr),
            )
        ]
        for thread in self._threads:
            thread.start()

    def send(self, line: str) -> None:
        """Queue a line for the child."""
        self._outgoing.put(line)

    def lines(self, seconds: float, cancelled: threading.Event | None = None) -> Iterator[str]:
        """The lines that come within `seconds`, but for blank ones. A child that ends raises."""
        deadline = perf_counter() + seconds
        while (left := deadline - perf_counter()) > 0:
            if cancelled and cancelled.is_set():
                raise CancelledError
            try:
                line = self._incoming.get(timeout=min(left, POLL_SECONDS))
            except queue.Empty:
                # A process that the child started may keep the pipe open after the child's end.
                line = "" if self._child.poll() is None or not self._incoming.empty() else None
            if line is None:
                raise EngineError("crash", self._exit_reason())
            if line:
                yield line

    def _exit_reason(self) -> str:
        """How a child whose output has ended went, with its last line on standard error."""
        try:
            status = self._child.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._threads[-1].join(_EXIT_SECONDS)
        ending = f"exited with status {status}" if status >= 0 else f"died of signal {-status}"
        return f"{ending} ({brief(line, 200)})" if (line := self._last_error_line) else ending

    def close(self, *, wait: bool) -> None:
        """End the child and its descendants. With `wait`, it first gets a moment to leave."""
        self._closed = True
        self._outgoing.put(None)
        with contextlib.suppress(queue.Empty):
            while True:
                self._incoming.get_nowait()
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(_EXIT_SECONDS if wait else 0)
        finally:
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
            self._child.wait()

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while (line := self._outgoing.get()) is not None:
                stream.write(line.encode(errors="replace") + b"\n")
                stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            for line in read_lines(stream):
                if not self._closed:
                    self._incoming.put(line.strip())
        self._incoming.put(None)

    def _read_errors(self, stream: IO[bytes]) -> None:
        with stream:
            for line in read_lines(stream):
                self._last_error_line = line.strip() or self._last_error_line
