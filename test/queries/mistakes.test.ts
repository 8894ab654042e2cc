// Plans that once gave a wrong answer, a crash or a refusal.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col, lit } from "broadhead";
import { test } from "vitest";
import { costOf, testOnDevices } from "../support/engine.js";
import "../support/unoptimised.js";

const range = (length) => Array.from({ length }, (_, i) => i);
const values = (table, name) => table.column(name).toArray();
const three = bh.table({ a: [1, 2, 3] });

testOnDevices("a constant column has a value in every row, whatever is done with it", () => {
  const encoded = three.withColumns({ s: lit("a") }).withColumns({ s: col("s").dictionaryEncode() });
  assert.deepEqual(values(encoded, "s"), ["a", "a", "a"]);
  assert.deepEqual(values(three.select({ s: lit("a").dictionaryEncode() }), "s"), ["a", "a", "a"]);
  const constant = three.withColumns({ k: lit(7) });
  assert.deepEqual(values(constant.select(bh.countAll().over("k")), "count"), [3n, 3n, 3n]);
  assert.deepEqual(values(constant.select(col("k").cumulativeSum()), "k"), [7n, 14n, 21n]);
});

test("many rows can be grouped by an encoded constant", () => {
  const many = bh.table({ a: new Int8Array(3e6) }).withColumns({ s: lit("a") });
  const groups = many.withColumns({ s: col("s").dictionaryEncode() }).groupBy("s");
  assert.deepEqual(groups.agg(bh.countAll()).toArray(), [{ s: "a", count: 3_000_000n }]);
});

test("a constant column keeps its type, whether or not its table has been read", () => {
  for (const reads of [false, true]) {
    const middle = bh.table({ sec: Int32Array.of(86400) }).withColumns({ k: lit(1000000) });
    if (reads) middle.toArray();
    const product = col("sec").multiply(col("k"));
    assert.deepEqual(values(middle.select(product), "sec"), [86400000000n]);
    assert.equal(middle.filter(product.equal(86400000000)).numRows, 1);
  }
});

test("filter applies every condition that it is given", async () => {
  const conditions = [col("a").greater(1), col("a").less(3)];
  assert.deepEqual(values(three.filter(...conditions), "a"), [2n]);
  assert.deepEqual(values(await (await bh.stream(three)).filter(...conditions).collect(), "a"), [2n]);
  assert.throws(() => three.filter(conditions[0], col("a")), /condition of type bool, not int64/);
});

const decimals = (type, columns) =>
  bh.table(Object.fromEntries(Object.entries(columns).map(([name, texts]) => [name, bh.array(texts, type)])));

testOnDevices("decimal expressions keep 38 digits where Arrow's rules would refuse them", () => {
  const sales = decimals("decimal128(15, 2)", { price: ["10.50", "-3.25"], d: ["0.10", "0.00"], t: ["0.05", "0.08"] });
  const [sum, discounts] = [col("price").sum(), col("d").sum()];
  const charge = col("price")
    .multiply(lit(1).subtract(col("d")))
    .multiply(lit(1).add(col("t")));
  const totals = { less: sum.subtract(discounts), share: sum.divide(7), half: sum.multiply(0.5), charge: charge.sum() };
  assert.deepEqual(sales.agg({ ...totals, rest: sum.remainder(lit("0.300", "decimal128(4, 3)")) }).toArray(), [
    { less: "7.15", share: "1.035714285714", half: "3.6250", charge: "6.412500", rest: "0.050" },
  ]);
  const wide = decimals("decimal128(38, 2)", { x: ["10.50"], y: ["0.25"] });
  const finer = lit("10.501", "decimal128(5, 3)");
  assert.deepEqual(wide.select({ x: col("x").subtract(col("y")), y: col("x").less(finer) }).toArray(), [
    { x: "10.25", y: true },
  ]);
  assert.throws(() => wide.column("x").subtract(wide.column("y")), /Decimal precision out of range/);
});

testOnDevices("a decimal result of more than 38 digits is an error, and one of 38 is exact", () => {
  const most = 10n ** 38n - 1n;
  const edges = [0n, 1n, -1n, 2n ** 63n, -(2n ** 63n), 2n ** 64n + 1n, 10n ** 19n, -(10n ** 19n) + 1n, most, -most];
  const pairs = edges.flatMap((x) => edges.map((y) => [x, y]));
  const tableOf = (rows) =>
    decimals("decimal128(38, 0)", { x: rows.map(([x]) => `${x}`), y: rows.map(([, y]) => `${y}`) });
  const operations = { add: (x, y) => x + y, subtract: (x, y) => x - y, multiply: (x, y) => x * y };
  for (const [name, exact] of Object.entries(operations)) {
    const fits = ([x, y]) => exact(x, y) <= most && exact(x, y) >= -most;
    const result = (rows) => values(tableOf(rows).select(col("x")[name](col("y"))), "x");
    assert.deepEqual(
      result(pairs.filter(fits)),
      pairs.filter(fits).map(([x, y]) => `${exact(x, y)}`),
    );
    for (const pair of pairs.filter((each) => !fits(each)))
      assert.throws(() => result([pair]), /overflow.*\(row 0\)/, `${name} ${pair}`);
  }
  const quotient = (x, y) => values(tableOf([[x, y]]).select(col("x").divide(col("y"))), "x");
  assert.deepEqual(quotient(most, -(10n ** 13n)), [`-${"9".repeat(25)}.${"9".repeat(12)}`]);
  assert.throws(() => quotient(most, 7n), /overflow/);
  assert.throws(() => quotient(1n, 0n), /divide by zero/);
});

test("one row of a table of long strings is joined by its own size", () => {
  const long = bh.table({ k: [1, 2], text: ["short", "x".repeat(2e7)] });
  const many = bh.table({ k: new BigInt64Array(100_000).fill(1n) });
  assert.equal(long.head(1).join(many, "k").numRows, 100_000);
});

test("long chains of verbs, and very many aggregates, take launches in proportion", async () => {
  let table = three;
  const { launches } = costOf(() => {
    for (let i = 0; i < 2000; i++) {
      table = table.withColumns({ a: col("a").add(1) });
      assert.equal(table.numRows, 3);
    }
  });
  const first = three.withColumns({ a: col("a").add(1) });
  const [each, linesOfEach] = [costOf(() => first.numRows).launches, first.explain().split("\n").length];
  assert.deepEqual(
    [values(table, "a"), launches, table.explain().split("\n").length],
    [[2001n, 2002n, 2003n], 2000 * each, 2000 * linesOfEach],
  );
  let stream = await bh.stream([three, three]);
  for (let i = 0; i < 3000; i++) stream = stream.slice(0).withColumns({ a: col("a").add(1) });
  assert.deepEqual(values(await stream.slice(2, 2).collect(), "a"), [3003n, 3001n]);
  const means = Object.fromEntries(range(2000).map((i) => [`m${i}`, col("a").mean()]));
  assert.equal(three.agg(means).toArray()[0].m1999, 2);
});

test("a stream's small batches are merged before any kernel runs", async () => {
  const stream = await bh.stream(range(3000).map((i) => ({ a: [i] })));
  const before = bh.stats().launches;
  assert.deepEqual((await stream.filter(col("a").greater(2997)).agg(col("a").sum())).toArray(), [{ a: 5997n }]);
  assert.ok(bh.stats().launches - before < 20);
});

test("isIn takes a long plain array, which may change afterwards", () => {
  const names = range(100_000).map((i) => `name ${i}`);
  const query = bh.table({ s: ["name 99999", "other"] }).select(col("s").isIn(names));
  names.fill("other");
  assert.deepEqual(values(query, "s"), [true, false]);
});

test("expressions and keys are not limited by what one kernel can take", () => {
  const chosen = range(70).reduce((otherwise, i) => col("a").equal(i).ifElse(`is ${i}`, otherwise), lit("none"));
  assert.deepEqual(values(bh.table({ a: [0, 69, 70] }).select({ chosen }), "chosen"), ["is 0", "is 69", "none"]);
  const wide = bh.table(Object.fromEntries(range(500).map((i) => [`c${i}`, [i, i, i === 499 ? -1 : i]])));
  assert.deepEqual(values(wide.unique(), "c499"), [499n, -1n]);
});

test("parts whose dictionary indices have been widened can be concatenated with parts whose have not", () => {
  const [a, b] = ["a", "b"].map((prefix) =>
    bh.table({
      k: bh.array(
        range(100).map((i) => prefix + i),
        "dictionary<string, int8>",
      ),
    }),
  );
  const kept = bh.concat([a, b]).filter(col("k").notEqual("a0"));
  const expected = [...values(a, "k").slice(1), ...values(b, "k"), ...values(a, "k")];
  assert.deepEqual(values(bh.concat([kept, a]), "k"), expected);
  assert.equal(kept.numRows, 199);
  assert.deepEqual(values(bh.concat([kept, a]), "k"), expected);
});
