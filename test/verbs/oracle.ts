// Compares a query with the same query in Polars: on each device, and on whole, chunked, batched, streamed and empty input.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { afterAll, beforeAll, test } from "vitest";
import { runInTurns } from "#src/exec/run.js";
import { dataOf, writtenPlan } from "#src/frame/compute.js";
import { QUERY } from "#src/frame/frame.js";
import { wrapTable } from "#src/frame/table.js";
import { optimize } from "#src/optimizer/index.js";
import { python } from "#src/python/index.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";
import "../support/unoptimised.js";

/** A table of seeded columns. Each is a type, a function of a random whole number below `distinct`, and its share of nulls. */
export function randomTable(seed, rows, columns) {
  const random = randomNumbers(seed);
  const made = Object.entries(columns).map(([name, [type, distinct, make = (n) => n, nulls = 0.15]]) => {
    const value = () => (random() < nulls ? null : make(Math.floor(random() * distinct)));
    return [name, bh.array(Array.from({ length: rows }, value), type)];
  });
  return bh.table(Object.fromEntries(made));
}

/** Uneven parts, one of them empty. Where they are cut depends on `n`, so that two tables' parts do not line up. */
function partsOf(table, n) {
  const ends = [0, 0.1 + n / 20, 0.1 + n / 20, 0.55 - n / 20, 1].map((share) => Math.floor(share * table.numRows));
  return ends.slice(1).map((end, i) => table.slice(ends[i], end - ends[i]));
}

const computed = (table) => {
  table.numRows;
  return table;
};

/** Polars has one layout for strings and one for lists. */
const shownType = (type) =>
  bh
    .typeName(type)
    .replace(/(large_)?string(_view)?/g, "string")
    .replaceAll("large_list", "list");

export function assertSame(found, expected, label) {
  const schemaOf = ({ schema }) => schema.map(({ name, type }) => `${name}: ${shownType(type)}`);
  assert.deepEqual([label, schemaOf(found), found.toArray()], [label, schemaOf(expected), expected.toArray()]);
}

/** Runs a stream with so little memory that whatever can spill does. */
async function spilled(stream) {
  const root = writtenPlan(stream[QUERY]);
  const plan = optimize({ root, outputs: root.columns, shared: [] }, { fewestRows: 0 });
  for await (const rows of runInTurns(plan, false, {}, { budget: 200 }))
    return wrapTable(dataOf(rows, root.columns, stream[QUERY]));
}

let session;
beforeAll(async () => {
  session = await python();
  await session.evaluate('exec("import datetime, polars as pl, polars.selectors as cs", globals())');
});
afterAll(() => session.close());

/**
 * Each case is a function of the tables, and Polars' spelling of it as a Python expression over their names. A third item
 * can say `{ onlyTables: true }`, or `{ onlyCpu: true }` where the case adds no kernel of a verb's own.
 */
export function agreesWithPolars(name, tables, cases) {
  const given = Object.values(tables);
  // All empty, and then each alone.
  const inputs = [given, given.map((table) => table.head(0))];
  if (given.length > 1) inputs.push(...given.map((_, i) => given.with(i, given[i].head(0))));
  const expected = [];
  beforeAll(async () => {
    for (const own of inputs) {
      for (const [i, key] of Object.keys(tables).entries()) {
        await session.set("given", own[i]);
        await session.evaluate(`globals().update(${key}=pl.DataFrame(given))`);
      }
      const answers = [];
      for (const [, text] of cases) answers.push(await session.evaluate(text));
      expected.push(answers);
    }
  });

  testOnDevices(name, (device) => {
    for (const [n, [query, text, { onlyCpu } = {}]] of cases.entries()) {
      if (onlyCpu && device.name !== "cpu") continue;
      for (const [i, own] of inputs.entries()) assertSame(query(...own), expected[i][n], `${text}, on input ${i}`);
      const inChunks = given.map((table, i) => bh.concat(partsOf(table, i).map(computed)));
      assertSame(query(...inChunks), expected[0][n], `${text}, in chunks`);
      const inBatches = given.map((table, i) => bh.concat(partsOf(table, i)));
      assertSame(query(...inBatches), expected[0][n], `${text}, in batches`);
    }
  });

  test(`${name} (streams)`, async () => {
    const streams = () => Promise.all(given.map((table, i) => bh.stream(partsOf(table, i))));
    for (const [n, [query, text, { onlyTables } = {}]] of cases.entries()) {
      if (onlyTables) continue;
      assertSame(await query(...(await streams())).collect(), expected[0][n], `${text}, as a stream`);
      assertSame(await spilled(query(...(await streams()))), expected[0][n], `${text}, with little memory`);
    }
  });
}
