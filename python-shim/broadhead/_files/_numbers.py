"""Numbers as people write them, and the decimal mark of a file."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._cells import (
    Text,
    all_match,
    cleaned,
    first,
    first_cast,
    first_unlike,
    has_words,
    head,
    matches,
    may_contain,
    share_matching,
)

_GROUPING = {".": "[,'\u2019 \u00a0\u202f]", ",": "[.'\u2019 \u00a0\u202f]"}
_CURRENCY = "[$€£¥₹₩₽₺₪]"
_REMEDY = "Set `decimalComma` to true or false, or name the column as a string in `types`"


def _number(mark: str, whole: str = r"0|[1-9]\d*") -> str:
    grouped = rf"[1-9]\d{{0,2}}({_GROUPING[mark]}\d{{3}})+"
    return rf"[-+\x{{2212}}]?((({whole}|{grouped})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?|(?i:nan|inf|infinity))"


def amounts(sample: Text) -> Callable[[Text], Text]:
    """Makes plain numbers of amounts that are written like these: with one currency's sign, or negative in brackets."""
    priced = first(sample, pc.match_substring_regex(sample, _CURRENCY))
    sign = priced and f"[{re.findall(_CURRENCY, priced)[0]}]"
    # A column of only (1) and (2) is no account.
    may_be_negative = sign or not all_match(sample, r"\(.*")

    def plain(values: Text) -> Text:
        if sign:
            values = pc.replace_substring_regex(values, rf"^([-+(]?){sign}[ \xa0]*|[ \xa0]*{sign}(\)?)$", r"\1\2")
        if may_be_negative and may_contain(values, "("):
            values = pc.replace_substring_regex(values, r"^\(([\d.,].*)\)$", r"-\1")
        return values

    return plain


def first_code(values: Text) -> str | None:
    """A value that would lose something as a number: 007, 0x1F, or +442079460001 among whole numbers above zero."""
    present = may_contain(values, "+-xX")
    starts = ["0", "-0"] if "-" in present else ["0"]
    # Two comparisons find a zero that a digit follows much sooner than a regular expression does.
    may_be_padded = any(
        pc.any(pc.and_(pc.greater_equal(values, f"{start}0"), pc.less(values, f"{start}:"))).as_py() for start in starts
    )
    if (may_be_padded or present - {"-"}) and (code := first(values, matches(values, r"[-+]?0[\dxX]\w*"))):
        return code
    if "+" in present and all_match(values, r"\+?\d[\d ]*"):
        return first(values, matches(values, r"\+(\d ?){8,}"))
    return None


def bare_numbers(values: Text, mark: str) -> Text:
    """The values as pyarrow's casts take them."""
    if pc.all(pc.ascii_is_decimal(values)).as_py():
        return values
    if (odd := first_unlike(values, _number(mark, r"\d+"))) is not None:
        raise ValueError(f"{odd!r} is not a number with the decimal mark {mark!r}")
    bare = pc.replace_substring_regex(values, rf"^\+|{_GROUPING[mark]}", "")
    return pc.replace_substring(pc.replace_substring(bare, "\u2212", "-"), mark, ".")


def _cast_numbers(values: Text, mark: str) -> Any:
    """The quick way, for numbers as programs write them."""
    if mark == "," and (present := may_contain(values, ".,")):
        if "." in present:
            return None
        values = pc.replace_substring(values, ",", ".")
    numbers = first_cast(values, [pa.int64(), pa.float64()])
    is_too_long = numbers is not None and numbers.type == pa.float64() and all_match(values, r"-?\d+")
    return None if is_too_long else numbers


def read_numbers(text: Text, mark: str, plain: Callable[[Text], Text]) -> Any:
    """The column in the narrowest type that loses nothing, or None. `plain` comes from `amounts`."""
    if (numbers := _cast_numbers(text, mark)) is not None:
        return None if first_code(text) else numbers
    values = plain(cleaned(text))
    if first_code(values):
        return None
    if (numbers := _cast_numbers(values, mark)) is not None:
        return numbers
    if all_match(values, _number(mark)):
        bare = bare_numbers(values, mark)
        whole = [pa.int64(), pa.uint64(), pa.decimal128(38)]
        return first_cast(bare, whole if all_match(bare, r"-?\d+") else [pa.float64()])
    if all_match(values, _number("," if mark == "." else ".")):
        raise ValueError(f"{first_unlike(values, _number(mark))!r} does not have the decimal mark {mark!r}. {_REMEDY}")
    return None


def first_rounded(text: Text, numbers: Any) -> str | None:
    """A value that is written as a whole number, and that the column's floats do not hold exactly."""
    if numbers.type != pa.float64():
        return None
    large = text.filter(pc.greater_equal(pc.abs(numbers), 2.0**53))
    whole = cleaned(large.filter(matches(large, r"\s*[-+]?\d+\s*")))
    return next((value for value in whole.to_pylist() if int(value) != float(value)), None)


def may_be_numbers(sample: Text) -> bool:
    values = amounts(sample)(sample)
    return any(all_match(values, _number(mark, r"\d+")) for mark in ".,")


def stray_number(text: Text) -> str | None:
    """In a column that is mostly numbers, the first value that is none."""
    sample = head(text)
    plain = amounts(sample)
    shares = {
        number: share_matching(plain(sample), rf"{_CURRENCY}?{number}( ?%|-)?")
        for number in (_number(mark, r"\d+") for mark in ".,")
    }
    number = max(shares, key=shares.__getitem__)
    if shares[number] < 0.5:
        return None
    values = cleaned(text)
    return first(values, pc.invert(matches(plain(values), number)))


class DecimalMark:
    """A file has one. A column that reads with only one of the two marks settles it."""

    def __init__(self, separator: str, is_comma: bool | None, notes: list[str]) -> None:
        self.mark = "," if is_comma else "."
        self._separator, self._notes = separator, notes
        self._is_given = self._is_known = is_comma is not None
        # The columns that need no further look.
        self._judged: set[str] = set()

    def _marks_that_fit(self, text: Text) -> tuple[list[str], Text]:
        sample = head(text)
        if has_words(sample) or not may_contain(text, ".,"):
            return [], sample
        plain = amounts(sample)
        values = plain(sample)
        if all_match(values, _number(",")):
            values = plain(cleaned(text))
        return [mark for mark in ".," if all_match(values, _number(mark))], values

    def judge(self, columns: list[tuple[str, Text]]) -> None:
        """Looks at the next rows of the file. Raises if a value's meaning would be a guess."""
        if self._is_given:
            return
        settled, doubtful = set(), {}
        for name, text in columns:
            fits, values = ([], text) if name in self._judged else self._marks_that_fit(text)
            # In a file that is separated by commas, "1,2" may as well be a list.
            if fits == ["."] or (fits == [","] and self._separator != ","):
                settled.add(fits[0])
                self._judged.add(name)
            elif fits and (value := first(values, pc.match_substring_regex(values, "[.,]"))):
                doubtful[name] = first(values, pc.match_substring(values, ",")) or value
        if not self._is_known and settled:
            self.mark, self._is_known = "," if settled == {","} else ".", True
        for name, value in doubtful.items():
            self._check(name, value)
        self._is_known = self._is_known or bool(doubtful)

    def _check(self, name: str, value: str) -> None:
        """For a value such as 1,234, in a column that does not show which mark it has."""
        doubt = f"the column {name!r} has {value!r}, whose meaning depends on the decimal mark"
        # Semicolons separate where the comma is taken, so there a point in another column proves little.
        is_against_custom = self._separator == ";" and self.mark == "."
        is_grouped = self.mark not in value
        if (is_against_custom and is_grouped) or (not self._is_known and (is_against_custom or is_grouped)):
            raise ValueError(f"{doubt}. {_REMEDY}.")
        if is_against_custom or (is_grouped and self._separator not in ",;"):
            self._notes.append(f"{doubt}. It is read with {self.mark!r}, as the other numbers are. {_REMEDY}.")
            self._judged.add(name)
