"""Arithmetic and the elementary functions."""

from __future__ import annotations

import functools
import math

import polars as pl

from .._coverage import FUNCTIONS, Unsupported
from .._dtypes import Dtype
from .._expressions import Call
from .._terms import Shape, Term, call, cast, constant, method, null_unless
from .casts import converted, physical

_ROUND_MODES = {"half_to_even": "half_to_even", "half_away_from_zero": "half_towards_infinity"}


def _is_plain(dtype: Dtype) -> bool:
    return bool(dtype.is_integer() or dtype.is_float())


def _in_result_type(c: Call) -> list[Term]:
    if not _is_plain(c.dtype) or not all(arg.dtype.is_numeric() or arg.dtype == pl.Boolean for arg in c.args):
        raise c.refuse_types(*c.args)
    return [converted(arg, c.dtype) for arg in c.args]


def _as_decimal(value: Term) -> Term:
    return value if value.dtype.is_decimal() else converted(value, pl.Decimal(38, 0))


def _rounded_decimal(value: Term, digits: int, mode: str) -> Term:
    """At the same scale. Rounding up can take one more digit, so it gets all that there are."""
    return call("round", cast(value, pl.Decimal(38, value.dtype.scale)), ndigits=digits, round_mode=mode)


def _temporal_sum(function: str, left: Term, right: Term, dtype: Dtype) -> Term:
    units = {each.time_unit for each in (left.dtype, right.dtype, dtype) if hasattr(each, "time_unit")}
    if len(units) != 1 or not all(side.dtype in (pl.Date, pl.Datetime, pl.Duration) for side in (left, right)):
        raise Unsupported(f"arithmetic on {left.dtype} and {right.dtype}")
    moment = pl.Datetime(*units)
    ticks = [physical(converted(side, moment) if side.dtype == pl.Date else side) for side in (left, right)]
    if dtype == pl.Date:
        return converted(cast(call(function, *ticks), moment).typed(moment), dtype)
    return cast(call(function, *ticks), dtype)


def sum_of(function: str, left: Term, right: Term, dtype: Dtype) -> Term:
    """`function` is "add" or "subtract"."""
    if dtype.is_temporal():
        return _temporal_sum(function, left, right, dtype)
    if dtype.is_decimal():
        return call(function, _as_decimal(left), _as_decimal(right))
    if not _is_plain(dtype):
        raise Unsupported(f"arithmetic on {left.dtype} and {right.dtype}")
    return call(function, converted(left, dtype), converted(right, dtype))


@FUNCTIONS.add({"Operator.Plus": "+", "Operator.Minus": "-"}, unless="Times of day. Unlike time units. Nested types.")
def add(c: Call) -> Term:
    left, right = c.args
    return sum_of("add" if c.name == "Operator.Plus" else "subtract", left, right, c.dtype)


@FUNCTIONS.add({"Operator.Multiply": "*", "decimal_mul": "*"}, unless="A duration and a float.")
def multiply(c: Call) -> Term:
    if c.dtype == pl.Duration and any(arg.dtype.is_integer() for arg in c.args):
        return cast(call("multiply", *(converted(arg, pl.Int64()) for arg in c.args)), c.dtype)
    if not c.dtype.is_decimal():
        return call("multiply", *_in_result_type(c))
    left, right = map(_as_decimal, c.args)
    if (scale := left.dtype.scale + right.dtype.scale) > 38:
        raise c.refuse_types(left, right)
    return converted(call("multiply", left, right).typed(pl.Decimal(38, scale)), c.dtype)


def _float_quotient(c: Call) -> Term:
    """Polars multiplies by the reciprocal of a single divisor, which shows in the last bit and after `floor`."""
    dividend, divisor = _in_result_type(c)
    most_for_one = Shape.CONSTANT if c.scope.grouped else Shape.AGGREGATE
    if divisor.shape <= most_for_one < dividend.shape and not c.scope.one_row:
        return call("multiply", dividend, call("divide", constant(1.0, c.dtype), divisor))
    return call("divide", dividend, divisor)


@FUNCTIONS.add(
    {"Operator.TrueDivide": "/", "Operator.Divide": "/", "decimal_div": "/"}, unless="A duration by a number."
)
def divide(c: Call) -> Term:
    if c.args[0].dtype == pl.Duration and c.args[0].dtype == c.args[1].dtype:
        return call("divide", *(converted(physical(arg), pl.Float64()) for arg in c.args))
    if c.dtype.is_float():
        return _float_quotient(c)
    if not c.dtype.is_decimal():
        raise c.refuse_types(*c.args)
    dividend, divisor = map(_as_decimal, c.args)
    scale = c.dtype.scale
    if not dividend.dtype.scale <= scale < 26 - divisor.dtype.scale:
        raise c.refuse_types(dividend, divisor)
    # The engine's quotient is cut off, and not rounded. So what looks like a tie is one only if the quotient is exact.
    quotient = call("divide", cast(dividend, pl.Decimal(38, scale + 1)), divisor)
    is_exact = call("equal", call("multiply", quotient, divisor), dividend)
    even, away = (call("round", quotient, ndigits=scale, round_mode=mode) for mode in _ROUND_MODES.values())
    return cast(call("if_else", is_exact, even, away), c.dtype)


@FUNCTIONS.add({"Operator.FloorDivide": "//"}, unless="Decimals.")
def floor_divide(c: Call) -> Term:
    return call("floor", _float_quotient(c)) if c.dtype.is_float() else method("floordiv", *_in_result_type(c))


@FUNCTIONS.add({"Operator.Modulus": "%", "trunc_rem": "%"}, unless="Decimals.")
def modulo(c: Call) -> Term:
    dividend, divisor = _in_result_type(c)
    if c.dtype.is_integer():
        nonzero = null_unless(call("not_equal", divisor, constant(0, c.dtype)), divisor)
        return call("remainder" if c.name == "trunc_rem" else "modulo", dividend, nonzero)
    if c.name == "trunc_rem":
        raise c.refuse_types(*c.args)
    return call("subtract", dividend, call("multiply", divisor, call("floor", _float_quotient(c))))


@FUNCTIONS.add({"fused": "*"}, unless="A duration and a float.")
def fused(c: Call) -> Term:
    """Polars' optimiser makes one node of a product and a sum, but rounds after each."""
    x, y, z = _in_result_type(c)
    match c.options[0]:
        case "fma":
            return call("add", call("multiply", x, y), z)
        case "fms":
            return call("subtract", call("multiply", x, y), z)
        case "fsm":
            return call("subtract", x, call("multiply", y, z))
    raise c.refuse(f"fused as {c.options[0]}")


@FUNCTIONS.add({"pow": "pow"}, unless="Decimals.")
def power(c: Call) -> Term:
    base, exponent = c.args
    if c.dtype.is_integer():
        if not 0 <= c.integer(1) < 128:
            raise c.refuse(f"of integers to {c.integer(1)}")
        return call("power", converted(base, c.dtype), constant(c.integer(1), c.dtype))
    base, exponent = _in_result_type(c)
    # Polars takes these short cuts, which differ from the general power at -0.0 and -inf.
    if exponent.shape is Shape.CONSTANT and base.shape is not Shape.CONSTANT and c.literal(1) in (0.5, 2):
        return call("sqrt", base) if c.literal(1) == 0.5 else call("multiply", base, base)
    return call("power", base, exponent)


@FUNCTIONS.add({"negate": "-x", "abs": "abs"})
def unary(c: Call) -> Term:
    if not (c.dtype.is_numeric() or c.dtype == pl.Duration) or (c.name == "negate" and c.dtype.is_unsigned_integer()):
        raise c.refuse_types(*c.args)
    return call(c.name, c.value)


@FUNCTIONS.add({"sign": "sign"}, unless="Decimals.")
def sign(c: Call) -> Term:
    (value,) = _in_result_type(c)
    return call("if_else", call("equal", value, constant(0, c.dtype)), value, call("sign", value).typed(c.dtype))


_ELEMENTARY = ["sqrt", "exp", "log1p", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
_INVERSES = {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}


@FUNCTIONS.add({**{name: name for name in (*_ELEMENTARY, *_INVERSES)}, "atan2": "pl.arctan2"})
def elementary(c: Call) -> Term:
    return call(_INVERSES.get(c.name, c.name), *_in_result_type(c))


@FUNCTIONS.add({"log": "log"})
def log(c: Call) -> Term:
    """As a quotient of natural logarithms, which is how Polars rounds it."""
    value, base = _in_result_type(c)
    is_natural = base.kind == "constant" and base.detail.value == math.e
    return call("ln", value) if is_natural else call("divide", call("ln", value), call("ln", base))


@FUNCTIONS.add({"degrees": "degrees", "radians": "radians"})
def angle(c: Call) -> Term:
    factor = 180 / math.pi if c.name == "degrees" else math.pi / 180
    return call("multiply", *_in_result_type(c), constant(factor, c.dtype))


@FUNCTIONS.add({"floor": "floor", "ceil": "ceil"})
def whole(c: Call) -> Term:
    (value,) = c.args
    if value.dtype.is_decimal():
        return _rounded_decimal(value, 0, "down" if c.name == "floor" else "up")
    return value if value.dtype.is_integer() else call(c.name, *_in_result_type(c))


@FUNCTIONS.add({"round": "round"}, unless="More than 22 digits.")
def round_(c: Call) -> Term:
    (value,), (digits, mode) = c.args, c.options
    if mode not in _ROUND_MODES or not 0 <= digits <= 22 or not value.dtype.is_numeric():
        raise c.refuse(f"of {value.dtype} to {digits} digits, {mode}")
    if value.dtype.is_decimal():
        return _rounded_decimal(value, digits, _ROUND_MODES[mode])
    if value.dtype.is_integer():
        return value
    wide, factor = converted(value, pl.Float64()), 10.0**digits
    result = call("divide", call("round", call("multiply", wide, factor), round_mode=_ROUND_MODES[mode]), factor)
    return call("if_else", call("is_finite", result), result, wide)


@FUNCTIONS.add({"sum_horizontal": "pl.sum_horizontal", "mean_horizontal": "pl.mean_horizontal"}, unless="Decimals.")
def horizontal_sum(c: Call) -> Term:
    values, (ignore_nulls,) = _in_result_type(c), c.options

    def total_of(terms: list[Term]) -> Term:
        return functools.reduce(functools.partial(call, "add"), terms)

    total = total_of([call("coalesce", value, constant(0, c.dtype)) if ignore_nulls else value for value in values])
    if c.name == "sum_horizontal":
        return total
    count = total_of([cast(call("is_valid", value), c.dtype) for value in values])
    return call("divide", total, null_unless(call("greater", count, constant(0, c.dtype)), count))
