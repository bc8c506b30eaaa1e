"""How every file is written: locally, by one run at a time, and whole or not at all."""

import gzip
import hashlib
import os
import re
import secrets
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sternhalma._errors import SetupError
from sternhalma._native import brief

# One slash is enough, since `Path` drops the second. A single letter is a drive.
_URL = re.compile(r"([a-z][a-z0-9+.:-]+):[/\\]", re.IGNORECASE)
_MAX_NAME_LENGTH = 200

_claimed_as_new: set[Path] = set()
"""The claimed files that were not there, and may not replace one that appears meanwhile."""


def local_path(target: str | os.PathLike[str]) -> Path:
    """The path of an output. What would end up in a folder named `s3:` or `~` is refused."""
    if not isinstance(target, str | os.PathLike):
        raise SetupError(f"an output must be a path, not {brief(target)}")
    if url := _URL.match(os.fspath(target)):
        raise SetupError(
            f"{url[1]}://... is a URL, and only local files can be written; "
            "give a local path, and upload the result"
        )
    path = Path(target)
    if path.parts[:1] == ("~",):
        raise SetupError(f"{path} starts with a ~ that no shell has expanded; give the full path")
    return path


def is_special(path: Path) -> bool:
    """Whether something other than a file is there: a pipe, a device or a folder."""
    return path.exists() and not path.is_file()


def is_dataset(path: Path) -> bool:
    """Whether a path names a dataset's folder or one of its shards, rather than a record."""
    return path.is_dir() or path.suffix.lower() == ".parquet"


def compressing(file: BinaryIO) -> gzip.GzipFile:
    """Gzip into `file`. The header has no name or time, so equal text gives equal bytes."""
    return gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)


@contextmanager
def claimed(target: str | os.PathLike[str], *, force: bool) -> Iterator[Path]:
    """Keep other writers from a file during the block, in which this thread may write it.

    Whatever would stop the writing is raised on entry, and so is an existing file without `force`.
    """
    path = local_path(target)
    if is_special(path) and not path.is_dir():
        yield path  # A pipe or a device holds nothing that could be lost.
        return
    real = Path(os.path.realpath(path))
    with ExitStack() as stack:
        try:
            if path.is_dir():
                path.open("ab").close()  # This raises the system's own error.
            stack.enter_context(locked(_lock_of(real)))
            if force and path.exists():
                # Renaming would get round a file's write protection.
                path.open("ab").close()
        except BlockingIOError:
            raise SetupError(
                f"another run is writing to {path}; wait for it, or choose another file"
            ) from None
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(target)) from None
        if not force:
            _check_absent(path)
            _claimed_as_new.add(real)
            stack.callback(_claimed_as_new.discard, real)
        yield path


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `target` if the block ends without an error.

    The file is claimed, unless this thread has done so. A link is followed, and an existing file
    keeps its permissions.
    """
    path = local_path(target)
    if is_special(path):
        # A pipe or a device must not be renamed over, and a folder fails here by name.
        with path.open("wb") as stream:
            yield stream
        return
    real = Path(os.path.realpath(path))
    temporary = real.with_name(f".{real.name[:40]}.{secrets.token_hex(6)}.tmp")
    with ExitStack() as stack:
        if not _is_held_here(_lock_of(real)):
            stack.enter_context(claimed(target, force=True))
        stack.callback(temporary.unlink, missing_ok=True)
        try:
            file = temporary.open("xb")
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(target)) from None
        with file:
            if real.exists():
                shutil.copymode(real, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        if real in _claimed_as_new:
            _check_absent(path)
        temporary.replace(real)
        _claimed_as_new.discard(real)


def _check_absent(path: Path) -> None:
    if path.exists():
        raise SetupError(f"{path} exists; `force` replaces a file")


def _lock_of(real: Path) -> Path:
    """A lock on the file itself would be lost each time that the file is replaced."""
    name = os.fsencode(real.name)
    short = real.name if len(name) <= _MAX_NAME_LENGTH else hashlib.sha256(name).hexdigest()
    return real.parent / f".{short}.lock"


def append(path: Path, parts: Iterable[bytes]) -> None:
    """Add each part to a claimed file as it comes. One that does not fit is taken back."""
    with path.open("ab", buffering=0) as file:
        for part in parts:
            end, named = file.tell(), path.stat()
            # An editor ignores the lock, and so does a file system without locks.
            if named.st_size != end or not os.path.samestat(named, os.fstat(file.fileno())):
                raise SetupError(f"another program has changed {path} during this run")
            try:
                while part:
                    part = part[file.write(part) :]
            except BaseException:
                file.truncate(end)
                raise
        os.fsync(file.fileno())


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

    def _close_in_child() -> None:
        """A forked worker would otherwise hold the locks for as long as it outlives the run."""
        while _held:
            os.close(_held.popitem()[1][0])

    os.register_at_fork(after_in_child=_close_in_child)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock file at an absolute path, or raise `BlockingIOError` if it is held.

    The system drops a lock when its holder dies, so a file that is left over is free.
    """
    _held[path] = _acquire(path), threading.get_ident()
    try:
        yield
    finally:
        if lock := _held.pop(path, None):
            _release(path, lock[0])


def _is_held_here(path: Path) -> bool:
    """Whether this thread holds the lock."""
    return _held.get(path, (None, None))[1] == threading.get_ident()
