"""A game: a start position, the plies played from it, and how it ended."""

from __future__ import annotations

import operator
from copy import copy
from typing import Any, Self, get_args

from sternhalma._arguments import check_pickle_version, ply_limit, start_position
from sternhalma._errors import SetupError
from sternhalma._native import History, Move, Ply, Position, brief
from sternhalma._outcome import Outcome
from sternhalma._pickling import pickled_in
from sternhalma._values import Color, Concession, MoveLike, Rules, Termination

_PICKLE_VERSION = 2


@pickled_in("sternhalma")
class Game:
    """A game in progress, with its history, undo and redo.

    `start=` may be any position, and must agree with `players=` and `rules=` if those are given.
    After `max_plies` plies without a win, the game is truncated.
    Threads may share a game: each call takes effect whole or raises.
    """

    tags: dict[str, str]
    """Free-form facts, such as the players' names. Records keep them."""

    comment: str
    """A comment on the game as a whole."""

    def __init__(
        self,
        players: int | None = None,
        rules: Rules | str | None = None,
        *,
        start: Position | None = None,
        max_plies: int | None = None,
    ) -> None:
        start = start_position(players, rules, start)
        self._max_plies = ply_limit(max_plies)
        # Each of its calls is atomic. Whatever needs several of them asks a copy.
        self._plies = History(start, self._max_plies)
        self.tags = {}
        self.comment = ""

    @property
    def start(self) -> Position:
        """The position before the first ply."""
        return self._plies.start()

    @property
    def position(self) -> Position:
        """The current position."""
        return self._plies.position()

    @property
    def positions(self) -> tuple[Position, ...]:
        """The start, and the position after each ply."""
        return self._plies.positions()

    @property
    def history(self) -> tuple[Ply, ...]:
        """The plies played so far."""
        return self._plies.plies()

    @property
    def turn(self) -> Color:
        """The colour to move."""
        return self._plies.turn()

    @property
    def max_plies(self) -> int | None:
        """The ply limit, if there is one."""
        return self._max_plies

    @property
    def winner(self) -> Color | None:
        """The colour that won on the board, or whose only rival conceded."""
        outcome = _outcome(self._plies)
        return outcome.winner if outcome else None

    @property
    def places(self) -> tuple[Color, ...]:
        """The colours that have finished, the first place first. Without `play_on`, the winner."""
        if self.start.rules.play_on:
            return self.position.places
        return (winner,) if (winner := self.winner) else ()

    @property
    def conceded_by(self) -> Color | None:
        """The colour that resigned or forfeited, unless the game is from a file that omits it."""
        outcome = _outcome(self._plies)
        return outcome.conceded_by if outcome else None

    @property
    def termination(self) -> Termination | None:
        """How the game ended, or `None` while it goes on."""
        outcome = _outcome(self._plies)
        return outcome.termination if outcome else None

    @property
    def truncated(self) -> bool:
        """Whether the ply limit ended the game. That is not a draw."""
        return self.termination == "truncated"

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, in any way."""
        return self._plies.outcome() is not None

    def legal_moves(self) -> list[Move]:
        """Every legal move, sorted. There is none once the game is over."""
        return self._plies.legal_moves()

    def play(self, move: MoveLike, comment: str | None = None) -> Ply:
        """Play a `Move`, text or a sequence of holes. Two holes get the canonical path.

        A `Ply` keeps its path, and its comment unless another is given.
        """
        return self._plies.play(move, comment)

    def undo(self) -> Ply:
        """Take back the last ply, and with it any concession that followed it."""
        return self._plies.undo()

    def redo(self) -> Ply:
        """Play the ply that was last taken back."""
        return self._plies.redo()

    def annotate(self, comment: str, index: int = -1) -> Ply:
        """Set the comment of `history[index]`, the last ply by default."""
        if not isinstance(comment, str):
            raise SetupError(f"the comment must be text, not {brief(comment)}")
        return self._plies.annotate(comment, operator.index(index))

    def concede(self, color: str, termination: Concession = "resignation") -> None:
        """End the game. With two players the other wins; with more, nobody does."""
        _concede(self, Color(color), termination, is_known=True)

    def svg(self, *, size: int | None = None) -> str:
        """The board as SVG, with the last ply's path drawn on it."""
        from sternhalma._drawing.svg import draw

        history = self._plies.copy()
        return draw(history.position(), history.plies()[-1].path if history else (), size=size)

    def animate(self, *, seconds: float = 0.8, size: int | None = None) -> str:
        """The whole game as an SVG that plays on a loop, taking `seconds` for each ply."""
        from sternhalma._drawing.animation import animate

        history = self._plies.copy()
        return animate(
            self.start, history.plies(), copy(self.tags), _status(history), seconds, size
        )

    def copy(self) -> Self:
        """An independent game in the same state."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._plies, twin.tags = self._plies.copy(), copy(self.tags)
        return twin

    __copy__ = copy

    def _repr_svg_(self) -> str:
        return self.svg()

    def _content(self) -> tuple[object, ...]:
        """What every record holds. Format 1 does not say who conceded among three or more."""
        history = self._plies.copy()
        outcome = _outcome(history)
        played = history.plies(), outcome and (outcome.termination, outcome.winner)
        return self.start, self._max_plies, played, self.tags, self.comment

    def __eq__(self, other: object) -> bool:
        """Neither `conceded_by` nor what could be redone counts."""
        return self._content() == other._content() if isinstance(other, Game) else NotImplemented

    def __str__(self) -> str:
        from sternhalma._drawing.diagram import diagram

        history = self._plies.copy()
        return diagram(history.position(), _status(history))

    def __repr__(self) -> str:
        history = self._plies.copy()
        return f"<Game at ply {len(history)}: {_status(history)}>"

    def _status(self) -> str:
        return _status(self._plies.copy())

    def __getstate__(self) -> dict[str, Any]:
        game = Game.copy(self)
        is_conceded = game.termination in get_args(Concession)
        return {
            "version": _PICKLE_VERSION,
            "start": game.start,
            "max_plies": game._max_plies,
            "plies": list(game._plies.plies()),
            "undone": game._plies.undone()[::-1],
            "concession": (game.termination, game.winner) if is_conceded else None,
            "conceded_by": game.conceded_by,
            # Users' own attributes, and the tags and comment, travel as they are.
            "attributes": {
                key: value for key, value in vars(game).items() if key not in _OWN_STATE
            },
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_version("Game", state["version"], _PICKLE_VERSION)
        Game.__init__(self, start=state["start"], max_plies=state["max_plies"])
        for ply in [*state["plies"], *reversed(state["undone"])]:
            Game.play(self, ply)
        for _ in state["undone"]:
            Game.undo(self)
        if concession := state["concession"]:
            # Version 1 does not say who conceded.
            concede_as_recorded(self, concession[0], concession[1], state.get("conceded_by"))
        vars(self).update(state["attributes"])


_OWN_STATE = frozenset({"_max_plies", "_plies"})


def _outcome(history: History) -> Outcome | None:
    ending = history.outcome()
    return Outcome(*ending) if ending else None


def _status(history: History) -> str:
    return str(_outcome(history) or f"{history.turn()} to move")


def _concede(game: Game, color: Color, termination: Concession, *, is_known: bool) -> None:
    if termination not in get_args(Concession):
        raise SetupError(f"termination is 'resignation' or 'forfeit', not {brief(termination)}")
    if color not in game.start.colors:
        raise SetupError(f"{color} is not in this game")
    rivals = [rival for rival in game.start.colors if rival != color]
    winner = rivals[0] if len(rivals) == 1 else None
    game._plies.concede(color, termination == "forfeit", winner, is_known)


def concede_as_recorded(
    game: Game, termination: Concession, winner: str | None, conceded_by: str | None = None
) -> None:
    """End a game that is being read. Its winner tells who conceded only among one or two."""
    colors = game.start.colors
    loser = conceded_by or next((color for color in colors if color != winner), game.turn)
    _concede(game, Color(loser), termination, is_known=bool(conceded_by) or len(colors) <= 2)


def replayed(source: Game, plies: int | None = None, max_plies: int | None = None) -> Game:
    """The first `plies` of a game, or all, with no concession and with a ply limit of its own."""
    game = Game(start=source.start, max_plies=max_plies)
    game.tags, game.comment = source.tags.copy(), source.comment
    for ply in source.history[:plies]:
        game.play(ply)
    return game


def play_all(game: Game, moves: list[str], comments: dict[int, str]) -> None:
    """Play `moves` up to the first that is illegal. `comments` go by the index of a move."""
    game._plies.play_all(moves, comments)
