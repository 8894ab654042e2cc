"""Python programs written against a release keep working, and its pickles open. Add cases here, and change none."""

import inspect
import json
import pickle
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import broadhead as bh
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from broadhead import col
from recording.python_side import describe, objects

RECORDS = sorted((Path(__file__).parent / "recorded").iterdir())
for_each_release = pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.name)
Parameter = inspect.Parameter
BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
BY_KEYWORD = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def parse_signature(text):
    scope = {}
    exec(f"def function{text}: pass", scope)
    return inspect.signature(scope["function"])


def breaks(released, current):
    """Yields each way in which a call that fitted the released signature no longer fits, or means something else."""
    kinds = {each.kind for each in current.parameters.values()}
    positions = [each for each in current.parameters.values() if each.kind in BY_POSITION]
    heirs = set()
    for position, old in enumerate(released.parameters.values()):
        named = current.parameters.get(old.name)
        new = named if named and named.kind in BY_KEYWORD else None
        if old.kind in BY_KEYWORD and new is None and Parameter.VAR_KEYWORD not in kinds:
            yield f"has no keyword {old.name}"
        if old.kind in BY_POSITION:
            placed = positions[position] if position < len(positions) else None
            if (
                Parameter.VAR_POSITIONAL not in kinds
                if placed is None
                else old.kind in BY_KEYWORD and placed is not new
            ):
                yield f"no longer takes {old.name} in position {position}"
            new = placed
        if new is not None:
            heirs.add(new.name)
            # None stands for "not given", so any default may take its place.
            if old.default is not old.empty and (new.default is new.empty or old.default not in (None, new.default)):
                yield f"no longer has the default {old.name}={old.default!r}"
    if not any(each.kind is Parameter.VAR_POSITIONAL for each in released.parameters.values()):
        for new in current.parameters.values():
            if new.kind in BY_POSITION + BY_KEYWORD and new.default is new.empty and new.name not in heirs:
                yield f"now needs {new.name}"


@pytest.mark.parametrize(
    ("current", "count"),
    [
        ("(x, /, n=1, *, mode='a')", 0),
        ("(values, n=1, more=0, *, mode='a', other=None)", 0),
        ("(*args, **keywords)", 0),
        ("(x, /, n=1)", 1),
        ("(x, /, n=2, *, mode='a')", 1),
        ("(x, /, *, n=1, mode='a')", 1),
        ("(x, /, n=1, *, mode='a', other)", 1),
        ("(x, /, rows=1, *, mode='a')", 2),
    ],
)
def test_a_change_of_signature_is_judged_by_the_calls_that_it_breaks(current, count):
    assert len(list(breaks(parse_signature("(x, /, n=1, *, mode='a')"), parse_signature(current)))) == count


@for_each_release
def test_every_name_and_parameter_is_still_there(record):
    targets, faults = objects(), []
    for line in (record / "python.txt").read_text().splitlines():
        label, name, signature = re.fullmatch(r"(\w+)\.(\w+)(.*)", line).groups()
        if label == "bc" and name.endswith("Options") and not hasattr(pc, name):
            continue  # The options classes are pyarrow's, and an older pyarrow has fewer.
        if not hasattr(targets[label], name):
            faults.append(f"{label}.{name} is gone")
        elif signature:
            current = inspect.signature(getattr(targets[label], name))
            faults += [f"{label}.{name} {fault}" for fault in breaks(parse_signature(signature), current)]
    assert faults == []


@for_each_release
def test_pickles_open_and_give_what_they_gave(record):
    contents = json.loads((record / "pickles.json").read_text())
    assert {name: describe(pickle.loads((record / "pickles" / name).read_bytes())) for name in contents} == contents


@for_each_release
def test_the_manual_runs(record, tmp_path):
    # As on a cluster, the parts come back as pickles.
    client = SimpleNamespace(
        map=lambda function, items: [pickle.dumps(function(item)) for item in items],
        gather=lambda parts: [pickle.loads(part) for part in parts],
    )
    paths = [shutil.copy(record / "flights.parquet", tmp_path / f"{part}.parquet") for part in range(2)]
    examples = re.findall(r"^```python\n(?!%%)(.*?)^```", (record / "manual.md").read_text(), re.DOTALL | re.MULTILINE)
    assert examples
    scope = {"client": client, "paths": paths}
    for example in examples:
        exec(example, scope)


# Verbs pass their keywords on to the engine, so no signature shows them.


@pytest.fixture
def sales():
    return bh.table({"shop": ["a", "b", "a", "a"], "day": [2, 1, 1, 3], "sold": [5, 9, 3, None]})


def test_the_keywords_of_ordering(sales):
    assert sales.sort("sold", descending=True, nulls_first=True)["sold"].to_pylist() == [None, 9, 5, 3]
    best = sales.group_by("shop").top_k(2, "sold", descending=False, nulls_first=True)
    assert best.sort("shop", "day")["sold"].to_pylist() == [3, None, 9]
    running = col("day").cumulative_sum().over("shop", order_by="sold", descending=True, nulls_first=True)
    assert sales.select(running)["day"].to_pylist() == [5, 1, 6, 3]


def test_the_keywords_of_joins(sales):
    shops = bh.table({"shop": ["a", "c"], "day": [7, 8]})
    assert sales.join(shops, on="shop", how="left", suffix="_opened")["day_opened"].to_pylist() == [7, None, 7, 7]
    assert len(sales.join(shops.select(name=col("shop")), left_on="shop", right_on="name")) == 3


def test_keywords_name_columns(sales):
    made = sales.with_columns(one=1).select("shop", "one", twice=col("day") * 2)
    totals = made.group_by(use_threads=False, key=col("shop")).agg(total=col("twice").sum(), rows=col("one").sum())
    assert totals.to_pylist() == [{"key": "a", "total": 12, "rows": 3}, {"key": "b", "total": 2, "rows": 1}]
    assert sales.agg(most=col("sold").max()).to_pylist() == [{"most": 9}]


def test_a_streams_verbs_give_their_results_at_once(sales):
    stream = bh.stream(sales).filter(col("day") < 3).with_columns(twice=col("sold") * 2)
    totals = stream.group_by(key=col("shop")).agg(total=col("twice").sum())
    assert totals.to_pylist() == [{"key": "a", "total": 16}, {"key": "b", "total": 18}]
    assert stream.agg(most=col("sold").max()).to_pylist() == [{"most": 9}]
    assert sum(map(len, stream)) == len(stream.collect()) == 3


@pytest.mark.parametrize("read", [bh.read, lambda *args, **options: bh.scan(*args, **options).collect()])
def test_the_keywords_of_reading(read, sales, tmp_path):
    path, reports = tmp_path / "sales.data", []
    path.write_bytes("x:y\né:1,234:02/03/2024:5:6\n::::\nb:2:02/03/2024:7:8\n".encode("cp1252"))
    table = read(
        path,
        format="csv",
        separator=":",
        encoding="windows-1252",
        skip_rows=1,
        header=False,
        decimal_comma=True,
        date_format="%d/%m/%Y",
        keep_empty_rows=True,
        types={"column_4": pa.string()},
        columns=["column_1", "column_2", "column_3", "column_4"],
        progress=reports.append,
    )
    assert [str(value) for value in table.to_pylist()[0].values()] == ["é", "1.234", "2024-03-02", "5"]
    assert table["column_4"].to_pylist() == ["5", None, "7"]
    assert reports[-1]["rows"] == 3
    sales.write(tmp_path / "sales.arrow")
    assert read(tmp_path / "sales.arrow", map=False).to_pylist() == sales.to_pylist()


@pytest.mark.parametrize("source", [bh.table, bh.stream])
def test_the_keywords_of_writing(source, tmp_path):
    note, path = pa.table({"text": ["=" + "1" * 20_000], "n": [2]}), tmp_path / "out.data"
    source(note).write(path, format="csv", separator=";", header=False, escape_formulas=True)
    assert re.fullmatch(r"\"'=1+\";2\n", path.read_text())
    source(note).write(path, format="arrow", compression="zstd")
    assert path.stat().st_size < 10_000


def test_the_keywords_of_plots(sales):
    spec = sales.plot.histogram("sold", bins=2, range=[0, 8], title="Sales", width=123, height=45).spec
    assert (len(spec["data"]["values"]), spec["width"], spec["height"]) == (2, 123, 45)
    assert "Sales" in str(spec["title"])
    [bar] = sales.plot.bar("shop", "sold", aggregate="min", limit=1).spec["data"]["values"]
    assert {"b", 9} <= set(bar.values())
