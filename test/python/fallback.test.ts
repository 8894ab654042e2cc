// Choosing the interpreter and the link. Each case is a process of its own.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { packageRoot } from "#src/device/addon.js";
import { findInterpreter, probe } from "#src/python/interpreter.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-"));
afterAll(() => rmSync(folder, { recursive: true }));
const { obstacle } = await probe(findInterpreter());
const skip = obstacle ? `this Python cannot be embedded: ${obstacle}` : false;

function inNode(body, settings = {}) {
  const script = `const session = await (await import("#src/python/index.js")).python(); ${body}`;
  const env = { ...process.env, BROADHEAD_BRIDGE: "", ...settings };
  return spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: packageRoot,
    env,
    encoding: "utf8",
  });
}

test("a Python that crashes when embedded is tried once, takes shared memory, and says so once", { skip }, () => {
  const trials = join(folder, "trials");
  // Only the trial is given the prefix as an argument.
  const crash = `import os, sys\nif sys.argv[-1] == sys.prefix:\n  open(${JSON.stringify(trials)}, "a").write("x")\n  os.kill(os.getpid(), 9)`;
  writeFileSync(join(folder, "sitecustomize.py"), crash);
  const settings = { PYTHONPATH: folder, BROADHEAD_CACHE: join(folder, "cache") };
  const cells = `const stream = (name, text) => process.stdout.write(name + ": " + text);
    for (const cell of ["print(1)", "print(2)"]) await session.run(cell, { stream });`;
  const { stdout } = inNode(cells, settings);
  assert.match(
    stdout,
    /^stderr: \S+ cannot be embedded: a trial failed \(it ended with SIGKILL\)[^\n]*\nstdout: 1\nstdout: 2\n$/,
  );
  assert.match(
    inNode("", { ...settings, BROADHEAD_BRIDGE: "embedded" }).stderr,
    /asks to embed \S+, but a trial failed/,
  );
  assert.equal(readFileSync(trials, "utf8"), "x");
});

test("a wrong setting names itself", () => {
  assert.match(inNode("", { BROADHEAD_PYTHON: join(folder, "none") }).stderr, /BROADHEAD_PYTHON is .* no such program/);
  assert.match(inNode("", { BROADHEAD_BRIDGE: "pipes" }).stderr, /BROADHEAD_BRIDGE is "pipes", but must be one of/);
  assert.match(inNode("", { BROADHEAD_PYTHON: process.execPath }).stderr, /does not run as Python 3.10 or later/);
});

test("an embedded Python's exit handlers run when Node ends", { skip }, () => {
  const { status, stdout } = inNode(`await session.exec("import atexit; atexit.register(print, 'bye')")`);
  assert.deepEqual([status, stdout], [0, "bye\n"]);
});

test("Node exits with its own status while an embedded Python ignores interrupts", { skip }, () => {
  const stubborn =
    "import time, pyarrow\\nts.leave()\\nwhile True:\\n  try: time.sleep(9)\\n  except KeyboardInterrupt: pass";
  const { status, stderr } = inNode(`
    session.setNamespace({ has: () => true, get: () => () => void setTimeout(() => process.exit(7), 200) });
    await session.exec("${stubborn}");`);
  assert.deepEqual([status, stderr], [7, ""]);
});

test("SIGINT stays Node's after Python has asked for it", { skip }, () => {
  const { stdout } = inNode(`
    const alive = setTimeout(() => {}, 20_000);
    process.once("SIGINT", () => { console.log("heard"); clearTimeout(alive); });
    await session.exec("import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)");
    process.kill(process.pid, "SIGINT");`);
  assert.equal(stdout, "heard\n");
});
