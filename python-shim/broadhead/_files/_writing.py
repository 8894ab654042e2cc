from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from ._common import Options, Writer
from ._writing_text import csv_writer, json_lines_writer

_ROW_GROUP_ROWS = 1 << 20


def _ipc_options(options: Options) -> pa.ipc.IpcWriteOptions:
    is_file = options["format"] == "arrow"
    return pa.ipc.IpcWriteOptions(compression=_compression(options, None), emit_dictionary_deltas=is_file)


def _ipc(sink: pa.NativeFile, schema: pa.Schema, options: Options) -> Writer:
    is_file = options["format"] == "arrow"
    writer = (pa.ipc.new_file if is_file else pa.ipc.new_stream)(sink, schema, options=_ipc_options(options))

    def close() -> None:
        has_deltas = writer.stats.num_dictionary_deltas > 0
        writer.close()
        if has_deltas:
            sink.close()
            _merge_dictionaries(options["path"], options)

    return writer.write_table, close


def _merge_dictionaries(path: str, options: Options) -> None:
    """Polars reads no additions to a dictionary. pyarrow's reader applies them all first, so a copy has none."""
    with tempfile.TemporaryFile(dir=os.path.dirname(path)) as copy:
        with open(path, "rb") as original:
            shutil.copyfileobj(original, copy)
        reader = pa.ipc.open_file(copy, options=pa.ipc.IpcReadOptions(use_threads=False))
        with open(path, "wb") as sink, pa.ipc.new_file(sink, reader.schema, options=_ipc_options(options)) as writer:
            for i in range(reader.num_record_batches):
                writer.write_batch(reader.get_batch(i))


def _compression(options: Options, usual: str | None) -> str | None:
    name = options.get("compression", usual)
    return None if name == "none" else name


def without_views(field: pa.Field, everywhere: bool = False) -> pa.Field:
    """Polars has its text as views, which pyarrow cannot write to Parquet inside a dictionary or a nested column."""
    type = field.type
    wider = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    inner = [without_views(type.field(i), True) for i in range(type.num_fields)]
    if pa.types.is_dictionary(type):
        type = pa.dictionary(type.index_type, without_views(pa.field("", type.value_type), True).type, type.ordered)
    elif pa.types.is_struct(type):
        type = pa.struct(inner)
    elif pa.types.is_map(type):
        type = pa.map_(*inner[0].type, type.keys_sorted)
    elif pa.types.is_fixed_size_list(type):
        type = pa.list_(inner[0], type.list_size)
    elif pa.types.is_list(type) or pa.types.is_large_list(type):
        type = (pa.list_ if pa.types.is_list(type) else pa.large_list)(inner[0])
    elif everywhere:
        type = next((to for view, to in wider.items() if view == type), type)
    return field.with_type(type)


def _parquet(sink: pa.NativeFile, schema: pa.Schema, options: Options) -> Writer:
    import pyarrow.parquet as pq

    stored = pa.schema(map(without_views, schema), schema.metadata)
    writer = pq.ParquetWriter(sink, stored, compression=_compression(options, "zstd"))
    waiting: list[pa.Table] = []

    def flush() -> None:
        if waiting:
            writer.write_table(pa.concat_tables(waiting), _ROW_GROUP_ROWS)
        waiting.clear()

    def write(table: pa.Table) -> None:
        # Each write is a row group, and a filter can leave batches of a few rows.
        waiting.append(table if stored == schema else table.cast(stored))
        if sum(map(len, waiting)) >= _ROW_GROUP_ROWS // 8 or len(waiting) >= 256:
            flush()

    def close() -> None:
        flush()
        writer.close()

    return write, close


_WRITERS = {"arrow": _ipc, "arrow-stream": _ipc, "parquet": _parquet, "csv": csv_writer, "jsonl": json_lines_writer}


def open_file(path: str, options: Options) -> dict[str, Callable[..., None]]:
    """`write(table)` must be called at least once. `close(complete)` must be called last."""
    file = pa.OSFile(path, "wb")
    sink = pa.output_stream(file, compression=options.get("codec"), buffer_size=1 << 20)
    writer: Writer | None = None

    def write(given: Any) -> None:
        nonlocal writer
        table = pa.RecordBatchReader.from_stream(given).read_all()
        writer = writer or _WRITERS[options["format"]](sink, table.schema, {**options, "path": path})
        writer[0](table)

    def close(complete: bool) -> None:
        try:
            if writer:
                writer[1]()
            sink.close()
        except Exception:
            if complete:
                raise
        finally:
            # A compressor that cannot flush leaves the file open, and so keeps its space even after it is deleted.
            with contextlib.suppress(OSError):
                file.close()

    return {"write": write, "close": close}
