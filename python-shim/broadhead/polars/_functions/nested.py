"""The `list` and `struct` namespaces."""

from __future__ import annotations

import polars as pl

from .._coverage import FUNCTIONS
from .._expressions import Call
from .._terms import Term, call, null_unless


def _list(c: Call) -> Term:
    value = c.value
    if value.dtype != pl.List:
        raise c.refuse_types(value)
    return value


@FUNCTIONS.add({"ListFunction.Length": "list.len"})
def length(c: Call) -> Term:
    return call("list_value_length", _list(c))


@FUNCTIONS.add({"ListFunction.Get": "list.get, list.first, list.last"}, unless="An index that is not a literal.")
def get(c: Call) -> Term:
    lists, index, (null_outside,) = _list(c), c.integer(1), c.options
    size = call("list_value_length", lists)
    place = call("add", size, index) if index < 0 else call("add", call("multiply", size, 0), index)
    is_inside = call("greater", size, index if index >= 0 else -index - 1)
    return call("list_element", lists, null_unless(is_inside, place) if null_outside else place)


@FUNCTIONS.add({"ListFunction.Contains": "list.contains"}, unless="Nested items.")
def contains(c: Call) -> Term:
    lists, item = c.args
    if lists.dtype != pl.List or item.dtype != lists.dtype.inner or item.dtype.is_nested() or item.shape > lists.shape:
        raise c.refuse_types(lists, item)
    found = call("list_contains", lists, item)
    return found if c.options[0] else null_unless(call("is_valid", item), found)


@FUNCTIONS.add({"ListFunction.Slice": "list.slice, list.head"}, unless="An offset from the end.")
def slice_(c: Call) -> Term:
    start, length = c.integer(1), c.integer(2)
    if start < 0 or length < 0:
        raise c.refuse("from the end")
    return call("list_slice", _list(c), start=start, stop=start + length)


@FUNCTIONS.add({"StructFunction.FieldByName": "struct.field"})
def field(c: Call) -> Term:
    value = c.value
    return call("struct_field", value, indices=[[member.name for member in value.dtype.fields].index(c.options[0])])


@FUNCTIONS.add({"as_struct": "pl.struct"})
def struct(c: Call) -> Term:
    return call("make_struct", *c.args, field_names=[member.name for member in c.dtype.fields])
