import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { FEWEST_WORKER_ROWS } from "#src/exec/worker/client.js";
import { saveStream } from "#src/python/saved-plans.js";
import { testOnDevices } from "../support/engine.js";
import "../support/unoptimised.js";

const table = bh.table({ k: ["a", "b", "a", "a"], x: [1.5, 2, null, 4] });
const parts = [table.slice(0, 1), table.slice(1)];
const x = col("x");

testOnDevices("a function of rows or batches gives the same on tables, chunks and streams", async () => {
  const backwards = (values) => values.toArray().reverse();
  const outputs = {
    text: x.mapElements((value) => `<${value}>`, "string"),
    nulls: x.mapElements((value) => value === null, { returnDtype: "bool", skipNulls: false }),
    pair: col("k")
      .makeStruct(x, { fieldNames: ["k", "x"] })
      .mapElements((row) => row.k + row.x, "string"),
    whole: x.mapBatches(backwards, "float64"),
    groups: x.mapBatches(backwards, "float64").over("k"),
    doubled: x.mapBatches((values) => values.multiply(2), { returnDtype: "float64", isElementwise: true }).add(1),
  };
  const expected = bh.table({
    text: ["<1.5>", "<2>", null, "<4>"],
    nulls: [false, false, true, false],
    pair: ["a1.5", "b2", "anull", "a4"],
    whole: [4, null, 2, 1.5],
    groups: [4, 2, null, 1.5],
    doubled: bh.array([4, 5, null, 9], "float64"),
  });
  for (const frame of [table, bh.concat(parts), await bh.stream(parts)])
    assert.deepEqual((await frame.select(outputs).collect()).toArray(), expected.toArray());
  assert.deepEqual(table.head(0).select(outputs).toArray(), []);
  assert.deepEqual(table.column("x").mapElements(Math.sqrt, "float64").at(3), 2);
});

test("the function sees only the rows that earlier filters keep, and two functions are never taken for one", () => {
  const seen = [];
  const note = (value) => seen.push(value) > 0;
  assert.equal(table.filter(x.gt(1.5)).filter(x.mapElements(note, "bool")).numRows, 2);
  assert.deepEqual(seen, [2, 4]);
  const sums = [1, 2].map((n) =>
    x
      .mapElements((value) => value * n, "float64")
      .sum()
      .alias(`by${n}`),
  );
  assert.deepEqual(table.agg(sums).toArray(), [{ by1: 7.5, by2: 15 }]);
});

test("a query that is large enough for the worker thread stays with its function", async () => {
  const large = bh.table({ x: new Float64Array(FEWEST_WORKER_ROWS).fill(1) });
  const total = large.agg(x.mapBatches((values) => values.add(1), "float64").sum());
  assert.deepEqual((await total.collect()).toArray(), [{ x: 2 * FEWEST_WORKER_ROWS }]);
});

test("results that break the declaration are refused", async () => {
  const run = (expr) => () => table.select(expr).toArray();
  assert.throws(() => x.mapElements(Math.sqrt), /needs returnDtype/);
  assert.throws(run(x.mapElements((value) => value, "int64")), /not of the declared type.*1\.5/);
  assert.throws(run(x.mapElements(() => {}, "int64")), /gave undefined/);
  assert.throws(run(x.mapElements(async () => 1, "int64")), /cannot be async/);
  assert.throws(run(x.mapBatches(() => [1], "int64")), /gave 1 values for 4 rows/);
  assert.throws(run(x.mapBatches((values) => values, "float32")), /gave float64, not float32/);
  assert.throws(run(x.mapElements(() => assert.fail("my own fault"), "int64")), /my own fault/);
  const stream = (await bh.stream(table)).select(x.mapElements(String, "string"));
  assert.throws(() => saveStream(stream), /function of your own cannot be saved/);
});
