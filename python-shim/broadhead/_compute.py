"""Makes the functions of broadhead.compute from the engine's declarations."""

from __future__ import annotations

import inspect
import keyword
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._calls import call_as_pyarrow
from ._options import keywords_of, with_options
from ._registry import Declaration, declarations
from ._types import as_pyarrow_type


def call_function(
    name: str, args: Iterable[Any], options: Any = None, memory_pool: Any = None, length: int | None = None
) -> Any:
    """Calls a function by name, with pyarrow's options object or a dict. The engine has a memory pool of its own."""
    arguments, keywords = list(args), keywords_of(options)
    if length is not None and not arguments:
        keywords["length"] = length
    return call_as_pyarrow(name, arguments, keywords)


def list_functions() -> list[str]:
    """The names of all functions."""
    return sorted(declarations())


def _signature(declaration: Declaration) -> inspect.Signature:
    parameter = inspect.Parameter
    parameters = [
        parameter(name.lstrip("*"), parameter.VAR_POSITIONAL if name.startswith("*") else parameter.POSITIONAL_ONLY)
        for name in declaration.args
    ]
    by_position = not declaration.is_variadic
    for option in declaration.options:
        kind = parameter.POSITIONAL_OR_KEYWORD if by_position else parameter.KEYWORD_ONLY
        # Even a required option can be left out, for `options` to give it.
        parameters.append(parameter(option["name"], kind, default=option["default"]))
    last = ["options", "memory_pool"] if declaration.options else ["memory_pool"]
    return inspect.Signature([*parameters, *(parameter(name, parameter.KEYWORD_ONLY, default=None) for name in last)])


def _docstring(declaration: Declaration) -> str:
    lines = [declaration.doc, "", f"Takes {', '.join(declaration.signatures) or 'no arguments'}."]
    if declaration.options:
        lines += ["", "Options", "-------"]
    for option in declaration.options:
        choices = " | ".join(map(repr, option.get("choices", ())))
        default = "required" if option["required"] else f"default {option['default']!r}"
        lines += [f"{option['name']} : {f'{choices}, ' if choices else ''}{default}", f"    {option['doc']}"]
    if declaration.options:
        lines += [f"options : pyarrow.compute.{declaration.optionsClass}", "    All of the above at once."]
    return "\n".join(lines)


def _declared(declaration: Declaration) -> Callable[..., Any]:
    def function(*args: Any, memory_pool: Any = None, **keywords: Any) -> Any:
        if args and isinstance(args[0], pc.Expression):
            # This computes nothing. It builds a larger expression, for pyarrow's own tables and datasets.
            return getattr(pc, _spelling(declaration.name))(*args, **keywords)
        return call_as_pyarrow(declaration.name, *with_options(declaration, args, keywords))

    function.__signature__ = _signature(declaration)  # type: ignore[attr-defined]
    function.__doc__ = _docstring(declaration)
    return function


# pyarrow.compute writes these by hand, with parameters that are not their options'.


def cast(
    arr: Any, target_type: Any = None, safe: bool | None = None, options: Any = None, memory_pool: Any = None
) -> Any:
    """Converts to another type. Unless `safe` is False, a value that would change is an error."""
    if options is not None and (target_type is not None or safe is not None):
        raise ValueError("Must either pass values for 'target_type' and 'safe' or pass a value for 'options'")
    if options is None:
        allowed = [option["name"] for option in declarations()["cast"].options if option["name"].startswith("allow_")]
        wanted = as_pyarrow_type(target_type)
        options = {"target_type": wanted, **dict.fromkeys(allowed, safe is False)}
    return call_function("cast", [arr], options)


def _scalar_like(value: Any, data: Any) -> Any:
    """A value as a scalar of the data's type."""
    wanted = getattr(data, "type", None)
    if not isinstance(wanted, pa.DataType) or (isinstance(value, pa.Scalar) and value.type == wanted):
        return value
    return pa.scalar(value.as_py() if isinstance(value, pa.Scalar) else value, wanted)


def index(data: Any, value: Any, start: int | None = None, end: int | None = None, *, memory_pool: Any = None) -> Any:
    """The position of the first row from `start` to `end` that equals the value, or -1."""
    if start is not None or end is not None:
        data = data.slice(start or 0, None if end is None else end - (start or 0))
    found = call_function("index", [data], {"value": _scalar_like(value, data)})
    return pa.scalar(found.as_py() + start, pa.int64()) if start and found.as_py() >= 0 else found


def take(data: Any, indices: Any, *, boundscheck: bool = True, options: Any = None, memory_pool: Any = None) -> Any:
    """The rows at these indices. A null index gives null."""
    return call_function("take", [data, indices], options or {"boundscheck": boundscheck})


def fill_null(values: Any, fill_value: Any) -> Any:
    """Each null replaced by a value, or by the same row of another column."""
    is_value = not hasattr(fill_value, "__arrow_c_array__") and not hasattr(fill_value, "__arrow_c_stream__")
    return call_function("coalesce", [values, _scalar_like(fill_value, values) if is_value else fill_value])


def _select_k(values: Any, k: int, names: Any, placements: Any, order: str) -> Any:
    names = names or [""]
    keys = [
        (name, order, placement) for name, placement in zip(names, placements or ["at_end"] * len(names), strict=True)
    ]
    return call_function("select_k_unstable", [values], {"k": k, "sort_keys": keys})


def top_k_unstable(
    values: Any, k: int, sort_keys: Any = None, null_placements: Any = None, *, memory_pool: Any = None
) -> Any:
    """The indices of the k largest rows."""
    return _select_k(values, k, sort_keys, null_placements, "descending")


def bottom_k_unstable(
    values: Any, k: int, sort_keys: Any = None, null_placements: Any = None, *, memory_pool: Any = None
) -> Any:
    """The indices of the k smallest rows."""
    return _select_k(values, k, sort_keys, null_placements, "ascending")


def random(n: int, *, initializer: Any = "system", options: Any = None, memory_pool: Any = None) -> Any:
    """`n` uniform numbers from 0 up to 1. The seed is "system", an integer, or any other value that has a hash."""
    seed = initializer if isinstance(initializer, int) or initializer == "system" else hash(initializer)
    return call_function("random", [], options or {"initializer": seed}, length=n)


def field(*name_or_index: Any) -> Any:
    """pyarrow's reference to a column, for options and for pyarrow's own tables. A handle's verbs take `bh.col`."""
    return pc.field(*name_or_index)


def scalar(value: Any) -> Any:
    """pyarrow's expression for a constant. A handle's verbs take `bh.lit`."""
    return pc.scalar(value)


class SetLookupOptions(pc.SetLookupOptions):  # type: ignore[misc]
    """pyarrow's, but it takes any column: pyarrow cannot give a chunked one back."""

    def __init__(self, value_set: Any, *, skip_nulls: bool = False) -> None:
        super().__init__(
            pa.chunked_array(value_set) if hasattr(value_set, "__arrow_c_stream__") else value_set,
            skip_nulls=skip_nulls,
        )
        self.keywords = {"value_set": value_set, "skip_nulls": skip_nulls}


# scripts/python-stubs/compute.js reads this file for its public functions.
WRITTEN: list[Callable[..., Any]] = [
    *(call_function, list_functions, field, scalar),
    *(cast, index, take, fill_null, top_k_unstable, bottom_k_unstable, random),
]


def _spelling(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def names() -> list[str]:
    declared = (_spelling(name) for name, declaration in declarations().items() if declaration.kind != "grouped")
    return sorted({*declared, *(function.__name__ for function in WRITTEN)})


def find(name: str) -> Any:
    """A function, or one of pyarrow's classes for options and expressions. None if there is no such thing."""
    if name.endswith("Options") or name == "Expression":
        return SetLookupOptions if name == "SetLookupOptions" else getattr(pc, name, None)
    function = next((function for function in WRITTEN if function.__name__ == name), None)
    if function is None:
        declaration = declarations().get({"and_": "and", "or_": "or", "utf8_zfill": "utf8_zero_fill"}.get(name, name))
        if declaration is None:
            return None
        function = _declared(declaration)
    # Pickle finds a function by these.
    function.__name__ = function.__qualname__ = name
    function.__module__ = "broadhead.compute"
    return function
