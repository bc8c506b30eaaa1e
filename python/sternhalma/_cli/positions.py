"""`show`, `moves` and `perft`: commands about one position."""

import time
from pathlib import Path
from typing import Annotated

import typer

from sternhalma._cli.options import Fen, HouseRules, Json, Moves, Players, Threads, position_from
from sternhalma._cli.output import print_board, print_json, progress_bar, write_svg
from sternhalma._cli.sources import play_moves
from sternhalma._draw.names import legal_paths, path_text, pieces_by_name
from sternhalma._game import Game
from sternhalma._native import kernel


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
    as_json: Json = False,
) -> None:
    """Show a position and its FEN."""
    game = _game_after(moves, fen, players, rules)
    position = game.position
    if svg:
        write_svg(svg, game.svg())
    if as_json:
        facts = {"fen": position.fen(), "turn": position.turn, "winner": position.winner}
        print_json(facts | {"pieces": pieces_by_name(position), "places": position.places})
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


def perft(
    depth: Annotated[int, typer.Argument(help="The length of the sequences.")],
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    divide: Annotated[bool, typer.Option("--divide", help="Split by the first move.")] = False,
    threads: Threads = None,
    hash_mb: Annotated[int, typer.Option(help="Size of the hash table in MiB; 0 is none.")] = 0,
    as_json: Json = False,
) -> None:
    """Count the sequences of DEPTH moves."""
    position = position_from(fen, players, rules)
    with progress_bar(f"perft {depth}") as report:
        started = time.perf_counter()
        if divide:
            split = position.divide(depth, threads, hash_mb, progress=report)
            leaves = sum(split.values())
        else:
            split, leaves = {}, position.perft(depth, threads, hash_mb, progress=report)
        seconds = time.perf_counter() - started
    by_move = {str(move): count for move, count in split.items()}
    if as_json:
        facts = {"fen": position.fen(), "depth": depth, "leaves": leaves, "seconds": seconds}
        settings = {"kernel": kernel(), "hash_mb": hash_mb}
        print_json(facts | settings | ({"divide": by_move} if divide else {}))
        return
    for move, count in by_move.items():
        print(f"{move}: {count}")
    # A hash table skips most of the tree, so its rate says nothing about the generator.
    pace = f"{hash_mb} MiB hash table" if hash_mb else f"{leaves / seconds / 1e6:,.0f}M leaves/s"
    print(f"perft({depth}) = {leaves:,}  [{seconds:.2f} s, {pace}, {kernel()} kernel]")
