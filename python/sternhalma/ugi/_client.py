"""A runner's side of the protocol: an engine in another process, whose every answer is checked."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import Self

from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import Move, Position, brief
from sternhalma._search.engine import position_to_search
from sternhalma.ugi._process import Command, EngineError, Process, command_words
from sternhalma.ugi._protocol import Go, checked_limits, checked_seconds

_SCORE = re.compile(r" score (cp|mate) ([+-]?[0-9]{1,18}) ")
_DEPTH = re.compile(r" depth ([0-9]{1,18}) ")
_BOUND_OR_LATER_LINE = re.compile(r" (?:lowerbound |upperbound |multipv (?!1 ))")


class Client:
    """A UGI engine in another process, which `with` starts and ends.

    `command` is a path, a list of words, or a line that is split as a shell would. `options` maps
    the engine's option names to values. `timeout` is the seconds to wait for an answer, beyond a
    move's `time`. `log` gets each line sent and received. An engine that fails is killed and raises
    `EngineError`, and the next call starts it again. Threads that share a client take turns. An
    engine with the options `max_plies` and `at_limit` is told when a `Game` is scored at its limit.

    >>> import sys
    >>> with Client([sys.executable, "-m", "sternhalma", "ugi"], {"hash": 32}) as engine:
    ...     print(engine.best_move(Position.start().play("c2-e8"), depth=2))
    n4-m8
    """

    def __init__(
        self,
        command: Command,
        options: Mapping[str, object] | None = None,
        *,
        timeout: float = 30.0,
        log: Callable[[str], object] | None = None,
    ) -> None:
        self._engine = Connection(command, dict(options or {}), timeout, log)
        self._lock = threading.RLock()

    @property
    def name(self) -> str:
        """The name that the engine gave when it started."""
        return self._engine.name

    def __enter__(self) -> Self:
        with self._lock:
            self._engine.start()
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
        with self._lock:
            self._engine.start()
            self._engine.play(game, limits, (limits.movetime or 0) / 1e3 + self._engine.timeout)
        return game.history[-1].move

    def new_game(self) -> None:
        """Tell the engine to forget its earlier searches."""
        with self._lock:
            self._engine.new_game()

    def close(self) -> None:
        """End the engine's process, after a moment in which it can leave by itself."""
        with self._lock:
            self._engine.close()


class Connection:
    """The conversation with an engine, for one thread at a time. `cancelled` ends any wait."""

    def __init__(
        self,
        command: Command,
        options: Mapping[str, object],
        timeout: float,
        log: Callable[[str], object] | None,
        cancelled: threading.Event | None = None,
    ) -> None:
        self._command, self._options = command_words(command), options
        if any(set(f"{name}{value}") & set("\r\n") for name, value in options.items()):
            raise SetupError(f"an option cannot hold a line break: {brief(options, 80)}")
        self.name, self.timeout = "", checked_seconds("timeout", timeout)
        self._log, self._cancelled = log, cancelled
        self._process: Process | None = None
        self._takes_limit = False
        self._scored_at: int | None = None
        """The ply at which the engine has been told that its game is scored."""

    def start(self) -> None:
        """Launch the engine, unless it is running, and set its options."""
        if self._process:
            return
        self._process = Process(self._command)
        with self._killed_on_failure():
            given, declared = {name.lower() for name in self._options}, set()
            for words in self._ask("ugi", "ugiok", self.timeout):
                if words[:2] == ["id", "name"]:
                    self.name = " ".join(words[2:])[:60]
                elif words[:2] == ["option", "name"] and "type" in words:
                    declared.add(" ".join(words[2 : words.index("type")]).lower())
            if missing := given - declared:
                name = self.name or self._command[0]
                raise SetupError(f"{name} has no option {brief(min(missing))}")
            self._takes_limit = {"max_plies", "at_limit"} <= declared - given
            self._scored_at = None
            options = self._options.items()
            self._synchronise(*(f"setoption name {name} value {value}" for name, value in options))

    def new_game(self) -> None:
        """Send `uginewgame`, to a new process if the last one has failed."""
        if self._process:
            # An engine that died after its last move is not blamed for it.
            with suppress(EngineError), self._killed_on_failure():
                self._synchronise()
        self.start()
        with self._killed_on_failure():
            self._synchronise("uginewgame")

    def play(self, game: Game, limits: Go, allowance: float) -> tuple[float, str]:
        """Play the engine's move in `game`, by the path it gives. Returns its seconds and score."""
        start = "startpos" if game.start == Position.start() else f"fen {game.start.fen()}"
        moves = " ".join(str(ply.move) for ply in game.history)
        with self._killed_on_failure():
            self._tell_limit(game)
            self._synchronise(f"position {start} moves {moves}" if moves else f"position {start}")
            started, score = perf_counter(), ""
            for name, *words in self._ask(str(limits), "bestmove", allowance):
                if name == "info":
                    score = _score_in(words) or score
            seconds = perf_counter() - started
            if not words:
                raise EngineError("illegal", "sent bestmove without a move")
            move = " ".join(words[: words.index("ponder")] if "ponder" in words else words)
            try:
                game.play(move)
            except SternhalmaError as error:
                raise EngineError("illegal", f"played {brief(move)}: {error}") from None
        return seconds, score

    def _tell_limit(self, game: Game) -> None:
        """Scoring changes who wins, so an engine may want to play for it."""
        scored_at = game.max_plies if game.at_limit == "score" else None
        if self._takes_limit and scored_at != self._scored_at:
            if scored_at is not None:
                self._send(f"setoption name max_plies value {scored_at}")
            self._send(f"setoption name at_limit value {game.at_limit}")
            self._scored_at = scored_at

    def close(self) -> None:
        """Send `quit`, and end the process."""
        if process := self._process:
            self._send("quit")
            self._process = None
            process.close(wait=True)

    @contextmanager
    def _killed_on_failure(self) -> Iterator[None]:
        # Also after Ctrl-C, or the answer that is still to come would be taken for the next one.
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
        for _ in self._ask("isready", "readyok", self.timeout):
            pass

    def _ask(self, line: str, reply: str, seconds: float) -> Iterator[list[str]]:
        """Send `line`, and yield the words of each line up to the one that starts with `reply`."""
        assert self._process
        self._send(line)
        for answer in self._process.lines(seconds, self._cancelled):
            if self._log:
                self._log(f"> {answer.encode('unicode_escape').decode()}")
            yield (words := answer.split())
            if words[0] == reply:
                return
        raise EngineError("timeout", f"sent no {reply} within {seconds:.3g} s")


def _score_in(info: list[str]) -> str:
    """Such as `+0.29/6`, if an `info` line has an exact score for the best move."""
    line = f" {' '.join(info)} ".partition("string ")[0]
    if not (score := _SCORE.search(line)) or _BOUND_OR_LATER_LINE.search(line):
        return ""
    value, sign = int(score[2]), "+" if int(score[2]) > 0 else "-"
    text = f"{value / 100:+.2f}" if score[1] == "cp" else f"{sign}M{abs(value)}"
    return f"{text}/{depth[1]}" if (depth := _DEPTH.search(line)) else text
