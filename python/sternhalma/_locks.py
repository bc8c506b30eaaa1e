"""Lock files. The system drops a lock when its holder dies, so one that is left over is free."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_held: dict[Path, tuple[int, int]] = {}
"""The descriptor and the thread of each lock of this process."""

if sys.platform == "win32":

    def _acquire(path: Path) -> int:
        try:
            # Windows deletes such a file when it is closed, also by the death of the process.
            return os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            raise BlockingIOError from None

    def _release(path: Path, descriptor: int) -> None:
        os.close(descriptor)

else:
    import fcntl

    def _acquire(path: Path) -> int:
        while True:
            # NFS locks only a file that is open for writing, which another user's may not allow.
            is_foreign = not os.access(path, os.W_OK) and path.exists()
            mode = os.O_RDONLY if is_foreign else os.O_RDWR
            descriptor = os.open(path, mode | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(descriptor)
                raise
            except OSError:
                return descriptor  # Some clusters' file systems have no locks.
            # The last holder may have deleted the file since it was opened here.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), path.stat()):
                    return descriptor
            os.close(descriptor)

    def _release(path: Path, descriptor: int) -> None:
        with suppress(OSError):
            path.unlink()
        os.close(descriptor)

    def _leave_to_parent() -> None:
        """A forked worker would otherwise hold the locks for as long as it outlives the run."""
        while _held:
            os.close(_held.popitem()[1][0])

    os.register_at_fork(after_in_child=_leave_to_parent)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock file at an absolute path, or raise `BlockingIOError` if it is held."""
    _held[path] = _acquire(path), threading.get_ident()
    try:
        yield
    finally:
        if lock := _held.pop(path, None):
            _release(path, lock[0])


def is_mine(path: Path) -> bool:
    """Whether this thread holds the lock."""
    return _held.get(path, (None, None))[1] == threading.get_ident()
