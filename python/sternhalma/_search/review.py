"""What each ply of a game cost, against the engine's choice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sternhalma._native import Move, Ply, Position
from sternhalma._pickling import pickled_in

if TYPE_CHECKING:
    from sternhalma._search.engine import SearchResult

DEFAULT_NODES = 200_000


@pickled_in("sternhalma")
@dataclass(frozen=True, slots=True)
class PlyReview:
    """The engine's opinion of one ply. Scores are in hundredths of a move."""

    ply: Ply
    """What was played."""
    best: Move
    """The engine's choice, or the move that was played if that is as good."""
    loss: int
    """How much better `best` is. It is never negative."""
    lead: int
    """The mover's lead over the best rival, given the move that was played."""


def review_ply(
    search: "Callable[..., SearchResult]",
    position: Position,
    ply: Ply,
    limits: tuple[int | None, int | None, float | None],
) -> PlyReview:
    """Compares two searches of `position` to one depth: of every move, and of `ply` alone.

    A search of the position after `ply` would not do. It is another colour's, may be of another
    kind, and has its horizon elsewhere.
    """
    # A result can hold part of an unfinished iteration, which has no depth to compare at.
    finished: list[SearchResult] = []
    search(position, *limits, on_depth=finished.append)
    best = finished[-1]
    if best.move == ply.move:
        return PlyReview(ply, best.move, 0, best.score)
    played = search(position, best.depth, moves=[ply.move])
    if played.score >= best.score:
        return PlyReview(ply, ply.move, 0, played.score)
    return PlyReview(ply, best.move, best.score - played.score, played.score)
