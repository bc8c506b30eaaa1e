"""Chinese Checkers for 2, 3, 4 and 6 players, with a vectorised Rust move generator."""

import importlib
from typing import TYPE_CHECKING

from sternhalma._base import (
    Color,
    IllegalMoveError,
    NotationError,
    RecordError,
    Rules,
    SetupError,
    SternhalmaError,
)
from sternhalma._base.pickling import _unpickle as _unpickle
from sternhalma._draw import attach_to_position as _attach_drawing
from sternhalma._game import Game
from sternhalma._native import VERSION as _VERSION
from sternhalma._native import Move, Ply, Position, kernel

__version__: str = _VERSION
_attach_drawing()

__all__ = [
    "Batch",
    "Color",
    "Engine",
    "Game",
    "IllegalMoveError",
    "Move",
    "NotationError",
    "Ply",
    "PlyReview",
    "Position",
    "RecordError",
    "Rules",
    "SearchResult",
    "SetupError",
    "SimulationResult",
    "Solution",
    "Step",
    "SternhalmaError",
    "TreeAgent",
    "TreeResult",
    "TreeSearch",
    "board",
    "encoding",
    "kernel",
    "match",
    "perft",
    "records",
    "reference",
    "simulate",
    "solve",
    "summarize",
    "ugi",
]

# These load on first use, which keeps NumPy and the extras out of `import sternhalma`.
_EXTRAS = {"datasets", "envs", "server", "widget"}
_LAZY_MODULES = {"board", "encoding", "match", "perft", "records", "reference", "ugi", *_EXTRAS}
_LAZY_NAMES: dict[str, str] = {
    "Batch": "batch",
    "Step": "batch",
    "Engine": "engine",
    "SearchResult": "engine",
    "PlyReview": "review",
    "SimulationResult": "simulation",
    "simulate": "simulation",
    "Solution": "solver",
    "solve": "solver",
    "summarize": "summary",
    "TreeAgent": "tree_search",
    "TreeResult": "tree_search",
    "TreeSearch": "tree_search",
}

if TYPE_CHECKING:
    from sternhalma import board, encoding, match, perft, records, reference, ugi
    from sternhalma import datasets as datasets
    from sternhalma import envs as envs
    from sternhalma import server as server
    from sternhalma import widget as widget
    from sternhalma._compute.batch import Batch, Step
    from sternhalma._compute.engine import Engine, SearchResult
    from sternhalma._compute.review import PlyReview
    from sternhalma._compute.simulation import SimulationResult, simulate
    from sternhalma._compute.solver import Solution, solve
    from sternhalma._compute.summary import summarize
    from sternhalma._compute.tree_search import TreeAgent, TreeResult, TreeSearch
else:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return importlib.import_module(f"sternhalma.{name}")
        if name in _LAZY_NAMES:
            module = importlib.import_module(f"sternhalma._compute.{_LAZY_NAMES[name]}")
            return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'sternhalma' has no attribute {name!r}")

    def __dir__() -> list[str]:
        # Without the modules that need extras, since `help()` reads every name.
        return sorted(__all__)
