"""What the queries need from a database, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DBAPIError

from sternhalma._errors import SetupError
from sternhalma.server._settings import Address, without_password
from sternhalma.server._storage import migrations

T = TypeVar("T")

Rows = Sequence[Mapping[str, object]]
"""At least one row, and all with the same columns."""

OnChanges = Callable[[list[str] | None], None]
"""Takes the ids of games that others have changed, or `None` if some may have been missed."""


def cause(error: Exception) -> str:
    """The driver's own words in one line, without the statement and its values."""
    return str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]


class Database(ABC):
    """One connection, for one thread at a time."""

    is_shared: bool
    """Whether other workers may be serving the same games."""

    is_pooled = False
    """Whether `listen` has found a connection pooler in the way, which passes no notices."""

    needs_signals = False
    """Whether anybody here is in a call. Behind a pooler, `listen` hears signals only then."""

    hears_signals = True
    """Whether a signal that another worker sent now would arrive."""

    def __init__(self, address: Address) -> None:
        self.name = without_password(address)
        self._cleanup = ExitStack()

    @abstractmethod
    def version(self, db: Connection) -> int:
        """The version of the schema, 0 if there is none yet. A later one is a `SetupError`."""

    @abstractmethod
    def prepare(self) -> None:
        """Bring the schema up to date, all at once or not at all."""

    @abstractmethod
    def transaction(self, *, writes: bool) -> AbstractContextManager[Connection]:
        """What it writes is on the disk when it ends. One that only reads sees a single moment."""

    def read(self, job: Callable[[Connection], T]) -> T:
        """The result of a transaction that only reads."""
        with self.transaction(writes=False) as db:
            return job(db)

    @abstractmethod
    def insert(self, db: Connection, table: Table, rows: Rows) -> None:
        """Add rows in the way that is fastest here."""

    @abstractmethod
    def update(self, db: Connection, table: Table, rows: Rows) -> None:
        """Change the rows that have these values of `id`, each of which is given once."""

    @abstractmethod
    def unix_time(self, db: Connection) -> float:
        """The time by a clock that all workers share."""

    @abstractmethod
    def announce(self, db: Connection, game_ids: Collection[str]) -> None:
        """Tell other workers that these games have changed, if the transaction commits."""

    @abstractmethod
    def signal(self, db: Connection, text: str) -> None:
        """Pass ASCII text of any length to the other workers, without storing it."""

    @abstractmethod
    def listen(self, on_changes: OnChanges, on_signal: Callable[[str], None]) -> None:
        """Receive what others announce or signal, on a thread, until the database is closed."""

    def close(self) -> None:
        self._cleanup.close()

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            detail = f"{self.name} cannot be used as the database: {cause(error)}"
            raise SetupError(detail) from None

    def _known(self, version: int) -> int:
        if version > (newest := len(migrations.STEPS)):
            raise SetupError(
                f"{self.name} has schema version {version}, and this release reads up to {newest}"
            )
        return version
