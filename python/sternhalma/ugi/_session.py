"""Our engine's side of the protocol."""

import io
import threading
from collections.abc import Callable, Iterable
from typing import IO

from sternhalma._agents import Agent, agent_name, seated_agents
from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import VERSION, Position
from sternhalma._setup import start_position
from sternhalma._user_code import is_from_user_code
from sternhalma._values import Rules
from sternhalma.ugi._options import Options
from sternhalma.ugi._protocol import (
    Go,
    GoPerft,
    Query,
    SetOption,
    SetPosition,
    Signal,
    parse,
    read_lines,
)
from sternhalma.ugi._searcher import Searcher


def serve(
    commands: IO[bytes],
    answers: IO[bytes],
    *,
    players: int | None = None,
    rules: Rules | str | None = None,
    start: Position | None = None,
    agent: Agent | None = None,
) -> None:
    """Be a UGI engine on two binary streams, until `quit`.

    `players`, `rules` and `start` define `startpos`. An `agent` moves instead of the engine, and
    takes no notice of the limits of `go`.
    """
    if isinstance(commands, io.TextIOBase) or isinstance(answers, io.TextIOBase):
        raise SetupError("the streams must be binary, such as sys.stdin.buffer")

    def write(line: str) -> None:
        answers.write(f"{line}\n".encode())
        answers.flush()

    start = start_position(players, rules, start)
    Session(start, write, None if agent is None else seated_agents(start, [agent])[0]).run(
        read_lines(commands)
    )


def _line_writer(write: Callable[[str], None]) -> Callable[[str], None]:
    """`write` for two threads, and for messages that quote whatever the runner sent."""
    writing = threading.Lock()

    def send(line: str) -> None:
        with writing:
            write(" ".join(line.split()).encode("ascii", "backslashreplace").decode())

    return send


class Session:
    """The state between the lines of a runner. A line that is refused changes none of it."""

    def __init__(
        self, start: Position, write: Callable[[str], None], agent: Agent | None = None
    ) -> None:
        self._send = _line_writer(write)
        self._name = f"Sternhalma {VERSION}" + ("" if agent is None else f" {agent_name(agent)}")
        self._options = Options(len(start.colors), start.rules, start)
        self._searcher = Searcher(self._send, agent)
        self.game = Game(start=start)
        self._plies_announced = 0

    def run(self, lines: Iterable[str]) -> None:
        """Answer until `quit`. At the end of the input, searches with a limit run to it."""
        try:
            if all(map(self.handle, lines)):
                self._searcher.finish()
        finally:
            self._searcher.stop()
            self._searcher.finish()

    def handle(self, line: str) -> bool:
        """Answer one line. Returns `False` for `quit`."""
        try:
            match parse(line):
                case Signal("quit"):
                    return False
                case Signal("ugi"):
                    self._introduce()
                case Signal("isready"):
                    self._searcher.prepare(self._options)
                    self._send("readyok")
                case Signal("uginewgame"):
                    self._set_position(SetPosition(None, ()))
                    self._searcher.clear()
                case Signal("stop"):
                    self._searcher.stop()
                case Query(question):
                    self._send(f"response {self._answer(question)}")
                case SetOption(name, value):
                    self._options = self._options.changed(name, value)
                case SetPosition() as command:
                    self._set_position(command)
                case Go() as limits:
                    self._searcher.go(self.game, limits, self._options)
                case GoPerft(depth):
                    self._searcher.go_perft(self.game.position, depth, self._options)
        except SternhalmaError as error:
            if is_from_user_code(error):
                raise
            self._send(f"info string {error}")
        return True

    def _introduce(self) -> None:
        self._send(f"id name {self._name}")
        self._send("id author the Sternhalma project")
        for line in self._options.declarations():
            self._send(line)
        self._send("ugiok")

    def _set_position(self, command: SetPosition) -> None:
        # Runners pass illegal moves on unchecked. Counting them lets max_plies end such a game.
        self._plies_announced = len(command.moves)
        start = self._options.start() if command.fen is None else Position.from_fen(command.fen)
        game = Game(start=start)
        for number, move in enumerate(command.moves, 1):
            try:
                game.play(move)
            except SternhalmaError as error:
                raise SetupError(f"move {number}: {error}; the position is unchanged") from None
        self.game = game

    def _answer(self, question: str) -> str:
        position = self.game.position
        is_over = bool(position.winner) or 0 < self._options.max_plies <= self._plies_announced
        match question:
            case "p1turn":
                return str(position.turn == position.colors[0]).lower()
            case "gameover":
                return str(is_over).lower()
            case "result" if is_over and position.places:
                return f"p{position.colors.index(position.places[0]) + 1}win"
            case "result":
                return "none"
            case _:
                return position.fen()
