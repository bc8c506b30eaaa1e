"""A game: a start position, the plies played from it, and how it ended."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from threading import RLock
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
from sternhalma._game.outcome import Outcome, conceded
from sternhalma._game.setup import check_pickle_version, ply_limit, start_position
from sternhalma._native import Move, Ply, Position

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
        # The lock guards what follows. It is not held while a move is judged, which can be slow.
        self._lock = RLock()
        self._positions = [start]
        self._plies: list[Ply] = []
        self._undone: list[tuple[Position, Ply]] = []
        self._concession: Outcome | None = None
        # The current position, unless a concession or the ply limit bars further moves.
        # Each change sets this last, so a game that goes on can be read without the lock.
        self._open: Position | None = start
        self.tags = {}
        self.comment = ""

    @property
    def start(self) -> Position:
        """The position before the first ply."""
        return self._positions[0]

    @property
    def position(self) -> Position:
        """The current position."""
        if (position := self._open) is not None:
            return position
        with self._lock:
            return self._positions[-1]

    @property
    def positions(self) -> tuple[Position, ...]:
        """The start, and the position after each ply."""
        with self._lock:
            return tuple(self._positions)

    @property
    def history(self) -> tuple[Ply, ...]:
        """The plies played so far."""
        with self._lock:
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
        outcome = self._outcome()
        return outcome.winner if outcome else None

    @property
    def places(self) -> tuple[Color, ...]:
        """The colours that have finished, the first place first. Without `play_on`, the winner."""
        if self.start.rules.play_on:
            return self.position.places
        return (winner,) if (winner := self.winner) else ()

    @property
    def conceded_by(self) -> Color | None:
        """The colour that resigned or forfeited. A record of three or more players omits it."""
        outcome = self._outcome()
        return outcome.conceded_by if outcome else None

    @property
    def termination(self) -> Termination | None:
        """How the game ended, or `None` while it goes on."""
        outcome = self._outcome()
        return outcome.termination if outcome else None

    @property
    def truncated(self) -> bool:
        """Whether the ply limit ended the game. That is not a draw."""
        return self.termination == "truncated"

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, in any way."""
        return self._outcome() is not None

    def legal_moves(self) -> list[Move]:
        """Every legal move, sorted. There is none once the game is over."""
        position = self._open
        return [] if position is None else position.legal_moves()

    def play(self, move: MoveLike, comment: str | None = None) -> Ply:
        """Play a `Move`, text or a sequence of holes. Two holes get the canonical path.

        A `Ply` keeps its path, and its comment unless another is given.
        """
        if comment is None:
            if type(move) is Ply:
                comment = move.comment
        elif not isinstance(comment, str):
            raise SetupError(
                f"the comment must be text, not {shown(comment)}; "
                "a move is one argument, as in play((4, 17))"
            )
        while True:
            before = self._open
            if before is None:
                if outcome := self._outcome():
                    raise _game_over(f"{Move.parse(move)} is illegal", outcome)
                continue
            position, ply = before._play_ply(move, comment)
            # A `with` block, or a call of a shared helper, would slow a playout measurably.
            try:
                self._lock.acquire()
                if self._open is before:
                    if self._undone:
                        self._undone = []
                    self._positions.append(position)
                    self._plies.append(ply)
                    limit = self._max_plies
                    self._open = None if limit and len(self._plies) == limit else position
                    return ply
            finally:
                self._lock.release()
            # Another thread came first, so the move is judged again. An iterator is used up.
            if isinstance(move, Iterator):
                move = ply

    def undo(self) -> Ply:
        """Take back the last ply, and with it any concession that followed it."""
        with self._lock:
            if not self._plies:
                raise IndexError("there is no ply to undo")
            ply = self._plies.pop()
            self._undone.append((self._positions.pop(), ply))
            self._concession = None
            self._open = self._positions[-1]
            return ply

    def redo(self) -> Ply:
        """Play the ply that was last taken back."""
        with self._lock:
            if not self._undone:
                raise IndexError("there is no ply to redo")
            position, ply = self._undone.pop()
            self._positions.append(position)
            self._plies.append(ply)
            self._open = None if len(self._plies) == self._max_plies else position
            return ply

    def annotate(self, comment: str, index: int = -1) -> Ply:
        """Set the comment of `history[index]`, the last ply by default."""
        if not isinstance(comment, str):
            raise SetupError(f"the comment must be text, not {shown(comment)}")
        with self._lock:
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
        with self._lock:
            if outcome := self._outcome():
                raise _game_over(f"{color} cannot concede", outcome)
            self._undone = []
            self._concession = conceded(self.start.colors, color, termination)
            self._open = None

    def svg(self, *, size: int | None = None) -> str:
        """The board as SVG, with the last ply's path drawn on it."""
        from sternhalma._draw.svg import draw

        with self._lock:
            position, path = self.position, self._plies[-1].path if self._plies else ()
        return draw(position, path, size=size)

    def animate(self, *, seconds: float = 0.8, size: int | None = None) -> str:
        """The whole game as an SVG that plays on a loop, taking `seconds` for each ply."""
        from sternhalma._draw.animation import animate

        with self._lock:
            history, status = self.history, self._status()
        return animate(self.start, history, copy(self.tags), status, seconds, size)

    def copy(self) -> Self:
        """An independent game in the same state."""
        twin = object.__new__(type(self))
        with self._lock:
            vars(twin).update(vars(self))
            twin._positions, twin._plies = self._positions.copy(), self._plies.copy()
            twin._undone, twin.tags = self._undone.copy(), copy(self.tags)
        twin._lock = RLock()
        return twin

    __copy__ = copy

    def _outcome(self) -> Outcome | None:
        position = self._open
        if position is not None and position.winner is None:
            return None
        with self._lock:
            if self._concession:
                return self._concession
            if winner := self._positions[-1].winner:
                return Outcome("finished", winner)
            return Outcome("truncated") if self._open is None else None

    def _repr_svg_(self) -> str:
        return self.svg()

    def _content(self) -> tuple[object, ...]:
        """What a record holds, which does not include who conceded."""
        with self._lock:
            played = self.history, self.termination, self.winner
        return self.start, self._max_plies, played, self.tags, self.comment

    def __eq__(self, other: object) -> bool:
        """Games are equal when their records are. What could be redone does not count."""
        return self._content() == other._content() if isinstance(other, Game) else NotImplemented

    def __str__(self) -> str:
        from sternhalma._draw.diagram import diagram

        with self._lock:
            position, status = self.position, self._status()
        return diagram(position, status)

    def __repr__(self) -> str:
        with self._lock:
            return f"<Game at ply {len(self._plies)}: {self._status()}>"

    def _status(self) -> str:
        return str(self._outcome() or f"{self.turn} to move")

    def __getstate__(self) -> dict[str, Any]:
        game = Game.copy(self)
        return {
            "version": _PICKLE_VERSION,
            "start": game.start,
            "max_plies": game._max_plies,
            "plies": game._plies,
            "undone": [ply for _, ply in game._undone],
            "concession": (game.termination, game.winner) if game._concession else None,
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
        # Version 1 does not say who conceded.
        if color := state.get("conceded_by"):
            Game.concede(self, color, state["concession"][0])
        elif state["concession"]:
            concede_as_recorded(self, *state["concession"])
        vars(self).update(state["attributes"])


_OWN_STATE = frozenset(
    {"_max_plies", "_lock", "_positions", "_plies", "_undone", "_concession", "_open"}
)


def _game_over(refused: str, outcome: Outcome) -> IllegalMoveError:
    return IllegalMoveError(f"{refused}: the game is over ({outcome.termination})", "game_over")


def concede_as_recorded(game: Game, termination: Concession, winner: str | None) -> None:
    """End a game that is being read. Its winner tells who conceded only among one or two."""
    colors = game.start.colors
    Game.concede(game, next((color for color in colors if color != winner), game.turn), termination)
    if len(colors) > 2:
        game._concession = Outcome(termination)


def replayed(source: Game, plies: int | None = None, max_plies: int | None = None) -> Game:
    """The first `plies` of a game, or all, with no concession and with a ply limit of its own."""
    game = Game(start=source.start, max_plies=max_plies)
    game.tags, game.comment = source.tags.copy(), source.comment
    for ply in source.history[:plies]:
        game.play(ply)
    return game


def play_all(game: Game, moves: list[str], comments: dict[int, str]) -> None:
    """Fill a new game. No other thread has it yet, which spares the cost of `play`'s lock."""
    position, positions, plies = game.start, game._positions, game._plies
    # `play` takes over where the ply limit comes into it.
    for index, text in enumerate(moves[: game.max_plies - 1] if game.max_plies else moves):
        position, ply = position._play_ply(text, comments.get(index))
        positions.append(position)
        plies.append(ply)
    game._open = position
    for index in range(len(plies), len(moves)):
        game.play(moves[index], comments.get(index))
