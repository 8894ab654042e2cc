// Compares expressions with Polars, on whole, chunked, streamed and empty input.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { afterAll, beforeAll } from "vitest";
import { python } from "#src/python/index.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";
import "../support/unoptimised.js";

let session;
beforeAll(async () => {
  session = await python();
  await session.evaluate(`exec("import datetime as dt, polars as pl; from polars import col, lit", globals())`);
});
afterAll(() => session.close());

/** Makes columns of seeded draws from some values, each of which comes at least once. */
export function drawing(seed, rows = 70) {
  const random = randomNumbers(seed);
  return (values, type) => {
    const keyed = Array.from({ length: rows }, (_, i) => [random(), values[i % values.length]]);
    return bh.array(
      keyed.sort(([a], [b]) => a - b).map(([, value]) => value),
      type,
    );
  };
}

/** Polars has one layout for text and one for lists, and counts in 32 bits. */
const typeText = (type) =>
  bh
    .typeName(type)
    .replace(/large_|_view/g, "")
    .replace(/^dictionary.*/, "dictionary");

function isClose(ours, right, tolerance) {
  if (typeof ours === "bigint" || typeof right === "bigint") return String(ours) === String(right);
  if (typeof ours !== "number" || typeof right !== "number")
    return JSON.stringify(ours, text) === JSON.stringify(right, text);
  return Object.is(ours + 0, right + 0) || Math.abs(ours - right) <= tolerance * Math.max(1, Math.abs(right));
}

const text = (_, value) => (typeof value === "bigint" ? String(value) : value);

function assertAgrees(found, expected, cases, way) {
  assert.equal(found.numRows, expected.numRows, way);
  for (const [i, [, source, { type, tolerance = 0 } = {}]] of cases.entries()) {
    const [ours, right] = [found, expected].map((table) => table.column(`c${i}`));
    assert.equal(typeText(ours.type), type ?? typeText(right.type), `${way}: the type of ${source}`);
    const values = ours.toArray();
    for (const [row, value] of right.toArray().entries())
      assert.ok(
        isClose(values[row], value, tolerance),
        `${way}: row ${row} of ${source} is ${values[row]}, not ${value}`,
      );
  }
}

const VERBS = {
  select: [(frame, outputs) => frame.select(outputs), "with_columns"],
  agg: [(frame, outputs) => frame.agg(outputs), "select"],
  groupBy: [(frame, outputs) => frame.groupBy("k").agg(outputs), 'group_by("k", maintain_order=True).agg'],
};

/**
 * Each case is our expression, Polars' as text, and perhaps `type`, where ours is meant to differ, and `tolerance`, where
 * the two add floats in different orders.
 */
export function agreesWithPolars(name, columns, cases, verb = "select") {
  const [ours, theirs] = VERBS[verb];
  const outputs = Object.fromEntries(cases.map(([expr], i) => [`c${i}`, expr]));
  const inPolars = async (table) => {
    await session.set("table", table);
    return session.evaluate(`pl.DataFrame(table).${theirs}(${cases.map(([, source], i) => `c${i}=${source}`)})`);
  };
  testOnDevices(name, async () => {
    const table = bh.table(columns);
    const expected = await inPolars(table);
    const parts = [table.slice(0, 1), table.slice(1, 36), table.slice(37)];
    assertAgrees(ours(table, outputs), expected, cases, "whole");
    assertAgrees(ours(bh.concat(parts), outputs), expected, cases, "in chunks");
    assertAgrees(await ours(await bh.stream(parts), outputs).collect(), expected, cases, "as a stream");
    assertAgrees(ours(table.head(0), outputs), await inPolars(table.head(0)), cases, "empty");
  });
}
