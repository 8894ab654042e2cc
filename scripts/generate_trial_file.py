"""Writes data/trial.parquet, the file that a GPU decodes in its trial. It has nulls, lists and each encoding."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

numbers = [None if row % 41 == 0 else row * 7919 % 211 for row in range(1500)]


def column(value, type):
    return pa.array([None if n is None else value(n) for n in numbers], type)


table = pa.table(
    {
        "plain": column(lambda n: n, pa.int32()),
        "coded": column(lambda n: f"name {n % 17}", pa.string()),
        "delta": column(lambda n: n * 1001, pa.int64()),
        "split": column(lambda n: n / 8, pa.float64()),
        "text": column(lambda n: "ab" * (n % 9), pa.string()),
        "flag": column(lambda n: n % 3 == 0, pa.bool_()),
        "items": column(lambda n: list(range(n % 3)), pa.list_(pa.int32())),
    }
)
pq.write_table(
    table,
    Path(__file__).parents[1] / "data/trial.parquet",
    compression="zstd",
    use_dictionary=["coded"],
    column_encoding={"delta": "DELTA_BINARY_PACKED", "split": "BYTE_STREAM_SPLIT"},
    store_schema=False,
)
