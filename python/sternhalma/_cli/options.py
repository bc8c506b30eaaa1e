"""Options that several commands share."""

from typing import Annotated

import typer

from sternhalma._game import start_position
from sternhalma._native import Position

Fen = Annotated[str | None, typer.Option("--fen", metavar="FEN", help="The position.")]
Players = Annotated[
    int | None, typer.Option("--players", help="Start with 2 (the default), 3, 4 or 6 players.")
]
HouseRules = Annotated[
    str | None, typer.Option("--rules", help="House rules, such as anti_block,target_lock.")
]
Threads = Annotated[int | None, typer.Option("--threads", help="Threads; every core by default.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def position_from(fen: str | None, players: int | None, rules: str | None) -> Position:
    """The position that `--fen`, `--players` and `--rules` agree on."""
    return start_position(players, rules, None if fen is None else Position.from_fen(fen))
