"""broadhead.compute as a drop-in. The conformance suite compares the functions' values."""

import ast
import datetime
import inspect
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import broadhead as bh
import broadhead.compute as bc
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from broadhead._options import keywords_of

ROOT = Path(__file__).parents[2]
NUMBERS = pa.array([3, None, 1], pa.int8())
CHUNKS = pa.chunked_array([NUMBERS[:1], NUMBERS[1:]])
MASK = pa.array([True, None, False])


def same(ours, theirs):
    assert (type(ours), ours) == (type(theirs), theirs)


@pytest.mark.parametrize(
    "other",
    [1, 1.5, 2**40, None, np.int16(2), pa.scalar(2, pa.int8()), [1, 2, 3], np.arange(3), NUMBERS, CHUNKS],
)
def test_arguments_get_the_types_that_pyarrow_gives_them(other):
    same(bc.add(NUMBERS, other), pc.add(NUMBERS, other))


def test_each_shape_of_argument_gives_pyarrows_shape_of_result():
    batch = pa.record_batch({"a": NUMBERS})
    for data in (NUMBERS, pa.chunked_array([NUMBERS]), batch, pa.table(batch)):
        same(bc.filter(data, MASK), pc.filter(data, MASK))
        same(bc.take(data, [2, 0]), pc.take(data, [2, 0]))
    same(bc.add(1, 2), pc.add(1, 2))
    same(bc.sum(pa.chunked_array([NUMBERS])), pc.sum(NUMBERS))


def test_chunks_give_chunks_just_where_pyarrows_do():
    required = {"partition_nth_indices": pc.PartitionNthOptions(1), "winsorize": pc.WinsorizeOptions(0.1, 0.9)}
    required["select_k_unstable"] = pc.SelectKOptions(1, [("", "ascending")])
    indices = pa.array([0, 0, 1], pa.int8())
    firsts = [pa.chunked_array([values]) for values in (indices, MASK, [[1], [], None])]
    calls = [[first, *rest] for first in firsts for rest in ([], [CHUNKS[:1]], [indices], [MASK], [MASK, indices])]
    shapes = {}
    for name in set(bc.list_functions()) & set(pc.list_functions()):
        for args in calls if pc.get_function(name).kind in ("vector", "meta") else []:
            try:
                theirs = pc.call_function(name, args, required.get(name))
            except pa.ArrowException:
                continue
            shapes[name] = type(bc.call_function(name, args, required.get(name))), type(theirs)
            break
    assert len(shapes) > 20
    assert {name: pair for name, pair in shapes.items() if pair[0] != pair[1]} == {}


def test_a_handle_gives_a_handle_and_an_expression_an_expression():
    result = bc.add(NUMBERS, bh.array(NUMBERS))
    assert (type(result), result.to_pylist()) == (bh.Column, [6, None, 2])
    assert type(bc.filter(bh.table({"a": NUMBERS}), MASK)) is bh.Table
    same(bc.sum(result), pa.scalar(8))
    assert bh.table({"a": NUMBERS}).select(b=bc.add(1, bh.col("a")))["b"].to_pylist() == [4, None, 2]


def test_options_can_be_given_in_each_of_pyarrows_ways():
    wanted = pc.filter(NUMBERS, MASK, "emit_null")
    same(bc.filter(NUMBERS, MASK, "emit_null"), wanted)
    same(bc.filter(NUMBERS, MASK, null_selection_behavior="emit_null", memory_pool=None), wanted)
    same(bc.filter(NUMBERS, MASK, options=pc.FilterOptions("emit_null")), wanted)
    same(bc.filter(NUMBERS, MASK, options={"null_selection_behavior": "emit_null"}), wanted)
    same(bc.call_function("filter", [NUMBERS, MASK], bc.FilterOptions("emit_null")), wanted)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda m: m.add(NUMBERS, pa.array([1])),
        lambda m: m.add(NUMBERS, pa.array(["a"] * 3)),
        lambda m: m.add(NUMBERS),
        lambda m: m.add(NUMBERS, object()),
        lambda m: m.take(NUMBERS, [3]),
        lambda m: m.call_function("no_such_function", [NUMBERS]),
        lambda m: m.no_such_function,
        lambda m: m.sum(NUMBERS, no_such_option=1),
        lambda m: m.sum(NUMBERS, options=pc.CountOptions()),
        lambda m: m.sum(NUMBERS, min_count=1, options=pc.ScalarAggregateOptions()),
        lambda m: m.count(NUMBERS, "no_such_mode"),
    ],
)
def test_misuse_raises_pyarrows_class_of_exception(misuse):
    with pytest.raises(Exception) as theirs:
        misuse(pc)
    with pytest.raises(theirs.type):
        misuse(bc)


def test_errors_name_their_cause():
    with pytest.raises(pa.ArrowInvalid, match=r"add: .* 3 rows and another 1"):
        bc.add(NUMBERS, [1])
    with pytest.raises(pa.ArrowNotImplementedError, match=r"add .*\(int8, string\)"):
        bc.add(NUMBERS, "a")
    with pytest.raises(pa.ArrowIndexError, match="Index 3 out of bounds"):
        bc.take(NUMBERS, [3])
    with pytest.raises(pa.ArrowKeyError, match=r'no column "dalay". Did you mean "delay"'):
        bh.table({"delay": [1]}).filter(bh.col("dalay") > 0)


def test_every_function_has_pyarrows_parameters_and_a_docstring():
    differences = []
    for name in set(dir(bc)) & set(dir(pc)):
        ours, theirs = (list(inspect.signature(getattr(module, name)).parameters) for module in (bc, pc))
        assert getattr(bc, name).__doc__
        # Ours may have more options.
        if [parameter for parameter in ours if parameter in theirs] != theirs:
            differences.append((name, ours, theirs))
    assert differences == []


def test_the_stubs_cover_every_function():
    stubs = ast.parse((ROOT / "python-shim/broadhead/compute.pyi").read_text())
    defined = {node.name: node for node in stubs.body if isinstance(node, ast.FunctionDef)}
    imported = {node.names[0].name for node in stubs.body if isinstance(node, ast.ImportFrom) and node.level}
    assert {*defined, *imported} == set(dir(bc))
    assert "mode: Literal['only_valid', 'only_null', 'all']" in ast.unparse(defined["count"])


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        (pc.CastOptions(pa.list_(pa.int8())), {"target_type": pa.list_(pa.int8())}),
        (pc.RunEndEncodeOptions(pa.int16()), {"run_end_type": pa.int16()}),
        (pc.SetLookupOptions(NUMBERS, skip_nulls=True), {"value_set": NUMBERS, "skip_nulls": True}),
        (bc.SetLookupOptions(CHUNKS), {"value_set": CHUNKS}),
        (pc.IndexOptions(pa.scalar(datetime.date(2020, 1, 2))), {"value": pa.scalar(datetime.date(2020, 1, 2))}),
        (pc.CumulativeOptions(), {"start": None}),
        (pc.CumulativeOptions(pa.scalar(2, pa.int8())), {"start": pa.scalar(2, pa.int8())}),
        (pc.StructFieldOptions(["a.b[", 1, "c\\"]), {"indices": ["a.b[", 1, "c\\"]}),
        (pc.StructFieldOptions(pc.field("a", "b")), {"indices": ["a", "b"]}),
        (pc.PairwiseOptions(2), {"period": 2}),
        (pc.MatchSubstringOptions(b"\xff"), {"pattern": b"\xff"}),
        (pc.RandomOptions(initializer=3), {"initializer": 3}),
        (pc.RandomOptions(), {"initializer": "system"}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_options_objects_are_read_as_their_keywords(options, keywords):
    read = keywords_of(options)
    assert {name: read[name] for name in keywords} == keywords


def test_options_that_pyarrow_cannot_serialise_say_what_to_do():
    with pytest.raises(pa.ArrowNotImplementedError, match="Pass them as keywords"):
        keywords_of(pc.SetLookupOptions(CHUNKS))


def test_sort_keys_are_read_with_their_names():
    keys = [
        ("a.b", "descending"),
        (pc.field("c[0]\\"), "ascending"),
        (1, "ascending"),
        (pc.field("s", "x"), "ascending"),
    ]
    read = [key[:2] for key in keywords_of(pc.SortOptions(keys))["sort_keys"]]
    assert read == [["a.b", "descending"], ["c[0]\\", "ascending"], [1, "ascending"], [["s", "x"], "ascending"]]


def test_threads_get_their_own_answers():
    def work(number):
        values = np.full(1000, number)
        return [bc.sum(bh.array(values) + step).as_py() for step in range(25)]

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(work, range(12)))
    assert answers == [[1000 * (number + step) for step in range(25)] for number in range(12)]


@pytest.mark.parametrize(
    "work",
    [
        lambda c: c.index(pa.array([1, 2]), pa.scalar(2, pa.int8())),
        lambda c: c.index(pa.array([1.0, 2.0]), pa.scalar(2)),
        lambda c: c.pivot_wider(pa.array(["a"]), pa.array([1])),
        lambda c: c.call_function("pivot_wider", [pa.array(["a"]), pa.array([1])]),
        lambda c: c.filter(pa.record_batch({"a": [1, 2, 3]}), pa.chunked_array([[True], [False, True]])),
        lambda c: c.filter(pa.table({"a": [1, 2]}), pa.array([True, False])),
        lambda c: c.sort_indices(pa.table({"a": [1, 2]}), [(c.field("a"), "descending")]),
        lambda c: c.struct_field(pa.array([{"a": {"b": 1}}]), c.field("a", "b")),
        lambda c: c.round(c.add(c.field("a"), c.scalar(1)), ndigits=2),
        lambda c: c.and_(c.field("a"), c.field("b")),
    ],
)
def test_less_usual_calls_give_what_pyarrow_gives(work):
    found, expected = work(bc), work(pc)
    assert type(found) is type(expected)
    assert found.equals(expected)


def test_pyarrows_expressions_are_refused_by_handles_with_the_remedy():
    with pytest.raises(TypeError, match=r"bh\.col"):
        bh.table({"a": [1]}).filter(bc.field("a") > 0)


@pytest.mark.parametrize("seed", [b"seed", "seed", 1.5, ("a", 1)])
def test_any_hashable_value_seeds_random(seed):
    assert bc.random(4, initializer=seed) == bc.random(4, options=pc.RandomOptions(initializer=seed))
    assert bc.random(4, initializer=seed) != bc.random(4, initializer=b"another")
