"""A LazyFrame over one of the engine's tables or streams."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source


class HandleSource:
    """Broadhead's engine takes the handle itself. Any other engine calls this for the rows."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    @functools.cached_property
    def handle(self) -> Any:
        return self._make()

    def schema(self) -> pl.Schema:
        return pl.DataFrame(self.handle.schema.empty_table()).schema

    def __call__(
        self, names: list[str] | None, predicate: pl.Expr | None, most_rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        rows = self.handle if names is None else self.handle.select(*names)
        rows = rows if most_rows is None else rows.head(most_rows)
        for batch in [rows] if hasattr(type(rows), "to_arrow") else rows:
            frame = pl.DataFrame(batch)
            yield frame if predicate is None else frame.filter(predicate)


def lazy_frame(make: Callable[[], Any]) -> pl.LazyFrame:
    """`make` gives the Table or Stream. It is called once, when a query first needs the columns."""
    source = HandleSource(make)
    return register_io_source(source, schema=source.schema, is_pure=True, explain_name="Broadhead")
