"""Keeps the columns of recently queried frames in the engine, so that another query copies and uploads nothing.

Polars hands an engine a new object for a frame each time, and does not say when the user has dropped it. So a column is
known by the addresses of its buffers, and is kept until it has gone unused for a while or newer ones need the room.
"""

from __future__ import annotations

import os
import threading
import time
from collections import OrderedDict
from typing import Any, NamedTuple

import polars as pl
import pyarrow as pa

from .. import _link
from .._handles import Column, adopt
from ._dtypes import is_categorical

IDLE_SECONDS = 600
MOST_BYTES = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 8


class _Kept(NamedTuple):
    column: Column
    # While these live, no other data can take their addresses, and Polars copies them before it changes a value.
    sources: tuple[Any, ...]
    size: int
    used: float


_kept: OrderedDict[Any, _Kept] = OrderedDict()
_lock = threading.RLock()
_timer: threading.Timer | None = None


def _address_of(chunk: pa.Array) -> tuple[Any, ...]:
    if pa.types.is_struct(chunk.type):
        children = [chunk.field(i) for i in range(chunk.type.num_fields)]
    else:
        children = [chunk.values] if pa.types.is_nested(chunk.type) else []
    own = chunk.buffers()[: chunk.type.num_buffers]
    return chunk.offset, len(chunk), *(getattr(buffer, "address", 0) for buffer in own), *map(_address_of, children)


def _column_of(series: pl.Series, link: _link.Link) -> Column:
    # A categorical gets a new dictionary at each export, but its codes stay where they are.
    stored = pa.chunked_array(series.to_physical() if is_categorical(series.dtype) else series)
    key = (link, series.dtype, *map(_address_of, stored.chunks))
    known = _kept.pop(key, None)
    if known is None:
        column = adopt("array", series if is_categorical(series.dtype) else stored)
        known = _Kept(column, (series, stored), int(stored.get_total_buffer_size()), 0)
    _kept[key] = known._replace(used=time.monotonic())
    return known.column


def columns_of(frame: pl.DataFrame, names: list[str]) -> list[Column]:
    link = _link.current()
    with _lock:
        columns = [_column_of(frame.get_column(name), link) for name in names]
        _start_timer()
    return columns


def release_unused(since: float) -> None:
    """Lets go of the oldest columns that pass the limit, but of none that has been used since that time."""
    with _lock:
        total = sum(kept.size for kept in _kept.values())
        for key, kept in list(_kept.items()):
            is_idle = kept.used + IDLE_SECONDS <= time.monotonic() or key[0].channel.lost
            if is_idle or (total > MOST_BYTES and kept.used < since):
                total -= _kept.pop(key).size


def _start_timer() -> None:
    global _timer
    if _timer is None and _kept:
        _timer = threading.Timer(IDLE_SECONDS / 10, _on_timer)
        _timer.daemon = True
        _timer.start()


def _on_timer() -> None:
    global _timer
    with _lock:
        _timer = None
        release_unused(0)
        _start_timer()


def _start_anew() -> None:
    global _lock, _timer
    _lock, _timer = threading.RLock(), None


os.register_at_fork(after_in_child=_start_anew)
