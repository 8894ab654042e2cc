"""
Keeps Python from finalising while pyarrow's threads still hold its objects. Those threads read ahead, and may outlive a
read that has ended early. One that then asks a finalising interpreter for the GIL aborts the whole process.
"""

from __future__ import annotations

import atexit
import gc
import time
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

# This is less than the time that the engine gives Python to exit.
_PATIENCE_SECONDS = 2

_lent: list[weakref.ref[Any]] = []
_closers: weakref.WeakSet[Callable[[], object]] = weakref.WeakSet()


def lent(held: T) -> T:
    """Marks an object that is about to be given to pyarrow's threads."""
    # The callback runs no bytecode, so the thread that lets the object go cannot lose the GIL halfway.
    _lent.append(weakref.ref(held, _lent.remove))
    return held


def close_at_exit(close: Callable[[], object]) -> None:
    _closers.add(close)


@atexit.register
def _take_back() -> None:
    for close in list(_closers):
        close()
    if _lent:
        gc.collect()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _lent and time.monotonic() < deadline:
        time.sleep(0.005)
