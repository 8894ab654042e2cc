import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { cpuDevice } from "#src/device/cpu.js";
import { interruptBackground } from "#src/device/interrupt.js";
import { FEWEST_WORKER_ROWS, startWorker } from "#src/exec/worker/client.js";
import { costOf, randomNumbers } from "../support/engine.js";

process.env.BROADHEAD_DEVICE = "cpu";

await startWorker();

const PART_ROWS = FEWEST_WORKER_ROWS / 8;
const random = randomNumbers(7);
const part = () =>
  bh.table({
    k: Int32Array.from({ length: PART_ROWS }, () => random() * 50),
    x: Float64Array.from({ length: PART_ROWS }, random),
    s: Array.from({ length: PART_ROWS }, (_, i) => (i % 11 ? `s${i % 300}` : null)),
    t: Array.from({ length: PART_ROWS }, (_, i) => new Date(i * 1e6)),
  });
const parts = [part(), part()];
const source = () => bh.concat(Array(4).fill(parts).flat());

/** Runs `work`, which fails if this thread launches a kernel meanwhile. */
async function elsewhere(work) {
  const device = cpuDevice();
  const { launch } = device;
  device.launch = () => assert.fail("A kernel ran on the caller's thread.");
  try {
    return await work();
  } finally {
    device.launch = launch;
  }
}

const QUERIES = {
  filter: (t) => t.filter(col("t").greater(new Date(5e9))).select("s", { y: col("x").multiply(2) }),
  "a set as an option": (t) => t.filter(col("s").isIn({ valueSet: ["s1", "s2"] })).select("k"),
  groupBy: (t) => t.groupBy("s").agg({ mean: col("x").mean() }),
  sort: (t) => t.select("k").sort("k", { descending: true }),
  "top-k": (t) => t.select("x").sort("x").head(3),
  over: (t) => t.select({ share: col("x").subtract(col("x").mean().over("k")) }),
  head: (t) => t.select("k").groupBy("k").head(2),
  join: (t) => t.select("k").join(bh.table({ k: Int32Array.of(3, 4), name: ["a", "b"] }), "k"),
  unique: (t) => t.select("s").unique(),
};

const ends = (table) => [table.numRows, table.head(2000).toArray(), table.slice(-2000).toArray()];

for (const [name, query] of Object.entries(QUERIES)) {
  test(`collect runs ${name} on another thread, as reading it would`, async () => {
    const [read, collected] = [query(source()), query(source())];
    // The samples by which a join is planned are drawn on the caller's thread, once.
    collected.plan();
    const before = bh.stats().launches;
    assert.equal(await elsewhere(() => collected.collect()), collected);
    assert.ok(bh.stats().launches > before);
    assert.deepEqual(ends(collected), ends(read));
    assert.equal(collected.explain(), read.explain());
  });
}

test("collect concatenates no chunks, passes columns through, and leaves no memory behind", async () => {
  const live = bh.stats().liveBytes;
  const whole = source();
  const copied = async () => {
    const before = bh.stats().bytesCopied;
    const result = await whole.withColumns({ y: col("x").multiply(2) }).collect();
    result.dispose();
    return bh.stats().bytesCopied - before;
  };
  assert.deepEqual([await copied(), await copied()], [0, 0]);
  whole.dispose();
  assert.ok(bh.stats().liveBytes <= live);
});

test("a step's error reaches the caller of collect", async () => {
  const failing = source().select(col("k").divide(0));
  await assert.rejects(
    elsewhere(() => failing.collect()),
    (error) => error instanceof bh.BroadheadError && error.kind === "invalid" && /by zero/.test(error.message),
  );
});

/** Calls `act` once the table's only step has gone to the other thread. */
function during(table, options, act) {
  const done = table.collect(options);
  setImmediate(act);
  return done;
}

test("an abort or an interrupt stops collect, and the table can still be computed", async () => {
  const whole = await source().collect();
  const query = QUERIES.groupBy(whole);
  const stop = new AbortController();
  await assert.rejects(
    during(query, stop, () => stop.abort(new Error("enough"))),
    /enough/,
  );
  await assert.rejects(during(query, {}, interruptBackground), { kind: "interrupted" });
  assert.equal((await elsewhere(() => query.collect())).numRows, 301);
});

test("a table may be read, collected again or disposed while it is being collected", async () => {
  const whole = await source().collect();
  const [read, twice, disposed] = [0, 1, 2].map(() => QUERIES.groupBy(whole));
  await during(read, {}, () => read.numRows);
  await Promise.all([twice.collect(), twice.collect()]);
  assert.deepEqual(twice.toArray(), read.toArray());
  await during(disposed, {}, () => disposed.dispose());
  assert.throws(() => disposed.numRows, /disposed/);
});

test("collect reports its progress, and lets other events in, also where it runs on the caller's thread", async () => {
  const reports = [];
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  const stream = await bh.stream(
    (function* () {
      for (let i = 0; turns < 3; i++) yield parts[i % 2];
    })(),
  );
  const counted = await stream.agg(bh.countAll()).collect({ onProgress: ({ rows }) => reports.push(rows) });
  clearInterval(timer);
  assert.deepEqual(
    reports,
    reports.toSorted((a, b) => a - b),
  );
  assert.ok(reports.at(-1) > 0 && reports.at(-1) <= counted.toArray()[0].count);
});

test("an aggregate takes many short chunks as a few long batches, and copies no long chunk", () => {
  const costWith = (count, rows) => {
    const chunk = bh.table({ x: new Int32Array(rows).fill(3) });
    const query = bh
      .concat(Array(count).fill(chunk))
      .filter(col("x").gt(0))
      .agg({ total: col("x").sum() });
    return costOf(() => assert.equal(query.toArray()[0].total, BigInt(3 * count * rows)));
  };
  const [short, long] = [costWith(40, 100_000), costWith(4, 1_000_000)];
  assert.ok(short.launches <= long.launches + 4, `${short.launches} launches against ${long.launches}`);
  assert.ok(long.bytesCopied < 1000 && short.bytesCopied >= 16_000_000);
});
