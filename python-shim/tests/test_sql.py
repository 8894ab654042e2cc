"""bh.sql. test/python/session-suite.ts has TypeScript's, and test/kernel/sql.test.ts the cells."""

import datetime as dt
from decimal import Decimal

import broadhead as bh
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

TOWNS = {"town": ["Ayr", "Cork", "x' or '1'='1"], "rain": [4.5, 0.5, None]}


@pytest.mark.parametrize("make", [bh.table, pl.DataFrame, pl.LazyFrame, pa.table, pd.DataFrame, dict])
def test_any_kind_of_table_is_queried_by_the_engine(make):
    before = bh.stats()["launches"]
    result = bh.sql("select town from t where rain > 1", {"t": make(TOWNS)})
    assert isinstance(result, bh.Table)
    assert result.to_pylist() == [{"town": "Ayr"}]
    assert bh.stats()["launches"] > before


def test_a_scan_joins_a_table(tmp_path):
    (tmp_path / "days.csv").write_text("town,days\nCork,2\nAyr,3\nCork,4\n")
    text = "select town, sum(days * rain) as mm from days join t using (town) group by town order by town"
    result = bh.sql(text, {"days": bh.scan(tmp_path / "days.csv"), "t": bh.table(TOWNS)})
    assert result.to_pylist() == [{"town": "Ayr", "mm": 13.5}, {"town": "Cork", "mm": 3.0}]


def test_parameters_are_values():
    tables, odd = {"t": bh.table(TOWNS)}, TOWNS["town"][2]
    assert bh.sql("select town from t where town = $name", tables, {"name": odd})["town"].to_pylist() == [odd]
    most = tables["t"]["rain"].max()
    assert bh.sql("select town from t where rain < ? and town <> ?", tables, [most, "?"])["town"].to_pylist() == [
        "Cork"
    ]
    values = {"day": dt.date(2024, 2, 29), "amount": Decimal("1.10"), "nothing": None}
    assert bh.sql("select $day as day, $amount as amount, $nothing as nothing", {}, values).to_pylist() == [values]


def test_polars_runs_what_the_engine_cannot():
    result = bh.sql("select initcap(town) as town from t limit 1", {"t": bh.table({"town": ["port ellen"]})})
    assert result.to_pylist() == [{"town": "Port Ellen"}]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (("selec 1",), pl.exceptions.SQLInterfaceError, "selec"),
        (("select * from u", {"t": TOWNS}), pl.exceptions.SQLInterfaceError, "'u' was not found"),
        (("select ran from t", {"t": TOWNS}), pl.exceptions.ColumnNotFoundError, "ran"),
        (("select $a",), pl.exceptions.SQLInterfaceError, r"\$a"),
        (("select 1", [TOWNS]), TypeError, "by name"),
        (("select 1", {"t": 5}), TypeError, "'t' must be a table"),
        (("select ?", {}, "text"), TypeError, "a list of values"),
    ],
)
def test_a_mistake_is_named(arguments, error, words):
    with pytest.raises(error, match=words):
        bh.sql(*arguments)
