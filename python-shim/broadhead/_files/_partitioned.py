"""Writes a data set of Hive folders, such as `year=2024/part-0.parquet`, which appears only once it is whole."""

from __future__ import annotations

import itertools
import os
import secrets
import shutil
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from ._common import Options, check_names
from ._writing import open_file, without_views
from ._writing_text import plain

_NULL = "__HIVE_DEFAULT_PARTITION__"
# Rows wait until there are this many bytes. Each partition then gets a file, so only one file is ever open.
_WAITING_BYTES = 256 << 20
_EXTENSIONS = {"arrow-stream": "arrows"}
_CODEC_EXTENSIONS = {"gzip": ".gz", "zstd": ".zst", "bz2": ".bz2"}


def _folder_name(key: str, value: str | None) -> str:
    if value == _NULL:
        raise ValueError(f"the column {key!r} has {_NULL!r}, which in a folder's name stands for null.")
    # Readers pass over a name that starts with a point.
    return f"{quote(key, safe='').replace('.', '%2E')}={_NULL if value is None else quote(value, safe='')}"


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class _DataSet:
    def __init__(self, path: str, options: Options) -> None:
        self._keys: list[str] = options["partitionBy"]
        self._options = {name: value for name, value in options.items() if name != "partitionBy"}
        # A link keeps pointing to the folder.
        self._target = os.path.realpath(path)
        if os.path.exists(self._target) and (not os.path.isdir(self._target) or os.listdir(self._target)):
            raise ValueError("it exists, and is not an empty folder. Remove it, or choose another path.")
        self._draft = os.path.join(os.path.dirname(self._target), f".broadhead-{secrets.token_hex(8)}.tmp")
        os.mkdir(self._draft)
        self._folders = {self._draft}
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = self._rounds = 0
        self._schema: pa.Schema | None = None

    def _check(self, schema: pa.Schema) -> None:
        check_names(self._keys, schema.names)
        if len(set(self._keys)) < len(self._keys) or any(schema.names.count(key) > 1 for key in self._keys):
            raise ValueError("each name in `partitionBy` must stand for one column, once.")
        if len(self._keys) == len(schema):
            raise ValueError("`partitionBy` names every column, which leaves none for the files.")
        for key in self._keys:
            if pa.types.is_nested(type := schema.field(key).type):
                raise TypeError(f"the column {key!r} is {type}, which cannot be a folder's name.")

    def write(self, given: Any) -> None:
        table = pa.RecordBatchReader.from_stream(given).read_all()
        if self._schema is None:
            self._check(table.schema)
            self._schema = table.schema
        # pyarrow cannot take rows of views.
        table = table.cast(pa.schema([without_views(field, True) for field in table.schema], table.schema.metadata))
        # A large table goes in slices, so that the copies of its rows stay small.
        rows = max(1, len(table) * _WAITING_BYTES // max(table.nbytes, 1))
        for start in range(0, len(table), rows):
            self._waiting.append(part := table[start : start + rows])
            self._waiting_bytes += part.nbytes
            if 2 * self._waiting_bytes > _WAITING_BYTES:
                self._flush()

    def _flush(self) -> None:
        assert self._schema is not None
        table = pa.concat_tables(self._waiting)
        self._waiting, self._waiting_bytes = [], 0
        keys = {str(i): plain(table[key]).cast(pa.string()) for i, key in enumerate(self._keys)}
        numbered = pa.table({**keys, "row": pa.arange(0, len(table))})
        groups = numbered.group_by(list(keys), use_threads=False).aggregate([("row", "list")])
        stored = pa.schema([field for field in self._schema if field.name not in self._keys])
        ordered = table.drop_columns(self._keys).take(pc.list_flatten(groups["row_list"]))
        ends = itertools.accumulate(pc.list_value_length(groups["row_list"]).to_pylist(), initial=0)
        for values, (start, end) in zip(groups.select(list(keys)).to_pylist(), itertools.pairwise(ends), strict=True):
            self._write_part(self._folder_for(list(values.values())), ordered[start:end].cast(stored))
        self._rounds += 1

    def _folder_for(self, values: list[str | None]) -> str:
        folder = self._draft
        for key, value in zip(self._keys, values, strict=True):
            folder = os.path.join(folder, _folder_name(key, value))
            if folder not in self._folders:
                if os.path.exists(folder):
                    raise ValueError(f"this disk cannot tell {value!r} in {key!r} from a value in another case.")
                os.mkdir(folder)
                self._folders.add(folder)
        return folder

    def _write_part(self, folder: str, table: pa.Table) -> None:
        format = self._options["format"]
        codec = _CODEC_EXTENSIONS.get(self._options.get("codec", ""), "") if format in ("csv", "jsonl") else ""
        path = os.path.join(folder, f"part-{self._rounds:05}.{_EXTENSIONS.get(format, format)}{codec}")
        writer = open_file(path, self._options)
        try:
            writer["write"](table)
        except BaseException:
            writer["close"](False)
            raise
        writer["close"](True)
        _sync(path)

    def close(self, complete: bool) -> None:
        try:
            if complete:
                if self._waiting:
                    self._flush()
                elif self._rounds == 0 and self._schema is not None:
                    # Without rows there are no partitions, so one file keeps the columns.
                    self._write_part(self._draft, pa.Table.from_batches([], self._schema))
                os.rename(self._draft, self._target)
        finally:
            shutil.rmtree(self._draft, ignore_errors=True)


def open_partitioned(path: str, options: Options) -> dict[str, Callable[..., None]]:
    """Like `open_file`, but `path` is the final folder: the draft beside it is made, renamed and removed here."""
    data_set = _DataSet(path, options)
    return {"write": data_set.write, "close": data_set.close}
