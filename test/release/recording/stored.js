// Makes the files that a user could have stored with a release, and says what a value holds in plain JSON.

import { join } from "node:path";
import { inspect } from "node:util";

/** By file name, the options that it is written with. */
const BINARY_FILES = {
  "plain.arrow": {},
  "lz4.arrow": { compression: "lz4" },
  "zstd.arrow": { compression: "zstd" },
  "plain.arrows": {},
  "zstd.arrows": { compression: "zstd" },
  "zstd.parquet": {},
  "snappy.parquet": { compression: "snappy" },
  "gzip.parquet": { compression: "gzip" },
  "lz4.parquet": { compression: "lz4" },
  "plain.parquet": { compression: "none" },
};
const TEXT_FILES = {
  "plain.csv": {},
  "semicolons.csv": { separator: ";" },
  "plain.tsv": {},
  "packed.csv.gz": {},
  "packed.csv.zst": {},
  "packed.csv.bz2": {},
  "plain.jsonl": {},
  "packed.jsonl.gz": {},
};

const show = (value) =>
  inspect(value, { depth: null, breakLength: Number.POSITIVE_INFINITY, compact: true, maxArrayLength: null });

/** A table becomes a line for each column, with its name, type and values. */
export function describeValue(bh, value) {
  if (value instanceof bh.Column) return `${bh.typeName(value.type)} ${show(value.toArray())}`;
  if (value instanceof bh.Table)
    return value.columnNames.map((name) => `${name}: ${describeValue(bh, value.column(name))}`);
  return value instanceof bh.Stream ? `a stream of ${value.columnNames.join(", ")}` : show(value);
}

function textColumns(bh) {
  return {
    id: bh.array([1n, null, -(2n ** 63n)], "int64"),
    price: bh.array([0.1, -2.5e-7, null], "float64"),
    name: bh.array(['Zoë, "Z"; x\ny', null, "日本"], "string"),
    paid: bh.array([true, null, false], "bool"),
    day: bh.array([new Date("2024-02-29"), null, new Date("1969-12-31")], "date32"),
    at: bh.array([new Date("2024-03-10T07:30:00.123Z"), new Date(0), null], "timestamp[ms, tz=UTC]"),
  };
}

function binaryColumns(bh) {
  return {
    ...textColumns(bh),
    small: bh.array([-128, 127, null], "int8"),
    large: bh.array([2n ** 64n - 1n, 0n, null], "uint64"),
    single: bh.array([Number.NaN, -0, null], "float32"),
    amount: bh.array(["19.99", null, "-0.01"], "decimal128(10, 2)"),
    bytes: bh.array([Uint8Array.of(0, 255), null, Uint8Array.of()], "binary"),
    local: bh.array([new Date("2024-11-03T05:30:00Z"), null, new Date(0)], "timestamp[us, tz=America/New_York]"),
    category: bh.array(["b", null, "a"]).dictionaryEncode(),
    tags: bh.array([["a", null], [], null], "list<string>"),
    point: bh.array([{ x: 1, y: "p" }, null, { x: null, y: "" }], "struct<x: int32, y: string>"),
  };
}

/** Writes a file in each format and compression, and gives by name what the same release reads from it. */
export async function writeFiles(bh, folder) {
  const contents = {};
  for (const [columns, files] of [
    [binaryColumns(bh), BINARY_FILES],
    [textColumns(bh), TEXT_FILES],
  ]) {
    for (const [name, options] of Object.entries(files)) {
      await bh.table(columns).write(join(folder, name), options);
      contents[name] = describeValue(bh, await bh.read(join(folder, name)));
    }
  }
  return contents;
}

/** Made-up flights for the manual's examples, with enough rows for the plots to aggregate. */
export function flights(bh) {
  const rows = Array.from({ length: 1200 }, (_, row) => ({
    date: new Date(Date.UTC(2001, 0, 1, row)),
    delay: ((row * 37) % 131) - 30,
    distance: 100 + ((row * 53) % 47) * 50,
    origin: ["SFO", "JFK", "ORD", "SEA", "ATL"][row % 5],
  }));
  return bh.table(rows);
}
