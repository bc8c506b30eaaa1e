"""Our engine's side of the protocol."""

import threading
from collections.abc import Callable, Iterable

from sternhalma._base import SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import VERSION, Position
from sternhalma.ugi._options import Options
from sternhalma.ugi._protocol import Go, Query, SetOption, SetPosition, Signal, parse
from sternhalma.ugi._searcher import Searcher


def _speaker(write: Callable[[str], None]) -> Callable[[str], None]:
    """`write` for two threads, and for messages that quote whatever the runner sent."""
    writing = threading.Lock()

    def say(line: str) -> None:
        with writing:
            write(" ".join(line.split()).encode("ascii", "backslashreplace").decode())

    return say


class Session:
    """The state between the lines of a runner. A line that is refused changes none of it."""

    def __init__(self, start: Position, write: Callable[[str], None]) -> None:
        self._say = _speaker(write)
        self._options = Options(start)
        self._searcher = Searcher(self._say)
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
                    self._say("readyok")
                case Signal("uginewgame"):
                    self._set_position(SetPosition(None, ()))
                    self._searcher.forget()
                case Signal("stop"):
                    self._searcher.stop()
                case Query(question):
                    self._say(f"response {self._answer(question)}")
                case SetOption(name, value):
                    self._options = self._options.changed(name, value)
                case SetPosition() as command:
                    self._set_position(command)
                case Go() as limits:
                    self._searcher.go(self.game, limits, self._options)
        except SternhalmaError as error:
            self._say(f"info string {error}")
        return True

    def _introduce(self) -> None:
        self._say(f"id name Sternhalma {VERSION}")
        self._say("id author the Sternhalma project")
        for line in self._options.declarations():
            self._say(line)
        self._say("ugiok")

    def _set_position(self, command: SetPosition) -> None:
        # Runners pass illegal moves on unchecked. Counting them lets max_plies end such a game.
        self._plies_announced = len(command.moves)
        start = self._options.start if command.fen is None else Position.from_fen(command.fen)
        game = Game(start=start)
        for number, move in enumerate(command.moves, 1):
            try:
                game.play(move)
            except SternhalmaError as error:
                raise SetupError(f"move {number}: {error}; the position is unchanged") from None
        self.game = game

    def _answer(self, question: str) -> str:
        position = self.game.position
        match question:
            case "p1turn":
                return str(position.turn == position.colors[0]).lower()
            case "gameover":
                at_limit = 0 < self._options.max_plies <= self._plies_announced
                return str(bool(position.winner) or at_limit).lower()
            case "result" if position.winner:
                return f"p{position.colors.index(position.winner) + 1}win"
            case "result":
                return "none"
            case _:
                return position.fen()
