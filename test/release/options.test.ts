// Each released option of a verb, a reader, a writer or a plot still has its effect. A declaration alone does not show
// that. Conformance does the same for the options of compute functions. Add cases here, and change none.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as bh from "broadhead";
import { afterAll, test } from "vitest";

const { col } = bh;
const folder = mkdtempSync(join(tmpdir(), "broadhead-release-"));
afterAll(() => rmSync(folder, { recursive: true }));

const sales = bh.table({ shop: ["a", "b", "a", "a"], day: [2, 1, 1, 3], sold: [5, 9, 3, null] });
/** A column's values as text, so that a case fits on a line. */
const values = (table, name) => table.column(name).toArray().map(String).join(" ");

test("sort, topK and over take descending and nullsFirst, and over takes orderBy", () => {
  assert.equal(values(sales.sort("sold", { descending: true }), "sold"), "9 5 3 null");
  assert.equal(values(sales.sort("sold", { nullsFirst: true }), "sold"), "null 3 5 9");
  const each = { descending: [false, true], nullsFirst: [false, true] };
  assert.equal(values(sales.sort(["shop", "sold"], each), "sold"), "null 5 3 9");

  const best = (options) => values(sales.groupBy("shop").topK(1, "sold", options).sort("shop"), "sold");
  assert.deepEqual([{}, { descending: false }, { nullsFirst: true }].map(best), ["5 9", "3 9", "null 9"]);

  const running = (options) => values(sales.select(col("day").cumulativeSum().over("shop", options)), "day");
  assert.equal(running({ orderBy: "sold" }), "3 1 1 6");
  assert.equal(running({ orderBy: "sold", descending: true }), "2 1 3 6");
  assert.equal(running({ orderBy: "sold", nullsFirst: true }), "6 1 4 3");
});

test("join takes on, leftOn, rightOn, suffix and each how", () => {
  const shops = bh.table({ shop: ["a", "c"], day: [7, 8] });
  const rows = (how) => sales.join(shops, { on: "shop", how }).numRows;
  assert.deepEqual(["inner", "left", "right", "full", "semi", "anti"].map(rows), [3, 4, 4, 5, 3, 1]);
  assert.equal(values(sales.join(shops, "shop"), "day_right"), "7 7 7");
  assert.equal(values(sales.join(shops, { on: ["shop"], suffix: "_opened" }), "day_opened"), "7 7 7");
  const named = shops.select({ name: col("shop"), opened: col("day") });
  assert.equal(values(sales.join(named, { leftOn: "shop", rightOn: "name", how: "left" }), "opened"), "7 null 7 7");
});

test("collect takes a signal", async () => {
  const signal = AbortSignal.abort();
  await assert.rejects(sales.filter(col("sold").greater(3)).collect({ signal }));
  await assert.rejects((await bh.stream(sales)).collect({ signal }));
  assert.equal(
    (await sales.filter(col("sold").greater(3)).collect({ signal: new AbortController().signal })).numRows,
    2,
  );
});

const READERS = { read: bh.read, scan: async (...args) => (await bh.scan(...args)).collect() };

for (const [verb, read] of Object.entries(READERS)) {
  test(`${verb} takes each of its options`, async () => {
    const csv = async (text, options, name = "in.csv") => {
      writeFileSync(join(folder, name), text);
      return (await read(pathToFileURL(join(folder, name)), options)).toArray();
    };
    assert.deepEqual(await csv('{"a": 1}\n', { format: "jsonl" }), [{ a: 1n }]);
    assert.deepEqual(await csv("a,b\n1,2\n", { columns: ["b"] }), [{ b: 2n }]);
    assert.deepEqual(await csv("a,b\n1,2\n", { types: { a: "string" } }), [{ a: "1", b: 2n }]);
    assert.deepEqual(await csv("a:b\n1:2\n", { separator: ":" }), [{ a: 1n, b: 2n }]);
    assert.deepEqual(await csv("a;b\n1,234;2\n", { decimalComma: true }), [{ a: 1.234, b: 2n }]);
    assert.deepEqual(await csv("a;b\n1,234;2\n", { decimalComma: false }), [{ a: 1234n, b: 2n }]);
    assert.deepEqual(await csv(Buffer.from("a\né\n", "latin1"), { encoding: "windows-1252" }), [{ a: "é" }]);
    assert.deepEqual(await csv("x,y\na,b\n1,2\n", { skipRows: 1 }), [{ a: 1n, b: 2n }]);
    assert.deepEqual(await csv("a,b\n", { header: false }), [{ column_1: "a", column_2: "b" }]);
    assert.deepEqual(await csv("a,b\n02/03/2024,2\n", { dateFormat: "%d/%m/%Y" }), [
      { a: new Date("2024-03-02"), b: 2n },
    ]);
    assert.deepEqual((await csv("a,b\n1,2\n,\n3,4\n", { keepEmptyRows: true }))[1], { a: null, b: null });

    const reports = [];
    await csv("a\n1\n2\n", { progress: ({ rows, bytes, totalBytes }) => reports.push([rows, bytes, totalBytes]) });
    assert.deepEqual(reports.at(-1), [2, 6, 6]);
    assert.deepEqual(await csv("a\n1\n", { progress: false }), [{ a: 1n }]);

    const path = join(folder, `${verb}.arrow`);
    await sales.write(path);
    const copy = await read(path, { map: false });
    writeFileSync(path, Buffer.alloc(readFileSync(path).length), { flag: "r+" });
    assert.equal(values(copy, "sold"), "5 9 3 null");
  });
}

const note = bh.table({ text: ["=1"], n: [2] });
const SOURCES = { table: async (table) => table, stream: bh.stream };

for (const [kind, from] of Object.entries(SOURCES)) {
  test(`a ${kind}'s write takes each of its options`, async () => {
    const written = async (name, options, table = note) => {
      await (await from(table)).write(join(folder, name), options);
      return readFileSync(join(folder, name), "latin1");
    };
    assert.deepEqual(JSON.parse(await written("out.data", { format: "jsonl" })), { text: "=1", n: 2 });
    assert.equal(await written("out.csv", { separator: ";" }), '"text";"n"\n"=1";2\n');
    assert.equal(await written("out.csv", { header: false }), '"=1",2\n');
    assert.match(await written("out.csv", { escapeFormulas: true }), /"'=1"/);

    const long = bh.table({ text: ["a".repeat(20_000)] });
    for (const [name, codecs] of [
      ["out.arrow", ["lz4", "zstd"]],
      ["out.arrows", ["lz4", "zstd"]],
      ["out.parquet", ["lz4", "zstd", "snappy", "gzip"]],
    ]) {
      assert.ok((await written(name, { compression: "none" }, long)).length > 20_000, name);
      for (const compression of codecs)
        assert.ok((await written(name, { compression }, long)).length < 10_000, `${name} ${compression}`);
    }
  });
}

test("each plot takes title, width and height", () => {
  const options = { title: "Sales", width: 123, height: 45 };
  for (const { spec } of [
    sales.plot.histogram("sold", options),
    sales.plot.bar("shop", options),
    sales.plot.bar("shop", "sold", options),
    sales.plot.line("day", "sold", options),
    sales.plot.scatter("day", "sold", options),
    sales.column("sold").plot.histogram(options),
    sales.column("shop").plot.bar(options),
  ]) {
    assert.deepEqual([spec.title.text ?? spec.title, spec.width, spec.height], ["Sales", 123, 45]);
  }
});

test("a histogram takes bins and range, and a bar chart takes aggregate and limit", () => {
  const numbers = bh.table({ x: Array.from({ length: 100 }, (_, i) => i + 0.5) });
  const marks = (plot) => plot.spec.data.values;
  for (const histogram of [(options) => numbers.plot.histogram("x", options), numbers.column("x").plot.histogram]) {
    assert.equal(marks(histogram({ bins: 5 })).length, 5);
    assert.deepEqual(
      marks(histogram({ bins: 2, range: [50, 70] })).map((mark) => Object.values(mark).includes(10)),
      [true, true],
    );
  }
  const amounts = bh.table({ shop: ["a", "a"], sold: [30, 50] });
  for (const [aggregate, height] of Object.entries({ sum: 80, mean: 40, min: 30, max: 50 })) {
    const [bar] = marks(amounts.plot.bar("shop", "sold", { aggregate }));
    assert.ok(Object.values(bar).includes(height), aggregate);
  }
  assert.equal(marks(sales.plot.bar("shop", { limit: 1 })).length, 1);
  assert.equal(marks(sales.column("shop").plot.bar({ limit: 1 })).length, 1);
});
