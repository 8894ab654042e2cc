// The TypeScript examples of each release's manual give what they gave. notebook.test.ts runs the cells, and
// test_python.py the Python examples.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { afterAll, test } from "vitest";
import { resultsOf, scriptsIn, supplyFiles } from "./recording/examples.js";
import { RECORDS } from "./records.js";

const home = mkdtempSync(join(tmpdir(), "broadhead-release-"));
afterAll(() => rmSync(home, { recursive: true }));

for (const { release, folder, text, json } of RECORDS) {
  const scripts = new Map(scriptsIn(text("manual.md")));
  for (const [page, results] of Object.entries(json("manual.json"))) {
    test(`${page} of ${release}`, async () => {
      process.chdir(mkdtempSync(join(home, "page-")));
      supplyFiles(folder, ".");
      assert.deepEqual(await resultsOf(bh, scripts.get(page)), results);
    });
  }
}
