"""Small two-player games, solved exactly."""

import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sternhalma._arguments import as_rules, check_pickle_version
from sternhalma._batch import Batch, native_games
from sternhalma._errors import SetupError
from sternhalma._files import replacing
from sternhalma._native import Move, NativeSolver, Position, brief, whole_number
from sternhalma._pickling import pickled_in
from sternhalma._values import Progress, Rules

# Of the file and of the pickle, which hold the same table.
_FORMAT = 1
_HEADER, _TABLE = "solution.json", "table"
_MAX_HEADER_BYTES = 2**12
_CHUNK_BYTES = 2**22
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError


@pickled_in("sternhalma")
class Solution:
    """The result of every position of a two-player game, from `solve` or `Solution.load`.

    The counts are over every placement of two full armies, with red to move, whether or not a game
    can reach it. A position that is looked up needs these rules and two opposite full armies.

    >>> solution = sh.solve("camp1,diamond25")
    >>> solution.win_in(sh.Position.start(2, solution.rules))
    17
    """

    rules: Rules
    positions: int
    wins: int
    """The positions that the mover has won, or can force a win from."""
    losses: int
    undecided: int
    """The positions from which neither side can force a win."""
    longest: int
    """The plies of the longest forced win."""

    def __init__(self) -> None:
        raise TypeError("make a Solution with solve or Solution.load")

    def win_in(self, position: Position) -> int | None:
        """The plies to the end under best play: positive if the mover wins, negative if it loses.

        It is 0 if the game is over, and `None` if neither side can force a win.
        """
        return self._solver.win_in(self._table, position)

    def best_moves(self, position: Position) -> list[Move]:
        """The moves that win soonest, or else those that do not lose, or else that lose last."""
        return self._solver.best_moves(self._table, position)

    def __call__(self, batch: Batch) -> NDArray[np.int64]:
        """For each game, the action of the best move that gains the most ground."""
        if not isinstance(batch, Batch):
            raise SetupError(f"a Solution is called on a Batch, not {brief(batch)}")
        return self._solver.actions(self._table, native_games(batch))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the solution to a file, whole or not at all."""
        with (
            replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.writestr(_HEADER, json.dumps({"format": _FORMAT, "rules": str(self.rules)}))
            with archive.open(_TABLE, "w", force_zip64=True) as stream:
                stream.writelines(chunk.data for chunk in _chunks(self._table))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        with Path(path).open("rb") as file:
            try:
                rules, table = _read(zipfile.ZipFile(file))
            except _DAMAGE as error:
                raise SetupError(f"{path} is damaged, or is not a solution: {error}") from None
            except (ValueError, TypeError) as error:
                raise SetupError(f"{path} cannot be read as a solution: {error}") from None
        return cls._of(rules, table)

    @classmethod
    def _of(cls, rules: Rules, table: NDArray[np.uint8]) -> Self:
        solution = object.__new__(cls)
        solution.__setstate__({"version": _FORMAT, "rules": rules, "table": table})
        return solution

    def __repr__(self) -> str:
        return f"<Solution of {self.rules}: {self.positions:,} positions>"

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _FORMAT, "rules": self.rules, "table": self._table}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_version("Solution", state["version"], _FORMAT)
        self.rules, self._table = state["rules"], state["table"]
        self._solver = NativeSolver(self.rules)
        self.positions, self.wins, self.losses, self.longest = self._solver.totals(self._table)
        self.undecided = self.positions - self.wins - self.losses


@pickled_in("sternhalma")
def solve(
    rules: Rules | str, threads: int | None = None, progress: Progress | None = None
) -> Solution:
    """Solve the two-player game under `rules` by retrograde analysis.

    Teams, and a game that is too large, are a `SetupError`.
    `progress` is called now and then with the parts of the work done and planned.
    """
    rules = as_rules(rules)
    return Solution._of(rules, NativeSolver(rules).solve(threads, progress))


def _chunks(table: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    return [table[first : first + _CHUNK_BYTES] for first in range(0, len(table), _CHUNK_BYTES)]


def _read(archive: zipfile.ZipFile) -> tuple[Rules, NDArray[np.uint8]]:
    with archive.open(_HEADER) as stream:
        header = json.loads(stream.read(_MAX_HEADER_BYTES))
    if (version := whole_number("format", header["format"], 1, 2**63)) > _FORMAT:
        raise SetupError(f"it is in format {version}, and this release reads up to {_FORMAT}")
    rules = Rules.parse(header["rules"])
    size, found = NativeSolver(rules).table_size, archive.getinfo(_TABLE).file_size
    if found != size:
        raise SetupError(f"its table has {found:,} bytes, and {rules} needs {size:,}")
    table = np.empty(size, np.uint8)
    with archive.open(_TABLE) as stream:
        for chunk in _chunks(table):
            chunk[:] = np.frombuffer(stream.read(len(chunk)), np.uint8)
    return rules, table
