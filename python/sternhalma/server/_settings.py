"""What the operator of a server may choose."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sternhalma._base import SetupError, pickled_in, shown, whole_number

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[^/?#*\s]+")
_MOST = 2**31 - 1
_MOST_SECONDS = 3600
_LEAST = {"max_body_bytes": 1, "max_plies": 1, "max_rooms": 0, "max_sockets": 0, "rate_limit": 0}


@pickled_in("sternhalma.server")
@dataclass(frozen=True, kw_only=True)
class Settings:
    """The database, the origins that browsers may call from, and the limits."""

    db: str | os.PathLike[str] = "sternhalma.db"
    """The SQLite file, which is created if need be. `":memory:"` keeps nothing."""

    cors_origins: Sequence[str] = ()
    """Other sites whose pages may call the API, such as `"https://example.com"`, or `"*"`."""

    max_body_bytes: int = 65_536
    """The size of a request's body."""

    max_search_time: float = 5.0
    """Seconds for one analysis or one move of a computer."""

    max_work_time: float = 1.0
    """Processor seconds that one request may spend on the rule `finish_chains`."""

    max_plies: int = 2_000
    """The length at which a new game will be truncated, and of a list of moves."""

    max_rooms: int = 10_000
    """Games in play: those that are not over, and were created or changed in the last hour."""

    max_sockets: int = 2_000
    """Open WebSockets."""

    rate_limit: int = 100
    """Requests a second from one address, in bursts of ten times as many. 0 is no limit."""

    search_threads: int | None = None
    """Searches at once. `None` is one less than the number of cores, and at least one."""

    def __post_init__(self) -> None:
        if not isinstance(self.db, str | os.PathLike) or not os.fspath(self.db):
            raise SetupError(f"db must be the path of a file, not {shown(self.db)}")
        for name, least in _LEAST.items():
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least, _MOST))
        if self.search_threads is not None:
            whole_number("search_threads", self.search_threads, 1, 1024)
        for name in ("max_search_time", "max_work_time"):
            seconds = getattr(self, name)
            if not isinstance(seconds, int | float) or not 0 < seconds <= _MOST_SECONDS:
                raise SetupError(
                    f"{name} must be above 0 and at most {_MOST_SECONDS} s, not {shown(seconds)}"
                )
        given = [self.cors_origins] if isinstance(self.cors_origins, str) else self.cors_origins
        object.__setattr__(self, "cors_origins", tuple(map(_origin, given)))


def _origin(text: str) -> str:
    """The origin as browsers send it. Any other spelling would silently match nothing."""
    origin = str(text).strip().lower().rstrip("/")
    if not _ORIGIN.fullmatch(origin):
        raise SetupError(
            f"{shown(text, 60)} is not an origin such as https://example.com:8080, or *"
        )
    return re.sub(r"^(http://.+):80$|^(https://.+):443$", r"\1\2", origin)
