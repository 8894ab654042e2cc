// Formats and lints all code, and checks the types and layers of the source. `npm run lint -- ruff` runs one step.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { layerFaults } from "./layers.js";
import { filesIn, root, run, runSteps, succeeds } from "./shell.js";

function clangFormat() {
  // Versions format differently, and the sources follow 14.
  const program = ["clang-format-14", "clang-format"].find((name) => succeeds(name, "--version"));
  if (!program) {
    console.error("Linting needs clang-format. Install it with apt-get or brew: the package is clang-format.");
    return false;
  }
  const files = filesIn(["native", "shaders", "test", "scripts", "bench"], /\.(cc|h|mm|metal)$/);
  return run(program, ["--dry-run", "--Werror", ...files]);
}

function layers() {
  const files = filesIn(["src", "kernel"], /\.[cm]?ts$/);
  const faults = files.flatMap((file) => layerFaults(file, readFileSync(join(root, file), "utf8")));
  for (const fault of faults) console.error(fault);
  return faults.length === 0;
}

await runSteps({
  biome: () => run("biome", ["check", "--error-on-warnings"]),
  ruff: async () => ![await run("ruff", ["check"]), await run("ruff", ["format", "--check"])].includes(false),
  "clang-format": clangFormat,
  tsc: () => run("tsc", ["--noEmit", "--tsBuildInfoFile", "build/typecheck.json"]),
  mypy: () => run("mypy", ["--strict", "python-shim/broadhead"]),
  layers,
  generated: () => run(process.execPath, ["scripts/generate-docs.js", "--check"]),
});
