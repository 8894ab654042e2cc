"""The package's modules import each other without a circle, at the top of a file or inside a function."""

import ast
import graphlib
import importlib.util
from pathlib import Path

SHIM = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(SHIM).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (SHIM / "broadhead").rglob("*.py")
}


def imports_in(node):
    if isinstance(node, ast.ImportFrom) and node.level:
        yield node
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_in(child)


def imported_by(module):
    path = MODULES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in imports_in(ast.parse(path.read_text())):
        source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in MODULES else source


def test_there_is_no_circle():
    order = list(graphlib.TopologicalSorter({module: set(imported_by(module)) for module in MODULES}).static_order())
    assert order.index("broadhead._link") < order.index("broadhead._handles") < order.index("broadhead._api")
