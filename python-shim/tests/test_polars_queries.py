"""Broadhead's engine gives the frames that Polars does, with no fallback."""

import polars as pl
import pytest
from broadhead.polars import Engine
from broadhead.polars._functions.strings import _RARE_LETTERS
from polars_cases import (
    AGGREGATES,
    INF,
    ROW_WISE,
    STRICT,
    WINDOWS,
    assert_same,
    b,
    g,
    i,
    j,
    k,
    lists,
    n,
    random_frame,
    s,
)
from random_queries import random_query

# A translation must not set off the warnings that the engine has for its own users.
pytestmark = pytest.mark.filterwarnings("error")

ROWS, OTHER = random_frame(1, 90).lazy(), random_frame(2, 20).lazy().select("k", "i", "s", "c", w="g")


def numbered(expressions):
    return [expression.alias(f"{number}: {expression}") for number, expression in enumerate(expressions)]


@pytest.mark.parametrize("family", ROW_WISE)
def test_expressions(family):
    assert_same(ROWS.select(n, *numbered(ROW_WISE[family])))


@pytest.mark.parametrize("case", ["to_uppercase", "to_lowercase"])
def test_every_letter_changes_its_case_as_in_polars_or_is_left_to_polars(case):
    letters = pl.LazyFrame({"s": [chr(code) for code in range(0x1F000) if not 0xD800 <= code < 0xE000]})
    is_left = s.str.contains(_RARE_LETTERS[case.removeprefix("to_").title()])
    changed = getattr(s.str, case)()
    assert_same(letters.filter(~is_left).collect().lazy().select(changed))
    left = letters.filter(is_left).collect().lazy().select(changed)
    assert 0 < assert_same(left, engine=Engine()).height < 300
    with pytest.raises(pl.exceptions.ComputeError, match="Without raise_on_fail"):
        assert_same(left)


@pytest.mark.parametrize("text", ["2023-02-29", "2023-13-01", "2023-1-2 ", ""])
def test_text_that_is_no_date_is_an_error(text):
    with pytest.raises(pl.exceptions.ComputeError):
        pl.LazyFrame({"s": [text]}).select(s.str.to_date("%Y-%m-%d")).collect(engine=STRICT)


def test_window_functions():
    assert_same(ROWS.select(numbered([*WINDOWS, *(expression.over(k) for expression in WINDOWS)])))


def test_aggregates():
    assert_same(ROWS.select(numbered(AGGREGATES)))
    assert_same(ROWS.filter(n > 1000).select(numbered(AGGREGATES)))
    assert_same(ROWS.group_by("u", "b", maintain_order=True).agg(numbered(AGGREGATES)))


@pytest.mark.parametrize("how", ["inner", "left", "right", "full", "semi", "anti"])
def test_joins(how):
    left = ROWS.select("n", "k", "i", "s")
    assert_same(left.join(OTHER, on="k", how=how), ordered=False)
    assert_same(left.join(OTHER, on=["k", "s"], how=how, nulls_equal=True, coalesce=True), ordered=False)
    order = "left" if how in ("semi", "anti") else "right_left"
    assert_same(left.join(OTHER, left_on=k + 1, right_on=k, how=how, maintain_order=order, suffix="2"))


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("t", {"tolerance": "400d"}),
        ("d", {"by": "k", "strategy": "forward", "allow_exact_matches": False, "tolerance": "400d"}),
        ("j", {"by": ["b", "k"], "strategy": "nearest", "coalesce": False}),
        ("g", {"strategy": "nearest", "tolerance": 1.5}),
    ],
)
def test_asof_joins(key, options):
    left, right = (
        random_frame(seed, rows).lazy().select("n", "k", "b", key).sort(key) for seed, rows in ((1, 90), (3, 7))
    )
    assert_same(left.collect().lazy().join_asof(right.collect().lazy(), on=key, check_sortedness=False, **options))


ORDERED = {
    "sort": ROWS.sort("f", "e", "n", descending=[True, False, True], nulls_last=[True, False, False]).select("n"),
    "top_k": ROWS.select("n", "s").top_k(3, by="n").sort("n"),
    "slices": ROWS.slice(-40, 30).tail(20).head(7),
    "a slice from before the start": pl.concat(
        [ROWS.filter(n < 8).select("n").slice(-10, size) for size in (1, 5, 10)]
    ),
    "medians of infinities": pl.LazyFrame({"k": [0, 0, 1, 1, 2, 2], "g": [-INF, 1, -INF, -INF, 1, INF]})
    .group_by("k", maintain_order=True)
    .agg(g.median(), midpoint=g.quantile(0.5, "midpoint")),
    "unique": ROWS.select("n", "k", "b").unique(["k", "b"], keep="last", maintain_order=True),
    "concat": pl.concat([ROWS.select("n", "c"), OTHER.select("c", "w")], how="diagonal").with_row_index("row", 5),
    "explode": ROWS.select("n", lists).explode("l", empty_as_null=True),
    "explode in select": ROWS.select(s.str.split(",").explode()),
    "side by side": pl.concat([ROWS.select("n"), ROWS.select("i").reverse()], how="horizontal"),
    "padded": pl.concat([ROWS.select("n"), OTHER.select("i")], how="horizontal_extend"),
    "unnest": ROWS.select("n", "r").unnest("r"),
    "lists of groups": ROWS.group_by("k", maintain_order=True).agg(i, s.unique(maintain_order=True), j.head(2)),
    "having": ROWS.group_by("k", maintain_order=True).having(pl.len() > 15).agg(i.sum()),
    "pivot": ROWS.pivot("k", on_columns=[0, 1], index="b", values="i", aggregate_function="sum", maintain_order=True),
    "filter by an aggregate": ROWS.filter(g > g.mean().over("k"), ~b).select("n"),
    "cross join": ROWS.select("n").head(4).join(OTHER.select("w"), how="cross", maintain_order="left_right"),
    "no rows": ROWS.clear(),
    "no columns": pl.LazyFrame().select(one=pl.lit(1)),
}
UNORDERED = {
    "join_where": ROWS.select("n", "j").join_where(OTHER, j > i, n.cast(pl.Float64) < pl.col("w")),
    "unpivot": ROWS.unpivot(["i", "j"], index="n"),
}


@pytest.mark.parametrize("name", [*ORDERED, *UNORDERED])
def test_operations(name):
    assert_same((ORDERED | UNORDERED)[name], ordered=name in ORDERED)


def test_parquet_scans(tmp_path):
    rows = ROWS.collect()
    rows.write_parquet(tmp_path / "all [1].parquet", row_group_size=32)
    rows.select("n", "k", "s").write_parquet(tmp_path / "parts", partition_by="k")
    whole = pl.scan_parquet(tmp_path / "all [1].parquet", glob=False)
    assert_same(whole)
    assert_same(whole.select(pl.len()))
    assert_same(whole.with_row_index("row", 3).filter(i > 0).head(5))
    assert_same(pl.scan_parquet(tmp_path / "parts").filter(k > 1))


@pytest.mark.parametrize("seed", range(12))
def test_random_queries(seed):
    assert_same(*random_query(seed))
