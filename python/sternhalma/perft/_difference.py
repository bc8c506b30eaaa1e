"""Where two move generators part."""

from dataclasses import dataclass

from sternhalma._drawing.names import path_text
from sternhalma._native import Move, Position
from sternhalma._pickling import pickled_in


@pickled_in("sternhalma.perft")
@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """A position in which another generator is wrong. Its `str` is a report for people."""

    position: Position
    """Where the fault shows."""
    line: tuple[Move, ...]
    """The moves that lead there from the position that was compared."""
    depth: int
    """The depth of the two counts."""
    expected: int
    """Sternhalma's count of `position`."""
    found: int
    """The other program's count, or the one that a suite gives."""
    missing: tuple[Move, ...] = ()
    """Legal moves that the program does not list."""
    extra: tuple[Move, ...] = ()
    """Moves that it lists, and that are not legal."""
    repeated: tuple[Move, ...] = ()
    """Moves that it lists more than once."""
    misplayed: Move | None = None
    """A move below which it counts wrongly, although it is right when given the next position."""

    def __str__(self) -> str:
        position = self.position
        rows = {
            "after": " ".join(map(str, self.line)),
            "fen": position.fen(),
            f"perft {self.depth}": f"{self.found:,}, but should be {self.expected:,}",
            # The path shows which jump was overlooked.
            "missing": " ".join(path_text(position.path(move)) for move in self.missing),
            "extra": " ".join(map(str, self.extra)),
            "repeated": " ".join(map(str, self.repeated)),
            "misplayed": "" if self.misplayed is None else str(self.misplayed),
            "note": self._note(),
        }
        return "\n".join(f"{name + ':':<11}{text}" for name, text in rows.items() if text)

    def _note(self) -> str:
        if self.position.winner:
            return f"{self.position.winner} has won, so there is no move"
        if Move.PASS in self.missing:
            return f"{self.position.turn} has to pass, which counts as one move"
        if Move.PASS in self.extra:
            return "only a colour without a move passes"
        if self.misplayed is not None and self.depth == 1:
            return "at depth 1, every move counts 1"
        if self.misplayed is not None:
            return (
                "the next position is counted correctly from its FEN, so check making and unmaking"
            )
        return "one move may have several chains, but counts once" if self.repeated else ""
