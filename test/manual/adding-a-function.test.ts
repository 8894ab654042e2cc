// Follows docs/contributing/adding-a-function.md in a copy of the built checkout.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "vitest";
import { linkEngine } from "../../scripts/link-engine.js";
import { filesIn, root } from "../../scripts/shell.js";
import { examplesOf } from "./pages.js";

const COPIED = ["package.json", "shaders", "python-shim/broadhead", "test/conformance", "test/support"];
const LINKED = ["node_modules", "build", "native", "scripts", ".venv"];

test("the function that the page adds passes conformance", async (t) => {
  const copy = mkdtempSync(join(tmpdir(), "broadhead-checkout-"));
  t.onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const path of COPIED) cpSync(join(root, path), join(copy, path), { recursive: true });
  for (const path of LINKED) symlinkSync(join(root, path), join(copy, path));
  const modules = join(copy, "modules");
  cpSync(join(root, "build/modules/src"), modules, { recursive: true });

  for (const code of examplesOf("docs/contributing/adding-a-function.md", "cpp", "ts", "python")) {
    const [, path] = /^(?:\/\/|#) (\S+)\n/.exec(code);
    // The declaration has no type syntax, so it is its own build.
    writeFileSync(join(copy, path.replace(/^src(.*)ts$/, "modules$1js")), code);
  }
  // The run also loads the rules that testing.md shows, and refuses a wrong setting or name in them.
  writeFileSync(
    join(copy, "test/conformance/cases/shown.py"),
    examplesOf("docs/contributing/testing.md", "python").join("\n"),
  );
  const listing = 'import { halve } from "./halve.js";\nnumbers.push(halve);\n';
  appendFileSync(join(modules, "functions/numbers/index.js"), `\n${listing}`);
  const paths = filesIn(["src"], /(?<!\.d)\.ts$/).map((path) => path.replace(/^src.(.*)ts$/, "$1js"));
  await linkEngine(modules, paths, join(copy, "dist/src"));

  const command = ["test/conformance/run.js", "--device", "cpu,emulator", "halve"];
  // check:metal reads the recorded modules against the checkout's own shaders.
  const env = { ...process.env, BROADHEAD_STRICT_MODULES: "" };
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd: copy, env, encoding: "utf8" });
  assert.match(stdout, /conformance: 2 passed, 0 failed, 0 skipped/, stdout + stderr);
  assert.equal(status, 0);
});
