"""Starting a command from a saved game."""

from pathlib import Path
from typing import Annotated

import typer

from sternhalma._base import SetupError
from sternhalma._cli.options import position_from
from sternhalma._cli.sources import one_game
from sternhalma._game import Game, start_position

Load = Annotated[Path | None, typer.Option("--load", metavar="FILE", help="A saved game.")]
GameNumber = Annotated[
    int | None, typer.Option("--game", min=1, help="Which game of --load; the first by default.")
]


def game_from(
    load: Path | None, number: int | None, fen: str | None, players: int | None, rules: str | None
) -> Game:
    """The game that `--load` and `--game` name, or else a new one."""
    if load is None:
        if number is not None:
            raise SetupError("--game goes with --load")
        return Game(start=position_from(fen, players, rules))
    if fen is not None:
        raise SetupError("--load brings its own position, so it cannot go with --fen")
    game = one_game(load, number or 1)
    start_position(players, rules, game.start)
    return game
