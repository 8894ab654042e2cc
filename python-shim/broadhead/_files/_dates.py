"""Dates and times as people write them. Where a spelling has two readings, nothing is guessed."""

from __future__ import annotations

import bisect
import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._cells import Text, all_match, cleaned, first, first_cast, first_unlike, head, share_matching
from ._common import duckdb_for

# Shapes of dates, and the formats that each may be in.
_DATES = {
    r"\d{4}-\d\d?-\d\d?": ["%Y-%m-%d"],
    r"\d{4}/\d\d?/\d\d?": ["%Y/%m/%d"],
    r"\d{4}\.\d\d\.\d\d": ["%Y.%m.%d"],
    r"\d\d?\.\d\d?\.\d{4}": ["%d.%m.%Y"],
    r"\d\d\.\d\d\.\d\d": ["%d.%m.%y"],
    r"\d\d?/\d\d?/\d{4}": ["%d/%m/%Y", "%m/%d/%Y"],
    r"\d\d?-\d\d?-\d{4}": ["%d-%m-%Y", "%m-%d-%Y"],
    r"\d\d?/\d\d?/\d\d": ["%d/%m/%y", "%m/%d/%y"],
    r"\d\d? \pL{3,9} \d{4}": ["%d %b %Y", "%d %B %Y"],
    r"\d\d?-\pL{3}-\d{4}": ["%d-%b-%Y"],
    r"\d\d?-\pL{3}-\d\d": ["%d-%b-%y"],
    r"\pL{3,9} \d\d?, \d{4}": ["%b %d, %Y", "%B %d, %Y"],
    r"\pL{3,9} \d\d? \d{4}": ["%b %d %Y", "%B %d %Y"],
}
_TIME = r"[ T]\d\d?:\d\d(:\d\d(\.\d{1,6})?)?( [AaPp][Mm])?"
_TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", "T%H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_ISO = r"\d{4}-\d\d-\d\d.*"


class NoDateError(ValueError):
    def __init__(self, value: str | None, format: str) -> None:
        super().__init__(f"{value!r} is no date like {format}")
        self.value = value


def read_iso(values: Text, units: tuple[str, ...] = ("s", "ns", "us")) -> Any:
    """Dates or timestamps in ISO 8601, with the first of the units that holds them; or None."""
    if pc.all(pc.match_substring_regex(values[:1], f"^{_ISO}")).as_py() is False or values.null_count == len(values):
        return None
    return first_cast(values, [pa.date32(), *(pa.timestamp(unit, zone) for zone in (None, "UTC") for unit in units)])


def read_times(values: Text, type: pa.DataType) -> Any:
    return pc.binary_join_element_wise("1970-01-01", values, " ").cast(pa.timestamp("ns")).cast(type)


def time_type(values: Text) -> pa.DataType | None:
    time = r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d%s)?"
    fractions = {"": pa.time32("s"), r"(\.\d{1,6})?": pa.time64("us"), r"(\.\d{1,9})?": pa.time64("ns")}
    return next((type for fraction, type in fractions.items() if all_match(values, time % fraction)), None)


def _parsed(values: Text, formats: list[str]) -> Any:
    """Null where no format fits. pyarrow's own strptime takes 31 February for a day in March."""
    with duckdb_for("Reading dates that are not in ISO 8601") as database:
        database.register("dates", pa.table({"text": values}))
        return database.sql("SELECT try_strptime(text, ?) FROM dates", params=[formats]).to_arrow_table()[0]


class Dates:
    """Reads one column, batch by batch. It keeps each reading, a list of formats, that all values so far fit."""

    def __init__(self, readings: list[list[str]], is_guess: bool) -> None:
        self._readings, self._is_guess = readings, is_guess
        # The first value whose year of two digits was read as one in the future, and that year.
        self.future: tuple[str, int] | None = None

    @staticmethod
    def in_format(sample: Text, format: str | None) -> Dates | None:
        fits = format and len(sample) > 0 and _parsed(sample[:1], [format]).null_count == 0
        return Dates([[format]], is_guess=False) if format and fits else None

    @staticmethod
    def shaped_like(values: Text) -> Dates | None:
        shape = next((shape for shape in _DATES if all_match(values, f"({shape})({_TIME})?")), None)
        if shape is None:
            return None
        # Month names, short and long, are one reading.
        orders = [_DATES[shape]] if r"\pL" in shape else [[order] for order in _DATES[shape]]
        return Dates([[date + time for time in _TIME_FORMATS for date in order] for order in orders], is_guess=True)

    def type_of(self, values: Text) -> pa.DataType:
        format = self._readings[0][0]
        has_time = pc.any(pc.match_substring(values, ":")).as_py() or "%H" in format or "%I" in format
        has_fraction = has_time and (pc.any(pc.match_substring_regex(values, r":\d\d\.")).as_py() or "%f" in format)
        zone = "UTC" if "%z" in format else None
        return pa.timestamp("us" if has_fraction else "s", zone) if has_time else pa.date32()

    def read(self, values: Text, type: pa.DataType) -> Any:
        distinct = pa.chunked_array([pc.unique(values).drop_null()])
        tried = [(formats, _parsed(distinct, formats)) for formats in self._readings]
        fitting = [(formats, parsed) for formats, parsed in tried if parsed.null_count == 0]
        if not fitting:
            formats, parsed = min(tried, key=lambda reading: reading[1].null_count)
            raise NoDateError(first(distinct, parsed.is_null()), formats[0])
        if len(fitting) == 2 and (value := first(distinct, pc.not_equal(fitting[0][1], fitting[1][1]))):
            choice = " or ".join(f'"{formats[0]}"' for formats, _ in fitting)
            raise ValueError(f"{value!r} may have the day or the month first. Set `dateFormat` to {choice}")
        self._readings = [formats for formats, _ in fitting]
        formats, parsed = fitting[0]
        if self._is_guess and "%y" in formats[0] and not self.future:
            years = pc.year(parsed)
            is_future = pc.greater(years, datetime.date.today().year)
            if value := first(distinct, is_future):
                self.future = value, years.filter(is_future)[0].as_py()
        return parsed.cast(type).take(pc.index_in(values, distinct.chunk(0)))


def stray_date(text: Text) -> str | None:
    """In a column that is mostly dates of one shape, the first value of another, or the first wrong one in ISO 8601."""
    sample = head(text)
    # The shapes are slow to compile, and most text has too few digits for a date.
    if share_matching(sample, r"(\D*\d){3}.*") < 0.5:
        return None
    pattern = next((p for shape in _DATES if share_matching(sample, p := rf"({shape})([ T]\d.*)?") >= 0.5), None)
    if pattern is None:
        return None
    values = cleaned(text).drop_null()
    stray = first_unlike(values, pattern)
    if stray is not None or not all_match(sample, _ISO):
        return stray
    row = bisect.bisect(range(len(values)), False, key=lambda last: read_iso(values[: last + 1]) is None)
    return values[row].as_py() if row < len(values) else None
