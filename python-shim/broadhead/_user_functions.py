"""A user's own Python function over the values of a column. It runs at once, and gives a pyarrow array."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from ._expressions import Expr, Step, _in_order
from ._types import as_pyarrow_type


def _checked(caller: str, results: Any, return_dtype: Any, rows: int) -> Any:
    wanted = as_pyarrow_type(return_dtype)
    if wanted is None:
        raise pa.ArrowTypeError(f"{caller} needs return_dtype, the type of the results.")
    if isinstance(results, list):
        # Given the type at once, pyarrow would drop a float's fraction for an integer. A cast refuses to.
        results = pa.array(results) if pa.types.is_integer(wanted) else pa.array(results, wanted)
    values = pa.chunked_array(results) if hasattr(results, "__arrow_c_stream__") else pa.array(results)
    if len(values) != rows:
        raise pa.ArrowInvalid(f"{caller}: the function gave {len(values)} values for {rows} rows.")
    return values.cast(wanted)


def map_elements(column: Any, function: Callable[[Any], Any], return_dtype: Any, skip_nulls: bool) -> Any:
    results = [None if value is None and skip_nulls else function(value) for value in column.to_pylist()]
    return _checked("map_elements", results, return_dtype, len(column))


def map_batches(column: Any, function: Callable[[Any], Any], return_dtype: Any) -> Any:
    return _checked("map_batches", function(column) if len(column) else [], return_dtype, len(column))


def _calls_user(expr: Expr) -> bool:
    return any("user" in step for step, _, _ in _in_order(expr))


def _computed(table: Any, expr: Expr) -> Expr:
    """The expression with the results of its Python functions in their places."""
    steps: list[Step] = []
    for at, step in enumerate(expr._steps):
        if step.get("method") == "over" and _calls_user(Expr(*expr._steps[:at])):
            raise pa.ArrowNotImplementedError("A Python function cannot stand inside over. Compute its column first.")
        if "user" in step:
            args, keywords = step["user"]
            values = table.select(values=Expr(*steps)).column(0)
            steps = [{"args": [getattr(values, step["method"])(*args, **keywords)]}]
        else:
            given = [_computed(table, arg) if isinstance(arg, Expr) else arg for arg in step.get("args", ())]
            steps.append({**step, "args": given} if given else step)
    return Expr(*steps)


def with_results(table: Any, given: Any) -> Any:
    """An argument of one of the table's verbs, with its Python functions run over the table's rows."""
    if isinstance(given, dict):
        return {name: with_results(table, item) for name, item in given.items()}
    if isinstance(given, list | tuple):
        return [with_results(table, item) for item in given]
    if not isinstance(given, Expr) or not _calls_user(given):
        return given
    result = _computed(table, given)
    names = [step["column"] for step, _, _ in _in_order(given) if "column" in step]
    is_named = given._steps[-1].get("method") == "alias" or not names
    return result if is_named else result.alias(given._steps[0].get("column", names[0]))
