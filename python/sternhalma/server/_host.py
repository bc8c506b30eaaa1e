"""What a site's own code is given: a request to decide on, and a stored game."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from sternhalma._game import Game
from sternhalma._pickling import pickled_in
from sternhalma._values import Color

if TYPE_CHECKING:
    from starlette.requests import HTTPConnection

Action = Literal["create", "claim", "connect", "read", "play", "analyze"]


@dataclass(frozen=True, kw_only=True)
class Access:
    """What somebody asks to do, for `Settings.authorize` to decide on."""

    action: Action
    """A rematch is a creation. `play` is any change to a game but a claim."""
    request: "HTTPConnection"
    """The request or the WebSocket, with its `headers`, `cookies` and `scope`."""
    game_id: str | None = None
    """`None` for an analysis of a position, and for a creation that is no rematch."""
    color: Color | None = None
    """The seat that the request names, as a claim or a resignation does."""
    metadata: Any = None
    """The game's. For a creation, it is what the client sent."""


@pickled_in("sternhalma.server")
@dataclass(frozen=True, kw_only=True)
class StoredGame:
    """A room's game at one version."""

    id: str
    version: int
    game: Game
    """With the players in its tags, ready for `sternhalma.records`."""
    names: dict[Color, str]
    """The last person who played each seat, or else its holder, if they had a name."""
    departures: dict[Color, str]
    """Why a seat was lost: `resignation`, `forfeit`, `patience` or `withdrawal`."""
    metadata: Any
    created: datetime
    changed: datetime
