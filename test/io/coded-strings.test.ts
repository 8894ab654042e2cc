// Strings that were read from dictionary pages keep their codes. Work on them must give what work on plain strings does.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { afterAll, test } from "vitest";
import { FEWEST_WORKER_ROWS, startWorker } from "#src/exec/worker/client.js";
import { columnData } from "#src/frame/column.js";
import { asCoded } from "#src/primitives/rows/codes.js";
import { column } from "#src/primitives/rows/row-expr.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const { col } = bh;
const ROWS = 40_000;
const folder = mkdtempSync(join(tmpdir(), "broadhead-coded-"));
afterAll(() => rmSync(folder, { recursive: true }));

const random = randomNumbers(3);
const words = (count, type) =>
  bh.array(
    Array.from({ length: ROWS }, () => {
      const n = Math.floor(random() * count);
      return n === 0 ? null : n === 1 ? "" : `${"a word beyond twelve bytes ".repeat(n % 2)}w${n}`;
    }),
    type,
  );
const plain = bh.table({
  few: words(7, "string"),
  more: words(900, "large_string"),
  n: Int32Array.from({ length: ROWS }, (_, n) => n % 11),
});
const path = join(folder, "words.parquet");
await plain.write(path);
const coded = await bh.read(path);

const hasCodes = (values) => asCoded(column(columnData(values).chunks[0]), values.length) !== undefined;

test("a column keeps its codes, and its type, in a slice but not once its bytes have changed", () => {
  const few = coded.column("few");
  assert.deepEqual(
    coded.schema.map(({ type }) => bh.typeName(type)),
    ["string", "large_string", "int32"],
  );
  assert.deepEqual([few, coded.column("more"), few.slice(5), few.asciiUpper()].map(hasCodes), [
    true,
    true,
    true,
    false,
  ]);
});

const QUERIES = {
  filters: (t) => t.filter(bh.or(col("few").isIn(["w2", ""]), col("more").endsWith("7")), col("more").ne("w14")),
  groups: (t) =>
    t
      .filter(col("n").lt(3))
      .groupBy("few", "more")
      .agg({ n: col("n").sum() }),
  extremes: (t) =>
    t.groupBy("n").agg({ least: col("more").min(), most: col("few").max(), kinds: col("more").nUnique() }),
  "extremes of no value": (t) =>
    t.filter(col("few").isNull()).agg({ most: col("few").max(), least: col("more").min() }),
  sorts: (t) => t.sort(["few", "more"], { descending: [true, false], nullsFirst: [true, false] }),
  joins: (t) => t.join(bh.table({ few: ["w2", "", "none"], m: [1, 2, 3] }), { on: "few", how: "left" }),
  windows: (t) => t.select({ upper: col("few").asciiUpper().eq("W2"), total: col("n").sum().over("more") }),
};

for (const [name, query] of Object.entries(QUERIES)) {
  testOnDevices(`${name} of strings with codes`, () => {
    assert.deepEqual(query(coded.slice(3)).toArray(), query(plain.slice(3)).toArray());
  });
}

test("the worker thread groups by the codes too", async () => {
  await startWorker();
  const long = join(folder, "long.parquet");
  await bh.concat(Array(Math.ceil(FEWEST_WORKER_ROWS / ROWS)).fill(plain.select("few"))).write(long);
  const counts = await (await bh.read(long)).groupBy("few").agg(bh.countAll()).collect();
  assert.equal(counts.numRows, 7);
  assert.doesNotMatch(counts.explain(), /hash_slots|memo_slots/);
});

test("the codes are freed with their strings", async () => {
  const before = bh.stats().liveBytes;
  (await bh.read(path)).dispose();
  assert.ok(bh.stats().liveBytes <= before);
});
