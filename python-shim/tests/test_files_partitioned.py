import datetime as dt
import os
import pickle

import broadhead as bh
import polars as pl
import pyarrow as pa
import pytest
from broadhead._files import _partitioned, open_writer

FRAME = pl.DataFrame(
    {
        "id": range(60),
        "city": pl.Series(["a/b=c", "München 100%", None, ".."] * 15, dtype=pl.Categorical),
        "day": [dt.date(2024, 1, 1 + i % 3) for i in range(60)],
        "note": [f"a text that is long {i}" for i in range(60)],
    }
)


def write(path, tables, keys, format="parquet", complete=True):
    writer = open_writer(str(path), {"format": format, "partitionBy": keys})
    try:
        for table in tables:
            writer["write"](table)
    except BaseException:
        writer["close"](False)
        raise
    writer["close"](complete)


@pytest.mark.parametrize("waiting_bytes", [2000, 1 << 20])
def test_polars_reads_the_partitions(tmp_path, monkeypatch, waiting_bytes):
    monkeypatch.setattr(_partitioned, "_WAITING_BYTES", waiting_bytes)
    write(tmp_path / "set", [FRAME[:7], FRAME[7:]], ["city", "day"])
    assert os.listdir(tmp_path) == ["set"]
    assert len(os.listdir(tmp_path / "set")) == 4
    assert (len(list(tmp_path.rglob("*.parquet"))) == 12) == (waiting_bytes > 2000)
    assert pl.read_parquet(tmp_path / "set", hive_partitioning=True).sort("id").to_dicts() == FRAME.to_dicts()


@pytest.mark.parametrize("format", ["arrow", "arrow-stream", "csv", "jsonl", "parquet"])
def test_each_format_has_its_rows_in_order_and_without_the_key(tmp_path, format):
    write(tmp_path / "set", [FRAME[:7], FRAME[7:]], ["day"], format)
    [part] = (tmp_path / "set/day=2024-01-02").iterdir()
    assert bh.read(part).to_pylist() == FRAME[1::3].drop("day").to_dicts()


def test_a_table_without_rows_keeps_its_columns(tmp_path):
    write(tmp_path, [FRAME[:0]], ["day"])
    assert pl.read_parquet(tmp_path).columns == FRAME.columns


@pytest.mark.parametrize(
    ("table", "keys", "format", "cause"),
    [
        (FRAME, ["nope"], "parquet", "no column 'nope'"),
        (FRAME, ["day", "day"], "parquet", "one column, once"),
        (FRAME, FRAME.columns, "parquet", "leaves none for the files"),
        (pa.table({"k": [[1]], "x": [1]}), ["k"], "parquet", "cannot be a folder's name"),
        (pa.table({"k": ["a", "__HIVE_DEFAULT_PARTITION__"], "x": [1, 2]}), ["k"], "parquet", "stands for null"),
        (pa.table({"k": ["a", "b" * 300], "x": [1, 2]}), ["k"], "parquet", "too long"),
        (pa.table({"k": [1, 2], "x": [[1.0], [float("inf")]]}), ["k"], "jsonl", "NaN or an infinity"),
    ],
)
def test_a_failure_leaves_nothing(tmp_path, table, keys, format, cause):
    with pytest.raises((KeyError, OSError, TypeError, ValueError), match=cause):
        write(tmp_path / "set", [table], keys, format)
    assert os.listdir(tmp_path) == []


def test_an_abandoned_write_leaves_nothing_and_a_full_folder_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(_partitioned, "_WAITING_BYTES", 2000)
    write(tmp_path / "set", [FRAME], ["day"], complete=False)
    assert os.listdir(tmp_path) == []
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(ValueError, match="is not an empty folder"):
        write(tmp_path, [FRAME], ["day"])
    assert os.listdir(tmp_path) == ["mine.txt"]


def test_a_data_set_is_written_scanned_and_pickled(tmp_path):
    bh.table(FRAME).write(tmp_path / "set", partition_by="day")
    wanted = FRAME[1::3].select("id", "day").to_dicts()
    for paths in (tmp_path / "set", f"{tmp_path}/set/*/*.parquet", tmp_path.glob("set/*")):
        query = bh.scan(paths).filter(bh.col("day") == dt.date(2024, 1, 2)).select("id", "day")
        assert pickle.loads(pickle.dumps(query)).collect().to_pylist() == wanted
    assert len(bh.read([tmp_path / "set/day=2024-01-01", tmp_path / "set/day=2024-01-03"])) == 40
