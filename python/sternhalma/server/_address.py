"""The `db` setting: the path of a SQLite file, or a PostgreSQL URL, which may hold a password."""

import os
import re

from sternhalma._base import SetupError, shown

Address = str | os.PathLike[str]

# One slash is enough, because that is what `pathlib` leaves of a URL's two. The last form is
# libpq's list of keywords, which must not become the name of a file.
_URL = re.compile(r"\s*([a-z][a-z0-9+]+://|postgres[a-z0-9+]*:/|.*\bpassword\s*=)", re.IGNORECASE)
_POSTGRES = re.compile(r"(postgres(?:ql)?://)(?:[^@/?]*@)?([^@?]*)(?:\?[^@]*)?")


def is_url(db: object) -> bool:
    return isinstance(db, str | os.PathLike) and bool(_URL.match(str(os.fspath(db))))


def without_password(db: Address) -> str:
    """How messages name a database. A URL loses its user and its parameters too."""
    if not is_url(db):
        return os.fspath(db)
    parts = _POSTGRES.fullmatch(os.fspath(db))
    return parts[1] + parts[2] if parts else "postgresql://..."


def without_urls(message: str) -> str:
    """For a message that may quote a URL which was given in the wrong place."""
    return re.sub(r"postgres[\w+]*:/.*", "postgresql://...", message, flags=re.DOTALL)


def check_address(db: object, name: str = "db") -> None:
    if not isinstance(db, str | os.PathLike) or not os.fspath(db):
        given = "bytes" if isinstance(db, bytes) else shown(db)
        raise SetupError(f"{name} must be the path of a file or a PostgreSQL URL, not {given}")
    # A stray @ would turn part of the password into a host's name, which errors quote.
    if is_url(db) and not _POSTGRES.fullmatch(os.fspath(db)):
        raise SetupError(
            f"a URL for {name} is text such as postgresql://user:password@host:5432/database, "
            "in which any other @, and a / or ? in the password, is percent-encoded"
        )
