"""A board to play on in a notebook. It needs the `widget` extra."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from sternhalma._agents import Agent, seated_agents
from sternhalma._arguments import checked_seed
from sternhalma._errors import SetupError, SternhalmaError, needs_extra
from sternhalma._game import Game, nearest
from sternhalma._native import MAX_LEVEL, Move, Ply, Position, brief, whole_number
from sternhalma._search.engine import choose_move
from sternhalma._text import counted
from sternhalma._values import Color, MoveLike
from sternhalma._views import board_json, finished, ply_json, view_json

with needs_extra("widget"):
    import anywidget
    import numpy as np
    import traitlets
    from IPython.core.getipython import get_ipython
    from numpy.typing import ArrayLike, NDArray

    from sternhalma import board, encoding

__all__ = ["Board"]

Numbers: TypeAlias = Mapping[Any, float] | ArrayLike
Source: TypeAlias = Numbers | Callable[[Position], Numbers | None] | None
Named: TypeAlias = dict[str, float]

_WEB = Path(__file__).with_name("_web")
_MODULES = {
    path.relative_to(_WEB).as_posix(): path.read_text("utf-8")
    for pattern in ("notebook/widget.js", "sternhalma-board.js", "board/*.js")
    for path in _WEB.glob(pattern)
}


class Board(anywidget.AnyWidget):
    """A board that shows `game`, by default a new one, and plays in it the moves that are clicked.

    `computers` gives colours to the engine, by a level from 1 to 5, or to any other agent. `seed`
    decides their choices. `facing` is the colour whose home is at the bottom, by default the first
    that a person plays. `coordinates` writes each hole's name on it.

    >>> import sternhalma as sh
    >>> board = sh.widget.Board(computers={"blue": 1})
    >>> print(board.play("c2-e8"), board.game.turn, board.ply)  # blue has replied
    c2-e8 red 2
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
        if not isinstance(computers, Mapping | None):
            raise SetupError(f'computers is a dict such as {{"blue": 3}}, not {brief(computers)}')
        self._agents = dict(_computer(game, *each) for each in (computers or {}).items())
        self._random = random.Random(checked_seed(seed))
        first_person = min(game.start.colors, key=lambda color: color in self._agents)
        facing = first_person if facing is None else _color(game, facing)
        self._options = {"facing": facing, "coordinates": bool(coordinates)}
        self._holes: Source = None
        self._moves: Source = None
        # `ply` indexes this copy, since other code may change the game at any time.
        self._seen = game.copy()
        self._frames = 0
        rules = game.start.rules
        super().__init__(_geometry=board_json(rules.board, rules.camp))
        self.observe(lambda _change: self._draw(), "ply")
        self._show_latest()
        self._let_computers_reply()
        self.on_msg(self._on_request)
        self._shell = get_ipython()
        if self._shell:
            self._shell.events.register("post_run_cell", self._after_cell)

    @property
    def game(self) -> Game:
        """The game itself, not a copy."""
        return self._game

    @property
    def position(self) -> Position:
        """The position on show."""
        return self._seen.positions[int(self.ply)]

    def play(self, move: MoveLike) -> Ply:
        """Play a move as a click would, and let the computers reply."""
        ply = self._game.play(move)
        self._show_latest()
        self._let_computers_reply()
        return ply

    def undo(self) -> None:
        """Take back the last move by a person, and the computers' replies."""
        if not (plies := self._plies_to_undo()):
            raise IndexError("there is no move by a person to undo")
        for _ in range(plies):
            self._game.undo()
        self._show_latest()

    def refresh(self) -> None:
        """Show what other code has done to the game. In Jupyter, the end of each cell does this."""
        if self._game != self._seen:
            self._show_latest()

    def color_holes(self, values: Source) -> None:
        """Tint holes by a dict of numbers, or by an array of shape `(121,)`. `None` clears them.

        They stay until they are replaced. The array goes by hole number, not by the mover's view.
        A function that returns such values is called for each position that is shown. A number
        that is not finite, or an array of the wrong shape, raises `SetupError` and changes nothing.
        """
        named = _hole_values(values, self.position)
        self._holes = values if callable(values) else named
        self._draw()

    def color_moves(self, values: Source) -> None:
        """Draw moves by a dict of numbers, or by an array with one for each action, like a policy.

        They are drawn only in the current position, and those of illegal actions are ignored.
        Functions, `None` and bad values are treated as in `color_holes`.
        """
        position = self.position
        named = _move_values(values, position)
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

    def _show_latest(self) -> None:
        """Show the game as it stands."""
        self._seen = self._game.copy()
        if self.ply == (plies := len(self._seen.history)):
            self._draw()
        self.ply = plies

    def _is_human_turn(self, position: Position) -> bool:
        """The pass of a colour that has finished counts as a computer's move."""
        return position.turn not in self._agents and not position.is_auto_pass

    def _plies_to_undo(self) -> int:
        """How many plies go back to a person's last turn, or 0 if no person has moved."""
        earlier = enumerate(reversed(self._game.positions[:-1]), 1)
        return next((plies for plies, each in earlier if self._is_human_turn(each)), 0)

    def _play_computer(self) -> None:
        position, move = self._game.position, Move.PASS
        if not position.is_auto_pass:
            move = choose_move(
                self._agents[position.turn], self._game, self._random.getrandbits(64)
            )
        self._game.play(move)
        self._show_latest()

    def _let_computers_reply(self) -> None:
        # Computers alone would block the kernel for the whole game, so the Play button drives them.
        game = self._game
        people = set(game.start.colors) - set(self._agents)
        while people - set(finished(game.position)) and not game.is_over:
            if self._is_human_turn(game.position):
                break
            self._play_computer()

    def _on_request(self, _widget: object, request: Mapping[str, Any], _buffers: object) -> None:
        action, value = request["action"], request["value"]
        try:
            if action == "show":
                self.ply = max(0, min(value, len(self._seen.history)))
            elif request["game"] != _version(self._game):
                self._show_latest()
                self._draw("The game had changed, so nothing was done.")
            elif action == "play":
                self.play(value)
            elif action == "undo":
                self.undo()
            elif action == "advance":
                self._play_computer()
        # Jupyter would put the error in a log that few people see.
        except Exception as error:
            self._draw(_message(error))

    def _draw(self, message: str = "") -> None:
        game, position = self._seen, self.position
        history, errors = game.history, [message]
        is_latest = self.ply == len(history)
        is_live = is_latest and not game.is_over

        def named(values: Callable[[Source, Position], Named | None], source: Source) -> object:
            try:
                return values(source, position)
            except Exception as error:
                errors.append(_message(error))
                return None

        view = view_json(position, lambda: None, ended=is_latest and game.is_over)
        self._frames += 1
        self._state = {
            **self._options,
            "frame": self._frames,
            "game": _version(game),
            "view": {**view, "history": list(map(ply_json, history[: self.ply]))},
            "ply": self.ply,
            "plies": len(history),
            "status": _status(game, self.ply),
            "can_move": is_live and self._is_human_turn(position),
            "can_undo": self._plies_to_undo() > 0,
            "awaits_computer": is_live and not self._is_human_turn(position),
            "holes": named(_hole_values, self._holes),
            "moves": named(_move_values, self._moves),
            "error": " ".join(filter(None, errors)),
        }


def _color(game: Game, name: str) -> Color:
    if (color := Color(name)) not in game.start.colors:
        raise SetupError(f"{color} is not in this game")
    return color


def _computer(game: Game, name: str, player: int | Agent) -> tuple[Color, Agent]:
    color = _color(game, name)
    if not isinstance(player, str) and not callable(player):
        player = f"search:level={whole_number(f'the level of {color}', player, 1, MAX_LEVEL)}"
    return color, seated_agents(game.start, [player])[0]


def _version(game: Game) -> str:
    """The browser sends this back with each request, so that an outdated one is refused."""
    return f"{len(game.history)} {game.position.fen()}"


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, SternhalmaError) else f"{type(error).__name__}: {error}"


def _status(game: Game, plies: int) -> str:
    history = game.history
    if plies < len(history):
        last = f": {history[plies - 1].color} played {history[plies - 1]}" if plies else ""
        return f"Ply {plies} of {len(history)}{last}"
    if not game.is_over:
        partners = [color for color in game.start.team(game.turn) if color != game.turn]
        turn = f"{game.turn.title()} to move" + (f", with {_listed(partners)}" if partners else "")
        return f"{turn}. {_score(game)}." if game.at_limit == "score" else turn
    if len(game.places) > 1:
        return f"Places: {', '.join(game.places)}"
    ending = _side(game, game.winner, "wins", "win").capitalize() if game.winner else "Game over"
    return ending if game.termination == "finished" else f"{ending} ({game.termination})"


def _score(game: Game) -> str:
    plies = (game.max_plies or 0) - len(game.history)
    left = f"{counted(math.ceil(plies / len(game.start.colors)), 'round')} left"
    return left if game.places else f"{left}; {_side(game, nearest(game), 'is', 'are')} nearest"


def _side(game: Game, color: Color, singular: str, plural: str) -> str:
    """A colour and its partners, with the verb that fits."""
    team = game.start.team(color)
    return f"{_listed(team)} {plural if len(team) > 1 else singular}"


def _listed(colors: Sequence[Color]) -> str:
    return " and ".join(filter(None, [", ".join(colors[:-1]), colors[-1]]))


def _hole_values(source: Source, position: Position) -> Named | None:
    numbers = source(position) if callable(source) else source
    if numbers is None:
        return None
    holes = board.holes(position.rules)
    if not isinstance(numbers, Mapping):
        vector = _vector(numbers, len(board.HOLES), "hole")
        numbers = {hole: vector[hole] for hole in holes}
    for hole in numbers:
        if board.number(hole) not in holes:
            raise SetupError(f"{board.name(hole)} is not a hole of {position.rules.board}")
    return _finite({board.name(hole): value for hole, value in numbers.items()})


def _move_values(source: Source, position: Position) -> Named | None:
    """A function is not called for a position that is won."""
    if callable(source):
        source = None if position.winner else source(position)
    if source is None:
        return None
    if isinstance(source, Mapping):
        actions = {encoding.encode(position, move): value for move, value in source.items()}
        return _finite({str(encoding.decode(position, key)): actions[key] for key in actions})
    vector = _vector(source, encoding.action_count(position.rules), "action")
    moves = position.legal_moves()
    return _finite({str(move): vector[encoding.encode(position, move)] for move in moves})


def _vector(numbers: object, size: int, noun: str) -> NDArray[np.float64]:
    wanted = f"give a dict, or an array of shape ({size},) with a number for each {noun}"
    try:
        vector = np.asarray(numbers, np.float64)
    except (ValueError, TypeError, RuntimeError) as error:
        raise SetupError(f"{wanted}, not {brief(numbers)} ({error})") from None
    if vector.shape != (size,):
        raise SetupError(f"{wanted}, not one of shape {vector.shape}")
    return vector


def _finite(values: Mapping[str, Any]) -> Named:
    for name, value in values.items():
        try:
            is_finite = not isinstance(value, str | bytes) and np.isfinite(float(value))
        except (TypeError, ValueError, OverflowError):
            is_finite = False
        if not is_finite:
            raise SetupError(f"the value of {name} must be a finite number, not {brief(value)}")
    return {name: float(value) for name, value in values.items()}
