"""Colours and house rules."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Self

from sternhalma._base.errors import SetupError
from sternhalma._base.pickling import pickled_in
from sternhalma._native import rule_words, shown


@pickled_in("sternhalma")
class Color(StrEnum):
    """The six colours, clockwise from the top corner, which is also their turn order."""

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
        raise SetupError(f"{shown(value)} is not a colour; the colours are {', '.join(cls)}")

    def __reduce_ex__(self, _protocol: object) -> tuple[object, ...]:
        return Color, (self.value,)


@pickled_in("sternhalma")
@dataclass(frozen=True, order=True, kw_only=True)
class Rules:
    """The house rules in force. `Rules()` is the standard game."""

    anti_block: bool = False
    finish_chains: bool = False
    long_jumps: bool = False
    no_foreign_stops: bool = False
    target_lock: bool = False

    def __post_init__(self) -> None:
        for name in _RULE_NAMES:
            value = getattr(self, name)
            if value not in (True, False):
                raise SetupError(f"{name} must be True or False, not {shown(value)}")
            object.__setattr__(self, name, bool(value))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read names joined by commas. `""` and `"standard"` mean no house rule."""
        if not isinstance(text, str):
            raise SetupError(f"rules are text such as 'anti_block,target_lock', not {shown(text)}")
        return cls(**dict.fromkeys(rule_words(text).replace(",", " ").split(), True))

    def __str__(self) -> str:
        return ",".join(name for name in _RULE_NAMES if getattr(self, name))

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}=True' for name in _RULE_NAMES if getattr(self, name))})"

    def __reduce__(self) -> tuple[object, ...]:
        return Rules.parse, (str(self),)


_RULE_NAMES = tuple(field.name for field in fields(Rules))
