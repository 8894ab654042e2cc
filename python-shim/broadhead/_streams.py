"""Files and streams of batches. The engine does the work, and calls back into this process for the batches."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import _files, _values
from ._errors import EngineLost
from ._expressions import Expr, verb_arguments
from ._frames import Frame
from ._handles import Column, GroupBy, Table, write_file
from ._members import StreamMembers
from ._objects import Handle, link_of
from ._registry import camel_case
from ._types import as_type


class Stream(Frame, StreamMembers):
    """A table that arrives in batches. It has the verbs of TypeScript's Stream, in snake_case."""

    def _reader(self) -> Handle:
        reader: Handle = self._ask("reader", [])
        reader._op = "verb"
        return reader

    @property
    def schema(self) -> pa.Schema:
        """Each column's name and type, as pyarrow's Schema. Nothing is read."""
        return self._reader().empty().schema

    def group_by(self, *keys: str | Expr, **named: Expr) -> GroupBy:
        """The rows in groups, by names and expressions."""
        return GroupBy(self._ask("groupBy", verb_arguments("group_by", keys, named)), grouped=True)

    def write(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Writes the stream to a file, batch by batch."""
        write_file(self, path, options)

    def __iter__(self) -> Iterator[Table]:
        reader = self._reader()
        try:
            while (batch := reader.next()) is not None:
                yield batch
        finally:
            with contextlib.suppress(EngineLost):
                reader.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """The query itself is pickled, and none of it runs. Its files must have the same paths where it is loaded."""
        link = self._link
        plan, columns = _values.decode(link, link.request({"op": "savePlan", "ref": self._reference.id}))
        return unpickle_stream, (plan, columns)

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Each batch is computed when the consumer asks for it."""
        batches = (batch for table in self for batch in table.to_arrow().to_batches())
        return pa.RecordBatchReader.from_batches(self.schema, batches).__arrow_c_stream__(requested_schema)


def unpickle_stream(plan: bytes, columns: list[Column]) -> Stream:
    link = link_of(columns)
    encoder = _values.Encoder(link)
    args = encoder.encode([plan, columns, {"opener": _files.open_reader, "showLine": _show_line}])
    loaded: Stream = _values.decode(link, link.request({"op": "loadPlan", "args": args}, encoder.finish()))
    return loaded


def _ask_engine(name: str, args: list[Any], beside: Sequence[object] = ()) -> Any:
    link = link_of(beside)
    encoder = _values.Encoder(link)
    message = {"op": "verb", "name": name, "args": encoder.encode(args)}
    return _values.decode(link, link.request(message, encoder.finish()))


def _show_line(text: str) -> None:
    if "ipykernel" in sys.modules or "broadhead._cells" in sys.modules or sys.stderr.isatty():
        print(f"\r{text:<79}" + ("" if text else "\r"), end="", file=sys.stderr, flush=True)


_Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def _open(verb: str, path: _Paths, options: dict[str, Any]) -> Any:
    given = {camel_case(name): value for name, value in options.items()}
    if isinstance(given.get("types"), pa.Schema):
        given["types"] = {field.name: field.type for field in given["types"]}
    elif isinstance(given.get("types"), Mapping):
        given["types"] = {name: as_type(type) for name, type in given["types"].items()}
    paths = _files.absolute(path) if isinstance(path, str | os.PathLike) else [_files.absolute(each) for each in path]
    return _ask_engine(verb, [paths, {**given, "opener": _files.open_reader, "showLine": _show_line}])


def read(path: _Paths, **options: Any) -> Table:
    """Reads a file, a folder, a glob or a list, of any format. The options are TypeScript's, in snake_case."""
    table: Table = _open("read", path, options)
    return table


def scan(path: _Paths, **options: Any) -> Stream:
    """A file, a folder, a glob or a list as a stream, which reads only what a query needs."""
    batches: Stream = _open("scan", path, options)
    return batches


def _batches_of(source: Any) -> Iterator[Any]:
    if not hasattr(source, "__arrow_c_stream__"):
        for batch in source:
            yield pa.table(batch) if isinstance(batch, Mapping) else batch
        return
    reader = pa.RecordBatchReader.from_stream(source)
    yield pa.Table.from_batches([], reader.schema)
    yield from reader


def stream(source: Any) -> Stream:
    """A stream of the batches of any C Stream producer, or of an iterable of tables. They are pulled as needed."""
    if isinstance(source, Stream):
        return source
    batches = _batches_of(source)
    made: Stream = _ask_engine(
        "stream", [source if isinstance(source, Table) else lambda: next(batches, None)], [source]
    )
    return made


def concat(parts: Sequence[Any], *, how: str = "vertical") -> Column | Table:
    """Columns, tables or streams as one. `how` is as in Polars, such as "diagonal" or "horizontal"."""
    whole: Column | Table = _ask_engine("concat", [list(parts), {"how": how}], parts)
    return whole
