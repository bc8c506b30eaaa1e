"""What `replay` shows of a game: the position after any ply, and keys to step between them."""

from collections.abc import Iterable

import typer

from sternhalma._cli.output import print_board
from sternhalma._drawing.diagram import status
from sternhalma._drawing.names import path_text
from sternhalma._game import Game
from sternhalma._text import printable

_HELP = "right, n or space: next   left or p: back   g: start   G: end   q: quit"
# Arrow keys arrive as one of two escape sequences on Unix, and as a scan code on Windows.
_NEXT = {"n", " ", "\r", "\n", "\x1b[C", "\x1bOC", "\xe0M"}
_BACK = {"p", "b", "\x7f", "\x1b[D", "\x1bOD", "\xe0K"}
_START = {"g", "\x1b[H", "\x1bOH", "\xe0G"}
_END = {"G", "\x1b[F", "\x1bOF", "\xe0O"}
_QUIT = {"q", "Q", "\x1b", ""}


class Viewer:
    """Positions are numbered by the plies played before them, so 0 is the start."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._positions = game.positions
        self._history = game.history

    def facts(self, shown: Iterable[int]) -> dict[str, object]:
        """The game and some of its positions, for JSON."""
        game = self._game
        return {
            "tags": game.tags,
            "winner": game.winner,
            "termination": game.termination,
            "plies": len(self._history),
            "positions": [self._position_facts(played) for played in shown],
            "places": game.places,
        }

    def print(self, shown: Iterable[int]) -> None:
        """The tags, and then each of these positions."""
        for name, value in self._game.tags.items():
            print(printable(f"{name}: {value}"))
        for index, played in enumerate(shown):
            if index or self._game.tags:
                print()
            is_last = played == len(self._history)
            position = self._positions[played]
            print_board(position, self._game._status() if is_last else status(position))
            print(printable(self._caption(played)))

    def browse(self) -> None:
        """Show one position at a time, until the user quits."""
        from rich.console import Console

        console = Console()
        played, last = 0, len(self._history)
        while True:
            console.clear()
            self.print([played])
            print(_HELP, flush=True)
            try:
                key = typer.getchar()
            except EOFError:
                return
            if key in _QUIT:
                return
            played += (key in _NEXT) - (key in _BACK)
            played = 0 if key in _START else last if key in _END else max(0, min(played, last))

    def _position_facts(self, played: int) -> dict[str, object]:
        ply = self._history[played - 1] if played else None
        return {
            "ply": played,
            "color": ply.color if ply else None,
            "move": path_text(ply.path) if ply else None,
            "comment": ply.comment if ply else self._game.comment,
            "fen": self._positions[played].fen(),
        }

    def _caption(self, played: int) -> str:
        what, comment = "the start", self._game.comment
        if played:
            ply = self._history[played - 1]
            round_number = (played - 1) // len(self._game.start.colors) + 1
            what, comment = f"{round_number}. {ply.color} {path_text(ply.path)}", ply.comment
        caption = f"ply {played} of {len(self._history)}: {what}"
        return f"{caption} {{{comment}}}" if comment else caption
