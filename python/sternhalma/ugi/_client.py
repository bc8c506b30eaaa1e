"""A runner's side of the protocol: an engine in another process, trusted with nothing."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError

from sternhalma._base import SetupError, shown
from sternhalma._game import Game
from sternhalma.ugi._process import Process
from sternhalma.ugi._protocol import Go, SetOption, SetPosition

_POLL_SECONDS = 0.1


class EngineError(Exception):
    """The engine failed. `kind` is `crash`, `timeout` or `illegal`."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


class Client:
    """An engine that is started when it is needed, and again after a failure.

    `timeout` is the seconds that it has for any answer but a move. Setting `cancelled` makes a
    call that is waiting for it raise `CancelledError`.
    """

    def __init__(
        self,
        command: Sequence[str],
        options: Sequence[SetOption],
        timeout: float,
        cancelled: threading.Event,
        log: Callable[[str], None] | None = None,
    ) -> None:
        self.name = ""
        self._command, self._options, self._timeout = command, options, timeout
        self._cancelled, self._log = cancelled, log
        self._process: Process | None = None

    def start(self) -> None:
        """Launch the engine, unless it is running, and set its options."""
        if self._process:
            return
        try:
            self._process = Process(self._command)
        except OSError as error:
            raise EngineError("crash", f"cannot be started: {error.strerror}") from error
        wanted = {option.name.lower() for option in self._options}
        for words in self._ask("ugi", "ugiok", self._timeout):
            if words[:2] == ["id", "name"]:
                self.name = " ".join(words[2:])[:60]
            elif words[:2] == ["option", "name"] and "type" in words:
                wanted.discard(" ".join(words[2 : words.index("type")]).lower())
        if wanted:
            raise SetupError(f"{self.name or self._command[0]} has no option {shown(min(wanted))}")
        for option in self._options:
            self._send(str(option))
        self._synchronise()

    def new_game(self) -> None:
        """Get ready for a game. An engine that died after its last move is not blamed for it."""
        try:
            if self._process:
                self._synchronise()
        except EngineError:
            self.close(politely=False)
        self.start()
        self._send("uginewgame")
        self._synchronise()

    def show(self, game: Game) -> None:
        """Send the position, and wait until the engine has it."""
        self._send(str(SetPosition.of(game)))
        self._synchronise()

    def best_move(self, go: Go, seconds: float) -> str:
        """The engine's move as it wrote it, within `seconds`."""
        for words in self._ask(str(go), "bestmove", seconds):
            answer = words
        if len(answer) < 2:
            raise EngineError("illegal", "sent bestmove without a move")
        return " ".join(answer[1 : answer.index("ponder") if "ponder" in answer else None])

    def close(self, *, politely: bool = True) -> None:
        """End the engine's process."""
        if self._process:
            if politely:
                self._send("quit")
            process, self._process = self._process, None
            process.close(wait=politely)

    def _send(self, line: str) -> None:
        assert self._process
        if self._log:
            self._log(f"< {line}")
        self._process.send(line)

    def _synchronise(self) -> None:
        # This also discards anything stale, such as a second bestmove.
        for _ in self._ask("isready", "readyok", self._timeout):
            pass

    def _ask(self, line: str, reply: str, seconds: float) -> Iterator[list[str]]:
        """Send `line`, and yield the words of each line up to the one that starts with `reply`."""
        assert self._process
        self._send(line)
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if self._cancelled.is_set():
                raise CancelledError
            try:
                answer = self._process.receive(min(left, _POLL_SECONDS))
            except EOFError:
                raise EngineError("crash", self._process.epitaph()) from None
            if answer and (words := answer.split()):
                if self._log:
                    self._log(f"> {answer.encode('unicode_escape').decode()}")
                yield words
                if words[0] == reply:
                    return
        raise EngineError("timeout", f"sent no {reply} within {seconds:.3g} s")
