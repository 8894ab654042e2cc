// The manual's TypeScript examples run, and give the results that their comments show.
// python-shim/tests/test_manual.py runs the Python ones.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { root } from "../../scripts/shell.js";
import { examplesOf, PAGES } from "./pages.js";
import { runExample } from "./shown.js";

const NOT_SCRIPTS = ["README.md", "docs/notebooks.md", "docs/plots.md", "docs/contributing/adding-a-function.md"];
const FLIGHTS = join(root, "node_modules/vega-datasets/data/flights-3m.parquet");

const folder = mkdtempSync(join(tmpdir(), "broadhead-manual-"));
beforeAll(() => {
  process.chdir(folder);
  for (const name of ["flights.parquet", "year.parquet"]) symlinkSync(FLIGHTS, name);
  writeFileSync("trips.csv", "zip,delay\n00501,20\n94105,5\n");
});
afterAll(() => rmSync(folder, { recursive: true }));

for (const page of PAGES.filter((page) => !NOT_SCRIPTS.includes(page) && examplesOf(page, "ts").length > 0)) {
  test(page, async () => {
    assert.notEqual(await runExample(examplesOf(page, "ts").join("\n")), 0, "No example shows its result.");
  });
}

test("an example fails if it shows a wrong result", async () => {
  const table = "bh.table({ a: [1.5], b: [null] });";
  assert.equal(await runExample(`${table}\n// a    b\n// 1.5  null\n1 - 2; // -1\n1; // a remark`), 2);
  for (const wrong of [`${table}\n// a    b\n// 2.5  null`, `${table}\n// a    b`, "1 < 2; // false", "[1n]; // [1]"])
    await assert.rejects(runExample(wrong), assert.AssertionError);
});

test("the cells of README.md and the pages on notebooks and plots run in the kernel", () => {
  const plots = ["docs/notebooks.md", "docs/plots.md"]
    .flatMap((page) => examplesOf(page, "ts"))
    .flatMap((code) => code.trim().split("\n"));
  const cells = [...examplesOf("README.md", "python", "ts"), ...plots].map((source) => ({ cell_type: "code", source }));
  writeFileSync("cells.ipynb", JSON.stringify({ cells }));
  const command = [join(root, "scripts/run-notebook.js"), "cells.ipynb"];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /\borigin +mean\n/);
});
