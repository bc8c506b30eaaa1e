"""The JSON of the API. Requests are checked models; answers are typed dictionaries, for speed."""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    StrictInt,
    StrictStr,
)
from pydantic_core import core_schema

# Pydantic refuses `typing.TypedDict` before Python 3.12.
from typing_extensions import TypedDict

from sternhalma._base import Color, Termination
from sternhalma._game import start_position
from sternhalma._native import MOST_LEVEL, Position

_START = Position.start().fen()


def _expecting(words: str) -> GetPydanticSchema:
    """One error for a union, in place of one for each of its members."""
    return GetPydanticSchema(
        lambda source, handler: core_schema.custom_error_schema(
            handler(source), "wrong_type", custom_error_message=f"Input should be {words}"
        )
    )


def _without_point(value: object) -> object:
    """JSON has one kind of number, and some clients write every 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


_WHOLE = BeforeValidator(_without_point)
_Integer = Annotated[StrictInt, _WHOLE]

MoveInput = Annotated[
    StrictStr | list[StrictStr | _Integer],
    _expecting('text such as "c2-e8", or a list of holes'),
    Field(
        description="Text or a list of holes. Two holes mean any legal route; more are the exact "
        "path. A pass is `pass` or the empty list.",
        examples=["c2-e8"],
    ),
]
RULES_WORDS = (
    "As a list or joined by commas: any of anti_block, finish_chains, long_jumps, "
    "no_foreign_stops, target_lock and play_on; one board of star121, star73, star37, diamond81, "
    "diamond49 and diamond25; and one camp of camp1, camp3, camp6, camp10 and camp15."
)
RulesInput = Annotated[
    StrictStr | list[StrictStr] | None,
    _expecting("text or a list of names"),
    Field(description=RULES_WORDS, examples=[[]]),
]
Version = Annotated[
    StrictInt, Field(ge=0, description="The version of the game as the client last saw it."), _WHOLE
]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Setup(_Request):
    fen: StrictStr | None = Field(
        None, description="A position. It must agree with `players` and `rules`.", examples=[_START]
    )
    players: _Integer | None = Field(None, description="2 (the default), 3, 4 or 6.", examples=[2])
    rules: RulesInput = None

    def start(self) -> Position:
        rules = ",".join(self.rules) if isinstance(self.rules, list) else self.rules
        position = None if self.fen is None else Position.from_fen(self.fen)
        return start_position(self.players, rules, position)


class PositionRequest(_Setup):
    """A position, and moves to play from it."""

    moves: list[MoveInput] = Field(default_factory=list)


class GameRequest(_Setup):
    """The start of a game, and which of its seats computers take."""

    computers: dict[Color, Annotated[StrictInt, Field(ge=1, le=MOST_LEVEL), _WHOLE]] = Field(
        default_factory=dict, description="A level from 1 to 5 by colour.", examples=[{"blue": 1}]
    )


class AnalysisRequest(_Request):
    """A position to search."""

    fen: StrictStr = Field(examples=[_START])
    time: Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] | None = Field(
        None, description="Seconds: 1 by default, or the server's limit if less.", examples=[0.01]
    )


class UndoRequest(_Request):
    """The version to go back from."""

    version: Version


class MoveRequest(_Request):
    """A move, and the version that it answers."""

    move: MoveInput
    version: Version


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


class State(View):
    """A game as it stands, without its history."""

    version: Annotated[int, Field(description="Grows from 0 by one with each ply or undo.")]
    plies: Annotated[int, Field(description="The length of the history.")]
    termination: Termination | None
    seats: dict[Color, Seat]


class Game(State):
    """A whole game."""

    id: Annotated[str, Field(description="Whoever knows it may watch, or claim a free seat.")]
    start: Annotated[str, Field(description="The FEN before the first ply.")]
    rules: list[str]
    max_plies: Annotated[int, Field(description="The length at which the game is truncated.")]
    history: list[Ply]


class Holding(TypedDict):
    """The seats that a token holds."""

    colors: list[Color]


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
    """An undo, which cuts the history to `state.plies`, or a claim of a seat."""

    event: Literal["undo", "seat"]
    state: State


class ProblemEvent(TypedDict):
    """A refusal. The socket then closes with the code 4000 + `status`."""

    event: Literal["problem"]
    problem: Problem


Event = GameEvent | MoveEvent | StateEvent | ProblemEvent
JsonObject = dict[str, Any]
