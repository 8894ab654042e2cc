"""What `broadhead` exports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from . import _link
from ._calls import call_on_handles
from ._create import array as array
from ._create import table as table
from ._errors import EngineLost as EngineLost
from ._errors import TypeScriptError as TypeScriptError
from ._expressions import Expr as Expr
from ._expressions import col as col
from ._expressions import count_all as count_all
from ._expressions import lit as lit
from ._handles import Column as Column
from ._handles import GroupBy as GroupBy
from ._handles import Table as Table
from ._namespace import Namespace
from ._namespace import ts as ts
from ._objects import Function, Handle, Wire
from ._options import keywords_of
from ._registry import snake_case
from ._streams import Stream as Stream
from ._streams import concat as concat
from ._streams import read as read
from ._streams import scan as scan
from ._streams import stream as stream
from ._vocabulary import and_ as and_
from ._vocabulary import concat_str as concat_str
from ._vocabulary import element as element
from ._vocabulary import not_ as not_
from ._vocabulary import or_ as or_
from ._vocabulary import when as when

_CLASSES: dict[str, type[Handle]] = {"column": Column, "table": Table, "Stream": Stream, "function": Function}


def handle_for(link: _link.Link, wire: Wire) -> Any:
    handle = _CLASSES.get(wire["kind"], Handle)(link, wire)
    return Expr({"args": [handle]}) if wire["kind"] == "expr" else handle


def call(name: str, args: Sequence[Any], options: Any = None) -> Any:
    """Calls a compute function by name. The result is a handle, an expression if an argument is one, or a scalar."""
    return call_on_handles(name, list(args), keywords_of(options))


def sql(
    text: str, tables: Mapping[str, Any] | None = None, params: Mapping[str, Any] | Sequence[Any] | None = None
) -> Table:
    """Runs a query in Polars' dialect of SQL, over tables, streams and frames that it knows by these names.

    `params` has the values of `$name` by name, or those of `?` and `$1` in order. They never become part of the text.
    """
    from .polars._sql import run

    return run(text, tables, params)


def stats() -> dict[str, Any]:
    """The engine's totals: launches, waits, compiles, live bytes, and bytes copied, uploaded and downloaded."""
    reply = _link.current().request({"op": "verb", "name": "stats", "args": []})
    return {
        snake_case(name): dict(value["dict"]) if isinstance(value, dict) else value for name, value in reply["dict"]
    }


def link() -> str:
    """How this process reaches its engine: "embedded" or "shared-memory"."""
    return _link.current().name


def connect(pid: int | None = None) -> Namespace:
    """Uses a running Broadhead kernel as the engine, and returns its variables. `pid` chooses among several kernels."""
    return Namespace(_link.use(_link.attach(pid)))
