"""The lowest layer: errors, values, and what their checks and messages share."""

from sternhalma._base.errors import (
    IllegalMoveError,
    NotationError,
    RecordError,
    SetupError,
    SternhalmaError,
)
from sternhalma._base.extras import MissingExtraError, needs_extra
from sternhalma._base.pickling import pickled_in
from sternhalma._base.text import counted, other_settings, plain_name, printable
from sternhalma._base.types import Concession, HoleLike, MoveLike, Progress, Termination
from sternhalma._base.values import Color, Rules
from sternhalma._native import shown, whole_number
