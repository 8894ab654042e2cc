"""Aggregates, of the whole frame or of each group."""

from __future__ import annotations

import math
from typing import NamedTuple

import polars as pl

from .._coverage import FUNCTIONS
from .._dtypes import is_categorical
from .._expressions import Call, Scope
from .._terms import Shape, Term, aggregate, call, cast, constant, failing_if, null_unless
from .casts import converted, physical
from .comparisons import compare, in_order


class Input(NamedTuple):
    """An aggregate's argument, from which `filter` and `drop_nulls` may have taken rows."""

    # It is null in the rows that were dropped.
    value: Term
    # Which rows are left, if any can have been dropped.
    kept: Term | None = None
    # False if none of the rows that are left is null.
    keeps_nulls: bool = True


def _input_at(scope: Scope, place: int) -> Input:
    given = scope.view(place)
    if given.name not in ("Filter", "drop_nulls"):
        return Input(scope.translate(place))
    value, kept, keeps_nulls = _input_at(scope, given.inputs[0])
    if given.name == "drop_nulls":
        return Input(value, call("is_valid", value), False)
    condition = scope.translate(given.inputs[1])
    if kept is not None or value.shape is not Shape.ROWS or condition.dtype != pl.Boolean:
        raise given.refuse("of a single value, or of values that are already filtered")
    return Input(null_unless(condition, value), call("coalesce", condition, False), keeps_nulls)


def _input(c: Call) -> Input:
    return _input_at(c.within_rows, c.inputs[0])


@FUNCTIONS.add(
    {"Filter": "filter", "drop_nulls": "drop_nulls"}, unless="Anywhere but directly inside an aggregate or `select`."
)
def fewer_rows(c: Call) -> Term:
    raise c.refuse("outside an aggregate")


def _count_of(condition: Term) -> Term:
    return aggregate("sum", cast(condition, pl.Int64()), min_count=0)


def _length(given: Input) -> Term:
    return aggregate("count", given.value, mode="all") if given.kept is None else _count_of(given.kept)


@FUNCTIONS.add({"Len": "pl.len"})
def length(_: Call) -> Term:
    return aggregate("count_all")


@FUNCTIONS.add({"Agg.count": "count"})
def count(c: Call) -> Term:
    (with_nulls,) = c.options
    return _length(_input(c)) if with_nulls else aggregate("count", _input(c).value)


def _null_count(given: Input) -> Term:
    return call("subtract", _length(given), aggregate("count", given.value))


@FUNCTIONS.add({"null_count": "null_count", "BooleanFunction.HasNulls": "has_nulls"})
def null_count(c: Call) -> Term:
    nulls = _null_count(_input(c))
    return nulls if c.name == "null_count" else call("greater", nulls, 0)


@FUNCTIONS.add({"Agg.n_unique": "n_unique"})
def n_unique(c: Call) -> Term:
    given = _input(c)
    if given.kept is None:
        return aggregate("count_distinct", given.value, mode="all")
    values = aggregate("count_distinct", given.value)
    return call("add", values, call("min_element_wise", _null_count(given), 1)) if given.keeps_nulls else values


def _number(c: Call, value: Term) -> Term:
    if not (value.dtype.is_numeric() or value.dtype == pl.Boolean):
        raise c.refuse_types(value)
    return converted(value, pl.UInt8()) if value.dtype == pl.Boolean else value


@FUNCTIONS.add({"Agg.sum": "sum"})
def sum_(c: Call) -> Term:
    value, (null_if_empty,) = _input(c).value, c.options
    if value.dtype == pl.Duration:
        return cast(aggregate("sum", physical(value), min_count=int(null_if_empty)), c.dtype)
    return aggregate("sum", _number(c, value), min_count=int(null_if_empty))


@FUNCTIONS.add({"product": "product"}, unless="Decimals.")
def product(c: Call) -> Term:
    value = _number(c, _input(c).value)
    if value.dtype.is_decimal():
        raise c.refuse_types(value)
    return aggregate("product", value, min_count=0)


@FUNCTIONS.add({"Agg.mean": "mean"}, unless="Dates and times.")
def mean(c: Call) -> Term:
    value = _number(c, _input(c).value)
    if not value.dtype.is_decimal():
        return aggregate("mean", value)
    # Arrow's mean of decimals is a decimal. These are Polars' steps, from the sum in units of the last digit.
    unit = 10**value.dtype.scale
    units = cast(call("multiply", aggregate("sum", value), constant(unit, pl.Decimal(38, 0))), pl.Float64())
    return call("divide", call("divide", units, cast(aggregate("count", value), pl.Float64())), float(unit))


@FUNCTIONS.add({"Agg.min": "min", "Agg.max": "max"}, unless="Lists and structs.")
def extreme(c: Call) -> Term:
    value, (nan_wins,), function = _input(c).value, c.options, c.name.removeprefix("Agg.")
    if value.dtype == pl.Duration:
        return cast(aggregate(function, physical(value)), c.dtype)
    result = aggregate(function, in_order(value))
    if isinstance(value.dtype, pl.Enum):
        return call("choose", result, *value.dtype.categories)
    if nan_wins and value.dtype.is_float():
        has_nan = aggregate("any", call("is_nan", value), min_count=0)
        return call("if_else", has_nan, constant(math.nan, value.dtype), result)
    return result


@FUNCTIONS.add({"Agg.std": "std", "Agg.var": "var"}, unless="Durations.")
def spread(c: Call) -> Term:
    value = converted(_number(c, _input(c).value), pl.Float64())
    return aggregate("stddev" if c.name == "Agg.std" else "variance", value, ddof=c.options[0])


@FUNCTIONS.add({"corr": "pl.corr"}, unless="`pl.cov`. Spearman's correlation.")
def correlation(c: Call) -> Term:
    if c.options[0] != "pearson":
        raise c.refuse(f"by the method {c.options[0]}")
    pair = (converted(_number(c, c.within_rows.translate(place)), pl.Float64()) for place in c.inputs)
    result = call("coalesce", aggregate("correlation", *pair), math.nan)
    return null_unless(call("greater", aggregate("count_all"), 0), result)


@FUNCTIONS.add({"min_by": "min_by", "max_by": "max_by"}, unless="Lists and structs.")
def at_extreme(c: Call) -> Term:
    """The value in the first row whose key is the least or the greatest. Polars may take any such row."""
    value, key = c.within_rows.translate(c.inputs[0]), in_order(c.within_rows.translate(c.inputs[1]))
    is_extreme = compare("Eq", key, aggregate("min" if "min" in c.name else "max", key).typed(key.dtype))
    return _first_kept("first", null_unless(is_extreme, value), is_extreme)


@FUNCTIONS.add({"Agg.median": "median", "quantile": "quantile"}, unless="Dates and times. `equiprobable`.")
def quantile(c: Call) -> Term:
    level, method = (0.5, "linear") if c.name == "Agg.median" else (c.literal(1), c.options[0])
    if method not in ("nearest", "lower", "higher", "midpoint", "linear") or not isinstance(level, int | float):
        raise c.refuse(f"at {level} by the method {method}")
    given = _number(c, _input(c).value)
    value = converted(given, pl.Float64())
    # Our quantiles leave NaNs out, and Polars sorts them last. So they stand as infinities, and are put back by place.
    sortable = call("if_else", call("is_nan", value), math.inf, value) if given.dtype.is_float() else value
    numbers = _count_of(call("invert", call("is_nan", value)))
    place = call("multiply", cast(call("subtract", aggregate("count", value), 1), pl.Float64()), float(level))

    def at(interpolation: str) -> Term:
        found = aggregate("hash_quantile", sortable, q=level, interpolation=interpolation)
        if not given.dtype.is_float():
            return found
        last = call("floor" if interpolation == "lower" else "ceil", place)
        is_nan = call("greater_equal", last, numbers)
        if interpolation == "linear":
            # Polars adds a share of the gap to the lower value, which from minus infinity to a number gives NaN.
            lowest = _count_of(call("equal", value, -math.inf))
            leaves_them = call("and", call("less", call("floor", place), lowest), call("greater_equal", last, lowest))
            is_nan = call("or", is_nan, leaves_them)
        return call("if_else", call("and", is_nan, call("is_valid", found)), math.nan, found)

    if method != "nearest":
        return at(method)
    # Polars rounds a place that is halfway up, and Arrow to the even one.
    return call("if_else", call("less", call("subtract", place, call("floor", place)), 0.5), at("lower"), at("higher"))


@FUNCTIONS.add(
    {"Agg.first": "first", "Agg.last": "last", "Agg.first_non_null": "first", "Agg.last_non_null": "last"},
    unless="After `sort`, `sort_by` or `reverse`.",
)
def first(c: Call) -> Term:
    source = c.scope.view(c.inputs[0])
    if source.name == "Column" and source.expression.name in c.scope.uniform:
        return c.value
    given, function = _input(c), "first" if "first" in c.name else "last"
    if c.name.endswith("non_null") or not given.keeps_nulls:
        return aggregate(function, given.value)
    if given.kept is None:
        return aggregate(function, given.value, skip_nulls=False)
    return _first_kept(function, given.value, given.kept)


def _first_kept(function: str, value: Term, kept: Term) -> Term:
    """`value` is null in the rows that are not kept, and may be null in the first or last that is."""
    return null_unless(aggregate(function, null_unless(kept, call("is_valid", value))), aggregate(function, value))


@FUNCTIONS.add({"Agg.item": "item"})
def item(c: Call) -> Term:
    given, (may_be_empty,) = _input(c), c.options
    value = aggregate("first", given.value)
    if c.scope.one_row and given.kept is None:
        return value
    return failing_if(call("greater" if may_be_empty else "not_equal", _length(given), 1), value)


@FUNCTIONS.add({"BooleanFunction.Any": "any", "BooleanFunction.All": "all"})
def any_or_all(c: Call) -> Term:
    given, (ignore_nulls,), function = _input(c), c.options, c.name.removeprefix("BooleanFunction.").lower()
    if given.value.dtype != pl.Boolean:
        raise c.refuse_types(given.value)
    value = given.value if given.kept is None else call("if_else", given.kept, given.value, function == "all")
    return aggregate(function, value, skip_nulls=ignore_nulls, min_count=0)


@FUNCTIONS.add(
    {"Agg.implode": "a list for each group"},
    unless="Outside `agg`. Categoricals. Anything that changes the list's length but `unique` and `head`.",
)
def implode(c: Call) -> Term:
    source = c.within_rows.view(c.inputs[0])
    if not c.scope.grouped or is_categorical(c.dtype.inner):
        raise c.refuse("outside agg, or of categoricals")
    if source.name == "unique":
        return aggregate("hash_distinct", source.value, mode="all")
    if source.name == "Slice":
        start, length = (source.scope.view(place) for place in source.inputs[1:])
        if start.name != "Literal" or length.name != "Literal" or start.expression.value < 0:
            raise c.refuse("of a slice that is not a literal one from the start")
        stop = start.expression.value + min(length.expression.value, 2**32)
        return call("list_slice", aggregate("hash_list", source.value), start=start.expression.value, stop=stop)
    return aggregate("hash_list", c.within_rows.translate(c.inputs[0]))
