"""Polars' data types as Arrow's."""

from __future__ import annotations

from typing import Any

import polars as pl
import pyarrow as pa

from ._coverage import Unsupported

# Any of Polars' data types. The translators check its class before they read its parameters.
Dtype = Any

_PLAIN = {
    pl.Null: "null",
    pl.Boolean: "bool",
    pl.Int8: "int8",
    pl.Int16: "int16",
    pl.Int32: "int32",
    pl.Int64: "int64",
    pl.UInt8: "uint8",
    pl.UInt16: "uint16",
    pl.UInt32: "uint32",
    pl.UInt64: "uint64",
    pl.Float32: "float32",
    pl.Float64: "float64",
    pl.String: "string",
    # The engine works on their values, whether or not those are dictionary encoded.
    pl.Categorical: "string",
    pl.Enum: "string",
    pl.Binary: "binary",
    pl.Date: "date32",
    pl.Time: "time64[ns]",
}

TICKS_PER_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}


def is_categorical(dtype: Dtype) -> bool:
    return dtype.base_type() in (pl.Categorical, pl.Enum)


def is_text(dtype: Dtype) -> bool:
    return dtype == pl.String or is_categorical(dtype)


def integer_range(dtype: Dtype) -> range:
    bits = _arrow_type(dtype).bit_width
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if dtype.is_signed_integer() else range(2**bits)


def engine_type(dtype: Dtype) -> Any:
    """The type as the engine is told it: by name, or as pyarrow's if it is nested, since fields can have any names."""
    kind = dtype.base_type()
    if kind in _PLAIN:
        return _PLAIN[kind]
    if kind is pl.Decimal:
        return f"decimal128({dtype.precision}, {dtype.scale})"
    return _arrow_type(dtype) if dtype.is_nested() else str(_arrow_type(dtype))


def _arrow_type(dtype: Dtype) -> pa.DataType:
    kind = dtype.base_type()
    if is_categorical(dtype):
        raise Unsupported("a categorical inside a list or struct")
    if kind in _PLAIN:
        return pa.type_for_alias(_PLAIN[kind])
    if kind is pl.Decimal:
        return pa.decimal128(dtype.precision, dtype.scale)
    if kind is pl.Datetime:
        return pa.timestamp(dtype.time_unit, dtype.time_zone)
    if kind is pl.Duration:
        return pa.duration(dtype.time_unit)
    if kind is pl.List:
        return pa.large_list(_arrow_type(dtype.inner))
    if kind is pl.Array:
        return pa.list_(_arrow_type(dtype.inner), dtype.size)
    if kind is pl.Struct:
        return pa.struct([(field.name, _arrow_type(field.dtype)) for field in dtype.fields])
    raise Unsupported(f"the type {dtype}")
