"""What players ask of a room. `digest` is always the hash of the caller's token."""

import asyncio
from dataclasses import replace
from functools import partial

from sternhalma._base import Color, MoveLike
from sternhalma.server import _models, _seats, _turns
from sternhalma.server._openings import new_game
from sternhalma.server._problems import RefusalError
from sternhalma.server._room import Change, Room, first_write
from sternhalma.server._saved import Departure, Seat


def _check_version(room: Room, version: int) -> None:
    if version != room.now.version:
        detail = f"the game is at version {room.now.version}, not {version!s:.20}"
        raise RefusalError(409, "stale_version", detail)


def _check_goes_on(room: Room) -> None:
    if termination := room.now.game.termination:
        raise RefusalError(422, "game_over", f"the game is over ({termination})")


def _check_is_over(room: Room, asked: str) -> None:
    if not room.now.game.is_over:
        raise RefusalError(409, "game_not_over", f"{asked} has to wait for the end of the game")


async def move(room: Room, digest: str, move: MoveLike, version: int) -> None:
    async def decide(uptime: float) -> Change | None:
        held, now = _seats.held_by(room.saved.seating, digest), room.now
        if version != now.version and now.was_played(move, version, held):
            return None
        _check_version(room, version)
        if now.game.turn not in held and not now.game.is_over:
            detail = f"{now.game.turn} is to move, and this token holds {', '.join(held)}"
            raise RefusalError(403, "not_your_turn", detail)
        steps = await room.services.workers.consult(now.game.position, partial(now.after, move))
        return room.played(steps, uptime)

    await room.change(decide)


async def undo(room: Room, digest: str, version: int) -> None:
    async def decide(uptime: float) -> Change:
        seating, now = room.saved.seating, room.now
        held = _seats.held_by(seating, digest)
        if seating.concession or any(seat.departure for seat in seating.seats.values()):
            detail = "there is no undo once a seat was resigned, forfeited or taken from its holder"
            raise RefusalError(403, "undo_not_allowed", detail)
        if others := [color for color in _seats.for_people(seating) if color not in held]:
            detail = f"undo needs every human seat, and this token lacks {', '.join(others)}"
            raise RefusalError(403, "undo_not_allowed", detail)
        _check_version(room, version)
        if (kept := now.plies_before_the_last_of(held)) is None:
            raise RefusalError(409, "nothing_to_undo", "no person has a move to take back")
        cut = partial(now.cut, kept, version + 1)
        step = await room.services.workers.consult(now.game.position, cut, limited=False)
        return Change(_turns.charged(room.saved, now.game.turn, uptime), [step])

    await room.change(decide)


async def claim(room: Room, digest: str, color: Color, name: str | None, *, is_new: bool) -> None:
    """A token that holds the seat already may give it another name."""

    async def decide(uptime: float) -> Change | None:
        saved, mover = room.saved, room.now.game.turn
        if not is_new and color in _seats.held_by(saved.seating, digest):
            seat = saved.seating.seats[color]
            if name in (None, seat.name):
                return None
            renamed = _seats.with_seat(saved.seating, color, replace(seat, name=name))
            return Change(saved._replace(seating=renamed))
        saved = saved._replace(seating=_seats.claimed(saved.seating, color, digest, name))
        # Nobody runs out of patience with a newcomer, or with a host who waited for the guests.
        opens = not saved.seating.former_tokens
        return Change(_turns.charged(saved, mover, uptime) if color == mover or opens else saved)

    await room.change(decide)


async def free(room: Room, digest: str, color: Color) -> None:
    async def decide(_uptime: float) -> Change:
        _seats.check_holds(room.saved.seating, digest, color)
        return Change(room.saved._replace(seating=_seats.freed(room.saved.seating, color)))

    await room.change(decide)


async def resign(room: Room, digest: str, color: Color) -> None:
    async def decide(uptime: float) -> Change:
        _seats.check_holds(room.saved.seating, digest, color)
        _check_goes_on(room)
        return room.conceded(color, "resignation", uptime)

    await room.change(decide)


async def seat_computer(room: Room, digest: str, color: Color, computer: Seat) -> None:
    async def decide(uptime: float) -> Change:
        saved = room.saved
        held, seat = _seats.held_by(saved.seating, digest), _seats.seat_of(saved.seating, color)
        _check_goes_on(room)
        if seat.level:
            raise RefusalError(409, "seat_taken", f"a computer plays {color}")
        departure: Departure | None = None
        if seat.token and color not in held:
            wait = _turns.patience_left(saved, uptime) if color == room.now.game.turn else None
            if wait != 0:
                more = f", and has {wait:.1f} s more to move" if wait else ""
                raise RefusalError(409, "seat_taken", f"somebody else plays {color}{more}")
            departure = "patience"
        seating = _seats.handed_over(saved.seating, color, computer, departure)
        return Change(saved._replace(seating=seating))

    await room.change(decide)


def check_may_rematch(room: Room, digest: str) -> None:
    if not _seats.has_held_a_seat(room.saved.seating, digest):
        raise RefusalError(403, "wrong_token", "this token has held no seat in this game")
    _check_is_over(room, "a rematch")


async def rematch(room: Room, digest: str) -> str:
    """The id of the one new game, which is stored together with the old game's note of it."""

    async def decide(_uptime: float) -> Change | None:
        check_may_rematch(room, digest)
        old, services = room.saved, room.services
        if old.seating.rematch:
            return None
        seats = _seats.rotated(old.seating)
        saved, now = await new_game(services, room.now.game.start, seats, old.terms, old.metadata)
        noted = old._replace(seating=replace(old.seating, rematch=saved.id))
        return Change(noted, rematch=first_write(saved, now, services.settings))

    await room.change(decide)
    return room.saved.seating.rematch or ""


async def review(room: Room) -> _models.Review:
    """All who ask share one search, unless it fails."""
    _check_is_over(room, "a review")
    now, services = room.now, room.services
    version, task = room.review or (None, None)
    if task is None or version != now.version or (task.done() and task.exception()):
        task = services.spawn(services.workers.review(now.game, now.version))
        room.review = now.version, task
    return await asyncio.shield(task)
