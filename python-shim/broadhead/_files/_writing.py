from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._common import Options, duckdb_for

_ROW_GROUP_ROWS = 1 << 20
# What a spreadsheet would evaluate, at the start of a cell.
_FORMULA = r"^([ \n]*[-=+@\t\r])"
# NaN or Infinity outside the strings of a line of JSON.
_NOT_FINITE = r'^(?:"(?:[^"\\]|\\.)*"|[^"])*[NI]'

Write = Callable[[pa.Table], None]
Writer = tuple[Write, Callable[[], None]]


def _ipc(sink: pa.NativeFile, schema: pa.Schema, options: Options) -> Writer:
    is_file = options["format"] == "arrow"
    how = pa.ipc.IpcWriteOptions(compression=_compression(options, None), emit_dictionary_deltas=is_file)
    writer = (pa.ipc.new_file if is_file else pa.ipc.new_stream)(sink, schema, options=how)
    return writer.write_table, writer.close


def _compression(options: Options, usual: str | None) -> str | None:
    name = options.get("compression", usual)
    return None if name == "none" else name


def _for_parquet(field: pa.Field) -> pa.Field:
    """pyarrow does not write a dictionary of views, which is what Polars' categories are."""
    type = field.type
    if pa.types.is_dictionary(type) and type.value_type == pa.string_view():
        type = pa.dictionary(type.index_type, pa.large_string(), type.ordered)
    elif pa.types.is_large_list(type):
        type = pa.large_list(_for_parquet(type.value_field))
    elif pa.types.is_struct(type):
        type = pa.struct(map(_for_parquet, type))
    return field.with_type(type)


def _parquet(sink: pa.NativeFile, schema: pa.Schema, options: Options) -> Writer:
    import pyarrow.parquet as pq

    stored = pa.schema(map(_for_parquet, schema), schema.metadata)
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


def _plain(column: Any) -> Any:
    """Without the layouts that text does not have, and its writers do not take."""
    type = column.type
    if isinstance(type, pa.BaseExtensionType) and type != pa.uuid():
        return _plain(pa.chunked_array([chunk.storage for chunk in column.chunks], type.storage_type))
    if pa.types.is_dictionary(type):
        values = [_plain(pa.chunked_array([chunk.dictionary])).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(
            [part for chunk in values for part in chunk.chunks], values[0].type if values else pa.null()
        )
    if pa.types.is_run_end_encoded(type):
        return _plain(pc.run_end_decode(column))
    wider = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary(), pa.float16(): pa.float32()}
    return column.cast(next((to for start, to in wider.items() if start == type), type))


def _csv(sink: pa.NativeFile, schema: pa.Schema, options: Options) -> Writer:
    import pyarrow.csv

    def cell(column: Any) -> Any:
        is_text = column.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
        return (
            pc.replace_substring_regex(column, _FORMULA, r"'\1")
            if is_text and options.get("escapeFormulas")
            else column
        )

    names = cell(pa.array(schema.names, pa.string())).to_pylist()
    header = options.get("header", True)

    def write(table: pa.Table) -> None:
        nonlocal header
        columns = [cell(_plain(column)) for column in table.columns]
        for name, column in zip(schema.names, columns, strict=True):
            if pa.types.is_nested(column.type) or column.type == pa.uuid():
                raise TypeError(
                    f"CSV cannot hold the column {name!r}, which is {column.type}. Use Parquet or JSON Lines."
                )
        # A lone null would be a blank line, which readers skip.
        if len(columns) == 1:
            columns = [columns[0].cast(pa.large_string()).fill_null("")] if columns[0].null_count else columns
        how = pyarrow.csv.WriteOptions(include_header=header, delimiter=options.get("separator") or ",")
        pyarrow.csv.write_csv(pa.Table.from_arrays(columns, names), sink, how)
        header = False

    return write, lambda: None


def _finite(column: Any) -> Any:
    return pc.if_else(pc.is_finite(column), column, None) if pa.types.is_floating(column.type) else column


def _json_lines(sink: pa.NativeFile, schema: pa.Schema, _: Options) -> Writer:
    is_nested = any(pa.types.is_nested(field.type) for field in schema)
    # Names are parameters, so they stay text, and keep their case even where only that tells them apart.
    members = [f"to_json(?::VARCHAR) || ':' || coalesce(to_json(c{i}), 'null')" for i in range(len(schema))]
    query = f"SELECT '{{' || concat_ws(',', {', '.join(members)}) || '}}' || chr(10) FROM given"

    def write(table: pa.Table) -> None:
        if table.num_rows == 0:
            return
        with duckdb_for("Writing JSON Lines") as database:
            numbered = [f"c{i}" for i in range(len(schema))]
            database.register(
                "given", pa.Table.from_arrays([_finite(_plain(each)) for each in table.columns], numbered)
            )
            for batch in pa.RecordBatchReader.from_stream(database.sql(query, params=schema.names)):
                lines = batch[0]
                if is_nested and pc.any(pc.match_substring_regex(lines, _NOT_FINITE)).as_py():
                    raise ValueError(
                        "a list, map or struct has NaN or an infinity, which JSON cannot hold. Use Parquet."
                    )
                sink.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])

    return write, lambda: None


_WRITERS = {"arrow": _ipc, "arrow-stream": _ipc, "parquet": _parquet, "csv": _csv, "jsonl": _json_lines}


def open_writer(path: str, options: Options) -> dict[str, Callable[..., None]]:
    """`write(table)` must be called at least once. `close(complete)` must be called last."""
    sink = pa.output_stream(path, compression=options.get("codec"), buffer_size=1 << 20)
    writer: Writer | None = None

    def write(given: Any) -> None:
        nonlocal writer
        table = pa.RecordBatchReader.from_stream(given).read_all()
        writer = writer or _WRITERS[options["format"]](sink, table.schema, options)
        writer[0](table)

    def close(complete: bool) -> None:
        try:
            if writer:
                writer[1]()
            sink.close()
        except Exception:
            if complete:
                raise

    return {"write": write, "close": close}
