"""Whole queries from Python: their options, their plans, and their pickles."""

import pickle
import subprocess
import sys
from pathlib import Path

import broadhead as bh
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from broadhead import col

ORDERS = pa.table({"customer": [1, 2, 1, 3], "total": [30, 5, 12, 50], "note": ["", "late", "", ""]})
CUSTOMERS = pa.table({"customer": [1, 2], "town": ["Ayr", "Cork"]})


def query_over(orders):
    return (
        orders.join(bh.table(CUSTOMERS), on="customer", how="left", where=col("town") != "Cork")
        .filter(col("total") > pa.scalar(4, pa.int8()), col("note").is_in(["", "late"]))
        .with_columns(share=col("total") * 1.0 / col("total").sum().over("customer"))
        .sort("total")
        .select("town", "share")
        .head(3)
    )


EXPECTED = {"town": [None, "Ayr", "Ayr"], "share": [1.0, 12 / 42, 30 / 42]}


def test_filter_applies_every_condition():
    assert bh.table(ORDERS).filter(col("total") > 10, col("total") < 40)["total"].to_pylist() == [30, 12]


def test_the_order_can_be_waived():
    table = bh.table(ORDERS)
    assert "(any order)" in table.group_by("customer", maintain_order=False).agg(col("total").sum()).plan()
    assert "(any order)" in table.join(bh.table(CUSTOMERS), on="customer", maintain_order=False).plan()
    assert "(any order)" in table.unique("customer", maintain_order=False).plan()


def test_a_pickled_stream_runs_in_another_process(tmp_path):
    path = tmp_path / "orders.parquet"
    pq.write_table(ORDERS.slice(0, 0), path)
    pickled = pickle.dumps(query_over(bh.scan(path)))
    # The rows arrive only now, so the pickle cannot hold the result.
    pq.write_table(ORDERS, path)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).collect().to_arrow().to_pydict())"
    ran = subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True, check=True)
    assert ran.stdout.decode().strip() == str(EXPECTED)
    pq.write_table(ORDERS.drop_columns("total"), path)
    with pytest.raises(OSError, match=r'orders.parquet has changed .* "total" \(int64\)'):
        pickle.loads(pickled)


def test_a_stream_that_was_pickled_in_version_1_still_runs():
    stream = pickle.loads((Path(__file__).parent / "stream-1.pickle").read_bytes())
    assert stream.collect().to_arrow().to_pydict() == EXPECTED


def test_a_stream_of_an_iterator_cannot_be_pickled():
    with pytest.raises(pa.ArrowNotImplementedError, match="only files can be read again"):
        pickle.dumps(bh.stream(iter([ORDERS])))
