"""JSON through Python's parser: for arrays, for what pyarrow refuses or rounds, and to find the line of a fault."""

from __future__ import annotations

import codecs
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from ._cells import is_text

Record = dict[str, Any]

LONG_INTEGER = pa.decimal128(38)
_BETWEEN = re.compile(r"[\s,]*")


class _Spelled(float):
    """A number that remembers its digits, for a column that is named as text or as a decimal."""

    def __init__(self, text: str) -> None:
        self.text = text


def keeps_digits(type: pa.DataType | None) -> bool:
    return type is not None and (is_text(type) or pa.types.is_decimal(type))


def records(
    blocks: Iterable[bytes], types: dict[str, pa.DataType], line: int = 1, is_array: bool = False
) -> Iterator[list[Record]]:
    """The objects in each block, which may end anywhere. An array's opening bracket must be in the first."""
    parse = json.JSONDecoder(parse_float=_Spelled if any(map(keeps_digits, types.values())) else None).raw_decode
    decoder = codecs.getincrementaldecoder("utf-8")()
    text, is_open, needs_bracket = "", is_array, is_array

    def fault(at: int, what: str) -> ValueError:
        shown = text[at : at + 60].splitlines()[0]
        return ValueError(f"line {line + text.count(chr(10), 0, at)} {what}: {shown}")

    for block in blocks:
        try:
            text += decoder.decode(block)
        except UnicodeDecodeError as error:
            raise ValueError(
                f"line {line + text.count(chr(10)) + block.count(10, 0, error.start)} is not UTF-8, as JSON must be."
            ) from None
        at, needs_bracket = text.index("[") + 1 if needs_bracket else 0, False
        found: list[Record] = []
        while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if is_array and not is_open:
                raise fault(at, "follows the end of the array")
            if is_array and text[at] == "]":
                at, is_open = at + 1, False
                continue
            if text[at] != "{":
                raise fault(at, "has no JSON object, which each row must be")
            try:
                record, at = parse(text, at)
            except json.JSONDecodeError as error:
                # The next block may complete it.
                if error.pos > len(text) - 16 or error.msg.startswith("Unterminated"):
                    break
                raise fault(at, f"starts an object that is not valid JSON ({error.msg.removesuffix(' at')})") from None
            found.append(record)
        line, text = line + text.count("\n", 0, at), text[at:]
        yield found
    if text:
        raise fault(0, "starts an object that is not valid JSON, or is cut short")
    if is_open:
        raise ValueError("the array is never closed. The file may be truncated.")


def _as_text(value: Any) -> str | None:
    # pandas has NaN for missing text.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return value if isinstance(value, str) else getattr(value, "text", None) or json.dumps(value, ensure_ascii=False)


def _with_long_integers(type: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(type):
        return pa.struct([field.with_type(_with_long_integers(field.type)) for field in type])
    if pa.types.is_list(type):
        return pa.list_(_with_long_integers(type.value_type))
    return LONG_INTEGER if type == pa.int64() else type


def first_rounded(values: list[Any]) -> int | None:
    """The first whole number that a float does not hold exactly."""
    return next((value for value in values if type(value) is int and float(value) != value), None)


def column_of(values: list[Any], named: pa.DataType | None) -> tuple[pa.Array, str | None]:
    """The values, and if they are of several kinds and so become text, the first of the rarer kind."""
    kinds = {float if kind is _Spelled else kind for kind in set(map(type, values))} - {type(None)}
    if named is not None and pa.types.is_nested(named):
        return pa.array(values, named), None
    if keeps_digits(named):
        return pa.array(map(_as_text, values), pa.string()), None
    if kinds == {int, float}:
        return pa.array([value if value is None else float(value) for value in values]), None
    if len(kinds) > 1:
        values = [None if value != value else value for value in values]
        if len({type(value) for value in values} - {type(None)}) == 1:
            return column_of(values, named)
        if kinds & {dict, list}:
            raise ValueError("some values are nested and others are not")
        is_odd = str if 2 * sum(isinstance(value, str) for value in values) <= len(values) else None
        odd = [value for value in values if value is not None and isinstance(value, str) == bool(is_odd)]
        odd = odd or [value for value in values if isinstance(value, bool)]
        return pa.array(map(_as_text, values), pa.string()), _as_text(odd[0])
    try:
        return pa.array(values), None
    except OverflowError:
        return pa.array(values, _with_long_integers(pa.infer_type(values))), None
