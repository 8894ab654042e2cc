// Every way of running a random pipeline must give the same names, types, values and order.
// BROADHEAD_PIPELINES=100-400 runs those seeds in place of the usual few.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as bh from "broadhead";
import { afterAll, beforeAll, test, vi } from "vitest";
import { launches } from "#src/device/shader.js";
import { pinTier } from "#src/device/tiers.js";
import { Context } from "#src/exec/context.js";
import { runInTurns } from "#src/exec/run.js";
import { dataOf, writtenPlan } from "#src/frame/compute.js";
import { QUERY } from "#src/frame/frame.js";
import { tableData, wrapTable } from "#src/frame/table.js";
import { optimize, RULES } from "#src/optimizer/index.js";
import { python } from "#src/python/index.js";
import "../support/unoptimised.js";
import { applied, randomPipeline, tableOf } from "./pipelines.js";

const [FIRST, LAST] = (process.env.BROADHEAD_PIPELINES ?? "1-10").split("-").map(Number);

let session;
beforeAll(async () => {
  session = await python();
  await session.set("source", readFileSync(new URL("pipelines.py", import.meta.url), "utf8"));
  await session.evaluate("exec(source, globals())");
});
afterAll(() => session.close());

function built(sources, steps) {
  const frames = [...sources];
  for (const step of steps) frames.push(applied(frames, step));
  return frames.at(-1);
}

const computed = (table) => wrapTable(tableData(table));

/** Runs a frame's plan as `rewrite` leaves it. */
async function ran(frame, rewrite, settings) {
  const root = writtenPlan(frame[QUERY]);
  const plan = rewrite({ root, outputs: root.columns, shared: [] });
  for await (const rows of runInTurns(plan, false, {}, settings))
    return wrapTable(dataOf(rows, root.columns, frame[QUERY]));
}

/** Every step first fails at one of its launches and then starts again, as when it moves from a GPU to the CPU. */
async function withFailingSteps(run, seed) {
  const { step } = Context.prototype;
  const failure = new Error("The step is interrupted.");
  let steps = seed;
  const spy = vi.spyOn(Context.prototype, "step").mockImplementation(function (node, batch, reads, work) {
    let left = steps++ % 23;
    const failing = () => {
      if (left-- === 0) throw failure;
    };
    try {
      return step.call(this, node, batch, reads, () => launches.during(failing, work));
    } catch (error) {
      if (error !== failure) throw error;
      return step.call(this, node, batch, reads, work);
    }
  });
  return run().finally(() => spy.mockRestore());
}

function inParts(table, count) {
  const rows = Math.ceil(table.numRows / count);
  return Array.from({ length: count }, (_, i) => table.slice(i * rows, rows));
}

const asBatches = (tables) => Promise.all(tables.map((table) => bh.stream(inParts(table, 5))));

function assertSame(found, expected, way) {
  const schemaOf = ({ schema }) =>
    schema.map(({ name, type }) => `${name}: ${bh.typeName(type).replace(/^(large_)?string(_view)?$/, "string")}`);
  assert.deepEqual([schemaOf(found), found.numRows], [schemaOf(expected), expected.numRows], way);
  for (const name of expected.columnNames) {
    const [ours, right] = [found, expected].map((table) => table.column(name).toArray());
    const row = right.findIndex((value, i) => value !== ours[i]);
    assert.equal(row, -1, `${way}: row ${row} of ${name} is ${ours[row]}, not ${right[row]}`);
  }
}

for (let seed = FIRST; seed <= LAST; seed++) {
  test(`pipeline ${seed}`, async ({ onTestFailed }) => {
    const [pipeline, stepByStep] = randomPipeline(seed);
    const { steps } = pipeline;
    onTestFailed(() => console.log(steps.map((step) => JSON.stringify(step)).join("\n")));
    const tables = pipeline.sources.map(tableOf);
    const rows = Math.max(stepByStep.numRows, ...tables.map(({ numRows }) => numRows));
    const fully = (plan) => optimize(plan, { fewestRows: 0 });
    const ways = {
      "in Polars": async () => {
        await session.set("text", JSON.stringify(pipeline));
        return session.evaluate("run(text)");
      },
      ...Object.fromEntries(
        ["generic", "fused"].map((tier) => [
          `on ${tier} kernels`,
          () => pinTier(tier, () => computed(built(tables, steps))),
        ]),
      ),
      unoptimised: () => ran(built(tables, steps), (plan) => plan),
      optimised: () => ran(built(tables, steps), fully),
      "without one rule": () =>
        ran(built(tables, steps), (plan) =>
          optimize(plan, { fewestRows: 0, rules: RULES.toSpliced(seed % RULES.length, 1) }),
        ),
      "in chunks": () =>
        ran(
          built(
            tables.map((table) => bh.concat(inParts(table, 3))),
            steps,
          ),
          fully,
        ),
      "with steps that start again": () => withFailingSteps(() => ran(built(tables, steps), fully), seed),
      "as a stream": async () => built(await asBatches(tables), steps).collect(),
      "batch by batch": async () => {
        const stream = built(await asBatches(tables), steps);
        const parts = [stream.reader().empty()];
        for await (const batch of stream[Symbol.asyncIterator]()) parts.push(batch);
        return bh.concat(parts);
      },
      "with little memory": async () => ran(built(await asBatches(tables), steps), fully, { budget: 4 * rows }),
    };
    for (const [way, run] of Object.entries(ways)) assertSame(await run(), stepByStep, way);
  });
}
