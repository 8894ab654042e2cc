"""Times crossing the link that this interpreter has. bench/crossing.ts runs it on both."""

import functools
import importlib.util
import json
import os
import statistics
import tempfile
import time

import broadhead as bh
import broadhead.compute as bc
import numpy as np
import pyarrow as pa

LARGE, SMALL, FEW = 50_000_000, 50_000, 1000


def medians(runs, *works):
    """Milliseconds for each. They take turns, so that a busy machine slows them alike."""
    times = [[] for _ in works]
    for _ in range(runs):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            kept = work()
            taken.append((time.perf_counter() - start) * 1000)
            del kept
    return [statistics.median(taken) for taken in times]


def write_ipc(table, kept):
    kept.append(tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None))
    start = time.perf_counter()
    with pa.ipc.new_file(os.path.join(kept[-1].name, "copy.arrow"), table.schema) as writer:
        writer.write_table(table)
    return (time.perf_counter() - start) * 1000


def copy_in(values, kept):
    start = time.perf_counter()
    kept.append(bh.array(values))
    return (time.perf_counter() - start) * 1000


def copies(values):
    """Fresh pages must be found and cleared by the system; the engine's pool then keeps them."""
    table, kept, files = pa.table({"x": values}), [], []
    # Both sides keep their copies, or one would be given the pages that it had just freed.
    fresh = [(copy_in(values, kept), write_ipc(table, files)) for _ in range(5)]
    reused = []
    for _ in range(5):
        kept.pop().dispose()
        ours = copy_in(values, kept)
        files.pop().cleanup()
        reused.append((ours, write_ipc(table, files)))
    for folder in files:
        folder.cleanup()
    for name, pairs in (("fresh", fresh), ("reused", reused)):
        ours, ipc = map(statistics.median, zip(*pairs, strict=True))
        yield f"The one copy, into {name} memory", ours, "Arrow IPC to a RAM disk", ipc


def small_queries():
    """A lazy query as Polars runs it, as the engine does by default, and when it may not be left to Polars."""
    import polars as pl

    row = pl.int_range(FEW)
    rows = pl.select(key=row % 10, value=row * 0.5).lazy()
    query = rows.filter(pl.col("value") > 10).group_by("key").agg(pl.col("value").mean()).sort("key")
    engines = {"Engine()": bh.polars.Engine(), "Engine(raise_on_fail=True)": bh.polars.Engine(raise_on_fail=True)}
    *ours, theirs = medians(
        200, *(functools.partial(query.collect, engine=each) for each in (*engines.values(), "auto"))
    )
    for name, taken in zip(engines, ours, strict=True):
        yield f"A lazy query on {FEW:,} rows, {name}", taken, "Polars' own engine", theirs


def measure():
    sources = [pa.array(np.arange(size)) for size in (LARGE, SMALL)]
    results = []
    if bh.link() != "embedded":
        results += copies(sources[0])
        sources = [pa.array(bh.array(source)) for source in sources]
    makers = {"pyarrow": pa.array}
    if importlib.util.find_spec("polars"):
        makers["Polars"] = importlib.import_module("polars").Series
    for name, wrap in makers.items():
        inputs = [wrap(source) for source in sources]
        large, small = medians(200, *(lambda data=data, wrap=wrap: wrap(bh.array(data)) for data in inputs))
        results.append((f"There and back, {name}", large, f"{SMALL:,} rows", small))
    few = pa.array([1, 2, 3])
    handle = bh.array(few)
    empty = bh._link.current().request
    calls = medians(2000, lambda: handle + handle, lambda: bc.add(few, few), lambda: empty({"op": "variables"}))
    for name, taken in zip(("handles", "pyarrow arrays"), calls, strict=False):
        results.append((f"add on three rows, {name}", taken, "an empty request", calls[-1]))
    if "Polars" in makers:
        results += small_queries()
    keys = ("link", "case", "ms", "baseline", "baselineMs")
    return [dict(zip(keys, (bh.link(), *row), strict=True)) for row in results]


if __name__ == "__main__":
    print(json.dumps(measure()))
