"""Colours, rules, and names for the kinds of argument that the library takes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import total_ordering
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, get_args

from sternhalma._errors import SetupError
from sternhalma._native import Move, Ply, Position, brief, read_layout, read_rules
from sternhalma._pickling import pickled_in

HoleLike: TypeAlias = SupportsIndex | str
MoveLike: TypeAlias = Move | Ply | str | Iterable[HoleLike] | dict[str, Any]
Progress: TypeAlias = Callable[[int, int], object]
Poll: TypeAlias = Callable[[], object]
"""Called often during long work, which it may stop by raising."""
Concession: TypeAlias = Literal["resignation", "forfeit"]
Termination: TypeAlias = Literal["finished", "truncated", "adjudication"] | Concession
AtLimit: TypeAlias = Literal["truncate", "score"]
Teams: TypeAlias = Literal["pairs", "trios"]


@pickled_in("sternhalma")
class Color(StrEnum):
    """The six colours, clockwise from the top corner, which is also their turn order.

    >>> sh.Color("Blue") == "blue"
    True
    """

    RED = "red"
    YELLOW = "yellow"
    GREEN = "green"
    BLUE = "blue"
    PURPLE = "purple"
    ORANGE = "orange"

    @classmethod
    def _missing_(cls, value: object) -> Self:
        for color in cls:
            if isinstance(value, str) and value.strip().lower() == color:
                return color
        raise SetupError(f"{brief(value)} is not a colour; the colours are {', '.join(cls)}")

    def __reduce_ex__(self, _protocol: object) -> tuple[object, ...]:
        return Color, (self.value,)


@pickled_in("sternhalma")
@total_ordering
@dataclass(frozen=True, kw_only=True)
class Rules:
    """The house rules in force, the board, the camp and teams. `Rules()` is the standard game.

    >>> sh.Rules.parse("anti_block,star37")
    Rules(anti_block=True, board='star37')
    """

    anti_block: bool = False
    finish_chains: bool = False
    long_jumps: bool = False
    no_foreign_stops: bool = False
    target_lock: bool = False
    play_on: bool = False
    board: str = "star121"
    """`star121`, `star73`, `star37`, `diamond81`, `diamond49` or `diamond25`."""
    camp: int = None  # type: ignore[assignment]
    """The holes of a home: 1, 3, 6, 10 or 15. If it is left out, it is those of a corner."""
    teams: Teams | None = None
    """`pairs` of opposite colours, or `trios` of every second colour."""

    def __post_init__(self) -> None:
        for name in _HOUSE_RULES:
            value = getattr(self, name)
            if value not in (True, False):
                raise SetupError(f"{name} must be True or False, not {brief(value)}")
            object.__setattr__(self, name, bool(value))
        board, camp = read_layout(self.board, self.camp)
        object.__setattr__(self, "board", board)
        object.__setattr__(self, "camp", camp)
        if self.teams is not None:
            if self.teams not in get_args(Teams):
                raise SetupError(f"teams is 'pairs', 'trios' or None, not {brief(self.teams)}")
            read_rules(str(self))  # It refuses the rules that cannot go with teams.

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read words joined by commas. `""` and `"standard"` mean the standard game."""
        if not isinstance(text, str):
            raise SetupError(f"rules are text such as 'anti_block,target_lock', not {brief(text)}")
        words, board, camp = read_rules(text)
        house_rules = {name: name in words for name in _HOUSE_RULES}
        teams = next((name for name in get_args(Teams) if name in words), None)
        return cls(board=board, camp=camp, teams=teams, **house_rules)

    def _choices(self) -> dict[str, object]:
        """The fields that differ from their defaults."""
        defaults = vars(_STANDARD) | {"camp": read_layout(self.board, None)[1]}
        return {
            name: value for name in defaults if (value := getattr(self, name)) != defaults[name]
        }

    def __lt__(self, other: "Rules") -> bool:
        if not isinstance(other, Rules):
            return NotImplemented
        # `None` has no order, so it counts as empty text.
        own, others = (vars(rules) | {"teams": rules.teams or ""} for rules in (self, other))
        return [*own.values()] < [*others.values()]

    def __str__(self) -> str:
        spellings = {"board": self.board, "camp": f"camp{self.camp}", "teams": str(self.teams)}
        return ",".join(sorted(spellings.get(name, name) for name in self._choices()))

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in self._choices().items())})"

    def __reduce__(self) -> tuple[object, ...]:
        return Rules.parse, (str(self),)


def teams_of(position: Position) -> list[tuple[Color, ...]]:
    """The teams in turn order. Without teams, each colour is one."""
    return list(dict.fromkeys(map(position.team, position.colors)))


_HOUSE_RULES = tuple(field.name for field in fields(Rules) if field.type is bool)
_STANDARD = Rules()
