"""What a runner can set with `setoption`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sternhalma._base import SetupError, shown, whole_number
from sternhalma._native import MOST_HASH_MB, MOST_LEVEL, MOST_PLIES, SEATINGS, Position
from sternhalma.ugi._protocol import integer

_RANGES = {
    "hash": (1, MOST_HASH_MB),
    "threads": (1, 256),
    "level": (0, MOST_LEVEL),
    "max_plies": (0, MOST_PLIES),
}


@dataclass(frozen=True)
class Options:
    """The settings of a session. `start` is what `startpos` means; 0 turns a setting off."""

    start: Position
    hash: int = 16
    threads: int = 1
    level: int = 0
    # Runners never end a game themselves, and the rules let one go on for ever.
    max_plies: int = 1000

    def declarations(self) -> Iterator[str]:
        """The `option` lines that answer `ugi`."""
        for name, (least, most) in _RANGES.items():
            default = getattr(self, name)
            yield f"option name {name} type spin default {default} min {least} max {most}"
        players = len(self.start.colors)
        choices = " ".join(f"var {count}" for count in SEATINGS)
        yield f"option name players type combo default {players} {choices}"
        yield f"option name rules type string default {str(self.start.rules) or 'standard'}"

    def changed(self, name: str, value: str) -> "Options":
        """These settings with one new value."""
        name = name.lower()
        changes: dict[str, Any]
        if name in _RANGES:
            changes = {name: whole_number(name, integer(name, value), *_RANGES[name])}
        elif name == "players":
            changes = {"start": Position.start(integer(name, value), self.start.rules)}
        elif name == "rules":
            rules = Position.start(2, "" if value == "<empty>" else value).rules
            pieces = {color: self.start.pieces(color) for color in self.start.colors}
            changes = {"start": Position.from_pieces(pieces, self.start.turn, rules)}
        else:
            known = ", ".join([*_RANGES, "players", "rules"])
            raise SetupError(f"{shown(name)} is not an option; they are {known}")
        return replace(self, **changes)
