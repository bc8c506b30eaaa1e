"""A dataset's folder: its manifest, the names of its shards, and its lock."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

from sternhalma._arguments import MAX_GAMES
from sternhalma._errors import SternhalmaError
from sternhalma._files import locked, replacing
from sternhalma._native import whole_number

PathLike: TypeAlias = str | os.PathLike[str]

FORMAT = 2
# PyArrow, and so pandas, skips names that start with an underscore or a dot.
MANIFEST = "_dataset.json"
SHARD_SIZE = 10_000
MAX_SHARD_SIZE = 10_000_000
MAX_SHARDS = 1_000_000
_MAX_MANIFEST_BYTES = 2**16


class DatasetError(SternhalmaError):
    """A dataset that cannot be read, or a folder that cannot take one."""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """What a folder holds once it is complete."""

    games: int
    shard_size: int
    first_game: int = 0
    simulation: dict[str, Any] | None = None
    """What decides the games of `generate`; `None` for those of `write`."""

    @property
    def shards(self) -> range:
        """The indices of the shards."""
        return range(-(-self.games // self.shard_size))

    def numbers(self, shard: int) -> range:
        """The numbers of the games in one shard."""
        first = shard * self.shard_size
        return range(self.first_game, self.first_game + self.games)[first : first + self.shard_size]

    def settings(self) -> dict[str, Any]:
        """All that a run must repeat to complete the folder."""
        sizes = {"games": self.games, "first_game": self.first_game, "shard_size": self.shard_size}
        return {"at_limit": "truncate", "opening_plies": 0} | (self.simulation or {}) | sizes


def shard_path(folder: Path, shard: int) -> Path:
    """Where a shard is kept. The names sort in the order of the games."""
    return folder / f"games-{shard:06}.parquet"


def checked_header(text: bytes, source: Path) -> dict[str, Any]:
    """The JSON object of a manifest or of a shard's metadata, if it is in a format that we read."""
    try:
        header = json.loads(text)
        version = whole_number("format", header["format"], 1, MAX_GAMES)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        why = error if isinstance(error, ValueError) else "it states no format"
        raise DatasetError(f"{source} is damaged: {why}") from None
    if version > FORMAT:
        raise DatasetError(
            f"{source} is in format {version}, and this release reads up to format {FORMAT}; "
            "upgrade Sternhalma"
        )
    return dict(header)


def load(folder: Path) -> Manifest | None:
    """The folder's manifest, if it has one."""
    path = folder / MANIFEST
    if not path.exists():
        return None
    with path.open("rb") as file:
        text = file.read(_MAX_MANIFEST_BYTES + 1)
    if len(text) > _MAX_MANIFEST_BYTES:
        raise DatasetError(f"{path} is damaged: it is over {_MAX_MANIFEST_BYTES:,} bytes long")
    header = checked_header(text, path)
    try:
        if not isinstance(simulation := header.get("simulation"), dict | None):
            raise SternhalmaError("simulation must be an object or null")
        shard_size = checked_shard_size(header.get("shard_size"))
        return Manifest(
            games=whole_number("games", header.get("games"), 0, shard_size * MAX_SHARDS),
            shard_size=shard_size,
            first_game=whole_number("first_game", header.get("first_game"), 0, MAX_GAMES),
            simulation=simulation,
        )
    except SternhalmaError as error:
        raise DatasetError(f"{path} is damaged: {error}") from None


def store(folder: Path, manifest: Manifest) -> None:
    """Write the folder's manifest."""
    with replacing(folder / MANIFEST) as file:
        fields = {"format": format_for(manifest.simulation)} | asdict(manifest)
        file.write(json.dumps(fields, indent=1).encode() + b"\n")


def format_for(simulation: dict[str, Any] | None) -> int:
    """Simulated games are never conceded, so unless they are scored they fit format 1."""
    return FORMAT if simulation is None or "at_limit" in simulation else 1


def checked_shard_size(shard_size: object) -> int:
    """A checked `shard_size=`."""
    return whole_number("shard_size", shard_size, 1, MAX_SHARD_SIZE)


def check_vacant(folder: Path) -> None:
    """Refuse a folder where a new dataset would replace something, or mix with it."""
    if (folder / MANIFEST).exists():
        raise DatasetError(f"{folder} already holds a dataset; choose another folder")
    if any(folder.glob("*.parquet")):
        raise DatasetError(f"{folder} already holds Parquet files; choose another folder")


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
