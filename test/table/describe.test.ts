import assert from "node:assert/strict";
import { array, table } from "broadhead";
import { test } from "vitest";

test("numbers get every statistic, and other types what they have", () => {
  const summary = table({
    n: [4, null, 1, 7, 4, 4],
    word: ["b", "a", null, null, "c", "b"],
    day: array([0, 1, 2, 3, 4, -1], "date32"),
    list: [[1], null, [], [], [], []],
  }).describe();
  const none = [null, null, null];
  assert.deepEqual(Object.fromEntries(summary.columnNames.map((name) => [name, summary.column(name).toArray()])), {
    statistic: ["count", "nulls", "mean", "std", "min", "25%", "50%", "75%", "max"],
    n: [5, 1, 4, Math.sqrt(4.5), 1, 4, 4, 4, 7],
    word: ["4", "2", null, null, "a", ...none, "c"],
    day: ["6", "0", null, null, "1969-12-31", ...none, "1970-01-05"],
    list: ["5", "1", null, null, null, ...none, null],
  });
});

test("a column describes itself: quartiles interpolate, and extremes stay exact", () => {
  const of = (values, type) => array(values, type).describe().column("value").toArray();
  assert.deepEqual(of([1, 2, 3, 4]).slice(4), [1, 1.75, 2.5, 3.25, 4]);
  assert.equal(of([1n, 9007199254740993n]).at(-1), "9007199254740993");
  assert.deepEqual(of([], "int64"), [0, 0, ...Array(7).fill(null)]);
  assert.deepEqual(of([5]).slice(2, 5), [5, null, 5]);
  assert.equal(of(["b", "a"], "dictionary<values=string, indices=int8, ordered=0>")[4], "a");
  assert.deepEqual(table({ statistic: [1] }).describe().columnNames, ["statistic_", "statistic"]);
});
