// Whole-column aggregates over several blocks, where the CPU has loops of its own for columns without nulls.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const { col } = bh;
const ROWS = 2 * 16384 + 77;

testOnDevices("integer aggregates see each kept row once, with nulls and without", () => {
  const random = randomNumbers(11);
  const drawn = Array.from({ length: ROWS }, () => Math.floor(random() * 2e6 - 1e6));
  for (const values of [drawn, drawn.with(20_000, null)]) {
    const kept = values.slice(3).filter((value) => value !== null && value > -5e5);
    const [found] = bh
      .table({ a: bh.array(values, "int32") })
      .slice(3)
      .filter(col("a").greater(-5e5))
      .agg({ sum: col("a").sum(), min: col("a").min(), max: col("a").max(), count: col("a").count() })
      .toArray();
    const sum = BigInt(kept.reduce((total, value) => total + value));
    assert.deepEqual(found, { sum, min: Math.min(...kept), max: Math.max(...kept), count: BigInt(kept.length) });
  }
});

testOnDevices("a null scalar makes every row of an aggregate null", () => {
  const table = bh.table({ a: new Int32Array(ROWS) });
  assert.deepEqual(table.agg({ sum: col("a").add(null).sum() }).toArray(), [{ sum: null }]);
});

testOnDevices("an aggregate names the first bad row, whichever is read first", () => {
  const a = new Int32Array(ROWS).fill(1);
  a[4000] = a[4100] = 0;
  const quotients = bh.table({ a }).agg({ sum: col("a").divide(col("a")).sum() });
  assert.throws(() => quotients.numRows, /\(row 4000\)/);
});
