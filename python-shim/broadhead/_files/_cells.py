"""Questions about a column of text, each asked of its first rows before the rest is searched."""

from __future__ import annotations

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

Text = Any  # a chunked array of strings

_HEAD_ROWS = 500
# These stand for null among numbers and dates. In a column of text they are text: NA is also Namibia.
_MISSING = pa.array(["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "-"])


def is_text(type: pa.DataType | None) -> bool:
    if type is not None and pa.types.is_dictionary(type):
        return is_text(type.value_type)
    return type in (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view())


def cleaned(text: Text) -> Text:
    trimmed = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(trimmed, _MISSING), None, trimmed)


def head(text: Text) -> Text:
    """The first values, cleaned and without nulls."""
    values = cleaned(text[:_HEAD_ROWS]).drop_null()
    return values if len(values) > 0 else cleaned(text).drop_null()[:_HEAD_ROWS]


def matches(text: Text, pattern: str) -> Any:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def block_matches(block: bytes, pattern: str) -> bool:
    """pyarrow's regular expressions are much faster than Python's on megabytes, and let other threads run."""
    offsets = pa.array([0, len(block)], pa.int64()).buffers()[1]
    value = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(block)])
    return bool(pc.match_substring_regex(value, pattern)[0].as_py())


def all_match(text: Text, pattern: str) -> bool:
    """False if there are only nulls."""
    may_match = len(text) <= _HEAD_ROWS or pc.all(matches(text[:_HEAD_ROWS], pattern)).as_py() is not False
    return may_match and bool(pc.all(matches(text, pattern)).as_py())


def share_matching(text: Text, pattern: str) -> float:
    return pc.mean(matches(text, pattern)).as_py() or 0.0


def first(text: Text, mask: Any) -> str | None:
    return next(iter(text.filter(mask)[:1].to_pylist()), None)


def first_unlike(text: Text, pattern: str) -> str | None:
    return first(text, pc.invert(matches(text, pattern)))


def may_contain(text: Text, characters: str) -> set[str]:
    """Those of these ASCII characters that the column's buffers hold, which is far quicker than asking each value."""
    found: set[str] = set()
    for chunk in text.chunks:
        data = bytes(chunk.buffers()[2] or b"")
        found.update(character for character in characters if ord(character) in data)
    return found


def has_words(values: Text) -> bool:
    """Whether one of these cleaned values can be nothing but text."""
    return len(values) > values.null_count and not all_match(values, r"(?is).*\d.*|true|false|[-+]?(nan|inf|infinity)")


def first_cast(text: Text, types: list[pa.DataType]) -> Any:
    """The column as the first of the types that takes all its values, or None."""
    for type in types:
        try:
            text[:_HEAD_ROWS].cast(type)
            return text.cast(type)
        except pa.ArrowInvalid:
            continue
    return None
