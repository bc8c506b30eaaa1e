"""Writing a file, or a part of one, so that it appears whole or not at all."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


class _AbandonedError(Exception):
    pass


def is_special(path: Path) -> bool:
    """Whether something other than a file is there: a pipe, a device or a folder."""
    return path.exists() and not path.is_file()


def is_dataset(path: Path) -> bool:
    """Whether a path names a dataset's folder or one of its shards, rather than a record."""
    return path.is_dir() or path.suffix.lower() == ".parquet"


def compressing(file: BinaryIO) -> gzip.GzipFile:
    """Gzip into `file`. With no name and no time in the header, the text decides the bytes."""
    return gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `target` if the block ends without an error.

    A link is followed, and an existing file keeps its permissions.
    """
    path = Path(target)
    if is_special(path):
        # A pipe or a device must not be renamed over, and a folder fails here by name.
        with path.open("wb") as stream:
            yield stream
        return
    if path.exists():
        # Renaming would get round a file's write protection.
        path.open("ab").close()
    path = Path(os.path.realpath(path))
    temporary = path.with_name(f".{path.name[:40]}.{secrets.token_hex(6)}.tmp")
    try:
        try:
            file = temporary.open("xb")
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(target)) from None
        with file:
            if path.exists():
                shutil.copymode(path, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        if temporary.exists():
            temporary.unlink()
        raise


def check_replaceable(path: Path) -> None:
    """Raise what `replacing` would raise on entry, and change nothing."""
    with suppress(_AbandonedError), replacing(path):
        raise _AbandonedError


def append(path: Path, parts: Iterable[bytes]) -> None:
    """Hand each part to the system as it comes. One that does not fit on the disk is taken back."""
    with path.open("ab", buffering=0) as file:
        for part in parts:
            end = file.tell()
            try:
                while part:
                    part = part[file.write(part) :]
            except BaseException:
                file.truncate(end)
                raise
        os.fsync(file.fileno())
