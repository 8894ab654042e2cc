import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "vitest";
import { root } from "../../scripts/shell.js";
import { until } from "../support/jupyter.js";

test("JupyterLab can run its yarn, which it does even to print its help", () => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/lab.js", "--help"], { cwd: root, encoding: "utf8" });
  assert.equal(status, 0);
  assert.ok(!/yarn/.test(stderr), stderr.slice(0, 200));
});

test("JupyterLab serves the folder that npm was run from", async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "broadhead lab ")));
  const env = { ...process.env, INIT_CWD: folder, JUPYTER_CONFIG_DIR: folder, JUPYTER_RUNTIME_DIR: folder };
  const args = ["scripts/lab.js", "--no-browser", "--port=0", "--LabApp.extension_manager=readonly"];
  const lab = spawn(process.execPath, args, { cwd: root, env, detached: true });
  let log = "";
  lab.stderr.on("data", (text) => {
    log += text;
  });
  try {
    const [, served] = await until(
      () => /Serving notebooks from local directory: (.*)\n/.exec(log),
      "Jupyter to start",
    );
    assert.equal(served, folder);
  } finally {
    process.kill(-lab.pid, "SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
});
