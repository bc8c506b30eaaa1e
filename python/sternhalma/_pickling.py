"""Pickles outlive releases, so they name things by their public module and not by their file."""

import copyreg
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

_Public = TypeVar("_Public", bound=Callable[..., Any])

# What stored pickles may name in modules that are gone: by the module that has it now, each old
# module with its names. A package of such modules needs a line too.
_MOVED = {
    "sternhalma": {
        "_base": "",
        "_base.errors": "IllegalMoveError NotationError RecordError SetupError SternhalmaError",
        "_base.extras": "MissingExtraError",
        "_base.values": "Color Rules",
        "_compute": "",
        "_compute.batch": "Batch Step",
        "_compute.engine": "Engine SearchResult",
        "_compute.review": "PlyReview",
        "_compute.simulation": "SimulationResult simulate",
        "_compute.solver": "Solution solve",
        "_compute.summary": "summarize",
        "_compute.tree_search": "TreeAgent TreeResult TreeSearch",
        "_extras": "MissingExtraError",
        "_game.game": "Game",
        "_simulation": "simulate",
        "_svg": "Svg",
    },
    "sternhalma.datasets": {"datasets._manifest": "DatasetError"},
    "sternhalma.envs._pickles": {
        "envs._episode": "Episode",
        "envs._learner": "Learner",
        "envs._learner_batch": "LearnerBatch",
    },
    "sternhalma.match": {"match._sprt": "Sprt"},
    "sternhalma.perft": {
        "perft._comparison": "Check compare run_suite",
        "perft._difference": "Difference",
    },
    "sternhalma.server": {"server._host": "Access StoredGame"},
    "sternhalma.widget": {"widget._board": "Board"},
}


def pickled_in(module: str) -> Callable[[_Public], _Public]:
    """Make pickles look in `module` for a function, an error or the class of an instance.

    A function or an error gets `module` as its `__module__`, which a traceback shows too. Other
    classes keep theirs, since `inspect` finds the source of a class by it.
    """

    def reduce(value: Any) -> tuple[Any, ...]:
        maker, arguments, *state = value.__reduce_ex__(4)
        method = None if maker is type(value) else maker.__name__.replace("newobj", "new")
        arguments = arguments[1:] if method == "__new__" else arguments
        return _unpickle, (module, type(value).__name__, method, *arguments), *state

    def register(public: _Public) -> _Public:
        if isinstance(public, type) and not issubclass(public, BaseException):
            copyreg.pickle(public, reduce)
        else:
            public.__module__ = module
        return public

    return register


def pickle_exports_in(module: str) -> None:
    """Apply `pickled_in(module)` to the classes and functions of that module's `__all__`."""
    names = vars(sys.modules[module])
    for public in filter(callable, map(names.get, names["__all__"])):
        pickled_in(module)(public)


@pickled_in("sternhalma")
def _unpickle(module: str, name: str, method: str | None, *arguments: object) -> object:
    """Stored pickles call this as `sternhalma._unpickle`, so that name and its arguments stay."""
    cls = getattr(importlib.import_module(module), name)
    if method == "__new__":
        return cls.__new__(cls, *arguments)
    return (getattr(cls, method) if method else cls)(*arguments)


def _forward(old: str, names: list[str], home: str) -> None:
    def look_up(name: str) -> object:
        if name not in names:
            raise AttributeError(name)
        return getattr(importlib.import_module(home), name)

    sys.modules[old] = module = ModuleType(old)
    vars(module)["__getattr__"] = look_up


for _home, _modules in _MOVED.items():
    for _old, _names in _modules.items():
        _forward(f"sternhalma.{_old}", _names.split(), _home)
