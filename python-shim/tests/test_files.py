import datetime as dt
import gzip
import json
import os
from decimal import Decimal

import broadhead as bh
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TABLE = pa.table(
    {
        "id": [1, None, 3],
        "Name": ['Zoë, "Z"', "two\nlines", None],
        "name": ["", "NA", "=1+1"],
        "price": [0.1, -2.5e300, None],
        "ok": [True, None, False],
    }
)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"t.{kind}", {}) for kind in ("arrow", "arrows", "parquet", "csv", "tsv", "csv.gz", "jsonl", "ndjson.zst")),
        *((name, {"compression": codec}) for name in ("t.feather", "t.arrows") for codec in ("lz4", "zstd")),
        ("t [1].parquet", {"compression": "snappy"}),
    ],
)
def test_a_table_comes_back_from_each_format(tmp_path, name, options):
    path = tmp_path / name
    bh.table(TABLE).write(path, **options)
    assert bh.read(path).to_arrow().equals(TABLE)
    assert bh.scan(path).collect().to_arrow().equals(TABLE)
    assert bh.read(path, columns=["ok", "id"]).to_arrow().equals(TABLE.select(["ok", "id"]))
    with pytest.raises(pa.ArrowKeyError, match=r"no column 'nope'. Its columns are 'id'"):
        bh.read(path, columns=["nope"])
    bh.table(TABLE).slice(0, 0).write(path, **options)
    assert bh.read(path).num_rows == 0
    assert os.listdir(tmp_path) == [name]


def test_other_programs_read_what_is_written(tmp_path):
    frame = pl.DataFrame({"s": ["a", None], "k": pl.Series(["x", "y"], dtype=pl.Categorical), "f": [1.5, float("nan")]})
    for name in ("t.parquet", "t.arrow", "t.csv", "t.jsonl"):
        bh.table(frame).write(tmp_path / name)
    assert pl.read_parquet(tmp_path / "t.parquet").equals(frame)
    assert pl.read_ipc(tmp_path / "t.arrow").equals(frame)
    assert (tmp_path / "t.csv").read_text() == '"s","k","f"\n"a","x",1.5\n,"y",nan\n'
    rows = list(map(json.loads, (tmp_path / "t.jsonl").read_text().splitlines()))
    assert rows == [{"s": "a", "k": "x", "f": 1.5}, {"s": None, "k": "y", "f": None}]


@pytest.mark.parametrize("how", [bh.read, bh.scan])
def test_categories_inside_nested_columns_are_read_from_several_row_groups(tmp_path, how):
    category = pa.dictionary(pa.int32(), pa.string())
    table = pa.table(
        {
            "list": pa.array([["a"], ["b", "a"], None, ["c"]], pa.list_(category)),
            "struct": pa.array([{"k": "a"}, None, {"k": "b"}, {"k": None}], pa.struct({"k": category})),
        }
    )
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=2)
    assert pa.table(how(tmp_path / "t.parquet")).to_pylist() == table.to_pylist()


def test_a_null_fixed_size_list_is_read_whatever_the_version_of_pyarrow(tmp_path):
    frame = pl.DataFrame({"x": pl.Series([[1, 2], None, [3, 4]], dtype=pl.Array(pl.Int32, 2))})
    frame.write_parquet(tmp_path / "t.parquet")
    assert bh.read(tmp_path / "t.parquet").to_pylist() == frame.to_dicts()


def test_polars_reads_an_arrow_file_whose_dictionary_grew(tmp_path):
    batches = [pa.table({"k": pa.array([f"v{i}", None, "v0"]).dictionary_encode()}) for i in range(3)]
    for compression in ("none", "zstd"):
        bh.stream(batches).write(tmp_path / "t.arrow", compression=compression)
        assert pl.read_ipc(tmp_path / "t.arrow").to_dicts() == pa.concat_tables(batches).to_pylist()
    assert os.listdir(tmp_path) == ["t.arrow"]


@pytest.mark.parametrize(
    ("value", "type"),
    [
        (lambda text: {"s": text}, pl.Struct({"s": pl.String})),
        (lambda text: [{"b": text.encode()}], pl.List(pl.Struct({"b": pl.Binary}))),
        (lambda text: [text, None], pl.Array(pl.Categorical, 2)),
        (lambda text: [[text]], pl.List(pl.Array(pl.String, 1))),
    ],
)
def test_polars_nested_text_is_written_to_parquet(tmp_path, value, type):
    frame = pl.DataFrame({"x": pl.Series([value(f"a text that is long {i % 7}") for i in range(1025)], dtype=type)})
    bh.table(frame).write(tmp_path / "t.parquet")
    assert pl.read_parquet(tmp_path / "t.parquet").to_dicts() == frame.to_dicts()


def test_a_stream_that_is_cut_during_a_scan_is_refused(tmp_path):
    path = tmp_path / "t.arrows"
    batch = pa.record_batch({"x": pa.array(range(1000))})
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_stream(file, batch.schema) as writer:
        ends = [writer.write_batch(batch) or file.tell() for _ in range(40)]
    batches = iter(bh.scan(path))
    next(batches)
    os.truncate(path, ends[35])
    with pytest.raises(pa.ArrowInvalid, match=r"t.arrows .* was cut from [\d,]+ to [\d,]+ bytes while"):
        list(batches)


def test_batches_with_dictionaries_of_their_own_go_into_one_arrow_file(tmp_path):
    def batches(count):
        type = pa.dictionary(pa.int8(), pa.string())
        return [pa.table({"k": pa.array([f"v{i}", None, "v0"], type)}) for i in range(count)]

    for source, count in [(bh.stream(batches(3)), 3), (bh.table(pa.concat_tables(batches(200))), 200)]:
        source.write(tmp_path / "t.arrow")
        assert bh.read(tmp_path / "t.arrow").to_pylist() == pa.concat_tables(batches(count)).to_pylist()
    with pytest.raises(pa.ArrowCapacityError, match="more values than its indices reach"):
        bh.stream(batches(200)).write(tmp_path / "t.arrow")


@pytest.mark.parametrize("name", ["t.arrow", "t.arrows"])
def test_an_uncompressed_file_is_mapped_and_outlives_being_replaced(tmp_path, name):
    path = tmp_path / name
    bh.table({"x": pa.array(range(100_000))}).write(path)
    before, allocated = bh.stats(), pa.total_allocated_bytes()
    table = bh.read(path)
    assert table["x"].zero_copy
    assert bh.stats()["bytes_copied"] == before["bytes_copied"]
    assert bh.stats()["live_bytes"] <= before["live_bytes"]
    assert pa.total_allocated_bytes() < allocated + 100_000
    table.slice(0, 1).write(path)
    assert table["x"].sum().as_py() == sum(range(100_000))
    copy = bh.read(path, map=False)
    path.write_bytes(b"")
    assert copy.to_pylist() == [{"x": 0}]


@pytest.mark.parametrize("name", ["t.arrow", "t.arrows", "t.parquet", "t.csv.gz"])
def test_a_truncated_file_is_refused_wherever_it_is_cut(tmp_path, name):
    path = tmp_path / name
    bh.table(pa.concat_tables([TABLE, TABLE])).write(path)
    whole = path.read_bytes()
    # Among the multiples of 8 are the cuts between the batches of a stream.
    for size in [*range(0, len(whole), 8 if name == "t.arrows" else 64), len(whole) - 1]:
        path.write_bytes(whole[:size])
        with pytest.raises((pa.ArrowInvalid, OSError), match=f"Cannot read .*{name} as .*([Tt]runcated|no rows)"):
            bh.read(path)


@pytest.mark.parametrize(
    ("column", "good", "bad", "message"),
    [
        (
            pa.array(["ab", "cde", "f"]),
            b"\2\0\0\0\5\0\0\0",
            b"\2\0\0\0\1\0\0\0",
            "row 1 has offsets that run backwards",
        ),
        (pa.array(["ab", "cde", "f"]), b"\5\0\0\0\6\0\0\0", b"\5\0\0\0\xff\0\0\0", "ffset"),
        (pa.DictionaryArray.from_arrays(pa.array([101, 77], pa.int8()), pa.nulls(102)), b"eM", b"fM", "index 102"),
        (pa.array(["a view that is long"], pa.string_view()), b"a vi\0\0\0\0\0", b"a vi\7\0\0\0\0", "has a view of"),
    ],
)
def test_a_damaged_file_is_refused_before_a_kernel_or_a_writer_reads_it(tmp_path, column, good, bad, message):
    path = tmp_path / "t.arrow"
    bh.table({"x": column}).write(path)
    assert path.read_bytes().count(good) == 1
    path.write_bytes(path.read_bytes().replace(good, bad))
    for use in (lambda table: table.take([0]), lambda table: table.write(tmp_path / "t.parquet")):
        with pytest.raises(pa.ArrowInvalid, match=message):
            use(bh.read(path))


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    def batches():
        yield TABLE
        raise RuntimeError("the source broke")

    path = tmp_path / "t.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="the source broke"):
        bh.stream(batches()).write(path)
    with pytest.raises(pa.ArrowTypeError, match="CSV cannot hold the column 'x'"):
        bh.table({"x": [[1]]}).write(path)
    with pytest.raises(pa.ArrowInvalid, match="NaN or an infinity"):
        bh.table({"x": [[float("inf")]]}).write(path, format="jsonl")
    assert (os.listdir(tmp_path), path.read_text()) == (["t.csv"], "old")


def test_a_write_keeps_the_files_mode_and_its_links(tmp_path):
    (tmp_path / "t.parquet").touch(0o640)
    (tmp_path / "link.parquet").symlink_to("t.parquet")
    bh.table(TABLE).write(tmp_path / "link.parquet")
    assert pq.read_table(tmp_path / "t.parquet").equals(TABLE)
    assert (tmp_path / "t.parquet").stat().st_mode & 0o777 == 0o640


def test_formulas_are_neutralised_on_request(tmp_path):
    cells = pa.array(["=A1", " +1", "-x", "@a", "\tb", "a=b"]).dictionary_encode()
    bh.table({"=name": cells, "n": [-1] * 6}).write(tmp_path / "t.csv", escape_formulas=True)
    assert bh.read(tmp_path / "t.csv").to_arrow().to_pydict() == {
        "'=name": ["'=A1", "' +1", "'-x", "'@a", "'\tb", "a=b"],
        "n": [-1] * 6,
    }


def test_nulls_of_a_single_column_are_not_lost_as_blank_lines(tmp_path):
    bh.table({"x": [1, None, 3, None]}).write(tmp_path / "t.csv")
    assert bh.read(tmp_path / "t.csv")["x"].to_pylist() == [1, None, 3, None]


CLEAN = "city,zip,price,day\nMünchen,00501,1234.5,2024-01-15\nNA,10001,-0.25,2024-02-03\n"
ROWS = [
    {"city": "München", "zip": "00501", "price": 1234.5, "day": dt.date(2024, 1, 15)},
    {"city": "NA", "zip": "10001", "price": -0.25, "day": dt.date(2024, 2, 3)},
]
SEMICOLONS = CLEAN.replace(",", ";")


def dated(first, second):
    return CLEAN.replace("2024-01-15", first).replace("2024-02-03", second)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        *((CLEAN.replace(",", separator), {}) for separator in (",", ";", "\t", "|", ", ")),
        *((CLEAN.replace("\n", end), {}) for end in ("\r\n", "\r", "\n\n", "\n \n", ",\n")),
        (CLEAN.rstrip(), {}),
        ("\ufeff" + CLEAN, {}),
        ("\n\n" + CLEAN, {}),
        ("Prices of 2024\n\n" + CLEAN, {}),
        ("Prices,,,\n,,,\n" + CLEAN, {}),
        (CLEAN + ",,,\n,,,\r\n", {}),
        (CLEAN.replace("\nNA", "\n,,,\n,\nNA"), {}),
        (CLEAN.replace("city", '"city"') + ",,,\n", {"keep_empty_rows": False}),
        (CLEAN.replace("1234.5", '"$1,234.50"').replace("-0.25", "-$0.25"), {}),
        (CLEAN.replace("1234.5", "£ 1234.5").replace("-0.25", "(£0.25)"), {"types": {"price": "float64"}}),
        (CLEAN.replace("-0.25", "(0.25)"), {}),
        (SEMICOLONS.replace("1234.5", "1.234,50\u00a0€").replace("-0.25", "-0,25 €"), {}),
        ("sep=;\n" + SEMICOLONS, {}),
        ("Prices\nin, euros\n" + CLEAN, {"skip_rows": 2}),
        (CLEAN.replace(",", "~"), {"separator": "~"}),
        (SEMICOLONS.replace(".", ","), {}),
        (SEMICOLONS.replace(".", ",").replace("1234", "1.234"), {}),
        (CLEAN.replace("1234.5", '"1,234.5"'), {}),
        (CLEAN.replace("1234.5", '"1234,5"').replace("-0.25", '"-0,25"'), {"decimal_comma": True}),
        (CLEAN.encode("windows-1252"), {"encoding": "windows-1252"}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        (dated("15/01/2024", "03/02/2024"), {}),
        (dated("1/15/24", "2/3/24"), {}),
        (dated("15.01.2024", "3.2.2024"), {}),
        (dated("2024/01/15", "2024/02/03"), {}),
        (dated("15 Jan 2024", "3 February 2024"), {}),
        (dated('"Jan 15, 2024"', '"Feb 3, 2024"'), {}),
        (dated("2024_015", "2024_034"), {"date_format": "%Y_%j"}),
        (dated("20240115", "20240203"), {"date_format": "%Y%m%d", "types": {"day": "date32"}}),
    ],
)
def test_a_csv_as_people_save_it_reads_as_the_clean_one(read_text, content, options):
    assert read_text(content, **options).to_pylist() == ROWS
    assert read_text(content, how=bh.scan, **options).to_pylist() == ROWS


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "no header and no rows"),
        (CLEAN.encode("windows-1252"), {}, "not utf-8 text. Name its `encoding`"),
        (("a\n" + "b\n" * 100_000 + "é\n").encode("latin1"), {}, "not utf-8 text"),
        (CLEAN.encode("utf-16-le"), {}, "Name its `encoding`"),
        (CLEAN, {"encoding": "klingon"}, "no encoding 'klingon'"),
        (CLEAN + "Oslo,1\n", {}, "Expected 4 columns, got 2: Oslo,1"),
        (SEMICOLONS + "a;b;c;d;e\n", {}, "Expected 4 columns, got 5"),
        ('a,b\n1,"x\n2,y\n', {}, "quote in line 2 is never closed"),
        ("Prices\n" + CLEAN, {}, "set `skipRows` to 1"),
        (dated("01/02/2024", "03/04/2024"), {}, "'day', '01/02/2024' may have the day or the month first"),
        ('n\n"1,234"\n', {}, "'1,234', whose meaning depends on the decimal mark"),
        ("a;b\n1.234;x\n", {}, "depends on the decimal mark"),
        ("a;b\n1.5;2,5\n", {}, "'2,5' does not have the decimal mark"),
        (CLEAN, {"types": {"city": "int32"}}, "'city', 'München' is not a number"),
        (dated("31/02/2024", "13/02/2024"), {"types": {"day": "date32"}}, "31/02/2024"),
        (CLEAN, {"skipRow": 1}, 'Did you mean "skipRows"'),
        (CLEAN, {"separator": ";;"}, "separator must be one ASCII character"),
        (CLEAN, {"map": False}, 'CSV has no option "map"'),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str | bytes) else "",
)
def test_a_csv_that_cannot_be_read_says_why(read_text, content, options, cause):
    with pytest.raises(pa.ArrowInvalid, match=cause):
        read_text(content, **options)


def test_csv_values_lose_nothing(read_text):
    table = read_text(
        "big,huge,gaps,at,a,a\n"
        "18446744073709551615,123456789012345678901234567890,NA,31/12/2024 1:05 PM,0x1F,\n"
        "1,1,2,1/1/2024 9:00 AM,0x20,\n"
    )
    assert [column[0].as_py() for column in table.columns] == [
        *(2**64 - 1, Decimal("123456789012345678901234567890"), None, dt.datetime(2024, 12, 31, 13, 5), "0x1F", None)
    ]
    assert table["gaps"].type == pa.int64()
    assert read_text("zip\n" + "90210\n" * 30_000 + "00501\n")["zip"][-1].as_py() == "00501"
    assert read_text("year\n2024\n1999\n")["year"].to_pylist() == [2024, 1999]
    late = read_text("x\n" + "1\n" * 100_000 + "1.5\n")
    assert (late["x"].type, late["x"][-1].as_py()) == (pa.float64(), 1.5)


def test_only_a_spreadsheets_empty_rows_are_skipped(read_text, tmp_path):
    long = "a,b\n" + "1,2\n" * 50_000 + ",3\n,\n"
    for how in (bh.read, bh.scan):
        assert read_text(long, how=how, columns=["a"])["a"].to_pylist() == [1] * 50_000 + [None]
    assert len(read_text(long, keep_empty_rows=True)) == 50_002
    nulls = pa.table({"a": [1, None], "b": ["x", None]})
    for header in (True, False):
        bh.table(nulls).write(tmp_path / "nulls.csv", header=header)
        assert bh.read(tmp_path / "nulls.csv", header=header).num_rows == 2


def test_what_only_resembles_an_amount_stays_text(read_text):
    columns = {"mixed": ["$5", "€6"], "notes": ["(1)", "(2)"], "stars": ["$", "$$"], "share": ["12%", "5%"]}
    text = "\n".join(map(",".join, [columns, *zip(*columns.values(), strict=True)]))
    assert read_text(text).to_pydict() == columns


def test_csv_options_name_the_types_and_the_header(read_text):
    types = {"city": "dictionary<string>", "zip": pa.int32(), "price": "decimal128(6, 2)", "day": "timestamp[ms]"}
    assert read_text(CLEAN, types=types).to_pylist()[0] == {
        **{"city": "München", "zip": 501, "price": Decimal("1234.50"), "day": dt.datetime(2024, 1, 15)}
    }
    assert read_text("1,13:05:00\n", header=False, types={"column_2": "time32[s]"}).to_pylist() == [
        {"column_1": 1, "column_2": dt.time(13, 5)}
    ]
    assert read_text("a, b\n1, x\n2, \n")["b"].to_pylist() == ["x", None]
    assert read_text("a;b").column_names == ["a", "b"]


def test_a_long_csv_with_a_bom_in_another_encoding_is_compressed(read_text):
    text = "Title\r\n\r\nä;b\r\n" + "ö;1,5\r\n" * 50_000
    for encoding, named in [("utf-8-sig", "utf-8"), ("utf-16", "utf-16")]:
        table = read_text(gzip.compress(text.encode(encoding)), "t.CSV.gz", encoding=named)
        assert (len(table), table.slice(49_999).to_pylist()) == (50_000, [{"ä": "ö", "b": 1.5}])


def test_json_lines(read_text):
    text = '\ufeff{"a": 1, "b": {"c": [true]}}\r\n\r\n{"a": 2}'
    assert read_text(text, "t.jsonl").to_pylist() == [{"a": 1, "b": {"c": [True]}}, {"a": 2, "b": None}]
    assert read_text(text, "t.jsonl", types={"a": "int8"})["a"].type == pa.int8()
