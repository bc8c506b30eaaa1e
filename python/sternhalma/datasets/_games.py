"""`Game`s into a dataset, and out of it."""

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
from sternhalma._values import Concession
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
        _folder.check_vacant(path)
        _folder.store(staging, Manifest(games=count, shard_size=shard_size))
        _publish(staging, path)
    return count


def places(shard: Path, start: Position) -> NDArray[np.int8]:
    """The `places` of a shard of simulated games, as `simulate` gives them, by replaying it."""
    colors, rows = start.colors, []
    for number, plies, moves in _shards.rows(shard, ["game", "plies", "moves"]):
        position = start
        try:
            for move in stored_moves(move_pairs(moves, plies)):
                position = position.play(move)
        except SternhalmaError as error:
            raise fault(shard, number, error) from error
        seats = [colors.index(color) for color in position.places]
        rows.append(seats + [-1] * (len(colors) - len(seats)))
    return np.array(rows, np.int8)


def move_pairs(moves: bytes, plies: int) -> NDArray[np.uint8]:
    """The `moves` of a row, as an origin and a destination for each ply."""
    if len(moves) != 2 * plies:
        raise DatasetError(f"{plies} plies are stated, but moves has {len(moves)} bytes")
    return np.frombuffer(moves, np.uint8).reshape(-1, 2)


def fault(shard: Path, game: int, error: SternhalmaError) -> DatasetError:
    """`error` with the place where it was met."""
    return DatasetError(f"{shard}, game {game}: {error}")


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
    game = Game.copy(game)  # It holds still, whatever other threads play.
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
    }


def _moves(game: Game) -> bytes:
    paths = (ply.path or (STORED_PASS,) for ply in game.history)
    return bytes(hole for path in paths for hole in (path[0], path[-1]))


def _read_shard(shard: Path) -> Iterator[Game]:
    for number, *row in _shards.rows(shard):
        try:
            game = _game(*row)
        except SternhalmaError as error:
            raise fault(shard, number, error) from error
        yield game


def _game(
    fen: str,
    max_plies: int | None,
    plies: int,
    winner: str | None,
    termination: str | None,
    moves: bytes,
    paths: list[bytes | None] | None,
    comments: list[tuple[int, str | None]] | None,
    comment: str | None,
    tags: list[tuple[str, str | None]] | None,
    conceded_by: str | None,
) -> Game:
    start, pairs = Position.from_fen(fen), move_pairs(moves, plies)
    if paths is None:
        game = stored_game(start, pairs, max_plies)
    else:
        game = Game(start=start, max_plies=max_plies)
        for path in paths:
            game.play(tuple(path) if path else Move.PASS)
        if _moves(game) != moves:
            raise DatasetError("its paths and its moves disagree")
    for index, text in comments or ():
        if not 0 <= index < plies:
            raise DatasetError(f"there is a comment on ply {index}, which was not played")
        game.annotate(text or "", index)
    game.comment, game.tags = comment or "", {name: value or "" for name, value in tags or ()}
    if termination in ("resignation", "forfeit"):
        how: Concession = "forfeit" if termination == "forfeit" else "resignation"
        concede_as_recorded(game, how, winner, conceded_by)
    elif conceded_by is not None:
        raise DatasetError(f"{brief(conceded_by)} has conceded, but the game does not end so")
    if (winner, termination) != (game.winner, game.termination):
        raise DatasetError(
            f"the winner is given as {winner} and the termination as {termination}, "
            f"but the moves give {game.winner} and {game.termination}"
        )
    return game
