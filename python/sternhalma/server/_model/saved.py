"""A game as it is stored, apart from its plies. These values never change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sternhalma._values import AtLimit, Color, Concession
from sternhalma.server._settings import UserId

Awaits = Literal["person", "computer"] | None
Departure = Literal["resignation", "forfeit", "patience", "withdrawal"]

SavedPly = tuple[int, str]
"""The version that a ply answered, and its path."""


@dataclass(frozen=True, slots=True)
class Player:
    """Somebody whom the record names for a seat."""

    since: int
    """The index of their first ply. An undo of that ply takes them off the record."""
    name: str | None = None
    token: str | None = None
    """A computer has none."""


@dataclass(frozen=True, slots=True)
class Seat:
    """A computer's seat has a `level`, a person's has only a `token`, and a free one has neither.

    A seat that went to a computer keeps the person's token, name and time.
    """

    token: str | None = None
    """The token's SHA-256, in hexadecimal."""
    name: str | None = None
    level: int | None = None
    agent: str | None = None
    """A key of `Settings.agents`. The engine plays at `level` where the agent does not."""
    departure: Departure | None = None
    time_left: float | None = None
    """Seconds, as of `SavedGame.turn_started`."""
    is_invited: bool = False
    """Whether a rematch gave the seat to somebody who has not yet shown that they know of it."""
    players: tuple[Player, ...] = ()
    wait_renewed_at: int | None = None
    """The last version at which a claim of this seat began the mover's wait again."""
    taken_back_at: int | None = None
    """The index of the first ply after its person last took it back from a computer."""


@dataclass(frozen=True, slots=True)
class Handover:
    """A code that brings a token to another device."""

    code: str
    """The code's SHA-256."""
    sealed: str
    """The token, which only the code can read."""
    expires: int
    """In Unix time."""


@dataclass(frozen=True, slots=True)
class Seating:
    """What changes in a room besides the plies. It is stored as JSON."""

    seats: Mapping[Color, Seat]
    former_tokens: tuple[str, ...] = ()
    clocks_run: bool = False
    increments_from: int = 0
    """The index of the first ply that earns an increment."""
    concession: tuple[Color, Concession] | None = None
    """The colour has conceded if its seat has a departure.

    Otherwise a record did not say who had, and the colour is its winner, or else a placeholder.
    """
    is_aborted: bool = False
    rematch: str | None = None
    rematch_of: str | None = None
    handovers: Mapping[str, Handover] | None = None
    """By the token's SHA-256."""
    users: Mapping[str, UserId] = field(default_factory=dict)
    """The login that owns a token, by the token's SHA-256. A login has one token in a room."""

    @property
    def ends_game(self) -> bool:
        """Whether the game has ended away from the board, which no undo can change."""
        return bool(self.concession) or self.is_aborted


@dataclass(frozen=True, slots=True)
class Terms:
    """What a room was created with. It is stored as JSON."""

    clock: tuple[float, float] | None = None
    """The initial seconds, and the increment."""
    patience: float | None = None
    hints: bool = True
    at_limit: AtLimit = "truncate"

    @property
    def are_timed(self) -> bool:
        return self.clock is not None or self.patience is not None


class SavedGame(NamedTuple):
    """A row of `games`, and which tokens have a socket open."""

    id: str
    start: str
    max_plies: int
    created: int
    changed: int
    terms: Terms
    metadata: str
    seating: Seating
    version: int = 0
    revision: int = 0
    """Drawn at random for each change that is stored."""
    checksum: int = 0
    awaits: Awaits = None
    turn_started: float | None = None
    deadline: float | None = None
    online: frozenset[str] = frozenset()

    def time_left(self, color: Color, mover: Color | None, uptime: float) -> float | None:
        """A computer has no clock, since it may have to wait for the server."""
        seat = self.seating.seats[color]
        left = None if seat.level else seat.time_left
        if left is None or color != mover or self.deadline is None:
            return left
        return max(0.0, left - self._spent(uptime))

    def patience_left(self, uptime: float) -> float | None:
        """The seconds until the mover's seat may go to a computer, unless a clock is running."""
        if self.terms.patience is None or self.awaits != "person" or self.deadline is not None:
            return None
        return max(0.0, self.terms.patience - self._spent(uptime))

    def has_plies_of(self, other: "SavedGame") -> bool:
        return (self.version, self.checksum) == (other.version, other.checksum)

    def is_flag_due(self, uptime: float) -> bool:
        return self.deadline is not None and uptime >= self.deadline

    def _spent(self, uptime: float) -> float:
        return 0.0 if self.turn_started is None else max(0.0, uptime - self.turn_started)
