"""Names for the kinds of argument that the library takes."""

from collections.abc import Callable, Iterable
from typing import Literal, SupportsIndex, TypeAlias

from sternhalma._native import Move, Ply

HoleLike: TypeAlias = SupportsIndex | str
MoveLike: TypeAlias = Move | Ply | str | Iterable[HoleLike]
Progress: TypeAlias = Callable[[int, int], object]
Concession: TypeAlias = Literal["resignation", "forfeit"]
Termination: TypeAlias = Literal["finished", "truncated"] | Concession
