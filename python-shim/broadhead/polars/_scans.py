"""The leaves of a plan: frames, Parquet files and the engine's own tables."""

from __future__ import annotations

import functools
import json
import os
from typing import Any

import polars as pl

from .._lazy import HandleSource
from ._coverage import FUNCTIONS, NODES, Unsupported
from ._dtypes import engine_type
from ._expressions import Call, literal_term
from ._frames import columns_of
from ._plan import Schema
from ._program import Deferred
from ._relation import Node, Relation, concatenated
from ._terms import Term, constant

# Options of a scan under which Polars does more than read the files.
_OTHER_WORK = ("include_file_paths", "column_mapping", "default_values", "deletion_files")


def _source(node: Node, kind: str, schema: Schema, **fields: Any) -> Relation:
    """The engine takes the columns of these names, and checks that it has them in these types."""
    types = node.program.value([engine_type(dtype) for dtype in schema.values()])
    return Relation(node.program, node.program.step(kind, names=list(schema), types=types, **fields), schema)


def _filtered(node: Node, rows: Relation, predicate: int | None) -> Relation:
    return rows if predicate is None else rows.filter(node.scope(rows).translate(predicate))


@FUNCTIONS.add({"dynamic_pred": "top_k"})
def running_threshold(_: Call) -> Term:
    """Polars' top-k may skip rows that cannot be among the first. Keeping them changes nothing."""
    return constant(True)


@NODES.add({"DataFrameScan": "a DataFrame"}, unless="A column of type Int128, UInt128, Float16 or Object is used.")
def frame_scan(node: Node) -> Relation:
    frame = pl.DataFrame._from_pydf(node.fields.df)
    if node.fields.selection is not None:
        raise Unsupported("a frame with a predicate of its own")
    columns = node.program.value(Deferred(functools.partial(columns_of, frame, list(node.schema))))
    return _source(node, "columns", node.schema, columns=columns, length=frame.height)


@NODES.add({"PythonScan": "table.lazy()"}, unless="Any other source written in Python.")
def handle_scan(node: Node) -> Relation:
    function, _, _, predicate, most_rows = node.fields.options
    source = getattr(function, "io_source", None)
    if not isinstance(source, HandleSource) or (predicate is not None and predicate[0] != "polars"):
        raise Unsupported("a source written in Python")
    node.program.handles.append(source.handle)
    rows = _source(node, "handle", node.schema, handle=node.program.value(source.handle))
    return _filtered(node, rows.slice(None if most_rows is None else (0, most_rows)), predicate and predicate[1])


def _partition_values(node: Node) -> list[dict[str, Term]]:
    """For each file, the columns that its folders' names give it."""
    if node.fields.hive_parts is None:
        return [{} for _ in node.fields.paths]
    parts = pl.DataFrame._from_pydf(node.fields.hive_parts)
    wanted = [name for name in parts.columns if name in node.schema]
    return [
        {name: literal_term(node.plan, row[name], node.schema[name]) for name in wanted}
        for row in parts.iter_rows(named=True)
    ]


def are_local_files(paths: list[Any]) -> bool:
    return bool(paths) and all(isinstance(path, str) and os.path.isfile(path) for path in paths)


def _check_plain_parquet(node: Node) -> None:
    (kind, settings, *_), options = node.fields.scan_type, node.fields.file_options
    if kind != "parquet":
        raise Unsupported(f"a scan of {kind} files, which Polars reads by rules of its own")
    given = [name for name in _OTHER_WORK if getattr(options, name) is not None]
    given += [name for name in ("schema", "decryption") if json.loads(settings).get(name) is not None]
    if given:
        raise Unsupported(f"scan_parquet with {given[0]}")
    if not are_local_files(node.fields.paths):
        raise Unsupported("scan_parquet of something other than files on this machine")


@NODES.add(
    {"Scan": "pl.scan_parquet"},
    unless="Other formats. Remote or encrypted files. Files with unlike columns. `schema` or `include_file_paths`.",
)
def file_scan(node: Node) -> Relation:
    _check_plain_parquet(node)
    options = node.fields.file_options
    index_name, offset = options.row_index or (None, 0)
    schema = {name: dtype for name, dtype in node.schema.items() if name != index_name}
    paths = [os.path.abspath(path) for path in node.fields.paths]
    parts = []
    for path, partition in zip(paths, _partition_values(node), strict=True):
        stored = {name: dtype for name, dtype in schema.items() if name not in partition}
        part = _source(node, "parquet", stored, path=path, like=paths[0])
        parts.append(part.select(part.columns | partition) if partition else part)
    rows = concatenated(parts, schema)
    if index_name in node.schema:
        rows = rows.with_row_index(index_name, offset, node.schema[index_name])
    predicate = node.fields.predicate
    rows = _filtered(node, rows.slice(options.n_rows), predicate and predicate.node)
    return rows.keep(node.schema)
