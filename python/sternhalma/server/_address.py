"""The `db` setting: the path of a SQLite file, or PostgreSQL's address, maybe with a password."""

import os
import re

from sternhalma._errors import SetupError
from sternhalma._native import brief

Address = str | os.PathLike[str]

# One slash is enough, because that is what `pathlib` leaves of a URL's two. The last two forms are
# lists of keywords. None of these must become the name of a file, however it is misspelt.
_URL = re.compile(
    r"\s*([a-z][a-z0-9+:]+://|postgres[a-z0-9+]*:/|.*\bpassword\s*="
    r"|(\w+\s*=.*[\s;])?(host|hostaddr|port|dbname|user|service|sslmode|database)\s*=)",
    re.IGNORECASE | re.DOTALL,
)
_POSTGRES = re.compile(r"(postgres(?:ql)?://)(?:[^@/?]*@)?([^@?]*)(?:\?[^@]*)?")
_KEYWORD = re.compile(r"(\w+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|[^\s\\])*+)\s*")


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
    shown_keys = [key for key in ("host", "port", "dbname") if key in given]
    return " ".join(f"{key}={given[key]}" for key in shown_keys) or "postgresql://..."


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
