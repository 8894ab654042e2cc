"""Handles on the engine's columns and tables."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import pyarrow as pa

from . import _calls, _devices, _files, _pandas_metadata, _user_functions, _values
from ._arrow import Landing
from ._errors import warn
from ._expressions import Expr, NeedsTable, call_expression, col, method_arguments, verb_arguments
from ._frames import Frame
from ._indexing import chooses_rows, rows_of
from ._link import Link
from ._members import ColumnMembers, TableMembers
from ._numpy import call_with_arrays
from ._objects import Handle, Wire, link_of
from ._operators import Operators
from ._options import keywords_of, with_options
from ._registry import member_name, methods
from ._requested import as_requested
from ._scalars import comparable

if TYPE_CHECKING:
    import polars as pl


class Data(Handle):
    """What columns and tables share."""

    _op = "verb"

    def _encode_for_engine(self, encoder: _values.Encoder) -> Any:
        if self._link is encoder.link:
            return super()._encode_for_engine(encoder)
        return encoder.arrow.data(self.to_arrow(), self._kind)

    def _export(self, form: str) -> Landing:
        landing = Landing(self._link)
        landing.request({"op": "export", "ref": self._reference.id, "form": form}, [])
        return landing

    def _is_one_array(self) -> bool:
        return bool(self._link.request({"op": "batches", "ref": self._reference.id}) <= 1)

    def __arrow_c_schema__(self) -> object:
        return self._true_schema(self._export("schema").schema.capsule)

    def _true_schema(self, capsule: object) -> object:
        """The schema that consumers get, for one that the engine has exported."""
        return capsule

    def _c_stream(self) -> object:
        return self._export("stream").stream.capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return as_requested(self, requested_schema)._c_stream()

    def _c_array(self, requested_schema: object = None) -> tuple[object, object]:
        source = as_requested(self, requested_schema)
        landing = source._export("array")
        return source._true_schema(landing.schema.capsule), landing.array.capsule

    @property
    def __arrow_c_array__(self) -> Callable[..., tuple[object, object]]:
        # Consumers prefer this method to the stream, so offering it for several chunks would make them all copy.
        if not self._is_one_array():
            raise AttributeError("__arrow_c_array__")
        return self._c_array

    def __arrow_c_device_array__(self, requested_schema: object = None, **keywords: object) -> tuple[object, object]:
        """One array, on the device that holds the data."""
        if unknown := [name for name, value in keywords.items() if value is not None]:
            raise NotImplementedError(f"__arrow_c_device_array__ does not take {', '.join(unknown)}.")
        source = as_requested(self, requested_schema)
        schema, array = _devices.give_device_array(source._link, source._reference.id)
        return source._true_schema(schema), array

    def to_arrow(self) -> Any:
        """The same memory as pyarrow's ChunkedArray or Table."""
        return self._export("stream").to_pyarrow()

    def to_pylist(self) -> list[Any]:
        """The rows as Python values."""
        return list(self.to_arrow().to_pylist())

    to_array = to_pylist

    def to_pandas(self, **options: Any) -> Any:
        """A pandas DataFrame or Series. The options are those of pyarrow's `to_pandas`."""
        return self.to_arrow().to_pandas(**options)

    def dispose(self) -> None:
        """Frees its memory now, unless something else shares it. Without this, dropping the handle does."""
        if not self._reference.link.channel.lost:
            self._ask("dispose", [])

    def _repr_html_(self) -> str | None:
        return self._repr_mimebundle_().get("text/html")

    def __reduce__(self) -> tuple[Any, ...]:
        # pyarrow's own pickle of a slice would hold its whole buffers.
        table = self.to_arrow() if isinstance(self, Table) else pa.table([self.to_arrow()], pa.schema([pa.field(self)]))
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return unpickle, (1, self._kind, sink.getvalue())


def unpickle(version: int, kind: str, stream: pa.Buffer) -> Data:
    if version != 1:
        raise ValueError("This handle was pickled by a later release of Broadhead.")
    table: Table = adopt("table", pa.ipc.open_stream(stream).read_all())
    return table if kind == "table" else table.column(0)


class Column(Operators, Data, ColumnMembers):
    """An immutable column of Arrow data. Every compute function is a method of it."""

    def __init__(self, link: Link, wire: Wire) -> None:
        super().__init__(link, wire)
        self._length: int | None = wire["length"]
        self._chunks: int = wire["chunks"]

    @property
    def length(self) -> int:
        """The number of rows. After a filter on a GPU, asking for it waits."""
        if self._length is None:
            self._length = int(self._ask("length"))
        return self._length

    @property
    def shape(self) -> tuple[int]:
        """The number of rows, as a tuple of one."""
        return (self.length,)

    @functools.cached_property
    def type(self) -> pa.DataType:
        """Its type, as pyarrow's."""
        return pa.field(self).type

    def _is_one_array(self) -> bool:
        return self._chunks <= 1

    def _operate(self, function: str, *args: Any) -> Any:
        result = _calls.call_on_handles(function, list(args), {})
        if function == "divide" and isinstance(result, Column) and pa.types.is_integer(result.type):
            warn("Dividing integers drops the fraction, so 90 by 60 gives 1. Use truediv to keep it, or // to floor.")
        return result

    def map_elements(self, function: Callable[[Any], Any], return_dtype: Any, skip_nulls: bool = True) -> Any:
        """Calls your function on each value, which is far slower than any built-in method."""
        return adopt("array", _user_functions.map_elements(self, function, return_dtype, skip_nulls))

    def map_batches(self, function: Callable[[Any], Any], return_dtype: Any, is_elementwise: bool = False) -> Any:
        """Calls your function with one batch, the whole Column. It gives as many values, as an array or a list."""
        return adopt("array", _user_functions.map_batches(self, function, return_dtype))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        declaration = methods().get(name)
        if declaration is None and not self._members().get(member_name(name)):
            return super().__getattr__(name)

        def method(*args: Any, **keywords: Any) -> Any:
            if declaration and not declaration.means_polars(args, keywords):
                return _calls.call_on_handles(declaration.name, *with_options(declaration, (self, *args), keywords))
            if any(isinstance(arg, Expr) for arg in (*args, *keywords.values())):
                return getattr(Expr({"args": [self]}), name)(*args, **keywords)
            return self._ask(member_name(name), method_arguments(name, args, keywords), exact=True)

        return method

    def __floordiv__(self, other: Any) -> Any:
        return self.floordiv(other)

    def __rfloordiv__(self, other: Any) -> Any:
        return adopt("table", {"x": self}).select(x=other // col("x")).column(0)

    def slice(self, start: int = 0, length: int | None = None) -> Column:
        """Up to `length` rows from `start` on, without a copy."""
        column: Column = self._ask("slice", [start] if length is None else [start, length])
        return column

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[pa.Scalar]:
        yield from map(comparable, self.to_arrow())

    def __getitem__(self, index: Any) -> Any:
        """One value by its position, or the rows in a slice, under a mask, or at a list of positions."""
        if chooses_rows(index):
            return rows_of(self, index)
        return comparable(self.slice(range(self.length)[index], 1).to_arrow()[0])

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        """For `pyarrow.array`, which wants one array even of several chunks."""
        return self._export("array").to_pyarrow()

    def __dlpack_device__(self) -> tuple[int, int]:
        # DLPack's Metal device wants a buffer object, and the same memory is the host's anyway.
        on_card = _devices.device_of(self._link, self._reference.id) == _devices.CUDA
        return _devices.CUDA if on_card else _devices.CPU, 0

    def __dlpack__(
        self, *, stream: int | None = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> object:
        """The values where they lie, to be read and not written."""
        return _devices.give_tensor(self, stream, max_version, dl_device, copy)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.__arrow_array__().__array__(dtype, copy=copy)

    def __array_function__(self, function: Callable[..., Any], _: Any, args: Any, keywords: Any) -> Any:
        # Otherwise numpy.sum and its like would call the method of that name, with options that only numpy has.
        return call_with_arrays(function, args, keywords, Column)

    def to_numpy(self) -> Any:
        """A numpy array, which is read-only if it needed no copy. Among numbers, a null becomes NaN."""
        return self.__array__()

    def to_polars(self) -> pl.Series:
        """A Series of Polars, under the column's name."""
        import polars as pl

        return pl.Series(self.name, self)


class Table(Data, Frame, TableMembers):
    """Immutable named columns of one length. It has the verbs of TypeScript's Table, in snake_case."""

    @property
    def schema(self) -> pa.Schema:
        """Each column's name and type, as pyarrow's Schema."""
        return pa.schema(self)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self), len(self.column_names)

    def _ask(self, name: str | None, args: list[Any] | None = None, exact: bool = False) -> Any:
        try:
            return super()._ask(name, args, exact)
        except NeedsTable:
            if name not in ("select", "withColumns", "filter"):
                raise
        return super()._ask(name, _user_functions.with_results(self, args), exact)

    @functools.cached_property
    def _true_metadata(self) -> dict[bytes, bytes] | None:
        """The metadata to export in place of the engine's, if what pandas recorded there is out of date."""
        return _pandas_metadata.corrected(pa.Schema._import_from_c_capsule(self._export("schema").schema.capsule))

    def _true_schema(self, capsule: object) -> object:
        if self._true_metadata is None:
            return capsule
        return pa.Schema._import_from_c_capsule(capsule).with_metadata(self._true_metadata).__arrow_c_schema__()

    def _c_stream(self) -> object:
        return super()._c_stream() if self._true_metadata is None else self.to_arrow().__arrow_c_stream__()

    def to_arrow(self) -> pa.Table:
        """The same memory as pyarrow's Table."""
        table = super().to_arrow()
        metadata = _pandas_metadata.corrected(table.schema)
        return table if metadata is None else table.replace_schema_metadata(metadata)

    def to_polars(self) -> pl.DataFrame:
        """A DataFrame of Polars."""
        import polars as pl

        return pl.DataFrame(self)

    def to_numpy(self) -> Any:
        """A copy as a numpy array with a row for each row, in a type that holds all columns, or else of objects."""
        import numpy as np

        arrays = [column.to_numpy() for column in self]
        kinds = {"f" if array.dtype.kind in "biu" else array.dtype.kind for array in arrays}
        if len(kinds) > 1:
            # numpy would turn some times into integers.
            arrays = [np.fromiter(column.to_pylist(), object, len(column)) for column in self]
        return np.stack(arrays, axis=1) if arrays else np.empty(self.shape)

    def column(self, which: str | int) -> Column:
        """A column by name or position."""
        column: Column = self._ask("column", [which])
        return column

    @overload
    def __getitem__(self, which: str | int) -> Column: ...  # type: ignore[overload-overlap]

    @overload
    def __getitem__(self, which: object) -> Table: ...

    def __getitem__(self, which: Any) -> Any:
        """A column by name or position, a table of a list of names, or the rows in a slice or under a mask."""
        if isinstance(which, list) and which and all(isinstance(name, str) for name in which):
            return self.select(*which)
        if isinstance(which, list) and any(type(item) is int for item in which):
            # pandas would take them for columns, and Polars for rows.
            raise pa.ArrowTypeError("Use take() for the rows at some positions, or a list of names for columns.")
        return rows_of(self, which) if chooses_rows(which) else self.column(which)

    def __iter__(self) -> Iterator[Column]:
        # pandas takes any object that it does not know for a list of rows, and offers no way to tell it otherwise.
        if sys._getframe(1).f_globals.get("__name__", "").startswith("pandas.core."):
            raise pa.ArrowTypeError("pandas would take this table's columns for rows. Use table.to_pandas() instead.")
        return map(self.column, range(len(self.column_names)))

    def __contains__(self, name: str) -> bool:
        return name in self.column_names

    def __len__(self) -> int:
        return int(self.num_rows)

    def write(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Writes an Arrow IPC, Parquet, CSV or JSON Lines file. If that fails, a file already there is left whole."""
        write_file(self, path, options)

    def group_by(self, *keys: Any, use_threads: bool = True, **named: Any) -> GroupBy:
        """Takes names and expressions, or a list of them as pyarrow does."""
        flat = [key for given in keys for key in (given if isinstance(given, list | tuple) else [given])]
        if not flat and not named:
            return GroupBy(self, grouped=False)
        return GroupBy(self._ask("groupBy", verb_arguments("group_by", tuple(flat), named)), grouped=True)


class GroupBy:
    """A table's rows in groups, which come in order of first appearance."""

    def __init__(self, target: Handle, grouped: bool) -> None:
        self._target, self._prefix = target, "hash_" if grouped else ""
        target._op = "verb"

    def agg(self, *outputs: Expr, **named: Expr) -> Table:
        """A row for each group: its keys, then these aggregates."""
        table: Table = self._target.agg(*outputs, **named)
        return table

    def aggregate(self, aggregations: Sequence[tuple[Any, ...]]) -> Table:
        """pyarrow's spelling: (column or columns, function) or (column or columns, function, options) for each."""
        outputs = []
        for target, function, *options in aggregations:
            names = list(target) if isinstance(target, list | tuple) else [target]
            function = function.removeprefix("hash_")
            keywords = keywords_of(options[0] if options else None)
            aggregate = call_expression(self._prefix + function, list(map(col, names)), keywords)
            outputs.append(aggregate.alias("_".join([*names, function])))
        return self.agg(*outputs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._target, name)


def write_file(handle: Handle, path: str | os.PathLike[str], options: dict[str, Any]) -> None:
    handle._ask("write", verb_arguments("write", (_files.absolute(path),), {**options, "opener": _files.open_writer}))


def adopt(maker: str, source: Any, converted: bool = False) -> Any:
    """The engine's `array` or `table` of some data. If it was `converted` from the user's, that counts as a copy."""
    link = link_of([source])
    encoder = _values.Encoder(link)
    if isinstance(source, Data | dict):
        wire = encoder.encode(source)
    else:
        wire = encoder.arrow.data(source, "column" if maker == "array" else "table")
        wire = {**wire, "converted": True} if converted else wire
    return _values.decode(link, link.request({"op": "verb", "name": maker, "args": [wire]}, encoder.finish()))
