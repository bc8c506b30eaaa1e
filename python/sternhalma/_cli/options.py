"""Options that several commands share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from sternhalma._arguments import start_position
from sternhalma._errors import SetupError, is_from_user_code
from sternhalma._native import Position
from sternhalma._values import AtLimit

Fen = Annotated[str | None, typer.Option("--fen", metavar="FEN", help="The position.")]
Players = Annotated[
    int | None, typer.Option("--players", help="Start with 2 (the default), 3, 4 or 6 players.")
]
HouseRules = Annotated[
    str | None,
    typer.Option("--rules", help="House rules, board, camp and teams, such as anti_block,star73."),
]
AtLimitOption = Annotated[
    AtLimit | None,
    typer.Option("--at-limit", help="At the ply limit, nobody wins, or the nearest does."),
]
Threads = Annotated[int | None, typer.Option("--threads", help="Threads; every core by default.")]
Moves = Annotated[list[str] | None, typer.Argument(help="Moves to play first, such as c2-e8.")]
Load = Annotated[Path | None, typer.Option("--load", metavar="FILE", help="A saved game.")]
GameNumber = Annotated[
    int | None, typer.Option("--game", min=1, help="Which game of --load; the first by default.")
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The code page of a record, such as gbk."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def position_from(fen: str | None, players: int | None, rules: str | None) -> Position:
    """The position that `--fen`, `--players` and `--rules` agree on."""
    return start_position(players, rules, None if fen is None else Position.from_fen(fen))


@contextmanager
def naming_flags(*arguments: str, **renamed: str) -> Iterator[None]:
    """Make the library's errors name the flags that stand for these Python arguments.

    A message names an argument in backquotes, or by opening with "NAME must".
    """
    flags = {name: "--" + name.replace("_", "-") for name in arguments}
    flags |= {name: f"--{flag}" for name, flag in renamed.items()}
    try:
        yield
    except SetupError as error:
        if is_from_user_code(error):
            raise
        named = re.compile(r"`\w+`|^\w+(?= must )")
        message = named.sub(lambda name: flags.get(name[0].strip("`"), name[0]), str(error))
        raise SetupError(message) from None
