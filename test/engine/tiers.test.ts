// Generic and fused kernels: that they give the same bits, and when each runs.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { test } from "vitest";
import { loadListeners } from "#src/device/compile.js";
import { pinTier } from "#src/device/tiers.js";
import { inChild } from "../support/child.js";
import { costOf, randomNumbers, testOnDevices } from "../support/engine.js";
import "../support/unoptimised.js";

const { col, lit, when } = bh;

/** Several blocks and tasks on the CPU and on the emulator, and a last block that ends within a word. */
const ROWS = 70_001;

function sample() {
  const random = randomNumbers(17);
  const column = (type, value) =>
    bh.array(
      Array.from({ length: ROWS + 3 }, (_, row) => (random() < 0.1 ? null : value(row))),
      type,
    );
  const columns = {
    n: column("int32", () => Math.floor(random() * 200) - 100),
    x: column("float64", () => (random() - 0.5) * 10 ** Math.floor(random() * 12)),
    flag: column("bool", () => random() < 0.6),
    text: column("string", () => "word ".repeat(random() * 5) + Math.floor(random() * 40)),
    view: column("string_view", () => "a longer word ".repeat(random() * 2) + Math.floor(random() * 9)),
    price: column("decimal128(15, 2)", () => (Math.floor(random() * 900) / 4).toFixed(2)),
    items: column("fixed_size_list<int8>[2]", (row) => [row % 100, 1]),
  };
  // Every bitmap then starts within a byte.
  return bh.table(columns).slice(3);
}

const rows = sample();
const onBothTiers = (work) => ["generic", "fused"].map((tier) => pinTier(tier, work));

const QUERIES = {
  expressions: (t) =>
    t.select({
      mixed: col("n").mul(col("x")).add(0.5).sqrt(),
      chosen: when(col("flag")).then(col("text")).otherwise(lit("none")).utf8Length().add(col("n")),
      nothing: col("n").add(lit(null, "int32")),
      tested: bh.or(col("view").endsWith("3"), col("price").gt(100)),
      item: col("items").listElement(0),
    }),
  "filtered totals": (t) =>
    t.filter(col("flag"), col("n").ne(0)).agg({
      sum: col("x").sum(),
      quotient: lit(1000).divide(col("n")).sum(),
      least: col("text").min(),
      price: col("price").mul(col("price")).sum(),
    }),
  "groups by several keys": (t) =>
    t
      .filter(col("n").gt(-90))
      .groupBy("view", "flag", "price")
      .agg({ sum: col("x").sum(), most: col("n").max() }),
  "a sort with ties": (t) =>
    t.sort(["view", "text", "price", "x"], { descending: [true, false, true, false] }).select("n"),
  "a short sort": (t) =>
    t
      .head(900)
      .sort(["text", "flag", "x"], { descending: [true, false, false] })
      .select("n"),
  "a window": (t) => t.select({ total: col("x").mul(2).cumulativeSum().over("flag") }),
};

for (const [name, query] of Object.entries(QUERIES)) {
  testOnDevices(`both tiers give the same bits: ${name}`, () => {
    const [generic, fused] = onBothTiers(() => {
      const result = query(rows);
      return { rows: result.toArray(), tiers: new Set(result.explain().match(/\((generic|fused)\)$/gm)) };
    });
    assert.deepEqual(generic.rows, fused.rows);
    assert.deepEqual([generic.tiers.has("(fused)"), fused.tiers.has("(fused)")], [false, true]);
  });
}

testOnDevices("both tiers name the same first bad row, and pass over rows that a filter drops", () => {
  const divisors = new Int32Array(ROWS).fill(1);
  for (const row of [20_000, 50_123, 69_000]) divisors[row] = 0;
  const table = bh.table({ d: divisors, row: Int32Array.from(divisors.keys()) });
  const total = () =>
    table
      .filter(col("row").ne(20_000))
      .agg(lit(7).divide(col("d")).addChecked(1).sum())
      .toArray();
  onBothTiers(() => assert.throws(total, /divide by zero.*row 50123/i));
});

testOnDevices("an expression too large for one kernel runs on generic ones under any setting", () => {
  const [first, ...rest] = Array.from({ length: 900 }, (_, n) => bh.array([null, n > 700 ? n : null, n], "int32"));
  for (const values of onBothTiers(() => first.coalesce(...rest).toArray())) assert.deepEqual(values, [null, 701, 0]);
});

test("generic kernels do not depend on the number or the mix of a query's columns", () => {
  const query = (keys, values) =>
    pinTier("generic", () =>
      rows
        .filter(...values.map((name) => col(name).gt(-50)))
        .groupBy(...keys)
        .agg(...values.map((name, n) => col(name).add(col(name)).mean().alias(`mean${n}`)))
        .sort(keys)
        .toArray(),
    );
  query(["text", "flag", "n"], ["x", "n"]);
  // A sort measures only its leading keys, each with the kernel for its type.
  pinTier("generic", () => rows.sort("n").toArray());
  const loaded = [];
  const listen = (_device, module) => loaded.push(module.body);
  loadListeners.add(listen);
  query(["n", "text", "flag"], ["n", "x", "x", "n", "x"]);
  loadListeners.delete(listen);
  assert.deepEqual(loaded, []);
});

test("a wide aggregate is fused in parts, which share their kernel", () => {
  const means = (count) => Array.from({ length: count }, (_, n) => col("x").add(n).mean().alias(`mean${n}`));
  const modulesOf = (count) => {
    const sizes = [];
    const listen = (_device, module) => sizes.push(module.body.length);
    loadListeners.add(listen);
    const { fusedLaunches } = costOf(() => pinTier("fused", () => rows.agg(...means(count)).toArray()));
    loadListeners.delete(listen);
    assert.ok(fusedLaunches > 0);
    return sizes;
  };
  modulesOf(16);
  assert.deepEqual(modulesOf(160), []);
});

function newCache(t) {
  const cache = mkdtempSync(join(tmpdir(), "broadhead-tiers-"));
  t.onTestFinished(() => rmSync(cache, { recursive: true, maxRetries: 20, retryDelay: 500 }));
  return { BROADHEAD_CACHE: cache, BROADHEAD_KERNELS: "auto" };
}

test("work that repeats is fused in the background, even while the event loop never turns", async (t) => {
  const { value } = await inChild(
    (bh) => {
      const table = bh.table({ x: Float64Array.from({ length: 50_000 }, (_, i) => Math.sin(i)) });
      const run = () => table.agg({ sum: bh.col("x").mul(3).add(bh.col("x")).sum() });
      const first = run();
      const [answer, firstPlan, { compiles }] = [first.toArray(), first.explain(), bh.stats()];
      let last = first;
      while (!/reduce_blocks \(fused\)/.test(last.explain())) last = run();
      return { answers: [answer, last.toArray()], firstPlan, waitedFor: bh.stats().compiles - compiles };
    },
    { env: newCache(t) },
  );
  assert.doesNotMatch(value.firstPlan, /fused/);
  assert.equal(value.waitedFor, 0);
  assert.deepEqual(value.answers[0], value.answers[1]);
});

test("small work that runs once starts no compiler, and one that has started does not keep a process alive", async (t) => {
  const { value } = await inChild(
    async (bh) => {
      let started = 0;
      process.getBuiltinModule("diagnostics_channel").subscribe("child_process", () => started++);
      const idle = () => new Promise((resolve) => setTimeout(resolve, 500));
      const table = bh.table({ x: [1, 2, 3] });
      const run = () => table.select(bh.col("x").mul(3).add(1)).toArray();
      run();
      await idle();
      const afterOne = started;
      for (let i = 0; i < 5; i++) run();
      while (started === 0) await idle();
      return { afterOne, keptBy: process.getActiveResourcesInfo().filter((name) => /Process|Timeout/.test(name)) };
    },
    { env: newCache(t) },
  );
  assert.equal(value.afterOne, 0);
  assert.ok(!value.keptBy.includes("ProcessWrap"));
});

test("an unknown setting is refused", async () => {
  const sum = (bh) => Number(bh.array([1, 2]).add(1).sum());
  await assert.rejects(inChild(sum, { env: { BROADHEAD_KERNELS: "fast" } }), /must be one of auto, generic, fused/);
});
