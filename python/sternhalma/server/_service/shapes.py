"""The JSON that the server sends, as typed dictionaries, for speed."""

import json
from operator import attrgetter
from typing import Annotated, Any, Literal, NotRequired

from pydantic import (
    Field,
    TypeAdapter,
)

# Pydantic refuses `typing.TypedDict` before Python 3.12.
from typing_extensions import TypedDict

from sternhalma._values import Color, Termination
from sternhalma._views import ply_json
from sternhalma.server._model import referee, seats
from sternhalma.server._model.saved import Departure, SavedGame
from sternhalma.server._model.timeline import Moment

_OCCUPANT = attrgetter("token", "name", "level", "departure", "is_invited")


class Hole(TypedDict):
    """One hole. `corner` is the colour whose corner of the board it is in, whatever the camp."""

    name: str
    q: Annotated[int, Field(description="Axial coordinate; grows to the right.")]
    r: Annotated[int, Field(description="Axial coordinate; grows down.")]
    x: Annotated[float, Field(description="For drawing: the centre is 0, neighbours are 1 apart.")]
    y: Annotated[float, Field(description="For drawing; grows down.")]
    corner: Color | None
    neighbors: list[str]


class Corners(TypedDict):
    """Where a colour starts, and where it has to go."""

    home: list[str]
    target: list[str]


class Board(TypedDict):
    """A board's holes in reading order, and its camps. On the full star, index is number."""

    holes: list[Hole]
    colors: dict[Color, Corners]


class Move(TypedDict):
    """A move, and the holes that it touches."""

    move: Annotated[str, Field(description="Origin and destination, such as `q1-m7`, or `pass`.")]
    path: Annotated[list[str], Field(description="Origin and every landing; empty for a pass.")]


class Ply(Move):
    """A move that was played, with the path that it really took."""

    color: Color


class Analysis(Move):
    """The engine's best move."""

    score: Annotated[int, Field(description="The mover's lead, in hundredths of a move.")]
    win_in: Annotated[int | None, Field(description="Plies to a proven win; negative for a loss.")]
    depth: int
    nodes: int
    pv: Annotated[list[str], Field(description="The expected line, from the best move on.")]


class View(TypedDict):
    """A position, and its legal moves with their canonical paths."""

    fen: str
    turn: Color
    winner: Annotated[Color | None, Field(description="Under play_on, null until all are placed.")]
    places: Annotated[
        list[Color],
        Field(description="Who has finished, the first place first. Without play_on, the winner."),
    ]
    pieces: Annotated[dict[Color, list[str]], Field(description="Holes by colour, in turn order.")]
    legal_moves: list[Move]


class Seat(TypedDict):
    """Who plays a colour. Only a computer has a level."""

    kind: Literal["free", "human", "computer"]
    level: int | None
    name: Annotated[str | None, Field(description="A person's, or that of a site's own agent.")]
    online: Annotated[bool, Field(description="A computer, or a person with a greeted socket.")]
    time_left: Annotated[float | None, Field(description="Seconds. A computer has no clock.")]
    departure: Annotated[Departure | None, Field(description="How a person lost this seat.")]
    invited: Annotated[
        bool, Field(description="Whether its person has yet to ask for this rematch or move in it.")
    ]


class State(View):
    """A game as it stands, without its history."""

    version: Annotated[int, Field(description="Grows from 0 by one with each ply or undo.")]
    plies: Annotated[int, Field(description="The length of the history.")]
    termination: Termination | None
    seats: dict[Color, Seat]
    clock_running: Annotated[bool, Field(description="Whether the mover's time is running out.")]
    patience_left: Annotated[
        float | None, Field(description="Seconds until the mover's seat may go to a computer.")
    ]
    rematch: Annotated[str | None, Field(description="The id of the next game, once there is one.")]


class Clock(TypedDict):
    """The seconds that each person starts with, and gains with each move."""

    initial: float
    increment: float


class Game(State):
    """A whole game."""

    id: Annotated[str, Field(description="Whoever knows it may watch, or claim a free seat.")]
    start: Annotated[str, Field(description="The FEN before the first ply.")]
    rules: list[str]
    conceded_by: Annotated[Color | None, Field(description="Whose concession ended the game.")]
    max_plies: Annotated[int, Field(description="The length at which the game is truncated.")]
    clock: Clock | None
    patience: float | None
    hints: bool
    metadata: Any
    history: list[Ply]


class PlyReview(Ply):
    """The engine's opinion of a ply. Scores are in hundredths of a move."""

    best: Annotated[str, Field(description="The engine's move, or the one played if as good.")]
    best_path: list[str]
    loss: Annotated[int, Field(description="How much better `best` is; never negative.")]
    lead: Annotated[int, Field(description="The mover's lead, given the move that was played.")]


class Review(TypedDict):
    """One entry for each ply of a game's history at `version`."""

    version: int
    plies: list[PlyReview]


class Health(TypedDict):
    """The database answers."""

    status: Literal["ok"]


class Holding(TypedDict):
    """The seats that a token holds."""

    colors: list[Color]
    former: NotRequired[
        Annotated[list[Color], Field(description="Its seats that computers now play, if any.")]
    ]


class Handover(TypedDict):
    """A code that brings a token to another device, once."""

    code: str
    expires_in: Annotated[int, Field(description="Seconds.")]


class Claim(Holding):
    """A token and its seats. The server keeps only a hash, so it cannot tell the token again."""

    token: str


class Problem(TypedDict):
    """A refusal, as RFC 9457 problem details. The request has changed nothing."""

    type: str
    title: str
    status: int
    detail: Annotated[str, Field(description="What was wrong, for people.")]
    reason: Annotated[str, Field(description="What was wrong, as a fixed word for programs.")]
    segment: Annotated[int | None, Field(description="The faulty hop of an illegal move, from 0.")]


class GameEvent(TypedDict):
    """The first message of every socket."""

    event: Literal["game"]
    game: Game


class MoveEvent(TypedDict):
    """A ply to append to the history."""

    event: Literal["move"]
    ply: Ply
    state: State


class StateEvent(TypedDict):
    """An undo, which cuts the history to `state.plies`, a change of a seat, or a rematch."""

    event: Literal["undo", "seat", "rematch"]
    state: State


class ProblemEvent(TypedDict):
    """A refusal. The socket then closes with the code 4000 + `status`."""

    event: Literal["problem"]
    problem: Problem


Event = GameEvent | MoveEvent | StateEvent | ProblemEvent
JsonObject = dict[str, Any]
# Knowing the types saves a quarter of the time.
_STATE = TypeAdapter(State).serializer


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)


def _seat_json(saved: SavedGame, color: Color, mover: Color | None, uptime: float) -> Seat:
    seat = saved.seating.seats[color]
    name = seat.name if saved.awaits else seats.last_name(seat)
    return {
        "kind": "computer" if seat.level else "human" if seat.token else "free",
        "level": seat.level,
        "name": seat.agent if seat.level else name,
        "online": bool(seat.level) or seat.token in saved.online,
        "time_left": _rounded(referee.time_left(saved, color, mover, uptime)),
        "departure": seat.departure,
        "invited": seat.is_invited,
    }


def seats_differ(before: SavedGame, after: SavedGame) -> bool:
    """In who sits there, or is online."""

    def seats(saved: SavedGame) -> list[object]:
        return [(_OCCUPANT(one), one.token in saved.online) for one in saved.seating.seats.values()]

    is_same = before.seating is after.seating and before.online is after.online
    return not is_same and seats(before) != seats(after)


def state_json(saved: SavedGame, now: Moment, uptime: float) -> State:
    # A pass that is owed after this moment has been stored with it, and takes no time.
    mover = now.view["turn"] if now.version == saved.version else None
    return {
        **now.view,
        "version": now.version,
        "plies": len(now.answered),
        "termination": now.game.termination,
        "seats": {color: _seat_json(saved, color, mover, uptime) for color in saved.seating.seats},
        "clock_running": saved.deadline is not None,
        "patience_left": _rounded(referee.patience_left(saved, uptime)),
        "rematch": saved.seating.rematch,
    }


def state_text(saved: SavedGame, now: Moment, uptime: float) -> str:
    return _STATE.to_json(state_json(saved, now, uptime)).decode()


def game_json(saved: SavedGame, now: Moment, uptime: float) -> Game:
    game, clock = now.game, saved.terms.clock
    return {
        "id": saved.id,
        **state_json(saved, now, uptime),
        "start": saved.start,
        "rules": str(game.start.rules).replace(",", " ").split(),
        "conceded_by": game.conceded_by,
        "max_plies": saved.max_plies,
        "clock": {"initial": clock[0], "increment": clock[1]} if clock else None,
        "patience": saved.terms.patience,
        "hints": saved.terms.hints,
        "metadata": json.loads(saved.metadata),
        "history": [ply_json(ply) for ply in game.history],
    }
