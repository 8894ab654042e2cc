import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { pinDevice } from "#src/primitives/routing/router.js";
import { python, wrapEngineCalls } from "#src/python/index.js";
import { testDevice } from "../support/devices.js";
import { costOf, randomNumbers, testOnDevices } from "../support/engine.js";

const random = randomNumbers(2);
const numbers = Array.from({ length: 40_000 }, () => (random() < 0.1 ? null : random() * 100));
const column = bh.array(numbers, "float64");

testOnDevices("a chain of ten operations with two filters makes one wait", (device) => {
  const chain = () => {
    const shifted = column.filter(column.greater(30)).add(1).multiply(2).subtract(3);
    return shifted.filter(shifted.less(150)).multiply(0.5).add(0.25).sum();
  };
  const kept = numbers.filter((x) => x > 30).map((x) => (x + 1) * 2 - 3);
  const expected = bh.array(kept.filter((x) => x < 150).map((x) => x * 0.5 + 0.25)).sum();
  assert.equal(chain(), expected);
  assert.equal(costOf(chain).waits, device.form === "gpu" ? 1 : 0);
});

testOnDevices("a filter's result is whole however it is first used", () => {
  for (const limit of [-1, 50, 99, 200]) {
    const mask = bh.array(numbers.map((x, i) => (x ?? i % 100) > limit));
    const expected = numbers.filter((x, i) => (x ?? i % 100) > limit);
    const filtered = () => column.filter(mask);
    assert.equal(filtered().length, expected.length);
    assert.deepEqual(filtered().toArray(), expected);
    assert.deepEqual(filtered().slice(-3).toArray(), expected.slice(-3));
    assert.deepEqual(
      filtered().greater(70).toArray(),
      expected.map((x) => (x === null ? null : x > 70)),
    );
    assert.equal(filtered().count({ mode: "only_null" }), BigInt(expected.filter((x) => x === null).length));
    assert.deepEqual(
      filtered().subtract(filtered()).toArray(),
      expected.map((x) => (x === null ? null : 0)),
    );
    assert.equal(bh.table({ x: filtered() }).numRows, expected.length);
  }
  assert.throws(() => column.filter(column.greater(50)).add(column), /same length/);
});

testOnDevices("what lies past a filter's last row raises nothing", () => {
  const wide = bh.array([1n, 2n ** 60n, 3n, 2n ** 61n]);
  assert.deepEqual(wide.filter(wide.less(10)).add(0.5).toArray(), [1.5, 3.5]);
  assert.throws(() => wide.filter(wide.greater(1)).add(0.5), /\(row 0\)/);
});

test("a chain on Python's handles makes one wait too", async (t) => {
  wrapEngineCalls((work) => pinDevice(testDevice("emulator"), work));
  const session = await python();
  t.onTestFinished(() => session.close());
  await session.set("x", column);
  const chain = "(x.filter(x > 30) + 1.0) * 2";
  const kept = numbers.filter((x) => x > 30).map((x) => (x + 1) * 2);
  const before = bh.stats().waits;
  assert.equal(await session.evaluate(`(${chain}).max().as_py()`), Math.max(...kept));
  assert.equal(bh.stats().waits - before, 1);
  assert.equal(Number(await session.evaluate(`len(${chain})`)), kept.length);
  assert.deepEqual(await session.evaluate(`__import__("pyarrow").array(${chain}).to_pylist()`), kept);
});
