"""Chinese Checkers for 2, 3, 4 and 6 players, with a vectorised Rust move generator."""

import importlib
from typing import TYPE_CHECKING

from sternhalma._errors import (
    IllegalMoveError,
    NotationError,
    RecordError,
    SetupError,
    SternhalmaError,
)
from sternhalma._game import Game
from sternhalma._native import VERSION as _VERSION
from sternhalma._native import Move, Ply, Position, kernel
from sternhalma._values import Color, Rules

__version__: str = _VERSION

__all__ = [
    "Batch",
    "Color",
    "Engine",
    "Game",
    "IllegalMoveError",
    "Move",
    "NotationError",
    "Ply",
    "Position",
    "RecordError",
    "Rules",
    "SearchResult",
    "SetupError",
    "SimulationResult",
    "Step",
    "SternhalmaError",
    "board",
    "encoding",
    "kernel",
    "records",
    "reference",
    "simulate",
]

# These load on first use, which keeps NumPy and the extras out of `import sternhalma`.
_LAZY_MODULES = {"board", "datasets", "encoding", "envs", "records", "reference", "server"}
_LAZY_NAMES: dict[str, str] = {
    "Batch": "_batch",
    "Step": "_batch",
    "Engine": "_engine",
    "SearchResult": "_engine",
    "SimulationResult": "_simulation",
    "simulate": "_simulation",
}

if TYPE_CHECKING:
    from sternhalma import board, encoding, records, reference
    from sternhalma import datasets as datasets
    from sternhalma import envs as envs
    from sternhalma import server as server
    from sternhalma._batch import Batch, Step
    from sternhalma._engine import Engine, SearchResult
    from sternhalma._simulation import SimulationResult, simulate
else:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return importlib.import_module(f"sternhalma.{name}")
        if name in _LAZY_NAMES:
            module = importlib.import_module(f"sternhalma.{_LAZY_NAMES[name]}")
            return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'sternhalma' has no attribute {name!r}")

    def __dir__() -> list[str]:
        # Without the modules that need extras, since `help()` reads every name.
        return sorted(__all__)
