"""The writers of CSV and JSON Lines."""

from __future__ import annotations

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ._cells import is_text, may_contain
from ._common import Options, Writer, duckdb_for
from ._quotes import name_to_leave_bare
from ._spellings import reads_as_text

_CSV_ROWS = 1 << 15
# What a spreadsheet would evaluate, at the start of a cell.
_FORMULA = r"^([ \n]*[-=+@\t\r])"
# NaN or Infinity outside the strings of a line of JSON.
_NOT_FINITE = r'^(?:"(?:[^"\\]|\\.)*"|[^"])*[NI]'


def plain(column: Any) -> Any:
    """Without the layouts that text does not have, and its writers do not take."""
    type = column.type
    if isinstance(type, pa.BaseExtensionType) and type != pa.uuid():
        return plain(pa.chunked_array([chunk.storage for chunk in column.chunks], type.storage_type))
    if pa.types.is_dictionary(type):
        values = [plain(pa.chunked_array([chunk.dictionary])).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(
            [part for chunk in values for part in chunk.chunks], values[0].type if values else pa.null()
        )
    if pa.types.is_run_end_encoded(type):
        return plain(pc.run_end_decode(column))
    wider = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary(), pa.float16(): pa.float32()}
    return column.cast(next((to for start, to in wider.items() if start == type), type))


def _string(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def _quoted(text: Any) -> Any:
    escaped = pc.replace_substring(text, '"', '""') if may_contain(text, '"') else text
    return pc.binary_join_element_wise(_string('"'), escaped, _string('"'), _string(""))


def _write_lines(sink: pa.NativeFile, lines: pa.Array) -> None:
    """`lines` is a new array without nulls, so its buffer is the text."""
    if len(lines) > 0:
        sink.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


def csv_writer(sink: pa.NativeFile, schema: pa.Schema, options: Options) -> Writer:
    """Text is quoted, and other values only if they hold the separator."""
    has_comma = options.get("decimalComma")
    separator = options.get("separator") or (";" if has_comma else ",")
    needs_header = options.get("header", True)

    def is_quoted(column: Any) -> bool:
        return is_text(column.type) or pa.types.is_fixed_size_binary(column.type)

    def escaped(column: Any) -> Any:
        is_wanted = options.get("escapeFormulas") and is_text(column.type)
        return pc.replace_substring_regex(column, _FORMULA, r"'\1") if is_wanted else column

    def cells(column: Any) -> Any:
        text = escaped(column).cast(pa.large_string())
        if is_quoted(column):
            return _quoted(text)
        if has_comma and (pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)):
            text = pc.replace_substring(text, ".", ",")
        if may_contain(text, separator):
            return pc.if_else(pc.match_substring(text, separator), _quoted(text), text)
        return text

    def lines(columns: list[Any]) -> Any:
        # A lone null would be a blank line, which readers skip.
        nulls = pc.JoinOptions("replace", '""' if len(columns) == 1 else "")
        rows = pc.binary_join_element_wise(*map(cells, columns), _string(separator), options=nulls)
        return pc.binary_join_element_wise(rows, _string(""), _string("\n"))

    def header(columns: list[Any]) -> bytes:
        names = cells(pa.chunked_array([schema.names], pa.string())).to_pylist()
        texts = [column[:500].cast(pa.string()) for column in columns if is_quoted(column)]
        if not all(map(reads_as_text, texts)):
            bare = name_to_leave_bare([name[1:-1] for name in names], separator)
            names = [name[1:-1] if i == bare else name for i, name in enumerate(names)]
        return f"{separator.join(names)}\n".encode()

    def write(table: pa.Table) -> None:
        nonlocal needs_header
        columns = [plain(column) for column in table.columns]
        for name, column in zip(schema.names, columns, strict=True):
            if pa.types.is_nested(column.type) or column.type == pa.uuid():
                raise TypeError(
                    f"CSV cannot hold the column {name!r}, which is {column.type}. Use Parquet or JSON Lines."
                )
        if not columns:
            return
        if needs_header:
            sink.write(header(columns))
            needs_header = False
        if has_comma or separator not in ",;\t|" or (len(columns) == 1 and columns[0].null_count):
            # pyarrow's writer, which is twice as fast, would need these as text, and would then quote them.
            for at in range(0, len(table), _CSV_ROWS):
                for chunk in lines([column[at : at + _CSV_ROWS] for column in columns]).chunks:
                    _write_lines(sink, chunk)
        else:
            how = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
            pyarrow.csv.write_csv(pa.Table.from_arrays(list(map(escaped, columns)), schema.names), sink, how)

    return write, lambda: None


def _finite(column: Any) -> Any:
    return pc.if_else(pc.is_finite(column), column, None) if pa.types.is_floating(column.type) else column


def json_lines_writer(sink: pa.NativeFile, schema: pa.Schema, _: Options) -> Writer:
    is_nested = any(pa.types.is_nested(field.type) for field in schema)
    # Names are parameters, so they stay text, and keep their case even where only that tells them apart.
    members = [f"to_json(?::VARCHAR) || ':' || coalesce(to_json(c{i}), 'null')" for i in range(len(schema))]
    query = f"SELECT '{{' || concat_ws(',', {', '.join(members)}) || '}}' || chr(10) FROM given"

    def write(table: pa.Table) -> None:
        if table.num_rows == 0:
            return
        with duckdb_for("Writing JSON Lines") as database:
            numbered = [f"c{i}" for i in range(len(schema))]
            database.register("given", pa.Table.from_arrays([_finite(plain(each)) for each in table.columns], numbered))
            for batch in pa.RecordBatchReader.from_stream(database.sql(query, params=schema.names)):
                lines = batch[0]
                if is_nested and pc.any(pc.match_substring_regex(lines, _NOT_FINITE)).as_py():
                    raise ValueError(
                        "a list, map or struct has NaN or an infinity, which JSON cannot hold. Use Parquet."
                    )
                _write_lines(sink, lines)

    return write, lambda: None
