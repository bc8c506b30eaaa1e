"""Whose turn a saved game is waiting for, and the clocks. `now` is the uptime, in seconds."""

import time
from dataclasses import replace

from sternhalma._game import Game
from sternhalma._values import Color
from sternhalma.server._model.saved import Awaits, SavedGame
from sternhalma.server._model.seats import NotAllowedError, are_ready, with_seat


def _spent(saved: SavedGame, now: float) -> float:
    return 0.0 if saved.turn_started is None else max(0.0, now - saved.turn_started)


def time_left(saved: SavedGame, color: Color, mover: Color | None, now: float) -> float | None:
    """A computer has no clock, since it may have to wait for the server."""
    seat = saved.seating.seats[color]
    left = None if seat.level else seat.time_left
    if left is None or color != mover or saved.deadline is None:
        return left
    return max(0.0, left - _spent(saved, now))


def patience_left(saved: SavedGame, now: float) -> float | None:
    """The seconds until the mover's seat may be given to a computer. A running clock rules."""
    if saved.terms.patience is None or saved.awaits != "person" or saved.deadline is not None:
        return None
    return max(0.0, saved.terms.patience - _spent(saved, now))


def _with_time(saved: SavedGame, color: Color, seconds: float) -> SavedGame:
    seat = replace(saved.seating.seats[color], time_left=seconds)
    return saved._replace(seating=with_seat(saved.seating, color, seat))


def _increment(saved: SavedGame, index: int) -> float:
    """What a person gains for the ply with this index."""
    clock, seating = saved.terms.clock, saved.seating
    return clock[1] if clock and seating.clocks_run and index >= seating.increments_from else 0.0


def charged(saved: SavedGame, mover: Color, now: float, bonus: float = 0.0) -> SavedGame:
    """With the turn so far taken off the mover's clock, and the wait begun again."""
    if not saved.terms.are_timed:
        return saved
    if saved.seating.clocks_run and (left := time_left(saved, mover, mover, now)) is not None:
        saved = _with_time(saved, mover, left + bonus)
    return saved._replace(turn_started=now)


def after_move(saved: SavedGame, mover: Color, index: int, now: float) -> SavedGame:
    """The clocks start with the first move after everybody is there, which is free."""
    saved = charged(saved, mover, now, _increment(saved, index))
    if saved.terms.clock and not saved.seating.clocks_run and are_ready(saved.seating):
        started = replace(saved.seating, clocks_run=True, increments_from=index + 1)
        return saved._replace(seating=started)
    return saved


def after_undo(saved: SavedGame, game: Game, kept: int, now: float) -> SavedGame:
    """The time that was spent stays spent, and the undone move's increment goes."""
    saved, color = charged(saved, game.turn, now), game.history[kept].color
    if (left := saved.seating.seats[color].time_left) is None:
        return saved
    if (left := left - _increment(saved, kept)) <= 0:
        detail = f"without the increment for that move, {color} would have no time left"
        raise NotAllowedError("undo_not_allowed", detail)
    return _with_time(saved, color, left)


def settled(saved: SavedGame, game: Game, *, version: int) -> SavedGame:
    """Ready to be stored, with what follows from the game and the seats."""
    awaits: Awaits = None
    deadline = None
    if not (saved.seating.concession or game.is_over):
        seat = saved.seating.seats[game.turn]
        awaits = "computer" if seat.level else "person"
        if saved.seating.clocks_run and not seat.level and seat.time_left is not None:
            deadline = (saved.turn_started or 0.0) + seat.time_left
    changed = int(time.time())
    return saved._replace(awaits=awaits, deadline=deadline, changed=changed, version=version)
