// The tests import the engine from dist/, so it is brought up to date before each run, those of watch mode included.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { root, run } from "../../../scripts/shell.js";

async function build() {
  if (!(await run(process.execPath, ["scripts/setup.js"]))) throw new Error("The build failed, so no test has run.");
}

export async function setup(project: TestProject) {
  // The bundle and the sanitizers' copy come built, and have no sources.
  if (!existsSync(join(root, "src"))) return;
  await build();
  project.onTestsRerun(build);
}
