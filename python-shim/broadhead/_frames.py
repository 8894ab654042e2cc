"""What the handles of tables and streams share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from ._objects import Handle

if TYPE_CHECKING:
    import polars as pl

Self = TypeVar("Self", bound="Frame")


class Frame(Handle):
    _op = "verb"

    @property
    def column_names(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._ask("columnNames"))

    columns = column_names

    def rename(self: Self, mapping: Mapping[str, str] | Callable[[str], str], *, strict: bool = True) -> Self:
        """The same columns under new names: from a dict of old names to new ones, or from a function of the old name.

        With `strict=False`, a name that the table lacks is no error.
        """
        names = {name: mapping(name) for name in self.column_names} if callable(mapping) else mapping
        renamed: Self = self._ask("rename", [names, {"strict": strict}])
        return renamed

    def lazy(self) -> pl.LazyFrame:
        """A LazyFrame of Polars over these rows. With `broadhead.polars.Engine`, they stay where they are."""
        from ._lazy import lazy_frame

        return lazy_frame(lambda: self)
