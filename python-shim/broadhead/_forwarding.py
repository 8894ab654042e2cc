"""Decorators for _members.py, whose definitions have a signature and a docstring but no body."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

Declared = TypeVar("Declared", bound=Callable[..., Any])


def forwarded(declared: Declared) -> Declared:
    """The handle's `__getattr__` finds the engine's method of this name, and the engine checks the arguments."""
    name = declared.__name__

    @functools.wraps(declared)
    def method(self: Any, /, *args: Any, **keywords: Any) -> Any:
        return self.__getattr__(name)(*args, **keywords)

    return cast(Declared, method)


def forwarded_property(declared: Declared) -> Declared:
    return cast(Declared, functools.wraps(declared)(lambda self: self.__getattr__(declared.__name__)))
