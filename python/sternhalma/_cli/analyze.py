"""`analyze` and `solve`: what the engine and the solver make of a position or a game."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import sternhalma as sh
from sternhalma._cli import sources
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
    Threads,
)
from sternhalma._cli.output import output, print_json, progress_bar, timed
from sternhalma._drawing.diagram import places_text, status
from sternhalma._errors import SetupError
from sternhalma._game import Game, replayed
from sternhalma._native import Position
from sternhalma._text import counted
from sternhalma._views import analysis_json, path_text, review_json

_ROW = "{:>5}  {:>10}  {:>13}  {:>7}  {}"
_REVIEW_ROW = "{:>4}  {:<6}  {:<7}  {:>6}  {:>5}  {}"
_VERDICT = re.compile(r"(?:^| )\[%lead [-+][0-9.]+\](?: \[%loss [0-9.]+\] \[%best [-\w]+\])?")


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
        if number and sources.is_rewritten(load, out):
            raise SetupError(f"--game would leave only that game in {out}; name another --out")
        judge = partial(sh.Engine(hash_mb, threads).review, depth=depth, nodes=nodes, time=time)
        with output(out, force):
            if number:
                games: Iterable[Game] = [sources.one_game(load, number, encoding)]
            else:
                games = sources.games_in(load, encoding, out=out)
            reviewed = _reviewed(games, judge, as_json)
            if out:
                sh.records.write(out, reviewed)
            else:
                deque(reviewed, maxlen=0)
        return
    if ply is not None and not load:
        raise SetupError("--ply goes with --load")
    source = sources.game_from(load, number, encoding, fen, players, rules)
    plies = None if ply is None else sources.plies_before(source, ply)
    # A limit that only truncates has no bearing on the best move.
    is_scored = source.at_limit == "score"
    game = replayed(source, plies, source.max_plies if is_scored else None, source.at_limit)
    sources.play_moves(game, moves)
    position = game.position
    if game.is_over:
        ending = status(position) if position.winner else "the game was scored at its ply limit"
        advice = "; --ply chooses an earlier position" if load else ""
        raise SetupError(f"there is nothing to analyze: {ending}{advice}")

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
        # `analyze` ranks all moves, while `search` also picks the last one before scoring.
        if is_scored and lines == 1:
            best = [engine.search(game, depth, nodes, time, on_depth=lambda each: note([each]))]
        else:
            best = engine.analyze(game, depth, nodes, time, lines=lines, on_depth=note)
    except KeyboardInterrupt:
        if not found:
            raise
        best, interrupted = found[-1], True
    if as_json:
        by_rank = [_result_json(position, each) for each in best]
        by_depth = [_result_json(position, each[0]) for each in found]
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


def _result_json(position: Position, result: sh.SearchResult) -> dict[str, object]:
    path = path_text(position.path(result.move))
    return {**analysis_json(position, result), "path": path, "seconds": result.time}


def _reviewed(
    games: Iterable[Game], review: Callable[..., list[sh.PlyReview]], as_json: bool
) -> Iterator[Game]:
    """Print each game's review as it is done, and give the game with its verdicts."""
    for index, game in enumerate(games):
        with progress_bar("review") as report:
            reviews = review(game, progress=report)
        if as_json:
            print_json({"plies": list(map(_review_json, game.positions, reviews))})
        else:
            _print_table(game, reviews, apart=index > 0)
        _annotate(game, reviews)
        yield game


def _annotate(game: Game, reviews: list[sh.PlyReview]) -> None:
    """Put each verdict after the ply's own comment, in place of that of an earlier review."""
    for index, (position, review) in enumerate(zip(game.positions, reviews, strict=False)):
        if position.is_auto_pass:
            continue
        verdict = f"[%lead {review.lead / 100:+.2f}]"
        if review.loss:
            best = path_text(position.path(review.best))
            verdict += f" [%loss {review.loss / 100:.2f}] [%best {best}]"
        own = _VERDICT.sub("", review.ply.comment)
        game.annotate(f"{own} {verdict}" if own else verdict, index)


def _print_table(game: Game, reviews: list[sh.PlyReview], *, apart: bool) -> None:
    losses: dict[str, list[int]] = {}
    print("\n" * apart + _REVIEW_ROW.format("ply", "colour", "move", "lead", "loss", "better"))
    for number, (position, review) in enumerate(zip(game.positions, reviews, strict=False), 1):
        if position.is_auto_pass:
            continue
        losses.setdefault(position.turn, []).append(review.loss)
        better = (f"{review.loss / 100:.2f}", review.best) if review.loss else ("", "")
        played = number, position.turn, str(review.ply.move), f"{review.lead / 100:+.2f}"
        print(_REVIEW_ROW.format(*played, *better).rstrip())
    for color, own in losses.items():
        print(f"{color} lost {sum(own) / 100:.2f} in {counted(len(own), 'move')}", flush=True)


def _review_json(position: sh.Position, review: sh.PlyReview) -> dict[str, object]:
    shared = {key: value for key, value in review_json(position, review).items() if key != "path"}
    return shared | {"best_path": path_text(position.path(review.best))}


def solve(
    rules: Annotated[str, typer.Option(help="A small game, such as anti_block,star37.")],
    threads: Threads = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the solution.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Solve a small two-player game, and count its wins and losses."""
    with output(out, force):
        solution, seconds = timed("solve", sh.solve, rules, threads)
        if out:
            solution.save(out)
    names = "positions", "wins", "losses", "undecided", "longest"
    counts = {name: getattr(solution, name) for name in names}
    start = solution.win_in(sh.Position.start(2, solution.rules))
    if as_json:
        facts = {"rules": str(solution.rules), **counts}
        print_json(facts | {"start_win_in": start, "seconds": seconds})
        return
    print(f"{solution.rules}, with red to move  [{seconds:.2f} s]")
    for name in names[:-1]:
        print(f"{name:<10}{counts[name]:>15,}")
    verdict = f"{'red' if start > 0 else 'blue'} wins in {abs(start)} plies" if start else None
    print(f"From the start, {verdict or 'neither side can force a win'}.")
    print(f"The longest win takes {solution.longest} plies.")
