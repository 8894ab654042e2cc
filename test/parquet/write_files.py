"""Writes Parquet files for the tests, and beside each an Arrow stream of what pyarrow reads from it.

python write_files.py SET FOLDER      writes one of SETS
python write_files.py public FOLDER SOURCE    writes only the streams, for the files in SOURCE that pyarrow reads
"""

import random
import sys
import uuid
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

rng = random.Random(1)
WORDS = ["", "a", "twelve bytes", "thirteen byte", "naïve café", "a long string " * 9, "prefix one", "prefix two"]


def integers(bits, signed=True):
    low = -(2 ** (bits - 1)) if signed else 0
    return lambda: rng.choice([low, low + 2**bits - 1, rng.randrange(low, low + 2**bits), rng.randrange(100)])


def decimals(precision):
    return lambda: Decimal(f"{rng.randrange(1 - 10**precision, 10**precision) >> rng.choice([0, 9, 200])}e-2")


def real():
    return rng.choice([0.0, -0.0, float("nan"), float("inf"), rng.random(), rng.random()])


def text():
    return rng.choice(WORDS) + rng.choice(["", str(rng.randrange(1000))])


def data():
    return rng.randbytes(rng.choice([0, 3, 12, 13, 40]))


FLAT = {
    pa.bool_(): lambda: rng.random() < 0.7,
    **{getattr(pa, f"int{bits}")(): integers(bits) for bits in (8, 16, 32, 64)},
    **{getattr(pa, f"uint{bits}")(): integers(bits, False) for bits in (8, 16, 32, 64)},
    **dict.fromkeys([pa.float16(), pa.float32(), pa.float64()], real),
    **dict.fromkeys([pa.string(), pa.large_string(), pa.string_view()], text),
    **dict.fromkeys([pa.binary(), pa.large_binary(), pa.binary_view()], data),
    pa.binary(5): lambda: rng.randbytes(5),
    pa.decimal32(7, 2): decimals(7),
    pa.decimal64(15, 2): decimals(15),
    **{pa.decimal128(precision, 2): decimals(precision) for precision in (4, 18, 20, 38)},
    pa.decimal256(70, 2): decimals(70),
    pa.date32(): integers(16),
    pa.time32("ms"): integers(16, False),
    pa.time64("ns"): integers(32, False),
    pa.timestamp("ms"): integers(32),
    pa.timestamp("ns", "Asia/Tokyo"): integers(64),
    pa.duration("s"): integers(64),
    pa.dictionary(pa.int8(), pa.string(), ordered=True): lambda: rng.choice(WORDS),
    pa.dictionary(pa.uint32(), pa.string()): text,
    pa.uuid(): lambda: uuid.UUID(int=rng.getrandbits(128)).bytes,
    pa.json_(): lambda: f"[{rng.randrange(9)}]",
    pa.null(): lambda: None,
}
REQUIRED = pa.field("r", pa.string(), nullable=False)
NESTED = [
    pa.list_(pa.int32()),
    pa.list_(pa.bool_()),
    pa.list_(pa.null()),
    pa.list_(REQUIRED),
    pa.large_list(pa.list_(pa.string())),
    pa.struct([("a", pa.int64()), REQUIRED, ("s", pa.struct([("l", pa.list_(pa.float64()))]))]),
    pa.list_(pa.struct([("a", pa.decimal128(20, 2)), REQUIRED])),
    pa.list_(pa.float32(), 2),
    pa.list_(pa.list_(pa.string(), 2)),
    pa.map_(pa.string(), pa.list_(pa.int16())),
]


def value(type, nulls):
    if rng.random() < nulls:
        return None
    if type in FLAT:
        return FLAT[type]()
    if pa.types.is_struct(type):
        return {field.name: value(field.type, nulls * field.nullable) for field in type}
    count = type.list_size if pa.types.is_fixed_size_list(type) else rng.choice([0, 1, 2, 9])
    if pa.types.is_map(type):
        return [(str(i), value(type.item_type, nulls)) for i in range(count)]
    return [value(type.value_type, nulls * type.value_field.nullable) for _ in range(count)]


def table(types, rows, nulls=0.2):
    fields = [pa.field(str(type), type, nulls > 0 or type == pa.null()) for type in types]
    columns = [pa.array([value(type, nulls) for _ in range(rows)], type) for type in types]
    # pyarrow 25 makes a dictionary's indices signed whatever was asked for.
    columns = [
        column if column.type == type else column.cast(type) for column, type in zip(columns, types, strict=True)
    ]
    return pa.table(columns, pa.schema(fields, {"made": "here"}))


def encoded(encoding, types, rows):
    return table(types, rows), {"use_dictionary": False, "column_encoding": encoding}


def layouts(rows):
    """Every type and encoding, in several pages of several row groups."""
    numbers = [pa.int32(), pa.int64(), pa.uint64(), pa.int8()]
    fixed = [pa.binary(5), pa.decimal128(20, 2)]
    strings = [pa.string(), pa.binary_view(), pa.list_(REQUIRED)]
    cases = {
        "dictionary": (table(FLAT, rows), {}),
        "plain": (table(FLAT, rows), {"use_dictionary": False, "store_decimal_as_integer": True}),
        "required": (table(FLAT, rows, 0), {"dictionary_pagesize_limit": 200}),
        "nested": (table(NESTED, rows), {}),
        "delta": encoded("DELTA_BINARY_PACKED", [*numbers, pa.list_(pa.int32())], rows),
        "delta-lengths": encoded("DELTA_LENGTH_BYTE_ARRAY", strings, rows),
        "delta-strings": encoded("DELTA_BYTE_ARRAY", strings + fixed, rows),
        "split": encoded("BYTE_STREAM_SPLIT", [*numbers, *fixed, pa.float16(), pa.float32(), pa.float64()], rows),
        "rle": encoded("RLE", [pa.bool_(), pa.list_(pa.bool_())], rows),
        "int96": (table([pa.timestamp("ns", "Asia/Tokyo")], rows), {"use_deprecated_int96_timestamps": True}),
    }
    pages = {"row_group_size": rows * 2 // 5, "max_rows_per_page": rows // 5 + 1, "write_batch_size": 50}
    for name, (content, options) in cases.items():
        for version in ("1.0", "2.0"):
            more = {"data_page_version": version, "compression": "none", "write_page_index": version == "2.0"}
            yield f"{name}-v{version[0]}", content, {**pages, **more, **options}
    for codec in ("snappy", "gzip", "brotli", "zstd", "lz4"):
        options = {"compression": codec, "data_page_version": "2.0" if codec in ("gzip", "zstd") else "1.0"}
        yield codec, table([pa.int64(), pa.string()], rows), {**pages, **options}
    # A GPU decompresses Snappy, while the host needs the levels that stand before the values.
    lists = table([pa.list_(pa.int32()), pa.list_(REQUIRED)], rows)
    for version in ("1.0", "2.0"):
        yield f"snappy-lists-v{version[0]}", lists, {"data_page_version": version, "use_dictionary": False}


def misleading_strings():
    """A GPU guesses where plain strings start, by their small sizes. These make its guesses wrong, or leave it none."""
    rows = range(1500)
    return pa.table(
        {
            "empty": [b""] * len(rows),
            "mostly_empty": [b"abc" if i % 37 == 0 else b"" for i in rows],
            "zeros": [bytes(i % 23) for i in rows],
            "sizes": [b"x" + (i % 9).to_bytes(4, "little") * (i % 7) for i in rows],
            "long": [b"y" * (9000 if i % 400 == 7 else 256 + i % 50) for i in rows],
        }
    )


def values():
    yield from layouts(700)
    yield "no-arrow-schema", table([*FLAT, *NESTED], 30), {"store_schema": False}
    yield "legacy-lists", table(NESTED, 30), {"use_compliant_nested_type": False}
    yield "all-null", table([*FLAT, *NESTED], 70, 1), {}
    yield "no-nulls", table([*FLAT, *NESTED], 70, 1e-9), {"write_page_checksum": True}
    yield "no-rows", table([*FLAT, *NESTED], 0), {}
    yield "misleading-strings", misleading_strings(), {"use_dictionary": False, "compression": "none"}
    yield "long", table([pa.int64(), pa.string(), pa.list_(pa.int32())], 70_000), {"row_group_size": 50_000}


def sorted_files():
    rows = range(4000)
    sorted_rows = pa.table(
        {
            "id": rows,
            "unsigned": pa.array([2**63 - 2000 + i for i in rows], pa.uint64()),
            "real": [float("nan") if i % 700 == 0 else None if 1000 <= i < 2000 else i - 3000.0 for i in rows],
            "price": pa.array([Decimal(i - 1500) / 100 for i in rows], pa.decimal128(20, 2)),
            "text": [("z" if i < 3000 else "é") + f"{i:04}" + "." * (i % 90) for i in rows],
            "wave": [i % 500 for i in rows],
            "city": [WORDS[i // 600] if i % 9 else None for i in rows],
            "items": [[i] * (i % 3) for i in rows],
            "pair": [{"a": i, "b": str(i)} for i in rows],
        }
    )
    pages = {"row_group_size": 1000, "data_page_size": 600, "write_batch_size": 20, "use_dictionary": ["city"]}
    yield "sorted", sorted_rows, {**pages, "write_page_index": True}
    yield "no-statistics", sorted_rows, {**pages, "write_statistics": False}
    many = sorted_rows.select(["id"]).append_column("wave", [[i % 100 for i in rows]])
    many = many.append_column("noise", [[i % 7 for i in rows]])
    yield "many-groups", many, {"row_group_size": 100, "max_rows_per_page": 20, "write_page_index": True}
    levels = pa.DictionaryArray.from_arrays([0, 1, 2], ["low", "medium", "high"], ordered=True)
    yield "levels", pa.table({"level": levels}), {"row_group_size": 1}


def faults():
    plain = {"compression": "none", "use_dictionary": False}
    yield "checksum", pa.table({"n": range(1000)}), {**plain, "write_page_checksum": True}
    dates = {"far": [datetime(9999, 12, 31), None, datetime(1500, 6, 1)], "near": [datetime(2024, 2, 29)] * 3}
    yield "int96", pa.table(dates), {"use_deprecated_int96_timestamps": True}
    repeated = pa.DictionaryArray.from_arrays(pa.repeat(0, 15_000), ["x" * 100_000])
    yield "repeated-text", pa.table({"text": repeated}), {"store_schema": False}
    long = pa.DictionaryArray.from_arrays([0, None, 1] * 10_800, ["x" * 200_000, "y"])
    yield "over-2-gib", pa.table({"text": long}), {"store_schema": False}
    yield "zeros", pa.table({"n": pa.repeat(0, 8_000_000)}), {"compression": "zstd", "use_dictionary": False}
    categories = [pa.array([f"{part} {i}" for i in range(100)], pa.dictionary(pa.int8(), pa.string())) for part in "ab"]
    yield "categories", pa.table({"c": pa.chunked_array(categories), "n": range(200)}), {"row_group_size": 100}
    yield "list-view", pa.table({"view": pa.array([[1, 2]], pa.list_view(pa.int8())), "n": [1]}), {}


def long_pages():
    """Pages that are longer and shorter than the stages of an upload."""
    numbers = pa.table({"n": range(700_000)})
    for stem, size in (("long", 5 << 20), ("short", 50_000)):
        pages = {"data_page_size": size, "max_rows_per_page": 1 << 20, "row_group_size": 600_000}
        yield stem, numbers, {**pages, "compression": "zstd", "use_dictionary": False}


def one_page():
    schema = pa.schema([pa.field("n", pa.int32(), nullable=False)])
    plain = {"compression": "none", "use_dictionary": False, "data_page_version": "1.0"}
    yield "one-page", pa.table([[7, 80_000, -9]], schema), plain


def coded():
    """Each row group has its own dictionary, in its own order."""
    cities = [rng.choice([None, "Ayr", "Cork", "Llanfairpwllgwyngyll", f"Town {i // 9000}"]) for i in range(27_000)]
    yield "coded", pa.table({"city": cities, "n": range(len(cities))}), {"row_group_size": 9000}


def long_columns():
    """Columns that a scan can leave undecoded, in dictionary pages, in plain pages, and in both kinds."""
    rows = 80_000
    kinds = {kind: make for kind, make in FLAT.items() if kind != pa.bool_()}
    pools = [pa.array([make() for _ in range(3000)], kind) for kind, make in kinds.items() if "view" not in str(kind)]
    picks = pa.array([rng.randrange(3000) if row % 9000 > 500 else 7 for row in range(rows)])
    columns = {f"c{n}": pool.take(picks) for n, pool in enumerate(pools) if not pa.types.is_dictionary(pool.type)}
    columns["few"] = pa.array([WORDS[row * row % 8] for row in range(rows)])
    columns["gaps"] = pa.array([None if row % 5 == 0 else row for row in range(rows)])
    table = pa.table({"row": range(rows), "draw": picks, **columns})
    pages = {"row_group_size": 30_000, "data_page_size": 20_000, "store_decimal_as_integer": True}
    yield "dictionary", table, pages
    yield "plain", table, {**pages, "use_dictionary": False}
    yield "mixed", table, {**pages, "dictionary_pagesize_limit": 4000}
    sevens = pa.table({"row": range(rows), "code": [row % 7 for row in range(rows)]})
    yield "sevens", sevens, {"compression": "none", "use_dictionary": ["code"]}


SETS = {
    "coded": coded,
    "long-columns": long_columns,
    "long-pages": long_pages,
    "one-page": one_page,
    "values": values,
    "small": lambda: layouts(60),
    "sorted": sorted_files,
    "faults": faults,
}


def read_row_group(file, number, content):
    """Before version 26, pyarrow cannot read a fixed-size list with a null. Those come from the `content` written."""
    schema = file.schema_arrow
    if content is None or int(pa.__version__.split(".")[0]) >= 26:
        return file.read_row_group(number)
    read = file.read_row_group(number, [name for name in schema.names if "fixed_size_list" not in name])
    start = sum(file.metadata.row_group(i).num_rows for i in range(number))
    written = content.slice(start, read.num_rows)
    return pa.table([(read if name in read.column_names else written)[name] for name in schema.names], schema)


def write_expected(path, target, content=None):
    with pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        groups = [read_row_group(file, i, content) for i in range(file.num_row_groups)]
    with pa.ipc.new_stream(target, schema) as stream:
        for group in groups:
            stream.write_table(group)


def main(name, folder, source=None):
    if source:
        for path in Path(source).rglob("*.parquet"):
            try:
                write_expected(path, f"{folder}/{path.stem}.arrows")
            except (pa.ArrowException, OSError):
                continue
        return
    for stem, content, options in SETS[name]():
        pq.write_table(content, f"{folder}/{stem}.parquet", **options)
        if name == "values":
            write_expected(f"{folder}/{stem}.parquet", f"{folder}/{stem}.arrows", content)


if __name__ == "__main__":
    main(*sys.argv[1:])
