"""The scalars that handles give: pyarrow's, but they also compare and format as their Python values do."""

from __future__ import annotations

import ctypes
import functools
import operator
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from ._operators import Operators

_BINARY = ("add", "sub", "mul", "truediv", "pow", "and", "or", "xor", "lshift", "rshift")
# The methods of pyarrow's scalars that give another scalar. Which of them exist depends on the type and the version.
_DERIVING = [f"__{name}__" for name in (*_BINARY, *(f"r{name}" for name in _BINARY), "neg", "abs", "getitem")]


def _value_of(value: Any) -> Any:
    return value.as_py() if isinstance(value, pa.Scalar) else value


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        # A column or an expression compares row by row, in its own reflected method.
        return NotImplemented if isinstance(other, Operators) else compare(self.as_py(), _value_of(other))

    return method


def _equal(self: Any, other: Any) -> Any:
    if not isinstance(other, pa.Scalar):
        return NotImplemented if isinstance(other, Operators) else self.as_py() == other
    # Beside one of pyarrow's own scalars the types must be equal too, as they must in pyarrow.
    return self.equals(other) or (type(other).__module__ == __name__ and self.as_py() == other.as_py())


def _not_equal(self: Any, other: Any) -> Any:
    if isinstance(other, pa.Scalar):
        return not _equal(self, other)
    return NotImplemented if isinstance(other, Operators) else self.as_py() != other


class UnsupportedOperands(pa.ArrowNotImplementedError, TypeError):  # type: ignore[misc]
    """pyarrow's error, and also Python's, which libraries such as matplotlib expect when they try an operator."""


def _deriving(inherited: Callable[..., Any]) -> Callable[..., Any]:
    def method(*args: Any) -> Any:
        try:
            return comparable(inherited(*args))
        except pa.ArrowNotImplementedError as error:
            raise UnsupportedOperands(*error.args) from None

    return method


def _as_array(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
    """Makes numpy, and so matplotlib, take a number for a number rather than for an object."""
    import numpy

    return numpy.array(self.as_py(), dtype)


@functools.cache
def _subclass_of(base: Any) -> Any:
    members = {
        "__module__": __name__,
        "__slots__": (),
        "__eq__": _equal,
        "__ne__": _not_equal,
        "__hash__": base.__hash__,
        "__format__": lambda self, spec: format(self.as_py(), spec) if spec else str(self),
        "__round__": lambda self, digits=None: round(self.as_py(), digits),
        **{f"__{name}__": _comparison(getattr(operator, name)) for name in ("lt", "le", "gt", "ge")},
        **{name: _deriving(getattr(base, name)) for name in _DERIVING if name in dir(base)},
    }
    if hasattr(base, "__index__") or hasattr(base, "__float__"):
        members["__array__"] = _as_array
    return type(base)(base.__name__, (base,), members)


def comparable(fresh: Any) -> Any:
    """Uses up a scalar that nothing else refers to. Any other value is returned as it is.

    The result has to be an instance of pyarrow's class, or pyarrow's own functions would refuse it. But pyarrow has no
    way to construct a subclass with a value. So an empty instance of the subclass exchanges its fields with the scalar.
    Both have the fields of the same class, and each field still has exactly one owner afterwards.
    """
    if not isinstance(fresh, pa.Scalar) or isinstance(fresh, pa.NullScalar | pa.ExtensionScalar):
        return fresh
    subclass = _subclass_of(fresh.__class__)
    made = subclass.__new__(subclass)
    header = object.__basicsize__
    fields = ctypes.c_char * (pa.Scalar.__basicsize__ - header)
    ours, theirs = fields.from_address(id(made) + header), fields.from_address(id(fresh) + header)
    ours.raw, theirs.raw = theirs.raw, ours.raw
    return made
