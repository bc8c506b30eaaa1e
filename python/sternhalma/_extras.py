"""Importing what an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager


class MissingExtraError(ImportError):
    """A part of the library was used without the extra that it needs."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an extra, so that a missing one names the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed; it comes with the {extra} extra: "
            f'run pip install ".[{extra}]" in a clone of Sternhalma',
            name=error.name,
        ) from error
