"""The engine that Polars calls."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

import polars as pl
from polars.lazyframe.engine_config import _engine_from_name
from polars.lazyframe.query_result import QueryResult, SingleNodeQueryResult

from ._coverage import Unsupported
from ._query import DATA_ERRORS, Query, UnknownVersion

# Polars answers a query over less than both of these sooner than the engine can be asked.
FEWEST_ROWS = 10_000
FEWEST_FILE_BYTES = 250_000

_POLARS = _engine_from_name("auto")


def _left_to_polars(name: str) -> Callable[..., Any]:
    def method(self: Engine, *args: Any, **keywords: Any) -> Any:
        self._fall_back(Unsupported(name))
        return getattr(_POLARS, name)(*args, **keywords)

    method.__name__, method.__doc__ = name, "Polars runs this itself."
    return method


class Engine(pl.Engine):
    """Runs a LazyFrame on Broadhead's kernels, and returns the frame that Polars would.

    Pass it to `collect(engine=...)` or to `pl.Config.set_engine_affinity`. Polars itself runs a query that Broadhead
    cannot answer exactly, or that is too small to gain.

    Parameters
    ----------
    raise_on_fail
        Never leave a query to Polars. One that cannot be translated raises NotImplementedError.
    verbose
        Say on stderr who runs each query, and why.
    """

    def __init__(self, *, raise_on_fail: bool = False, verbose: bool = False) -> None:
        self.raise_on_fail, self.verbose = raise_on_fail, verbose

    @property
    def name(self) -> str:
        return "broadhead"

    @property
    def plan_engine(self) -> str:
        return "in-memory"

    def __repr__(self) -> str:
        return f"Engine(raise_on_fail={self.raise_on_fail}, verbose={self.verbose})"

    def _say(self, text: str) -> None:
        if self.verbose:
            print(text, file=sys.stderr)

    def _fall_back(self, reason: Unsupported) -> None:
        if self.raise_on_fail:
            raise NotImplementedError(f"Broadhead cannot run {reason}. Without raise_on_fail, Polars runs the query.")
        if isinstance(reason, UnknownVersion):
            reason.warn_once()
        self._say(f"Polars runs this query, because Broadhead cannot run {reason}.")

    def _is_too_small(self, query: Query) -> bool:
        if self.raise_on_fail or os.environ.get("BROADHEAD_DEVICE", "auto") not in ("auto", ""):
            return False
        return query.is_smaller_than(FEWEST_ROWS, FEWEST_FILE_BYTES)

    def _collect_here(self, frame: pl.LazyFrame, optimizations: pl.QueryOptFlags) -> pl.DataFrame | None:
        try:
            query = Query(frame, optimizations)
            if self._is_too_small(query):
                self._say("Polars runs this query, because its data is too small to gain from Broadhead.")
                return None
            result = query.as_frame(query.run())
        except Unsupported as reason:
            self._fall_back(reason)
            return None
        except DATA_ERRORS as error:
            if self.raise_on_fail:
                advice = "Without raise_on_fail, Polars runs the query again, and names the value or gives the answer."
                raise pl.exceptions.ComputeError(f"A value made this query fail: {error}\n{advice}") from error
            # Polars then raises the error that its users' code expects.
            self._say(f"Polars runs this query again, because in Broadhead it failed: {error}")
            return None
        self._say("Broadhead ran this query.")
        return result

    def collect(
        self,
        lf: pl.LazyFrame,
        *,
        optimizations: pl.QueryOptFlags,
        background: bool = False,
        post_opt_callback: Any = None,
    ) -> Any:
        """Polars calls this from `LazyFrame.collect`."""
        if background or post_opt_callback:
            self._fall_back(Unsupported("a query in the background, or one with a callback"))
        elif (result := self._collect_here(lf, optimizations)) is not None:
            return result
        return _POLARS.collect(
            lf, optimizations=optimizations, background=background, post_opt_callback=post_opt_callback
        )

    def execute(self, lf: pl.LazyFrame, *, optimizations: pl.QueryOptFlags) -> QueryResult:
        """Polars calls this from `LazyFrame.execute`."""
        return SingleNodeQueryResult(self.collect(lf, optimizations=optimizations))

    def collect_all(self, lfs: Iterable[pl.LazyFrame], *, optimizations: pl.QueryOptFlags) -> list[pl.DataFrame]:
        """Polars calls this from `collect_all`. The queries run one after another."""
        return [self.collect(lf, optimizations=optimizations) for lf in lfs]

    collect_async = _left_to_polars("collect_async")
    collect_all_async = _left_to_polars("collect_all_async")
    collect_batches = _left_to_polars("collect_batches")
    sink_parquet = _left_to_polars("sink_parquet")
    sink_ipc = _left_to_polars("sink_ipc")
    sink_csv = _left_to_polars("sink_csv")
    sink_ndjson = _left_to_polars("sink_ndjson")
    sink_batches = _left_to_polars("sink_batches")
