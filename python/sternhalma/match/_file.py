"""Reading a match's record, whose last write a kill may have cut short."""

import gzip
import zlib
from collections.abc import Generator
from pathlib import Path

from sternhalma import records
from sternhalma._errors import RecordError, SetupError
from sternhalma._game import Game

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
