"""CSV and JSON: no guess is applied in silence to a value that contradicts it, and what was written comes back."""

import datetime as dt
import gzip
import itertools
import json
import math
import random
from decimal import Decimal
from pathlib import Path

import broadhead as bh
import pyarrow as pa
import pytest
from broadhead import _files
from broadhead._files import _csv, _json
from broadhead._files._quotes import check_quotes


@pytest.fixture
def in_blocks(tmp_path, monkeypatch):
    """Reads without the engine, in blocks of 4 kB, so that a short file has a far end. Gives the table and notes."""
    for module in (_csv, _json):
        monkeypatch.setattr(module, "BATCH_BYTES", 4096)
    monkeypatch.setattr(_csv, "_SAMPLE_BYTES", 1000)

    def read(content, format="csv", whole=False, **options):
        (tmp_path / "file").write_text(content)
        reader = _files.open_reader(str(tmp_path / "file"), {"format": format, "whole": whole, **options})
        tables = [table for table, *_ in iter(reader["next"], None) if table is not None]
        return pa.concat_tables(tables), " ".join(reader["close"]())

    return read


def lines(*values):
    return "".join(f"{value}\n" for value in values)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("Pos;Preis\n1.1;1,659\n1.2;1,799\n", {}, "'Preis' has '1,659'.*`decimalComma`"),
        ("a;b\n" + "1;22\n1;3\n" * 20_000 + "1;1,250\n", {}, "'b' has '1,250'.*`decimalComma`"),
        ("a;b\n" + "1;22\n1;3\n" * 20_000 + "1;1,250\n", {"types": {"b": "float64"}}, "'1,250'.*`decimalComma`"),
        ("a,b\n" + "1,some text\n" * 15_000 + '2,"open\n' + "1,text\n" * 4999, {}, "quote in line 15002 is never"),
        ("a,b\n" + "1,some text\n" * 15_000 + '"2,open\n' + "1,text\n" * 4999, {}, "quote in line 15002 is never"),
        ('a,b\n1,"open\n2,x\n3,"y"\n', {"columns": ["a"]}, "quote in line 2 is never closed"),
        ("a,b\n" + "1,some text\n" * 15_000 + '2,"cut', {}, "quote in line 15002 is never closed"),
        ("a,b\n1,x\0y\n", {}, "line 2 has a NUL byte"),
        ("x\n1,5\n2,5\n", {}, "`decimalComma`"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
@pytest.mark.parametrize("how", [bh.read, bh.scan])
def test_a_csv_is_refused_wherever_its_fault_stands(read_text, content, options, cause, how):
    with pytest.raises(pa.ArrowInvalid, match=cause):
        read_text(content, how=how, **options)


@pytest.mark.parametrize("rows", [2, 40_000])
@pytest.mark.parametrize(
    ("last", "value"),
    [
        ("+442079460001", "+442079460001"),
        ("+44 207 946 000", "+44 207 946 000"),
        ("007", "007"),
        ("-007", "-007"),
        ("0x1F", "0x1F"),
        ("12345678901234567891", 12345678901234567891),
        ("1,5", 1.5),
        ("+5", 5.0),
    ],
)
def test_the_last_value_changes_the_reading_of_a_long_file_as_of_a_short_one(read_text, rows, last, value):
    found = read_text("a;b\n" + "x;22\nx;3\n" * (rows // 2) + f"x;{last}\n")["b"][-1].as_py()
    assert (found, type(found)) == (value, type(value))


def test_signed_changes_are_numbers(read_text):
    assert read_text("a,b\nx,+123456789\ny,-3\n")["b"].to_pylist() == [123456789, -3]


@pytest.mark.parametrize(
    ("usual", "last", "cause"),
    [
        ("22", "007", "'007' would lose"),
        ("2.5", "+442079460001\nx;007", "'007' would lose"),
        ("22", "+442079460001", "would lose"),
        ("22", "2.5", "2.5"),
        ("22", "1,250", "decimal mark"),
        ("", "5", "'5' follows rows that were all empty"),
        ("01/01/2024", "01/02/2024", "day or the month first"),
        ("15/01/2024", "01/16/2024", "'01/16/2024' is no date"),
        ("15/01/2024", "16/01/2024 10:00", "has a time"),
        ("2024-01-15", "2024-01-15 10:00", "2024-01-15 10:00"),
    ],
)
def test_a_scan_stops_at_a_value_that_contradicts_the_first_rows(in_blocks, usual, last, cause):
    with pytest.raises(ValueError, match=cause):
        in_blocks("a;b\n" + f"x;{usual}\n" * 3000 + f"x;{last}\n")


def test_a_scan_learns_the_order_of_day_and_month_late(in_blocks):
    table, _ = in_blocks("a,b\n" + "x,01/01/2024\n" * 3000 + "x,01/13/2024\n")
    assert table["b"].unique().to_pylist() == [dt.date(2024, 1, 1), dt.date(2024, 1, 13)]


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    ("values", "note"),
    [
        (["15.01.55", "16.01.24"], "'15.01.55', whose year is read as 2055"),
        (["15.01.2024", "31.02.2024", "16.01.2024"], "read as text, because '31.02.2024' is not a date"),
        (["2024-01-15", "2024-02-31", "2024-01-16"], "read as text, because '2024-02-31' is not a date"),
        (["2024-01-15T10:00Z", "2024-01-15T11:00", "2024-01-16T10:00Z"], "because '2024-01-15T11:00' is not a date"),
        (["15 Jan 2024", "soon", "16 Jan 2024"], "read as text, because 'soon' is not a date"),
        ([" 1.234,50 € ", " -   € ", " 17,00 € "], "read as text, because '-   €' is not a plain number"),
    ],
)
def test_a_doubtful_value_is_named_in_a_warning(in_blocks, values, note, whole):
    assert note in in_blocks(lines("a;b", *(f"x;{value}" for value in values)), whole=whole)[1]


def test_a_mark_from_another_column_is_silent_only_where_the_separator_agrees(in_blocks):
    for text, value, is_silent in [("1,5;1.234", 1234, True), ("1.5;1.234", 1.234, False), ("1.5\t1,234", 1234, False)]:
        table, notes = in_blocks(lines("a;b" if ";" in text else "a\tb", text))
        assert (table["b"][0].as_py(), notes == "") == (value, is_silent)
    assert in_blocks("a,b\n15.01.24,1.234\n16.01.99,2\n")[1] == ""


def test_a_date_format_outranks_iso_8601(read_text):
    assert read_text("a,d\nx,2024-01-02\n", date_format="%Y-%d-%m")["d"].to_pylist() == [dt.date(2024, 2, 1)]


def test_a_blank_row_in_the_middle_of_a_long_file_is_skipped_or_named(in_blocks):
    text = "a,b\n" + "1,2\n" * 3000 + ",\n" + "1,2\n" * 3000
    table, notes = in_blocks(text, whole=True)
    assert (len(table), "skipped: 1" in notes) == (6000, True)
    table, notes = in_blocks(text, whole=True, columns=["a"])
    assert (len(table), "read as nulls" in notes) == (6001, True)


def test_a_first_column_may_be_called_by_the_number_sign(read_text):
    for above in ("", "# made by, a program\n", "#comment\n"):
        assert read_text(above + "#,name\n1,a\n2,b\n").to_pydict() == {"#": [1, 2], "name": ["a", "b"]}


@pytest.mark.parametrize(("content", "options"), [("x\n1,5\n2,0\n", {}), ("1,5\n2,0\n", {"header": False})])
def test_one_column_with_a_decimal_comma(read_text, content, options):
    assert read_text(content, decimal_comma=True, **options)[0].to_pylist() == [1.5, 2]


def test_a_decimal_comma_is_written(tmp_path):
    table = pa.table({"name": ["a.b", None], "x": [1.25, None], "d": [Decimal("-0.5"), Decimal("2.0")]})
    bh.table(table).write(tmp_path / "t.csv", decimal_comma=True)
    assert (tmp_path / "t.csv").read_text() == '"name";"x";"d"\n"a.b";1,25;-0,5\n;;2,0\n'
    for separator in (None, ","):
        bh.table(table).write(tmp_path / "t.csv", decimal_comma=True, separator=separator)
        assert bh.read(tmp_path / "t.csv", decimal_comma=True).to_pylist() == table.to_pylist()


@pytest.mark.parametrize(
    "texts",
    [
        ["1.10", "1.1"],
        ["80331"],
        ["12E3"],
        ["1,5"],
        ["true"],
        ["2024-01-15"],
        ["01/02/2024"],
        ["$5", "NA"],
        ["a\0b"],
        [*[None] * 70_000, "80331"],
    ],
    ids=lambda texts: repr(texts[-1]),
)
def test_written_text_stays_text(tmp_path, texts):
    others = [{"n": range(len(texts))}, {"first name": texts}, *([] if None in texts else [{}])]
    for other in others:
        table = pa.table({"code": texts, **other})
        bh.table(table).write(tmp_path / "t.csv")
        assert bh.read(tmp_path / "t.csv").to_arrow().equals(table)
        assert pa.table(bh.scan(tmp_path / "t.csv", columns=["code"])).equals(table.select(["code"]))


@pytest.mark.parametrize("text", ["=1", "A12", "SKU-7", "007"])
def test_all_names_are_quoted_if_no_text_could_pass_for_a_number(tmp_path, text):
    bh.table({"code": [text], "n": [2]}).write(tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == f'"code","n"\n"{text}",2\n'
    assert bh.read(tmp_path / "t.csv").to_pylist() == [{"code": text, "n": 2}]


def test_quotes_of_other_programs_make_text_only_of_numbers_beside_bare_ones(read_text):
    day = dt.date(2024, 1, 15)
    assert read_text('"a","b","c"\n"1.10",2,"2024-01-15"\n').to_pylist() == [{"a": "1.10", "b": 2, "c": day}]
    for header in ('"a","b c"', "a,b c", 'a,"b c"'):
        assert read_text(header + '\n"1.10","2024-01-15"\n').to_pylist() == [{"a": 1.1, "b c": day}]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_written_values_come_back(tmp_path, name):
    table = pa.table(
        {
            "id": pa.array([2**64 - 1, None], pa.uint64()),
            "long": pa.array([10**30 + 1, -1], pa.decimal128(38)),
            "day": [dt.date(2024, 1, 15), None],
            "at": [dt.datetime(2024, 1, 15, 1, 2, 3, 456789), None],
            "utc": [dt.datetime(2024, 1, 15, 1, 2, 3, tzinfo=dt.timezone.utc), None],
            "x": [1e300, 0.1 + 0.2],
        }
    )
    bh.table(table).write(tmp_path / name)
    assert bh.read(tmp_path / name).to_arrow().to_pylist() == table.to_pylist()


def test_an_open_quote_is_found_wherever_the_blocks_end():
    rng = random.Random(1)
    rows = ["1,x\n", '2,"a\nb\nc"\n', '"say ""hi""",y\n', '3,"Big" Joe\n', '4,5" disk\n', '5,"""\n"""\n']
    for _ in range(200):
        above, below = (rng.choices(rows, k=rng.randrange(6)) for _ in range(2))
        for middle in ([], ['6,"open\n']):
            text = "".join(['title "\n', *above, *middle, *(row for row in below if not middle or row != rows[4])])
            parts = text.encode().splitlines(keepends=True)
            cuts = [0, *sorted(rng.sample(range(1, len(parts)), rng.randrange(len(parts)))), len(parts)]
            blocks = check_quotes((b"".join(parts[a:b]) for a, b in itertools.pairwise(cuts)), ",", 1)
            if not middle:
                assert b"".join(blocks) == b"".join(parts[1:])
            elif rows[5] not in below:
                with pytest.raises(ValueError, match=f"line {2 + ''.join(above).count(chr(10))} is never closed"):
                    list(blocks)


ROWS = [{"id": i, "name": f'é "{i}" ]', "tags": [None, i], "in": {"x": i / 2}} for i in range(300)]


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS, ensure_ascii=False),
        "\ufeff\n" + json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
        lines(*map(json.dumps, ROWS)),
    ],
    ids=["array", "indented", "lines"],
)
def test_json_is_read_wherever_the_blocks_end(in_blocks, content, whole):
    assert in_blocks(content, "jsonl", whole)[0].to_pylist() == ROWS


def test_an_indented_json_object_is_one_row(read_text):
    assert read_text(json.dumps(ROWS[1], indent=2), "t.json").to_pylist() == [ROWS[1]]


def test_a_json_array_is_a_table(read_text):
    movies = bh.read(Path(__file__).parents[2] / "node_modules/vega-datasets/data/movies.json").to_arrow()
    assert (movies.shape, movies["US Gross"].type) == ((3201, 16), pa.int64())
    assert {"The Land Girls", "1776"} <= {*movies["Title"].to_pylist()}
    assert read_text(gzip.compress(b'[{"a": 1}, {"b": "x"}]'), "t.json.gz").to_pydict() == {
        "a": [1, None],
        "b": [None, "x"],
    }
    assert read_text("[]", "t.json", types={"a": "int8"}).schema == pa.schema({"a": pa.int8()})


@pytest.mark.parametrize("is_array", [False, True])
@pytest.mark.parametrize("rows", [1, 2000])
@pytest.mark.parametrize(
    ("usual", "last", "values", "note"),
    [
        ("1", "12345678901234567891", [1, 12345678901234567891], ""),
        ("12345678901234567891", "12345678901234567892", [12345678901234567891, 12345678901234567892], ""),
        ("-1", "12345678901234567891", [-1, Decimal(12345678901234567891)], ""),
        ('{"b": [1]}', '{"b": [12345678901234567891]}', [{"b": [1]}, {"b": [12345678901234567891]}], ""),
        ("1", "1e30", [1.0, 1e30], ""),
        ("1", "-Infinity", [1.0, -math.inf], ""),
        ('"x"', "NaN", ["x", None], ""),
        ("null", '"2024-01-15"', [None, dt.date(2024, 1, 15)], ""),
        ('"2024-01-15"', '"2024-02-31"', ["2024-01-15", "2024-02-31"], "because '2024-02-31' is not a date"),
        ('"2024-01-15T10:00:00"', '"soon"', ["2024-01-15T10:00:00", "soon"], "because 'soon' is not a date"),
        ("1", '"n/a"', ["1", "n/a"], "because 'n/a' is not of the same JSON type"),
        ('"80331"', '"01/02/2024"', ["80331", "01/02/2024"], ""),
    ],
)
def test_every_json_value_has_a_say_in_the_type(in_blocks, is_array, rows, usual, last, values, note):
    objects = [f'{{"a": {value}}}' for value in [usual] * rows + [last]]
    table, notes = in_blocks(f"[{','.join(objects)}]" if is_array else lines(*objects), "jsonl", whole=True)
    assert [table["a"][0].as_py(), table["a"][-1].as_py()] == values
    assert note in notes if note else notes == ""


def test_json_takes_nan_and_the_types_and_dates_of_csv(read_text):
    text = '{"x": NaN, "d": "2024-01-15", "e": "01/02/2024", "zip": 501, "n": "7", "price": 1.10}\n'
    types = {"d": "date32", "zip": "string", "n": "int8", "price": "decimal128(4, 2)"}
    for content in (text, text.replace("NaN", "1"), f"[{text}]"):
        [row] = read_text(content, "t.json", types=types, date_format="%d/%m/%Y").to_pylist()
        assert math.isnan(row.pop("x")) == ("NaN" in content)
        assert list(row.values()) == [dt.date(2024, 1, 15), dt.date(2024, 2, 1), "501", 7, Decimal("1.10")]
    with pytest.raises(pa.ArrowInvalid, match="'e', '01/02/2024' may have the day or the month first"):
        read_text(text, "t.jsonl", types={"e": "date32"})


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1}\n' * 2000 + '{"a": }\n{"a": 1}\n', 'line 2001 starts an object that is not valid JSON.*{"a": }'),
        ('{"a": 1}\n' * 2000 + '{"a": 1\n' + '{"a": 1}\n' * 9, "line 2001 starts an object that is not valid JSON"),
        ('{"a": 1}\n{"a": ', "line 2 .* is cut short"),
        ('{"a": 1}\n[1]\n', "line 2 has no JSON object"),
        ("[1, 2]", "line 1 has no JSON object"),
        ("[\n" + '{"a": 1},\n' * 2000 + "{a: 1}]", "line 2002 starts an object that is not valid JSON"),
        ('[{"a": 1}', "the array is never closed"),
        ('[{"a": 1}]\n[{"a": 1}]', "line 2 follows the end of the array"),
        ('{"a": 1}\n{"a": [1]}\n', "'a', some values are nested and others are not.*string in `types`"),
    ],
    ids=lambda value: value[-20:],
)
def test_json_that_cannot_be_read_says_where(in_blocks, content, cause, whole):
    with pytest.raises(ValueError, match=cause):
        in_blocks(content, "jsonl", whole)


@pytest.mark.parametrize(
    ("last", "cause"),
    [('{"a": 1.5}', "'a' changes from int64 to double"), ('{"a": "x"}', "'a' changes"), ('{"b": 1}', "'b' is not in")],
)
def test_a_scan_of_json_stops_at_what_the_first_rows_did_not_show(in_blocks, last, cause):
    text = '{"a": 1}\n' * 2000 + last
    with pytest.raises(ValueError, match=f"{cause}.*name others in `types`"):
        in_blocks(text, "jsonl")
    assert len(in_blocks(text, "jsonl", types=pa.schema({"a": pa.string(), "b": pa.int8()}))[0]) == 2001
