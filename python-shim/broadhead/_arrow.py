"""Arrow data to and from the engine. src/python/crossing.ts is the other side."""

from __future__ import annotations

import sys
from typing import Any

import pyarrow as pa

from . import _devices, _leases, _pandas
from ._capsules import ARRAY, SCHEMA, STREAM, Struct, drain
from ._describe import Copier, describe_schema
from ._link import Link

Wire = dict[str, Any]

_COLUMNS = (pa.Array, pa.ChunkedArray)
_PYARROW_DATA = (*_COLUMNS, pa.Table, pa.RecordBatch)
_PLAIN_TYPES = {
    pa.type_for_alias(name).id: name
    for name in ["bool", "string", "float32", "float64", *(f"{u}int{8 << i}" for u in ("", "u") for i in range(4))]
}


def _is_polars_frame(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("polars"), "DataFrame", ()))


def _is_foreign_tensor(value: object) -> bool:
    """pyarrow knows more about numpy's arrays than DLPack can say: dates, strings, masks and strides."""
    return hasattr(value, "__dlpack__") and not isinstance(value, getattr(sys.modules.get("numpy"), "ndarray", ()))


def _address_of(value: object) -> int | None:
    interface = getattr(value, "__array_interface__", None)
    return interface["data"][0] if interface else None


def _shape_of(value: object) -> str:
    """Structs are a table's batches, unless their producer is known to be a column."""
    return "column" if isinstance(value, _COLUMNS) or type(value).__name__ == "Series" else "either"


class Sender:
    """Sends the Arrow data of one message: by address when embedded, and otherwise described."""

    def __init__(self, link: Link, keep: list[Any]) -> None:
        self._link, self._keep = link, keep
        self._copier = None if link.name == "embedded" else Copier(link)

    def finish(self) -> None:
        if self._copier:
            self._keep.append(self._copier.copy())

    def _structs(self, shape: str, schema: Struct, arrays: list[Struct], on_card: bool = False) -> Wire:
        self._keep += (schema, arrays)
        if self._copier is None:
            addresses = [array.address for array in arrays]
            return {"arrow": shape, "schema": schema.address, "arrays": addresses, "onCard": on_card}
        node = describe_schema(schema)
        nodes = [self._copier.describe(array, node, on_card) for array in arrays]
        return {"arrow": shape, "schema": node, "arrays": nodes}

    def array(self, value: pa.Array, shape: str = "column") -> Wire:
        """`data`, with a short cut for the arrays that small calls mostly get."""
        name = _PLAIN_TYPES.get(value.type.id)
        if name is None or self._copier or not value.is_cpu:
            return self.data(value, shape)
        value.validate()
        array = Struct(self._link, ARRAY)
        value._export_to_c(array.address)
        self._keep.append(array)
        return {"arrow": shape, "schema": name, "arrays": (array.address,)}

    def data(self, value: Any, shape: str | None = None) -> Wire:
        """`shape` is "column", "table" or "scalar". By default the value decides."""
        link = self._link
        if _pandas.is_data(value):
            return self._pandas_data(value, shape)
        on_host = getattr(value, "is_cpu", True) is not False
        if on_host and isinstance(value, _PYARROW_DATA):
            # Only the producer knows its buffers' sizes. This check does not read the rows.
            value.validate()
        elif _is_polars_frame(value) and shape != "column" and value.width > 0:
            # Its own stream would join each column's chunks first.
            return {"columns": [self.data(series, "column") for series in value.get_columns()]}
        shape = shape or _shape_of(value)
        # A producer that is on a device may offer the host's methods too, which would copy.
        if on_host and (isinstance(value, _PYARROW_DATA) or not hasattr(type(value), "__arrow_c_device_array__")):
            # A producer with both methods may hold several chunks, and then refuses to give one array, or copies.
            if hasattr(value, "__arrow_c_stream__") and not isinstance(value, pa.RecordBatch):
                return self._structs(shape, *drain(link, value.__arrow_c_stream__()))
            if hasattr(value, "__arrow_c_array__"):
                schema, array = value.__arrow_c_array__()
                return self._structs(shape, Struct(link, SCHEMA, schema), [Struct(link, ARRAY, array)])
        if hasattr(value, "__arrow_c_device_array__") or _is_foreign_tensor(value):
            take = _devices.take_device_array if hasattr(value, "__arrow_c_device_array__") else _devices.take_tensor
            schema, array, on_card = take(link, value)
            return self._structs(shape, schema, [array], on_card)
        if hasattr(value, "__arrow_c_schema__"):
            return self._structs("type", Struct(link, SCHEMA, value.__arrow_c_schema__()), [])
        array = pa.array(value)
        in_place = pa.types.is_primitive(array.type) and array.buffers()[1].address == _address_of(value)
        return {**self.data(array, shape), "converted": not in_place}

    def _pandas_data(self, value: Any, shape: str | None) -> Wire:
        """pandas assigns in place, so the engine gets a snapshot, which lives until the engine releases its arrays."""
        shared = self._copier is None
        snapshot, copied = _pandas.snapshot(value, shared)
        # pandas gave a Series the stream method only in version 3.
        producer = snapshot if hasattr(type(snapshot), "__arrow_c_stream__") else pa.chunked_array([snapshot])
        schema, arrays = drain(self._link, producer.__arrow_c_stream__())
        if shared:
            arrays = [_leases.also_keeping(self._link, array, snapshot) for array in arrays]
        return {**self._structs(shape or _shape_of(snapshot), schema, arrays), "converted": copied}

    def scalar(self, value: Any) -> Wire:
        scalar = value if isinstance(value, pa.Scalar) else pa.scalar(value, _pandas.nanosecond_type(value))
        return self.array(_row_of(scalar), "scalar")


def _row_of(scalar: pa.Scalar) -> pa.Array:
    if isinstance(scalar.type, pa.BaseExtensionType):
        stored = scalar.value if scalar.is_valid else pa.scalar(None, scalar.type.storage_type)
        return pa.ExtensionArray.from_storage(scalar.type, _row_of(stored))
    try:
        return pa.repeat(scalar, 1)
    except pa.ArrowNotImplementedError:
        return pa.array([scalar], scalar.type)


class Landing:
    """Where a result arrives: as a schema, as a schema and an array, or as a stream."""

    __slots__ = ("array", "form", "link", "schema", "shape", "stream")

    def __init__(self, link: Link) -> None:
        self.link = link
        self.schema, self.array, self.stream = Struct(link, SCHEMA), Struct(link, ARRAY), Struct(link, STREAM)

    def request(self, message: Wire, keep: list[Any]) -> Wire:
        if self.link.name == "embedded":
            message["into"] = (self.schema.address, self.array.address, self.stream.address)
            keep.append(self)
        reply: Wire = self.link.request(message, keep)
        self.form, self.shape = reply.get("form"), reply.get("shape")
        if "schema" in reply:
            _leases.fill(self.link, reply, self.schema, self.array, self.stream)
        return reply

    def to_pyarrow(self) -> Any:
        """A scalar, an array or a record batch; or from a stream, a chunked array or a table."""
        if self.form == "stream" and self.shape == "table":
            return pa.RecordBatchReader._import_from_c(self.stream.address).read_all()
        if self.form == "stream":
            return pa.ChunkedArray._import_from_c_capsule(self.stream.capsule)
        if self.shape == "table":
            return pa.RecordBatch._import_from_c(self.array.address, self.schema.address)
        array = pa.Array._import_from_c(self.array.address, self.schema.address)
        return array[0] if self.shape == "scalar" else array
