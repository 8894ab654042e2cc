"""Polars' verbs in Python: the same code runs on both libraries. test/verbs checks their results more widely."""

import datetime
import pickle

import broadhead as bh
import polars as pl
import pyarrow as pa
import pytest

START = datetime.datetime(2024, 1, 1)
DATA = pa.table(
    {
        "at": [START + datetime.timedelta(hours=hours) for hours in (0, 5, 30, 31, 80)],
        "k": ["a", "b", "a", "a", "b"],
        "low_i": [7, None, -7, 90, 0],
        "low_x": [0.5, 2.0, None, -1.5, 8.0],
        "items": [[1, 2], [], None, [3], [4]],
    }
)
HOURS = datetime.timedelta(hours=30)

CASES = {
    "rename": lambda m, t: t.rename({"low_i": "i"}).rename(str.upper),
    "fill_null": lambda m, t: t.select("low_i").fill_null(1.0),
    "fill_null by name": lambda m, t: t.select("low_x").fill_null(strategy="forward", limit=1).fill_null(value=0),
    "unique": lambda m, t: t.drop_nulls(subset=["low_x"]).unique(subset=["k"], keep="last", maintain_order=True),
    "rows": lambda m, t: t.with_row_index("n", offset=1).tail(4).explode("items", empty_as_null=True),
    "unpivot": lambda m, t: t.unpivot(m.selectors.numeric(), index="k", variable_name="which"),
    "pivot": lambda m, t: t.pivot(
        "k", on_columns=["b", "a"], index="at", values="low_i", aggregate_function=m.element().max()
    ),
    "join": lambda m, t: t.select("low_i").join(t.head(1), "low_i", how="semi"),
    "join_asof": lambda m, t: t.join_asof(t.head(2), on="at", tolerance=HOURS, allow_exact_matches=False),
    "join_where": lambda m, t: t.join_where(t.head(1), m.col("low_i") < m.col("low_i_right")).sort("at"),
    "group_by_dynamic": lambda m, t: t.group_by_dynamic(
        "at", every=datetime.timedelta(days=1), period=HOURS, offset=-HOURS, group_by="k"
    ).agg(top=m.col("low_i").max()),
    "selectors": lambda m, t: t.select(
        (m.selectors.starts_with("low") - m.selectors.float()) * 2,
        ~m.selectors.numeric() & (m.selectors.by_dtype(pl.String) | m.selectors.matches("^a")),
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_agrees_with_polars(case):
    right = case(pl, pl.DataFrame(DATA))
    ours = pl.DataFrame(case(bh, bh.table(DATA)))
    assert (ours.schema, ours.rows()) == (right.schema, right.rows())


@pytest.mark.parametrize("name", [name for name in CASES if name != "group_by_dynamic"])
def test_a_stream_is_pickled_with_its_verbs(name, tmp_path):
    bh.table(DATA).write(tmp_path / "data.arrow")
    stream = pickle.loads(pickle.dumps(CASES[name](bh, bh.scan(tmp_path / "data.arrow"))))
    assert stream.collect().to_pylist() == CASES[name](pl, pl.DataFrame(DATA)).to_dicts()


def test_a_selector_is_pickled():
    numbers = pickle.loads(pickle.dumps(bh.selectors.numeric()))
    assert bh.table(DATA).select(~numbers).column_names == ["at", "k", "items"]
