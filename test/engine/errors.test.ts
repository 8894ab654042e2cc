import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { interruptFlag } from "#src/device/interrupt.js";

const numbers = bh.array([1, 2, 3]);
const table = bh.table({ delay: numbers, origin: ["SFO", "JFK", "SFO"] });

const CASES = [
  ["a wrong type", () => numbers.add(table.column("origin")), "unsupported", /add has no kernel .*\(int64, string\)/],
  ["a wrong type, at once", () => table.select(col("origin").sum()), "unsupported", /sum has no kernel .*\(string\)/],
  ["a condition that is no bool", () => table.filter(col("delay")), "type", /bool, not int64/],
  ["unequal lengths", () => numbers.add([1, 2]), "invalid", /add: .*same length.* 3 rows and another 2/],
  ["a mask of another length", () => numbers.filter([true]), "invalid", /filter: .*same length/],
  ["unequal columns", () => bh.table({ a: [1], b: [1, 2] }), "invalid", /"a" has 1 rows and "b" has 2/],
  ["an unknown column", () => table.filter(col("dealy").greater(1)), "key", /no column "dealy". Did you mean "delay"/],
  ["an unknown key", () => table.groupBy("nothing"), "key", /no column "nothing". Choose from "delay", "origin"/],
  ["an index past the end", () => numbers.take([0, 3]), "index", /take: Index 3 out of bounds for 3 rows \(row 1\)/],
  ["a negative index", () => table.take([-1]), "index", /Index -1 out of bounds/],
  ["an unknown function", () => bh.call("mutliply", [numbers, 2]), "key", /Did you mean "multiply"/],
  [
    "an unknown option",
    () => numbers.sum({ skipNull: true }),
    "type",
    /no option "skipNull". Did you mean "skipNulls"/,
  ],
  ["a bad option", () => numbers.count({ mode: "some" }), "invalid", /mode must be "only_valid" \| .*not 'some'/],
  ["a missing argument", () => numbers.add(), "type", /add takes 2 arguments \(x, y\), but got 1/],
  ["an undefined argument", () => numbers.add(undefined), "type", /undefined/],
  ["a table for a column", () => bh.call("sum", [table]), "type", /takes a column, not a table/],
  ["a column without an aggregate", () => table.groupBy("origin").agg("delay"), "invalid", /needs an aggregate/],
  ["two columns of one name", () => table.agg(col("delay").min(), col("delay").max()), "invalid", /two columns named/],
  ["an operator on an expression", () => col("delay") > 1, "type", /Use methods/],
  ["a callback for a condition", () => table.filter((row) => row.delay), "type", /not a function/],
];

for (const [what, work, kind, message] of CASES) {
  test(`${what} names its cause, and the engine carries on`, () => {
    assert.throws(work, { name: "BroadheadError", kind, message });
    assert.equal(numbers.sum(), 6n);
  });
}

test("an interrupted table can be computed afterwards", () => {
  const query = table.filter(col("delay").greater(1));
  interruptFlag[0] = 1;
  try {
    assert.throws(() => query.numRows, { kind: "interrupted" });
  } finally {
    interruptFlag[0] = 0;
  }
  assert.equal(query.numRows, 2);
});

test("a number takes the column's type only where it fits exactly", () => {
  const bytes = bh.array([100], "int8");
  assert.deepEqual(
    [bytes.add(1).type.id, bytes.add(1000).type.id, bytes.add(0.5).type.id],
    ["int8", "int64", "float64"],
  );
  assert.deepEqual(bh.array([0.1], "float32").equal(0.1).toArray(), [false]);
  const one = bh.array([1.5]);
  assert.deepEqual([one.multiply(0).at(0), one.multiply(-0).at(0)], [0, -0]);
});
