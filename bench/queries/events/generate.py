"""Writes events.parquet, a month of a web analytics service's page views: python generate.py FOLDER SCALE.

A few users, sites, pages and searches take most of the rows, and a long tail takes the rest. The rows come in order of
time. The file has pyarrow's default layout, and the same values for the same scale.
"""

import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

ROWS_AT_SCALE_1 = 5_000_000
ROWS_AT_ONCE = 2**20
# This many make rows as fast as the one writer takes them.
MOST_THREADS = 3
START = np.datetime64("2026-06-01", "us").astype(np.int64)
MONTH = 30 * 86_400 * 10**6
SYLLABLES = ["ka", "to", "mir", "len", "so", "va", "dor", "ni", "pe", "lu", "gra", "fen", "é", "zo", "ber", "shi"]
WORDS = pa.array([a + b + c for a in SYLLABLES for b in SYLLABLES for c in ["", *SYLLABLES]])
SECTIONS = pa.array(
    ["news", "catalog", "video", "forum", "search", "blog", "catalog/item", "help", "account", "tag"] * 3 + ["checkout"]
)
BROWSERS = pa.array(["Chrome", "Safari", "Firefox", "Edge", "Samsung Internet", "Opera", "Vivaldi", "Brave"])
SYSTEMS = pa.array(["Android", "Windows", "iOS", "macOS", "Linux", "ChromeOS"])
WIDTHS = np.array([390, 1920, 412, 1366, 1536, 360, 1440, 2560, 1280, 768, 3840], np.int16)


def scrambled(numbers: np.ndarray, salt: int) -> np.ndarray:
    """An arbitrary non-negative int64 that depends only on the number and the salt."""
    mixed = (numbers.astype(np.uint64) + np.uint64(salt << 40)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xD6E8FEB86659FD93)
    return ((mixed ^ mixed >> np.uint64(32)) >> np.uint64(1)).astype(np.int64)


def pick(values: pa.Array, numbers: np.ndarray, salt: int) -> pa.Array:
    return values.take(scrambled(numbers, salt) % len(values))


def joined(*parts: pa.Array | str, by: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*parts, by)


def digits(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def phrase(numbers: np.ndarray, salt: int, words: int) -> pa.Array:
    return joined(*(pick(WORDS, numbers, salt + n) for n in range(words)), by=" ")


def site_of(pages: np.ndarray) -> np.ndarray:
    return (5000 ** (scrambled(pages, 1) / 2.0**63)).astype(np.int32)


def address_of(pages: np.ndarray) -> pa.Array:
    host, path = pick(WORDS, site_of(pages), 2), joined(pick(WORDS, pages, 4), pick(WORDS, pages, 5), by="-")
    return joined("https://www.", host, ".example/", pick(SECTIONS, pages, 3), "/", path, "?id=", digits(pages))


def events(first: int, end: int, total: int) -> pa.Table:
    rows, random = np.arange(first, end), np.random.default_rng(first)

    def skewed(count: int, evenness: float = 1) -> np.ndarray:
        """Numbers below `count`, of which each is about as frequent as the inverse of its rank, or flatter."""
        return ((count + 1.0) ** random.random(len(rows)) ** (1 / evenness)).astype(np.int64) - 1

    def chance(share: float) -> np.ndarray:
        return random.random(len(rows)) < share

    def unless(absent: np.ndarray, values: pa.Array) -> pa.Array:
        return pc.if_else(absent, pa.scalar(None, values.type), values)

    users, pages, searches = skewed(total // 3, 3), skewed(total // 2, 1.5), skewed(total // 10, 2)
    time = pa.array(START + (rows * (MONTH / total)).astype(np.int64), pa.timestamp("us"))
    is_mobile, is_search = scrambled(users, 6) % 5 < 2, chance(0.13)
    region = (3000 ** (scrambled(users, 7) / 2.0**63)).astype(np.int32)
    return pa.table(
        {
            "event_id": scrambled(rows, 8),
            "event_time": time,
            "event_date": time.cast(pa.date32()),
            "user_id": scrambled(users, 9),
            "session_id": scrambled(users * 64 + rows * 64 // total, 10),
            "address": scrambled(users * 2 + chance(0.2), 11) % 2**32,
            "site_id": site_of(pages),
            "region_id": region,
            "country": pc.utf8_upper(pc.utf8_slice_codeunits(pick(WORDS, region % 61, 12), 0, 3)),
            "language": pc.utf8_slice_codeunits(pick(WORDS, region % 23, 13), 0, 2),
            "browser": BROWSERS.take(skewed(len(BROWSERS))),
            "platform": SYSTEMS.take(skewed(len(SYSTEMS))),
            "phone_model": unless(~is_mobile | chance(0.7), phrase(skewed(160), 14, 2)),
            "screen_width": WIDTHS[scrambled(users, 16) % len(WIDTHS)],
            "is_mobile": is_mobile,
            "is_refresh": chance(0.07),
            "is_download": chance(0.004),
            "url": address_of(pages),
            "title": phrase(pages // 3, 17, 5),
            "referrer": unless(chance(0.4), address_of(skewed(total // 2))),
            "search_engine": np.where(is_search, skewed(90) + 1, 0).astype(np.int16),
            "search_phrase": unless(~is_search, phrase(searches, 22, 3)),
            "campaign_id": np.where(chance(0.01), skewed(60) + 1, 0).astype(np.int16),
            "status": np.where(chance(0.03), np.array([404, 301, 500, 403])[skewed(4)], 200).astype(np.int16),
            "load_ms": random.lognormal(6, 0.9, len(rows)).astype(np.int32),
            "bytes_sent": random.lognormal(11, 1.4, len(rows)).astype(np.int64),
            "seconds_seen": random.exponential(40, len(rows)).round(1),
        }
    )


def main() -> None:
    total = round(ROWS_AT_SCALE_1 * float(sys.argv[2]))
    path, threads = Path(sys.argv[1], "events.parquet"), min(pa.cpu_count(), MOST_THREADS)
    with pq.ParquetWriter(path, events(0, 1, total).schema) as writer, ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[pa.Table]] = deque()
        for first in range(0, total, ROWS_AT_ONCE):
            ahead.append(pool.submit(events, first, min(first + ROWS_AT_ONCE, total), total))
            if len(ahead) > threads:
                writer.write_table(ahead.popleft().result())
        for part in ahead:
            writer.write_table(part.result())


if __name__ == "__main__":
    main()
