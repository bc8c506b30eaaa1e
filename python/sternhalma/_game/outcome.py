"""How a game ended."""

from collections.abc import Sequence
from typing import NamedTuple

from sternhalma._base import Color, Concession, Termination


class Outcome(NamedTuple):
    """A game's end. `conceded_by` is `None` also for a concession whose author is not known."""

    termination: Termination
    winner: Color | None = None
    conceded_by: Color | None = None

    def __str__(self) -> str:
        if self.termination == "truncated":
            return "truncated"
        result = f"{self.winner} has won" if self.winner else "ended"
        return result if self.termination == "finished" else f"{result} by {self.termination}"


def conceded(colors: Sequence[Color], color: Color, termination: Concession) -> Outcome:
    """With two players the other wins; with more, nobody does."""
    rivals = [rival for rival in colors if rival != color]
    return Outcome(termination, rivals[0] if len(rivals) == 1 else None, color)
