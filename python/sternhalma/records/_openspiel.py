"""Games as the action lists of OpenSpiel's `chinese_checkers`, which takes one hop an action."""

from collections.abc import Iterable
from itertools import pairwise
from typing import SupportsIndex

from sternhalma import board
from sternhalma._arguments import STANDARD_STARTS
from sternhalma._errors import IllegalMoveError, NotationError, SetupError
from sternhalma._game import Game
from sternhalma._native import Position, brief, whole_number

# An action is `hole * 6 + direction`: up left, up right, left, right, down left, down right.
_DIRECTIONS = ((0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1))
# The pass also ends a chain that could go on. One that cannot ends by itself.
_PASS = len(board.HOLES) * len(_DIRECTIONS)


def to_openspiel(game: Game) -> list[int]:
    """The actions that play the game in OpenSpiel, along the same paths.

    House rules, teams, another board or camp, or a start of its own raise `SetupError`.
    """
    if not isinstance(game, Game):
        raise SetupError(f"to_openspiel takes a Game, not {brief(game)}")
    if str(game.start.rules):
        raise SetupError(
            "OpenSpiel has no house rules, teams, other boards or other camps, "
            f"and this game has {game.start.rules}"
        )
    if game.start not in STANDARD_STARTS:
        raise SetupError("OpenSpiel has only the standard starts, and this game has its own")
    actions = []
    for position, ply in zip(game.positions, game.history, strict=False):
        actions += [_action(start, landing) for start, landing in pairwise(ply.path)]
        if not ply.path or _can_go_on(position, ply.path):
            actions.append(_PASS)
    return actions


def from_openspiel(
    actions: Iterable[SupportsIndex], players: int = 2, *, max_plies: int | None = None
) -> Game:
    """The game that OpenSpiel's actions play, such as those of `state.history()`.

    `max_plies` is OpenSpiel's `max_moves`. A list that stops inside a chain raises `NotationError`.
    """
    game = Game(players, max_plies=max_plies)
    path: tuple[int, ...] = ()
    for index, given in enumerate(actions):
        action = whole_number(f"action {index}", given, 0, _PASS)
        try:
            if action != _PASS:
                path = _extended(game.position, path, action)
                game.position.play(path)
            if action == _PASS or game.is_over or not _can_go_on(game.position, path):
                game.play(path)
                path = ()
        except IllegalMoveError as error:
            raise IllegalMoveError(
                f"action {index}: {error}", error.reason, error.segment
            ) from None
        except NotationError as error:
            raise NotationError(f"action {index}: {error}") from None
    if path:
        raise NotationError(f"the actions stop inside a chain; action {_PASS} would end it")
    return game


def _along(hole: int, direction: tuple[int, int], distance: int) -> int | None:
    q, r = board.axial(hole)
    return board.hole_at(q + direction[0] * distance, r + direction[1] * distance)


def _action(start: int, landing: int) -> int:
    distance = board.distance(start, landing)
    reached = [_along(start, direction, distance) for direction in _DIRECTIONS]
    return start * len(_DIRECTIONS) + reached.index(landing)


def _extended(position: Position, path: tuple[int, ...], action: int) -> tuple[int, ...]:
    start, way = divmod(action, len(_DIRECTIONS))
    if path and start != path[-1]:
        here, there = board.name(path[-1]), board.name(start)
        raise NotationError(f"the chain is on {here}, but {action} starts on {there}")
    landing = _along(start, _DIRECTIONS[way], 1)
    if landing is not None and position.color_at(landing):
        landing = _along(start, _DIRECTIONS[way], 2)
    if landing is None:
        raise NotationError(f"{action} leads off the board from {board.name(start)}")
    return (*(path or (start,)), landing)


def _can_go_on(position: Position, path: tuple[int, ...]) -> bool:
    landings = (_along(path[-1], direction, 2) for direction in _DIRECTIONS)
    return any(position.is_legal((*path, hole)) for hole in landings if hole is not None)
