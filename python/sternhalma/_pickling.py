"""Pickles outlive releases, so they name a class by its public module and not by its file.

Setting `__module__` would do that too, but would hide the class's source from `inspect`.
"""

import copyreg
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)

# What pickles of format 1 may name, in modules that are gone: the name, and where it is now.
_MOVED = {
    "sternhalma._simulation": ("simulate", "sternhalma"),
    "sternhalma._svg": ("Svg", "sternhalma._drawing.svg"),
}


def pickled_in(module: str) -> Callable[[_Class], _Class]:
    """Make the pickles of a class's instances look for the class in `module`."""

    def reduce(value: Any) -> tuple[Any, ...]:
        maker, arguments, *state = value.__reduce_ex__(4)
        method = None if maker is type(value) else maker.__name__.replace("newobj", "new")
        arguments = arguments[1:] if method == "__new__" else arguments
        return _unpickle, (module, type(value).__name__, method, *arguments), *state

    def register(cls: _Class) -> _Class:
        copyreg.pickle(cls, reduce)
        return cls

    return register


def _unpickle(module: str, name: str, method: str | None, *arguments: object) -> object:
    """Stored pickles call this as `sternhalma._unpickle`, so that name and its arguments stay."""
    cls = getattr(importlib.import_module(module), name)
    if method == "__new__":
        return cls.__new__(cls, *arguments)
    return (getattr(cls, method) if method else cls)(*arguments)


class _MovedModule(ModuleType):
    def __getattr__(self, name: str) -> object:
        moved, home = _MOVED[self.__name__]
        if name != moved:
            raise AttributeError(name)
        return getattr(importlib.import_module(home), name)


_unpickle.__module__ = "sternhalma"
sys.modules.update({name: _MovedModule(name) for name in _MOVED})
