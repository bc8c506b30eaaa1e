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

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from sternhalma._values import Color, Concession
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._model.saved import Departure, Player, Seat, Seating
from sternhalma.server._settings import UserId

STAND_IN_LEVEL = 3
# A seat can change hands after every ply, and the record names each of its players.
MAX_PLAYERS = 32
NO_TOKEN = ""
"""A hash that holds no seat."""

State = Literal["free", "invited", "held", "replaced", "computer", "finished"]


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
    """The holder resigns, or the flag falls. Unless that ends the game, a computer plays on."""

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
            if state == "replaced" and seat.time_left is not None:
                back = replace(back, taken_back_at=plies)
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
            raise RefusalError("game_over", "the game is over")
        case "free", _:
            raise RefusalError("seat_taken", f"{color} has changed hands {MAX_PLAYERS} times")
    holder = "a computer" if seat.level else "somebody else"
    raise RefusalError("seat_taken", f"{holder} plays {color}")


def _renamed(seat: Seat, name: str) -> Seat:
    players = (replace(one, name=name) if one.token == seat.token else one for one in seat.players)
    return replace(seat, name=name, players=tuple(players))


def rekeyed(seat: Seat, old: str, new: str) -> Seat:
    players = (replace(one, token=new) if one.token == old else one for one in seat.players)
    return replace(seat, token=new if seat.token == old else seat.token, players=tuple(players))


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


def last_person(seat: Seat) -> Player:
    """The last one on the record. If there is none, it has neither a name nor a token."""
    return next((one for one in reversed(lineup(seat)) if one.token), Player(0))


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
        raise RefusalError("invalid_request", f"a computer is a level from 1 to 5{names}")
    return Seat(level=STAND_IN_LEVEL, agent=choice)


def seat_of(seating: Seating, color: Color) -> Seat:
    if color not in seating.seats:
        detail = f"{color} is not in this game; its seats are {', '.join(seating.seats)}"
        raise RefusalError("no_such_seat", detail)
    return seating.seats[color]


def for_people(seating: Seating) -> list[Color]:
    """The seats that people hold or may claim."""
    return [color for color, seat in seating.seats.items() if not seat.level]


def has_a_person(seating: Seating, colors: Iterable[Color]) -> bool:
    return any(state_of(seating.seats[color]) in ("held", "invited") for color in colors)


def is_deserted(seating: Seating) -> bool:
    """Whether no person is left, and a computer could win for a colour that has conceded."""
    departures = {seat.departure for seat in seating.seats.values()}
    return bool(departures & {"resignation", "forfeit"}) and not has_a_person(
        seating, seating.seats
    )


def are_ready(seating: Seating) -> bool:
    """Whether everybody is there."""
    return not any(state_of(seat) in ("free", "invited") for seat in seating.seats.values())


def token_of(seating: Seating, user: UserId | None) -> str | None:
    """The hash of a login's token."""
    return next((digest for digest, owner in seating.users.items() if owner == user), None)


def acting_as(seating: Seating, digest: str, user: UserId | None) -> str:
    """The hash under which a caller acts: a login's own, whatever it sends, and never another's."""
    if user is None:
        return digest
    return token_of(seating, user) or (NO_TOKEN if digest in seating.users else digest)


def with_users(seating: Seating, users: Mapping[str, UserId]) -> Seating:
    """With those of the logins whose tokens the room still knows."""
    known = {*seating.former_tokens, *(seat.token for seat in seating.seats.values())}
    known |= {one.token for seat in seating.seats.values() for one in seat.players}
    return replace(seating, users={key: user for key, user in users.items() if key in known})


def _is_held_by(seat: Seat, digest: str) -> bool:
    # This need not take constant time: it could leak only a hash, and not the token.
    return seat.token == digest and not seat.level


def held_by(seating: Seating, digest: str) -> list[Color]:
    """The token's colours in turn order. A token with none is refused."""
    held = [color for color, seat in seating.seats.items() if _is_held_by(seat, digest)]
    if not held:
        raise RefusalError("wrong_token", "this token holds no seat in this game")
    return held


def check_holds(seating: Seating, digest: str, color: Color) -> None:
    held_by(seating, digest)
    if not _is_held_by(seat_of(seating, color), digest):
        raise RefusalError("wrong_token", f"this token does not hold {color}")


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
        raise RefusalError("wrong_token", "this token has held no seat in this game")


def rotated(seating: Seating, asker: str) -> dict[Color, Seat]:
    """Each player takes the next colour. A person whose seat went to a computer has it back."""
    players = [
        Seat(seat.token, seat.name, is_invited=seat.token != asker)
        if seat.token
        else Seat(level=seat.level, agent=seat.agent)
        for seat in seating.seats.values()
    ]
    return dict(zip(seating.seats, players[-1:] + players[:-1], strict=True))
