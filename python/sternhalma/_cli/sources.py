"""Stored games as commands name them: a record, a dataset, or `-` for standard input."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import sternhalma as sh
from sternhalma._arguments import start_position
from sternhalma._cli.options import naming_flags, position_from
from sternhalma._cli.output import progress_bar
from sternhalma._errors import RecordError, SetupError, SternhalmaError
from sternhalma._files import is_dataset
from sternhalma._game import Game
from sternhalma._native import Move
from sternhalma._text import counted

STREAM = Path("-")


def is_rewritten(source: Path | None, out: Path | None) -> bool:
    """Whether a command's output is the file that it reads."""
    if source is None or source == STREAM or out is None:
        return False
    return source.is_file() and out.exists() and out.samefile(source)


def games_in(
    source: Path,
    encoding: str | None,
    on_error: Callable[[RecordError], object] | None = None,
    out: Path | None = None,
) -> Iterator[Game]:
    """The games of one source, to be written to `out`. Only a record can be read past a fault."""
    if _is_dataset(source):
        return sh.datasets.read(source)
    file = sys.stdin.buffer if source == STREAM else source
    with naming_flags("encoding"):
        keep = is_rewritten(source, out)
        return sh.records.read(file, encoding=encoding, on_error=on_error, keep_titles=keep)


def all_games(
    sources: list[Path],
    encoding: str | None,
    label: str,
    on_error: Callable[[Path, SternhalmaError], object],
    out: Path | None = None,
) -> Generator[Game, None, None]:
    """The games of each source in turn, under a progress bar."""
    with ExitStack() as bar:
        report = bar.enter_context(progress_bar(label))

        def note(source: Path, error: SternhalmaError) -> None:
            # The bar would draw over what is printed about the error.
            if sys.stdout.isatty():
                bar.close()
            on_error(source, error)

        for done, source in enumerate(sources):
            if report:
                report(done, len(sources) if len(sources) > 1 else 0)
            try:
                yield from games_in(source, encoding, partial(note, source), out)
            except SternhalmaError as error:
                if not _is_dataset(source):
                    raise
                note(source, error)


def _is_dataset(source: Path) -> bool:
    return source != STREAM and is_dataset(source)


def one_game(source: Path, number: int, encoding: str | None, out: Path | None = None) -> Game:
    """Bad games count, so that the numbers are those of `check`, but only this one must be good."""
    seen = 0

    def skip(error: RecordError) -> None:
        nonlocal seen
        seen += 1
        if seen == number:
            raise SternhalmaError(located(source, error))

    for game in games_in(source, encoding, skip, out):
        seen += 1
        if seen == number:
            return game
    raise SetupError(f"{source} has no game {number}; it holds {counted(seen, 'game')}")


def game_from(
    load: Path | None,
    number: int | None,
    encoding: str | None,
    fen: str | None,
    players: int | None,
    rules: str | None,
    out: Path | None = None,
) -> Game:
    """The game that `--load` and `--game` name, or else a new one."""
    if load is None:
        for option, value in ("--game", number), ("--encoding", encoding):
            if value is not None:
                raise SetupError(f"{option} goes with --load")
        return Game(start=position_from(fen, players, rules))
    if fen is not None:
        raise SetupError("--load brings its own position, so it cannot go with --fen")
    game = one_game(load, number or 1, encoding, out)
    start_position(players, rules, game.start)
    return game


def play_moves(game: Game, moves: list[str] | None) -> None:
    """Play a command's `MOVES`, among which automatic passes may be left out."""
    for move in moves or ():
        while game.is_auto_pass and Move.parse(move) != Move.PASS:
            game.play(Move.PASS)
        game.play(move)


def located(source: Path, error: SternhalmaError) -> str:
    """An error as one line that names its file."""
    if isinstance(error, RecordError):
        return f"{source}: {error}"
    return " ".join(str(error).splitlines())


def plies_before(game: Game, ply: int) -> int:
    """A checked `--ply`, counted from the start. -1 is the end."""
    last = len(game.history)
    if not -last - 1 <= ply <= last:
        raise SetupError(f"the game has no ply {ply}; --ply runs from 0 to {last}")
    return ply % (last + 1)
