// A GPU shares out very long strings among its threads, where it would otherwise give each to one.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const random = randomNumbers(4);
const text = (size) => Array.from({ length: size }, () => "abc"[Math.floor(random() * 3)]).join("");
const changed = (whole, place) => `${whole.slice(0, place)}!${whole.slice(place + 1)}`;

// The longest has so many pieces that their numbers are cut into pieces again.
const [huge, long] = [text(1_100_000), text(9216)];
const pool = [
  ...[2047, 2048, 2049, 4096, 4097, 5120, 9215, 9216].map((size) => long.slice(0, size)),
  ...[0, 1023, 1024, 9215].map((place) => changed(long, place)),
  // The bytes of the numbers that the first long key's pieces get.
  "\0\0\0\0\x01\0\0\0\x02\0\0\0\x03\0\0\0\x04\0\0\0",
  ...["", "a", null],
];
const drawn = Array.from({ length: 150 }, () => pool[Math.floor(random() * pool.length)]);
const keys = [long.slice(0, 4097), huge, ...pool, changed(huge, 700_001), ...drawn, huge];
const distinct = [...new Set(keys)];

/** Keeps a failure's message short. */
const placesOf = (column) => column.toArray().map((key) => distinct.indexOf(key));

testOnDevices("very long strings are grouped and copied whole", (device) => {
  for (const type of ["string", "string_view"]) {
    const result = bh
      .table({ key: bh.array(keys, type) })
      .groupBy("key")
      .agg(bh.countAll());
    assert.deepEqual(placesOf(result.column("key")), [...distinct.keys()]);
    assert.deepEqual(
      result.column("count").toArray(),
      distinct.map((key) => BigInt(keys.filter((other) => other === key).length)),
    );
    if (device.form === "gpu" && type === "string") assert.match(result.explain(), /(: enter_rows.*){3}copy_pieces/s);
  }
});

testOnDevices("very long strings are looked up, from either side", () => {
  const column = bh.array(keys, "string");
  for (const set of [
    [long, "a", huge],
    ["a", ""],
  ]) {
    assert.deepEqual(
      column.indexIn(set).toArray(),
      keys.map((key) => (set.includes(key) ? set.indexOf(key) : null)),
    );
  }
  assert.deepEqual(bh.array(["a", "b", ""]).isIn(column).toArray(), [true, false, true]);
});
