"""Handles on any of the engine's objects, which forward their attributes by name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from . import _link, _values
from ._errors import EngineLost
from ._expressions import verb_arguments
from ._link import Link, Reference
from ._registry import camel_case, snake_case

Wire = dict[str, Any]


class Handle:
    """A TypeScript object. Its properties and methods are attributes, and a function can be called."""

    # The engine's own objects borrow their arguments; the user's may keep them.
    _op = "use"

    def __init__(self, link: Link, wire: Wire) -> None:
        self._reference = Reference(link, wire["ref"])
        self._kind: str = wire["kind"]
        self._source: object = None

    @property
    def _link(self) -> Link:
        link = self._reference.link
        if link.channel.lost:
            raise EngineLost(self._why_lost())
        return link

    def _why_lost(self) -> str:
        return f"This {type(self).__name__} can no longer be used. {self._reference.link.channel.lost}"

    def _encode_for_engine(self, encoder: _values.Encoder) -> Any:
        if self._link is not encoder.link:
            raise pa.ArrowInvalid("This object belongs to another engine. Only columns and tables can change engines.")
        encoder.keep.append(self)
        return {"ref": self._reference.id}

    def _ask(self, name: str | None, args: list[Any] | None = None, exact: bool = False) -> Any:
        """Reads a member, or calls it if there are arguments. If `exact`, dates and decimals keep their types."""
        link = self._link
        encoder = _values.Encoder(link, exact, labels=self._op == "use")
        message = {"op": self._op, "target": {"ref": self._reference.id}, "name": name}
        if args is not None:
            message["args"] = encoder.encode(args)
        result = _values.decode(link, link.request(message, encoder.finish()))
        if isinstance(result, Handle) and result._kind not in ("column", "table"):
            result._source = self  # a table's groups, for one, refer to the table
        return result

    def _members(self) -> dict[str, bool]:
        """Whether each member is a method."""
        if members := _CLASS_MEMBERS.get(self._kind):
            return members
        members = dict(self._link.request({"op": "members", "ref": self._reference.id}))
        return members if self._kind in ("object", "function") else _CLASS_MEMBERS.setdefault(self._kind, members)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        members = self._members()
        member = name if name in members else camel_case(name)
        if not members.get(member):
            return self._ask(member)
        return lambda *args, **keywords: self._ask(member, verb_arguments(name, args, keywords))

    def __dir__(self) -> list[str]:
        return sorted({*object.__dir__(self), *map(snake_case, self._members())})

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        try:
            return dict(self._link.request({"op": "display", "target": {"ref": self._reference.id}}))
        except EngineLost:
            # A notebook tries every way of showing an object, and would print a traceback for each that raised.
            return {"text/plain": f"<{self._why_lost()}>"}

    def __repr__(self) -> str:
        try:
            return str(self._repr_mimebundle_()["text/plain"])
        except pa.ArrowException as error:
            return f"<{type(self).__name__}: {error}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("Of the engine's objects, only columns, tables, streams and expressions can be pickled.")


_CLASS_MEMBERS: dict[str, dict[str, bool]] = {}


class Function(Handle):
    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Keywords arrive as one last object. A promise is awaited."""
        return self._ask(None, [*args, keywords] if keywords else list(args))


def link_of(values: Sequence[object]) -> Link:
    """Handles are computed on where they are."""
    for value in values:
        if isinstance(value, Handle):
            return value._link
    return _link.current()
