"""What Python users expect of a handle: conversions, square brackets, signatures and docstrings."""

import datetime as dt
import inspect
import keyword
import pydoc

import broadhead as bh
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from broadhead import col
from polars.testing import assert_frame_equal, assert_series_equal

DATA = {"a": [1, 2, 3], "b": [0.5, None, 2.5], "c": ["x", "y", None]}


def test_shapes_and_conversions():
    table = bh.table(DATA)
    assert (table.shape, table.columns, table["a"].shape) == ((3, 3), ["a", "b", "c"], (3,))
    assert bh.stream(table).columns == ["a", "b", "c"]
    assert_frame_equal(table.to_polars(), pl.DataFrame(DATA))
    assert_series_equal(table["c"].to_polars(), pl.Series("c", DATA["c"]))
    np.testing.assert_array_equal(table[["a", "b"]].to_numpy(), [[1, 0.5], [2, np.nan], [3, 2.5]], strict=True)
    assert table.to_numpy().tolist() == [[1, 0.5, "x"], [2, None, "y"], [3, 2.5, None]]
    assert bh.table({"n": [1], "day": [dt.date(2024, 1, 2)]}).to_numpy().tolist() == [[1, dt.date(2024, 1, 2)]]


@pytest.mark.parametrize("make", [list, np.array, pa.array, pl.Series, pd.Series, bh.array])
def test_a_mask_chooses_rows(make):
    table, mask = bh.table(DATA), make([True, False, True])
    assert table[mask]["a"].to_pylist() == table["a"][mask].to_pylist() == [1, 3]
    with pytest.raises(pa.ArrowInvalid, match=r"length|rows"):
        table[make([True, False])].to_pylist()


def test_other_indices():
    table = bh.table(DATA)
    assert table[["c", "a"]].columns == ["c", "a"]
    assert table[col("b") > 1]["a"].to_pylist() == table[table["b"] > 1]["a"].to_pylist() == [3]
    assert (table[1:]["a"].to_pylist(), table[::-2]["a"].to_pylist()) == ([2, 3], [3, 1])
    assert (table["a"][[2, 0]].to_pylist(), table["a"][-1], table["a"][np.int64(1)]) == ([3, 1], 3, 2)
    for index, words in (([0, 1], "take"), (np.array([0.5]), "booleans or by integers")):
        with pytest.raises(TypeError, match=words):
            table[index]
    with pytest.raises(KeyError, match="z"):
        table[["a", "z"]]


@pytest.mark.parametrize(
    "make", [lambda: bh.table(DATA), lambda: bh.array([1]), lambda: col("a"), lambda: bh.stream(bh.table(DATA))]
)
def test_every_member_is_declared_with_a_docstring(make):
    handle = make()
    names = {f"{name}_" if keyword.iskeyword(name) else name for name in dir(handle) if not name.startswith("_")}
    names -= {"to_string", "value_of", "to_j_s_o_n"}
    assert len(names) > 20
    members = {name: getattr(type(handle), name, None) for name in names}
    assert sorted(name for name, member in members.items() if member is None or not member.__doc__) == []


def test_signatures_name_the_arguments_and_options():
    def shown(method):
        return str(inspect.signature(method).replace(return_annotation=inspect.Signature.empty))

    assert shown(col("a").add) == "(y: 'Any', /)"
    assert shown(bh.array([1]).std) == "(ddof: 'int' = 1)"
    assert list(inspect.signature(bh.table(DATA).sort).parameters) == ["keys", "descending", "nulls_first"]
    assert "`nulls_first`: true puts nulls first" in pydoc.render_doc(bh.Stream.sort)
    assert "round_mode" in pydoc.render_doc(bh.Column.round)
