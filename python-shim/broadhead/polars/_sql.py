"""SQL. Polars' front end makes the plan, and binds the parameters as literals of it."""

from __future__ import annotations

import datetime
import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl
import pyarrow as pa

from .._create import table
from .._handles import Table
from .._lazy import lazy_frame
from .._streams import Stream
from ._coverage import Unsupported
from ._query import DATA_ERRORS, Query, UnknownVersion

Parameters = Mapping[str, Any] | Sequence[Any] | None


def _handle_of(source: Any) -> Table | Stream:
    return source if isinstance(source, Table | Stream) else table(source)


def _lazy(source: Any) -> pl.LazyFrame:
    """Other data becomes a table only if the query reads it."""
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy()
    return lazy_frame(functools.partial(_handle_of, source))


def _is_table(value: Any) -> bool:
    if isinstance(value, Table | Stream | pl.DataFrame | pl.LazyFrame):
        return True
    is_column = isinstance(value, pa.Array | pa.ChunkedArray) or type(value).__name__ in ("Series", "Column")
    return hasattr(type(value), "__arrow_c_stream__") and not is_column


def _plain(value: Any) -> Any:
    """A column's aggregate is a pyarrow scalar, which Polars does not know."""
    return value.as_py() if isinstance(value, pa.Scalar) else value


def _in_zone(zone: str | None, value: Any) -> Any:
    if isinstance(value, list):
        return [_in_zone(zone, item) for item in value]
    if not isinstance(value, datetime.datetime):
        return value
    return value.astimezone(ZoneInfo(zone)) if zone else value.replace(tzinfo=None)


def _each(convert: Callable[[Any], Any], params: Parameters) -> Parameters:
    if isinstance(params, Mapping):
        return {name: convert(value) for name, value in params.items()}
    return params and list(map(convert, params))


def _frames_of(tables: Mapping[str, Any] | None) -> dict[str, pl.LazyFrame]:
    if not isinstance(tables, Mapping | None):
        raise pa.ArrowTypeError('sql takes the tables by name, as in {"flights": flights}.')
    for name, value in (tables or {}).items():
        if not (_is_table(value) or isinstance(value, Mapping | list)):
            raise pa.ArrowTypeError(f"sql: {name!r} must be a table, a stream or a frame, not {type(value).__name__}.")
    return {name: _lazy(value) for name, value in (tables or {}).items()}


def run(text: str, tables: Mapping[str, Any] | None = None, params: Parameters = None) -> Table:
    if not isinstance(text, str):
        raise pa.ArrowTypeError(f"sql takes the query as a string, not {type(text).__name__}.")
    if isinstance(params, str | bytes) or not isinstance(params, Mapping | Sequence | None):
        raise pa.ArrowTypeError("sql takes a dict of values for $name, or a list of values for ? and $1.")
    frame = pl.SQLContext(_frames_of(tables), eager=False).execute(text, params=_each(_plain, params) or None)
    try:
        return Query(frame, pl.QueryOptFlags()).run()
    except UnknownVersion as reason:
        reason.warn_once()
    except (Unsupported, *DATA_ERRORS):
        pass
    return table(frame.collect(engine="streaming"))


def _with_dates_for(frames: dict[str, pl.LazyFrame], params: Parameters) -> Parameters:
    """TypeScript's Dates arrive in UTC, and Polars compares only times of one zone. So they take the tables' zone."""
    if _each(functools.partial(_in_zone, None), params) == params:
        return params
    dtypes = (dtype for frame in frames.values() for dtype in frame.collect_schema().values())
    zones = (getattr(dtype, "time_zone", None) for dtype in dtypes)
    return _each(functools.partial(_in_zone, next(filter(None, zones), None)), params)


def run_for_typescript(text: str, tables: Mapping[str, Any], params: Parameters) -> Table:
    frames = _frames_of(tables)
    return run(text, frames, _with_dates_for(frames, params))


def run_in_cell(
    text: str, tables: dict[str, Any], params: dict[str, Any], words: list[str], wanted: list[str]
) -> tuple[Table, list[str]]:
    """Adds Python's variables to TypeScript's. `words` may name tables, and `wanted` are all the parameters.

    It also returns the names that both languages have a table for.
    """
    variables = vars(sys.modules["__main__"])
    own = {name: variables[name] for name in words if _is_table(variables.get(name))}
    if missing := [name for name in wanted if name not in params and name not in variables]:
        raise NameError(f"Neither TypeScript nor Python has a variable for the parameter ${missing[0]}.")
    frames = _frames_of(own | tables)
    values = {name: variables[name] for name in wanted if name not in params}
    values.update(_with_dates_for(frames, params) or {})
    return run(text, frames, values), [name for name in own if name in tables]
