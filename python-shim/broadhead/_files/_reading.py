from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import pyarrow as pa

from .._describe import sharing_file
from .._link import current
from ._common import Options, wanted_columns
from ._lending import close_at_exit

_END_OF_STREAM = bytes(4)
_PARQUET_BATCH_ROWS = 1 << 18

# Tables, of which the first may have no rows; or None when there is only progress to report.
Tables = Iterator[pa.Table | None]


class Source:
    """An open file, and how much of it has been read."""

    def __init__(self, path: str, options: Options) -> None:
        self.path, self.options = path, options
        status = os.stat(path)
        self.size, self._inode = status.st_size, status.st_ino
        self.position: Callable[[], int] = lambda: 0
        self.notes: list[str] = []
        self._skip_rest: Callable[[], object] = lambda: None

    def text(self) -> pa.NativeFile:
        """From the start, decompressed. pyarrow closes it when the last reader has gone."""
        raw = pa.OSFile(self.path)

        def unless_closed(action: Callable[[], int]) -> int:
            # A thread of pyarrow's may close the file at any moment.
            try:
                return action()
            except ValueError:
                return self.size

        self.position = lambda: unless_closed(raw.tell)
        self._skip_rest = lambda: unless_closed(lambda: raw.seek(self.size))
        return pa.input_stream(raw, compression=self.options.get("codec"))

    def check_size(self) -> None:
        """What is cut from a mapped file reads as zeros, which look like the end of a stream."""
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(self.path)
            if status.st_ino == self._inode and status.st_size < self.size:
                raise ValueError(f"it was cut from {self.size:,} to {status.st_size:,} bytes while it was being read.")

    def close(self) -> None:
        self.position, self._skip_rest = lambda: self.size, lambda: None

    def tables(self, read_all: Callable[[], pa.Table], read_batches: Callable[[], Any]) -> Tables:
        """Text is read in one call where it can be: that uses all cores, and every row has a say in the types."""
        if self.options["whole"]:
            pool = ThreadPoolExecutor(1)
            reading = pool.submit(read_all)
            pool.shutdown(wait=False)
            try:
                while not wait([reading], 0.05).done:
                    yield None
            finally:
                # The call cannot be cancelled, and would go on filling memory.
                if not reading.done():
                    self._skip_rest()
            yield reading.result()
            return
        reader = read_batches()
        yield from (pa.Table.from_batches([batch]) for batch in reader)
        yield _empty(reader.schema)


def _empty(schema: pa.Schema) -> pa.Table:
    return pa.Table.from_batches([], schema)


def _ipc(source: Source) -> Tables:
    if not source.options.get("map", True):
        yield from _ipc_batches(source, pa.OSFile(source.path))
        return
    with pa.memory_map(source.path) as file:
        mapped, inode = file.read_buffer(), os.fstat(file.fileno()).st_ino
    with sharing_file(current(), source.path, inode, mapped):
        yield from _ipc_batches(source, pa.BufferReader(mapped))


def _ipc_batches(source: Source, file: pa.NativeFile) -> Tables:
    if file.read_at(6, 0) == b"ARROW1":
        reader = pa.ipc.open_file(file)
        count = reader.num_record_batches
        done = 0
        source.position = lambda: source.size * done // max(count, 1)
        yield _empty(reader.schema)
        for done in range(1, count + 1):
            yield pa.Table.from_batches([reader.get_batch(done - 1)])
        return
    file.seek(0)
    stream = pa.ipc.open_stream(file)
    source.position = file.tell
    yield _empty(stream.schema)
    end = file.tell()
    for batch in stream:
        end = file.tell()
        yield pa.Table.from_batches([batch])
    # pyarrow takes the end of the file for the end of the stream, which would hide a cut between two batches.
    if file.tell() == end or file.read_at(4, file.tell() - 4) != _END_OF_STREAM:
        raise ValueError("the stream has no end marker.")


def _has_dictionary(type: pa.DataType) -> bool:
    return pa.types.is_dictionary(type) or any(_has_dictionary(type.field(i).type) for i in range(type.num_fields))


def _parquet_batches(file: Any, rows: int, columns: list[str] | None) -> Iterator[pa.RecordBatch]:
    # Before version 27, pyarrow cannot put the dictionaries of two row groups into one nested column.
    is_split = any(pa.types.is_nested(type) and _has_dictionary(type) for type in file.schema_arrow.types)
    try:
        for groups in [[i] for i in range(file.num_row_groups)] if is_split else [None]:
            yield from file.iter_batches(rows, groups, columns)
    except pa.ArrowInvalid as error:
        if int(pa.__version__.split(".")[0]) >= 26 or not re.search("all lists to be of size.* size=0", str(error)):
            raise
        raise NotImplementedError(
            f"a fixed-size list with a null needs pyarrow 26 or later, and this is {pa.__version__}. "
            f"Run: {sys.executable} -m pip install --upgrade pyarrow"
        ) from None


def _parquet(source: Source) -> Tables:
    import pyarrow.parquet as pq

    with pq.ParquetFile(pa.OSFile(source.path), pre_buffer=False, buffer_size=1 << 20) as file:
        columns = wanted_columns(source.options, file.schema_arrow.names)
        rows = 0
        source.position = lambda: source.size * rows // max(file.metadata.num_rows, 1)
        yield _empty(file.schema_arrow)
        for batch in _parquet_batches(file, _PARQUET_BATCH_ROWS * (4 if source.options["whole"] else 1), columns):
            rows += batch.num_rows
            yield pa.Table.from_batches([batch])


def _json(source: Source) -> Tables:
    from ._json import read_json

    return read_json(source)


def _csv(source: Source) -> Tables:
    from ._csv import read_csv

    return read_csv(source)


_READERS = {"arrow": _ipc, "arrow-stream": _ipc, "parquet": _parquet, "jsonl": _json, "csv": _csv}


def open_reader(path: str, options: Options) -> dict[str, Callable[[], Any]]:
    """`next()` gives [table or None, bytes read, bytes allocated] until it gives None. `close()` gives notes."""
    source, allocated = Source(path, options), pa.total_allocated_bytes()
    tables = _READERS[options["format"]](source)

    def advance() -> Any:
        source.check_size()
        for table in tables:
            if table is not None and (columns := wanted_columns(options, table.schema.names)) is not None:
                table = table.select(columns)
            return [table, source.position(), max(0, pa.total_allocated_bytes() - allocated)]
        source.check_size()
        return None

    def close() -> list[str]:
        nonlocal tables
        tables = iter(())
        source.close()
        return source.notes

    close_at_exit(close)
    return {"next": advance, "close": close}
