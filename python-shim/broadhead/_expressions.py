"""`col` expressions. They are only recorded here, so they belong to no engine and can be pickled."""

from __future__ import annotations

import datetime
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from . import _link
from ._members import ExprMembers
from ._operators import Operators
from ._options import with_options
from ._registry import camel_case, member_name, methods, python_name
from ._types import as_pyarrow_type, as_type, is_type, pattern_text, with_arrow_types
from ._values import Encoder, as_operand

Step = dict[str, Any]

# As in src/plan/term.ts.
_MAX_DEPTH = 500
_LONGEST_TEXT = 2000


class NeedsTable(pa.ArrowNotImplementedError):  # type: ignore[misc]
    """The engine cannot wait for Python in the middle of a query. A Table catches this, and runs the function."""

    def __str__(self) -> str:
        return (
            "A Python function can stand only in a Table's select, with_columns and filter. "
            "For a stream, write bh.stream(batch.with_columns(...) for batch in stream)."
        )


class Expr(Operators, ExprMembers):
    """A computation over the columns of a table. Every compute function is a method of it."""

    __slots__ = ("_steps",)

    def __init__(self, *steps: Step) -> None:
        """src/python/expressions.ts reads the steps."""
        self._steps = steps

    def _operate(self, function: str, *args: Any) -> Expr:
        return call_expression(function, list(args), {})

    def __getattr__(self, name: str) -> Callable[..., Expr]:
        if name.startswith("_"):
            raise AttributeError(name)
        declaration = methods().get(name)
        if declaration is None and name not in _members():
            raise AttributeError(f"An expression has no method {name!r}.", name=name, obj=self)

        def method(*args: Any, **keywords: Any) -> Expr:
            if declaration is None or declaration.means_polars(args, keywords):
                return Expr(*self._steps, method_step(name, args, keywords))
            return call_expression(declaration.name, *with_options(declaration, (self, *args), keywords))

        return method

    def __floordiv__(self, other: Any) -> Expr:
        return self.floordiv(other)

    def __rfloordiv__(self, other: Any) -> Expr:
        return lit(other).floordiv(self)

    def alias(self, name: str) -> Expr:
        """Names the column that it makes."""
        return Expr(*self._steps, {"method": "alias", "args": [name]})

    def map_elements(self, function: Callable[[Any], Any], return_dtype: Any, skip_nulls: bool = True) -> Expr:
        """Calls your function on each value, which is far slower than any built-in method. The verb runs it at once."""
        arguments = (function, return_dtype)
        return Expr(*self._steps, {"method": "map_elements", "user": (arguments, {"skip_nulls": skip_nulls})})

    def map_batches(self, function: Callable[[Any], Any], return_dtype: Any, is_elementwise: bool = False) -> Expr:
        """Calls your function with one batch, the whole Column. It gives as many values, as an array or a list."""
        return Expr(*self._steps, {"method": "map_batches", "user": ((function, return_dtype), {})})

    def __dir__(self) -> list[str]:
        return sorted({*methods(), *_members()})

    def __reduce__(self) -> tuple[Any, ...]:
        return Expr, self._steps

    def __repr__(self) -> str:
        texts: list[str] = []
        for step, before, parts in _in_order(self):
            args = [texts[parts[i]] if i in parts else repr(arg) for i, arg in enumerate(step.get("args", ()))]
            given = ", ".join([*args, *(f"{k}={v!r}" for k, v in step.get("options", {}).items())])
            name = step.get("function") or step.get("method") or "lit"
            start = "" if before is None else f"{texts[before]}."
            text = f"col({step['column']!r})" if "column" in step else f"{start}{name}({given})"
            texts.append(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}...")
        return texts[-1]

    def _encode_for_engine(self, encoder: Encoder) -> Any:
        def encode(step: Step, before: int | None, parts: dict[int, int]) -> Step:
            if "column" in step:
                return step
            if "user" in step:
                raise NeedsTable
            args = [
                None if i in parts else arg if "method" in step else as_operand(arg)
                for i, arg in enumerate(step["args"])
            ]
            encoded = {"args": encoder.encode(args), "options": encoder.encode(step.get("options"))}
            return {**step, **encoded, "from": before, "parts": parts}

        exact, encoder.exact = encoder.exact, True
        try:
            return {"expr": [encode(*each) for each in _in_order(self)]}
        finally:
            encoder.exact = exact


@functools.cache
def _members() -> frozenset[str]:
    return frozenset(python_name(name) for name, _ in _link.current().request({"op": "members"}))


def method_arguments(name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
    """The arguments of a method of expressions or columns, with the keywords as the object that ends them."""

    replaces = name in ("replace", "replace_strict")

    def convert(value: Any) -> Any:
        if replaces and isinstance(value, list | tuple):
            # As an array, the values keep their type: 1.0 stays a float, and a date a date.
            return as_operand(list(value))
        if isinstance(value, re.Pattern):
            return pattern_text(value)
        return as_operand(value) if isinstance(value, float) else as_type(value) if is_type(value) else value

    if replaces and len(args) == 1 and isinstance(args[0], Mapping) and "new" not in keywords:
        args = (list(args[0]), list(args[0].values()))
    if name == "split" and any(isinstance(arg, re.Pattern) for arg in (*args, *keywords.values())):
        keywords = {"literal": False, **keywords}
    named = {camel_case(key): convert(value) for key, value in keywords.items()}
    return [*map(convert, args), *([named] if named else [])]


def method_step(name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Step:
    return {"method": member_name(name), "args": method_arguments(name, args, keywords)}


def _in_order(expr: Expr) -> list[tuple[Step, int | None, dict[int, int]]]:
    """Each step once, after all that it uses: with the place of the step before it, and those of its arguments.

    Written out as a tree, `x = x + x` in a loop would double at each turn.
    """
    ordered: list[tuple[Step, int | None, dict[int, int]]] = []
    places: dict[int, int] = {}
    stack = [(expr._steps, len(expr._steps) - 1)]
    while stack:
        steps, at = stack[-1]
        step = steps[at]
        parts = {i: arg._steps for i, arg in enumerate(step.get("args", ())) if isinstance(arg, Expr)}
        used = [(part, len(part) - 1) for part in parts.values()] + ([(steps, at - 1)] if at else [])
        if waiting := [(chain, i) for chain, i in used if id(chain[i]) not in places]:
            stack += waiting
            continue
        stack.pop()
        if places.setdefault(id(step), len(ordered)) == len(ordered):
            before = places[id(steps[at - 1])] if at else None
            ordered.append((step, before, {i: places[id(part[-1])] for i, part in parts.items()}))
    return ordered


def call_expression(function: str, args: list[Any], options: dict[str, Any]) -> Expr:
    # A chain of calls stays a flat list, so that pickling it needs no deep stack.
    chained = bool(args) and isinstance(args[0], Expr)
    before = args[0]._steps if chained else ()
    if len(before) > _MAX_DEPTH and sum("function" in step for step in before) >= _MAX_DEPTH:
        raise pa.ArrowCapacityError(f"An expression can nest {_MAX_DEPTH} calls deep. Compute it in parts.")
    return Expr(*before, {"function": function, "args": args[chained:], "options": with_arrow_types(function, options)})


def col(name: str) -> Expr:
    """The column of this name, in whichever table the expression is used on."""
    if not isinstance(name, str):
        raise pa.ArrowTypeError(f"col takes a column's name, not {name!r}.")
    return Expr({"column": name})


def count_all() -> Expr:
    """The number of rows, or of each group's rows."""
    return call_expression("count_all", [], {}).alias("count")


def lit(value: Any, type: Any = None) -> Expr:
    """A constant. Without a type, an integer takes that of the column beside it, if that holds it exactly."""
    wanted = as_pyarrow_type(type)
    return Expr({"args": [value if wanted is None else pa.scalar(value, wanted)]})


# The verbs whose keywords name columns. Every other verb's are options.
_NAMING_VERBS = {"agg", "group_by", "select", "with_columns"}
# The verbs that take lengths of time.
_TIMED_VERBS = {"group_by_dynamic", "join_asof"}


def _interval_text(length: datetime.timedelta) -> str:
    """As in Polars, its whole days are days of the calendar."""
    sign, length = "-" if length < datetime.timedelta(0) else "", abs(length)
    microseconds = length.seconds * 10**6 + length.microseconds
    return f"{sign}{length.days}d{microseconds * 1000 + getattr(length, 'nanoseconds', 0)}ns"


def _with_own_type(value: Any) -> Any:
    """As an expression, a constant keeps its type: 1.0 stays a float, and a time keeps its microseconds."""
    return value if isinstance(value, str | Expr) else lit(value)


def verb_arguments(verb: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
    """Keywords become the object that ends a TypeScript call."""
    if verb in _TIMED_VERBS:
        keywords = {k: _interval_text(v) if isinstance(v, datetime.timedelta) else v for k, v in keywords.items()}
    if verb == "fill_null" and not args and "value" in keywords:
        args = (keywords.pop("value"),)
    if verb == "fill_null" and args and args[0] is not None:
        args = (_with_own_type(args[0]), *args[1:])
    if verb not in _NAMING_VERBS:
        keywords = {camel_case(name): value for name, value in keywords.items()}
    else:
        is_option = verb == "group_by" and isinstance(keywords.get("maintain_order"), bool)
        options = {"maintainOrder": keywords.pop("maintain_order")} if is_option else {}
        keywords = {name: _with_own_type(value) for name, value in keywords.items()}
        keywords |= options
    return [*args, keywords] if keywords else list(args)
