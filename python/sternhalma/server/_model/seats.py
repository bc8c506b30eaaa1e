"""The life of a seat, as a pure state machine.

    state      who plays                               leads to
    free       nobody yet                              held, computer
    invited    a person whom a rematch has seated      held, free, replaced, computer
    held       a person                                free, replaced, computer
    replaced   a computer, until its person returns    held
    computer   a computer, for good
    finished   nobody, since the game is over          whatever it was, by an undo

The end of the game takes a seat from any state to `finished`.
"""

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from sternhalma._values import Color, Concession
from sternhalma.server._model.saved import Departure, Handover, Player, Seat, Seating

STAND_IN_LEVEL = 3
# Each goes into the record, and a seat can change hands after every ply.
MAX_PLAYERS = 32

State = Literal["free", "invited", "held", "replaced", "computer", "finished"]
Reason = Literal[
    "game_not_over",
    "game_over",
    "invalid_request",
    "no_such_seat",
    "not_your_turn",
    "nothing_to_undo",
    "seat_taken",
    "stale_version",
    "undo_not_allowed",
    "wrong_code",
    "wrong_token",
]

HANDOVER_SECONDS = 300


class NotAllowedError(Exception):
    """A request that the rules of a room turn down."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Claim:
    """A person takes a free seat, or confirms, renames or takes back their own."""

    token: str
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Free:
    """The holder leaves the seat to whoever comes next."""


@dataclass(frozen=True, slots=True)
class Withdraw:
    """The holder gives the seat to a computer."""

    to: Seat


@dataclass(frozen=True, slots=True)
class Replace:
    """Another player gives the seat to a computer."""

    to: Seat
    is_overdue: bool


@dataclass(frozen=True, slots=True)
class Concede:
    """The holder resigns, or the seat's flag falls. Among three or more, a computer plays on."""

    how: Concession
    plays_on: bool


Event = Claim | Free | Withdraw | Replace | Concede


def state_of(seat: Seat, *, is_over: bool = False) -> State:
    if is_over:
        return "finished"
    if seat.level:
        return "replaced" if seat.departure == "patience" else "computer"
    if seat.token:
        return "invited" if seat.is_invited else "held"
    return "free"


def step(seat: Seat, event: Event, *, color: Color, plies: int, is_over: bool) -> Seat:
    """The seat after an event. `Free`, `Withdraw` and a resignation come only from its holder."""
    state = state_of(seat, is_over=is_over)
    match state, event:
        case "free", Claim(token, name) if len(seat.players) < MAX_PLAYERS:
            return replace(seat, token=token, name=name)
        case "invited" | "held" | "replaced", Claim(token, name) if token == seat.token:
            back = replace(seat, level=None, agent=None, departure=None, is_invited=False)
            return _renamed(back, name) if name else back
        case "finished", Claim(token, name) if token == seat.token and name in (None, seat.name):
            return seat
        case "invited" | "held", Free():
            return _vacated(seat)
        case "finished", Free():
            return _vacated(replace(seat, players=lineup(seat)))
        case "invited" | "held", Withdraw(to):
            return _with_computer(replace(signed(seat, plies), departure="withdrawal"), to)
        case "free", Replace(to):
            return _with_computer(
                replace(seat, departure="withdrawal" if seat.players else None), to
            )
        case "invited" | "held", Replace(to, is_overdue=True):
            return _with_computer(replace(seat, departure="patience"), to)
        case "free" | "invited" | "held", Concede(how, plays_on):
            gone = replace(signed(seat, plies) if how == "resignation" else seat, departure=how)
            return _with_computer(gone, Seat(level=STAND_IN_LEVEL)) if plays_on else gone
        case "finished", _:
            raise NotAllowedError("game_over", "the game is over")
        case "free", _:
            raise NotAllowedError("seat_taken", f"{color} has changed hands {MAX_PLAYERS} times")
    holder = "a computer" if seat.level else "somebody else"
    raise NotAllowedError("seat_taken", f"{holder} plays {color}")


def _renamed(seat: Seat, name: str) -> Seat:
    players = (replace(one, name=name) if one.token == seat.token else one for one in seat.players)
    return replace(seat, name=name, players=tuple(players))


def _vacated(seat: Seat) -> Seat:
    return replace(seat, token=None, name=None, is_invited=False)


def _with_computer(seat: Seat, computer: Seat) -> Seat:
    return replace(seat, level=computer.level, agent=computer.agent)


def signed(seat: Seat, plies: int) -> Seat:
    """With its holder on the record, for a move or for giving the game up."""
    for player in seat.players:
        if player.token == seat.token:
            return seat
    players = (*seat.players, Player(plies, seat.name, seat.token))
    return replace(seat, players=players, is_invited=False)


def signed_by_computers(seat: Seat, plies: int, names: tuple[str, ...]) -> Seat:
    known = [player.name for player in seat.players if player.token is None]
    new = [Player(plies, name) for name in names if name not in known]
    return replace(seat, players=(*seat.players, *new)) if new else seat


def engine_name(level: int | None) -> str:
    return f"Sternhalma level {level}"


def lineup(seat: Seat) -> tuple[Player, ...]:
    """Whom the record names: all who played, or who sits there if no such player has moved."""
    players = seat.players
    if seat.token and not seat.is_invited and not any(one.token for one in players):
        holder = Player(0, seat.name, seat.token)
        players = (holder, *players) if seat.level else (*players, holder)
    if seat.level and all(one.token for one in players):
        players = (*players, Player(0, seat.agent or engine_name(seat.level)))
    return players


def last_name(seat: Seat) -> str | None:
    """That of the last person on the record."""
    return next((one.name for one in reversed(lineup(seat)) if one.token), None)


def departure(seat: Seat) -> Departure | None:
    """Why the result is not, or not wholly, the work of the seat's people."""
    if not seat.level and not seat.departure and not all(one.token for one in seat.players):
        # The seat was taken back, but a computer's moves stand.
        return "patience"
    return None if seat.is_invited else seat.departure


def computer(choice: int | str, agents: Mapping[int | str, object] | None) -> Seat:
    """The seat for a level, or for the name of one of the site's agents."""
    if isinstance(choice, int):
        return Seat(level=choice)
    if choice not in (agents or {}):
        names = "".join(f" or {name!r}" for name in agents or {} if isinstance(name, str))
        raise NotAllowedError("invalid_request", f"a computer is a level from 1 to 5{names}")
    return Seat(level=STAND_IN_LEVEL, agent=choice)


def seat_of(seating: Seating, color: Color) -> Seat:
    if color not in seating.seats:
        detail = f"{color} is not in this game; its seats are {', '.join(seating.seats)}"
        raise NotAllowedError("no_such_seat", detail)
    return seating.seats[color]


def with_seat(seating: Seating, color: Color, seat: Seat) -> Seating:
    if seat is seating.seats[color]:
        return seating
    return replace(seating, seats={**seating.seats, color: seat})


def for_people(seating: Seating) -> list[Color]:
    """The seats that people hold or may claim."""
    return [color for color, seat in seating.seats.items() if not seat.level]


def are_ready(seating: Seating) -> bool:
    """Whether everybody is there."""
    return not any(state_of(seat) in ("free", "invited") for seat in seating.seats.values())


def is_held_by(seat: Seat, digest: str) -> bool:
    # The time that this takes tells of a hash alone, which does not help to find its token.
    return seat.token == digest and not seat.level


def held_by(seating: Seating, digest: str) -> list[Color]:
    """The token's colours in turn order. A token with none is refused."""
    held = [color for color, seat in seating.seats.items() if is_held_by(seat, digest)]
    if not held:
        raise NotAllowedError("wrong_token", "this token holds no seat in this game")
    return held


def check_holds(seating: Seating, digest: str, color: Color) -> None:
    held_by(seating, digest)
    if not is_held_by(seat_of(seating, color), digest):
        raise NotAllowedError("wrong_token", f"this token does not hold {color}")


def holding(seating: Seating, digest: str) -> tuple[list[Color], list[Color]]:
    """The token's colours, and those that computers have from it."""
    own = {color: seat for color, seat in seating.seats.items() if seat.token == digest}
    lost = [color for color, seat in own.items() if seat.level]
    return [color for color in own if color not in lost], lost


def check_is_seated(seating: Seating, digest: str) -> None:
    """A token that holds no seat and can take none back is refused."""
    seats = seating.seats.values()
    if not any(seat.token == digest and state_of(seat) == "replaced" for seat in seats):
        held_by(seating, digest)


def has_held_a_seat(seating: Seating, digest: str) -> bool:
    seats = seating.seats.values()
    return digest in seating.former_tokens or any(seat.token == digest for seat in seats)


def check_has_held_a_seat(seating: Seating, digest: str) -> None:
    if not has_held_a_seat(seating, digest):
        raise NotAllowedError("wrong_token", "this token has held no seat in this game")


def rotated(seating: Seating, asker: str) -> dict[Color, Seat]:
    """Each player takes the next colour. A person whose seat went to a computer has it back."""
    players = [
        Seat(seat.token, seat.name, is_invited=seat.token != asker)
        if seat.token
        else Seat(level=seat.level, agent=seat.agent)
        for seat in seating.seats.values()
    ]
    return dict(zip(seating.seats, players[-1:] + players[:-1], strict=True))


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    """A token is 256 random bits, so a fast hash without salt is as safe as any."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def replaced(seating: Seating, old: str, new: str) -> Seating:
    """With one hash in place of another, and without the old one's code."""

    def rekeyed(seat: Seat) -> Seat:
        players = (replace(one, token=new) if one.token == old else one for one in seat.players)
        return replace(seat, token=new if seat.token == old else seat.token, players=tuple(players))

    is_taken = has_held_a_seat(seating, new)
    if is_taken and not has_held_a_seat(seating, old):
        # The request was sent again, because its answer was lost.
        return seating
    check_has_held_a_seat(seating, old)
    if is_taken:
        raise NotAllowedError("invalid_request", "token: it must be a new one")
    return replace(
        _without_code(seating, old),
        seats={color: rekeyed(seat) for color, seat in seating.seats.items()},
        former_tokens=tuple(new if one == old else one for one in seating.former_tokens),
    )


def _masked(data: bytes, code: str) -> bytes:
    """Its own inverse. A code is random and masks one token, so its stream is a one-time pad."""
    pad = hashlib.shake_256(code.encode()).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, pad, strict=True))


def _without_code(seating: Seating, digest: str) -> Seating:
    others = {key: one for key, one in (seating.handovers or {}).items() if key != digest}
    return replace(seating, handovers=others or None)


def without_dead_codes(seating: Seating, unix_time: float) -> Seating:
    """A used link stays in a browser's history, so its token must not stay in the database."""
    tokens = [seat.token for seat in seating.seats.values()]
    for digest, handover in (seating.handovers or {}).items():
        if handover.expires <= unix_time or digest not in tokens:
            seating = _without_code(seating, digest)
    return seating


def with_code(seating: Seating, token: str, code: str, unix_time: float) -> Seating:
    """A token has one code at a time."""
    check_is_seated(seating, digest := token_hash(token))
    sealed = _masked(token.encode(), code).hex()
    handover = Handover(token_hash(code), sealed, int(unix_time) + HANDOVER_SECONDS)
    return replace(seating, handovers={**(seating.handovers or {}), digest: handover})


def redeemed(seating: Seating, code: str, unix_time: float) -> tuple[Seating, str]:
    """The seating with the code used up, and its token."""
    for digest, handover in (without_dead_codes(seating, unix_time).handovers or {}).items():
        if handover.code == token_hash(code):
            check_is_seated(seating, digest)
            token = _masked(bytes.fromhex(handover.sealed), code).decode()
            return _without_code(seating, digest), token
    raise NotAllowedError("wrong_code", "this code is used up, has expired, or is not this game's")
