"""Who runs a query, what is said about it, and what is copied."""

import warnings

import broadhead as bh
import polars as pl
import pytest
from broadhead.polars import Engine, _frames, _plan, _query
from polars.testing import assert_frame_equal
from polars_cases import STRICT

x = pl.col("x")


def numbers(rows=50_000):
    return pl.select(x=pl.int_range(rows), y=pl.int_range(rows) % 7)


def launches_of(work):
    before = bh.stats()["launches"]
    return work(), bh.stats()["launches"] - before


def test_it_is_an_argument_or_the_affinity(capsys):
    query = numbers().lazy().select(x.sum())
    result, launches = launches_of(lambda: query.collect(engine=Engine()))
    assert (result.item(), launches > 0, capsys.readouterr().err) == (1_249_975_000, True, "")
    with pl.Config():
        pl.Config.set_engine_affinity(Engine(verbose=True))
        assert query.collect().item() == 1_249_975_000
        assert [frame.item() for frame in pl.collect_all([query, query.select(x + 1)])] == [
            1_249_975_000,
            1_249_975_001,
        ]
    assert capsys.readouterr().err == "Broadhead ran this query.\n" * 3


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (lambda rows: rows.filter(x > 5).select(x.hash()), "the expression hash"),
        (lambda rows: rows.select(x.map_batches(lambda values: -values, pl.Int64)), "does not show"),
        (lambda rows: rows.select(x.cast(pl.Int128)), "Int128"),
        (lambda rows: rows.join(rows, on="x", validate="1:1").sort("x"), "validate"),
    ],
)
def test_what_cannot_be_translated_is_left_to_polars_before_anything_runs(query, reason, capsys):
    frame = query(numbers().lazy())
    result, launches = launches_of(lambda: frame.collect(engine=Engine(verbose=True)))
    assert_frame_equal(result, frame.collect())
    assert launches == 0
    assert reason in capsys.readouterr().err
    with pytest.raises(NotImplementedError, match=reason):
        frame.collect(engine=STRICT)


def test_polars_raises_its_own_errors():
    rows = numbers().lazy()
    with pytest.raises(pl.exceptions.InvalidOperationError, match="conversion from `i64` to `i8`"):
        rows.select(x.cast(pl.Int8)).collect(engine=Engine())
    with pytest.raises(pl.exceptions.ComputeError, match="128"):
        rows.select(x.cast(pl.Int8)).collect(engine=STRICT)
    with pytest.raises(pl.exceptions.ComputeError, match="1:1 validation"):
        rows.join(rows.head(8), on="y", validate="1:1").collect(engine=Engine())
    with pytest.raises(pl.exceptions.ColumnNotFoundError):
        rows.select("z").collect(engine=Engine())


def test_a_sink_is_left_to_polars(tmp_path):
    numbers().lazy().sink_parquet(tmp_path / "out.parquet", engine=Engine())
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), numbers())


def test_an_unknown_version_of_the_plan_warns_once(monkeypatch):
    monkeypatch.setattr(_plan, "KNOWN_VERSION", (1, 0))
    monkeypatch.setattr(_query, "_versions_met", set())
    query = numbers().lazy().select(x.max())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results, launches = launches_of(lambda: [query.collect(engine=Engine()).item() for _ in range(2)])
    assert (results, launches) == ([49_999, 49_999], 0)
    assert ["Polars runs all queries" in str(warning.message) for warning in caught] == [True]


def test_a_small_query_is_left_to_polars_unless_a_device_is_named(monkeypatch, capsys):
    query = numbers(1000).lazy().select(x.sum())
    for device, said in (("auto", "too small"), ("cpu", "Broadhead ran")):
        bh.link()
        monkeypatch.setenv("BROADHEAD_DEVICE", device)
        assert query.collect(engine=Engine(verbose=True)).item() == 499_500
        assert said in capsys.readouterr().err


def moved_by(work):
    before = bh.stats()
    work()
    after = bh.stats()
    return {name: after[name] - before[name] for name in ("bytes_copied", "bytes_uploaded")}


def test_a_frame_is_copied_at_most_once(embedded):
    frame = numbers().with_columns(text=pl.format("a text of some length: {}", "y"))
    query = frame.lazy().filter(pl.col("text").str.ends_with("3"))
    first = moved_by(lambda: query.select(x.sum()).collect(engine=STRICT))
    assert first["bytes_copied"] == 0 if embedded else first["bytes_copied"] > 400_000
    again = moved_by(lambda: query.select(x.max()).collect(engine=STRICT))
    assert again["bytes_copied"] < 1000
    assert again["bytes_uploaded"] < 10_000


def test_a_frame_that_is_changed_in_place_is_read_anew():
    frame = numbers()
    assert frame.lazy().select(x.min()).collect(engine=STRICT).item() == 0
    frame[5, "x"] = -3
    assert frame.lazy().select(x.min()).collect(engine=STRICT).item() == -3


def test_columns_are_let_go_when_they_are_idle_or_too_many(monkeypatch):
    monkeypatch.setattr(_frames, "MOST_BYTES", 500_000)
    for rows in (50_000, 50_001, 50_002):
        numbers(rows).lazy().select(x.sum()).collect(engine=STRICT)
    assert [len(kept.column) for kept in _frames._kept.values()] == [50_002]
    monkeypatch.setattr(_frames, "IDLE_SECONDS", 0)
    _frames.release_unused(0)
    assert not _frames._kept


@pytest.mark.parametrize("kind", ["table", "stream"])
def test_a_handle_is_a_lazy_frame_for_either_engine(kind, tmp_path):
    table = bh.table(numbers()).filter(bh.col("y") > 2)
    table.write(tmp_path / "t.parquet")
    source = table if kind == "table" else bh.scan(tmp_path / "t.parquet")
    for query in (
        lambda rows: rows.filter(x < 99).group_by("y", maintain_order=True).agg(x.sum()),
        lambda rows: rows.select("y").head(3),
        lambda rows: rows.select(pl.len()),
    ):
        expected = query(table.to_polars().lazy()).collect()
        assert_frame_equal(query(source.lazy()).collect(engine=STRICT), expected)
        assert_frame_equal(query(source.lazy()).collect(), expected)
    assert moved_by(lambda: table.lazy().select(x.sum()).collect(engine=STRICT))["bytes_copied"] < 1000
