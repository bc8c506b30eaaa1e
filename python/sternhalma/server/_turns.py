"""Whose turn a saved game is waiting for, and the clocks. `now` is the uptime, in seconds."""

import time
from dataclasses import replace

from sternhalma._base import Color
from sternhalma._game import Game
from sternhalma.server._saved import Awaits, SavedGame
from sternhalma.server._seats import are_filled, with_seat


def _spent(saved: SavedGame, now: float) -> float:
    return 0.0 if saved.turn_started is None else max(0.0, now - saved.turn_started)


def time_left(saved: SavedGame, color: Color, mover: Color | None, now: float) -> float | None:
    """A computer has no clock, since it may have to wait for the server."""
    left = saved.seating.seats[color].time_left
    if left is None or color != mover or saved.deadline is None:
        return left
    return max(0.0, left - _spent(saved, now))


def patience_left(saved: SavedGame, now: float) -> float | None:
    """The seconds until the mover's seat may be given to a computer."""
    if saved.terms.patience is None or saved.awaits != "person":
        return None
    return max(0.0, saved.terms.patience - _spent(saved, now))


def charged(saved: SavedGame, mover: Color, now: float, bonus: float = 0.0) -> SavedGame:
    """With the turn so far taken off the mover's clock, and the wait begun again."""
    if not saved.terms.are_timed:
        return saved
    seating, left = saved.seating, time_left(saved, mover, mover, now)
    if left is not None and seating.clocks_run:
        seating = with_seat(seating, mover, replace(seating.seats[mover], time_left=left + bonus))
    return saved._replace(seating=seating, turn_started=now)


def after_move(saved: SavedGame, mover: Color, now: float) -> SavedGame:
    """The clocks start with the first move after every seat is filled, which is free."""
    clock = saved.terms.clock
    saved = charged(saved, mover, now, clock[1] if clock else 0.0)
    if clock and not saved.seating.clocks_run and are_filled(saved.seating):
        return saved._replace(seating=replace(saved.seating, clocks_run=True))
    return saved


def settled(saved: SavedGame, game: Game, *, version: int) -> SavedGame:
    """Ready to be stored, with what follows from the game and the seats."""
    awaits: Awaits = None
    deadline = None
    if not (saved.seating.concession or game.is_over):
        seat = saved.seating.seats[game.turn]
        awaits = "computer" if seat.level else "person"
        if saved.seating.clocks_run and seat.time_left is not None:
            deadline = (saved.turn_started or 0.0) + seat.time_left
    changed = int(time.time())
    return saved._replace(awaits=awaits, deadline=deadline, changed=changed, version=version)
