"""Translates a LazyFrame, and runs it."""

from __future__ import annotations

import os
import time

import polars as pl
import pyarrow as pa

from .._errors import warn
from .._handles import Table
from . import _frames, _functions, _joins, _nodes, _scans  # noqa: F401  (they fill the tables of translators)
from ._coverage import Unsupported
from ._dtypes import engine_type, is_categorical
from ._plan import KNOWN_VERSION, Plan
from ._program import Program
from ._relation import Translation

# What the engine raises for a value, such as one that overflows or cannot be cast.
DATA_ERRORS = (pa.ArrowInvalid, pa.ArrowIndexError, pa.ArrowCapacityError)

_versions_met: set[tuple[int, int]] = set()


class UnknownVersion(Unsupported):
    def __init__(self, version: tuple[int, int]) -> None:
        super().__init__(f"version {version} of the plan of Polars {pl.__version__}, as it knows {KNOWN_VERSION}")
        self.version = version

    def warn_once(self) -> None:
        if self.version not in _versions_met:
            _versions_met.add(self.version)
            warn(f"Broadhead cannot read {self}. Polars runs all queries. Update Broadhead, or install Polars 2.2.")


class Query:
    """Only `run` starts the engine."""

    def __init__(self, frame: pl.LazyFrame, optimizations: pl.QueryOptFlags) -> None:
        self._plan = Plan(frame, optimizations)
        if not self._plan.is_known:
            raise UnknownVersion(self._plan.version)
        self.schema = self._plan.schema(self._plan.root)

    def is_smaller_than(self, rows: int, file_bytes: int) -> bool:
        """Whether it reads only frames and local files, and those have less than this in all."""
        for node in self._plan.leaves():
            if type(node).__name__ == "DataFrameScan":
                rows -= node.df.height()
            elif type(node).__name__ == "Scan" and _scans.are_local_files(node.paths):
                file_bytes -= sum(map(os.path.getsize, node.paths))
            else:
                return False
        return rows > 0 and file_bytes > 0

    def _translated(self) -> Program:
        if not self.schema:
            raise Unsupported("a result without columns")
        try:
            rows = Translation(self._plan).translate(self._plan.root)
        except RecursionError:
            raise Unsupported("a query that nests so deep") from None
        except BaseException as error:
            # The visitor panics at some of Polars' internal types.
            if type(error).__name__ != "PanicException":
                raise
            raise Unsupported("a part that Polars does not show to other engines") from None
        types = rows.program.value([engine_type(dtype) for dtype in self.schema.values()])
        rows.program.step("result", rows.keep(self.schema).step, types=types)
        return rows.program

    def run(self) -> Table:
        """If it raises Unsupported, nothing has run."""
        program, start = self._translated(), time.monotonic()
        try:
            return program.run()
        finally:
            _frames.release_unused(start)

    def as_frame(self, table: Table) -> pl.DataFrame:
        frame = pl.DataFrame(table.to_arrow())
        changed = [
            (series.cast(pl.String) if is_categorical(series.dtype) else series).cast(dtype)
            for series, dtype in zip(frame.iter_columns(), self.schema.values(), strict=True)
            if series.dtype != dtype
        ]
        return frame.with_columns(changed) if changed else frame
