import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { root } from "../../scripts/shell.js";

/** It lists the kernels that the work loads and `warm` did not, whatever the cache held before. */
const AFTER_WARM = `
import * as bh from "broadhead";
import { QUERIES } from "#bench/first-run/queries.js";
import { run } from "#src/cli/warm.js";
import { loadListeners } from "#src/device/compile.js";
import { python } from "#src/python/index.js";
const { col } = bh;
const file = "node_modules/vega-datasets/data/flights-3m.parquet";
const session = await python();
await session.exec(\`import polars; df = polars.read_parquet('\${file}')\`);
run([]);
let doing = "reading";
loadListeners.add((_, { file }) => console.log(doing, file.path));
const [read, scanned, fromPolars] = [await bh.read(file), await bh.scan(file), await session.get("df")];
for (const { name, data, build } of QUERIES) {
  doing = name;
  if (data === "flights") build(read).toArray();
}
for (const flights of [scanned, fromPolars]) {
  doing = "the tour";
  const late = flights.filter(col("delay").greater(15)).groupBy("origin");
  const means = await late.agg({ flights: col("delay").count(), meanDelay: col("delay").mean() }).collect();
  console.log(means.sort("flights", { descending: true }).head(5).toArray().length, means.numRows);
}`;

function outputOf(input, env = {}) {
  const options = { cwd: root, env: { ...process.env, BROADHEAD_DEVICE: "cpu", ...env }, encoding: "utf8", input };
  return execFileSync(process.execPath, ["--input-type=module"], options);
}

const cache = mkdtempSync(join(tmpdir(), "broadhead-warm-"));
afterAll(() => rmSync(cache, { recursive: true }));

test("broadhead warm meets every kernel of everyday queries, whose shapes it does not know", () => {
  assert.match(outputOf(AFTER_WARM), /^Compiled \d+ kernels ahead.\n5 229\n5 229\n$/);
});

test("kernels that were compiled in turn are loaded from one library, and need no compiler", () => {
  const work = (around) => `
import * as bh from "broadhead";
import { intoOneLibrary } from "#src/device/compile.js";
import { cpuDevice } from "#src/device/cpu.js";
const { compiler } = cpuDevice();
const [paths, { load }] = [new Set(), compiler];
compiler.load = (path, symbol) => (paths.add(path), load(path, symbol));
const work = () => console.log(String(bh.array([1, 2]).multiply(3).abs().sum()));
${around};
console.log(paths.size > 1);`;
  assert.equal(outputOf(work("intoOneLibrary(cpuDevice(), work)"), { BROADHEAD_CACHE: cache }), "9\ntrue\n");
  assert.equal(outputOf(work("work()"), { BROADHEAD_CACHE: cache, PATH: "" }), "9\nfalse\n");
});

function warmWithMockGpu(setting, fault) {
  const env = { ...process.env, BROADHEAD_DEVICE: setting, WARM: "1" };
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
  assert.deepEqual(
    [outputOf(input), outputOf(input, { BROADHEAD_CACHE: join(cache, "empty") })],
    ["true 0\n", "false 0\n"],
  );
});
