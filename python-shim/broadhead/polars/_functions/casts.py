"""Casts. A strict one raises where Polars' would, and any other gives null there."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from .._coverage import FUNCTIONS, Unsupported
from .._dtypes import TICKS_PER_SECOND, Dtype, engine_type, integer_range, is_categorical, is_text
from .._expressions import Call
from .._terms import Term, call, cast, constant, failing_if, method, null_unless

# Polars' CastOptions.
STRICT, NON_STRICT, WRAPPING = range(3)
# Below this, Arrow writes a decimal with an exponent.
_MOST_PLAIN_DECIMALS = 6


@FUNCTIONS.add(
    {"Cast": "cast"},
    unless="Floats to text or decimals. Text to dates, decimals or Float32. Datetimes to text. Nested types.",
)
def cast_(c: Call) -> Term:
    return converted(c.value, c.dtype, c.options[0])


def converted(value: Term, target: Dtype, mode: int = STRICT) -> Term:
    source = value.dtype
    if source == target:
        return value
    if source == pl.Null:
        return replace(constant(None, target), shape=value.shape)
    result = next((term for convert in _CONVERTERS if (term := convert(value, target, mode))), None)
    if result is None:
        raise Unsupported(f"a cast from {source} to {target}")
    return result.typed(target)


def _checked(value: Term, target: Dtype, mode: int) -> Term:
    """The engine's own form of Polars' cast, which rounds to a decimal and drops the fraction for an integer."""
    return call("convert", value, dtype=engine_type(target), strict=mode == STRICT)


def _parsed(text: Term, pattern: str, target: Dtype, mode: int) -> Term:
    """`pattern` matches what Polars reads as a number. Arrow also reads hexadecimal, and reads no plus sign."""
    is_number = call("match_substring_regex", text, pattern=pattern)
    digits = null_unless(is_number, call("utf8_ltrim", text, characters="+"))
    return _checked(failing_if(call("invert", is_number), digits) if mode == STRICT else digits, target, mode)


def _to_integer(value: Term, target: Dtype, mode: int) -> Term | None:
    source = value.dtype
    if not target.is_integer():
        return None
    if source.is_temporal():
        return converted(physical(value), target, mode)
    if source == pl.Boolean:
        return cast(value, target)
    if source.is_integer():
        held, given = integer_range(target), integer_range(source)
        if mode == WRAPPING or (given[0] in held and given[-1] in held):
            return cast(value, target, allow_int_overflow=True)
        return _checked(value, target, mode)
    if mode == WRAPPING:
        return None
    if source.is_decimal() or source.is_float():
        return _checked(value, target, mode)
    if source == pl.String:
        return _parsed(value, f"^[+{'-' * target.is_signed_integer()}]?[0-9]+$", target, mode)
    return None


def _to_float(value: Term, target: Dtype, mode: int) -> Term | None:
    source = value.dtype
    if source == pl.String and target == pl.Float64:
        return _parsed(value, r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)$", target, mode)
    is_plain = source.is_integer() or source.is_float() or source == pl.Boolean
    if target.is_float() and (is_plain or (source.is_decimal() and target == pl.Float64)):
        return cast(value, target, allow_float_truncate=True)
    return None


def _to_boolean(value: Term, target: Dtype, _: int) -> Term | None:
    return (
        cast(value, target) if target == pl.Boolean and (value.dtype.is_integer() or value.dtype.is_float()) else None
    )


def _to_decimal(value: Term, target: Dtype, mode: int) -> Term | None:
    source = value.dtype
    if not target.is_decimal():
        return None
    if source.is_integer():
        digits = len(str(integer_range(source)[-1]))
        return converted(cast(value, pl.Decimal(digits, 0)).typed(pl.Decimal(digits, 0)), target, mode)
    if not source.is_decimal():
        return None
    # Where every value fits, the engine picks the precision, which may be less than Polars' 38.
    fits = target.scale >= source.scale and target.precision - target.scale >= source.precision - source.scale
    return value if fits else _checked(value, target, mode)


def _to_text(value: Term, target: Dtype, mode: int) -> Term | None:
    source = value.dtype
    if isinstance(target, pl.Enum) and is_text(source):
        is_category = call("is_in", value, value_set=target.categories.to_arrow(compat_level=pl.CompatLevel.oldest()))
        if mode == STRICT:
            return failing_if(call("and_not", call("is_valid", value), is_category), value)
        return null_unless(is_category, value)
    if isinstance(target, pl.Categorical) and is_text(source):
        return value
    is_plain_decimal = source.is_decimal() and source.scale <= _MOST_PLAIN_DECIMALS
    spelled_alike = source.is_integer() or source in (pl.Boolean, pl.Date) or is_categorical(source) or is_plain_decimal
    return cast(value, target) if target == pl.String and spelled_alike else None


def physical(value: Term) -> Term:
    """The integer that stores a temporal value."""
    stored = pl.Int32() if value.dtype == pl.Date else pl.Int64()
    return cast(value, stored).typed(stored)


def _to_temporal(value: Term, target: Dtype, mode: int) -> Term | None:
    source = value.dtype
    if source.is_integer() and target.base_type() in (pl.Date, pl.Datetime, pl.Duration):
        return cast(converted(value, pl.Int32() if target == pl.Date else pl.Int64(), mode), target)
    if source == pl.Date and target == pl.Datetime and target.time_zone is None:
        return _checked(value, target, mode)
    if source == pl.Datetime and target in (pl.Date, pl.Time):
        return cast(value, target, allow_time_truncate=True)
    same_zone = getattr(source, "time_zone", None) == getattr(target, "time_zone", None)
    if source.base_type() is not target.base_type() or source not in (pl.Datetime, pl.Duration) or not same_zone:
        return None
    if TICKS_PER_SECOND[target.time_unit] > TICKS_PER_SECOND[source.time_unit]:
        return _checked(value, target, mode)
    if source == pl.Duration:
        return None
    # An instant before 1970 is rounded down too, where Arrow would round towards zero.
    ratio = TICKS_PER_SECOND[source.time_unit] // TICKS_PER_SECOND[target.time_unit]
    return cast(method("floordiv", physical(value), ratio), target)


_CONVERTERS = (_to_integer, _to_float, _to_boolean, _to_decimal, _to_text, _to_temporal)
