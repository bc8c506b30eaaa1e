"""The record of a match, which grows by whole rounds so that a killed match leaves it readable."""

import gzip
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from sternhalma import records
from sternhalma._files import append, compressing, is_special, replacing
from sternhalma._game import Game
from sternhalma.match._record import as_tags
from sternhalma.match._resuming import StoredMatch
from sternhalma.match._rounds import Round
from sternhalma.records._streams import format_of


class Backlog:
    """The rounds that have been begun and are not yet saved, which starts at the index `saved`."""

    def __init__(self, begun: Sequence[Round], saved: int) -> None:
        self._begun = begun
        self._rounds = {round.index: round for round in begun if round.index >= saved}

    def noting(self, rounds: Iterable[Round]) -> Iterator[Round]:
        """The rounds that were begun, and then `rounds`."""
        yield from self._begun
        for round in rounds:
            self._rounds[round.index] = round
            yield round

    def take(self, round: Round) -> list[Game]:
        """A round's games, for saving."""
        return [played.game for played in self._rounds.pop(round.index).games]

    def clear(self) -> None:
        """Give up the rest."""
        self._rounds.clear()

    def flushed_after(self, saved: Iterator[list[Game]]) -> Iterator[list[Game]]:
        """`saved`, and however that ends, the games that finished out of turn."""
        try:
            yield from saved
        except (Exception, KeyboardInterrupt):
            yield from self._finished()
            raise
        yield from self._finished()

    def _finished(self) -> list[list[Game]]:
        games = [played.game for round in self._rounds.values() for played in round.games]
        return [games] if games else []


def save(
    path: Path,
    rounds: Iterable[Sequence[Game]],
    conditions: Mapping[str, str],
    stored: StoredMatch | None,
    counted: int,
) -> None:
    """Store each round as it comes, after the first `counted` games of a `stored` match.

    An existing file stays until the first round replaces it.
    The finished file has the bytes that `records.write` gives.
    """
    format = format_of(path)
    if format is None or is_special(path):
        # This refuses a name of no format, and streams to a pipe.
        records.write(path, _tagged(chain.from_iterable(rounds), conditions))
        return
    rounds = iter(rounds)
    first = next(rounds, ())
    # With nothing to add, all stored games stay, and the rewriting mends an end that was cut.
    earlier = stored.games(counted if first else None) if stored else ()
    if first or (stored and stored.file.is_cut) or not path.exists():
        records.write(path, _tagged(chain(earlier, first), conditions))
    if not first:
        return
    gap = "\n" if format == "ccn" else ""
    texts = ((gap + records.dumps(games, format=format)).encode() for games in rounds)
    if path.suffix.lower() == ".gz":
        _append_compressed(path, texts)
    else:
        append(path, texts)


def _tagged(games: Iterator[Game], conditions: Mapping[str, str]) -> Iterator[Game]:
    for first in islice(games, 1):
        first.tags |= as_tags(conditions)
        yield first
    yield from games


def _append_compressed(path: Path, texts: Iterator[bytes]) -> None:
    """Each text is a gzip member, whole by itself. One member is smaller, so they end up joined."""
    append(path, (gzip.compress(text, mtime=0) for text in texts))
    with replacing(path) as file, compressing(file) as packed, gzip.open(path) as members:
        shutil.copyfileobj(members, packed)
