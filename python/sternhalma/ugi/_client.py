"""A runner's side of the protocol: an engine in another process, trusted with nothing."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import Self

from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._jobs import POLL_SECONDS
from sternhalma._native import Move, Position, brief
from sternhalma._pickling import pickled_in
from sternhalma._search.engine import position_to_search
from sternhalma.ugi._process import Process, split_command
from sternhalma.ugi._protocol import Go, SetOption, SetPosition, checked_limits, checked_seconds


@pickled_in("sternhalma.ugi")
class EngineError(SternhalmaError):
    """An engine failed. `kind` is `crash`, `timeout` or `illegal`; `detail` says what it did."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail

    def __str__(self) -> str:
        return f"the engine {self.detail}"


def command_words(command: str | os.PathLike[str] | Sequence[str]) -> Sequence[str]:
    """A checked `command=`."""
    if isinstance(command, str | os.PathLike):
        command = split_command(command) if isinstance(command, str) else [os.fspath(command)]
    if not command or not isinstance(command, Sequence):
        raise SetupError(f"command must name a program, not {brief(command)}")
    return command


def launch(command: Sequence[str]) -> Process:
    """The engine's process."""
    try:
        return Process(command)
    except OSError as error:
        raise EngineError("crash", f"cannot be started: {error.strerror}") from error


class Client:
    """A UGI engine in another process, which `with` starts and ends.

    `command` is a list of words, or a line that is split as a shell would. `timeout` is the
    seconds to wait for an answer, beyond a move's `time`. `log` gets each line sent and received.
    An engine that fails is killed, and the next call starts it again. Threads that share a client
    take turns.
    """

    name: str
    """The name that the engine gave when it started."""

    def __init__(
        self,
        command: str | os.PathLike[str] | Sequence[str],
        options: Mapping[str, object] | None = None,
        *,
        timeout: float = 30.0,
        log: Callable[[str], object] | None = None,
    ) -> None:
        self._command = command_words(command)
        self._options = [SetOption(name, str(value)) for name, value in dict(options or {}).items()]
        if any(set(str(option)) & set("\r\n") for option in self._options):
            raise SetupError(f"an option cannot hold a line break: {brief(options, 80)}")
        self.name, self._timeout, self._log = "", checked_seconds("timeout", timeout), log
        self._process: Process | None = None
        self._turn = threading.RLock()
        # A match sets this from another thread, to end a wait with `CancelledError`.
        self._cancelled = threading.Event()

    def __enter__(self) -> Self:
        with self._turn:
            self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def best_move(
        self,
        position_or_game: Position | Game,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
    ) -> Move:
        """The engine's move, which is legal but is not played. Give one limit, or get 0.1 s."""
        start = position_to_search(position_or_game)
        game = position_or_game.copy() if isinstance(position_or_game, Game) else Game(start=start)
        limits = checked_limits(len(start.colors), depth=depth, nodes=nodes, time=time)
        with self._turn:
            self._start()
            self._play(game, limits, (limits.movetime or 0) / 1e3 + self._timeout)
        return game.history[-1].move

    def new_game(self) -> None:
        """Tell the engine to forget its earlier searches."""
        with self._turn:
            if self._process:
                # An engine that died after its last move is not blamed for it.
                with suppress(EngineError), self._killed_on_failure():
                    self._synchronise()
            self._start()
            with self._killed_on_failure():
                self._synchronise("uginewgame")

    def close(self) -> None:
        """End the engine's process, after a moment in which it can leave by itself."""
        with self._turn:
            if process := self._process:
                self._send("quit")
                self._process = None
                process.close(wait=True)

    def _start(self) -> None:
        """Launch the engine, unless it is running, and set its options."""
        if self._process:
            return
        self._process = launch(self._command)
        with self._killed_on_failure():
            wanted = {option.name.lower() for option in self._options}
            for words in self._ask("ugi", "ugiok", self._timeout):
                if words[:2] == ["id", "name"]:
                    self.name = " ".join(words[2:])[:60]
                elif words[:2] == ["option", "name"] and "type" in words:
                    wanted.discard(" ".join(words[2 : words.index("type")]).lower())
            if wanted:
                name = self.name or self._command[0]
                raise SetupError(f"{name} has no option {brief(min(wanted))}")
            self._synchronise(*map(str, self._options))

    def _play(self, game: Game, limits: Go, allowance: float) -> float:
        """Play the engine's move in `game`, by the path that it gives. Returns its seconds."""
        with self._killed_on_failure():
            self._synchronise(str(SetPosition.of(game)))
            started = perf_counter()
            for words in self._ask(str(limits), "bestmove", allowance):
                answer = words[1:]
            seconds = perf_counter() - started
            if not answer:
                raise EngineError("illegal", "sent bestmove without a move")
            move = " ".join(answer[: answer.index("ponder")] if "ponder" in answer else answer)
            try:
                game.play(move)
            except SternhalmaError as error:
                raise EngineError("illegal", f"played {brief(move)}: {error}") from None
        return seconds

    @contextmanager
    def _killed_on_failure(self) -> Iterator[None]:
        # After Ctrl-C too: the answer that is still to come would be taken for the next one.
        try:
            yield
        except BaseException:
            if process := self._process:
                self._process = None
                process.close(wait=False)
            raise

    def _send(self, line: str) -> None:
        assert self._process
        if self._log:
            self._log(f"< {line}")
        self._process.send(line)

    def _synchronise(self, *lines: str) -> None:
        """Send `lines` and wait until they are read. A stale second `bestmove` is dropped here."""
        for line in lines:
            self._send(line)
        for _ in self._ask("isready", "readyok", self._timeout):
            pass

    def _ask(self, line: str, reply: str, seconds: float) -> Iterator[list[str]]:
        """Send `line`, and yield the words of each line up to the one that starts with `reply`."""
        assert self._process
        self._send(line)
        deadline = perf_counter() + seconds
        while (left := deadline - perf_counter()) > 0:
            if self._cancelled.is_set():
                raise CancelledError
            try:
                answer = self._process.receive(min(left, POLL_SECONDS))
            except EOFError:
                raise EngineError("crash", self._process.exit_reason()) from None
            if answer and (words := answer.split()):
                if self._log:
                    self._log(f"> {answer.encode('unicode_escape').decode()}")
                yield words
                if words[0] == reply:
                    return
        raise EngineError("timeout", f"sent no {reply} within {seconds:.3g} s")
