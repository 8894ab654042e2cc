import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "vitest";
import { root } from "../../scripts/shell.js";

test("JupyterLab can run its yarn, which it does even to print its help", () => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/lab.js", "--help"], { cwd: root, encoding: "utf8" });
  assert.equal(status, 0);
  assert.ok(!/yarn/.test(stderr), stderr.slice(0, 200));
});
