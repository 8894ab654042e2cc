"""Calls of compute functions."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from . import _pandas
from ._arrow import Landing
from ._expressions import Expr, call_expression
from ._objects import Handle, link_of
from ._registry import declarations
from ._scalars import comparable
from ._types import with_arrow_types
from ._values import Encoder, Typed, as_operand, decode, is_array_like

# pyarrow answers a chunked argument with a chunked array, but for these and the aggregates.
_NEVER_CHUNKED = {
    "indices_nonzero",
    "mode",
    "pivot_wider",
    "quantile",
    "rank",
    "rank_normal",
    "rank_quantile",
    "search_sorted",
    "select_k_unstable",
    "sort_indices",
    "tdigest",
    "unique",
    "value_counts",
}
_TYPED = (pa.Array, pa.ChunkedArray, pa.Scalar)
_UNCHUNKED = (pa.Array, pa.Scalar, pa.RecordBatch, int, float)
_PLAIN_TYPES = {bool: "bool", int: "int64", float: "float64"}


def _as_pyarrow_would(value: Any) -> Any:
    """An argument with the type that pyarrow.compute gives it."""
    if (name := _PLAIN_TYPES.get(type(value))) and (name != "int64" or -(2**63) <= value < 2**63):
        return Typed(value, name)
    if isinstance(value, _TYPED) or is_array_like(value):
        return value
    if isinstance(value, list):
        return pa.array(value)
    try:
        return pa.scalar(value)
    except (TypeError, ValueError):
        raise TypeError(f"Got unexpected argument type {type(value)} for compute function") from None


def _request(name: str, args: list[Any], options: dict[str, Any], form: str | None) -> Any:
    link = link_of(args)
    encoder = Encoder(link, exact=True)
    wires = [encoder.arrow.array(arg) if isinstance(arg, pa.Array) else encoder.encode(arg) for arg in args]
    message = {"op": "call", "name": name, "args": wires, "form": form}
    if options:
        message["options"] = encoder.encode(with_arrow_types(name, options))
    # Once its result has been moved out, a landing is as good as new.
    landing = link.spare.pop("landing", None) or Landing(link)
    reply = landing.request(message, encoder.finish())
    result = decode(link, reply) if "kind" in reply else landing.to_pyarrow()
    link.spare["landing"] = landing
    return result


def call_on_handles(name: str, args: list[Any], options: dict[str, Any]) -> Any:
    """As methods and operators call: the result stays in the engine, and an integer takes its column's type."""
    if any(isinstance(arg, Expr) for arg in args):
        return call_expression(name, args, options)
    return comparable(_request(name, list(map(as_operand, args)), options, None))


def call_as_pyarrow(name: str, args: list[Any], options: dict[str, Any]) -> Any:
    form: str | None = "array"
    for arg in args:
        if isinstance(arg, _UNCHUNKED):
            continue
        if isinstance(arg, Expr):
            return call_expression(name, args, options)
        if isinstance(arg, Handle):
            form = None
        elif form and hasattr(arg, "__arrow_c_stream__") and not _pandas.is_series(arg):
            form = "stream"
    if form == "stream" and (name in _NEVER_CHUNKED or getattr(declarations().get(name), "kind", "") == "aggregate"):
        form = "array"
    if form and name == "filter" and args and isinstance(args[0], pa.RecordBatch):
        form = "array"
    if name == "pivot_wider" and not options:
        options = {"key_names": []}
    return _request(name, list(map(_as_pyarrow_would, args)), options, form)
