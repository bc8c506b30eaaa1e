"""Chinese Checkers for 2, 3, 4 and 6 players, with a vectorised Rust move generator.

The examples in docstrings assume `import sternhalma as sh`.
"""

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
from sternhalma._pickling import _unpickle as _unpickle
from sternhalma._pickling import pickled_in as _pickled_in
from sternhalma._values import Color, Rules

__version__: str = _VERSION
_pickled_in(__name__)(kernel)

__all__ = [
    "Batch",
    "Color",
    "Engine",
    "Game",
    "IllegalMoveError",
    "Move",
    "Network",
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
    "Batch": "_batch",
    "Step": "_batch",
    "Network": "_network",
    "Engine": "_search.engine",
    "SearchResult": "_search.engine",
    "PlyReview": "_search.engine",
    "SimulationResult": "_playouts.simulation",
    "simulate": "_playouts.simulation",
    "Solution": "_search.solver",
    "solve": "_search.solver",
    "summarize": "_playouts.summary",
    "TreeAgent": "_search.tree_search",
    "TreeResult": "_search.tree_search",
    "TreeSearch": "_search.tree_search",
    # Only pickles use these three.
    "MissingExtraError": "_errors",
    "NetworkAgent": "_agents",
    "Svg": "_drawing.svg",
}

if TYPE_CHECKING:
    from sternhalma import board, encoding, match, perft, records, reference, ugi
    from sternhalma import datasets as datasets
    from sternhalma import envs as envs
    from sternhalma import server as server
    from sternhalma import widget as widget
    from sternhalma._batch import Batch, Step
    from sternhalma._network import Network
    from sternhalma._playouts.simulation import SimulationResult, simulate
    from sternhalma._playouts.summary import summarize
    from sternhalma._search.engine import Engine, PlyReview, SearchResult
    from sternhalma._search.solver import Solution, solve
    from sternhalma._search.tree_search import TreeAgent, TreeResult, TreeSearch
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
