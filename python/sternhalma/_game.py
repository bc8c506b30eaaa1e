"""A game: a start position, the plies played from it, and how it ended."""

from __future__ import annotations

import operator
from collections.abc import Callable
from copy import copy
from typing import TYPE_CHECKING, Any, Self, get_args

from sternhalma._arguments import check_pickle_version, ply_limit, start_position
from sternhalma._errors import SetupError
from sternhalma._native import History, Move, Ply, Position, agent_moves, brief
from sternhalma._pickling import pickled_in
from sternhalma._values import AtLimit, Color, Concession, MoveLike, Poll, Rules, Termination

if TYPE_CHECKING:
    from sternhalma._views import StandingJson

# An older release would open a scored game as a truncated one, so only those have version 3.
_PICKLE_VERSIONS = {"truncate": 2, "score": 3}


@pickled_in("sternhalma")
class Game:
    """A game in progress, with its history, undo and redo.

    `start=` may be any position, and must agree with `players=` and `rules=` if those are given.
    After `max_plies` plies without a win, the game is truncated. With `at_limit="score"`, the
    colour or team that is then nearest to its target wins instead.

    >>> game = Game(players=2, max_plies=200)
    >>> game.play("c2-e8")
    Ply('red', 'c2-e8')
    >>> game.concede("blue")
    >>> game
    <Game at ply 1: red has won by resignation>

    Threads may share a game. Each call takes effect whole or raises, and a move is judged in the
    position in which it takes effect. Read from a `copy()` when several values have to agree.

    Games are equal when they have the same start, limit, plies, termination, winner, tags and
    comments. Plies that could be redone do not count. Nor does `conceded_by`, so that a game
    equals its copy in a file of format 1.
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
        at_limit: AtLimit = "truncate",
    ) -> None:
        # Each native call is atomic. A method that needs several makes them on a copy.
        self._plies = History(start_position(players, rules, start), ply_limit(max_plies), at_limit)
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
        return self._plies.max_plies()

    @property
    def at_limit(self) -> AtLimit:
        """Whether the ply limit truncates the game or scores it."""
        return self._plies.at_limit()

    @property
    def winner(self) -> Color | None:
        """The colour that won on the board, by score or by a concession. Its team wins with it."""
        return self._plies.winner()

    @property
    def places(self) -> tuple[Color, ...]:
        """The colours that have finished, the first place first. Without `play_on`, the winner."""
        return self._plies.places()

    @property
    def conceded_by(self) -> Color | None:
        """The colour that resigned or forfeited.

        It is `None` for a game of three or more from a file of format 1, which does not hold it.
        """
        return self._plies.conceded_by()

    @property
    def termination(self) -> Termination | None:
        """How the game ended, or `None` while it goes on."""
        return self._plies.termination()

    @property
    def truncated(self) -> bool:
        """Whether the ply limit ended the game without a score. That is not a draw."""
        return self.termination == "truncated"

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, in any way."""
        return self._plies.is_over()

    @property
    def is_auto_pass(self) -> bool:
        """Whether the game goes on, and the mover has finished and so can only pass."""
        return self._plies.is_auto_pass()

    def legal_moves(self) -> list[Move]:
        """Every legal move, sorted. There is none once the game is over."""
        return self._plies.legal_moves()

    def play(self, move: MoveLike, comment: str | None = None) -> Ply:
        """Play a `Move`, text, holes or a view's move. Two holes get the canonical path.

        A longer path is kept as given. A `Ply` keeps its comment, unless another is given.
        """
        return self._plies.play(move, comment)

    def undo(self) -> Ply:
        """Take back the last ply, and any concession after it. `IndexError` if there is none."""
        return self._plies.undo()

    def redo(self) -> Ply:
        """Play the ply that was last taken back. `IndexError` if there is none."""
        return self._plies.redo()

    def annotate(self, comment: str, index: int = -1) -> Ply:
        """Set the comment of `history[index]`, the last ply by default."""
        if not isinstance(comment, str):
            raise SetupError(f"the comment must be text, not {brief(comment)}")
        return self._plies.annotate(comment, operator.index(index))

    def concede(self, color: str, termination: Concession = "resignation") -> None:
        """End the game. Of two players or teams the other wins; of more, nobody does."""
        self._plies.concede(termination, Color(color), None)

    def view(self) -> dict[str, Any]:
        """The game as plain data, which `Game.fromView` restores in JavaScript."""
        from sternhalma._views import game_view

        return game_view(self._plies.copy())

    def svg(self, *, size: int | None = None) -> str:
        """The board as SVG, `size` pixels wide, with the last ply's path drawn on it."""
        from sternhalma._drawing.svg import draw

        history = self._plies.copy()
        path = history.plies()[-1].path if history else ()
        return draw(history.position(), path, size=size, places=history.places())

    def animate(self, *, seconds: float = 0.8, size: int | None = None) -> str:
        """The game as an SVG that loops without scripts. A ply takes 0.01 to 3600 `seconds`."""
        from sternhalma._drawing.animation import animate

        history = self._plies.copy()
        tags, status, places = copy(self.tags), history.status(), history.places()
        return animate(self.start, history.plies(), tags, status, places, seconds, size)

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
        history = self._plies.copy()
        played = history.plies(), history.termination(), history.winner()
        return self.start, self.max_plies, self.at_limit, played, self.tags, self.comment

    def __eq__(self, other: object) -> bool:
        return self._content() == other._content() if isinstance(other, Game) else NotImplemented

    def __str__(self) -> str:
        from sternhalma._drawing.diagram import diagram

        history = self._plies.copy()
        return diagram(history.position(), history.status(), history.places())

    def __repr__(self) -> str:
        history = self._plies.copy()
        return f"<Game at ply {len(history)}: {history.status()}>"

    def __getstate__(self) -> dict[str, Any]:
        game = Game.copy(self)
        is_conceded = game.termination in get_args(Concession)
        return {
            "version": _PICKLE_VERSIONS[game.at_limit],
            "start": game.start,
            "max_plies": game.max_plies,
            **({"at_limit": "score"} if game.at_limit == "score" else {}),
            "plies": list(game._plies.plies()),
            "undone": game._plies.undone()[::-1],
            "concession": (game.termination, game.winner) if is_conceded else None,
            "conceded_by": game.conceded_by,
            # The tags, the comment, and any attributes that a user has added.
            "attributes": {key: value for key, value in vars(game).items() if key != "_plies"},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_version("Game", state["version"], max(_PICKLE_VERSIONS.values()))
        at_limit = state.get("at_limit", "truncate")
        Game.__init__(self, start=state["start"], max_plies=state["max_plies"], at_limit=at_limit)
        for ply in [*state["plies"], *reversed(state["undone"])]:
            Game.play(self, ply)
        for _ in state["undone"]:
            Game.undo(self)
        if concession := state["concession"]:
            # Version 1 does not say who conceded.
            concede_as_recorded(self, concession[0], concession[1], state.get("conceded_by"))
        vars(self).update(state["attributes"])


def game_status(game: Game) -> str:
    """How a game stands, in words, such as `red to move` or `blue has won by forfeit`."""
    return game._plies.status()


def standing(game: Game, poll: Poll) -> StandingJson:
    """The part of the view that does not grow with the game."""
    from sternhalma._views import standing_json

    return standing_json(game._plies, poll)


def plies_to_scoring(subject: Position | Game) -> int | None:
    """The plies that are left before a game is scored, or `None` if it never is."""
    return subject._plies.plies_to_scoring() if isinstance(subject, Game) else None


def nearest(game: Game) -> Color:
    """The colour that would win if the game were scored now."""
    return game._plies.nearest()


def concede_as_recorded(
    game: Game, termination: Concession, winner: str | None, conceded_by: str | None = None
) -> None:
    """End a game that is being read, from a record that may not say who conceded.

    The caller checks that the game's winner is the recorded one.
    """
    known_winner = winner if winner in game.start.colors else None
    game._plies.concede(termination, conceded_by or None, known_winner)


def replayed(
    source: Game,
    plies: int | None = None,
    max_plies: int | None = None,
    at_limit: AtLimit = "truncate",
) -> Game:
    """The first `plies` of a game, or all, with no concession and with a ply limit of its own."""
    game = Game(start=source.start, max_plies=max_plies, at_limit=at_limit)
    game.tags, game.comment = source.tags.copy(), source.comment
    for ply in source.history[:plies]:
        game.play(ply)
    return game


def play_all(game: Game, moves: list[str], comments: dict[int, str]) -> None:
    """Play `moves` up to the first that is illegal. `comments` go by the index of a move."""
    game._plies.play_all(moves, comments)


def play_agents(
    game: Game, agents: list[str], seeds: bytes, poll: Callable[[], object]
) -> list[list[float]]:
    """Have each colour's built-in agent move, until the game or the `seeds`, of 8 bytes each, end.

    Returns the seconds of each colour's moves. A long search ends if `poll` raises.
    """
    moves, seconds = agent_moves(game._plies, agents, seeds, poll)
    game._plies.play_all(moves, {})
    return seconds
