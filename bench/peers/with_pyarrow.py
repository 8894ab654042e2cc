"""pyarrow's kernels use one thread, so they run on slices from a pool. Group-by and join use Acero's threads."""

from typing import ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from .parallel import over_slices
from .peer import Peer

CACHE_ROWS = 1 << 17


def _sliced(work, join, names, alone=lambda result: result):
    """One slice for each core, or slices that stay in the cache. A short column takes a plain call."""

    def way(span):
        def run(t):
            if len(t) <= CACHE_ROWS // 2:
                return alone(work(*map(t.column, names)))
            return join(over_slices(work, *(t[name].chunk(0) for name in names), span=span))

        return run

    return way(None), way(CACHE_ROWS)


def mapped(work, *names):
    return _sliced(work, pa.chunked_array, names)


def summed(work, *names):
    return _sliced(work, lambda parts: pc.sum(pa.array(parts)), names)


def grouped(keys, *aggregates):
    return lambda t: t.group_by(keys).aggregate(list(aggregates))


def _extremes(parts):
    parts = pa.array(parts)
    return pc.min(parts.field("min")), pc.max(parts.field("max"))


def _top(x):
    return x.take(pc.top_k_unstable(x, 100))


def _rolling_max(x, window=100):
    """Each step joins two windows into one up to twice as long."""
    covered = 1
    while covered < min(window, len(x)):
        step = min(covered, window - covered)
        x = pc.max_element_wise(x, pa.chunked_array([pa.nulls(step, x.type), *x[:-step].chunks]))
        covered += step
    return x


def _running_sum_by_group(t):
    order = pc.sort_indices(t["k"])
    a, sizes = t["a"].take(order), pc.value_counts(t["k"].take(order)).field("counts")
    ends = pc.cumulative_sum(sizes).to_pylist()
    sums = [pc.cumulative_sum(a[start:end]).combine_chunks() for start, end in zip([0, *ends], ends, strict=False)]
    return pa.concat_arrays(sums).take(pc.sort_indices(order))


def _running_sum(t):
    a = t["a"].chunk(0)
    totals = pc.cumulative_sum(pa.array([pa.scalar(0), *over_slices(pc.sum, a)])).to_pylist()
    starts = dict(zip(over_slices(lambda part: part.offset, a), totals, strict=False))
    return pa.chunked_array(over_slices(lambda part: pc.cumulative_sum(part, start=starts[part.offset]), a))


def _tour(t):
    late = pa.concat_tables(over_slices(lambda part: part.filter(pc.greater(part["delay"], 15)), t))
    return grouped("origin", ("delay", "count"), ("delay", "mean"))(late)


def _range_by_group(t):
    result = grouped("id3", ("v1", "max"), ("v2", "min"))(t)
    return result["id3"], pc.subtract(result["v1_max"], result["v2_min"])


def joined(key, how="inner"):
    return lambda t, u: t.join(u, key, join_type=how)


class Pyarrow(Peer):
    name, version = "pyarrow", pa.__version__
    queries: ClassVar = {
        "sum float64": summed(pc.sum, "x"),
        "sum*": summed(pc.sum, "a"),
        "extremes": _sliced(pc.min_max, _extremes, ["a"], lambda both: (both[0], both[1])),
        "compare*": mapped(lambda a: pc.greater(a, 499), "a"),
        "multiply*": mapped(lambda a: pc.multiply(a, 3), "a"),
        "cast": mapped(lambda a: a.cast("float64"), "a"),
        "filter*": mapped(pc.filter, "a", "keep"),
        "take": lambda t, u: pa.chunked_array(over_slices(t["a"].chunk(0).take, u["index"].chunk(0))),
        "fused*": summed(lambda a, b: pc.sum(pc.multiply(a, b).filter(pc.greater(a, 499)), min_count=0), "a", "b"),
        "tour*": _tour,
        "cumulative sum": (lambda t: pc.cumulative_sum(t["a"]), _running_sum),
        "ln": mapped(pc.ln, "x"),
        "sin": mapped(pc.sin, "x"),
        "argsort two keys": lambda t: pc.sort_indices(t, [("k", "ascending"), ("x", "ascending")]),
        "argsort*": lambda t: pc.array_sort_indices(t.column(0).chunk(0)),
        "top 100": lambda t: _top(pa.concat_arrays(over_slices(_top, t["x"].chunk(0)))),
        "median": lambda t: pc.quantile(t["x"], 0.5),
        "rank": lambda t: pc.rank(t["x"]),
        "rolling max": lambda t: _rolling_max(t["x"]),
        "running sum by group": _running_sum_by_group,
        "unique": (lambda t: pc.unique(t["k"]), grouped("k")),
        "value_counts": (lambda t: pc.value_counts(t["k"]).flatten(), grouped("k", ([], "count_all"))),
        "group sum*nulls": grouped("k", ("a", "sum", pc.ScalarAggregateOptions(min_count=0))),
        "group sum*": lambda t: grouped(t.column_names[0], (t.column_names[1], "sum"))(t),
        "group variance": grouped("k", ("x", "variance")),
        "join": joined("k"),
        "contains": mapped(lambda text: pc.match_substring(text, "kato"), "text"),
        "regex match": mapped(lambda text: pc.match_substring_regex(text, "k[aeiou]+t.*[0-9]"), "text"),
        "upper": mapped(pc.utf8_upper, "text"),
        "year": mapped(pc.year, "time"),
        "strftime": mapped(lambda time: pc.strftime(time, "%Y-%m-%d %H:%M"), "time"),
        "strptime": mapped(lambda text: pc.strptime(text, "%Y-%m-%d %H:%M:%S", "us"), "text"),
        "assume_timezone": mapped(lambda time: pc.assume_timezone(time, "America/New_York"), "time"),
        # Its grouped median is approximate, and it has no top-k or correlation by group: no q6, q8 or q9.
        "db group q1": grouped("id1", ("v1", "sum")),
        "db group q2": grouped(["id1", "id2"], ("v1", "sum")),
        "db group q3": grouped("id3", ("v1", "sum"), ("v3", "mean")),
        "db group q4": grouped("id4", ("v1", "mean"), ("v2", "mean"), ("v3", "mean")),
        "db group q5": grouped("id6", ("v1", "sum"), ("v2", "sum"), ("v3", "sum")),
        "db group q7": _range_by_group,
        "db group q10": grouped([f"id{i}" for i in range(1, 7)], ("v3", "sum"), ([], "count_all")),
        "db join q1": joined("id1"),
        "db join q2": joined("id2"),
        "db join q3": joined("id2", "left outer"),
        "db join q4": joined("id5"),
        "db join q5": joined("id3"),
    }

    def load(self, tables):
        """The queries above cut their own slices from a column's one chunk."""
        return super().load([table.combine_chunks() for table in tables])
