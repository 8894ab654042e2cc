"""Comparisons and sort keys. In Polars, NaNs are equal and are the greatest floats, and an Enum has its own order."""

from __future__ import annotations

import polars as pl
import pyarrow as pa

from .._coverage import FUNCTIONS, Unsupported
from .._dtypes import is_categorical, is_text
from .._expressions import Call
from .._terms import SortKey, Term, call, cast, constant, method

_METHODS = {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtEq": "le", "Gt": "gt", "GtEq": "ge"}


def in_order(value: Term, like: Term | None = None) -> Term:
    """Values that Arrow orders as Polars orders these, NaNs aside. If `like` is an Enum, text takes its order."""
    dtype = (like or value).dtype
    if value.dtype.is_nested():
        raise Unsupported(f"the order of values of type {value.dtype}")
    if isinstance(dtype, pl.Enum):
        categories = dtype.categories.to_list()
        if value.kind == "constant":
            return constant(None if value.detail.value is None else categories.index(value.detail.value), pl.Int32())
        return call("index_in", value, value_set=pa.array(categories, pa.string())).typed(pl.Int32())
    return cast(value, pl.String()).typed(pl.String()) if is_categorical(value.dtype) else value


def sort_keys(value: Term, descending: bool, nulls_last: bool) -> list[SortKey]:
    key = SortKey(in_order(value), descending, not nulls_last)
    # Our sort puts NaNs beside the nulls, which is right only if the nulls are at the end with the greatest values.
    if value.dtype.is_float() and descending == nulls_last:
        return [SortKey(call("is_nan", value), descending, not nulls_last), key]
    return [key]


def _check_comparable(left: Term, right: Term) -> None:
    a, b = left.dtype, right.dtype
    for one, other in ((a, right), (b, left)):
        # Polars casts the other side to the Enum, which can fail.
        is_cast = isinstance(one, pl.Enum) and other.dtype != one
        if is_cast and (other.kind != "constant" or other.detail.value not in one.categories):
            raise Unsupported("comparing an Enum with text that may not be one of its categories")
    are_integers = a.is_integer() and b.is_integer() and pl.UInt64 not in (a, b)
    alike = a == b or are_integers or (a.is_decimal() and b.is_decimal()) or (is_text(a) and is_text(b))
    if not alike or a.is_nested() or a == pl.Null:
        raise Unsupported(f"comparing {a} with {b}")


def compare(operator: str, left: Term, right: Term) -> Term:
    """`operator` is one of Polars' names, such as "LtEq"."""
    _check_comparable(left, right)
    if operator not in ("Eq", "NotEq"):
        like = right if isinstance(right.dtype, pl.Enum) else left
        left, right = in_order(left, like), in_order(right, like)
    return method(_METHODS[operator], left, right)


@FUNCTIONS.add(
    {
        "Operator.Eq": "==",
        "Operator.NotEq": "!=",
        "Operator.Lt": "<",
        "Operator.LtEq": "<=",
        "Operator.Gt": ">",
        "Operator.GtEq": ">=",
    },
    unless="Lists and structs. An Enum with text other than a literal category.",
)
def comparison(c: Call) -> Term:
    return compare(c.name.removeprefix("Operator."), *c.args)


@FUNCTIONS.add({"Operator.EqValidity": "eq_missing", "Operator.NotEqValidity": "ne_missing"})
def equal_with_nulls(c: Call) -> Term:
    left, right = c.args
    equal = call("and", call("is_null", left), call("is_null", right))
    if pl.Null not in (left.dtype, right.dtype):
        equal = call("coalesce", compare("Eq", left, right), equal)
    return equal if c.name == "Operator.EqValidity" else call("invert", equal)


@FUNCTIONS.add({"BooleanFunction.IsBetween": "is_between"})
def is_between(c: Call) -> Term:
    value, lower, upper = c.args
    (closed,) = c.options
    above = compare("GtEq" if closed in ("both", "left") else "Gt", value, lower)
    return call("and_kleene", above, compare("LtEq" if closed in ("both", "right") else "Lt", value, upper))


def value_set(c: Call, value: Term, index: int) -> pa.Array:
    """The items of a literal list, which must be of the value's type."""
    items = c.items(index)
    if is_text(items.dtype) and is_text(value.dtype) and not isinstance(value.dtype, pl.Enum):
        items = items.cast(pl.String)
    elif items.dtype != value.dtype or value.dtype.is_nested() or value.dtype == pl.Null:
        raise c.refuse(f"of {value.dtype} among {items.dtype}")
    elif is_categorical(items.dtype):
        items = items.cast(pl.String)
    return items.to_arrow(compat_level=pl.CompatLevel.oldest())


@FUNCTIONS.add({"BooleanFunction.IsIn": "is_in"}, unless="The values are not a literal list, or are nested.")
def is_in(c: Call) -> Term:
    value, (nulls_equal,) = c.value, c.options
    found = call("is_in", value, value_set=value_set(c, value, 1), skip_nulls=not nulls_equal)
    return found if nulls_equal else call("and", found, call("true_unless_null", value))


@FUNCTIONS.add({"min_horizontal": "pl.min_horizontal", "max_horizontal": "pl.max_horizontal"}, unless="Text, booleans.")
def horizontal_extreme(c: Call) -> Term:
    if any(arg.dtype != c.dtype for arg in c.args) or not (c.dtype.is_numeric() or c.dtype.is_temporal()):
        raise c.refuse_types(*c.args)
    return call(f"{c.name[:3]}_element_wise", *c.args)
