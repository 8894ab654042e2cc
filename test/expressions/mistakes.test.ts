// Something that the user wrote must not be without effect, or have another than it seems to have.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col, lit } from "broadhead";
import { afterEach, test } from "vitest";
import { withWarningsTo } from "#src/warnings.js";
import "../support/unoptimised.js";

const table = bh.table({ o: ["SFO", "JFK", "SFO"], d: [90, 20, 5], x: [1, null, 5] });
const [o, d, x] = table.columnNames.map((name) => col(name));

function warningsOf(work) {
  const found = [];
  withWarningsTo((message) => found.push(message) > 0, work);
  return found;
}
afterEach(() => bh.setWarnings(true));

test("no public call ignores a surplus argument", async () => {
  const stream = await bh.stream(table);
  const objects = { bh, table, stream, column: table.column("d"), expr: d, groups: table.groupBy("o") };
  // Classes, and what the language or `map` calls with arguments of its own.
  const exempt = /^([A-Z].*|typeName|constructor|then|catch|finally|toJSON|toString|valueOf)$/;
  const surplus = Array(9).fill(Symbol("surplus"));
  for (const [owner, object] of Object.entries(objects)) {
    const names = new Set();
    for (let own = object; own && own !== Object.prototype; own = Object.getPrototypeOf(own))
      for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(own)))
        if (typeof (owner === "bh" ? object[name] : value) === "function" && !exempt.test(name)) names.add(name);
    assert.ok(names.size >= 3, owner);
    for (const name of names) {
      // Some arguments are checked only by the verb that takes the expression.
      const use = async () => {
        const result = await object[name](...surplus);
        if (result instanceof bh.Expr) table.select({ result });
      };
      await assert.rejects(use, bh.BroadheadError, `${owner}.${name}`);
    }
  }
  const calls = [
    () => col("o", "d"),
    () => lit(1, "int8", 2),
    () => bh.countAll("o"),
    () => bh.table({ a: [1] }, { a: "int8" }),
    () => bh.array([1], "int8", true),
    () => bh.withDevice("cpu", () => 1, 2),
    () => table.column("o", "d"),
    () => table.head(1, 2),
    () => table.column("d").slice(0, 1, 2),
    () => table.column("d").plot.histogram({}, 5),
    () => d.alias("a", "b"),
  ];
  for (const call of calls) assert.throws(call, /an argument too many/, String(call));
  assert.deepEqual(table.select(["o", "d"].map(col)).columnNames, ["o", "d"]);
  assert.equal([{ a: [1] }].map(bh.table)[0].numRows, 1);
});

test("no option is ignored", async () => {
  await assert.rejects(table.collect({ onprogress() {} }), /no option "onprogress". Did you mean "onProgress"/);
  await assert.rejects((await bh.stream(table)).collect({ signal: true }), /signal must be an AbortSignal/);
  assert.throws(() => table.toArray({ integer: "number" }), /Did you mean "integers"/);
  assert.throws(() => table.toArray("number"), /takes its options as an object/);
  assert.throws(() => d.round(1, { ndigits: 2 }), /two values for ndigits/);
  assert.throws(() => bh.setWarnings({ integerDivison: false }), /Did you mean "integerDivision"/);
});

test("every condition of a filter holds", () => {
  const conditions = [o.eq("SFO"), d.lt(50)];
  assert.equal(table.filter(...conditions).numRows, 1);
  assert.deepEqual(table.agg(d.filter(...conditions).sum()).toArray(), [{ d: 5n }]);
});

test("operators on a Column are errors, as on an expression", () => {
  for (const use of [(value) => value > 15, (value) => value * 1.6, (value) => value + 1])
    for (const value of [d, table.column("d")]) assert.throws(() => use(value), /Operators do not work.*gt\(1\)/);
});

test("a table as JSON is its rows, and as text is the table", async () => {
  const odd = bh.table({
    n: [1, 2n ** 60n],
    items: [[2], null],
    at: [new Date(0), null],
    bytes: [Uint8Array.of(7), null],
  });
  assert.deepEqual(JSON.parse(JSON.stringify(odd)), [
    { n: 1, items: [2], at: "1970-01-01T00:00:00.000Z", bytes: [7] },
    { n: "1152921504606846976", items: null, at: null, bytes: null },
  ]);
  assert.equal(JSON.stringify(table.column("x")), "[1,null,5]");
  assert.match(String(table), /^3 rows × 3 columns\n.*SFO/s);
  assert.match(`${table.column("o")}`, /^3 rows\n.*JFK/s);
  const stream = await bh.stream(table);
  assert.match(String(stream), /^Stream of o: string/);
  assert.throws(() => JSON.stringify(stream), /collect/);
});

test("toArray can give safe integers as numbers", () => {
  const big = bh.table({ n: [2 ** 53 - 1, 2n ** 53n, null], s: [{ a: [-1] }, null, null] });
  assert.deepEqual(big.column("n").toArray({ integers: "number" }), [2 ** 53 - 1, 2n ** 53n, null]);
  assert.deepEqual(big.toArray({ integers: "number" })[0], { n: 2 ** 53 - 1, s: { a: [-1] } });
});

test("text that names a column or an aggregate stays a constant, with a warning", () => {
  assert.match(warningsOf(() => table.agg({ d: "mean" }))[0], /col\("d"\)\.mean\(\)/);
  assert.match(warningsOf(() => table.groupBy({ from: "o" }))[0], /col\("o"\); for the text, bh.lit\("o"\)/);
  const [warning] = warningsOf(() => assert.deepEqual(table.select({ z: "d" }).column("z").toArray(), ["d", "d", "d"]));
  assert.match(warning, /select gives "z" the text "d".*\n {4}at .*mistakes\.test\.ts/);
  assert.deepEqual(
    warningsOf(() => table.select({ z: "mean", w: lit("d"), v: "other" })),
    [],
  );
});

test("the methods or and and warn where a null would change the answer", () => {
  const lost = () => assert.equal(table.filter(x.isNull().or(x.greater(3))).numRows, 1);
  assert.match(warningsOf(lost)[0], /bh\.or\(a, b\)/);
  assert.equal(warningsOf(() => table.withColumns({ y: x.add(1) }).filter(col("y").gt(3).or(d.gt(10)))).length, 1);
  assert.match(warningsOf(() => table.select({ z: x.gt(3).and(d.gt(50)) }))[0], /bh\.and/);
  const harmless = () => {
    table.filter(o.eq("JFK").or(d.gt(50)));
    table.filter(x.lt(2).or(x.gt(4)));
    table.filter(x.gt(3).and(d.gt(10)));
    table.filter(x.isValid()).filter(x.gt(3).or(d.gt(10)));
    assert.equal(table.filter(bh.or(x.isNull(), x.gt(3))).numRows, 2);
  };
  assert.deepEqual(warningsOf(harmless), []);
});

test("dividing integers warns once for each place, unless that is turned off", () => {
  const hours = () => table.select(d.divide(60));
  const found = warningsOf(() => {
    for (let turn = 0; turn < 3; turn++) hours();
    table.agg(d.sum().divide(60));
    table.select({ a: d.divide(1.5), b: d.truediv(60), c: d.floordiv(60) });
  });
  assert.deepEqual(
    found.map((message) => /truediv.*integerDivision: false/.test(message)),
    [true, true],
  );
  assert.deepEqual(hours().column("d").toArray(), [1n, 0n, 0n]);
  bh.setWarnings({ integerDivision: false });
  assert.equal(warningsOf(() => table.select({ a: d.divide(60), b: "o" })).length, 1);
  bh.setWarnings(false);
  assert.deepEqual(
    warningsOf(() => table.select({ b: "o" })),
    [],
  );
});

test("a filter by a plain false warns", () => {
  assert.match(warningsOf(() => table.filter(o === "SFO"))[0], /plain false.*Use eq/);
});

test("a forgotten await is named", async () => {
  const promise = bh.stream(table);
  assert.throws(() => promise.filter(d.gt(1)), /promise, which has no filter. Put `await`/);
  assert.throws(() => table.collect().numRows, /Put `await`/);
  for (const use of [() => table.join(promise, "o"), () => bh.table(promise), () => table.filter(promise)])
    assert.throws(use, /needs an `await`/);
  assert.ok((await promise) instanceof bh.Stream);
});

test("an error about types names the column and the remedy", () => {
  const remedy = /The column "d" has type int64. "15" is text. For the number, write 15 without quotes/;
  assert.throws(() => table.filter(d.greater("15")), remedy);
  assert.throws(() => table.filter(d.gt("15")), remedy);
  assert.throws(() => table.column("d").greater("15"), remedy);
  assert.throws(() => table.filter(d.gt("x")), /write col\("x"\)/);
  assert.throws(() => table.filter(o.eq(1)), /Write "1" for text/);
  assert.throws(() => bh.table({ t: [new Date(0)] }).select(col("t").add("90d")), /offsetBy\("90d"\)/);
});

test("an error in a value leads back to where its expression was written", async () => {
  const harmless = () => d.cast("int16");
  const culprit = () => o.cast("int32");
  const blames = (error) => /^[^\n]*\n {4}at culprit /.test(error.stack) && !/at harmless/.test(error.stack);
  assert.throws(() => table.select(harmless(), culprit()).toArray(), blames);
  await assert.rejects((await bh.stream(table)).select(harmless(), culprit()).collect(), blames);
});
