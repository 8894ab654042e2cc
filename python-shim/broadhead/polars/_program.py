"""A translated query, which goes to the engine in one request. src/python/translated/ is the other side."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import pyarrow as pa

from .. import _link, _values
from .._files import open_reader
from .._handles import Table
from .._objects import Handle
from ._coverage import Unsupported
from ._terms import Term


class Deferred(NamedTuple):
    """Data that crosses to the engine only once the whole query has been translated."""

    make: Callable[[], Any]


class Program:
    """Steps refer to earlier steps, to terms and to values by their places in these three lists."""

    def __init__(self) -> None:
        self._steps: list[dict[str, Any]] = []
        self._terms: list[tuple[Any, ...]] = []
        self._values: list[Any] = []
        self._term_places: dict[Term, int] = {}
        self._places_by_content: dict[tuple[Any, ...], int] = {}
        self._value_places: dict[Any, int] = {}
        # The Tables and Streams that the query reads.
        self.handles: list[Handle] = []

    def step(self, kind: str, *inputs: int, **fields: Any) -> int:
        self._steps.append({"kind": kind, "inputs": inputs, **fields})
        return len(self._steps) - 1

    def value(self, value: Any) -> int:
        place = self._value_places.setdefault(_identity(value), len(self._values))
        if place == len(self._values):
            self._values.append(value)
        return place

    def term(self, term: Term) -> int:
        """Equal terms get one place, so the engine computes a common subexpression once."""
        if term not in self._term_places:
            content = (term.kind, self.value(term.detail), *map(self.term, term.args))
            self._term_places[term] = self._places_by_content.setdefault(content, len(self._terms))
            if self._term_places[term] == len(self._terms):
                self._terms.append(content)
        return self._term_places[term]

    def named(self, terms: dict[str, Term]) -> list[tuple[str, int]]:
        return [(name, self.term(term)) for name, term in terms.items()]

    def run(self) -> Table:
        """The rows of the last step. Raises Unsupported if the engine refuses the plan, before any of it has run."""
        link = self.handles[0]._link if self.handles else _link.current()
        encoder = _values.Encoder(link, exact=True)
        values = [value.make() if isinstance(value, Deferred) else value for value in self._values]
        message = {
            "op": "translated",
            "steps": self._steps,
            "terms": self._terms,
            "values": encoder.encode(values),
            "opener": encoder.encode(open_reader),
        }
        reply = link.request(message, encoder.finish())
        if "refused" in reply:
            raise Unsupported(f"a step that the engine refuses ({reply['refused']})")
        return Table(link, reply)


def _identity(value: Any) -> Any:
    """A key that is equal for equal plain values. Data is known by its identity, since the program keeps it alive."""
    if isinstance(value, Deferred | Handle | pa.Array | pa.ChunkedArray | pa.Scalar):
        return id(value)
    if isinstance(value, dict):
        return ("dict", *map(_identity, value.items()))
    if isinstance(value, list | tuple):
        return (type(value), *map(_identity, value))
    # The text tells 0.0 from -0.0, and 1 from True.
    return value if isinstance(value, pa.DataType) else repr(value)
