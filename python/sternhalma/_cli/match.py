"""`match` and `ugi`: a contest between agents and engines, and our engine's side of one."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

import sternhalma as sh
from sternhalma._cli.options import (
    AtLimitOption,
    Encoding,
    Fen,
    Force,
    HouseRules,
    Json,
    Players,
    naming_flags,
    position_from,
)
from sternhalma._cli.output import print_json, progress_bar
from sternhalma._cli.sources import STREAM, games_in


def _option(text: str, metavar: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=text, metavar=metavar, show_default=False)
    return option


def match(
    context: typer.Context,
    entrants: Annotated[
        list[str],
        typer.Argument(
            help="Two, one for each colour or team, or more for a round robin: "
            "an agent, py:MODULE:NAME, search, ugi:COMMAND."
        ),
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
    opening_plies: Annotated[
        int | None, _option("Opening length (2 for each colour).", "N")
    ] = None,
    openings: Annotated[
        Path | None, _option("Take the openings from stored games.", "FILE")
    ] = None,
    encoding: Encoding = None,
    max_plies: Annotated[
        int, _option("End a game here (1000), by default with a score.", "N")
    ] = 1000,
    at_limit: AtLimitOption = None,
    seed: Annotated[int | None, _option("Seeds the openings and the agents.", "N")] = None,
    sprt: Annotated[
        tuple[float, float] | None,
        _option("Stop once the first entrant's Elo is shown to be one of these.", "ELO0 ELO1"),
    ] = None,
    alpha: Annotated[float | None, _option("The risk of wrongly taking ELO1 (0.05).", "P")] = None,
    beta: Annotated[float | None, _option("The risk of wrongly taking ELO0 (0.05).", "P")] = None,
    jobs: Annotated[
        int | None, _option("Games in play at once (1; every core for fixed searches).", "N")
    ] = None,
    threads: Annotated[int | None, _option("The same as --jobs.", "N")] = None,
    out: Annotated[Path | None, _option("Save the games, as .ccn or .jsonl.", "FILE")] = None,
    force: Force = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the match in --out.")
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show the UGI traffic.")] = False,
    as_json: Json = False,
) -> None:
    """Play a match, and report score and Elo."""
    if encoding is not None and openings is None:
        raise sh.SetupError("--encoding goes with --openings")
    is_read_here = openings == STREAM or encoding is not None
    # The other options go to the library under their own names.
    own = {"fen", "option", "openings", "encoding", "out", "verbose", "as_json"}
    settings = {name: value for name, value in context.params.items() if name not in own}
    flags = settings.keys() - {"entrants", "players", "rules"} | {"openings", "out"}
    with naming_flags(*flags, start="fen", options="option"), progress_bar("match") as bar:
        report = sh.match.run(
            **settings,
            start=None if fen is None else sh.Position.from_fen(fen),
            options=option or (),
            openings=games_in(openings, encoding) if openings and is_read_here else openings,
            out=out,
            log=(lambda line: sys.stderr.write(f"{line}\n")) if verbose else None,
            progress=bar,
            handle_signals=True,
        )
    if as_json:
        print_json(report.as_dict())
    else:
        print(report)
    if report.interrupted:
        raise typer.Exit(130)


def ugi(
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    agent: Annotated[
        str | None,
        typer.Option(help="Moves instead of the engine: greedy, say, or py:MODULE:NAME."),
    ] = None,
    max_plies: Annotated[int, _option("The game is over here (1000); 0 is no limit.", "N")] = 1000,
    at_limit: AtLimitOption = None,
) -> None:
    """Run as a UGI engine.

    It reads commands on standard input. --fen, --players and --rules say what "startpos" means.
    """
    from sternhalma._agents import load_agent

    start, answers = position_from(fen, players, rules), sys.stdout.buffer
    # What an agent prints must not be taken for an answer.
    with contextlib.redirect_stdout(sys.stderr), naming_flags("max_plies"):
        loaded = None if agent is None else load_agent(agent)
        sh.ugi.serve(
            sys.stdin.buffer,
            answers,
            start=start,
            agent=loaded,
            max_plies=max_plies or None,
            at_limit=at_limit or "truncate",
        )
