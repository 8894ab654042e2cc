"""Columns and tables from Python's data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

import pyarrow as pa

from ._handles import Column, Table, adopt
from ._types import as_pyarrow_type
from ._values import is_array_like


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
    return column.cast(wanted)


def table(source: Any) -> Table:
    """A table from any producer of record batches, a dict of columns or a list of rows."""
    if isinstance(source, Mapping):
        # Pairs in a JavaScript object would put the names that look like numbers first.
        columns = [values if is_array_like(values) else array(values) for values in source.values()]
        made: Table = adopt("table", dict(zip(map(str, source), columns, strict=True)))
        if made.column_names == list(map(str, source)):
            return made
        return made.select(*map(str, source))
    if rows := isinstance(source, list):
        source = pa.RecordBatch.from_struct_array(pa.array(source)) if source else pa.table({})
    if not is_array_like(source):
        raise pa.ArrowTypeError(
            f"A table is made from Arrow data, a dict of columns or a list of rows, not {type(source).__name__}."
        )
    return cast(Table, adopt("table", source.to_arrow() if isinstance(source, Column) else source, converted=rows))
