"""What the handles of tables and streams share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._objects import Handle

if TYPE_CHECKING:
    import polars as pl


class Frame(Handle):
    _op = "verb"

    @property
    def column_names(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._ask("columnNames"))

    columns = column_names

    def lazy(self) -> pl.LazyFrame:
        """A LazyFrame of Polars over these rows. With `broadhead.polars.Engine`, they stay where they are."""
        from ._lazy import lazy_frame

        return lazy_frame(lambda: self)
