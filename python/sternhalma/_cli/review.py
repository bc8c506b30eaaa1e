"""`analyze --review`: a verdict on every move of a record, printed or written into it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import sternhalma as sh
from sternhalma._cli.output import print_json, progress_bar
from sternhalma._drawing.names import path_text
from sternhalma._game import Game
from sternhalma._text import counted

_ROW = "{:>4}  {:<6}  {:<7}  {:>6}  {:>5}  {}"
_VERDICT = re.compile(r"(?:^| )\[%lead [-+][0-9.]+\](?: \[%loss [0-9.]+\] \[%best [-\w]+\])?")


def review_games(
    games: Iterable[Game],
    review: Callable[..., list[sh.PlyReview]],
    out: Path | None,
    *,
    as_json: bool,
) -> None:
    """Print each game's review as it is done, and with `out` write the games there."""

    def annotated() -> Iterator[Game]:
        for index, game in enumerate(games):
            with progress_bar("review") as report:
                reviews = review(game, progress=report)
            if as_json:
                print_json({"plies": list(map(_as_json, game.positions, reviews))})
            else:
                _print_table(game, reviews, apart=index > 0)
            _annotate(game, reviews)
            yield game

    if out:
        sh.records.write(out, annotated())
    else:
        for _ in annotated():
            pass


def _annotate(game: Game, reviews: list[sh.PlyReview]) -> None:
    """Put each verdict after the ply's own comment, in place of that of an earlier review."""
    for index, (position, review) in enumerate(zip(game.positions, reviews, strict=False)):
        if position.turn in position.places:
            continue
        verdict = f"[%lead {review.lead / 100:+.2f}]"
        if review.loss:
            best = path_text(position.path(review.best))
            verdict += f" [%loss {review.loss / 100:.2f}] [%best {best}]"
        own = _VERDICT.sub("", review.ply.comment)
        game.annotate(f"{own} {verdict}" if own else verdict, index)


def _print_table(game: Game, reviews: list[sh.PlyReview], *, apart: bool) -> None:
    losses: dict[str, list[int]] = {}
    print("\n" * apart + _ROW.format("ply", "colour", "move", "lead", "loss", "better"))
    for number, (position, review) in enumerate(zip(game.positions, reviews, strict=False), 1):
        if position.turn in position.places:
            continue
        losses.setdefault(position.turn, []).append(review.loss)
        better = (f"{review.loss / 100:.2f}", review.best) if review.loss else ("", "")
        played = number, position.turn, str(review.ply.move), f"{review.lead / 100:+.2f}"
        print(_ROW.format(*played, *better).rstrip())
    for color, own in losses.items():
        print(f"{color} lost {sum(own) / 100:.2f} in {counted(len(own), 'move')}", flush=True)


def _as_json(position: sh.Position, review: sh.PlyReview) -> dict[str, object]:
    return {
        "color": review.ply.color,
        "move": str(review.ply.move),
        "best": str(review.best),
        "best_path": path_text(position.path(review.best)),
        "loss": review.loss,
        "lead": review.lead,
    }
