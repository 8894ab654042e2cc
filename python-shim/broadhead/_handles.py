"""Handles on what the engine holds."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from . import _calls, _devices, _files, _link, _pandas_metadata, _values
from ._arrow import Landing
from ._errors import EngineLost
from ._expressions import Expr, call_expression, col, method_arguments, verb_arguments
from ._link import Link, Reference
from ._numpy import call_with_arrays
from ._operators import Operators
from ._options import keywords_of, with_options
from ._registry import camel_case, member_name, methods, snake_case
from ._requested import as_requested
from ._scalars import comparable

Wire = dict[str, Any]


class Handle:
    """A TypeScript object. Its properties and methods are attributes, and a function can be called."""

    # The engine's own objects borrow their arguments; the user's may keep them.
    _op = "use"

    def __init__(self, link: Link, wire: Wire) -> None:
        self._reference = Reference(link, wire["ref"])
        self._kind: str = wire["kind"]
        self._source: object = None

    @property
    def _link(self) -> Link:
        link = self._reference.link
        if link.channel.lost:
            raise EngineLost(self._why_lost())
        return link

    def _why_lost(self) -> str:
        return f"This {type(self).__name__} can no longer be used. {self._reference.link.channel.lost}"

    def _encode_for_engine(self, encoder: _values.Encoder) -> Any:
        if self._link is not encoder.link:
            raise pa.ArrowInvalid("This object belongs to another engine. Only columns and tables can change engines.")
        encoder.keep.append(self)
        return {"ref": self._reference.id}

    def _ask(self, name: str | None, args: list[Any] | None = None, exact: bool = False) -> Any:
        """Reads a member, or calls it if there are arguments. If `exact`, dates and decimals keep their types."""
        link = self._link
        encoder = _values.Encoder(link, exact, labels=self._op == "use")
        message = {"op": self._op, "target": {"ref": self._reference.id}, "name": name}
        if args is not None:
            message["args"] = encoder.encode(args)
        result = _values.decode(link, link.request(message, encoder.finish()))
        if isinstance(result, Handle) and not isinstance(result, Data):
            result._source = self  # a table's groups, for one, refer to the table
        return result

    def _members(self) -> dict[str, bool]:
        """Whether each member is a method."""
        if members := _CLASS_MEMBERS.get(self._kind):
            return members
        members = dict(self._link.request({"op": "members", "ref": self._reference.id}))
        return members if self._kind in ("object", "function") else _CLASS_MEMBERS.setdefault(self._kind, members)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        members = self._members()
        member = name if name in members else camel_case(name)
        if not members.get(member):
            return self._ask(member)
        return lambda *args, **keywords: self._ask(member, verb_arguments(name, args, keywords))

    def __dir__(self) -> list[str]:
        return sorted({*object.__dir__(self), *map(snake_case, self._members())})

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        try:
            return dict(self._link.request({"op": "display", "target": {"ref": self._reference.id}}))
        except EngineLost:
            # A notebook tries every way of showing an object, and would print a traceback for each that raised.
            return {"text/plain": f"<{self._why_lost()}>"}

    def __repr__(self) -> str:
        try:
            return str(self._repr_mimebundle_()["text/plain"])
        except pa.ArrowException as error:
            return f"<{type(self).__name__}: {error}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("Of the engine's objects, only columns, tables, streams and expressions can be pickled.")


_CLASS_MEMBERS: dict[str, dict[str, bool]] = {}


class Function(Handle):
    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Keywords arrive as one last object. A promise is awaited."""
        return self._ask(None, [*args, keywords] if keywords else list(args))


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


class Column(Operators, Data):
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

    @functools.cached_property
    def type(self) -> pa.DataType:
        return pa.field(self).type

    def _is_one_array(self) -> bool:
        return self._chunks <= 1

    def _operate(self, function: str, *args: Any) -> Any:
        return _calls.call_on_handles(function, list(args), {})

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
        rows = range(self.length)[index]
        if isinstance(rows, int):
            return comparable(self.slice(rows, 1).to_arrow()[0])
        return self.slice(rows.start, len(rows)) if rows.step == 1 else self.take(pa.array(rows, pa.int64()))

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


class Table(Data):
    """Immutable named columns of one length. It has the verbs of TypeScript's Table, in snake_case."""

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self)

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

    def column(self, which: str | int) -> Column:
        """A column by name or position."""
        column: Column = self._ask("column", [which])
        return column

    __getitem__ = column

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


def handle_for(link: Link, wire: Wire) -> Any:
    if wire["kind"] == "Stream":
        from ._streams import Stream

        return Stream(link, wire)
    handle = {"column": Column, "table": Table, "function": Function}.get(wire["kind"], Handle)(link, wire)
    return Expr({"args": [handle]}) if wire["kind"] == "expr" else handle


def link_of(values: Sequence[object]) -> Link:
    """Handles are computed on where they are."""
    for value in values:
        if isinstance(value, Handle):
            return value._link
    return _link.current()


def adopt(maker: str, source: Any, converted: bool = False) -> Any:
    """The engine's `array` or `table` of some data. If it was `converted` from the user's, that counts as a copy."""
    link = link_of([source])
    encoder = _values.Encoder(link)
    if isinstance(source, Data | dict):
        wire = encoder.encode(source)
    else:
        wire = encoder.arrow.data(source, "column" if maker == "array" else "table")
        wire = {**wire, "converted": True} if converted else wire
    return handle_for(link, link.request({"op": "verb", "name": maker, "args": [wire]}, encoder.finish()))
