// The tests import the engine from dist/, so it is brought up to date before each run, those of watch mode included.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { root, run } from "../../../scripts/shell.js";

export async function setup(project: TestProject) {
  // The bundle and the sanitizers' copy come built, and have no sources.
  if (!existsSync(join(root, "src"))) return;
  const build = () => run(process.execPath, ["scripts/setup.js"]);
  if (!(await build())) throw new Error("The build failed, so no test has run.");
  // A throw here would end watch mode, so require-build.ts fails each file instead.
  project.onTestsRerun(async () => project.provide("buildFailed", !(await build())));
}
