"""Boolean logic, conditionals and nulls."""

from __future__ import annotations

import functools

import polars as pl

from .._coverage import FUNCTIONS
from .._dtypes import is_text
from .._expressions import Call
from .._terms import Term, call, constant, failing_if, when
from .casts import converted

_BITWISE = {
    "Operator.And": ("and_kleene", "bit_wise_and"),
    "Operator.LogicalAnd": ("and_kleene", None),
    "BooleanFunction.AllHorizontal": ("and_kleene", None),
    "Operator.Or": ("or_kleene", "bit_wise_or"),
    "Operator.LogicalOr": ("or_kleene", None),
    "BooleanFunction.AnyHorizontal": ("or_kleene", None),
    "Operator.Xor": ("xor", "bit_wise_xor"),
}


@FUNCTIONS.add(
    {
        "Operator.And": "&",
        "Operator.Or": "|",
        "Operator.Xor": "^",
        "Operator.LogicalAnd": "pl.all_horizontal",
        "Operator.LogicalOr": "pl.any_horizontal",
        "BooleanFunction.AllHorizontal": "pl.all_horizontal",
        "BooleanFunction.AnyHorizontal": "pl.any_horizontal",
    }
)
def logic(c: Call) -> Term:
    of_booleans, of_integers = _BITWISE[c.name]
    function = of_booleans if c.dtype == pl.Boolean else of_integers if c.dtype.is_integer() else None
    if function is None:
        raise c.refuse_types(*c.args)
    return functools.reduce(functools.partial(call, function), (converted(arg, c.dtype) for arg in c.args))


@FUNCTIONS.add({"BooleanFunction.Not": "~"})
def not_(c: Call) -> Term:
    return call("invert" if c.dtype == pl.Boolean else "bit_wise_not", c.value)


@FUNCTIONS.add({"BooleanFunction.IsNull": "is_null", "BooleanFunction.IsNotNull": "is_not_null"})
def is_null(c: Call) -> Term:
    return call("is_null" if c.name.endswith("IsNull") else "is_valid", c.value)


_FLOAT_TESTS = {"IsNan": "is_nan", "IsNotNan": "is_nan", "IsFinite": "is_finite", "IsInfinite": "is_inf"}


@FUNCTIONS.add(
    {
        "BooleanFunction.IsNan": "is_nan",
        "BooleanFunction.IsNotNan": "is_not_nan",
        "BooleanFunction.IsFinite": "is_finite",
        "BooleanFunction.IsInfinite": "is_infinite",
    }
)
def float_test(c: Call) -> Term:
    (value,) = c.args
    if not (value.dtype.is_float() or value.dtype.is_integer()):
        raise c.refuse_types(value)
    result = call(_FLOAT_TESTS[c.name.removeprefix("BooleanFunction.")], value)
    return call("invert", result) if c.name.endswith("IsNotNan") else result


@FUNCTIONS.add({"Ternary": "pl.when"})
def when_(c: Call) -> Term:
    condition, then, otherwise = c.args
    if condition.dtype != pl.Boolean:
        raise c.refuse_types(condition)
    return when(condition, converted(then, c.dtype), converted(otherwise, c.dtype))


@FUNCTIONS.add({"fill_null": "fill_null", "coalesce": "pl.coalesce"})
def coalesce(c: Call) -> Term:
    return call("coalesce", *(converted(arg, c.dtype) for arg in c.args))


@FUNCTIONS.add({"clip": "clip"}, unless="Bounds that are not literals.")
def clip(c: Call) -> Term:
    value = c.value
    bounds = [c.literal(index) for index in range(1, len(c.inputs))]
    is_ordered = None not in bounds and bounds[0] <= bounds[-1]
    if not is_ordered or not (value.dtype.is_numeric() or value.dtype.is_temporal()):
        raise c.refuse(f"of {value.dtype} to {bounds}")
    operators = [operator for operator, given in zip(("less", "greater"), c.options, strict=True) if given]
    result = value
    for operator, bound in zip(operators, c.args[1:], strict=True):
        limit = converted(bound, value.dtype)
        # Arrow's comparisons are false for NaN, which stays as it is.
        result = call("if_else", call(operator, value, limit), limit, result)
    return result


_MOST_REPLACEMENTS = 64


@FUNCTIONS.add(
    {"replace": "replace", "replace_strict": "replace_strict"},
    unless=f"More than {_MOST_REPLACEMENTS} values. Values other than numbers, booleans and strings.",
)
def replace(c: Call) -> Term:
    value, old, new = c.value, c.items(1), c.items(2)
    plain = all(d.is_integer() or d.is_float() or d in (pl.Boolean, pl.String) for d in (value.dtype, c.dtype))
    alike = is_text(old.dtype) == is_text(value.dtype) and is_text(new.dtype) == is_text(c.dtype)
    if not (plain and alike and 0 < len(old) <= _MOST_REPLACEMENTS and len(new) in (1, len(old))):
        raise c.refuse(f"of {len(old)} values of type {old.dtype}")
    cast_old, cast_new = old.cast(value.dtype, strict=False), new.cast(c.dtype, strict=False)
    if cast_old.to_list() != old.to_list() or cast_new.to_list() != new.to_list() or old.is_duplicated().any():
        raise c.refuse("of values that repeat or do not fit the column's type")
    place = call("index_in", value, value_set=cast_old.to_arrow(compat_level=pl.CompatLevel.oldest()))
    choices = [constant(item, c.dtype) for item in cast_new]
    found = call("choose", place, *choices) if len(choices) > 1 else choices[0]
    if c.name == "replace":
        otherwise = value
    elif len(c.inputs) > 3:
        otherwise = converted(c.scope.translate(c.inputs[3]), c.dtype)
    else:
        otherwise = failing_if(call("and", call("is_valid", value), call("is_null", place)), constant(None, c.dtype))
    return call("if_else", call("is_valid", place), found, otherwise)
