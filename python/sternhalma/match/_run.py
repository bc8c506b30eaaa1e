"""A match from its arguments to its report."""

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from sternhalma._base import Progress, Rules, SetupError, whole_number
from sternhalma._game import Game
from sternhalma._native import MOST_PLIES, Position
from sternhalma.match._entrants import lineup, read_entrants
from sternhalma.match._openings import opening_book
from sternhalma.match._referee import Referee
from sternhalma.match._report import Report
from sternhalma.match._saving import save
from sternhalma.match._schedule import scheduled
from sternhalma.match._tally import Tally
from sternhalma.ugi._limits import checked_limits, checked_seconds


def run(
    entrants: Sequence[str],
    games: int | None = None,
    *,
    players: int | None = None,
    rules: Rules | str | None = None,
    start: Position | None = None,
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    clock: str | None = None,
    options: Sequence[str] = (),
    grace: float = 1.0,
    timeout: float = 30.0,
    opening_plies: int | None = None,
    openings: str | os.PathLike[str] | Iterable[Game] | None = None,
    max_plies: int = 1000,
    seed: int | None = None,
    jobs: int = 1,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    log: Callable[[str], object] | None = None,
    progress: Progress | None = None,
    handle_signals: bool = False,
) -> Report:
    """Play each opening once from every seat, and report the entrants' scores and Elo.

    An entrant is an agent, `"search"` or `"ugi:COMMAND"`, and the arguments are the options of
    `sternhalma match`. `log` gets the UGI traffic, and `progress` the games done and planned.
    Each opening goes to `out` once it is finished. With `handle_signals`, Ctrl-C, SIGTERM or SIGHUP
    ends the match early, and the report covers the finished openings.
    """
    entered = read_entrants(entrants, options, has_limit={time, depth, nodes, clock} != {None})
    if out and Path(out).exists() and not force:
        raise SetupError(f"{out} exists; `force` replaces it")
    seed = random.getrandbits(32) if seed is None else whole_number("seed", seed, 0, 2**63 - 1)
    max_plies = whole_number("max_plies", max_plies, 1, MOST_PLIES)
    book = opening_book(openings, opening_plies, players, rules, start, seed)
    if book.plies >= max_plies:
        raise SetupError(f"`max_plies` {max_plies} leaves no move after an opening of {book.plies}")
    games = book.games if games is None else whole_number("games", games, 1, 10_000_000)
    seats = lineup(len(entered), book.players)
    rounds = -(-games // book.players)
    limits = checked_limits(book.players, time=time, depth=depth, nodes=nodes, clock=clock)
    grace, timeout = checked_seconds("grace", grace, 0), checked_seconds("timeout", timeout)
    referees = [
        Referee(entered, seats, limits, grace, timeout, max_plies, seed, log)
        for _ in range(min(whole_number("jobs", jobs, 1, 256), rounds))
    ]

    with scheduled(referees, book.openings, rounds, handle_signals) as (names, results):
        tally = Tally(names, seats)

        def counted_rounds() -> Iterator[list[Game]]:
            for result in results:
                tally.add(result)
                yield [played.game for played in result]
                if progress:
                    progress(tally.games, rounds * book.players)

        if out:
            save(Path(out), counted_rounds())
        else:
            for _ in counted_rounds():
                pass
    return tally.report(seed, interrupted=tally.games < games)
