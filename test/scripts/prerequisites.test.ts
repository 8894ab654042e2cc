import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "vitest";
import { root } from "../../scripts/shell.js";

/** Runs set-up in a bare copy, on a machine that has only these shell scripts for programs. */
function setUpWith(context, programs, before = "", script = ["scripts/setup.js"]) {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-setup-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const path of ["scripts", "package.json"]) cpSync(join(root, path), join(folder, path), { recursive: true });
  mkdirSync(join(folder, "bin"));
  for (const [name, body] of Object.entries(programs)) {
    writeFileSync(join(folder, "bin", name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  const args = ["--import", `data:text/javascript,${before}`, ...script];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: folder, env: { PATH: join(folder, "bin") } });
  assert.equal(status, 1);
  assert.equal(String(stderr).trim().split("\n").length, 1, String(stderr));
  return String(stderr);
}

const TOOLS = { "c++": "", make: "" };

for (const [what, programs, line] of [
  ["no compiler", {}, /needs a C\+\+ compiler\. Install it with/],
  ["no make", { "c++": "" }, /needs make\. Install it with/],
  ["no Python", TOOLS, /needs Python 3\. Install it with/],
  ["an old Python", { ...TOOLS, python3: 'case "$2" in *11*) exit 1;; esac' }, /needs Python 3\.11 or later/],
  ["no venv module", { ...TOOLS, python3: 'case "$2" in *ensurepip*) exit 1;; esac' }, /needs Python's venv/],
]) {
  test(`with ${what}, set-up says in one line what to install`, (t) => assert.match(setUpWith(t, programs), line));
}

test("on Windows, set-up and npm's install script say that WSL is needed", (t) => {
  const windows = `Object.defineProperty(process, "platform", { value: "win32" })`;
  assert.match(setUpWith(t, TOOLS, windows), /WSL/);
  assert.match(setUpWith(t, TOOLS, windows, ["scripts/build.js", "addon"]), /WSL/);
});
