"""The record of a match, which grows by whole rounds so that a killed match leaves it readable."""

import gzip
import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from sternhalma import records
from sternhalma._base.files import append, check_replaceable, is_special, replacing
from sternhalma._game import Game
from sternhalma.records._streams import format_of


def save(path: Path, rounds: Iterable[Sequence[Game]]) -> None:
    """Store each round as it comes. An existing file stays until the first one replaces it.

    The finished file has the bytes that `records.write` gives.
    """
    format = format_of(path)
    if format is None or is_special(path):
        # This refuses a name of no format, and streams to a pipe.
        records.write(path, chain.from_iterable(rounds))
        return
    check_replaceable(path)
    rounds = iter(rounds)
    first = next(rounds, ())
    if first or not path.exists():
        records.write(path, first)
    if not first:
        return
    gap = "\n" if format == "ccn" else ""
    texts = ((gap + records.dumps(games, format=format)).encode() for games in rounds)
    if path.suffix.lower() == ".gz":
        _append_compressed(path, texts)
    else:
        append(path, texts)


def _append_compressed(path: Path, texts: Iterator[bytes]) -> None:
    """Each text is a gzip member, whole by itself. One member is smaller, so they end up joined."""
    append(path, (gzip.compress(text, mtime=0) for text in texts))
    with (
        replacing(path) as file,
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed,
        gzip.open(path) as members,
    ):
        shutil.copyfileobj(members, packed)
