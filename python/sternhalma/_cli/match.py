"""`match`: a refereed contest between agents and UGI engines."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sternhalma as sh
from sternhalma._base import SetupError, shown, whole_number
from sternhalma._cli.options import Fen, HouseRules, Json, Players, position_from
from sternhalma._cli.output import print_json, progress_bar
from sternhalma._cli.sources import games_in
from sternhalma._game import Game
from sternhalma._native import MOST_PLIES

if TYPE_CHECKING:
    from sternhalma.ugi._protocol import Go

_DEFAULT_GAMES = 100
_DEFAULT_SECONDS = 0.1
_MOST_SECONDS = 1_000_000
_CLOCK = re.compile(r"(\d*\.?\d+)(?:\s*\+\s*(\d*\.?\d+))?")


def _option(text: str, metavar: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=text, metavar=metavar, show_default=False)
    return option


def match(
    entrants: Annotated[
        list[str], typer.Argument(help="Two, or one for each seat: an agent, search, ugi:COMMAND.")
    ],
    games: Annotated[int | None, _option("Games (100), rounded up to whole openings.", "N")] = None,
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    time: Annotated[float | None, _option("Engines' time for a move (0.1).", "SECONDS")] = None,
    depth: Annotated[int | None, _option("Engines' depth limit.", "PLIES")] = None,
    nodes: Annotated[int | None, _option("Engines' node limit.", "N")] = None,
    clock: Annotated[str | None, _option("Seconds for a game and a move.", "10+0.1")] = None,
    option: Annotated[
        list[str] | None, _option("An option of each engine, or of entrant N.", "[N:]NAME=VALUE")
    ] = None,
    grace: Annotated[float, _option("The overrun that forfeits a game (1).", "SECONDS")] = 1.0,
    timeout: Annotated[float, _option("The wait for an untimed answer (30).", "SECONDS")] = 30.0,
    opening_plies: Annotated[int | None, _option("Opening length (2 for each seat).", "N")] = None,
    openings: Annotated[
        Path | None, _option("Take the openings from stored games.", "FILE")
    ] = None,
    max_plies: Annotated[int, _option("Truncate a game here (1000).", "N")] = 1000,
    seed: Annotated[int | None, _option("Seeds the openings and the agents.", "N")] = None,
    jobs: Annotated[int, _option("Games in play at once (1).", "N")] = 1,
    out: Annotated[Path | None, _option("Save the games, as .ccn or .jsonl.", "FILE")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing --out.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show the UGI traffic.")] = False,
    as_json: Json = False,
) -> None:
    """Play a match, and report score and Elo."""
    import random

    from sternhalma.match import _report as report
    from sternhalma.match._entrants import read_entrants
    from sternhalma.match._referee import Conditions
    from sternhalma.match._schedule import Match, lineup
    from sternhalma.match._standings import Standings

    field = read_entrants(entrants, option or ())
    if not any(each.command for each in field) and {time, depth, nodes, clock} != {None}:
        raise SetupError(
            "--time, --depth, --nodes and --clock are for search and ugi:COMMAND; "
            "an agent carries its own limit, as in search:time=0.1"
        )
    if out and out.exists() and not force:
        raise SetupError(f"{out} exists; --force replaces it")
    seed = random.getrandbits(32) if seed is None else whole_number("--seed", seed, 0, 2**63 - 1)
    max_plies = whole_number("--max-plies", max_plies, 1, MOST_PLIES)
    seat_count, count, book = _openings(
        openings, opening_plies, fen, players, rules, games, max_plies, seed
    )
    seats = lineup(len(field), seat_count)
    limits = _limits(time, depth, nodes, clock, seat_count)
    conditions = Conditions(
        limits, _seconds("--grace", grace, 0), _seconds("--timeout", timeout), max_plies, seed
    )
    jobs = min(whole_number("--jobs", jobs, 1, 256), count)
    log = (lambda line: print(line + "\n", end="", file=sys.stderr)) if verbose else None

    with Match(field, seats, conditions, jobs, log) as contest, progress_bar("match") as progress:
        standings = Standings(contest.names, seats)

        def play() -> Iterator[Game]:
            for played in contest.rounds(book):
                standings.add(played)
                yield from (each.game for each in played)
                if progress:
                    progress(standings.openings, count)

        if out:
            sh.records.write(out, play())
        else:
            for _ in play():
                pass

    interrupted = standings.openings < count
    if as_json:
        print_json({"seed": seed, "interrupted": interrupted} | report.as_json(standings))
    else:
        print("Interrupted.\n" * interrupted + "\n".join(report.as_text(standings, seed)))
    if interrupted:
        raise typer.Exit(130)


def _openings(
    path: Path | None,
    plies: int | None,
    fen: str | None,
    players: int | None,
    rules: str | None,
    games: int | None,
    max_plies: int,
    seed: int,
) -> tuple[int, int, Iterable[Game]]:
    """The number of seats, the number of openings, and the openings."""
    from sternhalma.match._openings import random_openings, read_openings

    if plies is not None:
        whole_number("--opening-plies", plies, 0, 1000)
    if path and fen:
        raise SetupError("--openings brings its own positions, so it cannot go with --fen")
    book: Iterator[Game]
    if path:
        listed = read_openings(path, games_in(path), plies, players, rules)
        seats, plies = len(listed[0].start.colors), max(len(game.history) for game in listed)
        book, default_games = itertools.cycle(listed), seats * len(listed)
    else:
        start = position_from(fen, players, rules)
        seats = len(start.colors)
        plies = 2 * seats if plies is None else plies
        book, default_games = random_openings(start, plies, seed), _DEFAULT_GAMES
    if plies >= max_plies:
        raise SetupError(f"--max-plies {max_plies} leaves no move after an opening of {plies}")
    games = default_games if games is None else whole_number("--games", games, 1, 10_000_000)
    count = -(-games // seats)
    return seats, count, itertools.islice(book, count)


def _limits(
    time: float | None, depth: int | None, nodes: int | None, clock: str | None, seats: int
) -> Go:
    from sternhalma.ugi._protocol import Go

    if sum(limit is not None for limit in (time, depth, nodes, clock)) > 1:
        raise SetupError("UGI has one kind of limit a search: --time, --depth, --nodes or --clock")
    if depth is not None:
        return Go(depth=whole_number("--depth", depth, 1, 1000))
    if nodes is not None:
        return Go(nodes=whole_number("--nodes", nodes, 1, 10**15))
    if clock is None:
        return Go(
            movetime=round(1e3 * _seconds("--time", _DEFAULT_SECONDS if time is None else time))
        )
    if not (parts := _CLOCK.fullmatch(clock.strip())):
        raise SetupError(f"--clock is seconds and an increment, as in 10+0.1, not {shown(clock)}")
    base, increment = (
        _seconds("--clock", float(parts[1])),
        _seconds("--clock", float(parts[2] or 0), 0),
    )
    everyone = range(1, seats + 1)
    return Go(
        times=dict.fromkeys(everyone, round(1e3 * base)),
        increments=dict.fromkeys(everyone, round(1e3 * increment)),
    )


def _seconds(name: str, value: float, least: float = 0.001) -> float:
    if not least <= value <= _MOST_SECONDS:
        raise SetupError(f"{name} must be from {least} to {_MOST_SECONDS:,} seconds, not {value}")
    return value
