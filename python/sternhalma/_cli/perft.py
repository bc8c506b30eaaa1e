"""`perft`: plain and deep counts, and comparisons with another program."""

from __future__ import annotations

from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import sternhalma as sh
from sternhalma._cli.options import (
    Fen,
    HouseRules,
    Json,
    Players,
    Threads,
    naming_flags,
    position_from,
)
from sternhalma._cli.output import print_json, progress_bar, silence_dask, timed
from sternhalma._errors import SetupError
from sternhalma._native import Position, kernel
from sternhalma._text import counted

_DEEP = "deep", "checkpoint", "scheduler", "split", "parts"
_COUNTING = "threads", "hash_mb"
# No option of a pair's first group goes with one of its second.
_EXCLUSIVE = [
    (("against", "suite"), ("divide", *_COUNTING, *_DEEP)),
    (("divide",), _DEEP),
    (("suite",), ("fen",)),
]


class PerftCommand(TyperCommand):
    """Lets `--suite` go without a file, since Typer has no option whose value is optional."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A number after `--suite` is the depth.
        words = [
            "--suite=" if word == "--suite" and (after[:1] == "-" or after.isdecimal()) else word
            for word, after in zip(args, [*args[1:], "-"], strict=False)
        ]
        return super().parse_args(ctx, words)


def perft(
    context: typer.Context,
    depth: Annotated[
        int | None, typer.Argument(help="The length of the sequences; optional with --suite.")
    ] = None,
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    divide: Annotated[bool, typer.Option("--divide", help="Split by the first move.")] = False,
    threads: Threads = None,
    hash_mb: Annotated[
        int | None, typer.Option(help="Size of the hash table in MiB: 0, or 256 with --deep.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Find where this program's perft differs.")
    ] = None,
    suite: Annotated[
        str | None,
        typer.Option(
            metavar="[FILE]",
            help="Check many positions, by default the shipped ones. "
            "--players and --rules choose among them.",
        ),
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(help="Seconds for each answer of --against; 30 by default.")
    ] = None,
    deep: Annotated[
        bool,
        typer.Option("--deep", help="Count equal positions once. The next four options imply it."),
    ] = False,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the progress here, and resume from it."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Count the parts on this Dask cluster.")
    ] = None,
    split: Annotated[int | None, typer.Option(help="Make the parts after this many plies.")] = None,
    parts: Annotated[int | None, typer.Option(help="The number of parts; 256 by default.")] = None,
    as_json: Json = False,
) -> None:
    """Count the sequences of DEPTH moves, or find the bugs of another move generator."""

    def given(*names: str) -> dict[str, Any]:
        pairs = ((name, context.params[name]) for name in names)
        return {name: each for name, each in pairs if each is not None and each is not False}

    for some, others in _EXCLUSIVE:
        for first, second in product(given(*some), given(*others)):
            raise SetupError(f"--{second.replace('_', '-')} does not go with --{first}")
    if timeout is not None and against is None:
        raise SetupError("--timeout goes with --against")
    if suite is not None:
        _run_suite(against, suite or None, given("depth", "players", "rules", "timeout"), as_json)
        return
    if depth is None:
        raise SetupError("Missing argument 'depth'.")
    position = position_from(fen, players, rules)
    if against is not None:
        with progress_bar(f"perft {depth}"):
            difference = sh.perft.compare(against, position, depth, **given("timeout"))
        if as_json:
            print_json(_verdict(position, depth, difference))
        else:
            print(difference or f"No difference up to depth {depth}.")
        raise typer.Exit(1 if difference else 0)
    if scheduler is not None:
        silence_dask(context)
    if given(*_DEEP):
        _count_deep(position, depth, given(*_COUNTING, *_DEEP[1:]), as_json)
    else:
        _count(position, depth, threads, hash_mb or 0, divide, as_json)


def _count(
    position: Position, depth: int, threads: int | None, hash_mb: int, divide: bool, as_json: bool
) -> None:
    if divide:
        split, seconds = timed(f"perft {depth}", position.divide, depth, threads, hash_mb)
        by_move, leaves = {str(move): count for move, count in split.items()}, sum(split.values())
    else:
        leaves, seconds = timed(f"perft {depth}", position.perft, depth, threads, hash_mb)
    if as_json:
        facts = {"fen": position.fen(), "depth": depth, "leaves": leaves, "seconds": seconds}
        settings = {"kernel": kernel(), "hash_mb": hash_mb}
        print_json(facts | settings | ({"divide": by_move} if divide else {}))
        return
    for move, count in by_move.items() if divide else ():
        print(f"{move}: {count}")
    # A hash table skips most of the tree, so its rate says nothing about the generator.
    pace = f"{hash_mb} MiB hash table" if hash_mb else f"{leaves / seconds / 1e6:,.0f}M leaves/s"
    print(f"perft({depth}) = {leaves:,}  [{seconds:.2f} s, {pace}, {kernel()} kernel]")


def _count_deep(position: Position, depth: int, settings: dict[str, Any], as_json: bool) -> None:
    with naming_flags(*settings):
        leaves, seconds = timed(f"perft {depth}", sh.perft.count, position, depth, **settings)
    if as_json:
        print_json({"fen": position.fen(), "depth": depth, "leaves": leaves, "seconds": seconds})
    else:
        print(f"perft({depth}) = {leaves:,}  [{seconds:.2f} s, equal positions counted once]")


def _run_suite(
    command: str | None, file: str | None, settings: dict[str, Any], as_json: bool
) -> None:
    done = failed = 0
    with closing(sh.perft.run_suite(command, file, **settings)) as checks:
        for check in checks:
            done, failed = done + 1, failed + bool(check.difference)
            if as_json:
                verdict = _verdict(check.position, check.depth, check.difference)
                print_json({"name": check.name} | verdict)
            elif check.difference:
                report = str(check.difference).replace("\n", "\n      ")
                print(f"FAIL  {check.name}\n      {report}", flush=True)
            else:
                print(f"ok    {check.name}, to depth {check.depth}", flush=True)
    if not as_json:
        print(f"{counted(done, 'position')}, {failed or 'none'} with a difference")
    if failed:
        raise typer.Exit(1)


def _verdict(
    position: Position, depth: int, found: sh.perft.Difference | None
) -> dict[str, object]:
    verdict = {"fen": position.fen(), "depth": depth, "difference": None}
    if found is None:
        return verdict
    lists = ("line", "missing", "extra", "repeated")
    facts = {
        "fen": found.position.fen(),
        **{name: getattr(found, name) for name in ("depth", "expected", "found")},
        **{name: [str(move) for move in getattr(found, name)] for name in lists},
        "misplayed": None if found.misplayed is None else str(found.misplayed),
    }
    return verdict | {"difference": facts}
