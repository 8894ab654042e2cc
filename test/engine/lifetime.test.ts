import assert from "node:assert/strict";
import { GCProfiler } from "node:v8";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { DataBuffer, scoped } from "#src/device/buffer.js";
import { HOST_CAPACITY } from "#src/device/host-limit.js";
import { collectGarbage, collectIfDue, noteLoad, runningQuery } from "#src/device/pressure.js";
import { membersOf } from "#src/python/members.js";
import { testOnDevices } from "../support/engine.js";

function liveBytes() {
  collectGarbage();
  return bh.stats().liveBytes;
}

const counting = (length) => bh.array(Int32Array.from({ length }, (_, i) => i % 1000));

testOnDevices("dispose frees a result at once, and operations leave nothing else", () => {
  const values = counting(20_000);
  const table = bh.table({ values });
  const work = () => {
    const mask = values.greater(10);
    for (const result of [values.filter(mask), mask, values.take(values)]) result.dispose();
    values.mean();
    assert.throws(() => values.take([-1]));
    const grouped = table.groupBy("values").agg({ mean: col("values").mean() });
    assert.equal(grouped.numRows, 1000);
    grouped.dispose();
  };
  work();
  const before = liveBytes();
  work();
  // What is left is the device's copy of the bad index, which the collector frees.
  assert.ok(bh.stats().liveBytes - before <= 8);
  assert.equal(liveBytes(), before);
});

test("what shares a disposed handle's memory stays valid", () => {
  const column = bh.array([1, null, 3]).add(1);
  const [slice, doubled, table] = [column.slice(1), column.multiply(2), bh.table({ column })];
  const pending = table.filter(col("column").greater(2));
  column.dispose();
  table.dispose();
  assert.deepEqual(slice.toArray(), [null, 4n]);
  slice.dispose();
  assert.deepEqual(pending.toArray(), [{ column: 4n }]);
  assert.deepEqual(doubled.toArray(), [4n, null, 8n]);
});

test("a disposed handle says so, and can be disposed again", () => {
  const [column, table] = [bh.array([1]), bh.table({ a: [1] })];
  for (const handle of [column, column, table, table]) handle.dispose();
  assert.throws(() => column.sum(), /column has been disposed/);
  assert.throws(() => bh.array([1]).add(column), /column has been disposed/);
  assert.throws(() => table.numRows, /table has been disposed/);
});

test("every verb and function of a disposed handle says so", async () => {
  const [column, table] = [bh.array([1]), bh.table({ a: [1] })];
  const given = { at: [0], column: ["a"], groupBy: ["a"], join: [bh.table({ a: [1] }), "a"], write: ["unwritten.csv"] };
  for (const handle of [column, table]) {
    handle.dispose();
    for (const [name, isMethod] of membersOf(handle)) {
      if (!isMethod || ["constructor", "dispose", "explain", "toString", "valueOf"].includes(name)) continue;
      await assert.rejects(async () => handle[name](...(given[name] ?? [])), /has been disposed/, name);
    }
  }
});

test("a loop that never yields or disposes still has its columns freed", () => {
  const column = bh.array(new Float64Array(4_000_000));
  const before = liveBytes();
  let peak = 0;
  for (let made = 0; made < HOST_CAPACITY / 8; made += 32_000_000) {
    column.add(1);
    peak = Math.max(peak, bh.stats().liveBytes - before);
  }
  assert.ok(peak < HOST_CAPACITY / 32 + 100_000_000, `${peak} bytes were live at once`);
});

test("an operation's own scratch starts no collection", () => {
  const large = Math.ceil(HOST_CAPACITY / 30);
  const collectionsIn = (work) => {
    collectGarbage();
    const profiler = new GCProfiler();
    profiler.start();
    work();
    return profiler.stop().statistics.filter(({ gcType }) => gcType === "MarkSweepCompact").length;
  };
  const allocate = () => void [large, 8].map(DataBuffer.allocate);
  assert.equal(
    collectionsIn(() => [1, 2].map(() => scoped(allocate))),
    0,
  );
  assert.equal(collectionsIn(allocate), 1);
});

test("a typed array is copied, so changing it changes no column", () => {
  const values = Float64Array.of(1, 2);
  const column = bh.array(values);
  values[0] = 100;
  assert.deepEqual([column.sum(), column.zeroCopy], [3, false]);
});

test("while a query runs, only far more memory starts a collection", () => {
  const collectionsAfter = (share) => {
    collectGarbage();
    using _ = runningQuery();
    const profiler = new GCProfiler();
    profiler.start();
    noteLoad(share, 1);
    collectIfDue();
    return profiler.stop().statistics.filter(({ gcType }) => gcType === "MarkSweepCompact").length;
  };
  assert.deepEqual([1 / 4, 3 / 4].map(collectionsAfter), [0, 1]);
});
