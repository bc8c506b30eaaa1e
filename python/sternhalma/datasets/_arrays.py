"""Datasets as training arrays."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sternhalma._arguments import checked_at_limit, ply_limit
from sternhalma._batch import Batch, Indices, observed_batch
from sternhalma._errors import SetupError, SternhalmaError
from sternhalma._native import HOLES, PASS, Position, brief, replay, whole_number
from sternhalma._values import AtLimit
from sternhalma.datasets import _shards
from sternhalma.datasets._folder import DatasetError, PathLike
from sternhalma.datasets._games import move_pairs, naming_game, position_after

_MAX_ROWS = 2**20
# Each replay starts a thread, so it takes enough plies to be worth that.
_PLIES_PER_REPLAY = 8192
# What examples hold that were made without a dataset.
_UNKNOWN: Any = None


@dataclasses.dataclass(frozen=True, eq=False)
class Examples:
    """Training arrays with a row for each ply, in the mover's view."""

    observation: NDArray[np.uint8]
    """The position before the ply, with shape `(rows, players, 121)`."""
    mask: NDArray[np.bool]
    """The legal actions there, with shape `(rows, encoding.action_count(rules))`."""
    action: NDArray[np.int64]
    """The action that was played."""
    outcome: NDArray[np.float32]
    """The mover's reward at the end of the game, as a `Batch` pays it: 1 if it or its team won,
    less than 0 if it lost, and 0 if nobody won. Under `play_on` it is the reward of its place."""
    turn: NDArray[np.int8]
    """The mover's seat."""
    game: NDArray[np.int64]
    """The number of the game."""
    ply: NDArray[np.int32] = _UNKNOWN
    """The plies that the game had played before this one."""
    plies_left: NDArray[np.int32] = _UNKNOWN
    """The plies that it played from here on, which is 1 in its last row."""
    # What an observation does not show: the seats that have a place, the seating and the rules.
    _places: NDArray[np.int8] = dataclasses.field(default=_UNKNOWN, repr=False)
    _start: Position = dataclasses.field(default=_UNKNOWN, repr=False)

    def __len__(self) -> int:
        return len(self.action)

    def batch(
        self,
        seed: int | None = None,
        *,
        max_plies: int | None = 1000,
        at_limit: AtLimit = "truncate",
        threads: int | None = None,
    ) -> Batch:
        """The position of each row, as `Batch.from_positions` would hold them."""
        if self._start is None or self._places.shape != self.observation.shape[:2]:
            raise SetupError(
                "these examples are not as read_arrays gave them, so their games are not known; "
                "use Batch.from_observations"
            )
        rows = self._start, self.observation, self.turn, self._places
        return observed_batch(
            *rows, seed=seed, max_plies=max_plies, at_limit=at_limit, threads=threads
        )

    def legal_moves(self) -> tuple[Indices, Indices, Indices, Indices]:
        """`(offsets, actions, origins, destinations)`: `mask` in the form of `Batch.legal_moves`.

        Row `i` has the moves `offsets[i]:offsets[i + 1]`. The holes are in the mover's view, and
        both are 121 for the pass.
        """
        rows, actions = np.divmod(np.flatnonzero(self.mask), self.mask.shape[1])
        owners, holes = np.divmod(np.flatnonzero(self.observation[:, 0] != 0), HOLES)
        pieces, destinations = np.divmod(actions - (actions > PASS), HOLES)
        bounds, is_pass = np.arange(len(self) + 1), actions == PASS
        origins = holes.take(owners.searchsorted(bounds)[rows] + pieces, mode="clip")
        origins[is_pass] = destinations[is_pass] = HOLES
        return rows.searchsorted(bounds), actions, origins, destinations


_ARRAYS = [field.name for field in dataclasses.fields(Examples) if field.name != "_start"]


class _Row(NamedTuple):
    game: int
    fen: str
    plies: int
    winner: str | None
    moves: bytes
    is_at_scored_limit: bool


def read_arrays(source: PathLike, batch_size: int = 4096) -> Iterator[Examples]:
    """Replay a dataset folder, or one shard, in Rust, and stream its plies in order.

    A batch has `batch_size` rows, except at the end and where the seating or the rules
    change.

    >>> import sternhalma as sh, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = sh.datasets.generate(folder, 10, max_plies=20)
    ...     [examples] = sh.datasets.read_arrays(folder)
    >>> examples.observation.shape
    (200, 2, 121)
    """
    batch_size = whole_number("batch_size", batch_size, 1, _MAX_ROWS)
    shards = _shards.listed(source)
    pieces = (piece for shard in shards for run in _runs(shard) for piece in _pieces(shard, run))
    groups = itertools.groupby(pieces, lambda each: (each._start.colors, each._start.rules))
    return (batch for _, alike in groups for batch in _rebatched(alike, batch_size))


def _rows(shard: Path) -> Iterator[_Row]:
    names = [*_Row._fields[:-1], "termination", "max_plies", "at_limit"]
    for values in _shards.rows(shard, names):
        termination, max_plies, at_limit = map(values.pop, names[-3:])
        is_at_scored_limit = at_limit == "score" and values["plies"] == max_plies
        if at_limit or termination == "adjudication":
            with naming_game(shard, values["game"]):
                checked_at_limit(at_limit or "truncate", ply_limit(max_plies))
                if termination == "adjudication" and not is_at_scored_limit:
                    raise DatasetError("it ends by adjudication, but not at a limit that is scored")
        yield _Row(**values, is_at_scored_limit=is_at_scored_limit)


def _runs(shard: Path) -> Iterator[list[_Row]]:
    """The shard's games, in short runs that share a start. A long game is alone in its run."""
    run: list[_Row] = []
    plies = 0
    for row in _rows(shard):
        if run and (row.fen != run[0].fen or plies + row.plies > _PLIES_PER_REPLAY):
            yield run
            run, plies = [], 0
        if row.plies or row.moves:
            run.append(row)
            plies += row.plies
    if run:
        yield run


def _pieces(shard: Path, games: list[_Row]) -> Iterator[Examples]:
    try:
        if games[0].plies > _PLIES_PER_REPLAY:
            yield from _replayed_in_parts(games[0])
        else:
            yield _replayed(games)
    except SternhalmaError:
        # Replay each game alone, to find the one that is at fault.
        for game in games:
            with naming_game(shard, game.game):
                _replayed(_parts(game)[-1:])
        raise


def _replayed(games: list[_Row]) -> Examples:
    start = Position.from_fen(games[0].fen)
    moves = np.concatenate([move_pairs(game.moves, game.plies) for game in games])
    plies = [game.plies for game in games]
    endings = [(_seat(start, game.winner), game.is_at_scored_limit) for game in games]
    offsets = np.cumsum([0, *plies], dtype=np.int64)
    observation, mask, action, outcome, turn, places = replay(
        start, offsets, moves.tobytes(), endings
    )
    numbers = np.repeat([game.game for game in games], plies)
    ply = (np.arange(len(moves)) - np.repeat(offsets[:-1], plies)).astype(np.int32)
    left = np.repeat(np.array(plies, np.int32), plies) - ply
    return Examples(observation, mask, action, outcome, turn, numbers, ply, left, places, start)


def _replayed_in_parts(game: _Row) -> Iterator[Examples]:
    """Only the last part shows the places, and so each seat's outcome."""
    *parts, last = _parts(game)
    end = _replayed([last])
    outcomes = np.zeros(end.observation.shape[1], np.float32)
    outcomes[end.turn] = end.outcome
    pieces = (_replayed([part._replace(is_at_scored_limit=False)]) for part in parts)
    played = 0
    for piece in itertools.chain(pieces, [end]):
        ply, outcome = piece.ply + played, outcomes[piece.turn]
        yield dataclasses.replace(piece, outcome=outcome, ply=ply, plies_left=game.plies - ply)
        played += len(piece)


def _parts(game: _Row) -> list[_Row]:
    """A game cut into equal stretches, each with its own start. Every move is checked."""
    position, parts = Position.from_fen(game.fen), []
    count = max(1, -(-game.plies // _PLIES_PER_REPLAY))
    for pairs in np.array_split(move_pairs(game.moves, game.plies), count):
        parts.append(game._replace(fen=position.fen(), plies=len(pairs), moves=pairs.tobytes()))
        position = position_after(position, pairs)
    return parts


def _seat(start: Position, winner: str | None) -> int | None:
    if winner is None:
        return None
    if winner not in start.colors:
        raise DatasetError(f"the winner, {brief(winner)}, is not in this game")
    return start.colors.index(winner)


def _rebatched(pieces: Iterable[Examples], batch_size: int) -> Iterator[Examples]:
    parts: list[Examples] = []
    room = batch_size
    for piece in pieces:
        taken = 0
        while taken < len(piece):
            rows = {name: getattr(piece, name)[taken:][:room] for name in _ARRAYS}
            parts.append(dataclasses.replace(piece, **rows))
            taken, room = taken + len(parts[-1]), room - len(parts[-1])
            if room == 0:
                yield _joined(parts)
                parts, room = [], batch_size
    if parts:
        yield _joined(parts)


def _joined(parts: list[Examples]) -> Examples:
    rows: Any = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS}
    return dataclasses.replace(parts[0], **rows)
