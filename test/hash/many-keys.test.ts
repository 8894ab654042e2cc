// The ways to group rows that have very many distinct keys: by partitions on the CPU, and by value in any order.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { scoped } from "#src/device/buffer.js";
import { cpuDevice } from "#src/device/cpu.js";
import { onDevice } from "#src/device/current.js";
import { columnData } from "#src/frame/column.js";
import { firstEquals } from "#src/primitives/hash/first-equals.js";
import { KeyProgram } from "#src/primitives/hash/key-program.js";
import { column } from "#src/primitives/rows/row-expr.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const { col } = bh;
const ROWS = 400_003;
const row = Int32Array.from({ length: ROWS }, (_, i) => i);

/** The first row and the number of rows of each key, in order of first appearance. */
function expectedGroups(keys, isKept = () => true) {
  const groups = new Map();
  keys.forEach((key, i) => {
    if (isKept(i)) (groups.get(key) ?? groups.set(key, [i, 0]).get(key))[1]++;
  });
  return groups;
}

function assertGroups(rows, expected, kernel) {
  const result = rows.groupBy("key").agg({ first: col("row").min() }, bh.countAll());
  const launched = bh.withDevice("cpu", () => result.explain());
  assert.match(launched, kernel);
  const [firsts, counts] = [0, 1].map((part) => Float64Array.from(expected.values(), (group) => group[part]));
  assert.deepEqual(Float64Array.from(result.column("first").toArray()), firsts);
  assert.deepEqual(Float64Array.from(result.column("count").toArray(), Number), counts);
}

test("many keys of each kind are grouped by partitions, with nulls, a heavy key and dropped rows", () => {
  const random = randomNumbers(8);
  const keys = Array.from(row, (i) => (i % 97 === 0 ? null : i % 11 === 0 ? 5 : Math.floor(random() * 2 * ROWS)));
  const numbers = bh.array(keys, "int64").multiply(1_000_003);
  const long = bh.array(keys.map((key) => (key === null ? null : `${"long ".repeat(key % 9)}${key} and its end`)));
  for (const key of [numbers, numbers.cast("float64"), numbers.cast("decimal128(30, 9)"), long]) {
    const rows = bh.table({ key, row });
    assertGroups(rows, expectedGroups(keys), /restore_rows/);
    const isKept = (i) => i % 10 !== 3;
    assertGroups(rows.filter(col("row").modulo(10).ne(3)), expectedGroups(keys, isKept), /restore_rows/);
  }
});

/** The key that `mix_word` of shaders/rows/keys/keys.metal turns into this hash. */
function keyWithHash(hash) {
  const inverse = (odd) => Array.from({ length: 6 }).reduce((x) => BigInt.asUintN(64, x * (2n - odd * x)), odd);
  keyWithHash.factors ??= [0xd6e8feb86659fd93n, 0x9e3779b97f4a7c15n].map(inverse);
  return keyWithHash.factors.reduce((word, factor) => {
    const product = BigInt.asUintN(64, word * factor);
    return product ^ (product >> 32n);
  }, hash);
}

test("a key that has the hash of null stays apart from null", () => {
  const keys = Array.from(row, (i) => BigInt(i) * 1_000_003n);
  [keys[5], keys[300_000], keys[300_001]] = [null, keyWithHash(0x6c6c756e6c6c756en), null];
  assertGroups(bh.table({ key: bh.array(keys, "uint64"), row }), expectedGroups(keys), /restore_rows.*hash_slots/s);
});

test("keys that crowd into one partition are left to the shared table", () => {
  const isRefused = (spread) => {
    const keys = bh.array(BigUint64Array.from({ length: 60_000 }, (_, i) => keyWithHash(BigInt(i) * spread)));
    const program = () => new KeyProgram([column(columnData(keys).chunks[0])], keys);
    return onDevice(cpuDevice(), () => scoped(() => firstEquals(program()) === undefined));
  };
  assert.deepEqual([2n ** 48n + 2n ** 16n, 2n ** 16n].map(isRefused), [false, true]);
});

testOnDevices("keys of a narrow range give the same groups when their order is waived", (device) => {
  const random = randomNumbers(9);
  const length = 2 ** 18 + 5;
  const variants = [
    ["int32", 1, -40_000, null],
    ["int64", 5, 2 ** 40, undefined],
    ["date32", 1, 100, undefined],
  ];
  for (const [type, step, lowest, sometimes] of variants.slice(0, device.name === "emulator" ? 2 : 3)) {
    const drawn = Array.from({ length }, (_, i) =>
      sometimes === null && i % 50_000 === 7 ? null : lowest + step * Math.floor(random() * 90_000),
    );
    const key = bh.array(drawn, type === "int64" ? type : "int32").cast(type);
    const rows = bh.table({ key, row: row.subarray(0, length) }).filter(col("row").modulo(10).ne(3));
    const totals = { first: col("row").first(), sum: col("row").sum(), distinct: col("row").modulo(3).nUnique() };
    const waived = rows.groupBy("key", { maintainOrder: false }).agg(totals);
    assert.doesNotMatch(waived.explain().split("accumulate")[0], /range_slots/);
    const sorted = waived.sort("first");
    const ordered = rows.groupBy("key").agg(totals);
    assert.deepEqual(sorted.schema, ordered.schema);
    for (const name of ordered.columnNames)
      assert.deepEqual(sorted.column(name).toArray(), ordered.column(name).toArray(), `${name} by ${type}`);
  }
});
