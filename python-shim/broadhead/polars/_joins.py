"""Joins. Each side's columns get private names, so that the result can take exactly those of Polars' schema."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from ._coverage import NODES, Unsupported
from ._dtypes import is_text
from ._expressions import Scope
from ._functions.casts import converted, physical
from ._functions.comparisons import compare
from ._relation import Node, Relation
from ._terms import Shape, Term, call, column, constant

_MIRRORED = {"inner": "inner", "left": "right", "right": "left", "full": "full"}


class Side(NamedTuple):
    """An input of a join. `prefix` starts the private names of its columns."""

    rows: Relation
    prefix: str
    keys: list[Term]

    @property
    def columns(self) -> dict[str, Term]:
        """After the join, by their own names."""
        return {name: column(f"{self.prefix} {name}", dtype) for name, dtype in self.rows.schema.items()}

    @property
    def key_names(self) -> list[str]:
        return [f"{self.prefix}:{i}" for i in range(len(self.keys))]

    def prepared(self, extra: list[Term] | None = None) -> Relation:
        """With private names, and copies of the keys for the join to consume. `extra` are named "left+0" and so on."""
        own = {f"{self.prefix} {name}": term for name, term in self.rows.columns.items()}
        others = {f"{self.prefix}+{i}": term for i, term in enumerate(extra or [])}
        return self.rows.select(own | others | dict(zip(self.key_names, self.keys, strict=True)))


def _joined(first: Side, second: Side, how: str, ordered: bool, where: Term | None = None, **extra: Any) -> Relation:
    program = first.rows.program
    inputs = [side.prepared(extra.get(side.prefix)).step for side in (first, second)]
    condition = {} if where is None else {"where": program.term(where)}
    keys = {"leftOn": first.key_names, "rightOn": second.key_names}
    return Relation(program, program.step("join", *inputs, how=how, ordered=ordered, **keys, **condition), {})


def beside_one_row(rows: Relation, single: Relation) -> Relation:
    left, right = Side(rows, "left", []), Side(single, "right", [])
    both = _joined(left, right, "inner", True).select(left.columns | right.columns)
    return replace(both, one_row=rows.one_row, uniform=rows.uniform | set(single.schema), valid=rows.valid)


def _matching_nulls(key: Term) -> list[Term]:
    """Keys that are never null, and are equal where this one is equal or both are null."""
    if key.dtype.is_nested() or key.dtype in (pl.Null, pl.Binary):
        raise Unsupported(f"a join that matches nulls of type {key.dtype}")
    zero = "" if is_text(key.dtype) else False if key.dtype == pl.Boolean else 0
    return [call("coalesce", key, constant(zero, key.dtype)), call("is_null", key)]


def _sides(node: Node, nulls_equal: bool) -> tuple[Side, Side]:
    left, right = Side(node.input(0), "left", []), Side(node.input(1), "right", [])
    scopes = node.scope(left.rows, 0), node.scope(right.rows, 1)
    for pair in zip(node.fields.left_on, node.fields.right_on, strict=True):
        keys = [scope.translate(key.node) for scope, key in zip(scopes, pair, strict=True)]
        if any(key.dtype.is_nested() or key.shape is Shape.AGGREGATE for key in keys):
            raise Unsupported("a join on lists, structs or aggregates")
        sides = list(zip((left, right), keys, strict=True))
        both_have_nulls = not any(key.kind == "column" and key.detail in side.rows.valid for side, key in sides)
        for side, key in sides:
            side.keys.extend(_matching_nulls(key) if nulls_equal and both_have_nulls else [key])
    return left, right


def _outputs(node: Node, left: Side, right: Side, how: str) -> dict[str, Term]:
    """The columns of the result. For a semi or anti join, those that its condition can read."""
    _, _, _, suffix, coalesces, _ = node.fields.options
    ours, theirs = left.columns, right.columns
    pairs = zip(node.fields.left_on, node.fields.right_on, strict=True) if coalesces else ()
    for left_name, right_name in ((one.output_name, other.output_name) for one, other in pairs):
        if how == "full":
            dtype = node.schema[left_name]
            keys = (converted(key, dtype) for key in (left.columns[left_name], right.columns[right_name]))
            ours[left_name] = call("coalesce", *keys).typed(dtype)
        ours.pop(left_name, None) if how == "right" else theirs.pop(right_name, None)
    return _side_by_side(ours, theirs, suffix)


def _side_by_side(ours: dict[str, Term], theirs: dict[str, Term], suffix: str) -> dict[str, Term]:
    return ours | {name + suffix if name in ours else name: term for name, term in theirs.items()}


def _condition(node: Node, columns: dict[str, Term]) -> Term | None:
    if node.fields.predicate is None:
        return None
    return Scope(node.plan, node.place, columns).translate(node.fields.predicate.node)


def _inequality_join(node: Node, left: Side, right: Side, operators: list[Any]) -> Relation:
    """Polars has taken one or two comparisons out of the condition, and lists their operands as the keys."""
    names = [str(operator).removeprefix("Operator.") for operator in operators if operator is not None]
    outputs = _outputs(node, left, right, "inner")
    where = _condition(node, outputs) or constant(True)
    for i, name in enumerate(names):
        one, other = (column(f"{side.prefix}+{i}", side.keys[i].dtype) for side in (left, right))
        where = call("and_kleene", where, compare(name, one, other))
    first, second = left._replace(keys=[]), right._replace(keys=[])
    return _joined(first, second, "inner", True, where, left=left.keys, right=right.keys).select(outputs)


def _equality_join(node: Node, left: Side, right: Side, how: str, order: str) -> Relation:
    outputs = _outputs(node, left, right, how)
    where = _condition(node, outputs)
    if how in ("semi", "anti"):
        rows = _joined(left, right, how, order != "none", where).select(left.columns)
        return replace(rows, uniform=left.rows.uniform, valid=left.rows.valid)
    # The engine's rows come in the order of its first input.
    if order.startswith("right") or (how == "right" and order == "none"):
        return _joined(right, left, _MIRRORED[how], order != "none", where).select(outputs)
    rows = _joined(left, right, how, order != "none", where).select(outputs)
    return replace(rows, valid=left.rows.valid) if how in ("inner", "left") else rows


def _asof_join(node: Node, left: Side, right: Side, details: list[Any]) -> Relation:
    """The engine needs no sorted keys, so it also answers where Polars would refuse unsorted ones."""
    strategy, tolerance, _, left_by, right_by, takes_equal, _ = details
    _, _, _, suffix, coalesces, _ = node.fields.options
    if not all(key.dtype.is_temporal() or key.dtype.is_integer() or key.dtype.is_float() for key in left.keys):
        raise Unsupported(f"join_asof on {left.keys[0].dtype}")
    for side, names in ((left, left_by), (right, right_by)):
        # Polars gives the tolerance in the ticks of the keys.
        side.keys[0] = physical(side.keys[0]) if side.keys[0].dtype.is_temporal() else side.keys[0]
        side.keys.extend(side.rows.columns[name] for name in names or ())
    options: dict[str, Any] = {"leftOn": left.key_names[0], "rightOn": right.key_names[0], "strategy": strategy}
    options |= {"allowExactMatches": takes_equal} | ({} if tolerance is None else {"tolerance": tolerance})
    options |= {"byLeft": left.key_names[1:], "byRight": right.key_names[1:]} if left_by else {}
    inputs = left.prepared().step, right.prepared().step
    step = node.program.step("asof", *inputs, options=node.program.value(options))
    left_key, right_key = node.fields.left_on[0].output_name, node.fields.right_on[0].output_name
    merged = [*(right_by or ()), *([right_key] if coalesces and left_key == right_key else [])]
    ours, theirs = left.columns, {name: term for name, term in right.columns.items() if name not in merged}
    return Relation(node.program, step, {}).select(_side_by_side(ours, theirs, suffix))


@NODES.add(
    {"Join": "join, join_where, join_asof"}, unless="`validate`. Lists and structs as keys. `join_asof` on text."
)
def join(node: Node) -> Relation:
    kind, nulls_equal, bounds, _, _, order = node.fields.options
    name, *details = [kind] if isinstance(kind, str) else kind
    left, right = _sides(node, nulls_equal)
    if name == "IEJoin" and order == "none":
        rows = _inequality_join(node, left, right, details)
    elif name == "AsOf":
        rows = _asof_join(node, left, right, details)
    elif name in ("Inner", "Left", "Right", "Full", "Semi", "Anti", "Cross"):
        if details not in ([], ["fused_predicate"], ["cross_and_filter"]):
            raise Unsupported(f"a join of the kind {kind}")
        if left.keys and node.plan.validates_a_join:
            raise Unsupported("a join with validate")
        rows = _equality_join(node, left, right, "inner" if name == "Cross" else name.lower(), order)
    else:
        raise Unsupported(f"a join of the kind {name}")
    if list(rows.schema.items()) != list(node.schema.items()):
        raise Unsupported("a join whose keys change their names or types")
    return rows.slice(bounds)
