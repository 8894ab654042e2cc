"""Python values to and from what messages carry. src/python/values.ts lists the forms."""

from __future__ import annotations

import base64
import datetime
import math
import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _pandas, _references
from ._link import Link, Reply

if TYPE_CHECKING:
    from ._arrow import Sender

_SAFE_INTEGER = 2**53 - 1
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
_MILLISECOND = datetime.timedelta(milliseconds=1)
_ARROW_METHODS = ("__arrow_c_stream__", "__arrow_c_array__", "__arrow_c_device_array__")


def is_array_like(value: object) -> bool:
    """Whether it is Arrow data, or an array that can be read as such."""
    if isinstance(value, type):
        return False
    return any(hasattr(value, name) for name in _ARROW_METHODS) or (
        hasattr(type(value), "__dlpack__") and getattr(value, "ndim", 1) == 1
    )


class Typed(NamedTuple):
    """A plain value of a given Arrow type, which crosses faster than a pyarrow scalar does."""

    value: bool | int | float
    type: str


def as_operand(value: Any) -> Any:
    """JavaScript cannot tell 2.0 from 2, which beside a column of integers would be an integer."""
    if isinstance(value, list):
        import pyarrow

        return pyarrow.array(value) if value else value
    return Typed(value, "float64") if isinstance(value, float) and value.is_integer() else value


def _is_from(module: str, name: str, value: object) -> bool:
    """Imports nothing: a library that is not loaded has made no values."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


class Encoder:
    """Encodes the values of one message."""

    def __init__(self, link: Link, exact: bool = False, labels: bool = False) -> None:
        """If `exact`, dates, decimals and pyarrow's scalars cross as Arrow scalars, which keep their types.

        With `labels`, a pandas Series takes its index along. That is for values that the user's TypeScript gets.
        """
        self.link, self.exact, self.labels = link, exact, labels
        self.keep: list[Any] = []
        self._sender: Sender | None = None

    @property
    def arrow(self) -> Sender:
        if self._sender is None:
            from ._arrow import Sender

            self._sender = Sender(self.link, self.keep)
        return self._sender

    def finish(self) -> list[Any]:
        """Completes what has been encoded, and returns what the message must keep alive."""
        if self._sender:
            self._sender.finish()
        return self.keep

    def encode(self, value: Any) -> Any:
        if hasattr(type(value), "_encode_for_engine"):
            return value._encode_for_engine(self)
        if value is None or isinstance(value, bool | str):
            return value
        if isinstance(value, int):
            return value if abs(value) <= _SAFE_INTEGER else {"int": str(int(value))}
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value).replace("inf", "Infinity")}
        if isinstance(value, Typed):
            return {"typed": self.encode(value.value), "type": value.type}
        if isinstance(value, list | tuple | set | frozenset | range):
            return list(map(self.encode, value))
        if isinstance(value, bytes | bytearray | memoryview):
            return {"bytes": base64.b64encode(value).decode()}
        if isinstance(value, Mapping) and not _is_from("pyarrow", "Scalar", value):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        return self._encode_other(value)

    def _encode_other(self, value: Any) -> Any:
        if (plain := _pandas.plain(value)) is not value:
            return self.encode(plain)
        if _pandas.is_data(value):
            labels = self.labels and _pandas.is_series(value) and _pandas.labels_of(value)
            return {"labelled": [self.arrow.data(value), *self.encode(labels)]} if labels else self.arrow.data(value)
        is_arrow_scalar = _is_from("pyarrow", "Scalar", value)
        if is_arrow_scalar or isinstance(value, datetime.date | datetime.time | datetime.timedelta | Decimal):
            if self.exact:
                return self.arrow.scalar(value)
            return self.encode(value.as_py() if is_arrow_scalar else _plain(value))
        if _is_from("numpy", "generic", value):
            return self.arrow.scalar(value) if self.exact else self.encode(_item(value))
        if _is_from("numpy", "ndarray", value) and value.ndim != 1:
            return self.encode(value.tolist())
        if _is_from("pyarrow", "Array", value):
            return self.arrow.array(value)
        if is_array_like(value) or hasattr(type(value), "__arrow_c_schema__"):
            return self.arrow.data(value)
        if callable(value):
            return {"function": self.link.hold(_Callback(value))}
        if _is_from("pyarrow.compute", "Expression", value):
            raise TypeError(f"{value} is an expression of pyarrow's, for its own tables. Write it with bh.col here.")
        raise TypeError(
            f"A {type(value).__module__}.{type(value).__qualname__} cannot cross to TypeScript. Numbers, strings, "
            "bytes, dates, lists, dicts, functions and Arrow data can."
        )


def _item(value: Any) -> object:
    """numpy gives a time in nanoseconds as a bare integer, because Python's times cannot hold it."""
    dtype = value.dtype.str
    return (value.astype(dtype.replace("[ns]", "[us]")) if "[ns]" in dtype else value).item()


def _plain(value: datetime.date | datetime.time | datetime.timedelta | Decimal) -> object:
    """As `toArray()` gives such values. A time without a zone is taken for UTC, as Arrow takes it."""
    if isinstance(value, datetime.timedelta):
        return value / _MILLISECOND
    if not isinstance(value, datetime.date):
        return str(value)
    moment = value if isinstance(value, datetime.datetime) else datetime.datetime.combine(value, datetime.time())
    return _Date((moment.replace(tzinfo=moment.tzinfo or _EPOCH.tzinfo) - _EPOCH) // _MILLISECOND)


class _Date:
    def __init__(self, milliseconds: int) -> None:
        self.milliseconds = milliseconds

    def _encode_for_engine(self, _: Encoder) -> Any:
        return {"date": self.milliseconds}


class _Callback(NamedTuple):
    """A function that has been handed to TypeScript."""

    function: Callable[..., Any]

    def apply(self, link: Link, args: list[Any]) -> Reply:
        return encode_reply(link, self.function(*decode(link, args)))


def encode_reply(link: Link, value: Any) -> Reply:
    encoder = Encoder(link, labels=True)
    try:
        return Reply(encoder.encode(value), encoder.finish())
    except RecursionError:
        raise ValueError("This value holds itself, or nests too deep to cross to TypeScript.") from None


def decode(link: Link, wire: Any) -> Any:
    if isinstance(wire, list):
        return [decode(link, item) for item in wire]
    if not isinstance(wire, dict):
        return wire
    if "ref" in wire:
        return _references.handle_for(link, wire)
    ((form, content),) = wire.items()
    if form == "dict":
        return {_key(decode(link, key)): decode(link, item) for key, item in content}
    if form == "date":
        return _EPOCH + content * _MILLISECOND
    if form == "function":
        return link.held[content].function
    return base64.b64decode(content) if form == "bytes" else int(content) if form == "int" else float(content)


def _key(value: Any) -> Any:
    return tuple(map(_key, value)) if isinstance(value, list) else value
