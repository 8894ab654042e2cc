"""The engine's declarations, as src/python/registry.ts gives them."""

from __future__ import annotations

import functools
import keyword
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _link


class Declaration(NamedTuple):
    name: str
    kind: str
    doc: str
    args: list[str]
    signatures: list[str]
    options: list[dict[str, Any]]
    optionsClass: str | None = None
    method: str | None = None
    polarsWords: Sequence[str] = ()
    polarsValues: Sequence[str] = ()

    def means_polars(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
        """Whether a call of its method asks for Polars' behaviour."""
        has_value = any(isinstance(arg, str) and arg in self.polarsValues for arg in args)
        return has_value or any(word in self.polarsWords for word in keywords)

    @property
    def is_variadic(self) -> bool:
        return bool(self.args) and self.args[-1].startswith("*")

    def bind(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Splits a call into arguments and options. As in pyarrow, options may follow the arguments by position."""
        if self.is_variadic or len(given) == len(self.args):
            return list(given), keywords
        arity = len(self.args)
        if not arity <= len(given) <= arity + len(self.options):
            raise TypeError(f"{self.name} takes {arity} positional argument(s), but {len(given)} were given")
        by_position = {option["name"]: value for option, value in zip(self.options, given[arity:], strict=False)}
        if twice := by_position.keys() & keywords.keys():
            raise TypeError(f"{self.name} got more than one value for {', '.join(sorted(twice))}")
        return list(given[:arity]), by_position | keywords


@functools.cache
def declarations() -> dict[str, Declaration]:
    return {fields["name"]: Declaration(**fields) for fields in _link.current().request({"op": "functions"})}


@functools.cache
def methods() -> dict[str, Declaration]:
    """By their names as methods. `and` and `or` are keywords, so pyarrow's `and_` and `or_` serve too."""
    found = {declaration.method: declaration for declaration in declarations().values() if declaration.method}
    return found | {f"{name}_": found[name] for name in ("and", "or")}


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)


def member_name(name: str) -> str:
    """TypeScript's name for a method. Python's keywords end with an underscore here, as `not_` does."""
    return camel_case(name[:-1] if keyword.iskeyword(name[:-1]) and name[-1] == "_" else name)


def python_name(member: str) -> str:
    name = snake_case(member)
    return f"{name}_" if keyword.iskeyword(name) else name
