// Operators that outgrow their budget spill to files, and give the rows that they would have given in memory.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { runInTurns } from "#src/exec/run.js";
import { dataOf, writtenPlan } from "#src/frame/compute.js";
import { QUERY } from "#src/frame/frame.js";
import { wrapTable } from "#src/frame/table.js";
import { optimize } from "#src/optimizer/index.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const { col } = bh;
const ROWS = 6000;
const random = randomNumbers(9);
const keys = Array.from({ length: ROWS }, () => (random() < 0.01 ? null : Math.floor(random() * 2000)));
const rows = bh.table({
  key: bh.array(keys, "int64"),
  name: keys.map((key) => (key === null ? null : `name ${key % 1100}`)),
  value: Float64Array.from(keys, () => random() - 0.5),
});

async function withBudget(frame, budget) {
  const root = writtenPlan(frame[QUERY]);
  const plan = optimize({ root, outputs: root.columns, shared: [] });
  for await (const result of runInTurns(plan, false, {}, { budget }))
    return wrapTable(dataOf(result, root.columns, frame[QUERY]));
}

const inBatches = () => bh.stream(Array.from({ length: 6 }, (_, n) => rows.slice(n * 1000, 1000)));

const QUERIES = {
  "a sort": (a) => a.sort(["name", "key"]),
  "a grouping": (a) => a.groupBy("name", "key").agg({ sum: col("value").sum(), median: col("value").median() }),
  "a grouping whose states merge": (a) => a.groupBy("key").agg({ sum: col("value").sum(), mean: col("key").mean() }),
  "unique rows": (a) => a.unique("key"),
  "a full join": (a, b) => a.join(b, { on: "key", how: "full" }),
  "an anti join": (a, b) => a.join(b.filter(col("value").gt(0)), { on: ["key", "name"], how: "anti" }),
};

for (const [name, query] of Object.entries(QUERIES)) {
  testOnDevices(`${name} spills, and keeps its values and order`, async () => {
    const expected = query(rows, rows).toArray();
    const before = bh.stats().bytesSpilled;
    const spilled = await withBudget(query(await inBatches(), await inBatches()), 30_000);
    assert.ok(bh.stats().bytesSpilled > before);
    assert.deepEqual(spilled.toArray(), expected);
  });
}

testOnDevices("the spread of each group is merged from its batches", async () => {
  const spreads = (frame) => frame.groupBy({ key: col("key").modulo(3) }).agg({ std: col("value").std() });
  const [expected, merged] = [spreads(rows), await withBudget(spreads(await inBatches()), 30_000)].map((table) =>
    table.column("std").toArray(),
  );
  assert.equal(merged.length, expected.length);
  for (const [n, value] of merged.entries()) assert.ok(Math.abs(value / expected[n] - 1) < 1e-14);
});
