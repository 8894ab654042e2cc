"""What Python users do without thinking: compare and format a result, plot a column, name a type, catch an error."""

import collections
import datetime
import errno
import pickle
import warnings
from decimal import Decimal

import broadhead as bh
import broadhead.compute as bc
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from broadhead import col
from matplotlib.figure import Figure


def test_a_scalar_compares_and_formats_as_its_value():
    column = bh.array([1, 2, 3])
    total = column.sum()
    assert [total == 6, total == 7, total != 6, total != 7] == [True, False, False, True]
    assert [5 < total <= 6, total >= 7, column.mean() < total, total == (column * 3).mean()] == [
        True,
        False,
        True,
        True,
    ]
    assert f"{column.mean():.1f} {total:03d} {total}" == "2.0 006 6"
    assert round(bh.array([1.26]).max(), 1) == 1.3
    assert (column[0], list(column), column.min_max()["max"], bh.call("sum", [column])) == (1, [1, 2, 3], 3, 6)
    assert total + 1 == 7
    assert (column.mean() < column).to_pylist() == [False, False, True]
    assert (column.max() == column).to_pylist() == [False, False, True]


VALUES = [1, 1.5, True, "a", b"a", Decimal("1.50"), datetime.date(2020, 1, 2), [1, 2], {"a": 1}]
ARRAYS = [
    *(pa.array([value]) for value in VALUES),
    pa.array([None], pa.int8()),
    pa.array(["a"]).dictionary_encode(),
    pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
]


@pytest.mark.parametrize("array", ARRAYS, ids=lambda array: str(array.type))
def test_a_scalar_is_still_pyarrows(array):
    found, expected = bh.array(array)[0], array[0]
    assert found == expected.as_py()
    assert isinstance(found, type(expected))
    assert [expected.equals(found), expected == found, found == expected, found != expected] == [True] * 3 + [False]
    assert (repr(found), str(found), hash(found)) == (repr(expected), str(expected), hash(expected))
    assert pickle.loads(pickle.dumps(found)).as_py() == expected.as_py()
    assert pa.repeat(found, 1).to_pylist() == array.to_pylist()
    assert pc.is_valid(found).as_py() == expected.is_valid


def test_scalars_keep_pyarrows_rules_among_pyarrows():
    assert bh.array([6]).sum() != pa.scalar(6, pa.int32())
    assert type(bc.sum(bh.array([6]))) is pa.Int64Scalar
    assert bh.array(pa.nulls(1))[0] is pa.NA


def test_matplotlib_draws_columns():
    table = bh.table({"k": ["a", "b", "c"], "x": [1, 1, 4], "n": [1, None, 3]})
    bars, histogram, points = Figure().subplots(3)
    assert [bar.get_height() for bar in bars.bar(table["k"], table["x"])] == [1, 1, 4]
    assert [label.get_text() for label in bars.get_xticklabels()] == ["a", "b", "c"]
    assert histogram.hist(table["x"], bins=2)[0].tolist() == [2, 1]
    assert points.scatter(table["x"], table["n"]).get_offsets().tolist() == [[1, 1], [None, None], [4, 3]]


@pytest.mark.parametrize(
    "keys",
    [
        pa.array([3, 5]),
        pa.array([0.5, 2.5]),
        pa.array(["a", "b"], pa.string_view()),
        pa.array(["a", "b"]).dictionary_encode(),
        pa.array([datetime.date(2020, 1, 1), datetime.date(2020, 1, 3)]),
        pa.array([datetime.datetime(2020, 1, 1), datetime.datetime(2020, 1, 3)]),
    ],
    ids=lambda keys: str(keys.type),
)
def test_bars_stand_where_those_of_plain_values_do(keys):
    def bars(x, heights):
        return [bar.get_bbox().bounds for bar in Figure().subplots().bar(x, heights)]

    np.testing.assert_allclose(bars(bh.array(keys), bh.array([1, 2])), bars(keys.to_pylist(), [1, 2]))


def test_numpy_functions_take_columns():
    column = bh.array([1, 2, 6])
    assert [np.sum(column), np.mean(column), np.max(a=column), np.median(column)] == [9, 3, 6, 2]
    for container in (list, collections.deque):
        assert np.concatenate(container([column, column])).tolist() == [1, 2, 6] * 2
    assert np.array([column.sum(), column.mean()]).dtype == np.float64
    assert np.array([column.sum(), column[:0].mean()]).tolist() == [9, None]
    assert isinstance(np.arange(3) + column, bh.Column)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (float, pa.float64()),
        (str, pa.string()),
        (bool, pa.bool_()),
        (datetime.datetime, pa.timestamp("us")),
        (np.float32, pa.float32()),
        (np.dtype("int8"), pa.int8()),
        (pd.Int16Dtype(), pa.int16()),
        (pl.Float64, pa.float64()),
        (pl.Datetime("ms", "UTC"), pa.timestamp("ms", "UTC")),
    ],
)
def test_a_type_may_be_any_librarys(given, expected):
    table = bh.table({"x": [1]})
    assert table["x"].cast(given).type == expected
    assert table.select(col("x").cast(given)).schema.types == [expected]
    assert bc.cast(pa.array([1]), given).type == expected
    assert bh.array(pa.array([1]), given).type == expected
    assert table.select(x=bh.lit(None, given)).schema.types == [expected]


@pytest.mark.parametrize("given", [Decimal, list, pl.Enum(["a"]), pd.CategoricalDtype(["a"])])
def test_what_names_no_single_type_is_refused(given):
    with pytest.raises(TypeError, match="does not name one Arrow type"):
        bh.array([1]).cast(given)


def test_a_files_types_may_be_any_librarys(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    assert bh.read(tmp_path / "a.csv", types={"a": str, "b": pl.Float32}).schema.types == [pa.string(), pa.float32()]


def test_a_missing_file_is_not_found(tmp_path):
    path = tmp_path / "absent" / "a.csv"
    for work in (bh.read, bh.scan, bh.table({"a": [1]}).write):
        with pytest.raises(FileNotFoundError, match=r"^Cannot .*absent") as caught:
            work(path)
        assert caught.value.errno == errno.ENOENT


def test_a_readers_warning_is_pythons(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("name,amount\na,1\nb,2\nTotal,3\n")
    with pytest.warns(UserWarning, match="last row is called") as caught:
        bh.read(path)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(UserWarning, match="last row is called"):
            bh.read(path)
