"""What each request makes of a room's seats and clocks. Nothing here has an effect.

`at` is the game on the board, `now` the uptime, and `digest` the hash of the caller's token.
"""

import time
from dataclasses import replace

from sternhalma._game import Game
from sternhalma._values import Color, Concession
from sternhalma.server._model import seats
from sternhalma.server._model.saved import Awaits, SavedGame, Seat
from sternhalma.server._model.seats import NotAllowedError, are_ready, with_seat
from sternhalma.server._model.timeline import Moment

# Anyone can claim a seat and free it again, any number of times.
_FORMER_TOKENS_KEPT = 64


def _with_seat(saved: SavedGame, color: Color, seat: Seat) -> SavedGame:
    seating = seats.with_seat(saved.seating, color, seat)
    return saved if seating is saved.seating else saved._replace(seating=seating)


def _step(saved: SavedGame, at: Moment, color: Color, event: seats.Event) -> SavedGame:
    seat, plies = seats.seat_of(saved.seating, color), len(at.answered)
    after = seats.step(seat, event, color=color, plies=plies, is_over=at.game.is_over)
    return saved if after == seat else _with_seat(saved, color, after)


def _check_version(at: Moment, version: int) -> None:
    if version != at.version:
        detail = f"the game is at version {at.version}, not {version!s:.20}"
        raise NotAllowedError("stale_version", detail)


def check_is_over(at: Moment, asked: str) -> None:
    if not at.game.is_over:
        raise NotAllowedError("game_not_over", f"{asked} has to wait for the end of the game")


def check_may_move(at: Moment, held: list[Color], version: int) -> None:
    _check_version(at, version)
    if at.game.turn not in held and not at.game.is_over:
        detail = f"{at.game.turn} is to move, and this token holds {', '.join(held)}"
        raise NotAllowedError("not_your_turn", detail)


def moved(saved: SavedGame, at: Moment, now: float, computers: tuple[str, ...] = ()) -> SavedGame:
    """After a move by the seat's holder, or by the `computers` with these names."""
    mover, index = at.game.turn, len(at.answered)
    seat = saved.seating.seats[mover]
    if computers:
        saved = _with_seat(saved, mover, seats.signed_by_computers(seat, index, computers))
    else:
        if seat.is_invited and seat.token:
            saved = accepted(saved, at, now, seat.token)
        saved = _with_seat(saved, mover, seats.signed(saved.seating.seats[mover], index))
    return after_move(saved, mover, index, now)


def undone(
    saved: SavedGame, at: Moment, now: float, digest: str, version: int
) -> tuple[SavedGame, int]:
    """The room after an undo, and the number of plies that stay."""
    seating = saved.seating
    held = seats.held_by(seating, digest)
    if seating.concession or any(
        seat.departure and (seat.departure, seat.token) != ("withdrawal", digest)
        for seat in seating.seats.values()
    ):
        detail = "there is no undo once a seat was resigned or lost, or another player has left"
        raise NotAllowedError("undo_not_allowed", detail)
    if others := [color for color in seats.for_people(seating) if color not in held]:
        detail = f"undo needs every human seat, and this token lacks {', '.join(others)}"
        raise NotAllowedError("undo_not_allowed", detail)
    _check_version(at, version)
    if (kept := at.plies_before_the_last_of(held)) is None:
        raise NotAllowedError("nothing_to_undo", "no person has a move to take back")
    for color, seat in seating.seats.items():
        players = tuple(player for player in seat.players if player.since < kept)
        saved = _with_seat(saved, color, replace(seat, players=players))
    return after_undo(saved, at.game, kept, now), kept


def claimed(
    saved: SavedGame, at: Moment, now: float, color: Color, claim: seats.Claim
) -> SavedGame:
    seat, mover = seats.seat_of(saved.seating, color), at.game.turn
    state = seats.state_of(seat, is_over=at.game.is_over)
    if state in ("held", "finished"):
        return _step(saved, at, color, claim)
    # Nobody runs out of patience with a newcomer, or with a host who waited for the guests.
    # One who comes back gets that once in a turn, or leaving would be a way to wait for ever.
    is_first = state == "invited" or (state == "free" and not saved.seating.former_tokens)
    is_renewal = not is_first and seat.wait_renewed_at != at.version
    if is_renewal:
        saved = _with_seat(saved, color, replace(seat, wait_renewed_at=at.version))
    if is_first or is_renewal or saved.seating.clocks_run:
        saved = charged(saved, mover, now)
    return _step(saved, at, color, claim)


def accepted(saved: SavedGame, at: Moment, now: float, digest: str) -> SavedGame:
    """With the token's holder there, in each seat to which the rematch has invited them."""
    for color, seat in saved.seating.seats.items():
        if seat.is_invited and seat.token == digest:
            saved = claimed(saved, at, now, color, seats.Claim(digest))
    return saved


def freed(saved: SavedGame, at: Moment, digest: str, color: Color) -> SavedGame:
    seats.check_holds(saved.seating, digest, color)
    saved = _step(saved, at, color, seats.Free())
    former = (*saved.seating.former_tokens, digest)[-_FORMER_TOKENS_KEPT:]
    return saved._replace(seating=replace(saved.seating, former_tokens=former))


def _conceded(saved: SavedGame, at: Moment, now: float, color: Color, how: Concession) -> SavedGame:
    """With two players this ends the game. With more, a computer plays on."""
    mover, plays_on = at.game.turn, len(saved.seating.seats) > 2
    if color == mover or not plays_on:
        saved = charged(saved, mover, now)
    saved = _step(saved, at, color, seats.Concede(how, plays_on))
    if plays_on:
        return saved
    return saved._replace(seating=replace(saved.seating, concession=(color, how)))


def resigned(saved: SavedGame, at: Moment, now: float, digest: str, color: Color) -> SavedGame:
    seats.check_holds(saved.seating, digest, color)
    return _conceded(saved, at, now, color, "resignation")


def is_flag_due(saved: SavedGame, now: float) -> bool:
    return saved.deadline is not None and now >= saved.deadline


def flagged(saved: SavedGame, at: Moment, now: float) -> SavedGame:
    return _conceded(saved, at, now, at.game.turn, "forfeit")


def given_to_computer(
    saved: SavedGame, at: Moment, now: float, digest: str, color: Color, computer: Seat
) -> SavedGame:
    if color in seats.held_by(saved.seating, digest):
        if saved.terms.hints:
            return _step(saved, at, color, seats.Withdraw(computer))
        # Where hints are off, nobody may pick an engine to win for them.
        return _conceded(saved, at, now, color, "resignation")
    wait = patience_left(saved, now) if color == at.game.turn else None
    if wait and saved.seating.seats[color].token:
        detail = f"somebody else plays {color}, and has {wait:.1f} s more to move"
        raise NotAllowedError("seat_taken", detail)
    return _step(saved, at, color, seats.Replace(computer, is_overdue=wait == 0))


def rematch_seats(saved: SavedGame, at: Moment, digest: str) -> dict[Color, Seat]:
    seats.check_has_held_a_seat(saved.seating, digest)
    check_is_over(at, "a rematch")
    return seats.rotated(saved.seating, digest)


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
