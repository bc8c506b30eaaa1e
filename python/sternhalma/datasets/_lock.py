"""One writer at a time in a dataset's folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sternhalma._files import locked
from sternhalma.datasets._manifest import MANIFEST, DatasetError

STAGING_PREFIX = ".writing-"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. One that is made here and stays empty is removed."""
    if folder.exists() and not folder.is_dir():
        raise DatasetError(f"{folder} is a file, and a dataset is a folder")
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    with ExitStack() as stack:
        stack.callback(_remove_if_empty, made)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            # A run that only finds a finished dataset may do so in a read-only folder.
            if os.access(folder, os.W_OK):
                stack.enter_context(locked(folder.resolve() / ".lock"))
        except BlockingIOError:
            raise DatasetError(
                f"another run is writing to {folder}; wait for it, or choose another folder"
            ) from None
        yield


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def remove_leftovers(folder: Path) -> None:
    """Delete the temporary files of killed runs from a folder that is `claimed`."""
    for file in [*folder.glob(".games-*.parquet.*"), *folder.glob(f".{MANIFEST}.*")]:
        file.unlink(missing_ok=True)
    for staging in list(folder.glob(f"{STAGING_PREFIX}*/")):
        shutil.rmtree(staging, ignore_errors=True)
