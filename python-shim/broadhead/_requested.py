"""The `requested_schema` of the Arrow PyCapsule interface."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from ._expressions import col


def _cast_table(table: Any, wanted: pa.DataType) -> Any:
    own = table.schema
    if not pa.types.is_struct(wanted) or wanted.num_fields != len(own):
        raise pa.ArrowInvalid(f"The requested schema is {wanted}, but this table has {len(own)} columns.")
    if [field.name for field in wanted] != own.names or len(set(own.names)) < len(own):
        return table
    casts = [
        col(field.name).cast(field.type).alias(field.name)
        for field in wanted
        if field.type != own.field(field.name).type
    ]
    return table.with_columns(*casts) if casts else table


def as_requested(handle: Any, capsule: object) -> Any:
    """The column or table, cast to the types that a consumer asks for.

    The interface asks only for a best effort, so where there is no such cast the consumer gets the data as it is. A
    value that the cast would change is an error.
    """
    if capsule is None:
        return handle
    wanted = pa.Field._import_from_c_capsule(capsule).type
    try:
        if handle._kind == "table":
            return _cast_table(handle, wanted)
        return handle if handle.type == wanted else handle.cast(wanted)
    except (pa.ArrowNotImplementedError, pa.ArrowTypeError):
        return handle
