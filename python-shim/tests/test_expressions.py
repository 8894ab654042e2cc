"""Polars' names in Python: the same code runs on both libraries."""

import datetime
import pickle
import re
import warnings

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
    "clip": lambda m: m.col("x").clip(upper_bound=1.0),
    "replace": lambda m: m.col("day").replace({datetime.date(2024, 1, 2): None}),
    "replace_strict": lambda m: m.col("i").replace_strict({7: 1.0, 0: 2.0}, default=None),
    "replace lists": lambda m: m.col("i").replace([7, 90], [1, 2]),
    "cut": lambda m: m.col("x").cut([0, 2.0], labels=["a", "b", "c"], left_closed=True).cast(pl.String),
    "cum_sum": lambda m: m.col("i").cum_sum(reverse=True),
    "filter": lambda m: m.col("i").filter(m.col("x") > 0).sum(),
    "rank": lambda m: m.col("day").rank("average", descending=True),
    "rolling": lambda m: m.col("i").rolling_sum(2, min_samples=1),
    "rolling by": lambda m: m.col("i").rolling_sum_by("day", datetime.timedelta(days=4), closed="both"),
    "ewm_mean": lambda m: m.col("x").ewm_mean(half_life=2.0).round(9),
    "concat_str": lambda m: m.concat_str([m.col("s"), "i"], separator="-", ignore_nulls=True),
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


def test_compiled_patterns():
    text = bh.array(["A,b", "c"])
    assert text.contains(re.compile("^a", re.IGNORECASE)).to_pylist() == [True, False]
    assert text.split(re.compile(r"\W")).list_get(-1).to_pylist() == ["b", "c"]
    assert text.count_substring_regex(re.compile("[ab]", re.IGNORECASE)).to_pylist() == [2, 0]


def test_a_function_of_ones_own():
    table = bh.table(DATA)
    length = bh.col("s").map_elements(len, int)
    assert table.with_columns(length)["s"].to_pylist() == [2, 3, None, 0, 3]
    assert table.filter(bh.col("i") > length + 1)["i"].to_pylist() == [7, 90]
    backwards = bh.col("x").map_batches(lambda x: x.to_pylist()[::-1], pl.Float64)
    assert table.select(z=backwards * 2)["z"].to_pylist() == [16.0, -3.0, None, 4.0, 1.0]
    assert table["i"].map_elements(str, str, skip_nulls=False).to_pylist()[:2] == ["7", "None"]
    assert table.head(0).select(length).schema.types == [pa.int64()]
    with pytest.raises(pa.ArrowInvalid, match="truncated"):
        table["x"].map_elements(abs, int)
    with pytest.raises(pa.ArrowInvalid, match="gave 1 values for 5 rows"):
        table["x"].map_batches(lambda _: [1], int)
    with pytest.raises(NotImplementedError, match="inside over"):
        table.select(length.sum().over("day"))
    with pytest.raises(NotImplementedError, match="For a stream, write"):
        bh.stream(table).select(length)
    batches = (batch.select(length) for batch in bh.stream(table))
    assert bh.stream(batches).collect()["s"].to_pylist() == [2, 3, None, 0, 3]


def test_an_enum_sorts_and_compares_in_its_order():
    frame = pl.DataFrame({"e": pl.Series(["medium", "high", None, "low"], dtype=pl.Enum(["low", "medium", "high"]))})
    table = bh.table(frame)
    assert table.sort("e")["e"].to_pylist() == frame.sort("e", nulls_last=True)["e"].to_list()
    assert table.filter(bh.col("e") > "low")["e"].to_pylist() == frame.filter(pl.col("e") > "low")["e"].to_list()


def test_mistakes_warn_once_at_the_users_line():
    table = bh.table(DATA)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for _ in range(3):
            table.select(bh.col("i") / 60)
            assert (table["i"] / 60).to_pylist()[3] == 1
            table.select(z="i")
            table.select(bh.col("x") / 60, z=bh.col("i") // 60)
    assert [(str(each.message)[:8], each.filename) for each in caught] == [
        (start, __file__) for start in ("Dividing", "Dividing", "select g")
    ]


def test_every_condition_of_a_filter_holds():
    assert bh.table(DATA).filter(bh.col("i") > 0, bh.col("x") > 0).num_rows == 1
