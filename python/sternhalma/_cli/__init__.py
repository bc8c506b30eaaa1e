"""The `sternhalma` command. Each module here holds a few commands and imports its tools lazily."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import sternhalma
from sternhalma._cli import analyze, bench, match, play, positions, records, serve, simulate, ugi
from sternhalma._errors import SternhalmaError
from sternhalma._extras import MissingExtraError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

for _command in (
    positions.show,
    positions.moves,
    positions.perft,
    bench.bench,
    simulate.simulate,
    records.check,
    records.convert,
    records.replay,
    analyze.analyze,
    match.match,
    play.play,
    ugi.ugi,
    serve.serve,
):
    # So that `perft -1` is told about its depth, and not about an unknown option.
    _settings = {"ignore_unknown_options": _command is positions.perft}
    app.command(context_settings=_settings)(_command)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Chinese Checkers for 2, 3, 4 and 6 players."""
    if version:
        print(f"sternhalma {sternhalma.__version__} ({sternhalma.kernel()} kernel)")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake is one line and status 2."""
    try:
        status: int | None = app(arguments, prog_name="sternhalma", standalone_mode=False)
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        message = error.format_message()
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except (SternhalmaError, MissingExtraError) as error:
        message = str(error)
    else:
        return status or 0
    print("sternhalma:", " ".join(message.splitlines()), file=sys.stderr)
    return 2


def main() -> None:
    """The console script."""
    sys.exit(run())
