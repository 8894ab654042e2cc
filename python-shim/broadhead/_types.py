"""The types of Python, numpy, pandas and Polars, as Arrow's."""

from __future__ import annotations

import datetime
import re
import sys
from typing import Any

import pyarrow as pa

from ._registry import declarations

_PYTHON_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    bytes: pa.binary(),
    datetime.date: pa.date32(),
    datetime.time: pa.time64("us"),
    datetime.datetime: pa.timestamp("us"),
    datetime.timedelta: pa.duration("us"),
}


def _is_kind_of(module: str, name: str, given: Any) -> bool:
    """Libraries spell a type as a class or as an instance of one."""
    return issubclass(given if isinstance(given, type) else type(given), getattr(sys.modules.get(module), name, ()))


def is_type(given: Any) -> bool:
    """Whether it is a class or a library's data type, and so no value."""
    dtypes = (("numpy", "dtype"), ("polars", "DataType"), ("pandas.api.extensions", "ExtensionDtype"))
    return isinstance(given, type) or any(_is_kind_of(module, name, given) for module, name in dtypes)


def as_type(given: Any) -> Any:
    """None, a type's name and a type of Arrow's are returned as they are."""
    if given is None or isinstance(given, str | pa.DataType):
        return given
    if isinstance(given, type) and given in _PYTHON_TYPES:
        return _PYTHON_TYPES[given]
    if _is_kind_of("numpy", "generic", given) or _is_kind_of("numpy", "dtype", given):
        return pa.from_numpy_dtype(given)
    if _is_kind_of("polars", "DataType", given) and not _is_kind_of("polars", "Enum", given):
        return sys.modules["polars"].Series(dtype=given).to_arrow().type
    is_pandas = _is_kind_of("pandas.api.extensions", "ExtensionDtype", given)
    if is_pandas and not _is_kind_of("pandas", "CategoricalDtype", given):
        return pa.array(sys.modules["pandas"].array([], dtype=given)).type
    if hasattr(type(given), "__arrow_c_schema__"):
        return pa.field(given).type
    raise pa.ArrowTypeError(
        f'{given!r} does not name one Arrow type. Give a name such as "int32", a type of pyarrow such as '
        "pa.decimal128(10, 2), or a plain type of Python, numpy, pandas or Polars such as float."
    )


def as_pyarrow_type(given: Any) -> pa.DataType | None:
    """The same, with a name resolved as pyarrow resolves it."""
    return pa.type_for_alias(given) if isinstance(given, str) else as_type(given)


def pattern_text(pattern: re.Pattern[Any]) -> str:
    """A compiled pattern as text, with its flags in front."""
    if not isinstance(pattern.pattern, str) or pattern.flags & re.VERBOSE:
        raise pa.ArrowNotImplementedError(f"A pattern must be a str, and cannot be verbose, but got {pattern!r}.")
    flags = "".join(letter for letter in "ims" if pattern.flags & getattr(re, letter.upper()))
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def with_arrow_types(function: str, options: dict[str, Any]) -> dict[str, Any]:
    """A function's options, with those that are types or compiled patterns converted."""
    if not options or (declaration := declarations().get(function)) is None:
        return options
    if isinstance(options.get("pattern"), re.Pattern):
        if "regex" not in function:
            raise pa.ArrowTypeError(
                f"{function} takes text. A compiled pattern needs a function with regex in its name."
            )
        options = {**options, "pattern": pattern_text(options["pattern"])}
    types = {option["name"] for option in declaration.options if option.get("kind") == "type"}
    return {name: as_type(value) if name in types else value for name, value in options.items()}
