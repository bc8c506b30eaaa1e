"""`ugi`: the engine, or an agent, behind the Universal Game Interface."""

import contextlib
import sys
from typing import Annotated

import typer

import sternhalma as sh
from sternhalma._cli.options import Fen, HouseRules, Players, position_from


def ugi(
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    agent: Annotated[
        str | None,
        typer.Option(help="Moves instead of the engine: greedy, say, or py:MODULE:NAME."),
    ] = None,
) -> None:
    """Run as a UGI engine.

    It reads commands on standard input. --fen, --players and --rules say what "startpos" means.
    """
    from sternhalma._agents import load_agent

    start, answers = position_from(fen, players, rules), sys.stdout.buffer
    # What an agent prints must not be taken for an answer.
    with contextlib.redirect_stdout(sys.stderr):
        loaded = None if agent is None else load_agent(agent)
        sh.ugi.serve(sys.stdin.buffer, answers, start=start, agent=loaded)
