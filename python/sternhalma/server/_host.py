"""What a site's own code is given: a request to decide on, and a stored game."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from sternhalma._base import Color, pickled_in
from sternhalma._game import Game

if TYPE_CHECKING:
    from starlette.requests import HTTPConnection


@dataclass(frozen=True, kw_only=True)
class Access:
    """What somebody asks to do, for `Settings.authorize` to decide on."""

    action: Literal["create", "claim", "connect"]
    """A rematch is a creation too."""
    request: "HTTPConnection"
    """The request or the WebSocket, with its `headers`, `cookies` and `scope`."""
    game_id: str | None = None
    """`None` for a creation, unless it is the rematch of this game."""
    color: Color | None = None
    """The seat that is being claimed."""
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
    """The people who gave a name or were given one, even if they have left since."""
    departures: dict[Color, str]
    """Why a seat was lost: `resignation`, `forfeit` or `patience`."""
    metadata: Any
    created: datetime
    changed: datetime
