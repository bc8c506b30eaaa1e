"""`show` and `moves`: commands about one position."""

from pathlib import Path
from typing import Annotated

import typer

from sternhalma._cli.options import Fen, Force, HouseRules, Json, Moves, Players, position_from
from sternhalma._cli.output import print_board, print_json, write_svg
from sternhalma._cli.sources import play_moves
from sternhalma._game import Game
from sternhalma._views import legal_paths, path_text, position_json


def _game_after(
    moves: list[str] | None, fen: str | None, players: int | None, rules: str | None
) -> Game:
    game = Game(start=position_from(fen, players, rules))
    play_moves(game, moves)
    return game


def show(
    moves: Moves = None,
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    svg: Annotated[Path | None, typer.Option(help="Also draw the board in this file.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Show a position and its FEN."""
    game = _game_after(moves, fen, players, rules)
    position = game.position
    if svg:
        write_svg(svg, game.svg(), force)
    if as_json:
        print_json(position_json(position))
    else:
        print_board(position)
        print(position.fen())


def moves(
    moves: Moves = None,
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    as_json: Json = False,
) -> None:
    """List the legal moves, each by its canonical path."""
    position = _game_after(moves, fen, players, rules).position
    paths = [path_text(path) for path in legal_paths(position)]
    if as_json:
        facts = {"fen": position.fen(), "winner": position.winner}
        print_json(facts | {"moves": paths, "places": position.places})
    else:
        for path in paths:
            print(path)
