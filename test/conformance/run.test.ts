import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { test } from "vitest";

const near = (name) => fileURLToPath(new URL(name, import.meta.url));
const run = (...args) =>
  spawnSync(process.execPath, ["--import", near("planted-faults.js"), near("run.js"), "--device=cpu", ...args], {
    encoding: "utf8",
  });

test("a wrong answer and a crash in the engine each name their case, and the rest still runs", () => {
  const { status, stdout } = run("and", "invert", "or");
  assert.match(stdout, /FAIL or: node test\/conformance\/run\.js --device cpu or\n/);
  assert.match(stdout, /row 0 is False, expected True/);
  assert.match(stdout, /ended with SIGKILL in invert\(bool\)/);
  assert.match(stdout, /conformance: 1 passed, 2 failed, 0 skipped/);
  assert.equal(status, 1);
});

test("a run of nothing does not pass", () => {
  assert.match(run("no_such_*").stderr, /No declared function matches "no_such_\*"/);
  assert.notEqual(run("--shard=2/2", "and").status, 0);
});
