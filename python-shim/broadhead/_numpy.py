"""Columns as arguments of numpy's functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any


def call_with_arrays(function: Callable[..., Any], args: Sequence[Any], keywords: dict[str, Any], kind: type) -> Any:
    """Calls a numpy function with an array in place of each argument of this kind, within sequences too."""
    found = False

    def converted(value: Any) -> Any:
        nonlocal found
        if isinstance(value, kind):
            found = True
            return value.__array__()  # type: ignore[attr-defined]
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(converted, value))
        return value

    args, keywords = converted(args), {name: converted(value) for name, value in keywords.items()}
    # numpy finds columns in other containers too, and would send those back here for ever if it dispatched again.
    return (function if found else getattr(function, "__wrapped__", function))(*args, **keywords)
