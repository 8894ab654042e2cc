// The kernel modules that the tests generate, for the checks that give them to other compilers.

import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { assemble } from "#src/device/module.js";
import { filesIn, root, run, vitest } from "./shell.js";

const node = (args, env) => run(process.execPath, args, { env });

function modulesIn(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  return names.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

/** Runs what generates kernels in strict mode: conformance, and every test that could reach the emulator. */
async function generateModules(functions) {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-modules-"));
  const env = { BROADHEAD_STRICT_MODULES: folder };
  const tests = filesIn(["test"], /\.test\.ts$/).filter((path) =>
    /emulator|support\//.test(readFileSync(join(root, path), "utf8")),
  );
  const passed = [
    await node(
      ["test/conformance/run.js", "--device", functions.length > 0 ? "emulator" : "cpu,emulator", ...functions],
      env,
    ),
    functions.length > 0 || (await vitest(tests, { env })),
  ];
  if (passed.includes(false)) process.exitCode = 1;
  const modules = modulesIn(folder);
  rmSync(folder, { recursive: true });
  return modules;
}

/** Those of the CPU and of strict mode, each with its `form`. With `functions`, only those that these need. */
export function recordedModules(functions) {
  // Tests that ran with this variable set have left their modules there, and need not run again.
  const recorded = process.env.BROADHEAD_STRICT_MODULES;
  return recorded && existsSync(recorded) ? modulesIn(recorded) : generateModules(functions);
}

const MODULES_PER_RUN = 100;

export function inBatches(modules, size = MODULES_PER_RUN) {
  return Array.from({ length: Math.ceil(modules.length / size) }, (_, i) => modules.slice(i * size, (i + 1) * size));
}

/** The complaints of a device's own compiler. No kernel is loaded, so the GPU need not be able to run them. */
export function compilerFaults({ dialect, compiler }, modules, batchSize) {
  const sources = inBatches(modules, batchSize).map((batch) => assemble(dialect, batch));
  return compiler
    .compile(
      sources,
      sources.map(() => devNull),
    )
    .filter(Boolean);
}
