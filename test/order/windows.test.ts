import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { randomNumbers, testOnDevices } from "../support/engine.js";
import { groupsOf, sortedRows } from "./reference.js";

const random = randomNumbers(9);
const ROWS = 7000;
// One group spans several blocks of a scan, and some have a single row.
const key = Array.from({ length: ROWS }, () => (random() < 0.7 ? null : BigInt(Math.floor(random() ** 4 * 300))));
const x = key.map(() => (random() < 0.1 ? null : Math.floor(random() * 500) / 4));
const time = key.map(() => random());
const table = bh.table({ key, x, time });

const present = (values) => values.filter((value) => value !== null);
const total = (values) => values.reduce((a, b) => a + b, 0);

function median(values) {
  const sorted = present(values).sort((a, b) => a - b);
  return sorted.length > 0 ? (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2 : null;
}

function runningTotals(values, skipNulls) {
  let sum = 0;
  return values.map((value) => {
    if (value === null && !skipNulls) sum = null;
    if (value === null || sum === null) return null;
    sum += value;
    return sum;
  });
}

function ranks(values) {
  const result = [];
  sortedRows([{ values }]).forEach((row, place, rows) => {
    result[row] = place > 0 && values[rows[place - 1]] === values[row] ? result[rows[place - 1]] : BigInt(place + 1);
  });
  return result;
}

/** Each expression, and what it makes of one group's values. */
const WINDOWS = [
  [col("x").cumulativeSum({ skipNulls: true }), (values) => runningTotals(values, true)],
  [col("x").cumulativeSum(), (values) => runningTotals(values, false)],
  [col("x").rank({ tiebreaker: "min" }), ranks],
  [col("x").shift(-2), (values) => values.map((_, i) => values[i + 2] ?? null)],
  [
    col("x").fillNullForward(),
    (values) => values.map((value, i) => value ?? values.findLast((v, j) => j < i && v !== null) ?? null),
  ],
  [
    col("x").rollingSum(4, { minPeriods: 0 }),
    (values) => values.map((_, i) => total(values.slice(Math.max(0, i - 3), i + 1))),
  ],
  [
    col("x").rollingSum(150, { minPeriods: 0 }),
    (values) => values.map((_, i) => total(values.slice(Math.max(0, i - 149), i + 1))),
  ],
  [col("x").median(), (values) => Array(values.length).fill(median(values))],
];

function checkWindow(expr, groups, ofGroup) {
  const expected = [];
  for (const rows of groups) {
    for (const [i, value] of ofGroup(rows.map((row) => x[row])).entries()) expected[rows[i]] = value;
  }
  assert.deepEqual(table.select(expr).column("x").toArray(), expected);
}

testOnDevices("functions inside over see only their own group, in the order given", () => {
  const byTime = groupsOf(key, sortedRows([{ values: time, descending: true }]));
  WINDOWS.forEach(([expr, ofGroup], i) => {
    if (i % 2) checkWindow(expr.over("key"), groupsOf(key), ofGroup);
    else checkWindow(expr.over("key", { orderBy: "time", descending: true }), byTime, ofGroup);
  });
});

test("over takes functions of aggregates, an order without keys, and no rows", () => {
  const centred = col("x").subtract(col("x").max());
  checkWindow(centred.over("key"), groupsOf(key), (values) => {
    const most = Math.max(...present(values));
    return values.map((value) => (value === null ? null : value - most));
  });
  checkWindow(WINDOWS[0][0].over({ orderBy: "time" }), [sortedRows([{ values: time }])], WINDOWS[0][1]);
  for (const [expr] of WINDOWS) assert.deepEqual(table.head(0).select(expr.over("key")).toArray(), []);
});

const sales = bh.table({ shop: [1n, 2n, 1n, 2n, 1n], sold: [1.5, 10, 2.5, null, 4] });
const valuesOf = (from, expr) => from.select({ result: expr }).column(0).toArray();

test("a window keeps the meaning of the verbs around it", () => {
  const withTotal = sales.withColumns({ all: col("sold").sum() });
  assert.deepEqual(valuesOf(withTotal, col("all").max().over("shop")), Array(5).fill(18));
  assert.deepEqual(valuesOf(sales.filter(col("sold").greater(2)), col("sold").sum().over("shop")), [10, 6.5, 6.5]);
  const best = sales.filter(col("sold").equal(col("sold").max().over("shop")));
  assert.deepEqual(best.column("sold").toArray(), [10, 4]);
  const nested = col("sold").sum().over("shop").max().over(col("sold").greater(3));
  assert.deepEqual(valuesOf(sales, nested), [8, 10, 8, 10, 10]);
  assert.deepEqual(valuesOf(sales, col("sold").winsorize(0.5, 1).over("shop")), [2.5, 10, 2.5, null, 4]);
  assert.deepEqual(valuesOf(sales, col("sold").cumulativeMax(2).over("shop")), [2, 10, 2.5, null, 4]);
});

test("a constant stands for every row", () => {
  assert.deepEqual(valuesOf(sales, bh.lit(0.5).cumulativeSum()), [0.5, 1, 1.5, 2, 2.5]);
  assert.deepEqual(valuesOf(sales, bh.lit(0.5).cumulativeSum().over("shop")), [0.5, 0.5, 1, 1, 1.5]);
});

test("over refuses bad arguments at once", () => {
  assert.throws(() => col("sold").sum().over(), /over needs a key/);
  assert.throws(() => col("sold").sum().over("shop", { descending: true }), /together with orderBy/);
  assert.throws(() => sales.select(col("sold").sum().over("shops")), /Did you mean "shop"/);
  assert.throws(
    () => sales.select(col("sold").sortIndices().over("shop")),
    /sort_indices .*cannot stand in an expression/,
  );
  assert.throws(() => sales.select(col("sold").rollingSum(0)), /window of at least 1/);
});

testOnDevices("groups give their first rows, their top rows and their quantiles", () => {
  const times = (result) => result.column("time").toArray();
  const first = (groups, count) => groups.flatMap((rows) => rows.slice(0, count).map((row) => time[row]));
  const groups = table.groupBy("key");
  assert.deepEqual(times(groups.head(2)), first(groupsOf(key), 2));
  assert.deepEqual(times(groups.topK(3, "x")), first(groupsOf(key, sortedRows([{ values: x, descending: true }])), 3));
  assert.deepEqual(
    times(groups.topK(1, "x", { descending: false })),
    first(groupsOf(key, sortedRows([{ values: x }])), 1),
  );
  const medians = groupsOf(key).map((rows) => median(rows.map((row) => x[row])));
  assert.deepEqual(groups.agg(col("x").quantile(0.5)).column("x").toArray(), medians);
});

test("order statistics follow a filter", () => {
  const kept = sales.filter(col("sold").greater(2));
  assert.deepEqual(kept.agg(col("sold").quantile([0, 0.5])).toArray(), [{ sold: [2.5, 4] }]);
  assert.deepEqual(kept.groupBy("shop").agg(col("sold").list()).column("sold").toArray(), [[10], [2.5, 4]]);
});

testOnDevices("a running sum of floats is exact to the last bit over hundreds of blocks", ({ name }) => {
  const length = name === "emulator" ? 2048 * 5 + 7 : 2_000_003;
  // Whole numbers of 52 bits: their sums need rounding, and bigints give the true ones.
  const values = Float64Array.from({ length }, () => Math.floor(random() * 2 ** 32) * 2 ** 20 + 1);
  let sum = 0n;
  const expected = values.map((value) => {
    sum += BigInt(value);
    return Number(sum);
  });
  assert.deepEqual(bh.array(values).cumulativeSum().toArrow().toArray(), expected);
});

test("a rolling sum recovers once a NaN, an infinity or a huge value has left its window", () => {
  const values = Array(1_000_000).fill(0.25);
  Object.assign(values, { 10: Number.NaN, 5000: Number.POSITIVE_INFINITY, 70000: 1e300 });
  const sums = bh.array(Float64Array.from(values)).rollingSum(1000).toArray();
  assert.deepEqual(
    [sums[998], sums[1009], sums[5999], sums[70999]],
    [null, Number.NaN, Number.POSITIVE_INFINITY, 1e300],
  );
  assert.equal(sums.filter((sum) => sum === 250).length, values.length - 1010 - 2000);
});

testOnDevices("rolling extremes are right across blocks, for windows short and long", () => {
  const plain = x.map((value) => value ?? Number.NaN);
  for (const window of [1, 2, 33, 64, 768, 769, 1023, 1024, 1025]) {
    for (const values of [x, plain]) {
      const minPeriods = Math.ceil(window * 0.9);
      const expected = values.slice(0, 2500).map((_, row) => {
        const held = values.slice(Math.max(0, row + 1 - window), row + 1).filter((value) => value !== null);
        const ordered = held.filter((value) => !Number.isNaN(value));
        return held.length < minPeriods ? null : ordered.length > 0 ? Math.max(...ordered) : Number.NaN;
      });
      const column = bh.array([0, ...values], "float64").slice(1, 2500);
      assert.deepEqual(column.rollingMax({ window, minPeriods }).toArray(), expected, `window ${window}`);
    }
  }
});

test("rank takes an order by position as Arrow's does, and a method as Polars' does", () => {
  const values = bh.array([10, 30, 10]);
  assert.deepEqual(values.rank("descending").toArray(), [2n, 1n, 3n]);
  assert.deepEqual(values.rank("dense", { descending: true }).toArray(), [2n, 1n, 2n]);
});
