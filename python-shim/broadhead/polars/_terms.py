"""The engine's expressions, as the translators build them."""

from __future__ import annotations

import enum
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl

from ._coverage import Unsupported
from ._dtypes import Dtype, engine_type


class Shape(enum.IntEnum):
    """How many values Polars computes for an expression. It broadcasts the smaller shapes to the larger."""

    CONSTANT = 0
    # One for the whole frame, or one for each group.
    AGGREGATE = 1
    ROWS = 2


class Constant(NamedTuple):
    value: Any
    # The name of its Arrow type.
    type: str


@dataclass(frozen=True, eq=False)
class Term:
    """src/python/translated/terms.ts lists the kinds, and what `detail` is for each."""

    kind: str
    detail: Any
    args: tuple[Term, ...] = ()
    shape: Shape = Shape.CONSTANT
    # Whether a row's value depends on other rows.
    spans: bool = False
    # Polars' type for it. The steps within the translation of one function have none.
    dtype: Dtype = None

    def typed(self, dtype: Dtype) -> Term:
        """With Polars' type, to which the engine converts it if Arrow's rules gave it another."""
        if self.dtype is not None and self.dtype == dtype:
            return self
        return replace(_over_args("conform", engine_type(dtype), (self,)), dtype=dtype)

    def broadcast(self) -> Term:
        return replace(self, shape=Shape.ROWS)


_PLAIN_DTYPES = {bool: pl.Boolean(), int: pl.Int64(), float: pl.Float64(), str: pl.String()}


def _over_args(kind: str, detail: Any, args: tuple[Term, ...]) -> Term:
    shape = max((arg.shape for arg in args), default=Shape.CONSTANT)
    return Term(kind, detail, args, shape, any(arg.spans for arg in args))


def column(name: str, dtype: Dtype) -> Term:
    return Term("column", name, shape=Shape.ROWS, dtype=dtype)


def constant(value: Any, dtype: Dtype = None) -> Term:
    """A temporal value is given as the integer that stores it."""
    dtype = _PLAIN_DTYPES[type(value)] if dtype is None else dtype
    name = engine_type(dtype)
    if not isinstance(name, str):
        if value is not None:
            raise Unsupported(f"a literal of type {dtype}")
        return replace(cast(constant(None, pl.Null()), dtype), dtype=dtype)
    if dtype.is_decimal() and value is not None:
        # Polars gives literals 38 digits. With only those that it needs, arithmetic on it needs no overflow checks.
        digits = max(Decimal(value).adjusted() + 1, 1) + dtype.scale
        value, name = format(Decimal(value), "f"), f"decimal128({min(digits, 38)}, {dtype.scale})"
    return Term("constant", Constant(value, name), dtype=dtype)


def call(function: str, *args: Term | bool | int | float | str, **options: Any) -> Term:
    """A function that works row by row. A plain value is a bool, an int64, a float64 or a string."""
    terms = tuple(arg if isinstance(arg, Term) else constant(arg) for arg in args)
    return _over_args("call", (function, options), terms)


def method(name: str, *args: Term | int, **options: Any) -> Term:
    """A method of the first argument that has Polars' meaning in the engine too, and works row by row."""
    terms = tuple(arg if isinstance(arg, Term) else constant(arg) for arg in args)
    return _over_args("method", (name, options), terms)


def when(condition: Term, then: Term, otherwise: Term) -> Term:
    return _over_args("when", None, (condition, then, otherwise))


def cast(value: Term, dtype: Dtype, **options: bool) -> Term:
    """Arrow's cast, which raises for a value that would change unless an option allows it."""
    return call("cast", value, target_type=engine_type(dtype), **options)


def spanning(term: Term, shape: Shape = Shape.ROWS) -> Term:
    """Marks a call or a method whose result depends on several rows."""
    # Polars would see one value, where the engine sees that value in every row.
    if any(arg.shape is not Shape.ROWS for arg in term.args):
        raise Unsupported("an aggregate or window function of a single value")
    return replace(term, shape=shape, spans=True)


def aggregate(function: str, *args: Term, **options: Any) -> Term:
    return spanning(call(function, *args, **options), Shape.AGGREGATE)


def running(function: str, *args: Term, **options: Any) -> Term:
    """A function that gives each row a value that depends on other rows."""
    return spanning(call(function, *args, **options))


def position() -> Term:
    """Each row's place in its group, from 0."""
    return call("subtract", running("cumulative_sum", constant(1).broadcast()), 1)


@dataclass(frozen=True)
class SortKey:
    term: Term
    descending: bool
    nulls_first: bool

    @property
    def direction(self) -> dict[str, bool]:
        return {"descending": self.descending, "nullsFirst": self.nulls_first}


def over(value: Term, keys: list[Term], order: list[SortKey]) -> Term:
    """The value within each row's group."""
    keys = [key for key in keys if key.shape is Shape.ROWS]
    order = [key for key in order if key.term.shape is Shape.ROWS]
    if not value.spans or not (keys or order):
        return value.broadcast()
    args = (value, *keys, *(key.term for key in order))
    return Term("over", [key.direction for key in order], args, Shape.ROWS, True, value.dtype)


def null_unless(condition: Term, value: Term) -> Term:
    return replace(call("if_else", condition, value, constant(None, pl.Null())), dtype=value.dtype)


def failing_if(condition: Term, value: Term) -> Term:
    """The value, or an error in a row where the condition is true. Polars then raises its own error for the query."""
    return replace(call("choose", cast(call("coalesce", condition, False), pl.Int8()), value), dtype=value.dtype)
