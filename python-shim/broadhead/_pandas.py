"""pandas' values and data on their way to the engine. They exist only once pandas is loaded, so it is not imported."""

from __future__ import annotations

import sys
from typing import Any


def _is(value: object, *names: str, module: str = "pandas") -> bool:
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name, ()) for name in names))


def is_series(value: object) -> bool:
    return _is(value, "Series")


def is_data(value: object) -> bool:
    """Whether it is a frame, a series, an index or one of pandas' arrays."""
    return _is(value, "DataFrame", "Series", "Index") or _is(value, "ExtensionArray", module="pandas.api.extensions")


def plain(value: Any) -> Any:
    """A plain Python value for a single value that only pandas has. Any other is returned as it is."""
    pandas = sys.modules.get("pandas")
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return None
    if _is(value, "Interval"):
        return {"left": value.left, "right": value.right, "closed": value.closed}
    return str(value) if _is(value, "Period") else value


def nanosecond_type(value: Any) -> Any:
    """The Arrow type for a value whose nanoseconds pyarrow would cut off, or else None."""
    import pyarrow as pa

    if _is(value, "Timestamp") and value.nanosecond:
        return pa.timestamp("ns", pa.scalar(value).type.tz)
    return pa.duration("ns") if _is(value, "Timedelta") and value.nanoseconds else None


def snapshot(data: Any, shared: bool) -> tuple[Any, bool]:
    """A frame or series that later assignments to `data` leave alone while it lives, and whether that took a copy.

    Under copy-on-write, pandas copies before it assigns to memory that another of its objects refers to, so a shallow
    copy is enough. Nothing is needed unless the memory will be `shared` with the engine.
    """
    pandas = sys.modules["pandas"]
    if _is(data, "MultiIndex"):
        data = data.to_flat_index()
    if _is(data, "Index"):
        data = data.to_series(index=pandas.RangeIndex(len(data)))
    if not _is(data, "DataFrame", "Series"):
        return pandas.Series(data, copy=shared), shared
    copies_on_write = int(pandas.__version__.split(".")[0]) >= 3 or pandas.options.mode.copy_on_write is True
    deep = shared and not copies_on_write
    return data.copy(deep=deep), deep


def _readable(level: Any) -> Any:
    """Periods and intervals, which Arrow stores as bare numbers, and labels of mixed types become text."""
    import pyarrow as pa

    try:
        labels = pa.array(level)
    except (pa.ArrowException, OverflowError):
        return pa.array(level.astype(str))
    stored = labels.type.value_type if pa.types.is_dictionary(labels.type) else labels.type
    return pa.array(level.astype(str)) if isinstance(stored, pa.BaseExtensionType) else labels


def labels_of(series: Any) -> tuple[Any, str] | None:
    """A pyarrow table of a series' index, and a name for its values. An index of unnamed row numbers gives None."""
    import pyarrow as pa

    index = series.index
    if index.nlevels == 1 and index.name is None and index.dtype.kind in "iu":
        return None
    unnamed = ["index"] if index.nlevels == 1 else [f"level_{i}" for i in range(index.nlevels)]
    names: list[str] = []
    for given, default in zip([*index.names, series.name], [*unnamed, "value"], strict=True):
        name = default if given is None else str(given)
        while name in names:
            name += "_"
        names.append(name)
    levels = [_readable(index.get_level_values(i).copy(deep=True)) for i in range(index.nlevels)]
    return pa.table(levels, names[:-1]), names[-1]
