"""What a site chooses, what its hooks are given, and the address of its database."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import unquote

from sternhalma._agents import Policy
from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import MAX_LEVEL, brief, whole_number
from sternhalma._values import Color

if TYPE_CHECKING:
    from starlette.requests import HTTPConnection

Address = str | os.PathLike[str]
Action = Literal["create", "claim", "connect", "read", "play", "analyze"]

UserId = str | int

MAX_NAME_LENGTH = 40
_MAX_ID_LENGTH = 255

# One slash is enough, because that is what `pathlib` leaves of a URL's two. The last two forms are
# lists of keywords. None of these must become the name of a file, however it is misspelt.
_URL = re.compile(
    r"\s*([a-z][a-z0-9+:]+://|postgres[a-z0-9+]*:/|.*\bpassword\s*="
    r"|(\w+\s*=.*[\s;])?(host|hostaddr|port|dbname|user|service|sslmode|database)\s*=)",
    re.IGNORECASE | re.DOTALL,
)
_POSTGRES = re.compile(r"(postgres(?:ql)?://)(?:[^@/?]*@)?([^@?]*)(?:\?[^@]*)?")
_KEYWORD = re.compile(r"(\w+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|[^\s\\])*+)\s*")
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[^/?#*\s]+")
_ICE_SERVER = re.compile(
    r"(?P<scheme>stuns?|turns?):(?:(?P<user>[^:@\s]+):(?P<password>[^@\s]+)@)?"
    r"(?P<host>(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::(?P<port>\d{1,5}))?)"
    r"(?P<transport>\?transport=(?:udp|tcp))?",
    re.ASCII,
)
_MAX_COUNT = 2**31 - 1
_MAX_SECONDS = 3600
_MAX_DAYS = 36_500
# Persian, Indic scripts and emoji need these two, which Python does not count as printable.
_JOINERS = dict.fromkeys([0x200C, 0x200D])
_MIN_COUNTS = {
    "max_body_bytes": 1,
    "max_plies": 1,
    "max_rooms": 0,
    "max_sockets": 0,
    "rate_limit": 0,
}


def is_url(db: object) -> bool:
    """Whether it names a database server, by a URL or by keywords, and not a file."""
    return isinstance(db, str | os.PathLike) and bool(_URL.match(str(os.fspath(db))))


def _keywords(text: str) -> dict[str, str]:
    """Those of `host=localhost dbname=games`, or none if a password may have strayed in it."""
    pairs = dict(_KEYWORD.findall(text))
    is_sound = all("=" not in pairs[key] for key in pairs.keys() - {"password", "options"})
    return pairs if is_sound and not _KEYWORD.sub("", text).strip() else {}


def without_password(db: Address) -> str:
    """How messages name a database. It loses its user and its parameters too."""
    if not is_url(db):
        return os.fspath(db)
    if parts := _POSTGRES.fullmatch(os.fspath(db)):
        return parts[1] + parts[2]
    given = _keywords(os.fspath(db))
    safe_keys = [key for key in ("host", "port", "dbname") if key in given]
    return " ".join(f"{key}={given[key]}" for key in safe_keys) or "postgresql://..."


def without_urls(message: str) -> str:
    """For a message that may quote a database which was given in the wrong place."""
    message = re.sub(r"postgres[\w+]*:/.*", "postgresql://...", message, flags=re.DOTALL)
    return re.sub(r"password\s*=.*", "password=...", message, flags=re.DOTALL | re.IGNORECASE)


def check_address(db: object, name: str = "db") -> None:
    if not isinstance(db, str | os.PathLike) or not os.fspath(db):
        given = "bytes" if isinstance(db, bytes) else brief(db)
        raise SetupError(f"{name} must be the path of a file or a PostgreSQL URL, not {given}")
    # A stray @ or = would turn part of the password into a host's name, which errors quote.
    if is_url(db) and not (_POSTGRES.fullmatch(os.fspath(db)) or _keywords(os.fspath(db))):
        raise SetupError(
            f"PostgreSQL as {name} is text such as 'host=localhost dbname=games' or "
            "postgresql://user:password@host:5432/database, "
            "in which any other @, and a / or ? in the password, is percent-encoded"
        )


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


@dataclass(frozen=True)
class User:
    """A login, as an answer of `Settings.authorize`. Its seats are its own on any device.

    >>> User("u-17", "Ada")
    User(id='u-17', name='Ada')
    """

    id: UserId
    """Text of up to 255 printable characters, or an integer. No client ever sees it."""
    name: str | None = None
    """What other players see. Without one, the player may choose."""

    def __post_init__(self) -> None:
        if isinstance(self.id, bool) or not isinstance(self.id, UserId):
            raise SetupError(f"a user's id is text or an integer, not {type(self.id).__name__}")
        if not (0 < len(text := str(self.id)) <= _MAX_ID_LENGTH and all(map(_is_printable, text))):
            raise SetupError(f"a user's id has from 1 to {_MAX_ID_LENGTH} printable characters")
        if not isinstance(self.name, str | None):
            raise SetupError(f"a user's name is text or None, not {type(self.name).__name__}")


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
    """Why a seat was lost: `resignation`, `forfeit`, `patience` or `withdrawal`.

    A seat that was taken back is listed if a computer had moved for it.
    """
    metadata: Any
    created: datetime
    changed: datetime
    users: dict[Color, UserId] = field(default_factory=dict)
    """The `User.id` of each seat's last person, as in `names`, if they had a login."""
    aborted: bool = False
    """Whether it was called off, or its last person left. Its `game` is then unfinished."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle has no users.
        vars(self).update({"users": {}} | state)


def _is_printable(character: str) -> bool:
    # Python takes characters newer than its Unicode tables, and most spaces, for unprintable.
    is_new_or_space = unicodedata.category(character) in ("Cn", "Zs")
    return character.isprintable() or is_new_or_space or ord(character) in _JOINERS


def is_name(text: str) -> bool:
    """Whether text is fit to show as a player's name."""
    is_visible = bool(text.translate(_JOINERS).strip())
    return is_visible and len(text) <= MAX_NAME_LENGTH and all(map(_is_printable, text))


def as_name(text: str) -> str | None:
    """As much of the text as is fit to show as a name, if any."""
    name = "".join(filter(_is_printable, text)).strip()[:MAX_NAME_LENGTH]
    return name if is_name(name) else None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The database, the origins that browsers may call from, the limits, and a site's hooks.

    >>> Settings(db="games.db", cors_origins=["https://Example.com:443/"]).cors_origins
    ('https://example.com',)
    """

    db: str | os.PathLike[str] = "sternhalma.db"
    """A SQLite file, which is created if need be, or libpq's URL or keywords for PostgreSQL.

    `":memory:"` keeps nothing. In a URL, percent-encode any `@`, `/`, `?` or `%` of the password.
    Of several hosts, the server picks one that takes writes.
    """

    cors_origins: Sequence[str] = ()
    """Other sites whose pages may call the API, such as `"https://example.com"`, or `"*"`.

    Only a site that is named may send a visitor's cookies.
    """

    ice_servers: Sequence[str] = ()
    """STUN and TURN servers for video chat, as `"stun:host:port"` or `"turn:user:password@host"`.

    Only a seated player who joins a call is told of them.
    """

    max_body_bytes: int = 65_536
    """The size of a request's body."""

    max_search_time: float = 5.0
    """Seconds for one analysis or one move of a computer."""

    max_work_time: float = 1.0
    """Processor seconds that one request may spend on `finish_chains`, or on reading a record.

    It is checked after each path, so a move is refused if listing the replies takes too long. It
    does not apply to an undo, to loading a stored game, or to a computer's move.
    """

    max_plies: int = 2_000
    """The default and the highest ply limit of a new game, and the length of a list of moves."""

    max_rooms: int = 10_000
    """Games in play: those that are not over, and were created or changed in the last hour."""

    max_sockets: int = 2_000
    """Open WebSockets."""

    rate_limit: int = 100
    """Requests a second from one address, in bursts of ten times as many. 0 is no limit."""

    address_share: float = 0.1
    """The part of the rooms, sockets and waiting searches that one address may hold.

    Whatever its share, an address may hold one room, one socket and two searches.
    """

    search_threads: int | None = None
    """Searches at once. `None` is one less than the number of cores, and at least one."""

    expire_days: float | None = None
    """Delete games that have not changed for this long, finished or not. `None` keeps all.

    The server looks for them when it starts, and then every ten minutes.
    """

    metrics: bool = False
    """Whether to serve Prometheus metrics at `/metrics`."""

    authorize: Callable[[Access], object] | None = None
    """Decides on all that reads or changes a game or uses the engine. It may be `async`.

    `True` allows it, a name allows it and names the player, and `False` or `None` refuses it.
    A name is cut to 40 printable characters, and an empty one refuses too. A `User` allows it, and
    owns the seats that it claims.
    """

    on_finish: Callable[[StoredGame], object] | None = None
    """Gets each game that ends, at least once, and again whenever it raises. It may be `async`.

    That includes a game that is created already over, but none that ended while there was no hook.
    """

    agents: Mapping[int | str, Policy] | None = field(default=None, hash=False)
    """Callables that play as computers, by a name that requests may give, or for a level.

    Where one fails, or its name has left the settings, the engine moves: at level 3 for a name.
    """

    def __repr__(self) -> str:
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        values["db"] = without_password(self.db) if is_url(self.db) else self.db
        values["ice_servers"] = tuple(parse_ice_server(one)["urls"] for one in self.ice_servers)
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in values.items())})"

    def __post_init__(self) -> None:
        check_address(self.db)
        if self.expire_days is not None:
            _check_amount("expire_days", self.expire_days, _MAX_DAYS)
        _check_amount("address_share", self.address_share, 1)
        _check_amount("max_search_time", self.max_search_time, _MAX_SECONDS, " s")
        _check_amount("max_work_time", self.max_work_time, _MAX_SECONDS, " s")
        if not isinstance(self.metrics, bool):
            raise SetupError(f"metrics must be True or False, not {brief(self.metrics)}")
        for name in ("authorize", "on_finish"):
            if (hook := getattr(self, name)) is not None and not callable(hook):
                raise SetupError(f"{name} must be a function, not {brief(hook)}")
        if self.agents is not None:
            object.__setattr__(self, "agents", _checked_agents(self.agents))
        for name, minimum in _MIN_COUNTS.items():
            object.__setattr__(
                self, name, whole_number(name, getattr(self, name), minimum, _MAX_COUNT)
            )
        if self.search_threads is not None:
            whole_number("search_threads", self.search_threads, 1, 1024)
        given = [self.cors_origins] if isinstance(self.cors_origins, str) else self.cors_origins
        object.__setattr__(self, "cors_origins", tuple(map(_origin, given)))
        servers = (
            self.ice_servers if isinstance(self.ice_servers, list | tuple) else [self.ice_servers]
        )
        object.__setattr__(self, "ice_servers", tuple(servers))
        for server in servers:
            parse_ice_server(server)


def parse_ice_server(text: object) -> dict[str, str]:
    """An entry of WebRTC's `iceServers`. The error quotes nothing, since it may hold a password."""
    parts = _ICE_SERVER.fullmatch(text) if isinstance(text, str) else None
    if parts and 0 < int(parts["port"] or 1) < 2**16:
        server = {"urls": f"{parts['scheme']}:{parts['host']}{parts['transport'] or ''}"}
        if parts["scheme"].startswith("stun") and not (parts["user"] or parts["transport"]):
            return server
        if parts["scheme"].startswith("turn") and parts["user"]:
            login = {"username": unquote(parts["user"]), "credential": unquote(parts["password"])}
            return server | login
    raise SetupError(
        "an ICE server is stun:HOST[:PORT] or turn[s]:USER:PASSWORD@HOST[:PORT][?transport=tcp], "
        "in which any other @ or %, and a : in the user, is percent-encoded"
    )


def _check_amount(name: str, value: object, limit: int, unit: str = "") -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= limit:
        raise SetupError(f"{name} must be above 0 and at most {limit}{unit}, not {brief(value)}")


def _checked_agents(agents: object) -> dict[int | str, Policy]:
    if not isinstance(agents, Mapping):
        raise SetupError(f"agents must map names or levels to callables, not {brief(agents)}")
    for key, policy in agents.items():
        is_level = type(key) is int and 1 <= key <= MAX_LEVEL
        if not is_level and not (isinstance(key, str) and is_name(key) and not key.isdigit()):
            raise SetupError(
                f"a key of agents is a level from 1 to {MAX_LEVEL}, or a name of up to "
                f"{MAX_NAME_LENGTH} characters that is no number, not {brief(key)}"
            )
        if not callable(policy):
            raise SetupError(f"agents[{key!r}] must be a callable, not {brief(policy)}")
    return dict(agents)


def _origin(text: str) -> str:
    """The origin as browsers send it. Any other spelling would silently match nothing."""
    origin = str(text).strip().lower().rstrip("/")
    if not _ORIGIN.fullmatch(origin):
        raise SetupError(
            f"{brief(text, 60)} is not an origin such as https://example.com:8080, or *"
        )
    return re.sub(r"^(http://.+):80$|^(https://.+):443$", r"\1\2", origin)
