"""Gives columns of text their types. The first table decides from all its rows, and later ones must agree."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._cells import Text, all_match, cleaned, first, has_words, head, is_text
from ._common import SCAN_HINT
from ._dates import Dates, NoDateError, read_iso, read_times, stray_date, time_type
from ._numbers import (
    DecimalMark,
    amounts,
    bare_numbers,
    first_code,
    first_rounded,
    may_be_numbers,
    read_numbers,
    stray_number,
)

_MOST_NOTES = 5


def stays_text(name: str, stray: str, what: str) -> str:
    return (
        f"the column {name!r} is read as text, because {stray[:60]!r} is not {what}. "
        "If text is right, name it as a string in `types`."
    )


def is_rounded(name: str, value: str) -> str:
    return (
        f"the column {name!r} has fractions, so it is read as float64, which rounds {value[:60]!r}. "
        "To keep every digit, name it as a decimal or a string in `types`."
    )


class Spelling:
    """How one column is read. `type` is the one that the user named, if any."""

    def __init__(self, name: str, type: pa.DataType | None, mark: DecimalMark, date_format: str | None) -> None:
        self.name, self._type, self._mark, self._date_format = name, type, mark, date_format
        self._read: Callable[[Text], Any] | None = None
        self._dates: Dates | None = None
        self._stray_note: str | None = None
        self.may_be_numbers = type is None or _is_number(type)

    def convert(self, text: Text) -> Any:
        hint = f" {SCAN_HINT}" if self._read and self._type is None else ""
        try:
            if self._read:
                return self._read(text)
            return self._guess(text) if self._type is None else self._as_named(text, self._type)
        except (ValueError, NotImplementedError) as error:
            raise ValueError(f"in the column {self.name!r}, {str(error).rstrip('.')}.{hint}") from None

    def note(self) -> str | None:
        if self._dates and self._dates.future:
            value, year = self._dates.future
            return (
                f"the column {self.name!r} has {value!r}, whose year is read as {year}: years of two digits are taken "
                "to lie from 1969 to 2068. If that is right, name the `dateFormat`."
            )
        return self._stray_note

    def _use(self, read: Callable[[Text], Any], text: Text) -> Any:
        self._read = read
        return read(text)

    def _as_named(self, text: Text, type: pa.DataType) -> Any:
        if is_text(type):
            return self._use(lambda column: column.cast(type), text)
        sample = head(text)
        if len(sample) == 0:
            # Nothing shows the spelling yet.
            return pa.nulls(len(text), type)
        if _is_number(type):
            plain = amounts(sample)
            return self._use(lambda column: bare_numbers(plain(cleaned(column)), self._mark.mark).cast(type), text)
        if pa.types.is_time(type):
            return self._use(lambda column: read_times(cleaned(column), type), text)
        if pa.types.is_date(type) or pa.types.is_timestamp(type):
            dates = Dates.in_format(sample, self._date_format)
            if dates := dates or (None if read_iso(cleaned(text)) is not None else Dates.shaped_like(sample)):
                self._dates = dates
                return self._use(lambda column: dates.read(cleaned(column), type), text)
        return self._use(lambda column: cleaned(column).cast(type), text)

    def _guess(self, text: Text) -> Any:
        if text.null_count == len(text):
            return self._use(_nulls, text)
        sample = head(text)
        if len(sample) > 0 and not has_words(sample):
            if may_be_numbers(sample) and (numbers := self._guess_numbers(text, sample)) is not None:
                return numbers
            self.may_be_numbers = False
            try:
                if (values := self._guess_other(text, sample)) is not None:
                    return values
            except NoDateError as error:
                self._stray_note = stays_text(self.name, error.value or "", "a date like the others")
        self.may_be_numbers = False
        if not self._stray_note and (stray := stray_number(text)):
            self._stray_note = stays_text(self.name, stray, "a plain number")
        if not self._stray_note and (stray := stray_date(text)):
            self._stray_note = stays_text(self.name, stray, "a date like the others")
        return self._use(lambda column: column, text)

    def _guess_numbers(self, text: Text, sample: Text) -> Any:
        plain = amounts(sample)
        numbers = read_numbers(text, self._mark.mark, plain)
        if numbers is None:
            return None
        type = numbers.type
        self._note_rounding(text, numbers)

        def read(column: Text) -> Any:
            later = read_numbers(column, self._mark.mark, plain)
            # A fraction among integers goes on, to an error that shows it as it is written.
            if later is not None and (later.type == type or later.type != pa.float64()):
                self._note_rounding(column, later)
                return later.cast(type)
            values = plain(cleaned(column))
            if code := first_code(values):
                raise ValueError(f"{code!r} would lose its leading zero or sign as a number")
            return bare_numbers(values, self._mark.mark).cast(type)

        self._read = read
        return numbers

    def _note_rounding(self, text: Text, numbers: Any) -> None:
        if not self._stray_note and (value := first_rounded(text, numbers)):
            self._stray_note = is_rounded(self.name, value)

    def _guess_other(self, text: Text, sample: Text) -> Any:
        dates = Dates.in_format(sample, self._date_format)
        iso = None if dates else read_iso(text)
        values = cleaned(text) if iso is None else text
        if not dates and iso is None:
            iso = read_iso(values, ("s", "us", "ns"))
        if iso is not None:
            iso_type = iso.type
            self._read = lambda column: cleaned(column).cast(iso_type)
            return iso
        if not dates and all_match(values, "(?i)true|false|0|1"):
            return self._use(lambda column: cleaned(column).cast(pa.bool_()), text)
        if not dates and (time := time_type(values)):
            return self._use(lambda column: read_times(cleaned(column), time), text)
        if not (dates := dates or Dates.shaped_like(values)):
            return None
        type = dates.type_of(values)

        def read(column: Text) -> Any:
            values = cleaned(column)
            # A cast to dates would drop the time in silence.
            if type == pa.date32() and (timed := first(values, pc.match_substring(values, ":"))):
                raise ValueError(f"{timed!r} has a time, which the dates before it lack")
            return dates.read(values, type)

        self._dates = dates
        return self._use(read, text)


def reads_as_text(text: Text) -> bool:
    """Whether a column that starts with these values is sure to be read as text, and without a warning."""
    sample = head(text)
    if len(sample) == 0 or has_words(sample):
        return len(sample) > 0
    for is_comma in (False, True):
        spelling = Spelling("", None, DecimalMark(";", is_comma, []), None)
        try:
            if not is_text(spelling.convert(sample).type) or spelling.note():
                return False
        except ValueError:
            return False
    return True


def _is_number(type: pa.DataType) -> bool:
    return bool(pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_decimal(type))


def _nulls(text: Text) -> Any:
    if text.null_count < len(text):
        raise ValueError(f"{first(text, text.is_valid())!r} follows rows that were all empty")
    return pa.nulls(len(text))


def convert_all(spellings: list[Spelling], columns: list[Text], mark: DecimalMark) -> list[Any]:
    """The columns in their types, converted on all cores."""
    mark.judge([(each.name, text) for each, text in zip(spellings, columns, strict=True) if each.may_be_numbers])
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(Spelling.convert, spellings, columns))


def few(notes: list[str | None]) -> list[str]:
    """The notes that there are, but not one for each column of a wide table."""
    given = [note for note in notes if note]
    more = len(given) - _MOST_NOTES
    return given if more <= 1 else [*given[:_MOST_NOTES], f"{more} more columns have such values."]
