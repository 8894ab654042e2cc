import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { root } from "../../scripts/shell.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-notebook-"));
afterAll(() => rmSync(folder, { recursive: true }));

function run(path) {
  const env = { ...process.env, BROADHEAD_DEVICE: "cpu" };
  return spawnSync(process.execPath, [join(root, "scripts/run-notebook.js"), path], { encoding: "utf8", env });
}

function runCells(...sources) {
  const path = join(folder, "cells.ipynb");
  writeFileSync(path, JSON.stringify({ cells: sources.map((source) => ({ cell_type: "code", source })) }));
  return run(path);
}

test("the tour prints its results and its device", () => {
  const { status, stdout, stderr } = run(join(root, "docs/notebooks/tour.ipynb"));
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /\nATL +28624 +47\.503109\n.*\nPolars agrees: 229 airports.*\nDevice: cpu\n$/s);
});

test("a failing cell, a dying kernel and a missing file each give a status of 1 and the cause", () => {
  for (const [{ status, stdout, stderr }, cause] of [
    [runCells("1", "null.x", '"ne" + "ver"'), /Cell 2 of cells\.ipynb failed/],
    [runCells('process.kill(process.pid, "SIGKILL")'), /The kernel died/],
    [run(join(folder, "absent.ipynb")), /absent\.ipynb cannot be read/],
  ]) {
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.doesNotMatch(stdout, /never|Device/);
  }
});
