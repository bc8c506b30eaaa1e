"""The file in which a deep count keeps the parts that are done."""

import hashlib
import json
import time
from dataclasses import dataclass
from pathlib import Path

from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._files import is_special, replacing
from sternhalma._native import Position, brief
from sternhalma._text import other_settings

MAX_PARTS = 10_000

_FORMAT = "sternhalma-perft"
# The version also stands for the order of a split's positions, which decides what a part is.
_VERSION = 2
_MAX_BYTES = 2**20
_SECONDS_BETWEEN_SAVES = 1.0


@dataclass(frozen=True)
class Checkpoint:
    """A count's settings, and the result of each part, or `None` while that is still to come."""

    fen: str
    depth: int
    split: int
    positions: int
    counts: list[int | None]

    def check_same(self, path: Path, **wanted: object) -> None:
        """Refuse to go on with other settings. One that is `None` is left to the file."""
        there = self.settings()
        here = there | {name: value for name, value in wanted.items() if value is not None}
        if here != there:
            raise SetupError(f"{path} {other_settings(there, here)}, or choose another file")

    def settings(self) -> dict[str, object]:
        """All but the results."""
        named = {name: value for name, value in vars(self).items() if name != "counts"}
        return named | {"parts": len(self.counts)}

    def store(self, path: Path) -> None:
        """Replace the file in one step."""
        fields = {"format": _FORMAT, "version": _VERSION, **vars(self)}
        fields["checksum"] = _checksum(fields)
        with replacing(path) as file:
            file.write(f"{json.dumps(fields, indent=1)}\n".encode())


class Saver:
    """Stores a checkpoint as it fills, once a second at most, since each time writes every part."""

    def __init__(self, checkpoint: Checkpoint, path: Path | None) -> None:
        self._checkpoint, self._path = checkpoint, path
        self._has_news, self._due = True, time.monotonic()

    def add(self, part: int, count: int) -> None:
        """Note the count of a part."""
        self._checkpoint.counts[part], self._has_news = count, True
        self.save_if_due()

    def save_if_due(self) -> None:
        """`save`, unless that was done a moment ago."""
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        """Store the parts that the file lacks."""
        if self._path and self._has_news:
            self._checkpoint.store(self._path)
            self._has_news, self._due = False, time.monotonic() + _SECONDS_BETWEEN_SAVES


def load(path: Path) -> Checkpoint | None:
    """The checkpoint in a file, or `None` if there is no file or an empty one."""
    if is_special(path):
        raise SetupError(f"{path} is not a file, so it cannot be a checkpoint")
    if not path.exists() or not path.stat().st_size:
        return None
    try:
        fields = json.loads(path.read_bytes()) if path.stat().st_size <= _MAX_BYTES else None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
        raise SetupError(f"{path} is not the checkpoint of a perft; choose another file")
    if (version := fields.get("version")) not in (1, _VERSION):
        raise SetupError(
            f"{path} has version {brief(version)}, and this release reads up to version {_VERSION}"
        )
    checksum = fields.pop("checksum", None)
    if checksum != (None if version == 1 else _checksum(fields)):
        raise SetupError(f"{path} is damaged: its checksum is wrong; delete it to count again")
    match fields:
        case {
            "fen": str(fen),
            "depth": depth,
            "split": split,
            "positions": positions,
            "counts": list(counts),
        } if (
            all(map(_is_count, [depth, split, positions]))
            and all(count is None or _is_count(count) for count in counts)
            and split <= depth
            and _is_fen(fen)
            and 1 <= len(counts) <= MAX_PARTS
        ):
            return Checkpoint(fen, depth, split, positions, counts)
    raise SetupError(f"{path} is damaged: a setting or a count is missing or impossible")


def _checksum(fields: dict[str, object]) -> str:
    text = json.dumps(fields, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 2**128


def _is_fen(text: str) -> bool:
    try:
        return Position.from_fen(text).fen() == text
    except SternhalmaError:
        return False
