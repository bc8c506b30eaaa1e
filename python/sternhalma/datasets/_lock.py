"""One writer at a time in a dataset's folder. The system drops the lock when its holder dies."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sternhalma.datasets._manifest import MANIFEST, DatasetError

STAGING_PREFIX = ".writing-"

_held: set[int] = set()

if sys.platform == "win32":

    def _lock(folder: Path) -> int:
        # Windows deletes such a file when it is closed, also by the death of the process.
        return os.open(folder / ".lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)

else:
    import fcntl

    def _lock(folder: Path) -> int:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise
        except OSError:
            pass  # Some clusters' file systems have no locks, and take datasets all the same.
        return descriptor

    def _leave_to_parent() -> None:
        """A forked worker would otherwise hold the lock for as long as it outlives the run."""
        while _held:
            os.close(_held.pop())

    os.register_at_fork(after_in_child=_leave_to_parent)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. One that is made here and stays empty is removed."""
    if folder.exists() and not folder.is_dir():
        raise DatasetError(f"{folder} is a file, and a dataset is a folder")
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        _held.add(descriptor := _lock(folder))
    except (BlockingIOError, FileExistsError):
        raise DatasetError(
            f"another run is writing to {folder}; wait for it, or choose another folder"
        ) from None
    try:
        yield
    finally:
        if descriptor in _held:
            _held.remove(descriptor)
            os.close(descriptor)
        with suppress(OSError):
            for each in made:
                each.rmdir()


def remove_leftovers(folder: Path) -> None:
    """Delete the temporary files of killed runs from a folder that is `claimed`."""
    for file in [*folder.glob(".games-*.parquet.*.tmp"), *folder.glob(f".{MANIFEST}.*.tmp")]:
        file.unlink(missing_ok=True)
    for staging in list(folder.glob(f"{STAGING_PREFIX}*/")):
        shutil.rmtree(staging, ignore_errors=True)
