import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { interruptBackground } from "#src/device/interrupt.js";
import { seeded } from "../support/every-type.js";

const { col } = bh;
const below = seeded(5);

function batch(rows) {
  const values = (make, type) =>
    bh.array(
      Array.from({ length: rows }, () => (below(6) ? make() : null)),
      type,
    );
  return bh.table({
    key: values(() => `a long key, number ${below(40)}`, "dictionary<string_view, int8>"),
    big: values(() => 2n ** 63n - 1n - BigInt(below(1000)), "int64"),
    far: values(() => 1e9 + below(1000) / 8, "float64"),
    text: values(() => `text that is not inline ${below(1000)}`, "string_view"),
  });
}

// More batches than are kept unmerged, some of them empty.
const batches = Array.from({ length: 70 }, (_, i) => batch(i % 7 ? 30 : 0));
const whole = bh.concat(batches);
const isLate = col("far").greater(1e9 + 20);

test("a stream's aggregates are those of the whole table", async () => {
  const stream = (await bh.stream(batches)).filter(isLate);
  const exact = {
    rows: bh.countAll(),
    mean: col("big").mean(),
    sum: col("far").sum(),
    range: col("big").max().subtract(col("big").min()),
    scarce: col("far").mean({ minCount: 34 }),
    strict: col("big").min({ skipNulls: false }),
    least: col("text").min(),
    first: col("text").first(),
    last: col("big").last(),
    any: col("big").greater(0).any(),
  };
  assert.deepEqual((await stream.agg(exact)).toArray(), whole.filter(isLate).agg(exact).toArray());
  assert.deepEqual(
    (await stream.groupBy("key").agg(exact)).toArray(),
    whole.filter(isLate).groupBy("key").agg(exact).toArray(),
  );
  const none = col("far").less(0);
  assert.deepEqual((await stream.filter(none).agg(exact)).toArray(), whole.filter(none).agg(exact).toArray());
});

test("variances merge accurately far from zero", async () => {
  const spread = { variance: col("far").variance(), sample: col("far").stddev({ ddof: 1 }) };
  const [stream, table] = [await bh.stream(batches), whole].map((source) => source.groupBy("key").agg(spread));
  const expected = table.toArray();
  for (const [i, row] of (await stream).toArray().entries()) {
    for (const name of Object.keys(spread)) assert.ok(Math.abs(row[name] / expected[i][name] - 1) < 1e-8, name);
  }
  const prices = await bh.stream([["1.25"], ["1.75", "1.50"]].map((x) => ({ x: bh.array(x, "decimal128(3, 2)") })));
  assert.deepEqual((await prices.agg({ sum: col("x").sum(), spread: col("x").variance({ ddof: 1 }) })).toArray(), [
    { sum: "4.50", spread: 0.0625 },
  ]);
  assert.deepEqual((await prices.agg(col("x").product())).toArray(), [{ x: "3.29" }]);
  const few = await bh.stream([{ x: [1.5] }, { x: bh.array([null], "float64") }]);
  const edge = { a: col("x").variance(), b: col("x").variance({ ddof: 1 }), c: col("x").stddev({ skipNulls: false }) };
  assert.deepEqual((await few.agg(edge)).toArray(), [{ a: 0, b: null, c: null }]);
});

test("verbs give what they give on the whole table, and leave no memory behind", async () => {
  const query = (source) =>
    source
      .withColumns({ twice: col("far").multiply(2) })
      .filter(isLate)
      .drop("big")
      .head(1000);
  const expected = query(whole).toArray();
  const stream = query(await bh.stream(whole));
  assert.deepEqual(stream.columnNames, ["key", "far", "text", "twice"]);
  const { liveBytes } = bh.stats();
  const collected = await stream.collect();
  assert.deepEqual(collected.toArray(), expected);
  collected.dispose();
  (await stream.groupBy("key").agg(col("twice").sum())).dispose();
  let rows = 0;
  for await (const part of stream) {
    rows += part.numRows;
    part.dispose();
  }
  assert.equal(rows, 1000);
  assert.ok(bh.stats().liveBytes <= liveBytes);
});

test("a source is read no further than needed, closed, and can be aborted", async () => {
  const log = [];
  function* endless() {
    try {
      for (let i = 0; ; i++) yield { i: [log.push(i)] };
    } finally {
      log.push("closed");
    }
  }
  assert.equal((await (await bh.stream(endless())).head(2).collect()).numRows, 2);
  assert.deepEqual(log, [0, 1, "closed"]);
  await assert.rejects((await bh.stream(endless())).collect({ signal: AbortSignal.timeout(5) }), {
    name: "TimeoutError",
  });
  assert.equal(log.at(-1), "closed");
  // This signal passes the check at the start, and is aborted by the query's first pause.
  const controller = new AbortController();
  const { signal } = controller;
  signal.throwIfAborted = () => {
    AbortSignal.prototype.throwIfAborted.call(signal);
    controller.abort();
  };
  await assert.rejects((await bh.stream(endless())).collect({ signal }), { name: "AbortError" });
  assert.equal(log.at(-1), "closed");
});

test("what needs all rows at once gives what it gives on the whole table", async () => {
  const stream = await bh.stream(batches);
  const far = col("far");
  const queries = [
    (source) => source.filter(far.greater(far.mean())).select("far"),
    (source) => source.groupBy("key").agg({ a: far.countDistinct(), b: far.approximateMedian(), c: far.skew() }),
    (source) => source.agg(far.first({ skipNulls: false })),
    (source) => source.select("far").slice(-45, 10),
    (source) => source.select("far").take([1700, null, 3]),
  ];
  for (const query of queries) assert.deepEqual((await query(stream).collect()).toArray(), query(whole).toArray());
});

test("an aggregate of a stream can be awaited, or given more verbs", async () => {
  const counts = (await bh.stream(batches)).groupBy("key").agg(bh.countAll());
  const top = (source) => source.sort("count", { descending: true }).head(3);
  const expected = whole.groupBy("key").agg(bh.countAll());
  assert.deepEqual((await top(counts).collect()).toArray(), top(expected).toArray());
  assert.deepEqual((await counts).toArray(), expected.toArray());
  assert.equal(await counts.then((table) => table), await counts);
  const wrong = (await bh.stream(batches)).agg(col("nope").sum());
  assert.match(await wrong.catch(({ message }) => message), /no column "nope"/);
  assert.throws(() => wrong.head(), /no column "nope"/);
});

test("a mistake in a stream is named", async () => {
  const stream = await bh.stream(batches);
  assert.throws(() => stream.select("nope"), /no column "nope"/);
  await assert.rejects(stream.select({ own: bh.array([1]) }).collect(), /A column of 1 rows cannot be used/);
  await assert.rejects(bh.stream([]), /no batch/);
  await assert.rejects(bh.stream(5), /from a table or from batches, not 5/);
  await assert.rejects(
    (await bh.stream([{ a: [1] }, { a: ["x"] }])).collect(),
    /"a" is int64 in the first part and string in part 1/,
  );
});

test("concat lists chunks without a copy, and names a mismatch", () => {
  const parts = [bh.array([1, 2]), bh.array([null], "int64")];
  const { launches, liveBytes } = bh.stats();
  assert.deepEqual(bh.concat(parts).toArray(), [1n, 2n, null]);
  assert.deepEqual([bh.stats().launches, bh.stats().liveBytes <= liveBytes], [launches, true]);
  assert.throws(() => bh.concat([parts[0], bh.array(["x"])]), /int64 in the first part and string in part 1/);
  assert.throws(
    () => bh.concat([bh.table({ a: [1] }), bh.table({ a: [1], b: [2] })]),
    /column "b", which the first lacks/,
  );
  assert.throws(() => bh.concat([]), /array of columns or an array of tables/);
});

test("a table's schema follows an index that had to be widened", () => {
  const parts = Array.from({ length: 200 }, (_, i) =>
    bh.table({ k: bh.array([`v${i}`, null], "dictionary<string, int8>") }),
  );
  const all = bh.concat(parts);
  const kept = all.filter(col("k").notEqual("v0"));
  assert.deepEqual(kept.toArray().at(-1), { k: "v199" });
  assert.equal(kept.schema[0].type.index.id, "int16");
  assert.equal(kept.toArrow().getChild("k").get(198), "v199");
  assert.deepEqual(all.groupBy("k").agg({ n: bh.countAll() }).toArray().at(-1), { k: "v199", n: 1n });
});

test("an interrupt that comes while the thread is idle stops each way of reading a stream to its end", async () => {
  const ways = {
    collect: (stream) => stream.collect(),
    agg: (stream) => stream.agg(bh.col("a").sum()),
    "a search for a row": (stream) => stream.filter(bh.col("a").less(0))[Symbol.asyncIterator]().next(),
  };
  for (const [name, read] of Object.entries(ways)) {
    let batches = 0;
    const stream = await bh.stream(() => {
      if (++batches === 5) interruptBackground();
      return batches < 50 ? { a: [1] } : null;
    });
    await assert.rejects(read(stream), { kind: "interrupted" }, name);
    assert.ok(batches < 10, name);
  }
  const paused = (
    await bh.stream([{ a: [1] }, { a: [] }, { a: [2] }].map((part) => bh.table({ a: Int32Array.from(part.a) })))
  )[Symbol.asyncIterator]();
  await paused.next();
  interruptBackground();
  assert.deepEqual((await paused.next()).value.toArray(), [{ a: 2 }]);
});
