"""A match's record, which grows by whole rounds so that a killed match leaves it readable.

The tags of its first game hold the conditions that the games themselves do not show.
"""

import gzip
import hashlib
import json
import shutil
import zlib
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from sternhalma import records
from sternhalma._errors import RecordError, SetupError
from sternhalma._files import append, compressing, is_special, replacing
from sternhalma._game import Game
from sternhalma._text import printable
from sternhalma.match._entrants import Entrant
from sternhalma.match._rating import SequentialTest
from sternhalma.match._referee import Referee
from sternhalma.records._streams import format_of

FORMAT = "2"

_PREFIX = "Match"
# How the writers of .ccn and .jsonl begin a game.
_GAME_STARTS = b'[Format "', b'{"format"'


def conditions_of(referee: Referee, test: SequentialTest | None) -> dict[str, str]:
    """The conditions as text, by the names of their arguments."""
    entrants, limits = referee.entrants, referee.limits
    given: dict[str, object] = {"format": FORMAT, "seed": referee.seed}
    given["entrants"] = " ".join(map(_identity, entrants))
    if referee.engines:
        options = [
            f"{number}:{name}={value}"
            for number, entrant in enumerate(entrants, 1)
            for name, value in sorted(entrant.options.items())
        ]
        clock = limits.times and f"{limits.times[1] / 1e3}+{limits.increments[1] / 1e3}"
        given |= {
            "depth": limits.depth,
            "nodes": limits.nodes,
            "clock": clock or None,
            "time": limits.movetime and limits.movetime / 1e3,
            "options": "; ".join(options) or None,
            "grace": float(referee.grace),
            "timeout": float(referee.timeout),
        }
    if test:
        given |= {"sprt": "{} {}".format(*test.elos), "alpha": test.alpha, "beta": test.beta}
    return {name: printable(str(value)) for name, value in given.items() if value is not None}


def _identity(entrant: Entrant) -> str:
    if not entrant.is_external:
        return entrant.text
    # Records get shared, and a command can hold private paths or passwords.
    return "ugi:#" + hashlib.sha256(json.dumps(entrant.command).encode()).hexdigest()[:8]


class StoredMatch:
    """A record whose last write a kill may have cut. Other damage is refused, not overwritten."""

    def __init__(self, path: Path) -> None:
        self.path, self._begun = path, 0
        self.conditions: dict[str, str] = {}
        """In format 1, there may be none."""
        self.is_cut = False
        """Known once the games have been read to the end."""
        if is_special(path):
            raise SetupError("it is not a file")
        try:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                while line := file.readline(2**20):
                    self._begun += any(start.startswith(line[:9]) for start in _GAME_STARTS)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            # The second is how a gzip member looks that was cut after its first byte.
            self.is_cut = isinstance(error, EOFError) or str(error).endswith(r"(b'\x1f')")
            if not self.is_cut:
                raise SetupError(f"it is damaged: {error}") from None
        with closing(self.games()) as games:
            self.first = next(games, None)

    def games(self, count: int | None = None) -> Generator[Game]:
        """The first `count` games or all, without the conditions or a last game that was cut."""
        errors: list[RecordError] = []
        whole = 0

        def note(error: RecordError) -> None:
            errors.append(error)
            # The first game is never written in part.
            if len(errors) > 1 or not whole:
                raise errors[0]

        with self.path.open("rb") as file:
            for game in records.read(file, on_error=note):
                if errors:
                    raise errors[0]
                if whole == count:
                    return
                conditions = _take_conditions(game)
                if not whole:
                    self.conditions = conditions
                whole += 1
                yield game
        if errors and not self.is_cut and self._begun <= whole:
            raise errors[0]
        self.is_cut |= bool(errors)


def _take_conditions(game: Game) -> dict[str, str]:
    tags = [tag for tag in game.tags if tag.startswith(_PREFIX) and f"{_PREFIX}Format" in game.tags]
    return {tag.removeprefix(_PREFIX).lower(): game.tags.pop(tag) for tag in tags}


def save(
    path: Path,
    rounds: Iterator[Sequence[Game]],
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
    first = next(rounds, ())
    # With nothing to add, all stored games stay, and the rewriting mends an end that was cut.
    earlier = stored.games(counted if first else None) if stored else ()
    if first or (stored and stored.is_cut) or not path.exists():
        records.write(path, _tagged(chain(earlier, first), conditions))
    if not first:
        return
    gap = "\n" if format == "ccn" else ""
    texts = ((gap + records.dumps(games, format=format)).encode() for games in rounds)
    if path.suffix.lower() != ".gz":
        append(path, texts)
        return
    # Each round is a gzip member, whole by itself. One member is smaller, so they end up joined.
    append(path, (gzip.compress(text, mtime=0) for text in texts))
    with replacing(path) as file, compressing(file) as packed, gzip.open(path) as members:
        shutil.copyfileobj(members, packed)


def _tagged(games: Iterator[Game], conditions: Mapping[str, str]) -> Iterator[Game]:
    for first in islice(games, 1):
        first.tags |= {_PREFIX + name.title(): value for name, value in conditions.items()}
        yield first
    yield from games
