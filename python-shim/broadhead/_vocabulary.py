"""The functions that build expressions under Polars' names."""

from __future__ import annotations

import functools
from typing import Any

from ._calls import call_on_handles
from ._expressions import Expr, Step, col, method_step


class When:
    """A condition that waits for its value."""

    def __init__(self, *steps: Step) -> None:
        self._steps = steps

    def then(self, statement: Any) -> Then:
        """The value where the condition is true. A string names a column, so write text as `lit("text")`."""
        return Then(*self._steps, method_step("then", (statement,), {}))

    def _encode_for_engine(self, _: object) -> Any:
        raise TypeError("This `when` has no value yet. Go on with .then(value).")


class Then(Expr):
    """An expression that is null where none of its conditions is true."""

    __slots__ = ()

    def when(self, *predicates: Any, **constraints: Any) -> When:
        """Another condition, for the rows where no earlier one is true."""
        return When(*self._steps, _when_step(predicates, constraints))

    def otherwise(self, statement: Any) -> Expr:
        """The value where no condition is true. A string names a column."""
        return Expr(*self._steps, method_step("otherwise", (statement,), {}))

    def __reduce__(self) -> tuple[Any, ...]:
        return Then, self._steps


def _when_step(predicates: tuple[Any, ...], constraints: dict[str, Any]) -> Step:
    return method_step("when", (*predicates, *(col(name).eq(value) for name, value in constraints.items())), {})


def when(*predicates: Any, **constraints: Any) -> When:
    """Starts `when(condition).then(value).otherwise(value)`. All conditions must hold; `x=1` means `col("x").eq(1)`."""
    return When(_when_step(predicates, constraints))


def element() -> Expr:
    """The values of one cell, in the `aggregate_function` of `pivot`, as in `element().max()`."""
    return Expr(method_step("element", (), {}))


def _condition(given: Any) -> Any:
    return col(given) if isinstance(given, str) else given


def _combined(function: str, first: Any, more: tuple[Any, ...]) -> Any:
    return functools.reduce(lambda x, y: call_on_handles(function, [x, _condition(y)], {}), more, _condition(first))


def and_(condition: Any, *more: Any) -> Any:
    """Whether all the conditions are true, as `&` gives. A null is unknown, so false and null give false."""
    return _combined("and_kleene", condition, more)


def or_(condition: Any, *more: Any) -> Any:
    """Whether any of the conditions is true, as `|` gives. A null is unknown, so true and null give true."""
    return _combined("or_kleene", condition, more)


def not_(condition: Any) -> Any:
    """Whether the condition is false, as `~` gives. A null stays null."""
    return call_on_handles("invert", [_condition(condition)], {})


def concat_str(exprs: Any, *more_exprs: Any, separator: str = "", ignore_nulls: bool = False) -> Expr:
    """Each row's values as text, end to end. A string names a column. A null gives null, unless `ignore_nulls`."""
    pieces = (*exprs, *more_exprs) if isinstance(exprs, list | tuple) else (exprs, *more_exprs)
    return Expr(method_step("concat_str", pieces, {"separator": separator, "ignore_nulls": ignore_nulls}))
