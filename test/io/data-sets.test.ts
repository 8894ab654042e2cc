// Folders, globs and lists, read and scanned.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as bh from "broadhead";
import { col } from "broadhead";
import { afterAll, test } from "vitest";
import { typeName } from "#src/arrow/type.js";

const root = mkdtempSync(join(tmpdir(), "broadhead-[sets]-"));
afterAll(() => rmSync(root, { recursive: true }));

/** Each file is text, or the columns of a table. */
async function folderOf(name, files) {
  for (const [file, content] of Object.entries(files)) {
    const path = join(root, name, file);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "string") writeFileSync(path, content);
    else await bh.table(content).write(path);
  }
  return join(root, name);
}

const scanned = async (paths, options) => (await bh.scan(paths, options)).collect();
const typesOf = (table) => table.schema.map(({ name, type }) => `${name}: ${typeName(type)}`);

for (const extension of ["parquet", "arrow", "arrows", "csv", "jsonl"]) {
  test(`a folder, a glob and a list of .${extension} files are one table`, async () => {
    const [a, b] = ["city=a%2Fb/0", "city=__HIVE_DEFAULT_PARTITION__/0"].map((stem) => `${stem}.${extension}`);
    const folder = await folderOf(extension, { [a]: { x: [1n, 2n] }, [b]: { x: [3n] }, _SUCCESS: "" });
    const rows = [
      { x: 3n, city: null },
      { x: 1n, city: "a/b" },
      { x: 2n, city: "a/b" },
    ];
    for (const open of [bh.read, scanned]) {
      for (const paths of [folder, join(folder, `*/*.${extension}`), [join(folder, b), join(folder, a)]])
        assert.deepEqual((await open(paths)).toArray(), rows);
      const cities = await open(folder, { columns: ["city"] });
      assert.deepEqual(cities.toArray(), [{ city: null }, { city: "a/b" }, { city: "a/b" }]);
    }
  });
}

test("schemas are unified by name", async () => {
  const folder = await folderOf("evolved", {
    "0.parquet": { id: bh.array([1], "int32"), kind: bh.array(["a"]).dictionaryEncode(), old: [true] },
    "1.parquet": { tags: [["t"]], kind: ["b"], id: [2n ** 40n] },
  });
  for (const open of [bh.read, scanned]) {
    assert.deepEqual((await open(folder)).toArray(), [
      { id: 1n, kind: "a", old: true, tags: null },
      { id: 2n ** 40n, kind: "b", old: null, tags: ["t"] },
    ]);
    assert.deepEqual((await open(folder, { columns: ["tags"] })).toArray(), [{ tags: null }, { tags: ["t"] }]);
    await assert.rejects(open(folder, { columns: ["tag"] }), /none of its files has a column "tag"/);
  }
});

test("a column that is text in one CSV file keeps its spelling in all", async () => {
  const files = { "0.csv": "zip,n,e\n1.10,1,\n", "1.csv": "zip,n,e\n00501,2.5,7\n", "2.csv": "zip,n,e\n", "3.csv": "" };
  for (const open of [bh.read, scanned]) {
    assert.deepEqual((await open(await folderOf("zips", files))).toArray(), [
      { zip: "1.10", n: 1, e: null },
      { zip: "00501", n: 2.5, e: 7n },
    ]);
  }
});

test("files that do not go together are named, with the column", async () => {
  const clash = await folderOf("clash", { "0.parquet": { x: [1n] }, "1.parquet": { x: ["a"] } });
  const lossy = await folderOf("lossy", { "0.parquet": { x: [2n ** 60n + 1n] }, "1.parquet": { x: [0.5] } });
  const twice = await folderOf("twice", { "t.csv": { x: [1n] }, "t.parquet": { x: [1n] } });
  for (const open of [bh.read, scanned]) {
    await assert.rejects(open(clash), /1.parquet.* "x" is string, but that is int64 in .*0.parquet/);
    await assert.rejects(open(lossy), /0.parquet: its column "x" does not fit/);
    await assert.rejects(open(twice), /t.csv is CSV, but .*t.parquet is Parquet. Pick the files with a glob/);
    await assert.rejects(open([clash, join(root, "none.csv")]), /none.csv: there is no such file/);
  }
});

test("a partitioned scan takes the first file's columns, unless it is told to look at all", async () => {
  const folder = await folderOf("grown", {
    "k=1/0.parquet": { x: bh.array([1], "int32"), y: [1n] },
    "k=2/0.parquet": { x: [2n], y: bh.array([2], "int8"), z: ["new"] },
  });
  const stream = await bh.scan(folder);
  assert.deepEqual((await stream.select("y").collect()).toArray(), [{ y: 1n }, { y: 2n }]);
  await assert.rejects(stream.select("x").collect(), /k=2\/0.parquet: its column "x" is int64.*unifySchemas/);
  const all = await scanned(folder, { unifySchemas: true, types: { k: "string" } });
  assert.deepEqual(typesOf(all), ["x: int64", "y: int64", "z: string", "k: string"]);
  const wider = await folderOf("wider", { "k=1/0.parquet": { x: [1n] }, "k=2/0.parquet": { x: [2n], z: ["new"] } });
  await assert.rejects(scanned(wider), /k=2\/0.parquet: its column "z" is not in the first file/);
});

test("a filter on partitions opens only their files", async () => {
  const day = (n) => new Date(Date.UTC(2024, 0, n));
  // Opening any file but these would fail. The second also stores its key, as Polars' files do.
  const damaged = Array.from({ length: 28 }, (_, i) => [
    `day=${day(i + 1)
      .toJSON()
      .slice(0, 10)}/n=${i}/0.parquet`,
    "?",
  ]);
  const folder = await folderOf("days", {
    ...Object.fromEntries(damaged),
    "day=2024-01-01/n=0/0.parquet": { x: [1n], n: bh.array([0], "int16") },
    "day=2024-01-20/n=19/0.parquet": { x: [20n, 21n], n: bh.array([19, 19], "int16") },
  });
  const descriptors = () => readdirSync("/dev/fd").length;
  const before = descriptors();
  const days = await bh.scan(folder);
  assert.ok(descriptors() <= before);
  const values = async (query) => (await query.select("x").collect()).column("x").toArray();
  const { bytesRead } = bh.stats();
  assert.deepEqual(await values(days.filter(col("day").equal(day(20)))), [20n, 21n]);
  const read = bh.stats().bytesRead - bytesRead;
  assert.ok(read > 0 && read < 2 * statSync(join(folder, "day=2024-01-20/n=19/0.parquet")).size);
  assert.deepEqual(await values(days.filter(col("day").day().equal(20).orKleene(col("n").less(1)))), [1n, 20n, 21n]);
  assert.deepEqual(await values(days.filter(col("n").greater(100))), []);
  const keys = await bh.scan(folder, { columns: ["x", "day"] });
  assert.deepEqual(await values(keys.filter(col("day").isIn([day(20)]))), [20n, 21n]);
  await assert.rejects(values(days), /2024-01-02/);
});

test("the bytes of text files are counted, and progress covers all the files", async () => {
  const folder = await folderOf("counted", { "0.csv": "x\n1\n", "1.csv": "x\n2\n3\n" });
  const [{ bytesRead }, reports] = [bh.stats(), []];
  await bh.read(folder, { progress: (report) => reports.push(report) });
  assert.equal(bh.stats().bytesRead - bytesRead, 10);
  assert.deepEqual(reports.at(-1), { rows: 3, bytes: 10, totalBytes: 10 });
});

test("write partitions a table, and a failure leaves nothing", async () => {
  const table = bh.table({ x: [1n, 2n, 3n], city: ["a/b", "c", "a/b"] });
  const folder = await folderOf("written", { _SUCCESS: "" });
  for (const [name, part] of [
    ["set", "part-00000.parquet"],
    ["set.csv.gz", "part-00000.csv.gz"],
  ]) {
    await table.write(join(folder, name), { partitionBy: "city" });
    assert.deepEqual(readdirSync(join(folder, name, "city=c")), [part]);
    assert.deepEqual((await bh.read(join(folder, name))).sort("x").toArray(), table.toArray());
  }
  await assert.rejects(table.write(join(folder, "set"), { partitionBy: ["city"] }), /is not an empty folder/);
  const failing = await bh.stream(
    (function* () {
      yield table;
      throw new Error("The source broke.");
    })(),
  );
  await assert.rejects(failing.write(join(folder, "broken"), { partitionBy: ["city"] }), /The source broke/);
  assert.deepEqual(readdirSync(folder).sort(), ["_SUCCESS", "set", "set.csv.gz"]);
});

/** More files than one run takes. File 5 has no rows, 30 has another type, and 31 another order of columns. */
const MANY = Array.from({ length: 70 }, (_, i) => {
  const count = i === 5 ? 0 : 1 + ((i * 7) % 4);
  const x = bh.array(
    Array.from({ length: count }, (_, row) => 10 * i + row),
    i === 30 ? "int32" : "int64",
  );
  const text = bh.array(
    Array.from({ length: count }, (_, row) => (row === 1 ? null : `t${(i + row) % 3}`)),
    "string",
  );
  const keys = { n: BigInt(i >> 1), town: i % 2 ? "Ayr" : "Cork" };
  const name = `n=${String(i >> 1).padStart(2, "0")}/town=${keys.town}/0.parquet`;
  return { name, columns: i === 31 ? { text, x } : { x, text }, keys };
}).sort((a, b) => (a.name < b.name ? -1 : 1));

test("files that are read together keep their order, their keys and their own types' values", async () => {
  const folder = await folderOf("many", Object.fromEntries(MANY.map(({ name, columns }) => [name, columns])));
  const rows = MANY.flatMap(({ columns: { x, text }, keys }) =>
    x.toArray().map((value, row) => ({ x: BigInt(value), text: text.toArray()[row], ...keys })),
  );
  const options = { types: { n: "int64" } };
  assert.deepEqual((await bh.read(folder, options)).toArray(), rows);
  const stream = await bh.scan(folder, options);
  const { launches } = bh.stats();
  assert.deepEqual((await stream.collect()).toArray(), rows);
  assert.ok(bh.stats().launches - launches < 3 * MANY.length, "a file costs no launches of its own");
  // Some files are left out by their keys, and others by their statistics.
  const some = await stream.filter(col("town").eq("Ayr"), col("x").gt(200)).collect();
  assert.deepEqual(
    some.toArray(),
    rows.filter(({ town, x }) => town === "Ayr" && x > 200n),
  );
});

test("a text key of many rows is right for each of the files in a batch", async () => {
  const sizes = { a: 40_000, b: 1, c: 30_000 };
  const files = Object.entries(sizes).flatMap(([key, size]) =>
    [0, 1].map((part) => [`key=${key}/${part}.parquet`, { x: new Int32Array(size).fill(part) }]),
  );
  const stream = await bh.scan(await folderOf("long-keys", Object.fromEntries(files)));
  const totals = await stream
    .groupBy("key")
    .agg({ rows: bh.countAll(), x: col("x").sum() })
    .collect();
  const expected = Object.entries(sizes).map(([key, size]) => ({ key, rows: BigInt(2 * size), x: BigInt(size) }));
  assert.deepEqual(totals.toArray(), expected);
});

test("among files that are read together, an error names the one at fault", async () => {
  const numbers = (first) => ({ x: Array.from({ length: 50 }, (_, i) => first + BigInt(i)) });
  const folder = await folderOf("one-damaged", {
    "0.parquet": numbers(0n),
    "1.parquet": numbers(50n),
    "2.parquet": numbers(99n),
  });
  const path = join(folder, "1.parquet");
  writeFileSync(path, readFileSync(path).fill(0xff, 4, 12));
  for (const open of [bh.read, scanned])
    await assert.rejects(open(folder), { message: /^Cannot read \S*1\.parquet as Parquet: in the column "x"/ });
});

test("files without rows that are read together give their columns and keys", async () => {
  const none = { x: bh.array([], "int64") };
  const folder = await folderOf("no-rows", { "key=a/0.parquet": none, "key=b/0.parquet": none });
  for (const open of [bh.read, scanned]) {
    const table = await open(folder);
    assert.deepEqual([table.numRows, typesOf(table)], [0, ["x: int64", "key: string"]]);
  }
});

test("the categories of files that are read together may be more than one index holds", async () => {
  const names = (part) => Array.from({ length: 100 }, (_, i) => `${part} ${i}`);
  const type = { id: "dictionary", index: { id: "int8" }, value: { id: "string" }, ordered: false };
  const files = ["a", "b", "c"].map((part) => [`${part}.parquet`, { name: bh.array(names(part), type) }]);
  const folder = await folderOf("categories", Object.fromEntries(files));
  for (const open of [bh.read, scanned])
    assert.deepEqual((await open(folder)).column("name").toArray(), ["a", "b", "c"].flatMap(names));
});
