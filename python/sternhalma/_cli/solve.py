"""`solve`: the exact result of a small two-player game."""

import time
from pathlib import Path
from typing import Annotated

import typer

import sternhalma as sh
from sternhalma._cli.options import Force, Json, Threads
from sternhalma._cli.output import output, print_json, progress_bar


def solve(
    rules: Annotated[str, typer.Option(help="A small game, such as anti_block,star37.")],
    threads: Threads = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the solution.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Solve a small two-player game, and count its wins and losses."""
    with output(out, force), progress_bar("solve") as report:
        started = time.perf_counter()
        solution = sh.solve(rules, threads, report)
        seconds = time.perf_counter() - started
        if out:
            solution.save(out)
    names = "positions", "wins", "losses", "undecided", "longest"
    counts = {name: getattr(solution, name) for name in names}
    start = solution.win_in(sh.Position.start(2, solution.rules))
    if as_json:
        facts = {"rules": str(solution.rules), **counts}
        print_json(facts | {"start_win_in": start, "seconds": seconds})
        return
    print(f"{solution.rules}, with red to move  [{seconds:.2f} s]")
    for name in names[:-1]:
        print(f"{name:<10}{counts[name]:>15,}")
    verdict = f"{'red' if start > 0 else 'blue'} wins in {abs(start)} plies" if start else None
    print(f"From the start, {verdict or 'neither side can force a win'}.")
    print(f"The longest win takes {solution.longest} plies.")
