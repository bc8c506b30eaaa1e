"""What commands put out: JSON, boards, drawings and progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import typer

from sternhalma._cli.options import naming_flags
from sternhalma._drawing import diagram
from sternhalma._files import claimed, replacing
from sternhalma._native import Position
from sternhalma._values import Color, Progress

_T = TypeVar("_T")


@contextmanager
def output(path: Path | None, force: bool) -> Iterator[None]:
    """Claim a command's file, if it has one. An existing file is replaced only with `--force`."""
    with ExitStack() as stack:
        if path is not None:
            stack.enter_context(naming_flags("force", "max_plies"))
            stack.enter_context(claimed(path, force=force))
        yield


def write_svg(path: Path, drawing: str, force: bool) -> None:
    """Save a drawing, whole or not at all."""
    with output(path, force), replacing(path) as file:
        file.write(drawing.encode())


def print_json(value: object) -> None:
    """One JSON value on one line."""
    import json

    print(json.dumps(value))


def print_board(
    position: Position, caption: str | None = None, places: tuple[Color, ...] = ()
) -> None:
    """The diagram, in colour on a terminal."""
    text = diagram.diagram(position, caption, places)
    if not sys.stdout.isatty():
        print(text)
        return
    from rich.console import Console
    from rich.text import Text

    from sternhalma._drawing.svg import PALETTE

    styled = Text(text)
    for color, shade in PALETTE.items():
        styled.highlight_regex(rf"(?<= ){diagram.letter(color)}(?=[ \n])", f"bold {shade}")
    Console().print(styled)


def silence_dask(context: typer.Context) -> None:
    """Dask's client logs a traceback for each call that a failure of the cluster breaks off."""
    import logging

    logging.disable()
    context.call_on_close(lambda: logging.disable(logging.NOTSET))


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """A `report(done, total)` that draws on standard error, or `None` if that is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    stderr = console.Console(stderr=True)
    with progress.Progress(console=stderr, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def timed(label: str, work: Callable[..., _T], *args: Any, **kwargs: Any) -> tuple[_T, float]:
    """Call a function that takes `progress=` under a bar. Returns its result and its seconds."""
    with progress_bar(label) as report:
        started = time.perf_counter()
        return work(*args, **kwargs, progress=report), time.perf_counter() - started
