"""Every example in a docstring of the package runs, with the names of its module and `sh`."""

import ast
import doctest
import importlib
import inspect
from pathlib import Path

import pytest

import sternhalma as sh
from sternhalma import _native

PACKAGE = Path(sh.__file__).parent


def docstrings():
    """Each docstring, after its module and its owner's name."""
    # From the source, since doctest's finder skips whatever has a public `__module__`.
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                name = getattr(node, "name", "")
                yield module.removesuffix(".__init__"), name, ast.get_docstring(node)
    for name, value in vars(_native).items():
        yield _native.__name__, name, value.__doc__
        for member, each in vars(value).items() if inspect.isclass(value) else ():
            yield _native.__name__, f"{name}.{member}", each.__doc__


EXAMPLES = [
    pytest.param(module, text, id=f"{module}:{name}")
    for module, name, text in docstrings()
    if ">>> " in (text or "")
]


@pytest.mark.parametrize(("module", "text"), EXAMPLES)
def test_example(module, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = vars(importlib.import_module(module)) | {"sh": sh}
    test = doctest.DocTestParser().get_doctest(text, names, module, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0
