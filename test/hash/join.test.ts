import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const KINDS = ["inner", "left", "right", "full", "semi", "anti"];

/** The pairs of row numbers, in the order that a join promises. A null key is undefined here. */
function expectedPairs(left, right, how) {
  const rowsOf = new Map();
  right.forEach((key, row) => {
    if (key !== undefined) rowsOf.has(key) ? rowsOf.get(key).push(row) : rowsOf.set(key, [row]);
  });
  const pairs = left.flatMap((key, row) => {
    const matches = rowsOf.get(key) ?? [];
    if (how === "semi" || how === "anti") return matches.length > 0 === (how === "semi") ? [[row]] : [];
    if (matches.length === 0 && (how === "left" || how === "full")) return [[row, null]];
    return matches.map((match) => [row, match]);
  });
  if (how !== "right" && how !== "full") return pairs;
  const met = new Set(left.filter((key) => key !== undefined));
  return [...pairs, ...right.flatMap((key, row) => (met.has(key) ? [] : [[null, row]]))];
}

/** `left` and `right` have an array or a column for each key. */
function checkJoins(left, right, kinds = KINDS) {
  const on = Object.keys(left);
  const [[one, oneKeys], [other, otherKeys]] = [left, right].map((keys) => {
    const table = bh.table(keys);
    const row = Int32Array.from({ length: table.numRows }, (_, i) => i);
    return [table.withColumns({ row }), textsOf(table, on)];
  });
  for (const how of kinds) {
    const pairs = expectedPairs(oneKeys, otherKeys, how);
    const result = one.join(other, { on, how });
    result.columnNames.slice(on.length).forEach((name, side) => {
      const wanted = pairs.map((pair) => pair[side]);
      assert.deepEqual(result.column(name).toArray(), wanted, `${name} of a ${how} join`);
    });
    const keys = pairs.map(([row, match]) => (row === null ? otherKeys[match] : oneKeys[row]));
    assert.deepEqual(textsOf(result, on), keys, `the keys of a ${how} join`);
  }
}

function textsOf(table, names) {
  const columns = names.map((name) => table.column(name).toArray());
  return columns[0].map((_, row) => {
    const values = columns.map((column) => column[row]);
    if (values.includes(null)) return undefined;
    return values.map((value) => (typeof value === "object" ? JSON.stringify(value) : value)).join("|");
  });
}

const random = randomNumbers(6);
const draws = (rows, count) =>
  Array.from({ length: rows }, () => (random() < 0.05 ? null : Math.floor(random() * count)));
const mapped = (numbers, change, type) =>
  bh.array(
    numbers.map((number) => (number === null ? null : change(number))),
    type,
  );
const integers = (numbers, type = "int32") => mapped(numbers, (number) => number, type);
const texts = (numbers, type = "string") => mapped(numbers, (number) => `key ${number}`.repeat(1 + (number % 4)), type);
const [LEFT, REPEATED] = [draws(3000, 1500), draws(2500, 2000)];
const DISTINCT = [null, ...new Set(REPEATED)];

testOnDevices("every kind of join pairs the right rows, in order", () => {
  for (const right of [DISTINCT, REPEATED, [], [null]]) checkJoins({ k: integers(LEFT) }, { k: integers(right) });
  checkJoins({ k: integers([]) }, { k: integers(REPEATED) });
  checkJoins({ k: integers(Array(3).fill(1)) }, { k: integers(Array(5000).fill(1)) });
});

testOnDevices("keys of any type join, alone and together", () => {
  const makers = [
    texts,
    (numbers) => mapped(numbers, (number) => BigInt(number) << 45n, "int64"),
    (numbers) => mapped(numbers, (number) => [Number.NaN, 0, -0][number % 50] ?? number / 3, "float64"),
    (numbers) => mapped(numbers, (number) => `${number}.25`, "decimal128(30, 2)"),
    (numbers) => mapped(numbers, (number) => ({ a: (number % 40) + 0.5, b: [`${number >> 5}`] })),
  ];
  for (const make of makers) checkJoins({ k: make(LEFT) }, { k: make(REPEATED) }, ["full"]);
  const two = (rows) => ({ a: texts(draws(rows, 40)), b: integers(draws(rows, 50)) });
  checkJoins(two(3000), two(1000), ["inner", "full", "anti"]);
});

testOnDevices("the two sides' keys may differ in width, layout and encoding", () => {
  checkJoins({ k: integers(LEFT, "int16") }, { k: integers(DISTINCT, "uint32") }, ["full"]);
  checkJoins({ k: texts(LEFT, "large_string") }, { k: texts(DISTINCT, "string_view") }, ["full"]);
  const encoded = (numbers) => texts(numbers).dictionaryEncode();
  checkJoins({ k: encoded(LEFT) }, { k: texts(DISTINCT) }, ["full"]);
  checkJoins({ k: encoded(LEFT) }, { k: encoded(REPEATED) }, ["full"]);
});

test("a join of many rows is right", () => {
  const sparse = (numbers) => ({ k: mapped(numbers, (number) => number * 1009, "int32") });
  checkJoins(sparse(draws(300_000, 200_000)), sparse(draws(150_000, 250_000)), ["left"]);
});

test("columns are named and typed before anything runs", () => {
  const left = bh.table({ id: [1, 2], name: ["a", "b"] });
  const right = bh.table({ key: [2, 3], name: ["x", "y"] });
  assert.deepEqual(left.join(right, { leftOn: "id", rightOn: "key", how: "full" }).toArray(), [
    { id: 1n, name: "a", name_right: null },
    { id: 2n, name: "b", name_right: "x" },
    { id: 3n, name: null, name_right: "y" },
  ]);
  assert.deepEqual(left.join(right, "name").columnNames, ["id", "name", "key"]);
  const keys = { leftOn: "id", rightOn: "key" };
  assert.throws(() => left.join(right, { ...keys, suffix: "" }), /two columns named "name"/);
  assert.throws(() => left.join(right, { ...keys, how: "outer" }), /how must be "inner" \| "left"/);
  assert.throws(() => left.join(right, "id"), /There is no column "id"/);
  assert.throws(() => left.join(right, { leftOn: "id" }), /either `on`, or both/);
  assert.throws(() => left.join(right, { leftOn: "id", rightOn: ["key", "name"] }), /1 left keys but 2 right/);
  assert.throws(() => left.join(right, { leftOn: "id", rightOn: "name" }), /"id" \(int64\) and "name" \(string\)/);
  assert.throws(() => left.join({ id: [1] }, "id"), /join takes a Table/);
});

test("a result that cannot fit is refused before it is made, with its number of rows", () => {
  const same = bh.table({ k: new Int32Array(100_000) });
  assert.throws(() => same.join(same, "k").numRows, { kind: "capacity", message: /has 10000000000 rows/ });
  const wide = same.slice(0, 60_000).withColumns({ text: Array(60_000).fill("x".repeat(1000)) });
  assert.throws(() => wide.join(wide, "k").numRows, { kind: "memory", message: /has 3600000000 rows, which need/ });
});

testOnDevices("build keys that rise from row to row, or nearly do, find their rows", () => {
  const random = randomNumbers(31);
  const rising = [];
  for (let key = -70; rising.length < 400; key += 1 + Math.floor(random() ** 6 * 150)) rising.push(key);
  const probes = Array.from({ length: 1500 }, (_, row) => (row % 3 ? rising[row % 400] : row * 5 - 200));
  const changed = (row, key) => rising.with(row, key);
  for (const keys of [rising, changed(399, rising[398]), changed(0, rising[7] + 1), changed(200, null), [rising[3]]]) {
    checkJoins({ key: bh.array(probes, "int32") }, { key: bh.array([0, ...keys], "int32").slice(1) });
  }
});
