"""The record of a match: the conditions in its tags, and its games."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Generator, Mapping
from pathlib import Path

from sternhalma import records
from sternhalma._errors import RecordError, SetupError
from sternhalma._game import Game
from sternhalma._native import brief
from sternhalma._text import printable
from sternhalma.match._entrants import Entrant
from sternhalma.match._rating import SequentialTest
from sternhalma.match._referee import Referee

_PREFIX = "Match"
_FORMAT = "2"


def conditions_of(referee: Referee, test: SequentialTest | None) -> dict[str, str]:
    """The conditions as text, by the names of their arguments."""
    entrants, limits = referee.entrants, referee.limits
    given: dict[str, object] = {"format": _FORMAT, "seed": referee.seed}
    given["entrants"] = " ".join(map(_identity, entrants))
    if referee.engines:
        options = [
            f"{number}:{name}={value}"
            for number, entrant in enumerate(entrants, 1)
            for name, value in sorted(entrant.options.items())
        ]
        given |= {
            "depth": limits.depth,
            "nodes": limits.nodes,
            "clock": f"{limits.times[1] / 1e3}+{limits.increments[1] / 1e3}"
            if limits.times
            else None,
            "time": limits.movetime and limits.movetime / 1e3,
            "options": "; ".join(options) or None,
            "grace": float(referee.grace),
            "timeout": float(referee.timeout),
        }
    if test:
        given |= {"sprt": "{} {}".format(*test.elos), "alpha": test.alpha, "beta": test.beta}
    return {name: printable(str(value)) for name, value in given.items() if value is not None}


def as_tags(conditions: Mapping[str, str]) -> dict[str, str]:
    """Such as `MatchSeed` for `seed`."""
    return {_PREFIX + name.title(): value for name, value in conditions.items()}


def take_conditions(game: Game) -> dict[str, str]:
    """Remove the conditions from a game's tags, and return them."""
    if f"{_PREFIX}Format" not in game.tags:
        return {}
    tags = [tag for tag in game.tags if tag.startswith(_PREFIX)]
    return {tag.removeprefix(_PREFIX).lower(): game.tags.pop(tag) for tag in tags}


def check_conditions(stored: Mapping[str, str], given: Mapping[str, str]) -> None:
    """Name the first of the conditions that differs. Fingerprints have a check of their own."""
    if stored["format"] not in ("1", _FORMAT):
        raise SetupError(f"its MatchFormat {brief(stored['format'])} is of a newer Sternhalma")
    for name in {**stored, **given}:
        if name not in ("format", "fingerprints") and stored.get(name) != given.get(name):
            was, now = (brief(c[name], 100) if name in c else "none" for c in (stored, given))
            raise SetupError(f"it was played with `{printable(name[:30])}` {was}, not {now}")


def _identity(entrant: Entrant) -> str:
    if not entrant.is_external:
        return entrant.text
    # Records get shared, and a command can hold private paths or passwords.
    return "ugi:#" + hashlib.sha256(json.dumps(entrant.command).encode()).hexdigest()[:8]


# How the writers of .ccn and .jsonl begin a game.
_GAME_STARTS = b'[Format "', b'{"format"'


class MatchFile:
    """A record that may be cut. Any other damage is refused, since resuming would erase it."""

    def __init__(self, path: Path) -> None:
        self.path, self._begun = path, 0
        self.is_cut = False
        """Known once the games have been read to the end."""
        try:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                while line := file.readline(2**20):
                    self._begun += any(start.startswith(line[:9]) for start in _GAME_STARTS)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            # The second is how a gzip member looks that was cut after its first byte.
            self.is_cut = isinstance(error, EOFError) or str(error).endswith(r"(b'\x1f')")
            if not self.is_cut:
                raise SetupError(f"it is damaged: {error}") from None

    def whole_games(self) -> Generator[Game, None, None]:
        """All but a last game that was cut. The first games are never written in part."""
        errors: list[RecordError] = []
        whole = 0

        def note(error: RecordError) -> None:
            errors.append(error)
            if len(errors) > 1 or not whole:
                raise errors[0]

        with self.path.open("rb") as file:
            for game in records.read(file, on_error=note):
                if errors:
                    raise errors[0]
                whole += 1
                yield game
        if errors and not self.is_cut and self._begun <= whole:
            raise errors[0]
        self.is_cut |= bool(errors)
