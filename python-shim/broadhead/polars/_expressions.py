"""Translates the expressions of one node of Polars' plan. _functions/ has a translator for each function."""

from __future__ import annotations

import datetime
import functools
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from ._coverage import FUNCTIONS, Unsupported
from ._dtypes import TICKS_PER_SECOND, Dtype
from ._plan import Plan
from ._terms import Term, constant

_EPOCH = datetime.datetime(1970, 1, 1)
_MICROSECOND = datetime.timedelta(microseconds=1)
_CONDITIONS = ("Eq", "NotEq", "Lt", "LtEq", "Gt", "GtEq", "EqValidity", "NotEqValidity")


@dataclass(frozen=True)
class Scope:
    """Where an expression stands."""

    plan: Plan
    # The node by whose columns Polars types the expression.
    node: int
    columns: dict[str, Term]
    # Whether aggregates see one group at a time, as in `agg` and `over`.
    grouped: bool = False
    # Whether the input is known to have exactly one row.
    one_row: bool = False
    # Columns with one value in all rows. They are given only where an aggregate would be broadcast to the rows.
    uniform: frozenset[str] = field(default_factory=frozenset)

    def translate(self, place: int) -> Term:
        expression = self.plan.expression(place)
        kind = type(expression).__name__
        if kind == "Column":
            return self.columns[expression.name]
        if kind == "Literal":
            return literal_term(self.plan, expression.value, expression.dtype)
        call = Call(self, place, expression)
        term: Term = FUNCTIONS.find(call.name, "expression").translate(call)
        return term.typed(call.dtype)

    def view(self, place: int) -> Call:
        """An expression to look at, without translating it."""
        return Call(self, place, self.plan.expression(place))

    def named(self, expressions: list[Any]) -> dict[str, Term]:
        return {expression.output_name: self.translate(expression.node) for expression in expressions}


class Call:
    """Any expression, as a function's name, the places of its arguments, and its options."""

    def __init__(self, scope: Scope, place: int, expression: Any) -> None:
        self.scope, self.place, self.expression = scope, place, expression
        self.name, self.inputs, self.options = _parts_of(expression)

    @functools.cached_property
    def args(self) -> list[Term]:
        return [self.scope.translate(place) for place in self.inputs]

    @property
    def value(self) -> Term:
        """The first argument. The others are not translated."""
        return self.scope.translate(self.inputs[0])

    @property
    def within_rows(self) -> Scope:
        """The scope for the arguments of an aggregate or window function, whose number of values matters."""
        return replace(self.scope, uniform=frozenset())

    @functools.cached_property
    def dtype(self) -> Dtype:
        if self.name == "Cast":
            return self.expression.dtype
        if self.name.removeprefix("Operator.") in _CONDITIONS:
            return pl.Boolean()
        try:
            return self.scope.plan.dtype(self.place, self.scope.node)
        except pl.exceptions.ColumnNotFoundError:
            # No node has all the columns that the condition of a semi or anti join reads.
            if self.name.startswith("BooleanFunction."):
                return pl.Boolean()
            if self.name in ("Operator.And", "Operator.Or"):
                return self.args[0].dtype
            raise self.refuse("in the condition of a join") from None

    def literal(self, index: int) -> Any:
        """An argument that the engine takes as an option."""
        given = self.scope.view(self.inputs[index])
        if given.name != "Literal" or type(given.expression.value).__name__ == "PySeries":
            raise self.refuse("with an argument that is not a literal")
        return given.expression.value

    def text(self, index: int) -> str:
        if not isinstance(value := self.literal(index), str):
            raise self.refuse(f"with the argument {value!r}")
        return value

    def integer(self, index: int) -> int:
        if type(value := self.literal(index)) is not int or abs(value) >= 2**31:
            raise self.refuse(f"with the argument {value!r}")
        return value

    def items(self, index: int) -> pl.Series:
        """An argument that is one literal list."""
        given = self.scope.view(self.inputs[index])
        if given.name != "Literal" or given.expression.dtype.base_type() not in (pl.List, pl.Array):
            raise self.refuse("with values that are not a literal list")
        value, dtype = given.expression.value, given.expression.dtype
        if isinstance(value, list) and not _has_nanoseconds(dtype.inner):
            return pl.Series(value, dtype=dtype.inner)
        lists: Any = pl.Series._from_pyseries(value) if type(value).__name__ == "PySeries" else []
        if len(lists) == 1 and isinstance(items := lists[0], pl.Series):
            return items
        raise self.refuse(f"with this literal of type {dtype}")

    def refuse(self, case: str) -> Unsupported:
        return Unsupported(f"{FUNCTIONS[self.name].spelling} {case}")

    def refuse_types(self, *terms: Term) -> Unsupported:
        return self.refuse(f"of {' and '.join(str(term.dtype) for term in terms)}")


def _parts_of(expression: Any) -> tuple[str, list[int], tuple[Any, ...]]:
    match type(expression).__name__:
        case "Function":
            return str(expression.function_data[0]), expression.input, tuple(expression.function_data[1:])
        case "BinaryExpr":
            return str(expression.op), [expression.left, expression.right], ()
        case "Agg":
            return f"Agg.{expression.name}", expression.arguments, (expression.options,)
        case "Cast":
            return "Cast", [expression.expr], (expression.options,)
        case "Ternary":
            return "Ternary", [expression.predicate, expression.truthy, expression.falsy], ()
        case "Filter":
            return "Filter", [expression.input, expression.by], ()
        case "Slice":
            return "Slice", [expression.input, expression.offset, expression.length], ()
        case "Gather":
            return "Gather", [expression.expr, expression.idx], ()
        case kind:
            return kind, [], ()


def _has_nanoseconds(dtype: Dtype) -> bool:
    return bool(dtype == pl.Time or getattr(dtype, "time_unit", None) == "ns")


def literal_term(plan: Plan, value: Any, dtype: Dtype) -> Term:
    if type(value).__name__ == "PySeries":
        raise Unsupported("a Series as a literal")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        if _has_nanoseconds(dtype) and (isinstance(value, datetime.timedelta) or plan.has_nanosecond_literal):
            raise Unsupported("a literal with nanoseconds")
        value = _ticks(value, dtype)
    return constant(value, dtype)


def _ticks(value: datetime.date | datetime.time | datetime.timedelta, dtype: Dtype) -> int:
    if isinstance(value, datetime.time):
        return (datetime.datetime.combine(_EPOCH, value) - _EPOCH) // _MICROSECOND * 1000
    if isinstance(value, datetime.datetime):
        value = value - (_EPOCH.replace(tzinfo=datetime.timezone.utc) if value.tzinfo else _EPOCH)
    elif isinstance(value, datetime.date):
        return (value - _EPOCH.date()).days
    return value // _MICROSECOND * TICKS_PER_SECOND[dtype.time_unit] // 10**6
