"""`Game`s into a dataset, and out of it."""

import functools
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sternhalma._errors import SternhalmaError
from sternhalma._files import local_path, replacing
from sternhalma._game import Game, concede_as_recorded
from sternhalma._native import STORED_PASS, Move, Position, brief
from sternhalma._playouts.simulation import stored_game, stored_moves
from sternhalma.datasets import _folder, _shards
from sternhalma.datasets._folder import SHARD_SIZE, DatasetError, Manifest, PathLike


def read(source: PathLike) -> Iterator[Game]:
    """Stream the games of a dataset folder, or of one shard. Every move is checked."""
    return itertools.chain.from_iterable(map(_read_shard, _shards.listed(source)))


def write(folder: PathLike, games: Game | Iterable[Game], *, shard_size: int = SHARD_SIZE) -> int:
    """Store games as a new dataset, with all that they hold, and return how many there were.

    If anything fails, no dataset is left. A folder that another run is writing to is refused.
    """
    path, shard_size = local_path(folder), _folder.checked_shard_size(shard_size)
    games = [games] if isinstance(games, Game) else games
    if not isinstance(games, Iterable):
        raise DatasetError(f"games must be a Game or an iterable of them, not {brief(games)}")
    rows, count = itertools.starmap(_row, enumerate(games)), 0
    with _staging(path) as staging:
        for number in itertools.count():
            added, parquet = _shards.from_rows(itertools.islice(rows, shard_size))
            if not added:
                break
            if number == _folder.MAX_SHARDS:
                raise DatasetError(f"a dataset has at most {number:,} shards; make them larger")
            with replacing(_folder.shard_path(staging, number)) as file:
                file.write(parquet)
            count += added
        _shards.unify_columns([*staging.glob("*.parquet")])
        _folder.check_vacant(path)
        _folder.store(staging, Manifest(games=count, shard_size=shard_size))
        _publish(staging, path)
    return count


def places(shard: Path, start: Position) -> NDArray[np.int8]:
    """The `places` of a shard of simulated games, as `simulate` gives them, by replaying it."""
    colors, rows = start.colors, []
    for row in _shards.rows(shard, ["game", "plies", "moves", "termination"]):
        with naming_game(shard, row["game"]):
            pairs = move_pairs(row["moves"], row["plies"])
            is_scored = row["termination"] == "adjudication"
            end = (
                stored_game(start, pairs, len(pairs), "score")
                if is_scored
                else position_after(start, pairs)
            )
        seats = [colors.index(color) for color in end.places]
        rows.append(seats + [-1] * (len(colors) - len(seats)))
    return np.array(rows, np.int8)


def position_after(start: Position, pairs: NDArray[np.uint8]) -> Position:
    """The position that some `move_pairs` lead to."""
    return functools.reduce(Position.play, stored_moves(pairs), start)


def move_pairs(moves: bytes, plies: int) -> NDArray[np.uint8]:
    """The `moves` of a row, as an origin and a destination for each ply."""
    if len(moves) != 2 * plies:
        raise DatasetError(f"{plies} plies are stated, but moves has {len(moves)} bytes")
    return np.frombuffer(moves, np.uint8).reshape(-1, 2)


@contextmanager
def naming_game(shard: Path, game: int) -> Iterator[None]:
    """Give an error of the block the place where it was met."""
    try:
        yield
    except SternhalmaError as error:
        raise DatasetError(f"{shard}, game {game}: {error}") from error


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    with _folder.claimed(folder):
        _folder.check_vacant(folder)
        _folder.remove_leftovers(folder)
        with tempfile.TemporaryDirectory(prefix=_folder.STAGING_PREFIX, dir=folder) as staging:
            yield Path(staging)


def _publish(staging: Path, folder: Path) -> None:
    """Move a whole dataset into its folder, the manifest last, or else leave none of it there."""
    names = [*sorted(shard.name for shard in staging.glob("*.parquet")), _folder.MANIFEST]
    try:
        for name in names:
            (staging / name).rename(folder / name)
    except BaseException:
        for name in reversed(names):
            (folder / name).unlink(missing_ok=True)
        raise


def _row(number: int, game: Game) -> dict[str, Any]:
    if not isinstance(game, Game):
        raise DatasetError(f"game {number} is {brief(game)}, not a Game")
    game = Game.copy(game)  # Another thread may be playing it.
    history = game.history
    comments = [(index, ply.comment) for index, ply in enumerate(history) if ply.comment]
    for text in (game.comment, *itertools.chain(*game.tags.items())):
        if not isinstance(text, str) or text != text.encode(errors="replace").decode():
            raise DatasetError(f"game {number}: tags and comments must be text, not {brief(text)}")
    return {
        "game": number,
        "fen": game.start.fen(),
        "max_plies": game.max_plies,
        "plies": len(history),
        "winner": game.winner and game.winner.value,
        "termination": game.termination,
        "moves": _moves(game),
        "paths": [bytes(ply.path) for ply in history],
        "comments": comments or None,
        "comment": game.comment or None,
        "tags": list(game.tags.items()) or None,
        "conceded_by": game.conceded_by and game.conceded_by.value,
        "at_limit": "score" if game.at_limit == "score" else None,
    }


def _moves(game: Game) -> bytes:
    paths = (ply.path or (STORED_PASS,) for ply in game.history)
    return bytes(hole for path in paths for hole in (path[0], path[-1]))


def _read_shard(shard: Path) -> Iterator[Game]:
    for row in _shards.rows(shard):
        with naming_game(shard, row["game"]):
            game = _game(row)
        yield game


def _game(row: dict[str, Any]) -> Game:
    start, pairs = Position.from_fen(row["fen"]), move_pairs(row["moves"], row["plies"])
    winner, termination, conceded_by = row["winner"], row["termination"], row["conceded_by"]
    at_limit: Any = row["at_limit"] or "truncate"
    if row["paths"] is None:
        game = stored_game(start, pairs, row["max_plies"], at_limit)
    else:
        game = Game(start=start, max_plies=row["max_plies"], at_limit=at_limit)
        for path in row["paths"]:
            game.play(tuple(path) if path else Move.PASS)
        if _moves(game) != row["moves"]:
            raise DatasetError("its paths and its moves disagree")
    for index, text in row["comments"] or ():
        if not 0 <= index < len(pairs):
            raise DatasetError(f"there is a comment on ply {index}, which was not played")
        game.annotate(text or "", index)
    game.comment = row["comment"] or ""
    game.tags = {name: value or "" for name, value in row["tags"] or ()}
    if termination in ("resignation", "forfeit"):
        concede_as_recorded(game, termination, winner, conceded_by)
    elif conceded_by is not None:
        raise DatasetError(f"{brief(conceded_by)} has conceded, but the game does not end so")
    if (winner, termination) != (game.winner, game.termination):
        raise DatasetError(
            f"the winner is given as {winner} and the termination as {termination}, "
            f"but the moves give {game.winner} and {game.termination}"
        )
    return game
