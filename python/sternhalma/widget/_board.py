"""The widget: a `Game`, the state that the browser shows of it, and the browser's requests."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from sternhalma._agents import Agent
from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import Ply, Position, brief, whole_number
from sternhalma._values import Color, MoveLike
from sternhalma._views import board_json, ply_json, view_json
from sternhalma.widget._seats import Seats
from sternhalma.widget._values import Named, Source, hole_values, move_values

_WEB = Path(__file__).parent.with_name("_web")
_MODULES = {
    path.relative_to(_WEB).as_posix(): path.read_text("utf-8")
    for pattern in ("notebook/widget.js", "sternhalma-board.js", "board/*.js")
    for path in _WEB.glob(pattern)
}


class Board(anywidget.AnyWidget):
    """A board that shows `game`, and plays in it the moves that are clicked.

    `computers` gives colours to the engine, by a level from 1 to 5, or to any other agent. `seed`
    decides their choices. `facing` is the colour whose home is at the bottom, by default the first
    that a person plays. `coordinates` writes each hole's name on it.
    """

    _esm = _WEB / "notebook" / "loader.js"
    _css = _WEB / "notebook" / "widget.css"
    _modules = traitlets.Dict(_MODULES, read_only=True).tag(sync=True)
    _geometry = traitlets.Dict().tag(sync=True)
    _state = traitlets.Dict().tag(sync=True)
    _shell = None

    ply = traitlets.Any(0)
    """How many plies of the game are on show. Set it to step through the game, or observe it."""

    def __init__(
        self,
        game: Game | None = None,
        computers: Mapping[str, int | Agent] | None = None,
        *,
        facing: str | None = None,
        coordinates: bool = False,
        seed: int | None = None,
    ) -> None:
        if not isinstance(game, Game | None):
            raise SetupError(f"Board takes a Game, not {brief(game)}; see Game(start=position)")
        self._game = game = Game() if game is None else game
        self._seats = Seats(game, computers, seed)
        facing = self._seats.first_person if facing is None else Color(facing)
        if facing not in game.start.colors:
            raise SetupError(f"{facing} is not in this game")
        self._looks = {"facing": facing, "coordinates": bool(coordinates)}
        self._holes: Source = None
        self._moves: Source = None
        # The game as the board last saw it, which `ply` counts in.
        self._seen = game.copy()
        self._frames = 0
        rules = game.start.rules
        super().__init__(_geometry=board_json(rules.board, rules.camp))
        self._follow()
        self._let_computers_reply()
        self.on_msg(self._answer)
        if shell := get_ipython():
            shell.events.register("post_run_cell", self._after_cell)
            self._shell = shell

    @property
    def game(self) -> Game:
        """The game itself, not a copy."""
        return self._game

    @property
    def position(self) -> Position:
        """The position on show."""
        position: Position = self._seen.positions[self.ply]
        return position

    def play(self, move: MoveLike) -> Ply:
        """Play a move as a click would, and let the computers reply."""
        ply = self._game.play(move)
        self._follow()
        self._let_computers_reply()
        return ply

    def undo(self) -> None:
        """Take back the last move by a person, and the computers' replies."""
        if not (plies := self._seats.plies_to_undo()):
            raise IndexError("there is no move by a person to undo")
        for _ in range(plies):
            self._game.undo()
        self._follow()

    def refresh(self) -> None:
        """Show what other code has done to the game. In Jupyter, the end of each cell does this."""
        if self._game != self._seen:
            self._follow()

    def color_holes(self, values: Source) -> None:
        """Tint holes by a dict of numbers, or by an array of shape `(121,)`. `None` clears them.

        A function that returns such values is asked about each position that comes on show.
        """
        named = hole_values(values, self.position)
        self._holes = values if callable(values) else named
        self._draw()

    def color_moves(self, values: Source) -> None:
        """Draw moves by a dict of numbers, or by an array with one for each action, like a policy.

        They last as long as the position on show, and `None` clears them. A function that returns
        such values is asked about each position that comes on show.
        """
        position = self.position
        named = move_values(values, position)
        self._moves = values if callable(values) else lambda now: named if now == position else None
        self._draw()

    def close(self) -> None:
        """Remove the board from the notebook. The game stays as it is."""
        if self._shell:
            self._shell.events.unregister("post_run_cell", self._after_cell)
            self._shell = None
        super().close()

    def __repr__(self) -> str:
        return f"<Board of {self._game!r}>"

    def _after_cell(self, _result: object) -> None:
        self.refresh()

    @traitlets.validate("ply")
    def _check_ply(self, proposal: Mapping[str, object]) -> int:
        return whole_number("ply", proposal["value"], 0, len(self._seen.history))

    @traitlets.observe("ply")
    def _show_ply(self, _change: object) -> None:
        self._draw()

    def _follow(self) -> None:
        """Show the game as it stands."""
        self._seen = self._game.copy()
        if self.ply == (plies := len(self._seen.history)):
            self._draw()
        self.ply = plies

    def _advance(self) -> None:
        self._game.play(self._seats.computer_move())
        self._follow()

    def _let_computers_reply(self) -> None:
        # Computers alone would hold the kernel for the whole game, so the Play button drives them.
        while self._seats.await_computer and self._seats.have_person_racing:
            self._advance()

    def _answer(self, _widget: object, request: Mapping[str, Any], _buffers: object) -> None:
        action, value = request["action"], request["value"]
        try:
            if action == "show":
                self.ply = max(0, min(value, len(self._seen.history)))
            elif request["game"] != _mark(self._game):
                self._follow()
                self._draw("The game had changed, so nothing was done.")
            elif action == "play":
                self.play(value)
            elif action == "undo":
                self.undo()
            elif action == "advance":
                self._advance()
        # Jupyter would put the error in a log that few people see.
        except Exception as error:
            self._draw(_explained(error))

    def _draw(self, fault: str = "") -> None:
        game, position, seats = self._seen, self.position, self._seats
        history, faults = game.history, [fault]
        is_latest = self.ply == len(history)

        def named(values: Callable[[Source, Position], Named | None], source: Source) -> object:
            try:
                return values(source, position)
            except Exception as error:
                faults.append(_explained(error))
                return None

        view = view_json(position, lambda: None, ended=is_latest and game.is_over)
        self._frames += 1
        self._state = {
            **self._looks,
            "frame": self._frames,
            "game": _mark(game),
            "view": {**view, "history": list(map(ply_json, history[: self.ply]))},
            "ply": self.ply,
            "plies": len(history),
            "status": _status(game, self.ply),
            "may_move": is_latest and seats.await_person,
            "may_undo": seats.plies_to_undo() > 0,
            "awaits_computer": is_latest and seats.await_computer,
            "holes": named(hole_values, self._holes),
            "moves": named(move_values, self._moves),
            "fault": " ".join(filter(None, faults)),
        }


def _mark(game: Game) -> str:
    """What a request must quote, so that one about an earlier state changes nothing."""
    return f"{len(game.history)} {game.position.fen()}"


def _explained(error: Exception) -> str:
    return str(error) if isinstance(error, SternhalmaError) else f"{type(error).__name__}: {error}"


def _status(game: Game, plies: int) -> str:
    history = game.history
    if plies < len(history):
        last = f": {history[plies - 1].color} played {history[plies - 1]}" if plies else ""
        return f"Ply {plies} of {len(history)}{last}"
    if not game.is_over:
        return f"{game.turn.title()} to move"
    if len(game.places) > 1:
        return f"Places: {', '.join(game.places)}"
    ending = f"{game.winner.title()} wins" if game.winner else "Game over"
    return ending if game.termination == "finished" else f"{ending} ({game.termination})"
