"""Selectors pick columns by name or type, wherever a verb takes names or expressions.

import broadhead.selectors as cs
table.select(cs.numeric() - cs.ends_with("_id"))
"""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import Any

from ._expressions import Expr
from ._types import as_type


class Selector(Expr):
    """Some of a table's columns. Between selectors, `|`, `&`, `-` and `~` work on the sets of columns."""

    __slots__ = ()

    def _combined(self, method: str, *others: Any) -> Selector:
        return Selector(*self._steps, {"method": method, "args": _flat(others)})

    def exclude(self, *columns: Any) -> Selector:
        """Its columns without these."""
        return self._combined("exclude", *columns)

    def as_expr(self) -> Expr:
        """The same as an expression, whose operators work on the columns' values."""
        return Expr(*self._steps)

    def __or__(self, other: Any) -> Any:
        return self._combined("union", other) if isinstance(other, Selector) else self.as_expr() | other

    def __and__(self, other: Any) -> Any:
        return self._combined("intersection", other) if isinstance(other, Selector) else self.as_expr() & other

    def __sub__(self, other: Any) -> Any:
        return self.exclude(other) if isinstance(other, Selector) else self.as_expr() - other

    def __invert__(self) -> Selector:
        return exclude(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Selector, self._steps


def _flat(given: Iterable[Any]) -> builtins.list[Any]:
    return [item for each in given for item in (each if isinstance(each, builtins.list | tuple | set) else [each])]


def _selector(method: str, *args: Any) -> Selector:
    return Selector({"method": method, "args": _flat(args), "selects": True})


def all() -> Selector:
    """Every column."""
    return _selector("all")


def exclude(*columns: Any) -> Selector:
    """Every column but these."""
    return _selector("exclude", *columns)


def by_name(*names: str | Iterable[str]) -> Selector:
    """The columns of these names, in this order. Each must exist."""
    return _selector("byName", *names)


def starts_with(*prefix: str) -> Selector:
    """The columns whose names start with any of these."""
    return _selector("startsWith", *prefix)


def ends_with(*suffix: str) -> Selector:
    """The columns whose names end with any of these."""
    return _selector("endsWith", *suffix)


def contains(*substring: str) -> Selector:
    """The columns whose names contain any of these."""
    return _selector("contains", *substring)


def matches(pattern: str) -> Selector:
    """The columns in whose names the regular expression finds a match. It has JavaScript's syntax."""
    return _selector("matches", pattern)


def by_dtype(*dtypes: Any) -> Selector:
    """The columns of these types. Any layout of strings stands for all of them."""
    return _selector("byDtype", *map(as_type, _flat(dtypes)))


def numeric() -> Selector:
    """Integers, floats and decimals."""
    return _selector("numeric")


def integer() -> Selector:
    """Signed and unsigned integers."""
    return _selector("integer")


def float() -> Selector:
    """Floats of any width."""
    return _selector("float")


def decimal() -> Selector:
    """Decimals of any width."""
    return _selector("decimal")


def boolean() -> Selector:
    """Booleans."""
    return _selector("boolean")


def string() -> Selector:
    """Strings of any layout, but not categoricals."""
    return _selector("string")


def categorical() -> Selector:
    """Dictionary columns."""
    return _selector("categorical")


def temporal() -> Selector:
    """Dates, times of day, timestamps and durations."""
    return _selector("temporal")


def date() -> Selector:
    """Dates without a time of day."""
    return _selector("date")


def datetime() -> Selector:
    """Timestamps."""
    return _selector("datetime")


def duration() -> Selector:
    """Durations."""
    return _selector("duration")


def list() -> Selector:
    """Lists of any layout."""
    return _selector("list")


def struct() -> Selector:
    """Structs."""
    return _selector("struct")
