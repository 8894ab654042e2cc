"""What `broadhead` exports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, cast

import pyarrow as pa

from . import _engine, _link
from ._calls import call_on_handles
from ._errors import EngineLost as EngineLost
from ._errors import TypeScriptError as TypeScriptError
from ._expressions import Expr as Expr
from ._expressions import col as col
from ._expressions import count_all as count_all
from ._expressions import lit as lit
from ._handles import Column as Column
from ._handles import GroupBy as GroupBy
from ._handles import Table as Table
from ._handles import adopt
from ._namespace import Namespace
from ._namespace import ts as ts
from ._options import keywords_of
from ._registry import snake_case
from ._streams import Stream as Stream
from ._streams import concat as concat
from ._streams import read as read
from ._streams import scan as scan
from ._streams import stream as stream
from ._types import as_pyarrow_type
from ._values import is_array_like
from ._vocabulary import and_ as and_
from ._vocabulary import concat_str as concat_str
from ._vocabulary import not_ as not_
from ._vocabulary import or_ as or_
from ._vocabulary import when as when


def array(values: Any, type: Any = None) -> Column:
    """A column from any producer of Arrow data, a numpy array or a list. Arrow data is used where it lies."""
    wanted = as_pyarrow_type(type)
    if wanted is None:
        return cast(Column, adopt("array", values))
    if not is_array_like(values):
        return cast(Column, adopt("array", pa.array(values, wanted), converted=True))
    column = array(values)
    if column.type == wanted:
        return column
    return cast(Column, column.cast(wanted))


def table(source: Any) -> Table:
    """A table from any producer of record batches, a dict of columns or a list of rows."""
    if isinstance(source, Mapping):
        # Pairs in a JavaScript object would put the names that look like numbers first.
        columns = [values if is_array_like(values) else array(values) for values in source.values()]
        made: Table = adopt("table", dict(zip(map(str, source), columns, strict=True)))
        if made.column_names == list(map(str, source)):
            return made
        return cast(Table, made.select(*map(str, source)))
    if rows := isinstance(source, list):
        source = pa.RecordBatch.from_struct_array(pa.array(source)) if source else pa.table({})
    if not is_array_like(source):
        raise pa.ArrowTypeError(
            f"A table is made from Arrow data, a dict of columns or a list of rows, not {type(source).__name__}."
        )
    return cast(Table, adopt("table", source.to_arrow() if isinstance(source, Column) else source, converted=rows))


def call(name: str, args: Sequence[Any], options: Any = None) -> Any:
    """Calls a compute function by name. The result is a handle, an expression if an argument is one, or a scalar."""
    return call_on_handles(name, list(args), keywords_of(options))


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
    return Namespace(_link.use(_engine.attach(pid)))
