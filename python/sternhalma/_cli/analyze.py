"""`analyze`: the engine's best line, depth by depth, or its review of a record."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import sternhalma as sh
from sternhalma._cli.options import (
    Encoding,
    Fen,
    Force,
    GameNumber,
    HouseRules,
    Json,
    Load,
    Moves,
    Players,
)
from sternhalma._cli.output import output, print_json
from sternhalma._cli.review import review_games
from sternhalma._cli.sources import (
    game_from,
    games_in,
    is_rewritten,
    one_game,
    play_moves,
    plies_before,
)
from sternhalma._drawing.diagram import places_text
from sternhalma._drawing.names import path_text
from sternhalma._errors import SetupError
from sternhalma._game import replayed
from sternhalma._native import Position

_ROW = "{:>5}  {:>10}  {:>13}  {:>7}  {}"


def analyze(
    moves: Moves = None,
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    load: Load = None,
    number: GameNumber = None,
    encoding: Encoding = None,
    ply: Annotated[
        int | None, typer.Option(help="Stop --load after this many plies; -1 is the end.")
    ] = None,
    depth: Annotated[int | None, typer.Option(help="Search this many plies deep.")] = None,
    nodes: Annotated[int | None, typer.Option(help="Search this many positions.")] = None,
    time: Annotated[float | None, typer.Option(help="Seconds; 1 if there is no limit.")] = None,
    lines: Annotated[int, typer.Option(help="Show this many of the best moves.")] = 1,
    threads: Annotated[int, typer.Option(help="Search threads.")] = 1,
    hash_mb: Annotated[int, typer.Option(help="Size of the hash table in MiB.")] = 16,
    review: Annotated[
        bool, typer.Option("--review", help="Judge every move of --load; limits are for each.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Review, and save the annotated record.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Find the best move, and show the best line by depth. Or review a whole game."""
    if review or out:
        if not load or moves or fen or players or rules or ply is not None or lines != 1:
            raise SetupError(
                "a review takes its games from --load alone, "
                "without moves, --fen, --players, --rules, --ply or --lines"
            )
        if number and is_rewritten(load, out):
            raise SetupError(f"--game would leave only that game in {out}; name another --out")
        judge = partial(sh.Engine(hash_mb, threads).review, depth=depth, nodes=nodes, time=time)
        with output(out, force):
            games = (
                [one_game(load, number, encoding)] if number else games_in(load, encoding, out=out)
            )
            review_games(games, judge, out, as_json=as_json)
        return
    if ply is not None and not load:
        raise SetupError("--ply goes with --load")
    source = game_from(load, number, encoding, fen, players, rules)
    game = replayed(source, None if ply is None else plies_before(source, ply))
    play_moves(game, moves)
    position = game.position
    if position.winner:
        advice = "; --ply chooses an earlier position" if load else ""
        raise SetupError(f"there is nothing to analyze: {position.winner} has won{advice}")

    engine = sh.Engine(hash_mb, threads)
    found: list[list[sh.SearchResult]] = []

    def note(results: list[sh.SearchResult]) -> None:
        found.append(results)
        if as_json:
            return
        if len(found) == 1:
            print(_ROW.format("depth", "score", "nodes", "seconds", "line"))
        for result in results:
            line = " ".join(map(str, result.pv))
            figures = result.depth, _score_text(result), f"{result.nodes:,}", f"{result.time:.2f}"
            print(_ROW.format(*figures, line), flush=True)

    interrupted = False
    try:
        best = engine.analyze(game, depth, nodes, time, lines=lines, on_depth=note)
    except KeyboardInterrupt:
        if not found:
            raise
        best, interrupted = found[-1], True
    if as_json:
        by_rank = [_as_json(position, each) for each in best]
        by_depth = [_as_json(position, each[0]) for each in found]
        facts = {"fen": position.fen(), "turn": position.turn, **by_rank[0]}
        print_json(facts | {"depths": by_depth, "places": position.places, "lines": by_rank})
    else:
        if places := places_text(position):
            print(places)
        choices = (f"{path_text(position.path(each.move))} ({_score_text(each)})" for each in best)
        print(f"Best for {position.turn}: {', '.join(choices)}")
    if interrupted:
        raise typer.Exit(130)


def _score_text(result: sh.SearchResult) -> str:
    """The mover's lead in moves, or the plies to a proven result."""
    if result.win_in is None:
        return f"{result.score / 100:+.2f}"
    return f"{'win' if result.win_in > 0 else 'loss'} in {abs(result.win_in)}"


def _as_json(position: Position, result: sh.SearchResult) -> dict[str, object]:
    return {
        "move": str(result.move),
        "path": path_text(position.path(result.move)),
        "score": result.score,
        "win_in": result.win_in,
        "depth": result.depth,
        "nodes": result.nodes,
        "seconds": result.time,
        "pv": [str(move) for move in result.pv],
    }
