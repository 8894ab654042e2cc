"""What the translators of nodes work with: the steps so far, and what is known of each step's rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ._coverage import NODES
from ._dtypes import engine_type
from ._expressions import Scope
from ._plan import Plan, Schema
from ._program import Program
from ._terms import Shape, Term, aggregate, call, column, position


@dataclass(frozen=True)
class Relation:
    """A step of the program. Each verb here adds one."""

    program: Program
    step: int
    schema: Schema
    # Whether it is known to have exactly one row.
    one_row: bool = False
    # The columns that are known to have one value in all rows.
    uniform: frozenset[str] = frozenset()
    # The columns that are known to have no null.
    valid: frozenset[str] = frozenset()

    @property
    def columns(self) -> dict[str, Term]:
        return {name: column(name, dtype) for name, dtype in self.schema.items()}

    def then(self, kind: str, **fields: Any) -> Relation:
        """A step that keeps the columns as they are, and orders or drops rows."""
        return replace(self, step=self.program.step(kind, self.step, **fields), one_row=False)

    def select(self, outputs: dict[str, Term]) -> Relation:
        sources = {name: term.detail for name, term in outputs.items() if term.kind == "column"}
        return replace(
            self,
            step=self.program.step("select", self.step, outputs=self.program.named(outputs)),
            schema={name: term.dtype for name, term in outputs.items()},
            uniform=frozenset(name for name, source in sources.items() if source in self.uniform),
            valid=frozenset(name for name, source in sources.items() if source in self.valid),
        )

    def keep(self, names: Any) -> Relation:
        columns = self.columns
        return self if list(names) == list(columns) else self.select({name: columns[name] for name in names})

    def filter(self, condition: Term) -> Relation:
        return self.then("filter", condition=self.program.term(condition))

    def slice(self, bounds: Any) -> Relation:
        """`bounds` starts with Polars' offset and length, or is None."""
        if bounds is None:
            return self
        start, length = bounds[:2]
        if start + length < 0 and length > 0:
            # In Polars such a slice ends at its place from the end, even if it starts before the first row.
            last = self.slice((start, -start))
            return last.filter(call("less", position(), call("add", aggregate("count_all"), start + length)))
        return self.then("slice", start=max(start, -(2**52)), length=min(length, 2**52))

    def with_row_index(self, name: str, offset: int, dtype: Any) -> Relation:
        step = self.program.step("rowIndex", self.step, name=name, offset=offset)
        return replace(self, step=step, schema={name: dtype, **self.schema}, valid=self.valid | {name})

    def aggregate(self, keys: dict[str, Term], values: dict[str, Term], ordered: bool = True) -> Relation:
        named = {"keys": self.program.named(keys), "values": self.program.named(values)}
        step = self.program.step("aggregate", self.step, **named, ordered=ordered)
        schema = {name: term.dtype for name, term in {**keys, **values}.items()}
        return Relation(self.program, step, schema, one_row=not keys)

    def evaluate(self, outputs: dict[str, Term]) -> Relation:
        """As Polars' `select`, which gives one row if no output has more values than that."""
        if outputs and all(term.shape is not Shape.ROWS for term in outputs.values()):
            return self.aggregate({}, outputs)
        return self.select(outputs)


def concatenated(parts: list[Relation], schema: Schema) -> Relation:
    if len(parts) == 1:
        return parts[0]
    program = parts[0].program
    types = program.value([engine_type(dtype) for dtype in schema.values()])
    return Relation(program, program.step("concat", *(part.keep(schema).step for part in parts), types=types), schema)


class Translation:
    """Translates the nodes of one plan into one program."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.program = plan, Program()
        # The subplans that Polars would compute once, by their ids.
        self.cached: dict[int, Relation] = {}

    def translate(self, place: int) -> Relation:
        node = self.plan.node(place)
        kind = type(node).__name__
        name = f"{kind}.{node.function[0]}" if kind == "MapFunction" else kind
        relation: Relation = NODES.find(name, "operation").translate(Node(self, place, node))
        return relation


class Node:
    """One node of Polars' plan. `fields` is the visitor's view of it."""

    def __init__(self, translation: Translation, place: int, fields: Any) -> None:
        self.translation, self.place, self.fields = translation, place, fields
        self.plan, self.program = translation.plan, translation.program
        self.schema = self.plan.schema(place)
        self.input_places = self.plan.inputs(place)

    def input(self, index: int = 0) -> Relation:
        return self.translation.translate(self.input_places[index])

    def inputs(self) -> list[Relation]:
        return [self.translation.translate(place) for place in self.input_places]

    def scope(self, rows: Relation, index: int = 0, **settings: Any) -> Scope:
        """For expressions over an input, or in a node without inputs over its own columns."""
        typed_by = self.input_places[index] if self.input_places else self.place
        return Scope(self.plan, typed_by, rows.columns, one_row=rows.one_row, **settings)
