// The manual's TypeScript examples run, and a statement that ends in `// value` has that value.
// python-shim/tests/test_manual.py runs the Python ones.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { afterAll, beforeAll, test } from "vitest";
import { root } from "../../scripts/shell.js";
import { examplesOf, PAGES } from "./pages.js";

const AsyncFunction = (async () => {}).constructor;
const NOT_SCRIPTS = ["README.md", "docs/notebooks.md", "docs/plots.md", "docs/adding-a-function.md"];
const FLIGHTS = join(root, "node_modules/vega-datasets/data/flights-3m.parquet");

const folder = mkdtempSync(join(tmpdir(), "broadhead-manual-"));
beforeAll(() => {
  process.chdir(folder);
  for (const name of ["flights.parquet", "year.parquet"]) symlinkSync(FLIGHTS, name);
  writeFileSync("trips.csv", "zip,delay\n00501,20\n94105,5\n");
});
afterAll(() => rmSync(folder, { recursive: true }));

function check(value, expected) {
  if (value instanceof bh.Table) assert.equal(value.toArray().length, value.numRows);
  if (expected) assert.deepEqual(value, expected[0]);
}

/** Gives each statement that is an expression to `check`. */
function checked(code) {
  return code
    .replace(/^import .*/gm, "")
    .replace(/^(?!const )([a-z].*(?:\n[ })].*)*?);(?: \/\/ (.*))?$/gm, (_, expression, comment) => {
      const expected = /^(["[{\d]|null$)/.test(comment ?? "") ? `[${comment}]` : "undefined";
      return `check(${expression}, ${expected});`;
    });
}

for (const page of PAGES.filter((page) => !NOT_SCRIPTS.includes(page) && examplesOf(page, "ts").length > 0)) {
  test(page, async () => {
    const code = examplesOf(page, "ts").map(checked).join("\n");
    assert.match(code, /^check\(/m);
    await new AsyncFunction("bh", "col", "check", code)(bh, bh.col, check);
  });
}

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
