"""`over`, and the functions that give each row a value from other rows."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import polars as pl

from .._coverage import FUNCTIONS, Unsupported
from .._expressions import Call, Scope
from .._terms import (
    SortKey,
    Term,
    aggregate,
    call,
    cast,
    constant,
    method,
    null_unless,
    over,
    position,
    running,
    spanning,
)
from .arithmetic import sum_of
from .casts import converted, physical
from .comparisons import in_order, sort_keys


def _rows(c: Call) -> Term:
    return c.within_rows.translate(c.inputs[0])


def _order_of(scope: Scope, window: Call) -> list[SortKey]:
    place, descending = window.expression.order_by, window.expression.order_by_descending
    if place is None:
        return []
    key = scope.view(place)
    if key.name != "row_encode_ordered":
        return sort_keys(scope.translate(place), descending, window.expression.order_by_nulls_last)
    # Several keys come encoded as one.
    if descending:
        raise window.refuse("with several keys in reverse")
    directions = zip(key.args, key.options[0], key.options[1], strict=True)
    return [part for direction in directions for part in sort_keys(*direction)]


@FUNCTIONS.add(
    {"Window": "over"}, unless="A `mapping_strategy` other than the default. Inside `agg` or another `over`."
)
def window(c: Call) -> Term:
    if c.scope.grouped or c.expression.options.kind != "groups_to_rows":
        raise c.refuse("inside another group, or with a mapping strategy")
    scope = c.within_rows
    value = replace(scope, grouped=True).translate(c.expression.function)
    return over(value, [scope.translate(place) for place in c.expression.partition_by], _order_of(scope, c))


def _is_length(given: Call) -> bool:
    return given.name == "Len" or (given.name == "Cast" and _is_length(given.scope.view(given.inputs[0])))


@FUNCTIONS.add({"RangeFunction.IntRange": "pl.int_range"}, unless="Any range but that from 0 to `pl.len()`.")
def int_range(c: Call) -> Term:
    if c.literal(0) != 0 or c.options[0] != 1 or not _is_length(c.scope.view(c.inputs[1])):
        raise c.refuse("other than from 0 to pl.len()")
    return cast(position(), c.dtype)


@FUNCTIONS.add({"repeat": "pl.repeat"}, unless="Any length but `pl.len()`.")
def repeat(c: Call) -> Term:
    c.literal(0)
    if not _is_length(c.scope.view(c.inputs[1])):
        raise c.refuse("to a length other than pl.len()")
    return c.value.broadcast()


@FUNCTIONS.add({name: name for name in ("cum_sum", "cum_prod", "cum_min", "cum_max", "cum_count")}, unless="Decimals.")
def cumulative(c: Call) -> Term:
    value, (from_the_end,) = _rows(c), c.options
    if from_the_end:
        return running("reversed", _accumulated(c, running("reversed", value).typed(value.dtype)))
    return _accumulated(c, value)


@FUNCTIONS.add({"reverse": "reverse"})
def reverse(c: Call) -> Term:
    return running("reversed", _rows(c))


def _accumulated(c: Call, value: Term) -> Term:
    function = c.name.replace("cum", "cumulative")
    if c.name == "cum_count":
        return running("cumulative_sum", cast(call("is_valid", value), pl.Int64()))
    if value.dtype.is_temporal() and c.name in ("cum_min", "cum_max"):
        return cast(running(function, physical(value), skip_nulls=True), c.dtype)
    if not (c.dtype.is_integer() or c.dtype.is_float()):
        raise c.refuse_types(value)
    result = running(function, converted(value, c.dtype), skip_nulls=True)
    if c.name in ("cum_min", "cum_max") and c.dtype.is_float():
        # Until the first number comes, the result is NaN.
        is_number = cast(call("invert", call("is_nan", value)), pl.Int8())
        return call("if_else", cast(running("cumulative_max", is_number, skip_nulls=True), pl.Boolean()), result, value)
    return result


@FUNCTIONS.add({"shift": "shift", "shift_and_fill": "shift"}, unless="A distance that is not a literal.")
def shift(c: Call) -> Term:
    value, periods = _rows(c), c.integer(1)
    shifted = running("shift", value, periods=periods)
    if c.name == "shift":
        return shifted
    c.literal(2)
    is_inside = call("is_valid", running("shift", call("is_valid", value), periods=periods))
    return call("if_else", is_inside, shifted, converted(c.scope.translate(c.inputs[2]), c.dtype))


@FUNCTIONS.add({"diff": "diff"}, unless='`null_behavior="drop"`.')
def diff(c: Call) -> Term:
    value = _rows(c)
    if c.options[0] != "ignore":
        raise c.refuse("that drops nulls")
    return sum_of("subtract", value, running("shift", value, periods=c.integer(1)).typed(value.dtype), c.dtype)


@FUNCTIONS.add({"pct_change": "pct_change"})
def pct_change(c: Call) -> Term:
    value = converted(_rows(c), c.dtype)
    before = running("shift", value, periods=c.integer(1))
    return call("divide", call("subtract", value, before), before)


@FUNCTIONS.add({"fill_null_with_strategy": "fill_null(strategy=...)"}, unless="A `limit`. The mean of integers.")
def fill_null(c: Call) -> Term:
    value, (strategy, limit) = _rows(c), c.options
    if strategy in ("forward", "backward") and limit is None:
        return running(f"fill_null_{strategy}", value)
    if strategy == "mean" and value.dtype == pl.Float64:
        return call("coalesce", value, aggregate("mean", value))
    if strategy in ("min", "max", "zero", "one") and value.dtype.is_numeric():
        is_extreme = strategy in ("min", "max")
        return call(
            "coalesce", value, aggregate(strategy, value) if is_extreme else constant(int(strategy == "one"), c.dtype)
        )
    raise c.refuse(f"of {value.dtype} by {strategy}, with the limit {limit}")


@FUNCTIONS.add({"rank": "rank"}, unless='The method "random".')
def rank(c: Call) -> Term:
    ties, descending, _ = c.options
    if ties == "random":
        raise c.refuse("at random")
    return running("rank_of_values", in_order(_rows(c)), method=ties, descending=descending)


_STATISTICS = ("Sum", "Mean", "Min", "Max", "Std", "Var")


def _numbers(c: Call) -> Term:
    value = _rows(c)
    if not (value.dtype.is_integer() or value.dtype.is_float()):
        raise c.refuse_types(value)
    return value


def _rolling_options(c: Call, fewest: int, parameters: tuple[int, ...] | None) -> dict[str, Any]:
    statistic = c.name.partition(".")[2].removesuffix("By").lower()
    return {"statistic": statistic, "min_samples": fewest, **({"ddof": parameters[0]} if parameters else {})}


@FUNCTIONS.add(
    {f"RollingFunction.{name}": f"rolling_{name.lower()}" for name in _STATISTICS}, unless="`weights`. Decimals."
)
def rolling(c: Call) -> Term:
    size, fewest, weights, centred, parameters = c.options
    if weights:
        raise c.refuse("with weights")
    return running("rolling", _numbers(c), window_size=size, center=centred, **_rolling_options(c, fewest, parameters))


@FUNCTIONS.add(
    {f"RollingFunctionBy.{name}By": f"rolling_{name.lower()}_by" for name in _STATISTICS},
    unless="Decimals. A window over integers.",
)
def rolling_by(c: Call) -> Term:
    (months, weeks, days, nanoseconds, counts_rows, is_negative), fewest, closed, parameters = c.options
    times = c.within_rows.translate(c.inputs[1])
    if counts_rows or is_negative or times.dtype.base_type() not in (pl.Date, pl.Datetime):
        raise c.refuse(f"over {times.dtype}, or with a negative window")
    size, options = f"{months}mo{7 * weeks + days}d{nanoseconds}ns", _rolling_options(c, fewest, parameters)
    name = f"rolling{options.pop('statistic').title()}By"
    return spanning(method(name, _numbers(c), times, window_size=size, closed=closed, **options))


@FUNCTIONS.add({"EwmFunction.Mean": "ewm_mean"}, unless="Decimals.")
def ewm_mean(c: Call) -> Term:
    alpha, adjust, _, fewest, ignore_nulls = c.options
    return running("ewm_mean", _numbers(c), alpha=alpha, adjust=adjust, min_samples=fewest, ignore_nulls=ignore_nulls)


@FUNCTIONS.add(
    {
        "BooleanFunction.IsUnique": "is_unique",
        "BooleanFunction.IsDuplicated": "is_duplicated",
        "BooleanFunction.IsFirstDistinct": "is_first_distinct",
        "BooleanFunction.IsLastDistinct": "is_last_distinct",
    },
    unless="Inside `agg` or `over`.",
)
def repeats(c: Call) -> Term:
    value = _rows(c)
    if c.scope.grouped:
        raise c.refuse("inside a group")
    copies = aggregate("count", value, mode="all")
    test = {
        "IsUnique": call("equal", copies, 1),
        "IsDuplicated": call("greater", copies, 1),
        "IsFirstDistinct": call("equal", position(), 0),
        "IsLastDistinct": call("equal", position(), call("subtract", copies, 1)),
    }[c.name.removeprefix("BooleanFunction.")]
    return over(test, [value], [])


def _is_last_place(given: Call) -> bool:
    if given.name != "Operator.Minus" or not _is_length(given.scope.view(given.inputs[0])):
        return False
    return bool(given.literal(1) == 1)


@FUNCTIONS.add({"Gather": "a running aggregate in SQL"}, unless="`gather` and `get` themselves.")
def at_last_peer(c: Call) -> Term:
    """In SQL, rows that tie in a window's order all get the running result of the last of them.

    Polars gathers at `when(is_last).then(position).otherwise(len - 1).cum_min(reverse=True)`, which is a backward fill.
    """
    scope = c.within_rows
    places = scope.view(c.inputs[1])
    choice = scope.view(places.inputs[0]) if places.name == "cum_min" and places.options == (True,) else None
    if choice is None or choice.name != "Ternary":
        raise Unsupported("gather")
    condition, place, last = choice.inputs
    if scope.view(place).name != "RangeFunction.IntRange" or not _is_last_place(scope.view(last)):
        raise Unsupported("gather")
    at_end = call("equal", scope.translate(place), scope.translate(last))
    is_last, value = call("or_kleene", scope.translate(condition), at_end), _rows(c)

    def from_last(term: Term) -> Term:
        return running("fill_null_backward", null_unless(is_last, term))

    return null_unless(from_last(call("is_valid", value)), from_last(value))
