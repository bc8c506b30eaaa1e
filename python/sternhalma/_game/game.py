"""A game: a start position, the plies played from it, and how it ended."""

from __future__ import annotations

from typing import Any, Self, get_args

from sternhalma._base import (
    Color,
    Concession,
    IllegalMoveError,
    MoveLike,
    Rules,
    SetupError,
    Termination,
    pickled_in,
    shown,
)
from sternhalma._game.setup import check_pickle_version, ply_limit, start_position
from sternhalma._native import Move, Ply, Position

_PICKLE_VERSION = 1


@pickled_in("sternhalma")
class Game:
    """A game in progress, with its history, undo and redo.

    `start=` may be any position, and must agree with `players=` and `rules=` if those are given.
    After `max_plies` plies without a win, the game is truncated.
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
        self._positions = [start_position(players, rules, start)]
        self._max_plies = ply_limit(max_plies)
        self._plies: list[Ply] = []
        self._undone: list[Ply] = []
        self._concession: tuple[Concession, Color | None] | None = None
        self.tags = {}
        self.comment = ""

    @property
    def start(self) -> Position:
        """The position before the first ply."""
        return self._positions[0]

    @property
    def position(self) -> Position:
        """The current position."""
        return self._positions[-1]

    @property
    def positions(self) -> tuple[Position, ...]:
        """The start, and the position after each ply."""
        return tuple(self._positions)

    @property
    def history(self) -> tuple[Ply, ...]:
        """The plies played so far."""
        return tuple(self._plies)

    @property
    def turn(self) -> Color:
        """The colour to move."""
        return self.position.turn

    @property
    def max_plies(self) -> int | None:
        """The ply limit, if there is one."""
        return self._max_plies

    @property
    def winner(self) -> Color | None:
        """The colour that won on the board, or whose only rival conceded."""
        return self._concession[1] if self._concession else self.position.winner

    @property
    def termination(self) -> Termination | None:
        """How the game ended, or `None` while it goes on."""
        if self._concession:
            return self._concession[0]
        if self._positions[-1].winner:
            return "finished"
        return "truncated" if len(self._plies) == self._max_plies else None

    @property
    def truncated(self) -> bool:
        """Whether the ply limit ended the game. That is not a draw."""
        return self.termination == "truncated"

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, in any way."""
        return self.termination is not None

    def legal_moves(self) -> list[Move]:
        """Every legal move, sorted. There is none once the game is over."""
        if self._concession or len(self._plies) == self._max_plies:
            return []
        return self._positions[-1].legal_moves()

    def play(self, move: MoveLike, comment: str | None = None) -> Ply:
        """Play a `Move`, text or a sequence of holes. Two holes get the canonical path."""
        if comment is not None and not isinstance(comment, str):
            raise SetupError(
                f"the comment must be text, not {shown(comment)}; "
                "a move is one argument, as in play((4, 17))"
            )
        if self._concession or len(self._plies) == self._max_plies:
            raise self._game_over(f"{Move.parse(move)} is illegal")
        position, ply = self._positions[-1]._play_ply(move, comment)
        self._positions.append(position)
        self._plies.append(ply)
        if self._undone:
            self._undone = []
        return ply

    def undo(self) -> Ply:
        """Take back the last ply, and with it any concession that followed it."""
        if not self._plies:
            raise IndexError("there is no ply to undo")
        self._concession = None
        self._positions.pop()
        self._undone.append(self._plies.pop())
        return self._undone[-1]

    def redo(self) -> Ply:
        """Play the ply that was last taken back."""
        if not self._undone:
            raise IndexError("there is no ply to redo")
        self._positions.append(self.position.play(self._undone[-1].path))
        self._plies.append(self._undone.pop())
        return self._plies[-1]

    def annotate(self, comment: str, index: int = -1) -> Ply:
        """Set the comment of `history[index]`, the last ply by default."""
        if not isinstance(comment, str):
            raise SetupError(f"the comment must be text, not {shown(comment)}")
        if not -len(self._plies) <= index < len(self._plies):
            raise IndexError(f"there is no ply {index} to annotate")
        ply = self._plies[index]
        self._plies[index] = Ply(ply.color, ply.path, comment)
        return self._plies[index]

    def concede(self, color: str, termination: Concession = "resignation") -> None:
        """End the game. With two players the other wins; with more, nobody does."""
        color = Color(color)
        if termination not in get_args(Concession):
            raise SetupError(f"termination is 'resignation' or 'forfeit', not {shown(termination)}")
        if color not in self.start.colors:
            raise SetupError(f"{color} is not in this game")
        if self.is_over:
            raise self._game_over(f"{color} cannot concede")
        rivals = [rival for rival in self.start.colors if rival != color]
        self._concession = (termination, rivals[0] if len(rivals) == 1 else None)
        self._undone = []

    def svg(self, *, size: int | None = None) -> str:
        """The board as SVG, with the last ply's path drawn on it."""
        from sternhalma._draw.svg import draw

        return draw(self.position, self._plies[-1].path if self._plies else (), size=size)

    def animate(self, *, seconds: float = 0.8, size: int | None = None) -> str:
        """The whole game as an SVG that plays on a loop, taking `seconds` for each ply."""
        from sternhalma._draw.animation import animate

        return animate(self.start, self.history, self.tags, self._status(), seconds, size)

    def copy(self) -> Self:
        """An independent game in the same state."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._positions, twin._plies = self._positions.copy(), self._plies.copy()
        twin._undone, twin.tags = self._undone.copy(), self.tags.copy()
        return twin

    __copy__ = copy

    def _game_over(self, refused: str) -> IllegalMoveError:
        return IllegalMoveError(f"{refused}: the game is over ({self.termination})", "game_over")

    def _repr_svg_(self) -> str:
        return self.svg()

    def _content(self) -> tuple[object, ...]:
        return self.start, self._max_plies, self._plies, self._concession, self.tags, self.comment

    def __eq__(self, other: object) -> bool:
        """Games are equal when their records are. What could be redone does not count."""
        return self._content() == other._content() if isinstance(other, Game) else NotImplemented

    def __str__(self) -> str:
        from sternhalma._draw.diagram import diagram

        return diagram(self.position, self._status())

    def __repr__(self) -> str:
        return f"<Game at ply {len(self._plies)}: {self._status()}>"

    def _status(self) -> str:
        if self._concession:
            outcome = f"{self.winner} has won" if self.winner else "ended"
            return f"{outcome} by {self.termination}"
        if self.truncated:
            return "truncated"
        return f"{self.winner} has won" if self.winner else f"{self.turn} to move"

    def __getstate__(self) -> dict[str, Any]:
        # Users' own attributes, and the tags and comment, travel as they are.
        attributes = {key: value for key, value in vars(self).items() if key not in _OWN_STATE}
        return {
            "version": _PICKLE_VERSION,
            "start": self.start,
            "max_plies": self._max_plies,
            "plies": self._plies,
            "undone": self._undone,
            "concession": self._concession,
            "attributes": attributes,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_version("Game", state["version"], _PICKLE_VERSION)
        Game.__init__(self, start=state["start"], max_plies=state["max_plies"])
        for ply in state["plies"]:
            Game.play(self, ply.path, ply.comment)
        self._undone, self._concession = list(state["undone"]), state["concession"]
        vars(self).update(state["attributes"])


_OWN_STATE = frozenset({"_positions", "_max_plies", "_plies", "_undone", "_concession"})


def replayed(source: Game, plies: int | None = None, max_plies: int | None = None) -> Game:
    """The first `plies` of a game, or all, with no concession and with a ply limit of its own."""
    game = Game(start=source.start, max_plies=max_plies)
    game.tags, game.comment = source.tags.copy(), source.comment
    for ply in source.history[:plies]:
        game.play(ply.path, ply.comment)
    return game
