"""The JSON that only the server sends. It builds on the shapes that `_views` shares.

Docstrings and annotations are the descriptions in the OpenAPI document.
"""

import json
from operator import attrgetter
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from sternhalma._values import Color, Termination
from sternhalma._views import HistoryJson, PlyJson, PlyReviewJson, StandingJson, history_json
from sternhalma.server._model import seats
from sternhalma.server._model.saved import Departure, SavedGame
from sternhalma.server._model.timeline import Snapshot

_OCCUPANT = attrgetter("token", "name", "level", "departure", "is_invited")


class Seat(TypedDict):
    """Who plays a colour. Only a computer has a level."""

    kind: Literal["free", "human", "computer"]
    level: int | None
    name: Annotated[str | None, "A person's, or that of a site's own agent."]
    online: Annotated[bool, "A computer, or a person with a greeted socket."]
    time_left: Annotated[float | None, "Seconds. A computer has no clock."]
    departure: Annotated[Departure | None, "How a person lost this seat."]
    invited: Annotated[bool, "Whether its person has yet to ask for this rematch or move in it."]
    login: NotRequired[Annotated[bool, "Only if a login owns it, and has it on any device."]]


class State(StandingJson):
    """A game as it stands, without its history."""

    version: Annotated[int, "Grows from 0 by one with each ply or undo."]
    max_plies: Annotated[int, "The length at which the game ends."]
    termination: Termination | Literal["aborted"] | None
    can_abort: Annotated[bool, "Whether a player may still call the game off."]
    seats: dict[Color, Seat]
    clock_running: Annotated[bool, "Whether the mover's time is running out."]
    patience_left: Annotated[float | None, "Seconds until the mover's seat may go to a computer."]
    rematch: Annotated[str | None, "The id of the next game, once there is one."]


class Clock(TypedDict):
    """The seconds that each person starts with, and gains with each move."""

    initial: float
    increment: float


class Game(State, HistoryJson):
    """A whole game."""

    id: Annotated[str, "Whoever knows it may watch, or claim a free seat."]
    clock: Clock | None
    patience: float | None
    hints: bool
    metadata: Any


class Review(TypedDict):
    """One entry for each ply of a game's history at `version`."""

    version: int
    plies: list[PlyReviewJson]


class Health(TypedDict):
    """A move can be stored."""

    status: Literal["ok"]


class Holding(TypedDict):
    """The seats that a token holds."""

    colors: list[Color]
    former: NotRequired[Annotated[list[Color], "Its seats that computers now play, if any."]]


class Handover(TypedDict):
    """A code that brings a token to another device, once."""

    code: str
    expires_in: Annotated[int, "Seconds."]


class Claim(Holding):
    """A token and its seats. The server keeps only a hash, so it cannot tell the token again."""

    token: str


class Problem(TypedDict):
    """A refusal, as RFC 9457 problem details. The request has changed nothing."""

    type: str
    title: str
    status: int
    detail: Annotated[str, "What was wrong, for people."]
    reason: Annotated[str, "What was wrong, as a fixed word for programs."]
    segment: Annotated[int | None, "The faulty hop of an illegal move, from 0."]


class GameEvent(TypedDict):
    """The first message of every socket."""

    event: Literal["game"]
    game: Game


class MoveEvent(TypedDict):
    """A ply to append to the history."""

    event: Literal["move"]
    ply: PlyJson
    state: State


class StateEvent(TypedDict):
    """An undo, which cuts the history to `state.plies`, a change of a seat, or a rematch.

    A concession and an abort are `seat` events too.
    """

    event: Literal["undo", "seat", "rematch"]
    state: State


class CallEvent(TypedDict):
    """Who can take part in the video chat. Only a seated socket that has sent `call` gets it."""

    event: Literal["call"]
    you: Annotated[str | None, "The socket's own peer, or null once it has lost its seat."]
    peers: Annotated[dict[Color, str], "Each person's name in the call, which a rematch keeps."]
    ice_servers: Annotated[list[dict[str, str]] | None, "For WebRTC; null without a join."]


class SignalEvent(TypedDict):
    """What another seat has sent for the video chat."""

    event: Literal["signal"]
    sender: Annotated[str, "One of the `peers`."]
    signal: str


class DroppedEvent(TypedDict):
    """Why the socket's own signal was not passed on. The socket stays open."""

    event: Literal["dropped"]
    problem: Problem


class ProblemEvent(TypedDict):
    """A refusal. The socket then closes with the code 4000 + `status`."""

    event: Literal["problem"]
    problem: Problem


Event = GameEvent | MoveEvent | StateEvent | CallEvent | SignalEvent | DroppedEvent | ProblemEvent


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)


def _seat_json(saved: SavedGame, color: Color, mover: Color | None, uptime: float) -> Seat:
    seat = saved.seating.seats[color]
    name = seat.name if saved.awaits else seats.last_person(seat).name
    shown: Seat = {
        "kind": "computer" if seat.level else "human" if seat.token else "free",
        "level": seat.level,
        "name": seat.agent if seat.level else name,
        "online": bool(seat.level) or seat.token in saved.online,
        "time_left": _rounded(saved.time_left(color, mover, uptime)),
        "departure": seat.departure,
        "invited": seat.is_invited,
    }
    if seat.token in saved.seating.users:
        shown["login"] = True
    return shown


def seats_differ(before: SavedGame, after: SavedGame) -> bool:
    """In who sits there, or is online."""

    def seats(saved: SavedGame) -> list[object]:
        return [(_OCCUPANT(one), one.token in saved.online) for one in saved.seating.seats.values()]

    is_same = before.seating is after.seating and before.online is after.online
    return not is_same and seats(before) != seats(after)


def holding_json(saved: SavedGame, digest: str) -> Holding:
    own = {color: seat for color, seat in saved.seating.seats.items() if seat.token == digest}
    colors = [color for color, seat in own.items() if not seat.level]
    former = [color for color in own if color not in colors]
    return {"colors": colors, "former": former} if former else {"colors": colors}


def state_json(saved: SavedGame, snapshot: Snapshot, uptime: float) -> State:
    # A pass that is owed after this snapshot has been stored with it, and takes no time.
    mover = snapshot.view["turn"] if snapshot.version == saved.version else None
    return {
        **snapshot.view,
        "version": snapshot.version,
        "max_plies": saved.max_plies,
        "termination": "aborted" if snapshot.is_aborted else snapshot.game.termination,
        "can_abort": snapshot.can_abort(saved.seating),
        "seats": {color: _seat_json(saved, color, mover, uptime) for color in saved.seating.seats},
        "clock_running": saved.deadline is not None,
        "patience_left": _rounded(saved.patience_left(uptime)),
        "rematch": saved.seating.rematch,
    }


def game_json(saved: SavedGame, snapshot: Snapshot, uptime: float) -> Game:
    game, clock = snapshot.game, saved.terms.clock
    return {
        "id": saved.id,
        **state_json(saved, snapshot, uptime),
        "clock": {"initial": clock[0], "increment": clock[1]} if clock else None,
        "patience": saved.terms.patience,
        "hints": saved.terms.hints,
        "metadata": json.loads(saved.metadata),
        **history_json(game.start, game.history),
    }
