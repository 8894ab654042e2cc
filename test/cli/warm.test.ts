import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "vitest";
import { root } from "../../scripts/shell.js";

const TOUR_QUERY = `
import { col, stats } from "broadhead";
import { python } from "#src/python/index.js";
const session = await python();
await session.exec("import polars; df = polars.read_parquet('node_modules/vega-datasets/data/flights-3m.parquet')");
const late = (await session.get("df")).filter(col("delay").greater(15)).groupBy("origin");
const sorted = late.agg({ flights: col("delay").count(), meanDelay: col("delay").mean() }).sort("flights", { descending: true });
console.log(sorted.head(5).toArray().length, sorted.numRows, stats().compiles);`;

test("after broadhead warm, the tour's first query compiles nothing", (t) => {
  const cache = mkdtempSync(join(tmpdir(), "broadhead-warm-"));
  t.onTestFinished(() => rmSync(cache, { recursive: true }));
  const options = { cwd: root, env: { ...process.env, BROADHEAD_CACHE: cache }, encoding: "utf8" };
  assert.match(execFileSync(process.execPath, ["dist/src/cli/main.js", "warm"], options), /^Compiled [1-9]\d* kernels/);
  assert.equal(execFileSync(process.execPath, ["--input-type=module"], { ...options, input: TOUR_QUERY }), "5 229 0\n");
});
