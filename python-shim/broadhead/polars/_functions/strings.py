"""The `str` namespace. Patterns and lengths must be literals."""

from __future__ import annotations

import functools
import re

import polars as pl

from .._coverage import FUNCTIONS
from .._expressions import Call
from .._terms import Term, call, constant, failing_if, null_unless
from .casts import NON_STRICT, STRICT, converted
from .patterns import WHITE_SPACE, to_re2

_PATTERNS = "A regular expression with `\\w`, `\\b`, `\\p`, named groups, nested classes, or flags other than `ims`."


def _string(c: Call) -> Term:
    value = c.value
    if value.dtype not in (pl.String, pl.Categorical, pl.Enum):
        raise c.refuse_types(value)
    return value


def _is_plain(pattern: str) -> bool:
    return re.search(r"[\\.+*?()|\[\]{}^$]", pattern) is None


def _search(c: Call, function: str, is_literal: bool, may_match_nothing: bool = True, **options: int | str) -> Term:
    """Arrow has each search for plain text, and under a longer name for a regular expression."""
    pattern = c.text(1)
    if pattern and (is_literal or _is_plain(pattern)):
        return call(function, _string(c), pattern=pattern, **options)
    return call(f"{function}_regex", _string(c), pattern=to_re2(pattern, may_match_nothing), **options)


@FUNCTIONS.add({"StringFunction.LenBytes": "str.len_bytes", "StringFunction.LenChars": "str.len_chars"})
def length(c: Call) -> Term:
    return call("binary_length" if c.name.endswith("Bytes") else "utf8_length", _string(c))


@FUNCTIONS.add({"StringFunction.StartsWith": "str.starts_with", "StringFunction.EndsWith": "str.ends_with"})
def starts_with(c: Call) -> Term:
    return call("starts_with" if "Starts" in c.name else "ends_with", _string(c), pattern=c.text(1))


@FUNCTIONS.add({"StringFunction.Contains": "str.contains"}, unless=_PATTERNS)
def contains(c: Call) -> Term:
    is_literal, pattern = c.options[0], c.text(1)
    # SQL's LIKE arrives as a regular expression. Searching for its pieces in turn is quicker than an automaton.
    if not is_literal and pattern.startswith("(?s)"):
        body = pattern.removeprefix("(?s)")
        pieces = body.removeprefix("^").removesuffix("$").split(".*")
        if all(_is_plain(piece) and not {"%", "_"} & set(piece) for piece in pieces):
            like = "%" * (not body.startswith("^")) + "%".join(pieces) + "%" * (not body.endswith("$"))
            return call("match_like", _string(c), pattern=like)
    return _search(c, "match_substring", is_literal)


_MOST_PATTERNS = 32


@FUNCTIONS.add(
    {"StringFunction.ContainsAny": "str.contains_any"},
    unless=f"`ascii_case_insensitive`. More than {_MOST_PATTERNS} patterns.",
)
def contains_any(c: Call) -> Term:
    value, patterns = _string(c), c.items(1)
    if c.options[0] or patterns.dtype != pl.String or patterns.has_nulls() or not 0 < len(patterns) <= _MOST_PATTERNS:
        raise c.refuse(f"of {len(patterns)} patterns, or without regard to case")
    found = (call("match_substring", value, pattern=pattern) for pattern in patterns)
    return functools.reduce(functools.partial(call, "or"), found)


@FUNCTIONS.add({"StringFunction.Find": "str.find"}, unless=_PATTERNS)
def find(c: Call) -> Term:
    place = _search(c, "find_substring", c.options[0])
    return null_unless(call("greater_equal", place, 0), place)


@FUNCTIONS.add({"StringFunction.CountMatches": "str.count_matches"}, unless=f"{_PATTERNS} One that matches nothing.")
def count_matches(c: Call) -> Term:
    return _search(c, "count_substring", c.options[0], may_match_nothing=False)


@FUNCTIONS.add(
    {"StringFunction.Replace": "str.replace, str.replace_all"},
    unless=f"{_PATTERNS} One that matches nothing. A replacement with `$` or a backslash.",
)
def replace(c: Call) -> Term:
    (most, is_literal), replacement = c.options, c.text(2)
    if {"$", "\\"} & set(replacement) or most not in (1, -1):
        raise c.refuse(f"by {replacement!r}, {most} times")
    return _search(c, "replace_substring", is_literal, False, replacement=replacement, max_replacements=most)


# Arrow maps each letter to one letter. For each case, these are its function, the common letter that Polars maps to
# two, and those two.
_CASES = {"Uppercase": ("utf8_upper", "\u00df", "SS"), "Lowercase": ("utf8_lower", "\u0130", "i\u0307")}
# The other letters that Polars maps to several or by their place in a word, and those that only its newer Unicode maps.
_RARE_LETTERS = {
    "Uppercase": "[\u0149\u01f0\u0390\u03b0\u0587\u1e96-\u1e9a\u1f50-\u1ffc\ufb00-\ufb17"
    "\u0277\u027c\uab4b\uab4c\U0001df40-\U0001df7f]",
    "Lowercase": "[\u03a3\ua7dd\ua7e2\uab6c\uab6d\U0001df40-\U0001df7f]",
}


@FUNCTIONS.add(
    {"StringFunction.Uppercase": "str.to_uppercase", "StringFunction.Lowercase": "str.to_lowercase"},
    unless="Text with a ligature, a capital sigma or some rare letters, which shows only while the query runs.",
)
def change_case(c: Call) -> Term:
    value, case = _string(c), c.name.removeprefix("StringFunction.")
    function, letter, pair = _CASES[case]
    changed = call(function, call("replace_substring", value, pattern=letter, replacement=pair))
    return failing_if(call("match_substring_regex", value, pattern=_RARE_LETTERS[case]), changed)


@FUNCTIONS.add({"StringFunction.ToInteger": "str.to_integer"}, unless="A base other than 10.")
def to_integer(c: Call) -> Term:
    if c.integer(1) != 10:
        raise c.refuse(f"in base {c.integer(1)}")
    return converted(_string(c), c.dtype, STRICT if c.options[0] else NON_STRICT)


def _sliced(value: Term, start: int, stop: int | None = None) -> Term:
    return call("utf8_slice_codeunits", value, start=start, **({} if stop is None else {"stop": stop}))


@FUNCTIONS.add({"StringFunction.Slice": "str.slice"})
def slice_(c: Call) -> Term:
    start = c.integer(1)
    if c.literal(2) is None:
        return _sliced(_string(c), start)
    if (length := c.integer(2)) < 0:
        raise c.refuse("with a negative length")
    return _sliced(_string(c), start, None if start < 0 <= start + length else start + length)


@FUNCTIONS.add({"StringFunction.Head": "str.head", "StringFunction.Tail": "str.tail"})
def head(c: Call) -> Term:
    count = c.integer(1)
    return _sliced(_string(c), 0, count) if c.name.endswith("Head") or count == 0 else _sliced(_string(c), -count)


_TRIMS = {"StripChars": "utf8_trim", "StripCharsStart": "utf8_ltrim", "StripCharsEnd": "utf8_rtrim"}


@FUNCTIONS.add(
    {
        "StringFunction.StripChars": "str.strip_chars",
        "StringFunction.StripCharsStart": "str.strip_chars_start",
        "StringFunction.StripCharsEnd": "str.strip_chars_end",
    }
)
def strip_chars(c: Call) -> Term:
    characters = WHITE_SPACE if c.literal(1) is None else c.text(1)
    return call(_TRIMS[c.name.removeprefix("StringFunction.")], _string(c), characters=characters)


@FUNCTIONS.add({"StringFunction.StripPrefix": "str.strip_prefix", "StringFunction.StripSuffix": "str.strip_suffix"})
def strip_affix(c: Call) -> Term:
    value, affix = _string(c), c.text(1)
    if c.name.endswith("Prefix"):
        return call("if_else", call("starts_with", value, pattern=affix), _sliced(value, len(affix)), value)
    return call("if_else", call("ends_with", value, pattern=affix), _sliced(value, 0, -len(affix) or None), value)


@FUNCTIONS.add({"StringFunction.PadStart": "str.pad_start", "StringFunction.PadEnd": "str.pad_end"})
def pad(c: Call) -> Term:
    function = "utf8_lpad" if c.name.endswith("Start") else "utf8_rpad"
    return call(function, _string(c), width=c.integer(1), padding=c.options[0])


@FUNCTIONS.add({"StringFunction.ZFill": "str.zfill"})
def zero_fill(c: Call) -> Term:
    return call("utf8_zero_fill", _string(c), width=c.integer(1))


@FUNCTIONS.add({"StringFunction.Split": "str.split"}, unless="`inclusive`. An empty separator.")
def split(c: Call) -> Term:
    if c.options[0] or not c.text(1):
        raise c.refuse("that is inclusive or has no separator")
    return call("split_pattern", _string(c), pattern=c.text(1))


@FUNCTIONS.add({"StringFunction.ConcatHorizontal": "pl.concat_str, + of strings"})
def concat(c: Call) -> Term:
    separator, ignore_nulls = c.options
    parts = [converted(arg, pl.String()) for arg in c.args]
    return call("binary_join_element_wise", *parts, separator, null_handling="skip" if ignore_nulls else "emit_null")


@FUNCTIONS.add({"StringFunction.Format": "pl.format"})
def format_(c: Call) -> Term:
    text, places = c.options[0].encode(), c.options[1]
    pieces = [text[start:stop].decode() for start, stop in zip([0, *places], [*places, len(text)], strict=True)]
    parts = [constant(pieces[0])]
    for arg, piece in zip(c.args, pieces[1:], strict=True):
        parts += converted(arg, pl.String()), constant(piece)
    return call("binary_join_element_wise", *parts, "")
