"""No module of the package uses a private name of another.

Ruff's SLF001 would also refuse a module's use of its own classes, and PLC2701 looks only at
imports from other packages.
"""

import ast
import pkgutil
from pathlib import Path

import sternhalma as sh

PACKAGE = Path(sh.__file__).parent
MODULES = {each.name for each in pkgutil.walk_packages(sh.__path__, "sternhalma.")}
# Named tuples and `os` have these for public use.
PUBLIC = {"_asdict", "_exit", "_fields", "_make", "_replace"}


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in PUBLIC


def foreign_names(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store) and is_self(node)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    own |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AnnAssign)}
    for node in attributes:
        if is_private(node.attr) and node.attr not in own and not is_self(node):
            yield ast.unparse(node)
    for node in nodes:
        for each in node.names if isinstance(node, ast.ImportFrom) else ():
            name = f"{node.module}.{each.name}"
            if is_private(each.name) and name not in MODULES and each.asname != each.name:
                yield name


def is_self(attribute):
    return ast.unparse(attribute.value) in ("self", "cls", "super()")


def test_no_module_uses_a_private_name_of_another():
    found = {path.relative_to(PACKAGE): {*foreign_names(path)} for path in PACKAGE.rglob("*.py")}
    assert {str(path): names for path, names in found.items() if names} == {}
