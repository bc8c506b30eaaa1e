"""The JSON that clients send, as checked models."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    StrictBool,
    StrictInt,
    StrictStr,
    model_validator,
)
from pydantic_core import core_schema

from sternhalma._arguments import start_position
from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import MAX_LEVEL, MAX_PLIES, Position
from sternhalma._values import AtLimit, Color
from sternhalma.server._model.saved import Terms
from sternhalma.server._model.seats import STAND_IN_LEVEL
from sternhalma.server._settings import MAX_NAME_LENGTH, is_name

_START = Position.start().fen()
_METADATA_BYTES = 4096
_METADATA_DEPTH = 16
_MAX_SECONDS = 30 * 86_400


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

_Holes = list[StrictStr | _Integer]


class MovePath(BaseModel):
    """A move as a view lists it. Only its path counts."""

    path: _Holes


def _path(move: object) -> object:
    return move.path if isinstance(move, MovePath) else move


MoveInput = Annotated[
    StrictStr | _Holes,
    GetPydanticSchema(lambda _, handler: handler(StrictStr | _Holes | MovePath)),
    _expecting('text such as "c2-e8", a list of holes, or an object with such a path'),
    Field(
        description="Text, a list of holes, or an object with such a `path`. Two holes mean any "
        "legal route; more are the exact path. A pass is `pass` or the empty list.",
        examples=["c2-e8"],
    ),
    AfterValidator(_path),
]
RULES_WORDS = (
    "As a list or joined by commas: any of anti_block, finish_chains, long_jumps, "
    "no_foreign_stops, target_lock and play_on; one board of star121, star73, star37, diamond81, "
    "diamond49 and diamond25; one camp of camp1, camp3, camp6, camp10 and camp15; and pairs or "
    "trios for teams."
)
RulesInput = Annotated[
    StrictStr | list[StrictStr] | None,
    _expecting("text or a list of names"),
    Field(description=RULES_WORDS, examples=[[]]),
]
Version = Annotated[
    StrictInt, Field(ge=0, description="The version of the game as the client last saw it."), _WHOLE
]
_Level = Annotated[StrictInt, Field(ge=1, le=MAX_LEVEL), _WHOLE]
_Computer = Annotated[
    _Level | StrictStr,
    _expecting(f"a level from 1 to {MAX_LEVEL}, or the name of one of the site's agents"),
]
_Seconds = Annotated[float, Field(strict=True, gt=0, le=_MAX_SECONDS, allow_inf_nan=False)]
_NewToken = Annotated[
    Annotated[StrictStr, Field(pattern=r"^[A-Za-z0-9_-]{43,128}$")] | None,
    Field(
        description="At least 256 random bits, in hexadecimal or URL-safe Base64. A client that "
        "makes its own token can safely send the request again."
    ),
]


def _name(text: str) -> str | None:
    if (name := text.strip()) and not is_name(name):
        raise ValueError("a name is one line of printable characters")
    return name or None


def _is_deeper(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not depth or any(_is_deeper(item, depth - 1) for item in items)


def _compact(value: object) -> str:
    return json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))


def _metadata(value: object) -> object:
    if _is_deeper(value, _METADATA_DEPTH):
        raise ValueError(f"it is nested deeper than the limit of {_METADATA_DEPTH}")
    try:
        size = len(_compact(value).encode())
    except ValueError:
        raise ValueError("its numbers must be finite, and its text whole Unicode") from None
    if size > _METADATA_BYTES:
        raise ValueError(f"it is over the limit of {_METADATA_BYTES} bytes")
    return value


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Setup(_Request):
    fen: StrictStr | None = Field(
        None, description="A position. It must agree with `players` and `rules`.", examples=[_START]
    )
    players: _Integer | None = Field(None, description="2 (the default), 3, 4 or 6.", examples=[2])
    rules: RulesInput = None

    def start(self, recorded: Position | None = None) -> Position:
        rules = ",".join(self.rules) if isinstance(self.rules, list) else self.rules
        position = recorded if self.fen is None else Position.from_fen(self.fen)
        if recorded and position != recorded:
            raise SetupError("fen is not the start of the record")
        return start_position(self.players, rules, position)


class PositionRequest(_Setup):
    """A position, and moves to play from it."""

    moves: list[MoveInput] = Field(default_factory=list)


class ClockRequest(_Request):
    """Each person's time, in seconds."""

    initial: _Seconds = Field(examples=[600])
    increment: Annotated[float, Field(strict=True, ge=0, le=_MAX_SECONDS)] = Field(
        0, description="Added after each move."
    )


class GameRequest(_Setup):
    """The start of a game, and which of its seats computers take."""

    computers: dict[Color, _Computer] = Field(
        default_factory=dict, description="A level from 1 to 5 by colour.", examples=[{"blue": 1}]
    )
    moves: list[MoveInput] | None = Field(
        None, description="Moves already played, with or without finished colours' passes."
    )
    record: StrictStr | None = Field(
        None,
        description="One game as `.ccn` or `.jsonl` text, in place of `moves`. The room takes its "
        "start, moves, concession, scoring and any lower ply limit, but no tags or comments.",
    )
    max_plies: Annotated[StrictInt, Field(ge=1), _WHOLE] | None = Field(
        None, description="The length at which the game ends, up to the server's.", examples=[200]
    )
    at_limit: AtLimit | None = Field(
        None, description="With `score`, whoever is then nearest wins. The default is `truncate`."
    )
    clock: ClockRequest | None = None
    patience: _Seconds | None = Field(
        None,
        description="Seconds with the move and no clock running, after which others may give the "
        "seat to a computer.",
    )
    hints: StrictBool = Field(True, description="Whether frontends should offer the engine's help.")
    metadata: Annotated[Any, AfterValidator(_metadata)] = Field(
        None, description=f"Any JSON, of up to {_METADATA_BYTES} bytes. Watchers can read it."
    )

    @model_validator(mode="after")
    def _has_one_opening(self) -> Self:
        if self.moves and self.record is not None:
            raise ValueError("give moves or a record, not both")
        return self

    def terms(self, record: Game | None) -> Terms:
        clock = (self.clock.initial, self.clock.increment) if self.clock else None
        at_limit = self.at_limit or (record.at_limit if record else "truncate")
        return Terms(clock, self.patience, self.hints, at_limit)

    def metadata_text(self) -> str:
        return _compact(self.metadata)


class ClaimRequest(_Request):
    """Who takes a seat."""

    name: Annotated[StrictStr, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_name)] | None = (
        None
    )
    token: _NewToken = None


class ComputerRequest(_Request):
    """Which computer takes a seat."""

    level: _Computer = STAND_IN_LEVEL


class TokenRequest(_Request):
    """The token to change to."""

    token: _NewToken = None


class RedeemRequest(_Request):
    """A code from another device."""

    code: StrictStr


class Greeting(BaseModel):
    """What a client sends on its socket to be shown as online."""

    token: StrictStr


class CallRequest(BaseModel):
    """What a client sends on its socket to hear of the video chat, or to take part in it."""

    call: Literal["watch", "join"]


class SignalRequest(BaseModel):
    """Text for one peer of the video chat, or for all."""

    signal: Any
    to: Any = None


class AnalysisRequest(_Request):
    """A position to search."""

    fen: StrictStr = Field(examples=[_START])
    time: Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] | None = Field(
        None, description="Seconds: 1 by default, or the server's limit if less.", examples=[0.01]
    )
    level: _Level | None = Field(None, description="Play as this level would; `time` only caps it.")
    plies_left: Annotated[int, Field(strict=True, ge=1, le=MAX_PLIES)] | None = Field(
        None, description="In a game that is scored at its limit, the plies until then."
    )


class UndoRequest(_Request):
    """The version to go back from."""

    version: Version


class MoveRequest(_Request):
    """A move, and the version that it answers."""

    move: MoveInput
    version: Version
