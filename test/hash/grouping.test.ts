import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { columnData } from "#src/frame/column.js";
import { callFunction } from "#src/functions/index.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const { col } = bh;

/** Past the size at which tables are sampled and ids are fused, even on the emulator. */
const rowsOn = ({ name }) => (name === "emulator" ? 270_000 : 400_000);

/** Each gives a row's key as a number below 2^31. */
const DISTRIBUTIONS = {
  "all equal": () => 7,
  "a full range": (random) => Math.floor(random() * 1000),
  "a range with gaps": (random) => Math.floor(random() * 5000) * 3,
  "all distinct": (_, row) => row ^ 1023,
  "as many keys as rows": (random, _, rows) => Math.floor(random() * rows),
  skewed: (random) => Math.floor(100_000 ** (random() ** 2)),
};

function expectedGroups(keys, values) {
  const places = new Map();
  const groups = { first: [], sum: [], max: [], count: [] };
  keys.forEach((key, row) => {
    if (!places.has(key)) places.set(key, groups.first.push(row) - 1);
    const place = places.get(key);
    groups.sum[place] = (groups.sum[place] ?? 0) + values[row];
    groups.max[place] = Math.max(groups.max[place] ?? -Infinity, values[row]);
    groups.count[place] = (groups.count[place] ?? 0) + 1;
  });
  return groups;
}

const numbersOf = (table, name) => Float64Array.from(table.column(name).toArray(), Number);

testOnDevices("keys of every distribution are grouped in order of first appearance", (device) => {
  const random = randomNumbers(1);
  for (const [name, draw] of Object.entries(DISTRIBUTIONS)) {
    const rows = device.name !== "emulator" || name === "as many keys as rows" ? rowsOn(device) : 30_000;
    const values = new Float64Array(rows).map(() => Math.floor(random() * 2000 - 1000) / 8);
    const row = new Int32Array(rows).map((_, i) => i);
    const keys = row.map((i) => draw(random, i, rows));
    const expected = expectedGroups(keys, values);
    const table = bh.table({ keys, values, row });
    // The second differs only in its high bits, and so goes through the hash table.
    for (const key of [col("keys"), col("keys").multiply(bh.lit(1n << 40n, "int64"))]) {
      const result = table
        .groupBy({ key })
        .agg({ first: col("row").first(), sum: col("values").sum(), max: col("values").max() }, bh.countAll());
      for (const [part, wanted] of Object.entries(expected)) {
        assert.deepEqual(numbersOf(result, part), Float64Array.from(wanted), `${part} of ${name} by ${key}`);
      }
    }
  }
});

testOnDevices("many integer keys are totalled alike whether they spread over their range or crowd in it", (device) => {
  const random = randomNumbers(3);
  const values = new Float64Array(rowsOn(device)).map(() => Math.floor(random() * 2000 - 1000) / 8);
  for (const crowded of [0, 0.1]) {
    const keys = Array.from(values, () => (random() < crowded ? 5 : Math.floor(random() * 18_000) - 9000));
    keys[70] = keys[9000] = null;
    const kept = [...values.keys()].filter((row) => values[row] > -100);
    const { sum, max, count } = expectedGroups(...[keys, values].map((all) => kept.map((row) => all[row])));
    const result = bh
      .table({ keys: bh.array(keys, "int32"), values })
      .filter(col("values").greater(-100))
      .groupBy("keys")
      .agg({ sum: col("values").sum(), mean: col("values").mean(), max: col("values").max() });
    const mean = sum.map((total, group) => total / count[group]);
    for (const [name, wanted] of Object.entries({ sum, mean, max }))
      assert.deepEqual(numbersOf(result, name), Float64Array.from(wanted), name);
    // Only evenly spread keys go without a group number for each row.
    if (device.form === "gpu") assert.equal(/number_slots: number/.test(result.explain()), crowded > 0);
  }
});

test("a table that was sized too small is built again", () => {
  const random = randomNumbers(8);
  // A sample of these looks even, and hides the long tail.
  const small = new Int32Array(2_200_000).map((_, row) => (random() < 0.7 ? random() * 60_000 : 60_000 + row));
  const table = bh.table({ small }).withColumns({ wide: col("small").multiply(bh.lit(1n << 40n, "int64")) });
  const [byRange, byHash] = ["small", "wide"].map((key) => table.groupBy(key).agg({ first: col("small").first() }));
  assert.equal(byHash.explain().match(/: enter_rows/g).length, 2);
  assert.equal(byHash.numRows, new Set(small).size);
  assert.equal(byHash.column("first").equal(byRange.column("first")).all(), true);
});

testOnDevices("strings of every length and a second key are grouped under a filter", (device) => {
  const rows = device.name === "emulator" ? 30_000 : 400_000;
  const random = randomNumbers(2);
  const pool = Array.from({ length: 5000 }, (_, i) => `${"x".repeat(i % 23)}${i >> 3}${"y".repeat(i % 5)}`);
  pool.push(null, "", "\0", "\0\0");
  const text = Array.from({ length: rows }, () => pool.at(-Math.ceil(random() * pool.length)));
  const small = Int32Array.from(text, () => random() * 3);
  const kept = [...text.keys()].filter((i) => small[i] > 0);
  const expected = expectedGroups(
    kept.map((i) => `${small[i]}${JSON.stringify(text[i])}`),
    kept.map(() => 0),
  );
  const result = bh.table({ text, small }).filter(col("small").greater(0)).groupBy("text", "small").agg(bh.countAll());
  if (device.workers <= 4 && device.form === "cpu") assert.match(result.explain(), /memo_slots/);
  assert.deepEqual(numbersOf(result, "count"), Float64Array.from(expected.count));
  assert.deepEqual(
    result.column("text").toArray(),
    expected.first.map((place) => text[kept[place]]),
  );
});

testOnDevices("the extremes of sorted strings are found", () => {
  const text = Array.from({ length: 30_000 }, (_, i) => `row ${String(i).padStart(6, "0")}`);
  const table = bh.table({ text, key: Int32Array.from(text, (_, i) => i % 3) });
  assert.deepEqual(table.column("text").minMax(), { min: text[0], max: text.at(-1) });
  assert.deepEqual(table.groupBy("key").agg(col("text").max()).column("text").toArray(), text.slice(-3));
});

testOnDevices("strings that differ in one byte are told apart, however long", () => {
  const long = "a".repeat(300_000);
  const changed = (at) => `${long.slice(0, at)}b${long.slice(at + 1)}`;
  const column = bh.array([long, ...[0, 8, 150_001, 299_991, 299_999].map(changed), "a", long, changed(150_001)]);
  assert.deepEqual(
    column
      .valueCounts()
      .toArray()
      .map(({ counts }) => Number(counts)),
    [2, 1, 1, 2, 1, 1, 1],
  );
});

testOnDevices("all NaNs are one key, and so are the two zeros", () => {
  const bits = BigUint64Array.of(0n, 1n << 63n, 0x7ff8n << 48n, 0xfff8n << 48n, (0x7ffn << 52n) | 5n);
  const column = bh.array(new Float64Array(bits.buffer));
  assert.deepEqual(column.unique().toArray(), [0, Number.NaN]);
  assert.equal(column.countDistinct(), 2n);
  assert.deepEqual(column.indexIn([Number.NaN, -0]).toArray(), [1, 1, 0, 0, 0]);
});

testOnDevices("a dictionary is compared, looked up and grouped on its codes", () => {
  const values = Array.from({ length: 5000 }, (_, i) => (i % 7 === 0 ? null : `name ${i % 10}`));
  const table = bh.table({ name: bh.array(values).dictionaryEncode() });
  const counted = table.groupBy("name").agg(bh.countAll());
  assert.deepEqual(counted.column("name").toArray(), [...new Set(values)]);
  assert.doesNotMatch(counted.explain(), /hash_slots: enter_rows[\s\S]*hash_slots: enter_rows/);
  const kept = table.filter(col("name").equal("name 3")).column("name");
  assert.equal(kept.type.id, "dictionary");
  assert.equal(kept.length, values.filter((value) => value === "name 3").length);
  assert.deepEqual(
    table.column("name").isIn(["name 3", "other"]).toArray(),
    values.map((value) => value === "name 3"),
  );
});

testOnDevices("structs and lists are keys", () => {
  const points = [{ x: 1, y: ["a"] }, null, { x: 1, y: ["a", "b"] }, { x: null, y: null }, { x: 1, y: ["a"] }, null];
  const result = bh.table({ points }).groupBy("points").agg(bh.countAll());
  assert.deepEqual(result.column("count").toArray(), [2n, 2n, 1n, 1n]);
});

testOnDevices("unique keeps the first row of each combination", () => {
  const table = bh.table({ a: ["x", "y", "x", null, null, "x"], b: [1.5, 2, 3, 4, 4, 1.5] });
  assert.deepEqual(table.unique().column("b").toArray(), [1.5, 2, 3, 4]);
  assert.deepEqual(table.unique("a").column("b").toArray(), [1.5, 2, 4]);
  assert.throws(() => table.unique("c"), /There is no column "c"/);
});

test("a row count past 2^32 - 1 is refused at once, with the number", () => {
  const [chunk] = columnData(bh.array([null])).chunks;
  const length = 2 ** 32 + 5;
  const nulls = { type: chunk.type, length, chunks: [{ ...chunk, length }] };
  for (const name of ["unique", "count_distinct", "sum", "dictionary_encode"]) {
    assert.throws(() => callFunction(name, [nulls]), { kind: "capacity", message: /4294967301 rows/ }, name);
  }
});

testOnDevices("a few strings are found without a table, and the first of equal ones is given", () => {
  const words = bh.array(["", "ab", null, "a long string that ends in 1", "a long string that ends in 2", "b"]);
  for (const type of ["string", "large_string", "string_view"]) {
    const valueSet = bh.array(["b", "a long string that ends in 2", "", "b"], type);
    assert.deepEqual(bh.call("index_in", [words.cast(type)], { valueSet }).toArray(), [2, null, null, null, 1, 0]);
  }
});
