"""Broadhead's columns and kernels, from Python. `broadhead.compute` has pyarrow.compute's functions."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from . import _references

if TYPE_CHECKING:
    from . import compute, selectors
    from . import polars as polars
    from ._api import call, connect, link, sql, stats
    from ._create import array, table
    from ._errors import EngineLost, TypeScriptError
    from ._expressions import Expr, col, count_all, lit
    from ._handles import Column, GroupBy, Table
    from ._namespace import ts
    from ._streams import Stream, concat, read, scan, stream
    from ._vocabulary import and_, concat_str, element, not_, or_, when

__version__ = "0.1.0"

__all__ = [
    "Column",
    "EngineLost",
    "Expr",
    "GroupBy",
    "Stream",
    "Table",
    "TypeScriptError",
    "and_",
    "array",
    "call",
    "col",
    "compute",
    "concat",
    "concat_str",
    "connect",
    "count_all",
    "element",
    "link",
    "lit",
    "not_",
    "or_",
    "read",
    "scan",
    "selectors",
    "sql",
    "stats",
    "stream",
    "table",
    "ts",
    "when",
]


# The modules load on first use, so a %%python cell that touches no Arrow data neither waits for pyarrow nor needs it.
_references.handle_for = lambda link, wire: importlib.import_module("._api", __name__).handle_for(link, wire)


def __getattr__(name: str) -> Any:
    if name in ("compute", "polars", "selectors"):
        return importlib.import_module(f".{name}", __name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module("._api", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
