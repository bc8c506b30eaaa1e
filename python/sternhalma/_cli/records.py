"""`check`, `convert` and `replay`: commands about stored games."""

import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

import sternhalma as sh
from sternhalma._cli.options import Encoding, Force, Json, naming_flags
from sternhalma._cli.output import output, print_board, print_json, write_svg
from sternhalma._cli.sources import STREAM, all_games, is_rewritten, located, one_game, plies_before
from sternhalma._errors import RecordError, SetupError, SternhalmaError
from sternhalma._files import is_dataset, local_path
from sternhalma._game import Game, game_status, replayed
from sternhalma._text import counted, printable
from sternhalma._views import path_text

_SOURCE_HELP = (
    "A .ccn or .jsonl record, gzipped or not; a Parquet dataset; or - for standard input."
)
_JSON_OPENING = '{"errors": ['
_KEYS_HELP = "right, n or space: next   left or p: back   g: start   G: end   q: quit"
# Arrow keys arrive as one of two escape sequences on Unix, and as a scan code on Windows.
_NEXT = {"n", " ", "\r", "\n", "\x1b[C", "\x1bOC", "\xe0M"}
_BACK = {"p", "b", "\x7f", "\x1b[D", "\x1bOD", "\xe0K"}
_START = {"g", "\x1b[H", "\x1bOH", "\xe0G"}
_END = {"G", "\x1b[F", "\x1bOF", "\xe0O"}
_QUIT = {"q", "Q", "\x1b", ""}


def check(
    sources: Annotated[list[Path], typer.Argument(help=_SOURCE_HELP)],
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Replay stored games and list each bad one; exit 1 if there is any."""
    _require(sources)
    valid = invalid = plies = 0

    def note(source: Path, error: SternhalmaError) -> None:
        nonlocal invalid
        if as_json:
            print(", " if invalid else _JSON_OPENING, _error_json(source, error), sep="", end="")
        else:
            _say(located(source, error))
        invalid += 1

    for game in all_games(sources, encoding, "check", note):
        valid += 1
        plies += len(game.history)
    if as_json:
        # The errors went out as they were found, since keeping a million would take 700 MB.
        opening = "" if invalid else _JSON_OPENING
        print(f'{opening}], "valid": {valid}, "invalid": {invalid}, "plies": {plies}}}')
    else:
        _say(f"{counted(valid, 'valid game')}, {invalid:,} invalid")
    if invalid:
        raise typer.Exit(1)


def _error_json(source: Path, error: SternhalmaError) -> str:
    import json

    facts = {name: getattr(error, name, None) for name in ("game", "line", "column")}
    reason = error.reason if isinstance(error, RecordError) else str(error)
    return json.dumps({"file": str(source), **facts, "reason": reason})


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
    force: Force = False,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Convert games among .ccn, .jsonl and Parquet datasets."""
    _require(sources)
    format = to or _target_format(local_path(target))
    if target == STREAM and (as_json or format == "parquet"):
        raise SetupError("standard output takes a .ccn or .jsonl record, and nothing beside it")
    skipped = 0

    def note(source: Path, error: SternhalmaError) -> None:
        nonlocal skipped
        # A dataset cannot be read past its fault, so skipping would lose good games.
        if not skip_invalid or not isinstance(error, RecordError):
            raise SternhalmaError(located(source, error))
        print("skipped", printable(located(source, error)), file=sys.stderr)
        skipped += 1

    file = None if target == STREAM or format == "parquet" else target
    games = all_games(sources, encoding, "convert", note, file)
    with output(file, force), closing(games):
        if format == "parquet":
            count = sh.datasets.write(target, games)
        else:
            stream = getattr(sys.stdout, "buffer", sys.stdout)
            count = sh.records.write(stream if target == STREAM else target, games, format=format)
    if as_json:
        print_json({"games": count, "skipped": skipped, "target": str(target)})
    elif target != STREAM:
        _say(f"wrote {counted(count, 'game')} to {target}")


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
    force: Force = False,
    seconds: Annotated[float, typer.Option(help="The time of one ply in the animation.")] = 0.8,
    size: Annotated[int | None, typer.Option(help="The width of the drawing in pixels.")] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Step through a stored game, or draw it as SVG."""
    game = one_game(source, number, encoding)
    shown = range(len(game.history) + 1) if ply is None else [plies_before(game, ply)]
    if svg:
        if is_rewritten(source, svg):
            raise SetupError(f"--svg would overwrite the record {source}")
        if ply is None:
            with naming_flags("seconds"):
                write_svg(svg, game.animate(seconds=seconds, size=size), force)
        else:
            drawn = game if shown[0] == len(game.history) else replayed(game, shown[0])
            write_svg(svg, drawn.svg(size=size), force)
    if as_json:
        print_json(_replay_json(game, shown))
    elif svg:
        _say(f"wrote {svg}")
    elif ply is None and sys.stdin.isatty() and sys.stdout.isatty():
        _browse(game)
    else:
        _print_positions(game, shown)


def _require(sources: list[Path]) -> None:
    """Fail on a missing file before any work is done."""
    for source in sources:
        if source != STREAM:
            source.stat()


def _target_format(target: Path) -> Literal["ccn", "jsonl", "parquet"]:
    from sternhalma.records._streams import format_of

    if target == STREAM:
        return "ccn"
    if named := format_of(target):
        return named
    if is_dataset(target) or not target.suffix:
        return "parquet"
    raise SetupError(
        f"the name {target} does not say which format to write; end it in .ccn or .jsonl, "
        "name a folder for a dataset, or give --to"
    )


def _say(line: str) -> None:
    print(printable(line))


def _replay_json(game: Game, shown: Iterable[int]) -> dict[str, object]:
    """A position is numbered by the plies before it, so 0 is the start."""
    positions, plies = game.positions, (None, *game.history)

    def after(played: int) -> dict[str, object]:
        ply = plies[played]
        return {
            "ply": played,
            "color": ply.color if ply else None,
            "move": path_text(ply.path) if ply else None,
            "comment": ply.comment if ply else game.comment,
            "fen": positions[played].fen(),
        }

    facts = {"tags": game.tags, "winner": game.winner, "termination": game.termination}
    listed = [after(played) for played in shown]
    return facts | {"plies": len(plies) - 1, "positions": listed, "places": game.places}


def _print_positions(game: Game, shown: Iterable[int]) -> None:
    positions, history = game.positions, game.history
    for name, value in game.tags.items():
        _say(f"{name}: {value}")
    for index, played in enumerate(shown):
        if index or game.tags:
            print()
        if played == len(history):
            print_board(game.position, game_status(game), game.places)
        else:
            print_board(positions[played])
        what, comment = "the start", game.comment
        if played:
            ply, round_number = history[played - 1], (played - 1) // len(game.start.colors) + 1
            what, comment = f"{round_number}. {ply.color} {path_text(ply.path)}", ply.comment
        _say(f"ply {played} of {len(history)}: {what}" + (f" {{{comment}}}" if comment else ""))


def _browse(game: Game) -> None:
    """Show one position at a time, until the user quits."""
    from rich.console import Console

    console, played, last = Console(), 0, len(game.history)
    with suppress(EOFError):
        while True:
            console.clear()
            _print_positions(game, [played])
            print(_KEYS_HELP, flush=True)
            if (key := typer.getchar()) in _QUIT:
                return
            played += (key in _NEXT) - (key in _BACK)
            played = 0 if key in _START else last if key in _END else max(0, min(played, last))
