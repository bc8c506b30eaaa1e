"""Deep counts: in parts, here or on a cluster, and with a checkpoint to resume from."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Mapping
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sternhalma._arguments import check_progress
from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._files import claimed, is_special, local_path, replacing
from sternhalma._jobs import MAX_THREADS, Pool, check_executor, connected, core_count
from sternhalma._native import (
    MAX_HASH_MB,
    MAX_PERFT_DEPTH,
    VERSION,
    NativeSplit,
    Position,
    brief,
    whole_number,
)
from sternhalma._text import other_settings
from sternhalma._values import Progress

_PARTS = 256
_MAX_PARTS = 10_000
_MAX_PENDING = 64

_FORMAT = "sternhalma-perft"
# The version also stands for the order of a split's positions, which decides what a part is.
_VERSION = 2
_MAX_BYTES = 2**20
_SECONDS_BETWEEN_SAVES = 1.0


def count(
    position: Position,
    depth: int,
    *,
    checkpoint: str | os.PathLike[str] | None = None,
    split: int | None = None,
    parts: int | None = None,
    hash_mb: int = 256,
    threads: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> int:
    """`position.perft(depth)`, for depths at which it pays to count equal positions only once.

    The distinct positions after `split` plies are cut into `parts`, and each part is a job that
    takes about `hash_mb` MiB. Jobs run on `threads` here, on an `executor`, or on the Dask cluster
    whose `scheduler` is named. None of these settings changes the result, which may exceed 64 bits.

    The file `checkpoint` gets each part that is done, and a later call goes on from it. It is
    replaced in one step, so a crash cannot damage it. A file that is damaged, has other settings or
    is of another kind is refused and left alone. `progress(done, total)` is told the parts.

    >>> count(Position.start(), 6)
    87946884
    """
    if not isinstance(position, Position):
        raise SetupError(f"count takes a Position, not {brief(position)}; see Position.from_fen")
    depth = whole_number("depth", depth, 0, MAX_PERFT_DEPTH)
    split = None if split is None else whole_number("split", split, 0, depth)
    parts = None if parts is None else whole_number("parts", parts, 1, _MAX_PARTS)
    hash_mb = whole_number("hash_mb", hash_mb, 1, MAX_HASH_MB)
    threads = core_count() if threads is None else threads
    threads = whole_number("threads", threads, 1, MAX_THREADS)
    check_executor(executor, scheduler)
    check_progress(progress)

    path = None if checkpoint is None else local_path(checkpoint)
    wanted = {"fen": position.fen(), "depth": depth, "split": split, "parts": parts}
    # A finished count needs no claim, so its file may be read-only.
    if path and (begun := _load(path, wanted)) and None not in begun.counts:
        return sum(filter(None, begun.counts))

    with ExitStack() as stack:
        if path:
            stack.enter_context(claimed(path, force=True))
        begun = _load(path, wanted) if path else None
        job = _count_part
        if scheduler is not None:
            pool = stack.enter_context(connected(scheduler, __name__, _MAX_PENDING))
        elif executor is not None:
            pool = Pool(executor, _MAX_PENDING)
        else:
            pool = Pool(stack.enter_context(ThreadPoolExecutor(threads)), 2 * threads)
            # Leaving the executor waits for its threads, so they have to stop first.
            stack.callback((stop := threading.Event()).set)
            job = partial(_count_part, stop=stop)

        layer = NativeSplit(position, depth, begun.split if begun else split)
        parts = len(begun.counts) if begun else parts or max(1, min(_PARTS, layer.positions))
        if path and begun:
            begun.check_same(path, {"positions": layer.positions})
        counts: list[int | None] = begun.counts if begun else [None] * parts
        saver = _Saver(_Checkpoint(position.fen(), depth, layer.ply, layer.positions, counts), path)
        saver.save()
        stack.callback(saver.save)

        absent = [number for number, leaves in enumerate(counts) if leaves is None]
        if progress:
            progress(parts - len(absent), parts)
        settings = VERSION, position, depth, layer.ply, hash_mb
        arguments = ((*settings, number, layer.part(number, parts)) for number in absent)
        results = stack.enter_context(closing(pool.finished(job, arguments, saver.save_if_due)))
        for done, (number, leaves) in enumerate(results, parts - len(absent) + 1):
            saver.add(number, leaves)
            if progress:
                progress(done, parts)
    return sum(filter(None, counts))


def _count_part(
    release: str,
    position: Position,
    depth: int,
    split: int,
    hash_mb: int,
    number: int,
    part: bytes,
    stop: threading.Event | None = None,
) -> tuple[int, int]:
    """A part's number and its count. It brings its positions along, so a worker needs no disk."""
    if release != VERSION:
        raise SetupError(f"a worker has Sternhalma {VERSION}, but the count needs {release}")

    def check_stop(done: int, total: int) -> None:
        if stop and stop.is_set():
            raise CancelledError

    return number, NativeSplit.count(position, depth, split, part, hash_mb, check_stop)


@dataclass(frozen=True)
class _Checkpoint:
    """A count's settings, and the result of each part, or `None` while that is still to come."""

    fen: str
    depth: int
    split: int
    positions: int
    counts: list[int | None]

    def check_same(self, path: Path, wanted: Mapping[str, object]) -> None:
        """Refuse to go on with other settings. One that is `None` is left to the file."""
        there = vars(self) | {"parts": len(self.counts)}
        here = there | {name: value for name, value in wanted.items() if value is not None}
        if here != there:
            raise SetupError(f"{path} {other_settings(there, here)}, or choose another file")


class _Saver:
    """Stores a checkpoint as it fills, once a second at most, since each time writes every part."""

    def __init__(self, checkpoint: _Checkpoint, path: Path | None) -> None:
        self._checkpoint, self._path = checkpoint, path
        self._is_stale, self._due = True, time.monotonic()

    def add(self, part: int, count: int) -> None:
        self._checkpoint.counts[part], self._is_stale = count, True
        self.save_if_due()

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._path and self._is_stale:
            fields = {"format": _FORMAT, "version": _VERSION, **vars(self._checkpoint)}
            text = json.dumps(fields | {"checksum": _checksum(fields)}, indent=1)
            with replacing(self._path) as file:
                file.write(f"{text}\n".encode())
            self._is_stale, self._due = False, time.monotonic() + _SECONDS_BETWEEN_SAVES


def _load(path: Path, wanted: Mapping[str, object]) -> _Checkpoint | None:
    """The stored count, or `None` if there is no file or an empty one. Another count is refused."""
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
    fen, counts = fields.get("fen"), fields.get("counts")
    depth, split, positions = (fields.get(name, -1) for name in ("depth", "split", "positions"))
    if not (
        isinstance(fen, str)
        and _is_fen(fen)
        and all(map(_is_count, [depth, split, positions]))
        and split <= depth
        and isinstance(counts, list)
        and 1 <= len(counts) <= _MAX_PARTS
        and all(count is None or _is_count(count) for count in counts)
    ):
        raise SetupError(f"{path} is damaged: a setting or a count is missing or impossible")
    checkpoint = _Checkpoint(fen, depth, split, positions, counts)
    checkpoint.check_same(path, wanted)
    return checkpoint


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
