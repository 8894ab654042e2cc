import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { root } from "../../scripts/shell.js";

const TOUR_QUERY = `
import { col, stats } from "broadhead";
import { python } from "#src/python/index.js";
const session = await python();
await session.exec("import polars; df = polars.read_parquet('node_modules/vega-datasets/data/flights-3m.parquet')");
const late = (await session.get("df")).filter(col("delay").greater(15)).groupBy("origin");
const sorted = late.agg({ flights: col("delay").count(), meanDelay: col("delay").mean() }).sort("flights", { descending: true });
console.log(sorted.head(5).toArray().length, sorted.numRows, stats().compiles);`;

const PARQUET_READS = `
import { stats } from "broadhead";
import { openParquet } from "#src/io/parquet/index.js";
const file = openParquet("node_modules/vega-datasets/data/flights-3m.parquet");
for (const keepDictionaries of [false, true]) file.read([0, 1], [...file.fields.keys()], { keepDictionaries });
console.log(stats().compiles);`;

// None of these has the shape of a query that `warm` rehearses.
const EVERYDAY_QUERIES = `
import * as bh from "broadhead";
import { QUERIES } from "#bench/first-run/queries.js";
const flights = await bh.read("node_modules/vega-datasets/data/flights-3m.parquet");
const rows = flights.head(600_000);
const waited = QUERIES.filter(({ data, build }) => {
  const before = bh.stats().compiles;
  return data === "flights" && build(rows).toArray().length > 0 && bh.stats().compiles > before;
});
console.log(waited.map(({ name }) => name).join(), bh.stats().compiles);`;

const cache = mkdtempSync(join(tmpdir(), "broadhead-warm-"));
afterAll(() => rmSync(cache, { recursive: true }));
// What matters here is which kernels the child processes compile, and not how fast those run.
process.env.NODE_OPTIONS = `--import=${import.meta.resolve("../support/unoptimised.js")}`;

test("after broadhead warm, everyday queries and the reading of files need no compiler", () => {
  const options = { cwd: root, env: { ...process.env, BROADHEAD_CACHE: cache }, encoding: "utf8" };
  assert.match(execFileSync(process.execPath, ["dist/src/cli/main.js", "warm"], options), /^Compiled [1-9]\d* kernels/);
  assert.equal(execFileSync(process.execPath, ["--input-type=module"], { ...options, input: TOUR_QUERY }), "5 229 0\n");
  assert.equal(execFileSync(process.execPath, ["--input-type=module"], { ...options, input: PARQUET_READS }), "0\n");
  const withoutCompiler = { ...options, env: { ...options.env, PATH: "" }, input: EVERYDAY_QUERIES };
  assert.equal(execFileSync(process.execPath, ["--input-type=module"], withoutCompiler), " 0\n");
});

function warmWithMockGpu(setting, fault) {
  const env = { ...process.env, BROADHEAD_CACHE: cache, BROADHEAD_DEVICE: setting, WARM: "1" };
  return spawnSync(process.execPath, ["test/metal/fallback-child.js", fault], { cwd: root, env, encoding: "utf8" });
}

for (const [fault, warning] of Object.entries({
  compile: /^Broadhead is using the CPU, because metal failed: Compiling/,
  launch: /^Broadhead is using the CPU, because metal failed: the GPU hung/,
  full: /^Not all of metal's kernels are compiled: the GPU is full/,
})) {
  test(`${fault}: a GPU that passes its self-check and then fails costs broadhead warm one warning`, () => {
    const { status, stdout, stderr } = warmWithMockGpu("auto", fault);
    assert.equal(status, 0, stderr);
    const { results, warnings } = JSON.parse(stdout.split("\n")[1]);
    assert.deepEqual(results, [String(3 * 2 ** 20), "3"]);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], warning);
  });
}

test("a GPU that was asked for by name stops broadhead warm when it fails", () => {
  const { status, stderr } = warmWithMockGpu("metal", "compile");
  assert.equal(status, 1);
  assert.match(stderr, /for metal failed/);
});

test("a kernel's rehearsal runs on set-up's kernels or on none, and is not counted", () => {
  const input = `
import { stats } from "broadhead";
import { rehearse } from "#src/cli/everyday/rehearsal.js";
import { loadListeners } from "#src/device/compile.js";
let loaded = 0;
loadListeners.add(() => loaded++);
rehearse();
console.log(loaded > 20, stats().launches + stats().compiles);`;
  const run = (folder) =>
    execFileSync(process.execPath, ["--input-type=module"], {
      cwd: root,
      env: { ...process.env, BROADHEAD_CACHE: folder },
      encoding: "utf8",
      input,
    });
  assert.deepEqual([run(cache), run(join(cache, "empty"))], ["true 0\n", "false 0\n"]);
});
