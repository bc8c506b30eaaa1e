"""Who sits where, what a token may do, and how seats change hands. Nothing here has an effect."""

import hashlib
import hmac
from collections.abc import Mapping
from dataclasses import replace

from sternhalma._base import Color, Concession
from sternhalma.server._problems import RefusalError
from sternhalma.server._saved import Departure, Seat, Seating

STAND_IN_LEVEL = 3
# Anyone can claim a seat and free it again, any number of times.
_FORMER_TOKENS_KEPT = 64


def token_hash(token: str) -> str:
    """A token is 256 random bits, so a fast hash without salt is as safe as any."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def computer(choice: int | str, agents: Mapping[int | str, object] | None) -> Seat:
    """The seat for a level, or for the name of one of the site's agents."""
    if isinstance(choice, int):
        return Seat(level=choice)
    if choice not in (agents or {}):
        names = "".join(f" or {name!r}" for name in agents or {} if isinstance(name, str))
        raise RefusalError(422, "invalid_request", f"a computer is a level from 1 to 5{names}")
    return Seat(level=STAND_IN_LEVEL, agent=choice)


def seat_of(seating: Seating, color: Color) -> Seat:
    if color not in seating.seats:
        detail = f"{color} is not in this game; its seats are {', '.join(seating.seats)}"
        raise RefusalError(404, "no_such_seat", detail)
    return seating.seats[color]


def for_people(seating: Seating) -> list[Color]:
    """The seats that people hold or may claim."""
    return [color for color, seat in seating.seats.items() if not seat.level]


def are_filled(seating: Seating) -> bool:
    return all(seat.level or seat.token for seat in seating.seats.values())


def held_by(seating: Seating, digest: str) -> list[Color]:
    """The token's colours in turn order. A token with none is refused."""
    held = [
        color
        for color, seat in seating.seats.items()
        if not seat.level and hmac.compare_digest(seat.token or "", digest)
    ]
    if not held:
        raise RefusalError(403, "wrong_token", "this token holds no seat in this game")
    return held


def check_holds(seating: Seating, digest: str, color: Color) -> None:
    held = held_by(seating, digest)
    seat_of(seating, color)
    if color not in held:
        raise RefusalError(403, "wrong_token", f"this token does not hold {color}")


def has_held_a_seat(seating: Seating, digest: str) -> bool:
    known = [*seating.former_tokens, *(seat.token or "" for seat in seating.seats.values())]
    return any(hmac.compare_digest(one, digest) for one in known)


def with_seat(seating: Seating, color: Color, seat: Seat) -> Seating:
    return replace(seating, seats={**seating.seats, color: seat})


def claimed(seating: Seating, color: Color, digest: str, name: str | None) -> Seating:
    seat = seat_of(seating, color)
    if seat.level or seat.token:
        holder = "a computer" if seat.level else "somebody else"
        raise RefusalError(409, "seat_taken", f"{holder} plays {color}")
    return with_seat(seating, color, replace(seat, token=digest, name=name))


def freed(seating: Seating, color: Color) -> Seating:
    """The name stays for the record, until somebody else takes the seat."""
    seat = seating.seats[color]
    former = (*seating.former_tokens, seat.token or "")[-_FORMER_TOKENS_KEPT:]
    return with_seat(replace(seating, former_tokens=former), color, replace(seat, token=None))


def handed_over(seating: Seating, color: Color, to: Seat, departure: Departure | None) -> Seating:
    seat = replace(seating.seats[color], level=to.level, agent=to.agent, departure=departure)
    return with_seat(seating, color, replace(seat, time_left=None))


def conceded(seating: Seating, color: Color, how: Concession) -> Seating:
    """With two players this ends the game. With more, a computer plays on."""
    if len(seating.seats) > 2:
        return handed_over(seating, color, Seat(level=STAND_IN_LEVEL), how)
    seat = replace(seating.seats[color], departure=how)
    return with_seat(replace(seating, concession=(color, how)), color, seat)


def rotated(seating: Seating) -> dict[Color, Seat]:
    """Each player takes the next colour. A person whose seat went to a computer has it back."""
    players = [
        Seat(seat.token, seat.name) if seat.token else Seat(level=seat.level, agent=seat.agent)
        for seat in seating.seats.values()
    ]
    return dict(zip(seating.seats, players[-1:] + players[:-1], strict=True))
