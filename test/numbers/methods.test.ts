// What TypeScript callers see. The values of every function are held to pyarrow's in test/conformance.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { costOf, testOnDevices } from "../support/engine.js";

const typed = (column) => [bh.typeName(column.type), column.toArray()];

test("a plain number takes the column's type where that holds it, and is never rounded", () => {
  const small = bh.array([100, null], "int8");
  assert.deepEqual(typed(small.subtract(1n)), ["int8", [99, null]]);
  assert.deepEqual(typed(small.add(300)), ["int64", [400n, null]]);
  assert.deepEqual(typed(small.add(0.5)), ["float64", [100.5, null]]);
  assert.deepEqual(typed(small.fillNull(7)), ["int8", [100, 7]]);
  assert.throws(() => small.fillNull(0.5), /0.5 was truncated/);
  assert.deepEqual(bh.array([0.1], "float32").equal(0.1).toArray(), [false]);
  assert.deepEqual(
    bh
      .array([2n ** 53n + 1n])
      .equal(2n ** 53n)
      .toArray(),
    [false],
  );
  assert.throws(() => bh.array([1.5]).add(2n ** 53n + 1n), /9007199254740993 not in range/);
  assert.deepEqual(typed(bh.array(["19.99"], "decimal128(6, 2)").add(0.01)), ["decimal128(7, 2)", ["20.00"]]);
  assert.deepEqual(typed(bh.array([90], "duration[s]").multiply(2)), ["duration[s]", [180n]]);
});

test("cast takes a type's name, and options that allow a loss", () => {
  const values = bh.array([1.5, -300, Number.NaN, null]);
  assert.throws(() => values.cast("int8"), /Float value 1.5 was truncated converting to int8 \(row 0\)/);
  assert.deepEqual(values.cast("int8", { safe: false }).toArray(), [1, -128, 0, null]);
  assert.deepEqual(bh.array([300]).cast("int8", { allowIntOverflow: true }).toArray(), [44]);
  assert.throws(() => bh.table({ values }).select(bh.col("values").cast("list<int8>")), /Unsupported cast/);
});

test("a cast that keeps the layout runs no kernel", () => {
  const [times, text] = [bh.array([1, 2], "timestamp[ms]"), bh.array(["a", null])];
  assert.equal(
    costOf(() => [times.cast("int64"), times.cast("timestamp[ms, tz=UTC]"), text.cast("binary")]).launches,
    0,
  );
});

test("casts that pyarrow lacks follow from those that it has", () => {
  const cast = (values, from, to) => bh.array(values, from).cast(to).toArray();
  assert.deepEqual(cast([true, false], "bool", "float16"), [1, 0]);
  assert.deepEqual(cast(["0.25"], "decimal32(4, 2)", "float16"), [0.25]);
  assert.deepEqual(cast([5, null, 7, 5], "int32", "dictionary<values=string, indices=int8>"), ["5", null, "7", "5"]);
  assert.deepEqual(cast([[1, 2], null, [3]], "list<int8>", "list_view<string>"), [["1", "2"], null, ["3"]]);
});

test("round_to_multiple takes a decimal's multiple as a number or as text", () => {
  const prices = bh.array(["1.02", "-1.03"], "decimal64(5, 2)");
  for (const multiple of [0.05, "0.05"])
    assert.deepEqual(prices.roundToMultiple(multiple).toArray(), ["1.00", "-1.05"]);
  assert.throws(() => prices.roundToMultiple("0.001"), /does not hold the multiple 0.001/);
  assert.throws(() => prices.roundToMultiple(0.014), /does not hold the multiple 0.014/);
});

testOnDevices("a seed gives one stream, of which a shorter draw is the start", () => {
  const draw = (length, initializer) => bh.call("random", [], { length, initializer }).toArray();
  const stream = draw(5000, 0);
  // The first two words of Philox4x32-10's published answer for zeros.
  assert.equal(stream[0], Number(0x6627e8d5e169c58dn >> 11n) / 2 ** 53);
  assert.deepEqual(draw(33, 0n), stream.slice(0, 33));
  assert.notDeepEqual(draw(4, 2n ** 32n), stream.slice(0, 4));
  assert.notDeepEqual(draw(4), draw(4));
  const tenths = Array.from({ length: 10 }, (_, tenth) => stream.filter((x) => Math.floor(x * 10) === tenth).length);
  assert.ok(
    tenths.every((count) => Math.abs(count - 500) < 85),
    `${tenths}`,
  );
});
