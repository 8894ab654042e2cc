"""What stands between a handle's square brackets, when it chooses rows."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from ._expressions import Expr
from ._objects import Handle
from ._values import is_array_like


def chooses_rows(index: object) -> bool:
    return isinstance(index, slice | list | range | Expr) or is_array_like(index)


def rows_of(handle: Any, index: Any) -> Any:
    """The rows of a column or table in a slice, under a mask, or at some positions."""
    if isinstance(index, Expr):
        return handle.filter(index)
    if isinstance(index, slice):
        index = range(len(handle))[index]
        if index.step == 1:
            return handle.slice(index.start, len(index))
    if isinstance(index, list | range):
        index = pa.array(index, None if index else pa.int64())
    elif not isinstance(index, Handle | pa.Array):
        index = pa.chunked_array(index) if hasattr(index, "__arrow_c_stream__") else pa.array(index)
    if pa.types.is_boolean(index.type):
        return handle.filter(index)
    if not pa.types.is_integer(index.type):
        raise pa.ArrowTypeError(f"Rows are chosen by booleans or by integers, not by values of type {index.type}.")
    return handle.take(index)
