"""The `sternhalma` command. Each module here holds a few commands and imports its tools lazily."""

import gc
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import sternhalma
from sternhalma._cli import (
    analyze,
    match,
    perft,
    play,
    positions,
    process,
    records,
    serve,
    simulate,
)
from sternhalma._errors import MissingExtraError, SternhalmaError, is_from_user_code
from sternhalma._text import printable
from sternhalma.server._settings import without_urls

# The root of Typer's errors is Click's in older releases, and Typer's own in newer ones.
_UsageError: "type[typer.TyperException]" = next(
    kind for kind in typer.BadParameter.__mro__ if Exception in kind.__bases__
)

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for _command in (
    positions.show,
    positions.moves,
    perft.perft,
    simulate.bench,
    simulate.simulate,
    records.check,
    records.convert,
    records.replay,
    analyze.analyze,
    analyze.solve,
    match.match,
    play.play,
    match.ugi,
    serve.serve,
    serve.copy_db,
):
    # So that `perft -1` is told about its depth, and not about an unknown option.
    _settings = {"ignore_unknown_options": _command is perft.perft}
    _kind = perft.PerftCommand if _command is perft.perft else None
    app.command(cls=_kind, context_settings=_settings)(_command)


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
        sys.stdout.flush()
    except typer.Abort:
        return 130
    except _UsageError as error:
        message = without_urls(error.format_message())
    except BrokenPipeError:
        # The reader has closed the pipe. Typer ends in the same way when this happens in a command.
        return 1
    except OSError as error:
        if is_from_user_code(error):
            raise
        cause = error.strerror or str(error)
        message = f"{error.filename}: {cause}" if error.filename else cause
    except (SternhalmaError, MissingExtraError) as error:
        if is_from_user_code(error):
            raise
        message = str(error)
    else:
        return status or 0
    print("sternhalma:", printable(message), file=sys.stderr)
    return 2


def main() -> None:
    """The console script."""
    process.prepare_streams()
    try:
        with process.unwinding():
            status = run()
        sys.exit(status)
    finally:
        process.drop_unwritable_output()
        # Collecting Typer's objects on the way out would be a tenth of a short command's time.
        gc.freeze()
