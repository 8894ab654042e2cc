"""Polars' names in Python: the same code runs on both libraries."""

import datetime
import pickle

import broadhead as bh
import polars as pl
import pyarrow as pa
import pytest

DATA = pa.table(
    {
        "i": [7, None, -7, 90, 0],
        "x": [0.5, 2.0, None, -1.5, 8.0],
        "s": ["12", "a,b", None, "", "300"],
        "day": [datetime.date(2024, 1, day) for day in (1, 2, 2, 5, 9)],
    }
)

CASES = {
    "floordiv": lambda m: m.col("i") // 2,
    "reflected floordiv": lambda m: 100 // m.col("i"),
    "a whole float": lambda m: m.col("i").mul(2.0),
    "not_": lambda m: m.col("i").gt(0).not_(),
    "keywords": lambda m: m.col("i").is_between(lower_bound=0, upper_bound=m.col("x") * 20, closed="right"),
    "dates": lambda m: m.col("day").ge(datetime.date(2024, 1, 2)),
    "when": lambda m: m.when(m.col("i") > 0).then("x").when(i=0).then(1.0).otherwise(None),
    "cast": lambda m: m.col("s").cast(pl.Int8, strict=False),
    "std": lambda m: m.col("i").std(ddof=0).round(9),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_agrees_with_polars(case):
    ours = pl.DataFrame(bh.table(DATA).with_columns(z=pickle.loads(pickle.dumps(case(bh)))))["z"]
    right = pl.DataFrame(DATA).with_columns(z=case(pl))["z"]
    assert (ours.dtype, ours.to_list()) == (right.dtype, right.to_list())


def test_columns_have_the_methods():
    table = bh.table(DATA)
    assert (table["i"] // 2).to_pylist() == [3, None, -4, 45, 0]
    assert (100 // table["i"]).to_pylist() == [14, None, -15, 1, None]
    assert table["day"].gt(datetime.date(2024, 1, 5)).not_().to_pylist() == [True] * 4 + [False]
    assert table["s"].cast(int, strict=False).to_pylist() == [12, None, None, None, 300]
    assert table["day"].n_unique() == 4
    assert table.filter(table["i"].gt(bh.col("x"))).num_rows == 2


def test_conditions_are_three_valued():
    table = bh.table(DATA)
    assert table.filter(bh.or_(bh.col("i").is_null(), bh.col("i") > 50)).num_rows == 2
    assert bh.not_(bh.and_(table["i"] > 0, table["x"] < 1)).to_pylist() == [False, True, True, False, True]
