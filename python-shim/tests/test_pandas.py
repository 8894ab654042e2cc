"""pandas' frames, series and values, to the engine and back."""

import datetime
import gc

import broadhead as bh
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from broadhead import col


def frame():
    return pd.DataFrame(
        {
            "int": [3, 1, 2],
            "nullable": pd.array([3, None, 1], "Int64"),
            "float": [0.5, 1.5, 2.5],
            "text": pd.array(["1", "2", "3"], "string"),
            "arrow": pd.array([1, 2, 3], "int32[pyarrow]"),
            "category": pd.Categorical(["x", "y", "z"]),
            "time": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-03"]).tz_localize("Europe/Paris"),
            "month": pd.period_range("2020", periods=3, freq="M"),
        },
        index=pd.Index(["a", "b", "c"], name="key"),
    )


def test_a_frame_comes_back_as_it_was():
    table = bh.table(frame())
    pd.testing.assert_frame_equal(table.to_pandas(), frame())
    assert table.schema.metadata == pa.table(frame()).schema.metadata
    assert table["float"].to_pandas().tolist() == [0.5, 1.5, 2.5]


@pytest.mark.parametrize("make", [pd.DataFrame, pd.DataFrame.from_records, pd.Series])
def test_pandas_does_not_take_columns_for_rows(make):
    table = bh.table({"a": [1, 2], "b": [3, 4]})
    with pytest.raises(TypeError, match=r"to_pandas\(\)"):
        make(table)
    assert [column.to_pylist() for column in table] == [[1, 2], [3, 4]]


@pytest.mark.parametrize("name", ["nullable", "text", "arrow", "category", "time", "month", "key"])
def test_a_replaced_column_gets_the_dtype_of_its_new_values(name, tmp_path):
    table = bh.table(frame()).with_columns(**{name: col("float")})
    table.write(tmp_path / "table.parquet")
    bh.stream(table).write(tmp_path / "stream.arrow")
    expected = frame().reset_index().assign(**{name: [0.5, 1.5, 2.5]}).set_index("key")
    for found in (
        table.to_pandas(),
        pa.table(table).to_pandas(),
        pa.RecordBatchReader.from_stream(table).read_pandas(),
        pd.read_parquet(tmp_path / "table.parquet"),
        pd.read_feather(tmp_path / "stream.arrow"),
    ):
        pd.testing.assert_frame_equal(found, expected)


def test_a_new_time_zone_and_dropped_columns_are_recorded():
    table = bh.table(frame()).select(time=col("time").cast(pa.timestamp("us", "Asia/Tokyo")))
    assert str(table.to_pandas()["time"].dt.tz) == "Asia/Tokyo"
    record = table.schema.pandas_metadata
    assert ([entry["name"] for entry in record["columns"]], record["index_columns"]) == (["time"], [])


def test_other_metadata_under_pandas_name_is_passed_on():
    source = pa.table({"a": [1]}, metadata={"pandas": "not JSON"})
    assert bh.table(source).to_arrow().schema.metadata == source.schema.metadata


def test_assigning_in_pandas_leaves_handles_alone():
    cars = frame().drop(columns="month")
    series, array = pd.Series([1.0, 2.0]), pd.array([1, 2], "Int64")
    handles = [bh.table(cars), bh.table(cars)["int"], bh.table({"x": cars["float"]}), bh.array(series), bh.array(array)]
    before = [handle.to_pylist() for handle in handles]
    gc.collect()
    for name in cars:
        cars.loc["a", name] = cars.loc["c", name]
    series.iloc[0] = array[0] = 9
    assert [handle.to_pylist() for handle in handles] == before


def test_a_frame_is_shared_until_the_engine_lets_go(embedded, eventually):
    cars = pd.DataFrame({"x": np.arange(1000.0)})
    address = lambda: cars["x"].to_numpy().ctypes.data  # noqa: E731
    start, table = address(), bh.table(cars)
    assert (table.to_arrow()["x"].chunk(0).buffers()[1].address == start) == embedded
    table.dispose()
    eventually(lambda: cars._mgr._has_no_reference(0))
    cars.loc[0, "x"] = 5
    assert address() == start


def test_pandas_values_are_operands():
    moment = pd.Timestamp("2020-01-01 00:00:00.000000001", tz="UTC")
    times = bh.array(pd.Series([moment, moment.floor("s")]))
    assert (times == moment).to_pylist() == [True, False]
    assert bh.table({"t": times}).filter(col("t") >= moment).num_rows == 1
    assert (bh.array(pd.to_timedelta([1, 0])) == pd.Timedelta(1)).to_pylist() == [True, False]
    numbers = bh.array([1, 2, 3])
    assert (numbers + pd.NA).to_pylist() == [None] * 3
    assert (times > pd.NaT).to_pylist() == [None] * 2
    for values in (pd.Index([2, 5]), pd.array([2, 5], "Int64"), pd.Series([2, 5], ["a", "b"])):
        assert numbers.is_in(values).to_pylist() == [False, True, False]
    days = bh.array([datetime.datetime(2020, 1, 1)])
    assert (days < pd.Timestamp("2020-01-02")).to_pylist() == [True]
