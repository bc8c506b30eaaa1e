"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `target` if the block ends without an error.

    A link is followed, and an existing file keeps its permissions.
    """
    path = Path(target)
    if path.exists() and not path.is_file():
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
