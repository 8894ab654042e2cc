// Runs every test. `npm test -- python` runs one step.

import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { filesIn, run, runSteps, vitest } from "./shell.js";

// Under `auto`, what a test runs would depend on a compiler in the background.
process.env.BROADHEAD_KERNELS ||= "generic";

const node = (...args) => run(process.execPath, args);

async function canEmbed() {
  const { findInterpreter, probe } = await import("#src/python/interpreter.js");
  const { executable, obstacle } = await probe(findInterpreter());
  if (obstacle) console.log(`Skipped: ${executable} cannot be embedded, as ${obstacle}.`);
  return !obstacle;
}

/** Starts these steps in another process. The step that it returns waits for them, and prints what they wrote. */
function startAside(...names) {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-test-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const log = join(folder, "log");
  const output = openSync(log, "a");
  const passed = run(process.execPath, ["scripts/test.js", ...names], { stdio: ["ignore", output, output] });
  return () => passed.finally(() => console.log(readFileSync(log, "utf8")));
}

const steps = {
  javascript: () => vitest([]),
  conformance: () => node("test/conformance/run.js", "--brief", "--device", "cpu,emulator"),
  python: () => run("python3", ["-m", "pytest", "-q", "-rs", ...filesIn(["python-shim", "test"], /\/test_\w+\.py$/)]),
  embedded: async () => ((await canEmbed()) ? node("test/python/run-embedded.js") : true),
};

// pytest keeps at most one core busy, so in a whole run it goes beside the other steps.
const { javascript, conformance } = steps;
const whole = () => ({ javascript, conformance, "python and embedded": startAside("python", "embedded") });
await runSteps(process.argv.length > 2 ? steps : whole());
