import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "vitest";
import { root } from "../../scripts/shell.js";

test("the notebook on airports runs without a warning, and gives the figures that Polars gives", () => {
  const command = [join(root, "scripts/run-notebook.js"), join(root, "docs/notebooks/airports.ipynb")];
  const env = { ...process.env, BROADHEAD_DEVICE: "cpu" };
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8", env });
  assert.equal(status, 0, stdout + stderr);
  assert.doesNotMatch(stdout + stderr, /warning/i);
  for (const shown of [
    /^ *3376 +3376 +3376 +3364 +3364 +3376$/m,
    /^MA +65925 +25\nWA +57035 +23\.9\nIL +194306 +23\.7$/m,
    /^false +2192844 +16\ntrue +550919 +36\.9$/m,
    /^2001-02-01 00:00:00 +9\.2 +20\.1 +9\.9 +13\.7$/m,
    /^fresh breeze or more +9 +112$/m,
    /^New York +1 +15301 +26\.8 +35$/m,
    /\[Line of celsius by date: 192 points\]/,
    /\[Scatter plot of percentLate against percentWet: 12 rows\]/,
  ])
    assert.match(stdout, shown);
});
