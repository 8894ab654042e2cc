"""Seeded columns, by name. The part of a name before a dot only tells columns apart."""

import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .parallel import over_slices, over_spans

SPAN = 1 << 18
YEAR_2000, YEAR = 946_684_800, 31_557_600
_cache, _locks = {}, defaultdict(Lock)


def _joined(chunks):
    if chunks[0].type == pa.string() and sum(chunk.nbytes for chunk in chunks) >= 2**31:
        chunks = [chunk.cast(pa.large_string()) for chunk in chunks]
    return pa.concat_arrays(chunks)


def _mapped(work, array):
    return _joined(over_slices(work, array, span=SPAN))


class Source:
    """Makes the column of one name at one size."""

    def __init__(self, name, rows):
        self.seed, self.rows = zlib.crc32(name.encode()), rows

    def random(self, draw, rows=None, nulls=0.0):
        def part(start, end):
            rng = np.random.default_rng([self.seed, start])
            return pa.array(draw(rng, end - start), mask=rng.random(end - start) < nulls if nulls else None)

        return _joined(over_spans(part, rows or self.rows, SPAN))

    def integers(self, low, high, dtype=np.int64, **more):
        return self.random(lambda rng, n: rng.integers(low, max(high, low + 1), n, dtype), **more)

    def keys(self, groups):
        return self.integers(0, min(groups, self.rows))

    def percentages(self, rows=None):
        return self.random(lambda rng, n: np.round(rng.random(n) * 100, 6), rows)

    def column(self, name):
        return column(name, self.rows)

    def join_keys(self, count, rows, right):
        """db-benchmark's: each side has `count` keys, nine tenths of which the other has too."""
        count, rows = max(count, 10), max(rows, 10)
        keys = np.random.default_rng(count).permutation(count + count // 10).astype(np.int32) + 1
        keys = keys[count // 10 :] if right else keys[:count]
        rng = np.random.default_rng(self.seed)
        return pa.array(rng.permutation(np.concatenate([keys, rng.choice(keys, rows - count)])))


def labels(numbers, digits=0):
    """Strings such as "id007"."""
    return _mapped(
        lambda part: pc.binary_join_element_wise("id", pc.ascii_lpad(part.cast("string"), digits, "0"), ""), numbers
    )


def _text(source):
    rng = np.random.default_rng(source.seed)
    syllables = np.array([a + b for a in "bdfgklmnprstvz" for b in "aeiou"] + ["é", "ü", " ", " ", " ", " ", "42", "7"])
    phrases = pa.array(
        ["".join(row[: 4 + i % 13]) for i, row in enumerate(rng.choice(syllables, (100_000, 16)).tolist())]
    )
    return _mapped(phrases.take, source.integers(0, len(phrases)))


def _times(source, rows):
    """Ascending times at random over about one year."""
    gaps = source.integers(0, 2 * YEAR * 10**6 // rows, rows=rows)
    return pc.cumulative_sum(gaps, start=YEAR_2000 * 10**6).view(pa.timestamp("us"))


def _lists(source):
    """Lists of up to eight items, with about as many items in all as other columns have rows."""
    ends = pc.cumulative_sum(source.integers(0, 9, np.int32, rows=source.rows // 4))
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), ends])
    return pa.ListArray.from_arrays(offsets, source.integers(0, 1000, rows=ends[-1].as_py()))


def _join_columns():
    divisors = {1: 10**6, 2: 10**3, 3: 1}
    columns = {}
    for side, levels in {"x": 3, "small": 1, "medium": 2, "big": 3}.items():
        for level in range(1, levels + 1):
            sizes = (divisors[level], divisors[levels])
            columns[f"{side}.id{level}"] = lambda s, sizes=sizes, side=side: s.join_keys(
                *(s.rows // each for each in sizes), side != "x"
            )
            columns[f"{side}.id{level + 3}"] = lambda s, name=f"{side}.id{level}": labels(s.column(name))
        columns[f"{side}.v{1 if side == 'x' else 2}"] = lambda s, divisor=divisors[levels]: s.percentages(
            max(s.rows // divisor, 10)
        )
    return columns


COLUMNS = {
    "a": lambda s: s.integers(0, 1000),
    "b": lambda s: s.integers(0, 1000),
    "nulls.a": lambda s: s.integers(0, 1000, nulls=0.1),
    "wide.a": lambda s: s.integers(-(2**63), 2**63 - 1),
    "x": lambda s: s.random(lambda rng, n: rng.random(n) * 1000 + 0.001),
    "nulls.x": lambda s: s.random(lambda rng, n: rng.random(n) * 1000, nulls=0.1),
    "keep": lambda s: s.random(lambda rng, n: rng.random(n) < 0.5),
    "index": lambda s: s.integers(0, s.rows, rows=max(s.rows // 2, 1)),
    "1e3.k": lambda s: s.keys(10**3),
    "1e5.k": lambda s: s.keys(10**5),
    "1e7.k": lambda s: s.keys(10**7),
    "sparse.k": lambda s: _mapped(lambda part: pc.multiply(part, 0x1E3779B97F4A7C15), s.keys(10**5)),
    "high.k": lambda s: _mapped(lambda part: pc.shift_left(part, 46), s.keys(10**5)),
    "equal.s": lambda s: labels(s.keys(1), 3),
    # One row has a byte for each of the others.
    "long.s": lambda s: _joined([s.column("1e3.s")[1:], pa.array(["x" * s.rows])]),
    "skewed.k": lambda s: s.random(lambda rng, n: (100_000 ** (rng.random(n) ** 2)).astype(np.int64)),
    "nulls.k": lambda s: s.integers(0, 1000, nulls=0.1),
    **{f"{size}.s": lambda s, size=size: labels(s.column(f"{size}.k")) for size in ("1e3", "1e5", "1e7", "skewed")},
    "text": _text,
    "time": lambda s: s.integers(YEAR_2000, YEAR_2000 + 30 * YEAR).view(pa.timestamp("s")).cast(pa.timestamp("us")),
    "sorted.time": lambda s: s.column("time").sort(),
    # Noon and the hours after it, which no change of clocks touches.
    "day.time": lambda s: s.random(
        lambda rng, n: (rng.integers(10957, 21915, n) * 86400 + rng.integers(43200, 86400, n)) * 10**6
    ).view(pa.timestamp("us")),
    "time.text": lambda s: _mapped(lambda part: part.cast(pa.timestamp("s")).cast("string"), s.column("time")),
    "probe.k": lambda s: s.integers(0, s.rows // 5),
    "build.k": lambda s: pa.array(np.random.default_rng(s.seed).permutation(s.rows // 5 + 2)[: s.rows // 10 + 1]),
    "build.x": lambda s: s.percentages(s.rows // 10 + 1),
    "trades.at": lambda s: _times(s, s.rows),
    "quotes.at": lambda s: _times(s, s.rows // 10 + 1),
    "quotes.k": lambda s: s.integers(0, 1000, rows=s.rows // 10 + 1),
    # Intervals of the range of probe.k, some of which overlap.
    "spans.start": lambda s: s.integers(0, s.rows // 5, rows=s.rows // 100),
    "spans.end": lambda s: pc.add(s.column("spans.start"), s.integers(0, 40, rows=s.rows // 100)),
    "12.s": lambda s: labels(s.keys(12), 2),
    "cells.k": lambda s: pa.array(np.arange(s.rows) // 12),
    "cells.s": lambda s: labels(pa.array(np.arange(s.rows) % 12), 2),
    "lists.k": lambda s: s.integers(0, 1000, rows=s.rows // 4),
    "lists.items": _lists,
    # Like the tour's flights: 229 airports of very unequal size, and delays that are mostly short.
    "origin": lambda s: _mapped(
        pa.array([f"{chr(65 + i % 26)}{chr(65 + i // 26)}{chr(65 + i * 7 % 26)}" for i in range(229)]).take,
        s.random(lambda rng, n: np.minimum(rng.exponential(30, n), 228).astype(np.int32)),
    ),
    "delay": lambda s: s.random(lambda rng, n: (rng.exponential(25, n) - 18).astype(np.int64)),
    # db-benchmark's group-by table, with K = 100.
    "id1": lambda s: labels(s.integers(1, 101), 3),
    "id2": lambda s: labels(s.integers(1, 101), 3),
    "id3": lambda s: labels(s.integers(1, s.rows // 100 + 1), 10),
    "id4": lambda s: s.integers(1, 101, np.int32),
    "id5": lambda s: s.integers(1, 101, np.int32),
    "id6": lambda s: s.integers(1, s.rows // 100 + 1, np.int32),
    "v1": lambda s: s.integers(1, 6, np.int32),
    "v2": lambda s: s.integers(1, 16, np.int32),
    "v3": lambda s: s.percentages(),
    **_join_columns(),
}


def column(name, rows):
    with _locks[name]:
        if (name, rows) not in _cache:
            _cache[name, rows] = COLUMNS[name](Source(name, rows))
    return _cache[name, rows]


def table(names, rows):
    """A name may end in " as other"."""
    sources = [name.split(" as ") for name in names]
    # Side by side, since a shuffle takes one core.
    with ThreadPoolExecutor(len(sources)) as pool:
        columns = list(pool.map(lambda parts: column(parts[0], rows), sources))
    return pa.table(columns, names=[parts[-1].split(".")[-1] for parts in sources])


def in_chunks(whole: pa.Table, rows: int) -> pa.Table:
    """Each chunk is copied to buffers of its own, as a reader of files would leave it."""
    if len(whole) <= rows:
        return whole

    def chunked(values: pa.ChunkedArray) -> pa.ChunkedArray:
        return pa.chunked_array(over_slices(lambda part: pa.concat_arrays(part.chunks), values, span=rows))

    return pa.table([chunked(values) for values in whole.columns], names=whole.column_names)


def keep_only(names):
    kept = {name.split(" as ")[0] for name in names}
    for key in [key for key in _cache if key[0] not in kept]:
        del _cache[key]
