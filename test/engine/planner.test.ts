import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { costOf, randomNumbers, testFusedOnDevices, testOnDevices } from "../support/engine.js";

const random = randomNumbers(1);
const rows = Array.from({ length: 40_000 }, () => ({
  key: random() < 0.05 ? null : `airport number ${Math.floor(random() * 50)}`,
  day: BigInt(Math.floor(random() * 30)),
  delay: random() < 0.1 ? null : BigInt(Math.floor(random() * 200) - 50),
}));
const flights = bh.table(rows);
const late = rows.filter(({ delay }) => delay !== null && delay > 15n);
const sum = (values) => values.reduce((a, b) => a + b, 0n);
const kernelsOf = (table) => [...table.explain().matchAll(/^ {2}\w+\/(\w+: \w+)/gm)].map((match) => match[1]);

testFusedOnDevices("a filter, an expression and an aggregate read the rows in one kernel", () => {
  const query = flights
    .filter(col("delay").greater(15))
    .withColumns({ twice: col("delay").multiply(2) })
    .agg({ total: col("twice").add(col("day")).sum(), days: col("day").count() });
  const total = sum(late.map(({ delay, day }) => delay * 2n + day));
  assert.deepEqual(query.toArray(), [{ total, days: BigInt(late.length) }]);
  // The maps each finish one total.
  assert.deepEqual(kernelsOf(query), ["reduce: reduce_blocks", "reduce: reduce_partials", "map: map", "map: map"]);
});

testOnDevices("groups come in order of first appearance, under a fused filter", () => {
  for (const keys of [["key"], ["day"], ["day", "key"]]) {
    const groups = new Map();
    for (const row of late) {
      const id = keys.map((key) => row[key]).join();
      groups.set(id, [...(groups.get(id) ?? []), row]);
    }
    const expected = [...groups.values()].map((members) => {
      const total = sum(members.map(({ delay }) => delay));
      const own = Object.fromEntries(keys.map((key) => [key, members[0][key]]));
      return { ...own, total, mean: Number(total) / members.length };
    });
    const query = flights.filter(col("delay").greater(15)).groupBy(keys);
    assert.deepEqual(query.agg({ total: col("delay").sum(), mean: col("delay").mean() }).toArray(), expected);
  }
});

testOnDevices("filters stack, and keep every column", () => {
  const kept = flights.filter(col("delay").greater(15)).filter(col("day").less(3));
  assert.deepEqual(
    kept.toArray(),
    late.filter(({ day }) => day < 3n),
  );
});

testOnDevices("a new value costs no compile", () => {
  const query = (limit) => flights.filter(col("delay").greater(limit)).agg(col("day").sum()).toArray();
  query(1);
  assert.equal(costOf(() => query(2)).compiles, 0);
  assert.notDeepEqual(query(1), query(100));
});

testOnDevices("a column is uploaded once", () => {
  const column = bh.array(new Float64Array(50_000).fill(1));
  assert.equal(column.sum(), 50_000);
  assert.equal(costOf(() => column.sum()).bytesUploaded, 0);
  assert.ok(costOf(() => column.multiply(2).slice(10, 5).toArray()).bytesDownloaded <= 40);
});

test("verbs run nothing until the result is read, and then once", () => {
  let query;
  const building = costOf(() => {
    query = flights.filter(col("delay").greater(15)).groupBy("key").agg(col("delay").sum());
    assert.deepEqual(query.columnNames, ["key", "delay"]);
  });
  assert.equal(building.launches, 0);
  assert.ok(costOf(() => query.numRows).launches > 0);
  assert.equal(costOf(() => query.toArray()).launches, 0);
});

const small = bh.table({ x: [1, 2, 3, 10], y: [4, 3, 2, 1] });
const values = (table, name) => table.column(name).toArray();

test("an aggregate in an expression sees the rows as they are at that verb", () => {
  const total = { total: col("x").sum() };
  assert.deepEqual(values(small.withColumns(total).filter(col("x").less(3)), "total"), [16n, 16n]);
  assert.deepEqual(values(small.filter(col("x").less(3)).withColumns(total), "total"), [3n, 3n]);
  const aboveMean = small.filter(col("x").less(10)).filter(col("x").greater(col("x").mean()));
  assert.deepEqual(values(aboveMean, "x"), [3n]);
  assert.deepEqual(small.withColumns(total).agg(col("total").sum()).toArray(), [{ total: 64n }]);
  const spread = small.filter(col("x").less(10)).agg({ spread: col("x").subtract(col("x").min()).sum() });
  assert.deepEqual(spread.toArray(), [{ spread: 3n }]);
});

test("functions of aggregates work for each group", () => {
  const ranges = small.groupBy({ big: col("x").greater(2) }).agg({ range: col("x").max().subtract(col("y").min()) });
  assert.deepEqual(ranges.toArray(), [
    { big: false, range: -1n },
    { big: true, range: 9n },
  ]);
});

test("a Column lines up with the table's rows after its filters", () => {
  const kept = small.filter(col("x").greater(2));
  assert.deepEqual(values(kept.withColumns({ z: bh.array([7, 8]) }), "z"), [7n, 8n]);
  assert.deepEqual(values(kept.filter(bh.array([false, true])), "x"), [10n]);
  assert.throws(() => kept.withColumns({ z: small.column("x") }).numRows, /A column of 4 rows .* a table of 2/);
});

test("an error is raised by the rows that its function sees, fused or not", () => {
  const wide = bh.table({ x: [1n, 2n ** 60n, 3n] });
  const promoted = { y: col("x").add(0.5) };
  const modest = col("x").less(10);
  assert.deepEqual(wide.filter(modest).withColumns(promoted).agg(col("y").sum()).toArray(), [{ y: 5 }]);
  assert.deepEqual(values(wide.filter(modest).filter(col("x").greater(1.5)), "x"), [3n]);
  assert.throws(() => wide.withColumns(promoted).numRows, /1152921504606846976 not in range.*\(row 1\)/);
  // The row is counted in the table that it came from, whatever was dropped or chunked on the way.
  const later = bh.concat([bh.table({ x: new BigInt64Array(100_000) }), wide]).filter(col("x").greater(1));
  assert.throws(() => later.withColumns(promoted).numRows, /not in range.*\(row 100001\)/);
});

test("thousands of verbs in a loop neither overflow the stack nor make one huge kernel", () => {
  let table = small;
  for (let i = 0; i < 3000; i++) table = table.withColumns({ x: col("x").add(col("y")) }).slice(0);
  assert.deepEqual(values(table, "x"), [12001n, 9002n, 6003n, 3010n]);
  let doubled = bh.table({ x: [1] });
  for (let i = 0; i < 40; i++) doubled = doubled.withColumns({ x: col("x").add(col("x")) });
  assert.deepEqual(values(doubled, "x"), [2n ** 40n]);
});

test("empty tables and filters that keep nothing", () => {
  const none = small.filter(col("x").greater(99));
  assert.deepEqual(none.groupBy("y").agg(col("x").sum()).toArray(), []);
  assert.deepEqual(none.agg({ sum: col("x").sum(), count: col("x").count() }).toArray(), [{ sum: null, count: 0n }]);
  assert.equal(none.numRows, 0);
  assert.deepEqual(none.groupBy("y").agg(col("x").mean()).toArray(), []);
});

test("columns may have any name", () => {
  const names = ["__proto__", 'a"; #include <x>', "", "0"];
  const table = bh.table(Object.fromEntries(names.map((name) => [name, [1, 2]])));
  for (const name of names) assert.equal(table.filter(col(name).greater(1)).column(name).sum(), 2n);
});

test("collect computes the table, unless it is aborted", async () => {
  const query = small.filter(col("x").greater(1));
  await assert.rejects(query.collect({ signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.equal(await query.collect(), query);
  assert.equal(costOf(() => assert.equal(query.numRows, 3)).launches, 0);
});
