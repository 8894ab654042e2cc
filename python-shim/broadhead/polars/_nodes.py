"""The nodes that have one input, and those that put several side by side or end to end."""

from __future__ import annotations

import functools
from dataclasses import replace

import polars as pl

from ._coverage import NODES, Unsupported
from ._expressions import Scope
from ._functions.casts import converted
from ._functions.comparisons import sort_keys
from ._joins import beside_one_row
from ._plan import Schema
from ._relation import Node, Relation, concatenated
from ._terms import Shape, Term, call, constant, over


@NODES.add({"Cache": "a subquery that is used twice"})
def cache(node: Node) -> Relation:
    cached = node.translation.cached
    if node.fields.id_ not in cached:
        cached[node.fields.id_] = node.input()
    return cached[node.fields.id_]


@NODES.add({"SimpleProjection": "select, drop, rename"})
def simple_projection(node: Node) -> Relation:
    return node.input().keep(node.schema)


@NODES.add({"MapFunction.hint_sorted": "set_sorted", "MapFunction.rechunk": "rechunk"})
def unchanged(node: Node) -> Relation:
    return node.input()


def _exploded(rows: Relation, names: list[str], empty_as_null: bool, keep_nulls: bool, schema: Schema) -> Relation:
    if any(rows.schema[name] != pl.List for name in names):
        raise Unsupported("explode of anything but lists")
    options = {"emptyAsNull": empty_as_null, "keepNulls": keep_nulls}
    return Relation(rows.program, rows.program.step("explode", rows.step, names=names, options=options), schema)


def _as_own_rows(rows: Relation, scope: Scope, place: int) -> Relation:
    """An expression that may change the number or order of its values, as a relation with the column "value"."""
    given = scope.view(place)
    if given.name == "Filter":
        value, condition = given.args
        if value.shape is Shape.ROWS:
            both = rows.select({"value": value, "kept": condition})
            return both.filter(both.columns["kept"]).keep(["value"])
    if given.name in ("unique", "drop_nulls"):
        values = _as_own_rows(rows, scope, given.inputs[0])
        if given.name == "unique":
            return values.then("distinct", keys=["value"], keep="first", ordered=given.options[0])
        return values.filter(call("is_valid", values.columns["value"]))
    if given.name == "Explode":
        lists, (empty_as_null, keep_nulls) = _as_own_rows(rows, scope, given.expression.expr), given.expression.options
        return _exploded(lists, ["value"], empty_as_null, keep_nulls, {"value": given.dtype})
    if given.name == "Sort":
        values, (_, nulls_last, descending) = _as_own_rows(rows, scope, given.expression.expr), given.expression.options
        return _sorted(values, [(values.columns["value"], descending, nulls_last)])
    return rows.evaluate({"value": scope.translate(place)})


@NODES.add(
    {"Select": "select"},
    unless="`unique`, `sort`, `filter`, `drop_nulls` or `explode` of a whole column, beside another output.",
)
def select(node: Node) -> Relation:
    rows, outputs = node.input(), node.fields.expr
    scope = node.scope(rows)
    if len(outputs) != 1 or scope.view(outputs[0].node).name not in (
        "Filter",
        "unique",
        "drop_nulls",
        "Sort",
        "Explode",
    ):
        return rows.evaluate(scope.named(outputs))
    values = _as_own_rows(rows, scope, outputs[0].node)
    return values.select({outputs[0].output_name: values.columns["value"]})


@NODES.add({"HStack": "with_columns"})
def with_columns(node: Node) -> Relation:
    rows = node.input()
    if not rows.schema:
        raise Unsupported("with_columns of a frame without columns")
    return rows.select(rows.columns | node.scope(rows, uniform=rows.uniform).named(node.fields.exprs))


@NODES.add({"Filter": "filter, drop_nulls, remove"})
def filter_(node: Node) -> Relation:
    rows = node.input()
    return rows.filter(node.scope(rows, uniform=rows.uniform).translate(node.fields.predicate.node))


@NODES.add({"Slice": "slice, head, tail"})
def slice_(node: Node) -> Relation:
    return node.input().slice((node.fields.offset, node.fields.len))


def _sorted(rows: Relation, directions: list[tuple[Term, bool, bool]]) -> Relation:
    keys = [key for direction in directions for key in sort_keys(*direction) if key.term.shape is Shape.ROWS]
    if not keys:
        return rows
    terms = [rows.program.term(key.term) for key in keys]
    return rows.then("sort", keys=terms, directions=[key.direction for key in keys])


@NODES.add({"Sort": "sort, top_k, bottom_k"}, unless="Lists and structs as keys.")
def sort(node: Node) -> Relation:
    rows = node.input()
    keys = [node.scope(rows).translate(key.node) for key in node.fields.by_column]
    nulls_last, descending = (flags * len(keys) if len(flags) == 1 else flags for flags in node.fields.sort_options[1:])
    return _sorted(rows, list(zip(keys, descending, nulls_last, strict=True))).slice(node.fields.slice)


@NODES.add({"GroupBy": "group_by"}, unless="`group_by_dynamic`, `rolling` and `map_groups`.")
def group_by(node: Node) -> Relation:
    fields = node.fields
    if fields.options.dynamic or fields.options.rolling or fields.apply:
        raise Unsupported("group_by_dynamic, rolling or map_groups")
    rows = node.input()
    keys = node.scope(rows).named(fields.keys)
    values = replace(node.scope(rows), grouped=True, one_row=False).named(fields.aggs)
    # An aggregate's argument must go row by row, so one that needs its whole group is first made a column.
    windows: dict[str, Term] = {}

    @functools.cache
    def over_groups(term: Term) -> Term:
        if term.shape is not Shape.ROWS:
            return replace(term, args=tuple(map(over_groups, term.args)))
        if not term.spans:
            return term
        name = f"\0window {len(windows)}"
        windows[name] = over(term, list(keys.values()), [])
        return Term("column", name, shape=Shape.ROWS)

    if not keys or any(term.shape is Shape.ROWS for term in values.values()):
        raise Unsupported("agg of several values for each group")
    values = {name: over_groups(term) for name, term in values.items()}
    if windows:
        rows = rows.select(rows.columns | windows)
    return rows.aggregate(keys, values, fields.maintain_order).slice(fields.options.slice)


@NODES.add({"Distinct": "unique"})
def distinct(node: Node) -> Relation:
    keep, subset, ordered, bounds = node.fields.options
    rows = node.input()
    keys = list(rows.schema if subset is None else subset)
    if not keys:
        raise Unsupported("unique by no columns")
    return rows.then("distinct", keys=keys, keep=keep, ordered=ordered).slice(bounds)


@NODES.add({"Union": "pl.concat"})
def union(node: Node) -> Relation:
    return concatenated(node.inputs(), node.schema).slice(node.fields.slice)


@NODES.add(
    {"HConcat": 'pl.concat(how="horizontal"), a scalar subquery'},
)
def horizontal_concat(node: Node) -> Relation:
    (first, *others), (_, is_strict, broadcasts) = node.inputs(), node.fields.options
    if all(other.one_row for other in others) and (broadcasts or first.one_row):
        return functools.reduce(beside_one_row, others, first)
    if broadcasts:
        raise Unsupported("a subquery that may give one row or several")
    steps = (part.step for part in (first, *others))
    return Relation(node.program, node.program.step("zip", *steps, pads=not is_strict), node.schema)


@NODES.add({"MapFunction.row_index": "with_row_index"})
def row_index(node: Node) -> Relation:
    _, name, offset = node.fields.function
    return node.input().with_row_index(name, offset, node.schema[name])


@NODES.add({"MapFunction.explode": "explode"}, unless="Arrays of fixed width.")
def explode(node: Node) -> Relation:
    _, names, empty_as_null, keep_nulls = node.fields.function
    return _exploded(node.input(), names, empty_as_null, keep_nulls, node.schema)


@NODES.add({"MapFunction.unnest": "unnest"})
def unnest(node: Node) -> Relation:
    _, names, separator = node.fields.function
    step = node.program.step("unnest", node.input().step, names=names, options={"separator": separator})
    return Relation(node.program, step, node.schema)


@NODES.add({"MapFunction.unpivot": "unpivot"})
def unpivot(node: Node) -> Relation:
    _, index, names, variable, value = node.fields.function
    rows = node.input()
    if not names:
        raise Unsupported("unpivot of no columns")
    columns = rows.columns
    kept = {name: columns[name] for name in index}
    parts = [{variable: constant(name), value: converted(columns[name], node.schema[value])} for name in names]
    return concatenated([rows.select(kept | part) for part in parts], node.schema)
