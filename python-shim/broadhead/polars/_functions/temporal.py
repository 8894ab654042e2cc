"""The `dt` namespace."""

from __future__ import annotations

import functools
import re

import polars as pl
import pyarrow as pa

from .._coverage import FUNCTIONS
from .._dtypes import TICKS_PER_SECOND
from .._expressions import Call
from .._terms import Constant, Term, call, cast, constant, failing_if, method
from .casts import converted, physical

_DATE_PARTS = {
    "Year": ("year", "year"),
    "IsoYear": ("iso_year", "iso_year"),
    "Quarter": ("quarter", "quarter"),
    "Month": ("month", "month"),
    "Week": ("week", "iso_week"),
    "Day": ("day", "day"),
    "OrdinalDay": ("ordinal_day", "day_of_year"),
    "IsLeapYear": ("is_leap_year", "is_leap_year"),
}
_CLOCK_PARTS = ["hour", "minute", "second", "millisecond", "microsecond", "nanosecond"]
_NANOSECONDS = {"d": 86_400 * 10**9, "h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}
_TOTALS = dict(zip(["day", *_CLOCK_PARTS], _NANOSECONDS.values(), strict=True))


def _of_type(c: Call, *kinds: type[pl.DataType]) -> Term:
    value = c.value
    if value.dtype.base_type() not in kinds:
        raise c.refuse_types(value)
    return value


def _on_fixed_clock(c: Call) -> Term:
    """Polars and Arrow differ where a zone's clocks change."""
    value = _of_type(c, pl.Date, pl.Datetime)
    if getattr(value.dtype, "time_zone", None) not in (None, "UTC"):
        raise c.refuse_types(value)
    return value


def _name(c: Call) -> str:
    return c.name.removeprefix("TemporalFunction.")


@FUNCTIONS.add({f"TemporalFunction.{name}": f"dt.{spelling}" for name, (spelling, _) in _DATE_PARTS.items()})
def date_part(c: Call) -> Term:
    return call(_DATE_PARTS[_name(c)][1], _of_type(c, pl.Date, pl.Datetime))


@FUNCTIONS.add({"TemporalFunction.WeekDay": "dt.weekday"})
def weekday(c: Call) -> Term:
    return call("day_of_week", _of_type(c, pl.Date, pl.Datetime), count_from_zero=False)


@FUNCTIONS.add({f"TemporalFunction.{name.title()}": f"dt.{name}" for name in _CLOCK_PARTS})
def clock_part(c: Call) -> Term:
    value, part = _of_type(c, pl.Datetime, pl.Time), _name(c).lower()
    # Polars counts microseconds and nanoseconds from the second, and Arrow from the next larger unit.
    first, *finer = _CLOCK_PARTS[min(3, _CLOCK_PARTS.index(part)) : _CLOCK_PARTS.index(part) + 1]
    result = call(first, value)
    for unit in finer:
        result = call("add", call("multiply", result, 1000), call(unit, value))
    return result


@FUNCTIONS.add(
    {
        "TemporalFunction.Date": "dt.date",
        "TemporalFunction.Time": "dt.time",
        "TemporalFunction.CastTimeUnit": "dt.cast_time_unit",
    }
)
def as_result_type(c: Call) -> Term:
    return converted(c.value, c.dtype)


@FUNCTIONS.add({"TemporalFunction.TimeStamp": "dt.timestamp, dt.epoch"})
def timestamp(c: Call) -> Term:
    value = _of_type(c, pl.Date, pl.Datetime)
    return physical(converted(value, pl.Datetime(c.options[0], getattr(value.dtype, "time_zone", None))))


@FUNCTIONS.add(
    {f"TemporalFunction.Total{unit.title()}s": f"dt.total_{unit}s" for unit in _TOTALS}, unless="`fractional`."
)
def total(c: Call) -> Term:
    value = _of_type(c, pl.Duration)
    if c.options[0]:
        raise c.refuse("with a fraction")
    wanted, tick = _TOTALS[_name(c)[len("Total") : -1].lower()], 10**9 // TICKS_PER_SECOND[value.dtype.time_unit]
    if wanted >= tick:
        return call("divide", physical(value), wanted // tick)
    return call("multiply", physical(value), tick // wanted)


_UNITS = {**dict(zip(_NANOSECONDS, _TOTALS, strict=True)), "w": "week", "mo": "month", "q": "quarter", "y": "year"}
# The two count longer periods from different origins, so only those that divide a year agree.
_CALENDAR_MULTIPLES = {"w": (1,), "mo": (1, 2, 3, 4, 6, 12), "q": (1, 2, 4), "y": (1,)}


@FUNCTIONS.add(
    {"TemporalFunction.Truncate": "dt.truncate"},
    unless="A zone other than UTC. Mixed units. Several weeks or years, or months that do not divide a year.",
)
def truncate(c: Call) -> Term:
    value, every = _on_fixed_clock(c), re.fullmatch(r"([1-9]\d{0,5})([a-z]+)", c.text(1))
    multiple, unit = (int(every[1]), every[2]) if every else (0, "")
    tick = _NANOSECONDS["d" if value.dtype == pl.Date else value.dtype.time_unit]
    if multiple not in _CALENDAR_MULTIPLES.get(unit, ()) and _NANOSECONDS.get(unit, 0) < tick:
        raise c.refuse(f"of {value.dtype} to {c.text(1)!r}")
    return call("floor_temporal", value, multiple=multiple, unit=_UNITS[unit])


def _moved(value: Term, months: int, days: int, nanoseconds: int = 0) -> Term:
    interval = Constant({"months": months, "days": days, "nanoseconds": nanoseconds}, "month_day_nano_interval")
    return call("add_interval", value, Term("constant", interval))


@FUNCTIONS.add(
    {
        "TemporalFunction.MonthStart": "dt.month_start",
        "TemporalFunction.MonthEnd": "dt.month_end",
        "TemporalFunction.DaysInMonth": "dt.days_in_month",
    },
    unless="A zone other than UTC.",
)
def of_month(c: Call) -> Term:
    value = _on_fixed_clock(c)
    start = call("floor_temporal", value, unit="month")
    day = start if _name(c) == "MonthStart" else _moved(start, 1, -1)
    if _name(c) == "DaysInMonth":
        return call("day", day)
    if value.dtype == pl.Date:
        return day
    # The time of day stays.
    return call("add", day, call("subtract", value, call("floor_temporal", value, unit="day")))


@FUNCTIONS.add({"TemporalFunction.Duration": "pl.duration"}, unless="Floats. Parts finer than the result's unit.")
def duration(c: Call) -> Term:
    tick, parts = _NANOSECONDS[c.dtype.time_unit], []
    for count, size in zip(c.args, [7 * _NANOSECONDS["d"], *_NANOSECONDS.values()], strict=True):
        if count.kind == "constant" and count.detail.value == 0:
            continue
        if size < tick or not count.dtype.is_integer():
            raise c.refuse("of floats, or with parts finer than its unit")
        parts.append(call("multiply", converted(count, pl.Int64()), size // tick))
    return cast(functools.reduce(functools.partial(call, "add"), parts or [constant(0)]), c.dtype)


@FUNCTIONS.add(
    {"TemporalFunction.OffsetBy": "dt.offset_by"}, unless="A zone other than UTC. Parts finer than the column's unit."
)
def offset_by(c: Call) -> Term:
    value, by = _on_fixed_clock(c), c.text(1)
    parts = re.findall(r"(\d{1,6})([a-z]+)", by)
    sign = -1 if by.startswith("-") else 1

    def total(sizes: dict[str, int]) -> int:
        return sign * sum(int(count) * sizes.get(unit, 0) for count, unit in parts)

    months, days = total({"y": 12, "q": 3, "mo": 1}), total({"w": 7, "d": 1})
    nanoseconds = total({**_NANOSECONDS, "d": 0})
    is_understood = "".join(map("".join, parts)) == by.removeprefix("-") and all(unit in _UNITS for _, unit in parts)
    is_whole = nanoseconds == 0 or (value.dtype != pl.Date and nanoseconds % _NANOSECONDS[value.dtype.time_unit] == 0)
    if not (parts and is_understood and is_whole):
        raise c.refuse(f"of {value.dtype} by {by!r}")
    return _moved(value, months, days, nanoseconds)


@FUNCTIONS.add({"TemporalFunction.ConvertTimeZone": "dt.convert_time_zone"})
def convert_time_zone(c: Call) -> Term:
    return cast(physical(_of_type(c, pl.Datetime)), c.dtype)


@FUNCTIONS.add(
    {"TemporalFunction.ReplaceTimeZone": "dt.replace_time_zone"}, unless='`ambiguous` or `non_existent` is "null".'
)
def replace_time_zone(c: Call) -> Term:
    value, (zone, non_existent), ambiguous = _of_type(c, pl.Datetime), c.options, c.text(1)
    local = call("local_timestamp", value) if value.dtype.time_zone else value
    if zone is None:
        return local
    if "null" in (non_existent, ambiguous) or zone == value.dtype.time_zone:
        raise c.refuse("that can give null, or to the same zone")
    return call("assume_timezone", local, timezone=zone, ambiguous=ambiguous)


@FUNCTIONS.add(
    {"TemporalFunction.ToString": "dt.strftime, dt.to_string"},
    unless="Conversions other than `%Y %y %m %d %j %a %A %b %B %F %H %M %S %T`.",
)
def strftime(c: Call) -> Term:
    value, (pattern,) = _of_type(c, pl.Date, pl.Datetime), c.options
    conversions = "YymdjaAbBF" + ("HMST" if value.dtype == pl.Datetime else "")
    if "%" not in pattern or not re.fullmatch(f"(?:[^%]|%[{conversions}%])*", pattern):
        raise c.refuse(f"with the format {pattern!r}")
    if value.dtype == pl.Datetime:
        # Arrow writes a second with all the decimals of the column's unit.
        seconds = method("floordiv", physical(value), TICKS_PER_SECOND[value.dtype.time_unit])
        value = call("cast", seconds, target_type=str(pa.timestamp("s", value.dtype.time_zone)))
    return call("strftime", value, format=pattern)


_FIELDS = {"Y": r"\d{4}", "m": r"\d\d", "d": r"\d\d", "H": r"\d\d", "M": r"\d\d", "S": r"[0-5]\d"}


@FUNCTIONS.add(
    {"StringFunction.Strptime": "str.to_date, str.to_datetime, str.strptime"},
    unless="No format, or one with more than `%Y %m %d %H %M %S`. A zone. `strict=False` or `exact=False`. "
    "Text without its leading zeros, which shows only while the query runs.",
)
def strptime(c: Call) -> Term:
    value, (pattern, is_strict, is_exact, _) = _of_type(c, pl.String), c.options
    fields = "".join(sorted(re.findall("%(.?)", pattern or "")))
    is_complete = fields == "Ydm" or (fields in ("HMYdm", "HMSYdm") and c.dtype == pl.Datetime)
    if not (is_complete and is_strict and is_exact) or c.dtype == pl.Time or getattr(c.dtype, "time_zone", None):
        raise c.refuse(f"with the format {pattern!r}, a zone or lenient options")
    # The two parsers differ in what else they take.
    shape = re.sub("%(.)|.", lambda part: _FIELDS[part[1]] if part[1] else f"\\x{{{ord(part[0]):x}}}", pattern)
    text = failing_if(call("invert", call("match_substring_regex", value, pattern=f"^{shape}$")), value)
    return cast(call("strptime", text, format=pattern, unit="s"), c.dtype)
