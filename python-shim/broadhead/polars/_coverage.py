"""The tables of what can be translated. docs/polars-coverage.md is generated from them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Translator = TypeVar("Translator", bound=Callable[..., Any])


class Unsupported(NotImplementedError):
    """Broadhead cannot give Polars' answer. The message names the part of the query that is the reason."""


class Entry(NamedTuple):
    translate: Callable[..., Any]
    # What a user of Polars writes to get it.
    spelling: str
    # The cases that are left to Polars.
    unless: str


class Translators(dict[str, Entry]):
    """By the names that Polars' plan uses."""

    def add(self, spellings: dict[str, str], unless: str = "") -> Callable[[Translator], Translator]:
        def register(translate: Translator) -> Translator:
            self.update({name: Entry(translate, spelling, unless) for name, spelling in spellings.items()})
            return translate

        return register

    def find(self, name: str, kind: str) -> Entry:
        if name not in self:
            raise Unsupported(f"the {kind} {name}")
        return self[name]


NODES = Translators()
FUNCTIONS = Translators()
