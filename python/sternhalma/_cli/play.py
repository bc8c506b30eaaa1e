"""`play`: a game in the terminal."""

import contextlib
import importlib
import sys
from pathlib import Path
from typing import Annotated

import typer

import sternhalma as sh
from sternhalma._arguments import as_rules
from sternhalma._cli.options import (
    AtLimitOption,
    Encoding,
    Fen,
    Force,
    GameNumber,
    HouseRules,
    Load,
    Players,
)
from sternhalma._cli.output import output
from sternhalma._cli.sources import game_from, is_rewritten
from sternhalma._errors import SetupError
from sternhalma._game import Game, concede_as_recorded, replayed
from sternhalma._values import AtLimit

_COMPUTERS_PLY_LIMIT = 1000


def play(
    seats: Annotated[
        list[str] | None,
        typer.Argument(
            help="Each colour or each team, in turn order: human, human:NAME, a level, or an "
            "agent such as greedy or py:MODULE:NAME."
        ),
    ] = None,
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    level: Annotated[int | None, typer.Option(help="The computers' level, 1 to 5 (3).")] = None,
    load: Load = None,
    number: GameNumber = None,
    encoding: Encoding = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save here after every move.")
    ] = None,
    force: Force = False,
    max_plies: Annotated[int | None, typer.Option(help="End the game here.")] = None,
    at_limit: AtLimitOption = None,
    seed: Annotated[int | None, typer.Option(help="Makes the computers repeatable.")] = None,
) -> None:
    """Play in the terminal.

    Without SEATS, you move first and the computer plays the other colours.
    """
    from sternhalma._cli.seats import players_for, take_seats
    from sternhalma._cli.terminal import TerminalGame
    from sternhalma.records._checks import check_recordable

    if seats and players is None and fen is None and load is None and len(seats) > 1:
        players = players_for(len(seats), as_rules(rules))
    game = game_from(load, number, encoding, fen, players, rules, out)
    seated = take_seats(game, seats or (), level)
    game = _limited(game, max_plies, at_limit, all(seat.agent for seat in seated.values()))
    goes_on = is_rewritten(load, out)
    if goes_on and load and sum(1 for _ in sh.records.read(load, encoding=encoding)) > 1:
        raise SetupError(f"{out} exists, and would lose its other games; name another --out")
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            importlib.import_module("readline")  # Gives `input` editing and history.
    with output(out, force or goes_on):
        if out and max_plies:
            check_recordable(max_plies)
        TerminalGame(game, seated, seed, out).run()


def _limited(
    game: Game, max_plies: int | None, at_limit: AtLimit | None, only_computers: bool
) -> Game:
    """The game with the limit that the options give. What they leave out stays as it is."""
    played = len(game.history)
    if max_plies is not None and max_plies <= played:
        raise SetupError(f"--max-plies must be more than the {played} plies played so far")
    max_plies, at_limit = max_plies or game.max_plies, at_limit or game.at_limit
    if max_plies is None and only_computers and not game.is_over:
        max_plies = played + _COMPUTERS_PLY_LIMIT
    if max_plies is None and at_limit == "score":
        raise SetupError("--at-limit score needs a ply limit; give --max-plies")
    if (max_plies, at_limit) == (game.max_plies, game.at_limit):
        return game
    limited = replayed(game, max_plies=max_plies, at_limit=at_limit)
    if game.termination == "resignation" or game.termination == "forfeit":
        concede_as_recorded(limited, game.termination, game.winner, game.conceded_by)
    return limited
