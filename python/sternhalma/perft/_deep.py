"""Deep counts: in parts, here or on a cluster, and with a checkpoint to resume from."""

import os
import threading
from collections.abc import Mapping
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from sternhalma._arguments import check_progress
from sternhalma._cluster import connected
from sternhalma._errors import SetupError
from sternhalma._files import claimed, local_path
from sternhalma._jobs import Pool, check_executor
from sternhalma._native import (
    MAX_HASH_MB,
    MAX_PERFT_DEPTH,
    VERSION,
    NativeSplit,
    Position,
    brief,
    whole_number,
)
from sternhalma._types import Progress
from sternhalma.perft import _checkpoint
from sternhalma.perft._checkpoint import MAX_PARTS, Checkpoint, Saver

HASH_MB = 256

_PARTS = 256
_MAX_PENDING = 64
_MAX_THREADS = 1024


def count(
    position: Position,
    depth: int,
    *,
    checkpoint: str | os.PathLike[str] | None = None,
    split: int | None = None,
    parts: int | None = None,
    hash_mb: int = HASH_MB,
    threads: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> int:
    """`position.perft(depth)`, for depths at which it pays to count equal positions only once.

    The distinct positions after `split` plies are cut into `parts`, and each part is a job that
    takes about `hash_mb` MiB. Jobs run on `threads` here, on an `executor`, or on the Dask cluster
    whose `scheduler` is named. None of these settings changes the result, which may exceed 64 bits.

    The file `checkpoint` gets each part that is done, and a later call goes on from it.
    `progress(done, total)` is told the parts.
    """
    if not isinstance(position, Position):
        raise SetupError(f"count takes a Position, not {brief(position)}; see Position.from_fen")
    depth = whole_number("depth", depth, 0, MAX_PERFT_DEPTH)
    split = None if split is None else whole_number("split", split, 0, depth)
    parts = None if parts is None else whole_number("parts", parts, 1, MAX_PARTS)
    hash_mb = whole_number("hash_mb", hash_mb, 1, MAX_HASH_MB)
    threads = (os.cpu_count() or 1) if threads is None else threads
    threads = whole_number("threads", threads, 1, _MAX_THREADS)
    check_executor(executor, scheduler)
    check_progress(progress)

    path = None if checkpoint is None else local_path(checkpoint)
    wanted = {"fen": position.fen(), "depth": depth, "split": split, "parts": parts}
    # A finished count needs no claim, so its file may be read-only.
    if (begun := _begun(path, wanted)) and None not in begun.counts:
        return sum(filter(None, begun.counts))

    with ExitStack() as stack:
        if path:
            stack.enter_context(claimed(path, force=True))
        if begun := _begun(path, wanted):
            split, parts = begun.split, len(begun.counts)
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

        layer = NativeSplit(position, depth, split)
        parts = parts or max(1, min(_PARTS, layer.positions))
        state = begun or Checkpoint(
            position.fen(), depth, layer.ply, layer.positions, [None] * parts
        )
        if path:
            state.check_same(path, positions=layer.positions)
        saver = Saver(state, path)
        saver.save()
        stack.callback(saver.save)

        absent = [number for number, leaves in enumerate(state.counts) if leaves is None]
        if progress:
            progress(parts - len(absent), parts)
        settings = VERSION, position, depth, layer.ply, hash_mb
        arguments = ((*settings, number, layer.part(number, parts)) for number in absent)
        results = stack.enter_context(closing(pool.finished(job, arguments, saver.save_if_due)))
        for done, (number, leaves) in enumerate(results, parts - len(absent) + 1):
            saver.add(number, leaves)
            if progress:
                progress(done, parts)
    return sum(filter(None, state.counts))


def _begun(path: Path | None, wanted: Mapping[str, object]) -> Checkpoint | None:
    """The stored count, if there is one. Another count's is refused."""
    if path is None or (found := _checkpoint.load(path)) is None:
        return None
    found.check_same(path, **wanted)
    return found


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
