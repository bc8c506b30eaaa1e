"""What a runner can set with `setoption`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, get_args

from sternhalma._arguments import checked_at_limit
from sternhalma._errors import SetupError
from sternhalma._native import (
    MAX_HASH_MB,
    MAX_LEVEL,
    MAX_PLIES,
    SEATINGS,
    Position,
    brief,
    whole_number,
)
from sternhalma._values import AtLimit, Rules
from sternhalma.ugi._protocol import integer

_RANGES = {
    "hash": (1, MAX_HASH_MB),
    "threads": (1, 256),
    "level": (0, MAX_LEVEL),
    "max_plies": (0, MAX_PLIES),
    "multipv": (1, 1000),
}


@dataclass(frozen=True)
class Options:
    """The settings of a session. 0 turns a setting off.

    `players` and `rules` come in either order, so only `start` checks that they go together.
    """

    players: int
    rules: Rules
    given: Position | None
    """The start that the session was given, until `players` is set."""
    hash: int = 16
    threads: int = 1
    level: int = 0
    # Runners never end a game themselves, and the rules let one go on for ever.
    max_plies: int = 1000
    at_limit: AtLimit = "truncate"
    multipv: int = 1

    def __post_init__(self) -> None:
        checked_at_limit(self.at_limit, self.max_plies or None)

    def start(self) -> Position:
        """What `startpos` means. The given start holds for its own board and camp."""
        given, rules = self.given, self.rules
        if given is None or (given.rules.board, given.rules.camp) != (rules.board, rules.camp):
            return Position.start(self.players, rules)
        pieces = {color: given.pieces(color) for color in given.colors}
        places = given.places if given.rules.play_on and rules.play_on else ()
        return Position.from_pieces(pieces, given.turn, rules, places=places)

    def declarations(self) -> Iterator[str]:
        """The `option` lines that answer `ugi`."""
        for name, (least, most) in _RANGES.items():
            default = getattr(self, name)
            # Front ends that come from chess look for this spelling.
            spelt = "MultiPV" if name == "multipv" else name
            yield f"option name {spelt} type spin default {default} min {least} max {most}"
        choices = " ".join(f"var {count}" for count in SEATINGS)
        yield f"option name players type combo default {self.players} {choices}"
        yield f"option name rules type string default {str(self.rules) or 'standard'}"
        choices = " ".join(f"var {each}" for each in get_args(AtLimit))
        yield f"option name at_limit type combo default {self.at_limit} {choices}"

    def changed(self, name: str, value: str) -> "Options":
        """These settings with one new value."""
        name = name.lower()
        changes: dict[str, Any]
        if name in _RANGES:
            changes = {name: whole_number(name, integer(name, value), *_RANGES[name])}
        elif name == "players":
            changes = {"players": len(Position.start(integer(name, value)).colors), "given": None}
        elif name == "rules":
            changes = {"rules": Rules.parse("" if value == "<empty>" else value)}
        elif name == "at_limit":
            changes = {"at_limit": value.lower()}
        else:
            known = ", ".join([*_RANGES, "players", "rules", "at_limit"])
            raise SetupError(f"{brief(name)} is not an option; they are {known}")
        return replace(self, **changes)
