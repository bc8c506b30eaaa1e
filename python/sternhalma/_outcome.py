"""How a game ended."""

from typing import NamedTuple

from sternhalma._values import Color, Termination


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
