// The engine is loaded from one script, and from bytecode only if that was made from the same script.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { test } from "vitest";
import { root } from "../../scripts/shell.js";

function loadedIn(cwd) {
  const input = `
    import { load, usesBytecode } from "./dist/src/loader.js";
    console.log(load("errors.js").suggest("x", []), usesBytecode());`;
  return execFileSync(process.execPath, ["--input-type=module"], { cwd, input, encoding: "utf8" });
}

test("the build's bytecode is used, and is ignored once the script has changed", (t) => {
  assert.equal(loadedIn(root), "There are none. true\n");
  const copy = mkdtempSync(join(tmpdir(), "broadhead-loader-"));
  t.onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const path of ["package.json", "dist/src/loader.js"]) cpSync(join(root, path), join(copy, path));
  for (const path of ["build", "node_modules"]) symlinkSync(join(root, path), join(copy, path));
  // The length stays the same, which is all that V8 would check.
  const script = readFileSync(join(root, "dist/src/engine.cjs"), "utf8");
  const changed = script.replace(/^\/\/ ./, "// _").replace('return "There are none."', 'return "There is none.."');
  writeFileSync(join(copy, "dist/src/engine.cjs"), changed);
  assert.equal(loadedIn(copy), "There is none.. false\n");
});

test("linking leaves the exported classes and functions their names", () => {
  for (const [name, value] of Object.entries(bh)) if (typeof value === "function") assert.equal(value.name, name);
});
