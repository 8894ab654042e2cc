import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { oneChunk } from "#src/arrow/data.js";
import { types } from "#src/arrow/type.js";
import { pinTier } from "#src/device/tiers.js";
import { wrapColumn } from "#src/frame/column.js";
import { costOf, randomNumbers, testOnDevices } from "../support/engine.js";
import { numbersOf, sortedRows } from "./reference.js";

const random = randomNumbers(6);
const below = (limit) => Math.floor(random() * limit);
const wide = () => BigInt.asIntN(64, (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32)));
const many = (length, make) => Array.from({ length }, (_, row) => make(row));
const kernelsOf = (result) => [...result.explain().matchAll(/^ {2}\w+\/\w+: (\w+)/gm)].map((match) => match[1]);
/** Several threadgroups of the GPU form, or several tasks of the CPU's. */
const rowsFor = ({ name }) => (name === "emulator" ? 9000 : 140_000);

const SHAPES = {
  distinct: wide,
  equal: () => 7n,
  skewed: () => (random() < 0.9 ? 1n : random() < 0.5 ? null : wide()),
  "high bits only": () => BigInt(below(1000)) << 50n,
  "an outlier": (row) => (row === 5 ? -(2n ** 63n) : BigInt(below(2 ** 20)) - 9n),
  "runs about as long as a short one": () => (BigInt(below(190)) << 48n) + BigInt(below(9)),
  floats: () => [null, Number.NaN, 0, -0, 1e9 + random(), random() - 0.5][below(6)],
  "shared prefixes": () => [null, `${"a".repeat(60)}${below(300)}`, `${"b".repeat(90)}${below(9)}`, ""][below(4)],
  "trailing zeros": () => `x${"\0".repeat(below(40))}`,
  "one very long string": (row) => (row % 4000 === 9 ? `5${"z".repeat(200_000)}${-row}` : String(below(1e5))),
};

function checkSort(keys, what) {
  const table = bh.table(Object.fromEntries(keys.map(({ values }, i) => [`k${i}`, values])));
  const sortKeys = keys.map(({ descending, nullsFirst }, i) => [
    `k${i}`,
    descending ? "descending" : "ascending",
    nullsFirst ? "at_start" : "at_end",
  ]);
  const expected = sortedRows(keys);
  assert.deepEqual(numbersOf(bh.call("sort_indices", [table], { sortKeys })), expected, what);
  for (const k of [10, 1500]) {
    assert.deepEqual(numbersOf(bh.call("select_k_unstable", [table], { k, sortKeys })), expected.slice(0, k), what);
  }
}

testOnDevices("awkward keys sort stably, and top-k gives the sort's first rows", (device) => {
  Object.entries(SHAPES).forEach(([what, make], i) => {
    checkSort([{ values: many(rowsFor(device), make), descending: i % 2 === 1, nullsFirst: i % 3 === 1 }], what);
  });
});

test("a thousand awkward keys sort stably", () => {
  for (const [name, draw] of Object.entries(SHAPES)) {
    checkSort([{ values: many(1024, draw), descending: below(2) === 0, nullsFirst: below(2) === 0 }], name);
  }
});

testOnDevices("later keys break the ties of earlier ones, each in its own direction", (device) => {
  const rows = rowsFor(device);
  const few = [null, wide(), wide(), wide()];
  checkSort([
    { values: many(rows, () => few[below(4)]), nullsFirst: true },
    { values: many(rows, SHAPES["shared prefixes"]), descending: true },
    { values: many(rows, SHAPES.floats) },
  ]);
});

testOnDevices("a threadgroup carries its counts from one tile to the next", ({ name }) => {
  const values = Int32Array.from({ length: { emulator: 53_000, cpu: 1_000_000 }[name] ?? 20_000_000 }, () =>
    below(200),
  );
  const order = bh.array(values).sortIndices().cast("int32").toArrow().toArray();
  const ascends = (row, i) => i === 0 || (values[order[i - 1]] - values[row] || order[i - 1] - row) < 0;
  assert.equal(order.length, values.length);
  assert.ok(order.every(ascends));
});

test("the work follows the bits that vary, wherever they are", () => {
  const launches = (make) => {
    const column = bh.array(many(5000, make));
    return bh.withDevice("cpu", () => pinTier("fused", () => costOf(() => column.arraySortIndices()).launches));
  };
  const usual = launches(wide);
  assert.equal(
    launches(SHAPES["high bits only"]),
    launches(() => BigInt(below(1000))),
  );
  assert.ok(launches(SHAPES["high bits only"]) < usual);
  assert.ok(!kernelsOf(bh.array(many(5000, SHAPES.equal)).arraySortIndices()).includes("move_keys"));
  const prefixed = (length) => launches(() => `${"p".repeat(length)}${below(1000)}`);
  assert.equal(prefixed(5000), prefixed(50));
});

test("millions of rows sort, select and rank", () => {
  const values = Float64Array.from({ length: 2_000_003 }, () => Math.tan(random() * 3));
  const [column, expected] = [bh.array(values), values.toSorted()];
  const floatsOf = (result) => result.toArrow().toArray();
  assert.deepEqual(floatsOf(column.take(column.sortIndices())), expected);
  assert.deepEqual(floatsOf(bh.array(expected).take(column.rank().subtract(1))), values);
  assert.equal(column.median(), expected[1_000_001]);
  assert.deepEqual(floatsOf(bh.table({ column }).sort("column").head(1000).column(0)), expected.slice(0, 1000));
  const parted = floatsOf(column.take(column.partitionNthIndices(500_000)));
  assert.equal(parted[500_000], expected[500_000]);
  assert.deepEqual(parted.slice(0, 500_000).sort(), expected.slice(0, 500_000));
});

test("top-k is right when its sample is misled", () => {
  // The smallest values are in just the rows that the sample takes.
  const values = many(16384 * 15, (row) => (row % 15 === 0 ? row : 1e9 - row));
  const top = bh.table({ values }).sort("values").head(3000).column(0);
  assert.deepEqual(
    top.toArray(),
    many(3000, (i) => BigInt(i * 15)),
  );
});

testOnDevices("a quantile is selected by histograms", (device) => {
  const values = many(rowsFor(device) + 1, () => (random() < 0.4 ? 0 : random() ** 9));
  const levels = bh.array(values).quantile([0.25, 0.5, 1]);
  const expected = values.toSorted((x, y) => x - y);
  assert.deepEqual(
    levels.toArray(),
    [0.25, 0.5, 1].map((q) => expected[q * rowsFor(device)]),
  );
  assert.ok(kernelsOf(levels).includes("count_bins"));
});

test("a quantile of many rows is found near a sample's, or by histograms if the sample misleads", () => {
  const rows = 16384 * 33 + 1;
  const check = (draw, q, type = "float64") => {
    const values = many(rows, draw);
    const expected = Float64Array.from(values.filter((x) => x !== null && !Number.isNaN(x))).sort();
    const level = bh.array(values, type).quantile({ q, interpolation: "lower" });
    assert.deepEqual(
      level.toArray(),
      [q].flat().map((each) => expected[Math.floor(each * (expected.length - 1))]),
    );
  };
  const mixed = () => [null, Number.NaN, random() - 0.5, random() * 1e9][below(4)];
  for (const q of [0, 0.3, 0.5, 1]) check(mixed, q);
  // Several levels each have bounds of their own, which may overlap or be the same.
  for (const draw of [mixed, () => below(3), (row) => (row % 33 === 0 ? row : 1e9 - row)]) {
    for (const levels of [
      [0.25, 0.5, 0.75],
      [1, 0.501, 0, 0.5, 0.5],
    ])
      check(draw, levels);
  }
  check(() => below(3), 0.5);
  check((row) => (row % 33 === 0 ? row : 1e9 - row), 0.5);
  check((row) => (row % 33 === 0 ? null : row), 0.5);
  check(() => (random() < 0.9 ? null : below(2e9) - 1e9), 0.9, "int32");
  const withNull = bh.array(many(rows, (row) => (row === rows - 1 ? null : row)));
  assert.equal(withNull.median({ skipNulls: false }), null);
  assert.equal(withNull.median({ minCount: rows }), null);
  assert.equal(withNull.median({ minCount: rows - 1 }), (rows - 2) / 2);
});

test("a quantile of a few rows takes one launch, and is the value at its place of the stable sort", () => {
  const draws = [
    () => [0, -0, -1, 1][below(4)],
    () => (random() - 0.5) * 2 ** below(900),
    () => 1 + below(300) * 2 ** -52,
  ];
  for (const draw of draws) {
    for (const rows of [1, 2, 257, 1024]) {
      const values = many(rows, draw);
      const q = [0, random(), 0.5, 1];
      const found = bh.array(values, "float64").quantile({ q, interpolation: "lower" });
      const sorted = values.toSorted((x, y) => x - y);
      assert.deepEqual(
        found.toArray(),
        q.map((level) => sorted[Math.floor(level * (rows - 1))]),
      );
      assert.equal(kernelsOf(found).length, 1);
    }
  }
});

const people = bh.table({ name: ["ann", "bo", null, "cy", "di"], age: [31n, null, 31n, 45n, 20n] });
const names = (table) => table.column("name").toArray();

test("sort takes names and expressions, with options for all keys or for each", () => {
  assert.deepEqual(names(people.sort("age")), ["di", "ann", null, "cy", "bo"]);
  assert.deepEqual(names(people.sort("age", { descending: true, nullsFirst: true })), ["bo", "cy", "ann", null, "di"]);
  assert.deepEqual(names(people.sort(["age", "name"], { nullsFirst: [false, true] })), ["di", null, "ann", "cy", "bo"]);
  assert.deepEqual(names(people.sort(col("age").negate())), ["cy", "ann", null, "di", "bo"]);
  assert.deepEqual(names(people.head(2)), ["ann", "bo"]);
});

test("head and slice after sort run as top-k, and leave the sorted table whole", () => {
  const sorted = people.sort("age", { descending: true });
  assert.match(sorted.head(2).explain(), /^top-k/);
  assert.deepEqual(names(sorted.slice(1, 2)), ["ann", null]);
  assert.deepEqual(names(sorted.head(0)), []);
  assert.deepEqual(names(sorted.head(99)), names(sorted));
  assert.equal(sorted.numRows, 5);
});

test("sort and head refuse bad arguments at once", () => {
  assert.throws(() => people.sort("agee"), /no column "agee". Did you mean "age"/);
  assert.throws(() => people.sort(), /sort needs a key/);
  assert.throws(() => people.sort("age", { decending: true }), /Did you mean "descending"/);
  assert.throws(() => people.sort("age", { descending: [true, false] }), /one for each of the 1 keys/);
  assert.throws(() => bh.table({ list: [[1]] }).sort("list"), /cannot order values of type list/);
  assert.throws(() => people.head(-1), /whole number of rows, 0 or more, not -1/);
});

test("more than 2^32 - 1 rows are refused with their number, before any work", () => {
  const huge = wrapColumn(oneChunk({ type: types.null, length: 2 ** 32, offset: 0, buffers: [], children: [] }));
  const refusal = { kind: "capacity", message: /4294967296 rows/ };
  const cost = costOf(() => {
    assert.throws(() => huge.sortIndices(), refusal);
    assert.throws(() => huge.selectKUnstable(1, "ascending"), refusal);
    assert.throws(() => huge.partitionNthIndices(1), refusal);
    assert.throws(() => huge.rank(), refusal);
    assert.throws(() => bh.array([0n]).inversePermutation(2 ** 32 - 1), refusal);
  });
  assert.equal(cost.launches, 0);
});
