"""`check`, `convert` and `replay`: commands about stored games."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import sternhalma
from sternhalma._cli.options import Json
from sternhalma._cli.output import print_json, progress_bar
from sternhalma._cli.viewer import Viewer, printable
from sternhalma._errors import RecordError, SetupError, SternhalmaError
from sternhalma._game import Game

_STREAM = Path("-")
_SOURCE_HELP = (
    "A .ccn or .jsonl record, gzipped or not; a Parquet dataset; or - for standard input."
)


def check(
    sources: Annotated[list[Path], typer.Argument(help=_SOURCE_HELP)], as_json: Json = False
) -> None:
    """Replay stored games and list each bad one; exit 1 if there is any."""
    _require(sources)
    problems: list[dict[str, object]] = []
    lines: list[str] = []
    valid = plies = 0

    def note(source: Path, error: SternhalmaError) -> None:
        facts = {name: getattr(error, name, None) for name in ("game", "line", "column")}
        reason = error.reason if isinstance(error, RecordError) else str(error)
        problems.append({"file": str(source), **facts, "reason": reason})
        lines.append(_located(source, error))

    for game in _all_games(sources, "check", note):
        valid += 1
        plies += len(game.history)
    if as_json:
        print_json({"valid": valid, "invalid": len(problems), "plies": plies, "errors": problems})
    else:
        summary = f"{_count(valid, 'valid game')}, {len(problems):,} invalid"
        for line in [*lines, summary]:
            _say(line)
    if problems:
        raise typer.Exit(1)


def convert(
    sources: Annotated[list[Path], typer.Argument(help=_SOURCE_HELP)],
    target: Annotated[
        Path,
        typer.Argument(
            help="A name ending in .ccn or .jsonl, and perhaps .gz; a folder for a dataset; "
            "or - for standard output."
        ),
    ],
    to: Annotated[
        Literal["ccn", "jsonl", "parquet"] | None,
        typer.Option(help="The format, if the target's name does not say it."),
    ] = None,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Leave out bad games of records, and list them.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Convert games among .ccn, .jsonl and Parquet datasets."""
    _require(sources)
    format = to or _target_format(target)
    if target == _STREAM and (as_json or format == "parquet"):
        raise SetupError("standard output takes a .ccn or .jsonl record, and nothing beside it")
    skipped: list[str] = []

    def note(source: Path, error: SternhalmaError) -> None:
        # A dataset cannot be read past its fault, so skipping would lose good games.
        if not skip_invalid or not isinstance(error, RecordError):
            raise SternhalmaError(_located(source, error))
        skipped.append(_located(source, error))

    with closing(_all_games(sources, "convert", note)) as games:
        if format == "parquet":
            from sternhalma import datasets

            count = datasets.write(target, games)
        else:
            stream = getattr(sys.stdout, "buffer", sys.stdout)
            count = sternhalma.records.write(
                stream if target == _STREAM else target, games, format=format
            )
    for line in skipped:
        print("skipped", line, file=sys.stderr)
    if as_json:
        print_json({"games": count, "skipped": len(skipped), "target": str(target)})
    elif target != _STREAM:
        _say(f"wrote {_count(count, 'game')} to {target}")


def replay(
    source: Annotated[Path, typer.Argument(help=_SOURCE_HELP)],
    number: Annotated[int, typer.Option("--game", min=1, help="Which game, counted from 1.")] = 1,
    ply: Annotated[
        int | None,
        typer.Option(help="Only the position after this many plies: 0 is the start, -1 the end."),
    ] = None,
    svg: Annotated[
        Path | None, typer.Option(help="Draw the animated game, or that position, in this file.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="The time of one ply in the animation.")] = 0.8,
    size: Annotated[int | None, typer.Option(help="The width of the drawing in pixels.")] = None,
    as_json: Json = False,
) -> None:
    """Step through a stored game, or draw it as SVG."""
    if not 0.01 <= seconds <= 3600:
        raise SetupError(f"--seconds must be from 0.01 to 3600, not {seconds}")
    game = _one_game(source, number)
    last = len(game.history)
    if ply is not None and not -last - 1 <= ply <= last:
        raise SetupError(f"game {number} has no ply {ply}; --ply runs from 0 to {last}")
    shown = range(last + 1) if ply is None else [ply % (last + 1)]
    viewer = Viewer(game)
    if svg:
        from sternhalma._animation import animate
        from sternhalma._files import replacing

        if svg.exists() and source != _STREAM and svg.samefile(source):
            raise SetupError(f"--svg would overwrite the record {source}")
        drawing = animate(game, seconds, size) if ply is None else viewer.svg(shown[0], size)
        with replacing(svg) as file:
            file.write(drawing.encode())
    if as_json:
        print_json(viewer.facts(shown))
    elif svg:
        _say(f"wrote {svg}")
    elif ply is None and sys.stdin.isatty() and sys.stdout.isatty():
        viewer.browse()
    else:
        viewer.print(shown)


def _require(sources: list[Path]) -> None:
    """Fail on a missing file before any work is done."""
    for source in sources:
        if source != _STREAM:
            source.stat()


def _target_format(target: Path) -> Literal["ccn", "jsonl", "parquet"]:
    from sternhalma.records._streams import format_of

    if target == _STREAM:
        return "ccn"
    if named := format_of(target):
        return named
    if target.is_dir() or target.suffix.lower() in ("", ".parquet"):
        return "parquet"
    raise SetupError(
        f"the name {target} does not say which format to write; end it in .ccn or .jsonl, "
        "name a folder for a dataset, or give --to"
    )


def _games(source: Path, on_error: Callable[[RecordError], object]) -> Iterator[Game]:
    if source == _STREAM:
        return sternhalma.records.read(sys.stdin.buffer, on_error=on_error)
    if _is_dataset(source):
        from sternhalma import datasets

        return datasets.read(source)
    return sternhalma.records.read(source, on_error=on_error)


def _all_games(
    sources: list[Path], label: str, on_error: Callable[[Path, SternhalmaError], object]
) -> Generator[Game, None, None]:
    with progress_bar(label) as report:
        for done, source in enumerate(sources):
            if report:
                report(done, len(sources) if len(sources) > 1 else 0)
            try:
                yield from _games(source, partial(on_error, source))
            except SternhalmaError as error:
                if not _is_dataset(source):
                    raise
                on_error(source, error)


def _is_dataset(source: Path) -> bool:
    return source != _STREAM and (source.is_dir() or source.suffix.lower() == ".parquet")


def _one_game(source: Path, number: int) -> Game:
    """Bad games count, so that the numbers are those of `check`, but only this one must be good."""
    seen = 0

    def skip(error: RecordError) -> None:
        nonlocal seen
        seen += 1
        if seen == number:
            raise SternhalmaError(_located(source, error))

    for game in _games(source, skip):
        seen += 1
        if seen == number:
            return game
    raise SetupError(f"{source} has no game {number}; it holds {_count(seen, 'game')}")


def _located(source: Path, error: SternhalmaError) -> str:
    if isinstance(error, RecordError):
        return f"{source}: {error}"
    return " ".join(str(error).splitlines())


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _say(line: str) -> None:
    print(printable(line))
